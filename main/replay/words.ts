/** The parts of a text that can be an id, and which part of one text stands where a part of another did. */
import { diffArrays } from 'diff'
import { type Span, UUID, WORD_CHARACTER } from '@shared/diff/template'
import { TIME } from '@shared/diff/times'
import { isJsonNumber, type Json } from '@shared/json/value'

const LONGEST_ID = 4096
/** Texts that differ in more tokens than this are taken as wholly different between their common ends. */
const MOST_EDITS = 400

/** Ids, numbers, paths and tokens. A dot belongs to one only between other characters. */
const CHUNK = String.raw`[\p{sc=Latin}\d_+\/=~\-]+(?:\.[\p{sc=Latin}\d_+\/=~\-]+)*`
/** From the widest to the narrowest. Digits in a decimal, a version or a time are no id. */
const UNITS = [
  String.raw`\*\*\*\d+\*\*\*|${TIME}|${CHUNK}`,
  String.raw`(?<![\w\-]|\d[.:](?=\d))[\w\-]+(?![\w\-]|(?<=\d)[.:]\d)`,
  String.raw`${UUID}|(?<!${WORD_CHARACTER}|\d[.:](?=\d))${WORD_CHARACTER}+(?!${WORD_CHARACTER}|(?<=\d)[.:]\d)`,
].map((source) => new RegExp(source, 'gu'))
const [TIMES, WHOLE_TIME] = [new RegExp(`(${TIME})`), new RegExp(`^${TIME}$`)]
const TOKENS = new RegExp(String.raw`${CHUNK}|(?:(?!\p{sc=Latin})[\p{L}\p{M}])+| +|[^]`, 'gu')
const WHOLE_UUID = new RegExp(`^${UUID}$`)

export const isUuid = (text: string): boolean => WHOLE_UUID.test(text)

/** A string, or a number as it was written. */
export const textOf = (value: Json | undefined): string | undefined =>
  typeof value === 'string' ? value : isJsonNumber(value) ? value.number : undefined

/** It will not turn up twice by chance. */
export const isUnique = (value: string): boolean =>
  value.length >= 8 &&
  !WHOLE_TIME.test(value) &&
  (/^[\d.]+$/.test(value) ? !/000$|\./.test(value) : /\d/.test(value) || /[a-z][A-Z].*[a-z][A-Z]/.test(value))

export interface Unit extends Span {
  value: string
}

/** The widest parts of a text that are wanted, in order. A part is the whole text, or a run that stands apart in it. */
export function unitsIn(text: string, isWanted: (value: string, start: number) => boolean): Unit[] {
  const found: Unit[] = []
  const visit = (value: string, start: number, level: number, isNew: boolean): void => {
    if (isNew && value.length <= LONGEST_ID && isWanted(value, start))
      return void found.push({ value, start, end: start + value.length })
    const pattern = UNITS[level]
    if (!pattern || (level > 0 && (value.length > LONGEST_ID || WHOLE_TIME.test(value)))) return
    for (const { 0: part, index } of value.matchAll(pattern)) visit(part, start + index, level + 1, part !== value)
  }
  if (text !== '') visit(text, 0, 0, true)
  return found
}

/** The pieces that a text is compared in. A time is one piece. */
export const tokensOf = (text: string): string[] =>
  text.split(TIMES).flatMap((part, at) => (at % 2 === 1 ? part : (part.match(TOKENS) ?? [])))

/** A span of one text, and the span of another that has taken its place. */
export interface Change extends Span {
  other: Span
}

/** What differs between two texts, in whole tokens. Where token stands for token, each is a change of its own. */
export function changesBetween(text: string, other: string): Change[] {
  if (text === other) return []
  const [a, b] = [tokensOf(text), tokensOf(other)]
  const changes: Change[] = []
  let [start, otherStart] = [0, 0]
  const step = (from: string, to: string): void => {
    const [end, otherEnd] = [start + from.length, otherStart + to.length]
    if (from !== to) changes.push({ start, end, other: { start: otherStart, end: otherEnd } })
    ;[start, otherStart] = [end, otherEnd]
  }
  for (const [olds, news] of stretchesOf(a, b)) {
    if (olds.length === news.length) olds.forEach((token, at) => step(token, news[at] ?? ''))
    else step(olds.join(''), news.join(''))
  }
  return changes
}

