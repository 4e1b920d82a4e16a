/** Walks a redacted document beside a real one, and finds what stands in the place of each mark. */
import type { Address } from '@shared/diff/path'
import type { Span } from '@shared/diff/template'
import { asArray, asObject, asString, isJsonObject, type Json, type JsonObject, printJson } from '@shared/json/value'
import { markedType, REDACTED } from '@shared/secrets'
import { marksIn, spansUnder } from '../redact/marks'
import { counterparts, cut, replaceSpans } from './words'

/** Items, or lines, are tried against each other only up to this many pairs. */
const MOST_TRIED = 10_000

/** How far from where a mark is lined up its secret may go on. */
const REACH = 200

export interface MarkPlace {
  /** As it is written, with any type. */
  mark: string
  /** What stands in its place, if that can be told. */
  value: Json | undefined
  /** The mark is only a part of its text. */
  isPart: boolean
}

/** A place whose mark was replaced. A span is absent where the value is no text. */
export interface Filled extends MarkPlace {
  address: Address
  span?: Span
  otherAddress: Address
  otherSpan?: Span
  by: Json
  /** The text around it has changed, so the secret may be longer than `otherSpan`. */
  isGuess?: boolean
}

export interface Filling {
  /** Gives what is to replace a mark. Without that, the mark stays. */
  choose(place: MarkPlace, address: Address): Json | undefined
  /** Whether the items of this list may have moved. */
  mayMove?(list: Json[]): boolean
  /** How unlike two items are. */
  distance?(item: Json, other: Json): number
}

/** Widens a span over the rest of a secret that has signs or spaces in it, up to what the mark stood between. */
function widened({ start, end }: Span, now: string, before: string, after: string): Span {
  // A word with a digit may be new on every run, so then only the sign before it is looked for.
  const lead = /(?:(?<![\p{L}\d])\p{L}+[^\p{L}\d]+|[^\p{L}\d])$/u.exec(before)?.[0]
  const trail = /^(?:[^\p{L}\d]+\p{L}+(?![\p{L}\d])|[^\p{L}\d])/u.exec(after)?.[0]
  const head = now.slice(Math.max(0, start - REACH), start)
  const tail = now.slice(end, end + REACH)
  const left = lead === undefined || !head.includes(lead) ? '' : head.slice(head.lastIndexOf(lead) + lead.length)
  const right = trail === undefined || !tail.includes(trail) ? '' : tail.slice(0, tail.indexOf(trail))
  const lengthOf = (part: string): number => (part.includes('\n') ? 0 : part.length)
  return { start: before === '' ? 0 : start - lengthOf(left), end: after === '' ? now.length : end + lengthOf(right) }
}

/** For each mark whose line is in the other text, maybe moved, its span there. */
function spansByLine(text: string, now: string): Array<Span | undefined> {
  const lines = text.split('\n').filter((line) => REDACTED.test(line))
  const others = Array.from(now.matchAll(/[^\n]+/g))
  const kept = new Set(text.split('\n'))
  const open = new Set(lines.length * others.length > MOST_TRIED ? [] : others.filter(([line]) => !kept.has(line)))
  return lines.flatMap((line): Array<Span | undefined> => {
    // A line that is only a mark would fit any other.
    for (const other of markedType(line.trim()) ? [] : open) {
      const spans = spansUnder(line, other[0])
      if (!spans) continue
      open.delete(other)
      return spans.map(({ start, end }) => ({ start: start + other.index, end: end + other.index }))
    }
    return marksIn(line).map(() => undefined)
  })
}

/** The span of `now` for each mark of `text`, where other parts of it have changed. */
function likelySpans(text: string, now: string): Array<Span | undefined> {
  const marks = marksIn(text)
  const byLine = text.includes('\n') ? spansByLine(text, now) : []
  // Digits are lined up with any word that has one.
  const find = counterparts(
    replaceSpans(text, marks, ({ start, end }) => '0'.repeat(end - start)),
    now,
  )
  return marks.map((mark, at) => {
    if (byLine[at]) return byLine[at]
    const span = find(mark)
    const before = text.slice(Math.max(0, mark.start - REACH), mark.start)
    return span && widened(span, now, before, text.slice(mark.end, mark.end + REACH))
  })
}

