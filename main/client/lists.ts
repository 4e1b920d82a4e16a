/** Reads the pages of a list. */
import { type JsonText, member, numberAt, objectText } from '@shared/json/text'
import { LISTS } from '@shared/lists'
import { Pages } from '../protocol/pages'
import { mergePages } from '../protocol/results'
import { type Call, callOf } from './call-result'
import type { CallOptions } from './options'
import type { RequestResult } from './peer'

/** Most servers say 0, and a list is looked at on every call and every key of a search. */
const LEAST_TTL_MS = 5000
const METHOD_NOT_FOUND = '-32601'

export interface Requester {
  request(method: string, params?: JsonText, options?: CallOptions): Promise<RequestResult>
}

export interface ListOptions extends CallOptions {
  /** Reads no more pages than this, as a recorded client did. */
  mostPages?: number
}

export type Listing = Call & {
  /** Each item exactly as the server wrote it. */
  items: JsonText[]
  firstPage?: JsonText
  /** How long it may be taken for current. */
  ttlMs: number
  /** The server answered "Method not found". */
  isRefused?: boolean
  /** The server has resources and no templates, which is allowed, and says so with "Method not found". */
  isNotOffered?: boolean
}

/** Why a list that the user did not ask for by name cannot be relied on. */
export function gapIn(listing: Listing): string | undefined {
  return listing.isNotOffered ? undefined : listing.problem
}

export async function readPages(
  source: Requester,
  { method, key }: { method: string; key: string },
  { mostPages = Infinity, ...options }: ListOptions = {},
): Promise<Listing> {
  const startedAt = performance.now()
  const items: JsonText[] = []
  const pages: JsonText[] = []
  const judge = new Pages()
  let cursor: JsonText | undefined
  let previous: RequestResult | undefined

  function listingOf(last: RequestResult): Listing {
    const tookMs = performance.now() - startedAt
    const whole = last.status === 'result' ? { ...last, json: mergePages(pages, key), tookMs } : last
    const ttlMs = Math.max(LEAST_TTL_MS, numberAt(pages[0], 'ttlMs') ?? Infinity)
    return { ...callOf(whole, tookMs), items, firstPage: pages[0], ttlMs }
  }

  while (true) {
    const last = await source.request(method, cursor && objectText({ cursor }), options)
    if (previous && cursor === '""' && refusesEmptyCursor(last)) return listingOf(previous)
    if (last.status !== 'result') {
      const isRefused = last.status === 'error' && member(last.json, 'code') === METHOD_NOT_FOUND
      return { ...listingOf(last), isRefused, isNotOffered: isRefused && method === LISTS.templates.method }
    }
    pages.push(last.json)
    const { items: added, next, problem, isCutShort } = judge.take(last.json, key)
    for (const item of added) items.push(item)
    const isEnough = pages.length >= mostPages
    if (problem && !(isCutShort && isEnough)) return { ...listingOf(last), outcome: 'error', problem, isCutShort }
    if (next === undefined || isEnough) return listingOf(last)
    cursor = next
    previous = last
  }
}

/** An empty cursor must be followed like any other. A server that meant "no more" answers with an error or page one. */
function refusesEmptyCursor({ status, httpStatus = 0 }: RequestResult): boolean {
  return status === 'error' && ![401, 403, 429].includes(httpStatus)
}
