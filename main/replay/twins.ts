/** A result may say the same thing twice: as structured content, and as JSON in a text. That text is its twin. */
import { canonical, type Difference } from '@shared/diff/diff'
import { type Address, childrenOf, isWithin, printPath, valueAt, withValueAt } from '@shared/diff/path'
import { readTime } from '@shared/diff/times'
import { asArray, asObject, type Json, type JsonObject, kindOfJson } from '@shared/json/value'
import { textOf } from './words'

const STRUCTURED = ['result', 'structuredContent']
/** A server may read its clock once for each of the two. */
const CLOCK_GAP_MS = 1000

export interface Twin {
  text: Address
  /** The structured content, or its only member where a library has wrapped a value that is not an object. */
  data: Address
}

export function twinsIn(document: JsonObject): Twin[] {
  const structured = valueAt(document, STRUCTURED)
  if (structured === undefined) return []
  const keys = [...asObject(structured).keys()]
  const places = keys.length === 1 ? [STRUCTURED, [...STRUCTURED, ...keys]] : [STRUCTURED]
  return asArray(valueAt(document, ['result', 'content'])).flatMap((_, at) => {
    const text = ['result', 'content', at, 'text']
    const data = places.find((place) => agrees(valueAt(document, text), valueAt(document, place)))
    return data ? { text, data } : []
  })
}

export const stillAgrees = (document: JsonObject, { text, data }: Twin): boolean =>
  agrees(valueAt(document, text), valueAt(document, data))

function agrees(a: Json | undefined, b: Json | undefined): boolean {
  if (a === undefined || b === undefined || kindOfJson(a) !== kindOfJson(b)) return false
  const children = childrenOf(a)
  if (children.length !== childrenOf(b).length) return false
  if (children.length > 0) return children.every(([key, child]) => agrees(child, valueAt(b, [key])))
  return a === b || canonical(a) === canonical(b) || (typeof a === 'string' && isSameMoment(a, textOf(b) ?? ''))
}

function isSameMoment(a: string, b: string): boolean {
  const [one, other] = [a, b].map((text) => (text.includes(':') ? readTime(text) : undefined))
  if (!one || one.format !== other?.format) return false
  return Math.abs((one.instants[0] ?? 0) - (other.instants[0] ?? Infinity)) <= CLOCK_GAP_MS
}

/** A copy that has a stand-in for each twin, so that what it says is compared only once. */
export function folded(document: JsonObject, twins: Twin[]): JsonObject {
  const fold = (sofar: Json, { text }: Twin): Json => withValueAt(sofar, text, '(the same as structuredContent)')
  return asObject(twins.reduce(fold, document))
}

/** A place in a twin as the same place in the structured content. Any other stays as it is. */
export function inStructured(address: Address, twins: Twin[]): Address {
  const twin = twins.find(({ text }) => isWithin(address, text))
  return twin ? [...twin.data, ...address.slice(twin.text.length)] : address
}

/** Leaves out each difference in a twin that the structured content has too. */
export function withoutRepeats(differences: Difference[], twins: Twin[]): Difference[] {
  if (twins.length === 0) return differences
  const keyOf = ({ kind, before = null, after = null }: Difference, path: Difference['path']): string =>
    [kind, printPath(path), canonical(before), canonical(after)].join('\0')
  const known = new Set(differences.map((found) => keyOf(found, found.path)))
  return differences.filter((found) => {
    const twin = twins.find(({ text }) => isWithin(found.path, text))
    return !twin || !known.has(keyOf(found, [...twin.data, ...found.path.slice(twin.text.length)]))
  })
}
