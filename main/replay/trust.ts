/** Until Learn has run, a random id that a later request sends back is shown as taken on trust, and not as a change. */
import { valueAt } from '@shared/diff/path'
import type { Source } from './carry/sources'
import type { Links } from './links'
import type { Sides } from './side'
import { isUuid } from './words'

const SHORTEST = 16
const LONGEST = 4096

/** Random text keeps switching between digits, small letters and capitals, as words and dates do not. */
function isIdLike(text: string): boolean {
  if (text.length < SHORTEST || text.length > LONGEST || /\s/.test(text)) return false
  if (isUuid(text) || /^(?:[\da-f]{16,}|[\dA-HJKMNP-TV-Z]{26})$/i.test(text.replace(/^[a-z]+[_-]/i, ''))) return true
  return (text.match(/\d(?=[A-Za-z])|[A-Za-z](?=\d)|[a-z](?=[A-Z][^a-z])|[A-Z](?=[A-Z][a-z])/g)?.length ?? 0) >= 3
}

/** A value that is no longer an id is a real change. */
function isAlike(from: string, to: string): boolean {
  return isUuid(from) ? isUuid(to) : /^\S+$/.test(to) && Math.abs(to.length - from.length) <= from.length / 4
}

/** Marks the random ids among the values that an answer gave and later requests have. */
export function markOnTrust(sources: Source[], { before, after }: Sides, links: Links): void {
  for (const source of sources) {
    const { value: from, address, text, start, end, trace } = source
    if (!trace || source.isDoubtful || links.has(from) || !isIdLike(from) || !isAlike(from, trace.value)) continue
    // The sides may have a twin folded, or a list in another order.
    if (valueAt(before.document, address) !== text || valueAt(after.document, trace.address) !== trace.text) continue
    if (!links.add({ source, to: trace.value, why: 'trust' })) continue
    before.markSpan(address, { start, end, why: 'trust', as: trace.value })
    after.markSpan(trace.address, { start: trace.start, end: trace.end, why: 'trust', recorded: from })
  }
}
