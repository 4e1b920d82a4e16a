import { formatNumber } from '@shared/format'
import { elements, type JsonText, member } from '@shared/json/text'
import { MAX_LIST_ITEMS } from '@shared/limits'
import { listNameOf, LISTS } from '@shared/lists'

/** Wirescope's client stops reading a list at these limits. */
const MOST_PAGES = 10_000
const MOST_LENGTH = 64 * 1024 * 1024

/** The pages of one reading of a list, as a session shows them. */
export class Pages {
  readonly cursors = new Set<JsonText>()
  private firstItems: JsonText | undefined
  private items = 0
  private length = 0

  /** `problem` says why the list cannot be read to its end. */
  take(method: string, result: JsonText): { problem?: string; hasMore?: boolean } {
    const { key } = LISTS[listNameOf(method) ?? 'tools']
    const items = member(result, key)
    if (items?.[0] !== '[' && items !== 'null')
      return { problem: `Its answer has no "${key}" array: ${result.slice(0, 200)}` }
    const isFirstAgain = items === this.firstItems
    this.firstItems ??= items
    this.items += elements(items, MAX_LIST_ITEMS + 1).length
    this.length += result.length
    if (this.items > MAX_LIST_ITEMS) return stoppedAt(`${formatNumber(MAX_LIST_ITEMS)} items`)

    const cursor = member(result, 'nextCursor') ?? 'null'
    // A server that means "no more" by an empty cursor answers that with the first page.
    if (cursor === 'null' || (isFirstAgain && this.cursors.has('""'))) return {}
    if (this.cursors.has(cursor))
      return { problem: `The server gave the cursor ${cursor.slice(0, 80)} twice, so its pages go round in a loop.` }
    this.cursors.add(cursor)
    if (this.length > MOST_LENGTH) return stoppedAt(`${MOST_LENGTH / 2 ** 20} MiB`)
    return this.cursors.size >= MOST_PAGES
      ? stoppedAt(`${formatNumber(MOST_PAGES)} pages`)
      : { hasMore: cursor !== '""' }
  }
}

const stoppedAt = (limit: string): { problem: string } => ({
  problem: `The list was stopped at the limit of ${limit}.`,
})
