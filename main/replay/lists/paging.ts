/** What an answer says of a next page. A list that had none gains one by filling up, and that is no change. */
import { type Address, childrenOf, valueAt } from '@shared/diff/path'
import { isJsonObject, type Json } from '@shared/json/value'

const NEXT_KEY = /more|next|cursor|truncated/i
const NEXT_LINE = /^\W{0,4}(?:next[ _]?(?:cursor|page|offset)|has[ _]?more|more (?:results|items)|(?:and )?\d+ more\b)/i
const SAYS_NONE = /\b(?:false|no|none|null)\W*$/i

/** A text with the recorded lines on a next page in the place of its own, if the recorded text had no next page. */
export function withRecordedPaging(text: string, recorded: string): string {
  const olds = recorded.split('\n').reverse()
  const isPaging = (line: string): boolean => NEXT_LINE.test(line)
  if (!olds.filter(isPaging).every((line) => SAYS_NONE.test(line))) return text
  const news = text.split('\n').reverse()
  if (!news.some(isPaging) || news.filter(isPaging).join() === olds.filter(isPaging).join()) return text
  const lines = news.filter((line) => !isPaging(line))
  olds.forEach((line, at) => isPaging(line) && lines.splice(at, 0, line))
  return lines.reverse().join('\n')
}

/** The members beside a list, or in an object beside it, that now tell of a next page and did not when it was recorded. */
export function newPagingAt(list: Address, recorded: Json, now: Json): Address[] {
  const placesIn = (parent: Address, depth: number): Address[] =>
    childrenOf(valueAt(now, parent) ?? null).flatMap(([key, value]) => {
      const address = [...parent, key]
      if (isJsonObject(value)) return depth > 0 ? placesIn(address, depth - 1) : []
      const old = valueAt(recorded, address)
      return NEXT_KEY.test(String(key)) && !Array.isArray(value) && !old && value ? [address] : []
    })
  return isJsonObject(valueAt(now, list.slice(0, -1))) ? placesIn(list.slice(0, -1), 1) : []
}
