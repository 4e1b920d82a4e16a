/** Structural, exact comparison. Key order does not matter; the order of lists and the spelling of numbers do. */
import { quote } from '../json/text'
import { asObject, asString, isJsonNumber, isJsonObject, type Json, printJson } from '../json/value'
import type { Segment } from './path'

export interface Difference {
  kind: 'changed' | 'added' | 'removed' | 'reordered'
  path: Segment[]
  before?: Json
  after?: Json
}

/** How particular nodes are to be compared, by identity. */
export interface Leeway {
  unordered: Set<Json>
  tolerances: Map<Json, number>
  /** Lists whose items are paired by the value of this key. */
  keys: Map<Json, string>
  /** Matches the placeholders of redacted text on either side, which stand for anything. */
  wildcard?: RegExp
}

export const noLeeway = (): Leeway => ({ unordered: new Set(), tolerances: new Map(), keys: new Map() })

/** Leftover items of an unordered list are tried against each other only up to this many. */
const MOST_TRIED = 100

/** One text for all values that are equal. */
export function canonical(value: Json): string {
  if (Array.isArray(value)) return `[${value.map(canonical).join(',')}]`
  if (!isJsonObject(value)) return printJson(value)
  return `{${Array.from(value, ([key, item]) => `${quote(key)}:${canonical(item)}`)
    .sort()
    .join(',')}}`
}

export function diff(before: Json, after: Json, leeway = noLeeway()): Difference[] {
  const found: Difference[] = []
  const path: Segment[] = []
  const note = (kind: Difference['kind'], a: Json | undefined, b: Json | undefined): void =>
    void found.push({ kind, path: [...path], before: a, after: b })

  function at(segment: Segment, a: Json | undefined, b: Json | undefined): void {
    path.push(segment)
    if (a === undefined || b === undefined) note(a === undefined ? 'added' : 'removed', a, b)
    else compare(a, b)
    path.pop()
  }

  function compare(a: Json, b: Json): void {
    if (isJsonObject(a) && isJsonObject(b)) {
      for (const key of new Set([...a.keys(), ...b.keys()])) at(key, a.get(key), b.get(key))
    } else if (Array.isArray(a) && Array.isArray(b)) compareLists(a, b)
    else if (!isSameScalar(a, b, leeway)) note('changed', a, b)
  }

  function compareLists(a: Json[], b: Json[]): void {
    const key = leeway.keys.get(a)
    const [left, right] = [byKey(a, key), byKey(b, key)]
    if (key && left && right) {
      for (const value of new Set([...left.keys(), ...right.keys()]))
        at({ key, value }, left.get(value), right.get(value))
      const order = (one: Map<string, Json>, other: Map<string, Json>): string[] =>
        [...one.keys()].filter((name) => other.has(name))
      const [was, is] = [order(left, right), order(right, left)]
      if (!leeway.unordered.has(a) && was.some((name, index) => name !== is[index])) note('reordered', was, is)
      return
    }

    const start = found.length
    if (a.length === b.length) a.forEach((item, index) => at(index, item, b[index]))
    if (a.length === b.length && found.length === start) return
    const isUnordered = leeway.unordered.has(a) || leeway.unordered.has(b)
    const [gone, come] = unmatched(a, b)
    const isShuffled = gone.length + come.length === 0
    if (!isUnordered && !isShuffled && a.length === b.length) return
    found.length = start
    if (isUnordered && gone.length + come.length <= MOST_TRIED) pairAlike(a, b, gone, come)
    gone.forEach((index, nth) => at(come[nth] ?? index, a[index], b[come[nth] ?? -1]))
    for (const index of come.slice(gone.length)) at(index, undefined, b[index])
    if (!isUnordered && (isShuffled || !isInOrder(a, b, gone, come))) note('reordered', a, b)
  }

  /** Items may be equal within a tolerance, or hold unordered lists themselves. */
  function pairAlike(a: Json[], b: Json[], gone: number[], come: number[]): void {
    for (const index of gone.slice()) {
      const nth = come.findIndex((other) => diff(a[index] ?? null, b[other] ?? null, leeway).length === 0)
      if (nth === -1) continue
      come.splice(nth, 1)
      gone.splice(gone.indexOf(index), 1)
    }
  }

  compare(before, after)
  return found
}

function byKey(list: Json[], key: string | undefined): Map<string, Json> | undefined {
  if (key === undefined) return undefined
  const items = new Map(list.map((item) => [asString(asObject(item).get(key)) ?? '', item]))
  return items.size === list.length && !items.has('') ? items : undefined
}

/** The positions, on each side, of the items that the other side has no equal for. */
function unmatched(a: Json[], b: Json[]): [number[], number[]] {
  const places = new Map<string, number[]>()
  for (let index = b.length - 1; index >= 0; index--) {
    const text = canonical(b[index] ?? null)
    ;(places.get(text) ?? places.set(text, []).get(text))?.push(index)
  }
  const gone = [...a.keys()].filter((index) => places.get(canonical(a[index] ?? null))?.pop() === undefined)
  return [gone, [...places.values()].flat().sort((x, y) => x - y)]
}

function isInOrder(a: Json[], b: Json[], gone: number[], come: number[]): boolean {
  const kept = (list: Json[], left: Set<number>): string => canonical(list.filter((_, index) => !left.has(index)))
  return kept(a, new Set(gone)) === kept(b, new Set(come))
}

function isSameScalar(a: Json, b: Json, { tolerances, wildcard }: Leeway): boolean {
  if (isJsonNumber(a) && isJsonNumber(b)) {
    const tolerance = tolerances.get(a) ?? tolerances.get(b)
    return a.number === b.number || (tolerance !== undefined && distance(a.number, b.number) <= tolerance)
  }
  if (a === b || !wildcard) return a === b
  return fitsRedacted(a, b, wildcard) || fitsRedacted(b, a, wildcard)
}

export function distance(a: string, b: string): number {
  const isWhole = /^-?\d+$/.test(a) && /^-?\d+$/.test(b)
  // Rounded, or 1.1 and 1.0 would be further apart than 0.1.
  return Math.abs(isWhole ? Number(BigInt(a) - BigInt(b)) : Number((Number(a) - Number(b)).toPrecision(12)))
}

function fitsRedacted(redacted: Json, value: Json, wildcard: RegExp): boolean {
  const [first = '', ...rest] = asString(redacted)?.split(wildcard) ?? []
  const last = rest.pop()
  if (last === undefined) return false
  if (typeof value !== 'string') return first + last === '' && rest.length === 0
  let from = value.startsWith(first) ? first.length : Infinity
  for (const piece of rest) from = value.includes(piece, from) ? value.indexOf(piece, from) + piece.length : Infinity
  return value.endsWith(last) && from <= value.length - last.length
}
