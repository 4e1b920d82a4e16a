import { formatNumber } from '@shared/format'
import { elements, type JsonText, member, numberAt, objectText } from '@shared/json/text'
import { MAX_LIST_ITEMS } from '@shared/limits'
import { type ListName, LISTS } from '@shared/lists'
import type { Connection } from './connection'
import type { CallOptions } from './options'
import { describeOutcome, type RequestResult } from './peer'

/** A server that never stops handing out new cursors is stopped here. */
const MOST_PAGES = 10_000
const MOST_LENGTH = 64 * 1024 * 1024
/** Most servers say 0, and a list is looked at on every call and every key of a search. */
const LEAST_TTL_MS = 5000

export interface Listing {
  /** Each item exactly as the server wrote it. */
  items: JsonText[]
  /** Each page's whole result. */
  pages: JsonText[]
  /** How long it may be taken for current. */
  ttlMs: number
  /** Why the list may not be whole. */
  problem?: string
  /** How the request for the last page ended. */
  outcome: RequestResult
}

/** Reads every page of a list, or its first few. */
export async function listAll(
  connection: Pick<Connection, 'request'>,
  list: ListName | { method: string; key: string },
  options?: CallOptions,
  most = Infinity,
): Promise<Listing> {
  const { method, key } = typeof list === 'string' ? LISTS[list] : list
  const items: JsonText[] = []
  const pages: JsonText[] = []
  let length = 0
  let firstPage: JsonText | undefined
  const cursors = new Set<JsonText>()
  for (let cursor: JsonText | undefined; ;) {
    const outcome = await connection.request(method, cursor && objectText({ cursor }), options)
    const stop = (problem?: string): Listing => ({
      items,
      pages,
      problem,
      outcome,
      ttlMs: Math.max(LEAST_TTL_MS, numberAt(pages[0], 'ttlMs') ?? Infinity),
    })
    // An empty cursor must be followed like any other. From a server that meant "no more", it gets an error or page one.
    if (cursor === '""' && outcome.status === 'error' && ![401, 403, 429].includes(outcome.httpStatus ?? 0))
      return stop()
    if (outcome.status !== 'result') return stop(describeOutcome(outcome))
    pages.push(outcome.json)
    const page = member(outcome.json, key)
    if (page?.[0] !== '[' && page !== 'null') return stop(`The answer to ${method} has no "${key}" array.`)
    const isRepeat = pages.length > 1 && page === firstPage
    if (isRepeat && cursor === '""' && (items.length > 0 || member(outcome.json, 'nextCursor') === cursor))
      return stop()
    firstPage ??= page
    if (!isRepeat) for (const item of elements(page, MAX_LIST_ITEMS + 1 - items.length)) items.push(item)
    if (items.splice(MAX_LIST_ITEMS).length > 0)
      return stop(`The list was stopped at the limit of ${formatNumber(MAX_LIST_ITEMS)} items.`)
    length += outcome.json.length

    cursor = member(outcome.json, 'nextCursor')
    if (cursor === undefined || cursor === 'null' || cursors.size + 1 >= most) return stop()
    if (cursors.has(cursor)) return stop(`The server gave the cursor ${cursor} twice, so its pages go round in a loop.`)
    if (length > MOST_LENGTH) return stop(`The list was stopped at the limit of ${MOST_LENGTH / 2 ** 20} MiB.`)
    if (cursors.add(cursor).size >= MOST_PAGES) return stop(`The list was stopped at the limit of ${MOST_PAGES} pages.`)
  }
}
