import { formatNumber } from '@shared/format'
import { elements, type JsonText, member } from '@shared/json/text'
import { MAX_LIST_ITEMS } from '@shared/limits'

/** A server that never stops handing out new cursors is stopped at these limits. */
const MOST_PAGES = 10_000
const MOST_LENGTH = 64 * 1024 * 1024

export interface Page {
  /** The items that this page adds to the list. */
  items: JsonText[]
  /** The cursor to ask for next. */
  next?: JsonText
  /** Why the list is not whole. */
  problem?: string
  /** The problem is a limit or a loop, and not the shape of the answer. */
  isCutShort?: boolean
}

/** The one verdict on whether a list is whole, for the client that reads it and for the checks that see it in a session. */
export class Pages {
  readonly cursors = new Set<JsonText>()
  private lastCursor: JsonText | undefined
  private firstItems: JsonText | undefined
  private count = 0
  private length = 0

  take(result: JsonText, key: string): Page {
    const listed = member(result, key)
    if (listed?.[0] !== '[' && listed !== 'null')
      return { items: [], problem: `The answer has no "${key}" array: ${result.slice(0, 200)}` }
    const next = member(result, 'nextCursor') ?? 'null'
    const isFirstAgain = listed === this.firstItems
    this.firstItems ??= listed
    // A server that means "no more" by an empty cursor answers that with the first page.
    if (isFirstAgain && this.lastCursor === '""' && (this.count > 0 || next === '""')) return { items: [] }

    const room = MAX_LIST_ITEMS - this.count
    const items = isFirstAgain ? [] : elements(listed, room + 1)
    const cutShort = (problem: string): Page => ({ items: items.slice(0, room), problem, isCutShort: true })
    const stoppedAt = (limit: string): Page => cutShort(`The list was stopped at the limit of ${limit}.`)
    this.count += items.length
    this.length += result.length
    if (items.length > room) return stoppedAt(`${formatNumber(MAX_LIST_ITEMS)} items`)
    if (next === 'null') return { items }
    if (this.cursors.has(next))
      return cutShort(`The server gave the cursor ${next.slice(0, 80)} twice, so its pages go round in a loop.`)
    this.cursors.add(next)
    this.lastCursor = next
    if (this.length > MOST_LENGTH) return stoppedAt(`${MOST_LENGTH / 2 ** 20} MiB`)
    return this.cursors.size >= MOST_PAGES ? stoppedAt(`${formatNumber(MOST_PAGES)} pages`) : { items, next }
  }
}
