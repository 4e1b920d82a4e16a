/** Finds what a value of a recorded answer is in the new one. */
import { type Address, childrenOf, valueAt } from '@shared/diff/path'
import type { Span } from '@shared/diff/template'
import { asObject, isJsonObject, type Json, type JsonObject } from '@shared/json/value'
import { counterparts, cut, textOf } from '../words'
import { creates, tellsOfDeed } from './effects'
import { type Partner, type Renames, type Row, rowMatcher, rowOfItem } from './identity'
import { isIdKey, namesOf, type Occurrence } from './names'
import { type InText, lineTracer } from './text-rows'

export interface Trace extends Span {
  address: Address
  value: string
  /** All of the string or number. */
  text: string
  /** It stands where the recorded value did, and may be another record's. */
  isDoubtful: boolean
}

/** `gone` says that the answer no longer has the record, and nothing that it has no value at that place. */
export type Tracer = (source: Occurrence) => Trace | 'gone' | undefined

const BLOCKS = new Set<string | number | undefined>(['content', 'contents', 'messages'])

export const hasFailed = (document: JsonObject): boolean =>
  document.has('error') || valueAt(document, ['result', 'isError']) === true

/** The place in an item of what tells it from the others: the value itself, unless that is in a list of the item's. */
function idPlaceIn(item: Json | undefined, rest: Address): Address | undefined {
  if (rest.every((key) => typeof key === 'string')) return rest
  const key = [...asObject(item).keys()].find(isIdKey)
  return key === undefined ? undefined : [key]
}

export function tracer(recorded: JsonObject, now: JsonObject, renames?: Renames): Tracer {
  const matchers = new Map<string, (at: number) => Partner | undefined>()
  const keyed = new Map<string, (key: string) => string | undefined>()
  const texts = new Map<string, { byPlace: ReturnType<typeof counterparts>; byRow: (span: Span) => InText }>()

  function partnerIn(olds: Json[], news: Json[], { address }: Occurrence, depth: number): Partner | undefined {
    const at = Number(address[depth])
    const isBlock = depth === 2 && BLOCKS.has(address[1])
    if (isBlock && olds.length === 1 && news.length === 1) return { at, isDoubtful: false }
    const idAt = idPlaceIn(olds[at], address.slice(depth + 1))
    const match = (isLiteral: boolean): Partner | undefined => {
      const key = JSON.stringify([address.slice(0, depth), idAt, isLiteral])
      const rowsOf = (items: Json[], known?: Renames): Row[] =>
        items.map((item) => rowOfItem(item, idAt, known, isLiteral))
      if (!matchers.has(key)) matchers.set(key, rowMatcher(rowsOf(olds, renames), rowsOf(news)))
      return matchers.get(key)?.(at)
    }
    // A title that has the recorded id by chance is the same only as it stands.
    const literal = match(true)
    const partner = literal?.isDoubtful ? literal : (match(false) ?? literal)
    // A block is a part of one answer, and what it holds is looked at next.
    return partner ?? (isBlock && at < news.length ? { at, isDoubtful: false } : undefined)
  }

  /** A member whose key is itself an id is found by that id's new value, or else as an item of a list is. */
  function keyIn(old: Json | undefined, next: Json | undefined, source: Occurrence, depth: number): string | undefined {
    const key = String(source.address[depth])
    const renamed = renames?.get(key)
    if (renamed !== undefined && asObject(next).has(renamed)) return renamed
    const isSought = source.isKey && depth === source.address.length - 1
    if (!isSought && (!/\d/.test(key) || !isJsonObject(asObject(old).get(key)))) return key
    const place = JSON.stringify([source.address.slice(0, depth)])
    const entries = keyed.get(place) ?? keyedRows(old ?? null, next ?? null, creates(source.step))
    keyed.set(place, entries)
    return entries(key)
  }

  function keyedRows(old: Json, next: Json, isOwn: boolean): (key: string) => string | undefined {
    const rowsOf = (object: Json, known?: Renames): Row[] =>
      childrenOf(object).map(([key, item]) => ({ ...rowOfItem(item, undefined, known), id: String(key) }))
    const olds = rowsOf(old, renames)
    const news = rowsOf(next)
    const positions = new Map(olds.map(({ id }, at) => [id, at]))
    const match = rowMatcher(olds, news)
    return (key) => {
      const partner = match(positions.get(key) ?? 0)
      return partner && (isOwn || !partner.isDoubtful) ? news[partner.at]?.id : undefined
    }
  }

  /** A call that finds one record, such as the latest, may find another now. */
  function isAnotherRecord({ address }: Occurrence, found: Address): boolean {
    const idAt = address.slice(-1)
    const old = valueAt(recorded, address.slice(0, -1)) ?? null
    const next = valueAt(now, found.slice(0, -1)) ?? null
    return [false, true].every(
      (isLiteral) =>
        rowOfItem(old, idAt, renames, isLiteral).title !== rowOfItem(next, idAt, undefined, isLiteral).title,
    )
  }

  return (source) => {
    const { step, address: from, text } = source
    const isOwn = creates(step) || tellsOfDeed(step, text) || namesOf(source).isPosition
    const address: Address = []
    let isDoubtful = false
    let old: Json | undefined = recorded
    let next: Json | undefined = now
    for (const [depth, key] of from.entries()) {
      if (next === undefined) return undefined
      let found: string | number | undefined
      if (Array.isArray(old) && Array.isArray(next)) {
        const partner = partnerIn(old, next, source, depth)
        // What a call makes comes in the order in which it was asked for.
        const isInOrder: boolean = isOwn && old.length === next.length && (!partner || partner.isDoubtful)
        found = isInOrder ? key : partner?.at
        isDoubtful ||= !isInOrder && partner?.isDoubtful === true
      } else found = keyIn(old, next, source, depth)
      if (found === undefined) return 'gone'
      address.push(found)
      old = valueAt(old, [key])
      next = valueAt(next, [found])
    }
    const other = source.isKey ? String(address.at(-1)) : textOf(next)
    if (!other) return undefined

    const place = JSON.stringify([from, source.isKey])
    const finders = texts.get(place) ?? { byPlace: counterparts(text, other), byRow: lineTracer(text, other) }
    texts.set(place, finders)
    const isProse = source.value !== text && /\s/.test(text)
    const span = isProse && !isOwn && text !== other ? finders.byRow(source) : finders.byPlace(source)
    if (span === undefined || span === 'gone') return span
    const value = cut(other, span)
    if (value === '' || (/\s/.test(value) && !/\s/.test(source.value))) return undefined
    if ('isDoubtful' in span && span.isDoubtful) isDoubtful = true
    if (!isProse && !isOwn && !source.isKey && typeof from.at(-1) === 'string' && from.at(-1) !== 'text')
      isDoubtful ||= isAnotherRecord(source, address)
    return { address, value, text: other, start: span.start, end: span.end, isDoubtful }
  }
}
