/** Structural, exact comparison. Key order does not matter; the order of lists and the spelling of numbers do. */
import { quote } from '../json/text'
import { asObject, asString, isJsonNumber, isJsonObject, type Json, printJson } from '../json/value'
import type { Address, Segment } from './path'

export interface Difference {
  kind: 'changed' | 'added' | 'removed' | 'reordered'
  path: Segment[]
  before?: Json
  after?: Json
  /** Where the value is on each side that has it. An item of a list may have moved. */
  beforeAt?: Address
  afterAt?: Address
}

/** How particular nodes are to be compared, by identity. */
export interface DiffOptions {
  unordered: Set<Json>
  /** Lists and objects that may have more items afterwards, each with a function that is told where a new one is. */
  growing: Map<Json, (address: Address) => void>
  tolerances: Map<Json, number>
  /** Lists whose items are paired by the value of this key. */
  keys: Map<Json, string>
  /** The comparison only measures how alike two items are, so nobody is told of growth. */
  isTrial?: boolean
  /** Whether two values that differ count as the same. */
  isAlike?(before: Json, after: Json): boolean
}

export const exactOptions = (): DiffOptions => ({
  unordered: new Set(),
  growing: new Map(),
  tolerances: new Map(),
  keys: new Map(),
})

/** Leftover items of a list are tried against each other only up to this many pairs. */
const MOST_TRIED = 10_000

/** One text for all values that are equal. */
export function canonical(value: Json): string {
  if (Array.isArray(value)) return `[${value.map(canonical).join(',')}]`
  if (!isJsonObject(value)) return printJson(value)
  const members = Array.from(value, ([key, item]) => `${quote(key)}:${canonical(item)}`)
  return `{${members.sort().join(',')}}`
}

/** The positions of an item on the two sides. */
type Pair = [number, number]

export function diff(before: Json, after: Json, options = exactOptions()): Difference[] {
  const found: Difference[] = []
  const path: Segment[] = []
  const left: Address = []
  const right: Address = []

  function note(kind: Difference['kind'], a: Json | undefined, b: Json | undefined): void {
    const beforeAt = a === undefined ? undefined : [...left]
    const afterAt = b === undefined ? undefined : [...right]
    found.push({ kind, path: [...path], before: a, after: b, beforeAt, afterAt })
  }

  function descend(segment: Segment, from: string | number, to: string | number, a?: Json, b?: Json): void {
    path.push(segment)
    left.push(from)
    right.push(to)
    if (a === undefined || b === undefined) note(a === undefined ? 'added' : 'removed', a, b)
    else compare(a, b)
    path.pop()
    left.pop()
    right.pop()
  }

  function compare(a: Json, b: Json): void {
    if (isJsonObject(a) && isJsonObject(b)) {
      for (const key of new Set([...a.keys(), ...b.keys()]))
        if (a.has(key) || !grew(a, key)) descend(key, key, key, a.get(key), b.get(key))
    } else if (Array.isArray(a) && Array.isArray(b)) {
      if (!compareByKey(a, b)) compareLists(a, b)
    } else if (!isSameScalar(a, b, options)) note('changed', a, b)
  }

  function grew(parent: Json, key: string | number): boolean {
    if (!options.isTrial) options.growing.get(parent)?.([...right, key])
    return options.growing.has(parent)
  }

  function compareByKey(a: Json[], b: Json[]): boolean {
    const key = options.keys.get(a)
    const olds = positionsBy(key, a)
    const news = positionsBy(key, b)
    if (!key || !olds || !news) return false
    for (const value of new Set([...olds.keys(), ...news.keys()])) {
      const from = olds.get(value) ?? -1
      const to = news.get(value) ?? -1
      if (from !== -1 || !grew(a, to)) descend({ key, value }, from, to, a[from], b[to])
    }
    const order = (one: Map<string, number>, other: Map<string, number>): string[] =>
      [...one.keys()].filter((name) => other.has(name))
    const was = order(olds, news)
    const is = order(news, olds)
    if (!options.unordered.has(a) && was.some((name, index) => name !== is[index])) note('reordered', was, is)
    return true
  }

  function compareLists(a: Json[], b: Json[]): void {
    const start = found.length
    if (a.length === b.length) a.forEach((item, index) => descend(index, index, index, item, b[index]))
    if (a.length === b.length && found.length === start) return
    const isUnordered = options.unordered.has(a) || options.unordered.has(b)
    const [gone, come] = unmatched(a, b)
    const isShuffled = gone.length + come.length === 0
    if (!isUnordered && !isShuffled && a.length === b.length) return
    found.length = start
    const isLoose = isUnordered || options.growing.has(a)
    const pairs = isLoose && gone.length * come.length <= MOST_TRIED ? pairAlike(a, b, gone, come) : []
    const rest = gone.map((index, nth): Pair => [index, come[nth] ?? -1])
    for (const [from, to] of [...pairs, ...rest]) descend(to === -1 ? from : to, from, to, a[from], b[to])
    for (const index of come.slice(gone.length)) if (!grew(a, index)) descend(index, -1, index, undefined, b[index])
    if (!isUnordered && (isShuffled || !isInOrder(a, b, gone, come, pairs))) note('reordered', a, b)
  }

  /** Takes out of `gone` and `come` the items that are most alike, beginning with those that the options make the same. */
  function pairAlike(a: Json[], b: Json[], gone: number[], come: number[]): Pair[] {
    const trial = { ...options, isTrial: true }
    const tried = gone.flatMap((from) => come.map((to) => ({ from, to, count: diff(a[from]!, b[to]!, trial).length })))
    const pairs: Pair[] = []
    for (const { from, to } of tried.sort((x, y) => x.count - y.count)) {
      if (!gone.includes(from) || !come.includes(to)) continue
      gone.splice(gone.indexOf(from), 1)
      come.splice(come.indexOf(to), 1)
      pairs.push([from, to])
    }
    return pairs
  }

  compare(before, after)
  return found
}

