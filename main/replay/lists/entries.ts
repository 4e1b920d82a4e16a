/** The items of a list, or of a text that is one, and how an item is known again in another run. */
import { canonical } from '@shared/diff/diff'
import { eachLeaf } from '@shared/diff/path'
import { asObject, asString, isJsonNumber, isJsonObject, type Json, kindOfJson, printJson } from '@shared/json/value'
import type { ListSettings } from '@shared/replay'
import { textOf } from '../words'
import { squeezed } from './padding'

const LONGEST_STUDIED = 2000
const NAMING_KEYS = [
  /^(?:_?id|uuid|guid|key)$/i,
  /(?:id|uuid|key|slug|number|no|ref|code|sku|ur[il]|path)$/i,
  /name|title/i,
]
export const ORDINAL = /^(\s*)(\d+)(?=[.)] )/
/** A comma in brackets is inside a phrase. */
const COMMA = /,(?![^()]{0,200}\))/
const NOTHING = /(?<![\p{L}\p{N}])(?:None|null|NULL|nil)(?![\p{L}\p{N}])/u
const LOST = /(?<![\p{L}\p{N}])(?:undefined|NaN|\[object Object\]|Invalid Date)(?![\p{L}\p{N}])/u

export interface Entries {
  items: Json[]
  /** The lines of a text before and after its items. For phrases, the innermost are the two ends of their line. */
  head: string[]
  tail: string[]
}