/** For each item, the position of the item that it has become. */
function partnersOf(items: Json[], others: Json[], { mayMove, distance }: Filling): Array<number | undefined> {
  if (!distance || !mayMove?.(items)) return [...items.keys()]
  const partners = items.map((item, at) => (at < others.length && distance(item, others[at]!) === 0 ? at : undefined))
  const gone = [...items.keys()].filter((at) => partners[at] === undefined)
  const come = new Set([...others.keys()].filter((at) => partners[at] === undefined))
  if (gone.length * come.size > MOST_TRIED) return partners
  const tried = gone.flatMap((from) => [...come].map((to) => ({ from, to, far: distance(items[from]!, others[to]!) })))
  tried.sort((a, b) => a.far - b.far || Math.abs(a.from - a.to) - Math.abs(b.from - b.to))
  for (const { from, to } of tried) if (partners[from] === undefined && come.delete(to)) partners[from] = to
  return partners
}

const asText = (value: Json): string => asString(value) ?? printJson(value)

/** A copy of `document` with its marks replaced, and where they were. */
export function fillMarks(document: Json, other: Json | undefined, filling: Filling): [Json, Filled[]] {
  const filled: Filled[] = []

  function inText(text: string, now: Json | undefined, address: Address, otherAddress: Address): Json {
    const type = markedType(text)
    if (type) {
      const place = { mark: text, value: now, isPart: false }
      const by = filling.choose(place, address)
      const whole = (value: Json | undefined): Span | undefined =>
        typeof value === 'string' ? { start: 0, end: value.length } : undefined
      if (by !== undefined) filled.push({ ...place, address, span: whole(by), otherAddress, otherSpan: whole(now), by })
      return by ?? text
    }
    const exact = typeof now === 'string' ? spansUnder(text, now) : []
    const spans = exact ?? likelySpans(text, asText(now ?? ''))
    const marks = marksIn(text).map((mark, at) => ({ ...mark, otherSpan: spans[at] }))
    let shift = 0
    return replaceSpans(text, marks, ({ mark, otherSpan, start, end }) => {
      const place = { mark, value: otherSpan && cut(asText(now ?? ''), otherSpan), isPart: true }
      const by = filling.choose(place, address)
      if (by === undefined) return text.slice(start, end)
      const span = { start: start + shift, end: start + shift + asText(by).length }
      filled.push({ ...place, address, span, otherAddress, otherSpan, by, isGuess: !exact })
      shift += asText(by).length - (end - start)
      return asText(by)
    })
  }

  /** Keys that only one side has are paired in their order. */
  function inObject(object: JsonObject, others: JsonObject, address: Address, otherAddress: Address): JsonObject {
    const unpaired = new Set([...others.keys()].filter((key) => !object.has(key)))
    const copy: JsonObject = new Map()
    for (const [key, item] of object) {
      const isMarked = REDACTED.test(key)
      // A mark whose value is known has its own key, wherever that stands.
      const known = isMarked ? asText(inText(key, undefined, address, otherAddress)) : key
      const otherKey = others.has(known) ? known : (unpaired.values().next().value ?? known)
      unpaired.delete(otherKey)
      const name = REDACTED.test(known) && others.has(otherKey) ? asText(inText(key, otherKey, [], [])) : known
      copy.set(name, visit(item, others.get(otherKey), [...address, name], [...otherAddress, otherKey]))
    }
    return copy
  }

  function visit(value: Json, now: Json | undefined, address: Address, otherAddress: Address): Json {
    if (typeof value === 'string') return REDACTED.test(value) ? inText(value, now, address, otherAddress) : value
    if (isJsonObject(value)) return inObject(value, asObject(now), address, otherAddress)
    if (!Array.isArray(value)) return value
    return partnersOf(value, asArray(now), filling).map((to = -1, at) =>
      visit(value[at]!, asArray(now)[to], [...address, at], [...otherAddress, to]),
    )
  }

  return [visit(document, other, [], []), filled]
}
