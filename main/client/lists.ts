/** Reads the pages of a list, and gives the one verdict on whether it is whole. */
import { formatNumber } from '@shared/format'
import { elements, type JsonText, member, numberAt, objectText } from '@shared/json/text'
import { MAX_LIST_ITEMS } from '@shared/limits'
import { LISTS } from '@shared/lists'
import { mergePages } from '../protocol/results'
import { type Call, callOf } from './call-result'
import type { CallOptions } from './options'
import type { RequestResult } from './peer'

/** A server that never stops handing out new cursors is stopped here. */
const MOST_PAGES = 10_000
const MOST_LENGTH = 64 * 1024 * 1024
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
  const cursors = new Set<JsonText>()
  let length = 0
  let firstItems: JsonText | undefined
  let cursor: JsonText | undefined
  let previous: RequestResult | undefined

  function listingOf(last: RequestResult): Listing {
    const tookMs = performance.now() - startedAt
    const whole = last.status === 'result' ? { ...last, json: mergePages(pages, key), tookMs } : last
    const ttlMs = Math.max(LEAST_TTL_MS, numberAt(pages[0], 'ttlMs') ?? Infinity)
    return { ...callOf(whole, tookMs), items, firstPage: pages[0], ttlMs }
  }

  function cutShort(last: RequestResult, problem: string): Listing {
    return { ...listingOf(last), outcome: 'error', problem, isCutShort: true }
  }

  while (true) {
    const last = await source.request(method, cursor && objectText({ cursor }), options)
    if (previous && cursor === '""' && refusesEmptyCursor(last)) return listingOf(previous)
    if (last.status !== 'result') {
      const isRefused = last.status === 'error' && member(last.json, 'code') === METHOD_NOT_FOUND
      return { ...listingOf(last), isRefused, isNotOffered: isRefused && method === LISTS.templates.method }
    }
    pages.push(last.json)
    const page = member(last.json, key)
    if (page?.[0] !== '[' && page !== 'null')
      return { ...listingOf(last), outcome: 'error', problem: `The answer to ${method} has no "${key}" array.` }

    const next = member(last.json, 'nextCursor')
    const isFirstAgain = pages.length > 1 && page === firstItems
    firstItems ??= page
    if (isFirstAgain && cursor === '""' && (items.length > 0 || next === cursor)) return listingOf(last)
    if (!isFirstAgain) for (const item of elements(page, MAX_LIST_ITEMS + 1 - items.length)) items.push(item)
    if (items.splice(MAX_LIST_ITEMS).length > 0)
      return cutShort(last, `The list was stopped at the limit of ${formatNumber(MAX_LIST_ITEMS)} items.`)
    length += last.json.length

    if (next === undefined || next === 'null' || pages.length >= mostPages) return listingOf(last)
    if (cursors.has(next))
      return cutShort(last, `The server gave the cursor ${next} twice, so its pages go round in a loop.`)
    if (length > MOST_LENGTH)
      return cutShort(last, `The list was stopped at the limit of ${MOST_LENGTH / 2 ** 20} MiB.`)
    if (pages.length >= MOST_PAGES) return cutShort(last, `The list was stopped at the limit of ${MOST_PAGES} pages.`)
    cursors.add(next)
    cursor = next
    previous = last
  }
}

/** An empty cursor must be followed like any other. A server that meant "no more" answers with an error or page one. */
function refusesEmptyCursor({ status, httpStatus = 0 }: RequestResult): boolean {
  return status === 'error' && ![401, 403, 429].includes(httpStatus)
}