const isWordy = (token = ''): boolean => /[\p{L}\p{N}]/u.test(token)

function stretchesOf(a: string[], b: string[]): Array<[string[], string[]]> {
  if (a.length === b.length && a.every((token, at) => token === b[at] || (isWordy(token) && isWordy(b[at]))))
    return [[a, b]]
  // Tokens with digits count as equal here, so that ids are paired by their place and not by a chance likeness.
  const look = (token: string): string => (/\d/.test(token) ? '0' : token)
  const parts = diffArrays(a.map(look), b.map(look), { maxEditLength: MOST_EDITS }) ?? commonEnds(a, b)
  const stretches: Array<[string[], string[]]> = []
  let [from, to, wasCommon] = [0, 0, true]
  for (const { added, removed, count } of parts) {
    const [olds, news] = [added ? [] : a.slice(from, (from += count)), removed ? [] : b.slice(to, (to += count))]
    const last = stretches.at(-1)
    if (last && !wasCommon && (added || removed)) last.splice(0, 2, last[0].concat(olds), last[1].concat(news))
    else stretches.push([olds, news])
    wasCommon = !added && !removed
  }
  return stretches
}

function commonEnds(a: string[], b: string[]): Array<{ count: number; added?: boolean; removed?: boolean }> {
  const shortest = Math.min(a.length, b.length)
  let [head, tail] = [0, 0]
  while (head < shortest && a[head] === b[head]) head++
  while (head + tail < shortest && a.at(-1 - tail) === b.at(-1 - tail)) tail++
  return [
    { count: head },
    { count: a.length - head - tail, removed: true },
    { count: b.length - head - tail, added: true },
    { count: tail },
  ]
}

/** Gives, for a span of `text`, the span of `other` that stands in its place, if that can be told. */
export function counterparts(text: string, other: string): (span: Span) => Span | undefined {
  let known: Change[] | undefined
  return ({ start, end }) => {
    if (start === 0 && end === text.length) return { start: 0, end: other.length }
    const changes = (known ??= changesBetween(text, other))
    const earlier = changes[countWhile(changes, (change) => change.end <= start) - 1]
    const shift = earlier ? earlier.other.end - earlier.end : 0
    const within = overlapping(changes, { start, end })
    const [first, last] = [within[0], within.at(-1)]
    if (!first || !last) return { start: start + shift, end: end + shift }
    const span = { start: first.other.start + start - first.start, end: last.other.end + end - last.end }
    const isFramed =
      other.startsWith(text.slice(first.start, start), first.other.start) &&
      other.endsWith(text.slice(end, last.end), last.other.end)
    return isFramed && span.start < span.end ? span : undefined
  }
}

/** How many items at the start of a list pass a test that no later one does. */
export function countWhile<Item>(items: Item[], test: (item: Item) => boolean): number {
  let [low, high] = [0, items.length]
  while (low < high) {
    const middle = (low + high) >> 1
    if (test(items[middle]!)) low = middle + 1
    else high = middle
  }
  return low
}

/** Of spans that are in order and apart, those that have something in common with this one. */
export const overlapping = <Part extends Span>(spans: Part[], { start, end }: Span): Part[] =>
  spans.slice(
    countWhile(spans, (span) => span.end <= start),
    countWhile(spans, (span) => span.start < end),
  )

export const cut = (text: string, { start, end }: Span): string => text.slice(start, end)

/** The spans must be in order, and not overlap. */
export function spliced<Part extends Span>(text: string, spans: Part[], replacement: (span: Part) => string): string {
  const pieces = spans.map((span, at) => text.slice(spans[at - 1]?.end ?? 0, span.start) + replacement(span))
  return pieces.join('') + text.slice(spans.at(-1)?.end ?? 0)
}