function positionsBy(key: string | undefined, list: Json[]): Map<string, number> | undefined {
  if (key === undefined) return undefined
  const positions = new Map(list.map((item, index) => [asString(asObject(item).get(key)) ?? '', index]))
  return positions.size === list.length && !positions.has('') ? positions : undefined
}

/** The positions, on each side, of the items that the other side has no equal for. */
function unmatched(a: Json[], b: Json[]): [number[], number[]] {
  const places = new Map<string, number[]>()
  for (let index = b.length - 1; index >= 0; index--) {
    const text = canonical(b[index] ?? null)
    if (!places.has(text)) places.set(text, [])
    places.get(text)?.push(index)
  }
  const gone = [...a.keys()].filter((index) => places.get(canonical(a[index] ?? null))?.pop() === undefined)
  return [gone, [...places.values()].flat().sort((x, y) => x - y)]
}

/** Whether the items that both sides have come in one order. The two of a pair count as equal. */
function isInOrder(a: Json[], b: Json[], gone: number[], come: number[], pairs: Pair[]): boolean {
  const kept = (list: Json[], left: Set<number>): string => canonical(list.filter((_, index) => !left.has(index)))
  const partners = new Map(pairs.map(([from, to]) => [to, a[from]]))
  const asBefore = b.map((item, index) => (partners.has(index) ? (partners.get(index) ?? null) : item))
  return kept(a, new Set(gone)) === kept(asBefore, new Set(come))
}

function isSameScalar(a: Json, b: Json, { tolerances, isAlike }: DiffOptions): boolean {
  if (isJsonNumber(a) && isJsonNumber(b)) {
    const tolerance = tolerances.get(a) ?? tolerances.get(b)
    return a.number === b.number || (tolerance !== undefined && distance(a.number, b.number) <= tolerance)
  }
  return a === b || (isAlike?.(a, b) ?? false)
}

function distance(a: string, b: string): number {
  const isWhole = /^-?\d+$/.test(a) && /^-?\d+$/.test(b)
  // Rounded, or 1.1 and 1.0 would be further apart than 0.1.
  return Math.abs(isWhole ? Number(BigInt(a) - BigInt(b)) : Number((Number(a) - Number(b)).toPrecision(12)))
}
