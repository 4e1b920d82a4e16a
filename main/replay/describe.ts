/** Puts a difference in the words of a report: the values as they were sent, cut down to where they differ. */
import type { Difference } from '@shared/diff/diff'
import { type Address, printPath, valueAt } from '@shared/diff/path'
import { quote } from '@shared/json/text'
import { type Json, printJson, tryParseJson } from '@shared/json/value'
import type { ReportedDifference } from '@shared/replay'
import { PLACEHOLDERS, type Side, type Sides, type SpanMark } from './side'

const SHOWN_LENGTH = 160

interface Value {
  value: Json
  spans: SpanMark[]
}

type Hide = (text: string) => string

/** A difference with its whole values. It is plain data, and needs nothing else of the comparison. */
export interface WholeDifference extends Pick<ReportedDifference, 'kind' | 'path' | 'note'> {
  before: Value | undefined
  after: Value | undefined
  /** What the new value was compared with. */
  due: Json | undefined
}

function valueOn(side: Side, at: Address | undefined, compared: Json | undefined): Value | undefined {
  const address = at && side.original(at)
  const found = address && valueAt(side.document, address)
  const value = found === undefined ? compared : found
  return value === undefined ? undefined : { value, spans: (address && side.at(address)?.spans) ?? [] }
}

export function withValues(
  { kind, path, before, after, beforeAt, afterAt }: Difference,
  sides: Sides,
): WholeDifference {
  // A list that is paired by name has only its names to show for a new order.
  const isOrder = kind === 'reordered'
  const spelt = beforeAt ? sides.before.original(beforeAt) : sides.after.original(afterAt ?? [])
  return {
    kind,
    path: printPath(path.map((segment, at) => (typeof segment === 'string' ? (spelt[at] ?? segment) : segment))),
    before: valueOn(sides.before, isOrder ? undefined : beforeAt, before),
    after: valueOn(sides.after, isOrder ? undefined : afterAt, after),
    due: before,
    note: sides.after.noteAt(afterAt ? sides.after.original(afterAt) : spelt.slice(0, -1)),
  }
}

function hiddenIn(whole: Value, hide: Hide): Value {
  const { value } = whole
  const text = typeof value === 'string' ? value : printJson(value)
  const hidden = hide(text)
  if (hidden === text) return whole
  return { value: typeof value === 'string' ? hidden : (tryParseJson(hidden) ?? hidden), spans: [] }
}

/** Where two texts first differ outside the spans that are marked on both. */
function firstChange(a: string, aSpans: SpanMark[], b: string, bSpans: SpanMark[]): [number, number] {
  const endsOf = (spans: SpanMark[]): Map<number, number> => new Map(spans.map(({ start, end }) => [start, end]))
  const aEnds = endsOf(aSpans)
  const bEnds = endsOf(bSpans)
  let from = 0
  let to = 0
  while (from < a.length) {
    const aEnd = aEnds.get(from)
    const bEnd = bEnds.get(to)
    const isMarked = aEnd !== undefined && bEnd !== undefined && aEnd + bEnd > from + to
    if (!isMarked && a[from] !== b[to]) break
    from = isMarked ? aEnd : from + 1
    to = isMarked ? bEnd : to + 1
  }
  return [from, to]
}

type Excerpt = { text: string; excused: Array<[number, number]> }

function excerptOf({ value, spans }: Value, changeAt: number, withLinks: boolean): Excerpt {
  const text = typeof value === 'string' ? value : printJson(value)
  const from = text.length > SHOWN_LENGTH ? Math.max(0, changeAt - SHOWN_LENGTH / 4) : 0
  const to = from + SHOWN_LENGTH
  const spelt = (end: number, tail = ''): string => {
    const part = `${from > 0 ? '…' : ''}${text.slice(from, end)}${tail}`
    return typeof value === 'string' ? quote(part) : part
  }
  const placeOf = (at: number): number =>
    spelt(Math.min(Math.max(at, from), to)).length - Number(typeof value === 'string')
  const excused = spans
    .filter(({ why, start, end }) => (withLinks || why !== 'link') && end > from && start < to)
    .map(({ start, end }): [number, number] => [placeOf(start), placeOf(end)])
  return { text: spelt(to, text.length > to ? '…' : ''), excused }
}

/** `hide` takes secrets out of a value before it is cut. */
export function describe(difference: WholeDifference, hide: Hide = (text) => text): ReportedDifference {
  const before = difference.before && hiddenIn(difference.before, hide)
  const after = difference.after && hiddenIn(difference.after, hide)
  const [from, to] =
    typeof before?.value === 'string' && typeof after?.value === 'string'
      ? firstChange(before.value, before.spans, after.value, after.spans)
      : [0, 0]
  // An id that is as its link expects is no part of the change.
  const linksIn = (side: Value | undefined): number => side?.spans.filter(({ why }) => why === 'link').length ?? 0
  const areLinksMet = linksIn(before) === linksIn(after)
  const was = before && excerptOf(before, from, areLinksMet)
  const is = after && excerptOf(after, to, areLinksMet)
  const excused = { before: was?.excused ?? [], after: is?.excused ?? [] }
  const hasExcused = excused.before.length + excused.after.length > 0
  // The old value where a linked one was due looks like no change at all.
  const isStale = was?.text === is?.text && !areLinksMet
  const due = (): string => hide(printJson(difference.due ?? null).replace(PLACEHOLDERS, '…')).slice(0, SHOWN_LENGTH)
  return {
    kind: difference.kind,
    path: difference.path,
    before: was?.text,
    after: is?.text,
    excused: hasExcused ? excused : undefined,
    expected: isStale ? due() : undefined,
    note: difference.note,
  }
}
