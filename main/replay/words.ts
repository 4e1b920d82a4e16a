/** The parts of a text that can be an id, and which part of one text stands where a part of another did. */
import { diffArrays } from 'diff'
import { UUID, WORD_CHARACTER } from '@shared/diff/holes'
import type { Span } from '@shared/diff/template'
import { TIME } from '@shared/diff/times'
import { asString, isJsonNumber, type Json } from '@shared/json/value'
import { bisect } from '../util/bisect'

const LONGEST_ID = 4096
const MOST_SEGMENTS = 2
/** Texts that differ in more tokens than this are taken as wholly different between their common ends. */
const MOST_EDITS = 400

/** Ids, numbers, paths and tokens. A dot belongs to one only between other characters. */
const CHUNK = String.raw`[\p{sc=Latin}\d_+\/=~\-]+(?:\.[\p{sc=Latin}\d_+\/=~\-]+)*`
/** The patterns of an id, from the widest to the narrowest. Digits in a decimal, a version or a time are not an id. */
const UNITS = [
  String.raw`\*\*\*\d+\*\*\*|${TIME}|${CHUNK}(?:(?:%[\dA-F]{2})+${CHUNK})*`,
  String.raw`[^\/=]+`,
  String.raw`(?<![\w\-]|\d[.:](?=\d))[\w\-]+(?![\w\-]|(?<=\d)[.:]\d)`,
  String.raw`${UUID}|(?<!${WORD_CHARACTER}|\d[.:](?=\d))${WORD_CHARACTER}+(?!${WORD_CHARACTER}|(?<=\d)[.:]\d)`,
].map((source) => new RegExp(source, 'gu'))
const TIMES = new RegExp(`(${TIME})`)
const WHOLE_TIME = new RegExp(`^${TIME}$`)
/** A number with commas between its thousands, unless it may be two cells of a row with commas between them. */
const GROUPED = String.raw`(?<![\w,\n])-?\d{1,3}(?:,\d{3})+(?:\.\d+)?(?!\w|,\S)`
const TOKENS = new RegExp(String.raw`${GROUPED}|${CHUNK}|(?:(?!\p{sc=Latin})[\p{L}\p{M}])+| +|[^]`, 'gu')
const WHOLE_UUID = new RegExp(`^${UUID}$`)

export const isUuid = (text: string): boolean => WHOLE_UUID.test(text)

/** A string, or a number as it was written. */
export function textOf(value: Json | undefined): string | undefined {
  return isJsonNumber(value) ? value.number : asString(value)
}

/** Whether a value is too particular to turn up twice by chance. */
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
    if (isNew && value.length <= LONGEST_ID && isWanted(value, start)) {
      found.push({ value, start, end: start + value.length })
      return
    }
    const pattern = UNITS[level]
    if (!pattern || (level > 0 && (value.length > LONGEST_ID || WHOLE_TIME.test(value)))) return
    // An id at the end of an address may have slashes of its own.
    for (const { index } of level === 1
      ? Array.from(value.matchAll(/(?<=\/)[^/]+(?=\/)/g)).slice(-MOST_SEGMENTS)
      : []) {
      if (!isWanted(value.slice(index), start + index)) continue
      visit(value.slice(0, index - 1), start, level, false)
      found.push({ value: value.slice(index), start: start + index, end: start + value.length })
      return
    }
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
  const changes: Change[] = []
  let start = 0
  let otherStart = 0
  const advance = (from: string, to: string): void => {
    const otherSpan = { start: otherStart, end: otherStart + to.length }
    if (from !== to) changes.push({ start, end: start + from.length, other: otherSpan })
    start += from.length
    otherStart = otherSpan.end
  }
  for (const { olds, news } of alignTokens(tokensOf(text), tokensOf(other))) {
    if (olds.length === news.length) olds.forEach((token, at) => advance(token, news[at] ?? ''))
    else advance(olds.join(''), news.join(''))
  }
  return changes
}

const isWordy = (token = ''): boolean => /[\p{L}\p{N}]/u.test(token)

