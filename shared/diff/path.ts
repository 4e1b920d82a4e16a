/** Places in a JSON document. */
import { UserError } from '../errors'
import { asObject, isJsonObject, type Json } from '../json/value'

/** A key, a position, or the item of a list that has this value for this key. */
export type Segment = string | number | { key: string; value: string }

/** Where a value is in one document: keys and positions alone. */
export type Address = Array<string | number>

const quoted = (text: string): string =>
  `'${JSON.stringify(text).slice(1, -1).replaceAll('\\"', '"').replaceAll("'", "\\'")}'`

/** As an RFC 9535 JSONPath, so that a difference's path can be used in a rule as it is. */
export function printPath(segments: Segment[]): string {
  const parts = segments.map((segment) => {
    if (typeof segment === 'number') return segment < 0 ? '[*]' : `[${segment}]`
    if (typeof segment === 'object') return `[?@.${segment.key}==${quoted(segment.value)}]`
    return /^[A-Za-z_]\w*$/.test(segment) ? `.${segment}` : `[${quoted(segment)}]`
  })
  return `$${parts.join('')}`
}

/** A value's place in a document. */
export interface Slot {
  value: Json
  address: Address
  /** Undefined removes a member. */
  set(value: Json | undefined): void
}

export const valueAt = (document: Json | undefined, address: Address): Json | undefined =>
  address.reduce((node, key) => (Array.isArray(node) ? node[Number(key)] : asObject(node).get(String(key))), document)

export function slotAt(document: Json, address: Address): Slot | undefined {
  const key = address.at(-1)
  const parent = valueAt(document, address.slice(0, -1))
  const value = valueAt(document, address)
  const set = (next: Json | undefined): void => {
    if (key === undefined) throw new UserError('The path $ names the whole message. Name a part of it.')
    if (Array.isArray(parent)) parent[Number(key)] = next ?? null
    else if (next === undefined) asObject(parent).delete(String(key))
    else asObject(parent).set(String(key), next)
  }
  return value === undefined ? undefined : { value, address, set }
}

/** A copy with another value in one place, or without that member. It shares all that is not on the way there. */
export function withValueAt(document: Json, [key, ...rest]: Address, value: Json | undefined): Json {
  if (key === undefined) return value ?? null
  const child = withValueAt(valueAt(document, [key]) ?? null, rest, value)
  if (Array.isArray(document)) return document.with(Number(key), child)
  const members = new Map(asObject(document)).set(String(key), child)
  if (value === undefined && rest.length === 0) members.delete(String(key))
  return members
}

/** Whether a place is another one, or inside it. */
export const isWithin = (address: Segment[], outer: Address): boolean => outer.every((key, at) => address[at] === key)

/** The items of a list or the members of an object. Any other value has none. */
export const childrenOf = (value: Json): Array<[key: string | number, child: Json]> =>
  Array.isArray(value) || isJsonObject(value) ? [...value.entries()] : []

/** Visits each value that holds no other. The address is reused, so copy it to keep it. */
export function eachLeaf(value: Json, visit: (leaf: Json, address: Address) => void, address: Address = []): void {
  const children = childrenOf(value)
  if (children.length === 0) visit(value, address)
  for (const [key, child] of children) {
    address.push(key)
    eachLeaf(child, visit, address)
    address.pop()
  }
}