/** The phrases of a line come after its label, if it has one, and before its full stop. */
export function phrasesOf(line: string): { label: string; items: string[]; stop: string } {
  const label = /^[^,(:]{0,200}: /.exec(line)?.[0] ?? ''
  const stop = line.endsWith('.') ? '.' : ''
  const body = line.slice(label.length, line.length - stop.length)
  return { label, items: body === '' ? [] : body.split(COMMA), stop }
}

/** Gives nothing for a value that is not such a list. */
export function entriesOf(value: Json | undefined, settings: ListSettings): Entries | undefined {
  const { by, head = 0, tail = 0, size = 1 } = settings
  if (!by) return Array.isArray(value) ? { items: value, head: [], tail: [] } : undefined
  const lines = asString(value)?.split('\n')
  if (!lines || lines.length < head + tail) return undefined
  const body = lines.slice(head, lines.length - tail)
  if (by === 'phrase') {
    const { label, items, stop } = phrasesOf(body[0] ?? '')
    return { items, head: [...lines.slice(0, head), label], tail: [stop, ...lines.slice(head + 1)] }
  }
  const groups = Array.from({ length: Math.ceil(body.length / size) }, (_, at) =>
    body.slice(at * size, (at + 1) * size),
  )
  const items =
    by === 'paragraph' && body.length > 0 ? body.join('\n').split('\n\n') : groups.map((group) => group.join('\n'))
  return { items, head: lines.slice(0, head), tail: lines.slice(lines.length - tail) }
}

export function joined({ items, head, tail }: Entries, { by }: ListSettings): Json {
  if (!by) return items
  if (by === 'phrase') return head.join('\n') + items.join(',') + tail.join('\n')
  const body = items.length > 0 ? [items.join(by === 'paragraph' ? '\n\n' : '\n')] : []
  return [...head, ...body, ...tail].join('\n')
}

/** Whether the items are numbered from 1, which says where each is and not which it is. */
export const isNumbered = (items: Json[]): boolean =>
  items.every((item, at) => ORDINAL.exec(asString(item) ?? '')?.[2] === String(at + 1))

/** The lists as they are told apart: lines without their padding, or their numbering. */
export function bare(lists: Json[][], { by }: ListSettings): Json[][] {
  if (!by) return lists
  const hasOrdinals = lists.every(isNumbered)
  return lists.map((items) =>
    items.map((item) => squeezed(hasOrdinals ? String(item).replace(ORDINAL, '') : String(item))),
  )
}

/** The values that may name an item, by their places in it. That of a text is its first word with a digit. */
function namesIn(item: Json): Map<string, string> {
  const names = new Map<string, string>()
  eachLeaf(item, (leaf, address) => {
    const text = textOf(leaf)?.slice(0, LONGEST_STUDIED)
    if (text === undefined || address.length > 2) return
    const isProse = address.length === 0 || address.at(-1) === 'text'
    const name = isProse ? text.split(/[\s|,;()]+/).find((word) => /\d/.test(word)) : text
    if (name !== undefined) names.set(isProse ? '.id' : `${address.slice(0, -1)}.${address.at(-1)}`, name)
  })
  return names
}

/** For each list, what each item is known by: an id if every item has one of its own, and otherwise all of it. */
export function identitiesOf(lists: Json[][]): string[][] {
  const names = lists.map((items) => items.map(namesIn))
  const places = [...(names.flat()[0]?.keys() ?? [])]
  for (const key of NAMING_KEYS) {
    for (const place of places.filter((own) => key.test(own.slice(own.indexOf('.') + 1)))) {
      const ids = names.map((own) => own.map((item) => item.get(place) ?? ''))
      if (ids.every((own) => !own.includes('') && new Set(own).size === own.length)) return ids
    }
  }
  return lists.map((items) => items.map(canonical))
}

/** An id in a text without the marks around it, as in `[#7]`. */
export const bareId = (id: string): string => (id.length > LONGEST_STUDIED ? id : id.replace(/^\W{1,3}|\W{1,3}$/g, ''))

/** The words of an item, each with the member that it is in. */
export function wordsOf(item: Json): Set<string> {
  const words = new Set<string>()
  eachLeaf(item, (leaf, address) => {
    const place = address.filter((key) => typeof key === 'string').join('.')
    const text = (textOf(leaf) ?? printJson(leaf)).slice(0, LONGEST_STUDIED)
    for (const word of text.match(/[\p{L}\p{N}]+(?:[_.:/-][\p{L}\p{N}]+)*/gu) ?? ['']) words.add(`${place}\0${word}`)
  })
  return words
}

/** A row keeps its bullet and its columns, and may have one more cell with no value. What else stands in it is other people's text. */
function hasLineShape(line: string, model: string): boolean {
  const countOf = (text: string, mark: string | RegExp): number => text.split(mark).length
  const bulletOf = (text: string): string => /^\s*([-*•#|│]|\d+[.)] )?/.exec(text)?.[1]?.replace(/\d+/, '') ?? ''
  const keepsColumns = ['|', '│', '\t'].every((mark) => countOf(line, mark) >= countOf(model, mark))
  const keepsValues = countOf(line, NOTHING) <= countOf(model, NOTHING) + 1
  return (
    keepsColumns && keepsValues && bulletOf(line) === bulletOf(model) && (line.trim() !== '' || model.trim() === '')
  )
}

/** Whether an item has all that a model has, of the same types. A member that is null in the model may be anything. */
export function hasShapeOf(item: Json | undefined, model: Json, isLine: boolean): boolean {
  if (model === null) return true
  if (item === undefined || kindOfJson(item) !== kindOfJson(model)) return false
  if (isJsonObject(item) && isJsonObject(model))
    return [...model].every(([key, member]) => hasShapeOf(item.get(key), member, false))
  if (typeof item === 'string' && typeof model === 'string')
    return (LOST.test(model) || !LOST.test(item)) && (!isLine || hasLineShape(item, model))
  return !isJsonNumber(item) || Number.isFinite(Number(item.number))
}

/** Whether an item has a member that no model has. An object that is empty or null in all of them may have any. */
export function hasNewMember(item: Json | undefined, models: Json[]): boolean {
  const objects = models.filter(isJsonObject).filter(({ size }) => size > 0)
  if (objects.length === 0) return false
  return [...asObject(item)].some(([key, member]) => {
    const known = objects.filter((model) => model.has(key)).map((model) => model.get(key) ?? null)
    return known.length === 0 || hasNewMember(member, known)
  })
}

/** One text for the items that are the same model, so that a long list has few models. */
export function shapeKey(item: Json): string {
  if (isJsonObject(item)) return `{${Array.from(item, ([key, member]) => `${key}:${shapeKey(member)}`)}}`
  return typeof item === 'string' ? `"${LOST.test(item)}` : kindOfJson(item)
}