function alignTokens(olds: string[], news: string[]): Array<Stretch<string>> {
  const isInPlace = (token: string, at: number): boolean => token === news[at] || (isWordy(token) && isWordy(news[at]))
  if (olds.length === news.length && olds.every(isInPlace)) return [{ olds, news, isCommon: false }]
  // Tokens with digits count as equal here, so that ids are paired by their place and not by a chance likeness.
  return align(olds, news, (token) => (/\d/.test(token) ? '0' : token), MOST_EDITS)
}

/** Items that two lists have in common, or items of one that those of the other have replaced. */
interface Stretch<Item> {
  olds: Item[]
  news: Item[]
  isCommon: boolean
}

/** Lines two lists up by their items' keys. Past `mostEdits`, all between identical ends counts as replaced. */
export function align<Item>(
  a: Item[],
  b: Item[],
  keyOf: (item: Item) => string,
  mostEdits: number,
): Array<Stretch<Item>> {
  const parts = diffArrays(a.map(keyOf), b.map(keyOf), { maxEditLength: mostEdits }) ?? commonEnds(a, b)
  const stretches: Array<Stretch<Item>> = []
  let from = 0
  let to = 0
  for (const { added, removed, count } of parts) {
    const olds = added ? [] : a.slice(from, from + count)
    const news = removed ? [] : b.slice(to, to + count)
    from += olds.length
    to += news.length
    const isCommon = !added && !removed
    const last = stretches.at(-1)
    if (!last || last.isCommon || isCommon) stretches.push({ olds, news, isCommon })
    else Object.assign(last, { olds: last.olds.concat(olds), news: last.news.concat(news) })
  }
  return stretches
}

function commonEnds(a: unknown[], b: unknown[]): Array<{ count: number; added?: boolean; removed?: boolean }> {
  const shortest = Math.min(a.length, b.length)
  let head = 0
  let tail = 0
  while (head < shortest && a[head] === b[head]) head++
  while (head + tail < shortest && a.at(-1 - tail) === b.at(-1 - tail)) tail++
  const removed = { count: a.length - head - tail, removed: true }
  return [{ count: head }, removed, { count: b.length - head - tail, added: true }, { count: tail }]
}

/** How far the changes that end by this position have moved the text after them. */
export function shiftAt(changes: Change[], position: number): number {
  const last = changes[countWhile(changes, ({ end }) => end <= position) - 1]
  return last ? last.other.end - last.end : 0
}

/** Gives, for a span of `text`, the span of `other` that stands in its place, if that can be told. */
export function counterparts(text: string, other: string): (span: Span) => Span | undefined {
  let changes: Change[] | undefined
  return ({ start, end }) => {
    if (start === 0 && end === text.length) return { start: 0, end: other.length }
    changes ??= changesBetween(text, other)
    const shift = shiftAt(changes, start)
    const within = overlapping(changes, { start, end })
    const first = within[0]
    const last = within.at(-1)
    if (!first || !last) return { start: start + shift, end: end + shift }
    const span = { start: first.other.start + start - first.start, end: last.other.end + end - last.end }
    const isFramed =
      other.startsWith(text.slice(first.start, start), first.other.start) &&
      other.endsWith(text.slice(end, last.end), last.other.end)
    return isFramed && span.start < span.end ? span : undefined
  }
}

/** How many items at the start of a list pass a test that no later one does. */
export const countWhile = <Item>(items: Item[], test: (item: Item) => boolean): number =>
  bisect(items.length, (at) => !test(items[at]!))

/** Of spans that are in order and apart, those that have something in common with this one. */
export const overlapping = <Part extends Span>(spans: Part[], { start, end }: Span): Part[] =>
  spans.slice(
    countWhile(spans, (span) => span.end <= start),
    countWhile(spans, (span) => span.start < end),
  )

export const cut = (text: string, { start, end }: Span): string => text.slice(start, end)

/** Replaces spans of a text, which must be in order and apart. The text between them goes through `escape`. */
export function replaceSpans<Part extends Span>(
  text: string,
  spans: Part[],
  replacement: (span: Part) => string,
  escape = (between: string): string => between,
): string {
  const pieces = spans.map((span, at) => escape(text.slice(spans[at - 1]?.end ?? 0, span.start)) + replacement(span))
  return pieces.join('') + escape(text.slice(spans.at(-1)?.end ?? 0))
}
