/** Until Learn has run, a random id that a later request sends back is shown as taken on trust, and not as a change. */
import { valueAt } from '@shared/diff/path'
import { UUID } from '@shared/diff/holes'
import type { JsonText } from '@shared/json/text'
import { replyText } from '../protocol/reply'
import type { Step } from '../session/step'
import type { Source } from './carry/sources'
import type { Links } from './links'
import type { Sides } from './side'
import { isUuid } from './words'

const UUIDS = new RegExp(UUID, 'g')
const SHORTEST = 16
const LONGEST = 4096

/** Random text keeps switching between digits, small letters and capitals, as words and dates do not. */
function isIdLike(text: string): boolean {
  if (text.length < SHORTEST || text.length > LONGEST) return false
  if (isUuid(text) || /^(?:[\da-f]{16,}|[\dA-HJKMNP-TV-Z]{26})$/i.test(text.replace(/^[a-z]+[_-]/i, ''))) return true
  return (text.match(/\d(?=[A-Za-z])|[A-Za-z](?=\d)|[a-z](?=[A-Z][^a-z])|[A-Z](?=[A-Z][a-z])/g)?.length ?? 0) >= 3
}

/** The runs of a text that are long enough to be an id, in order. A UUID counts alone, whatever it is joined to. */
function runsIn(text: string): string[] {
  const parted = text.replace(UUIDS, ' $& ')
  return (parted.match(/[\w-]+/g) ?? []).filter((run) => run.length >= SHORTEST && run.length <= LONGEST)
}

/** Base64 and signed tokens hold characters that part ordinary words, so they count when they are a whole value. */
const isWholeToken = (text: string): boolean =>
  text.length <= LONGEST &&
  /^[\w.~/+-]+={0,2}$/.test(text) &&
  /[+=]|^eyJ|^[^/.]+\/[^.]*$/.test(text) &&
  text.search(UUIDS) === -1 &&
  isIdLike(text)

function candidatesIn(json: JsonText | undefined): string[] {
  if (json === undefined || !/[\w+/-]{16}/.test(json)) return []
  // Escapes, also of JSON held in text, would otherwise run into the word beside them.
  const plain = json.replace(/\\+(?:u[\da-f]{4}|[bfnrt])/gi, ' ').replace(/\\+\//g, '/')
  return [...runsIn(plain).filter(isIdLike), ...plain.split(/\\*"/).filter(isWholeToken)]
}

/** For each step, the id-like values that its answer was first to give and a later request sent back. */
export function handedOut(steps: Step[]): Map<number, Set<string>> {
  const given = new Map<number, Set<string>>()
  const firstSent = new Map<string, number>()
  for (const { params, sent } of steps) {
    for (const token of candidatesIn(params)) if (!firstSent.has(token)) firstSent.set(token, sent.order)
  }
  if (firstSent.size === 0) return given
  for (const { number, answer, ended } of steps) {
    for (const token of candidatesIn(answer && replyText(answer))) {
      if ((firstSent.get(token) ?? -1) < (ended?.order ?? 0)) continue
      firstSent.delete(token)
      given.set(number, (given.get(number) ?? new Set<string>()).add(token))
    }
  }
  return given
}

/** A value that is no longer an id is a real change. */
function isAlike(from: string, to: string): boolean {
  return isUuid(from) ? isUuid(to) : /^\S+$/.test(to) && Math.abs(to.length - from.length) <= from.length / 4
}

/** Marks the random ids among the values that an answer gave and later requests have. */
export function markOnTrust(sources: Source[], { before, after }: Sides, links: Links): void {
  for (const source of sources) {
    const { value: from, address, text, start, end, trace } = source
    if (!trace || source.isDoubtful || links.has(from) || !isAlike(from, trace.value)) continue
    if (!(runsIn(from)[0] === from ? isIdLike(from) : isWholeToken(from))) continue
    // The sides may have a twin folded, or a list in another order.
    if (valueAt(before.document, address) !== text || valueAt(after.document, trace.address) !== trace.text) continue
    if (!links.add({ source, to: trace.value, why: 'trust' })) continue
    before.markSpan(address, { start, end, why: 'trust', as: trace.value })
    after.markSpan(trace.address, { start: trace.start, end: trace.end, why: 'trust', recorded: from })
  }
}
