import { exec, type JsonValue } from 'jsonpath-rfc9535'
import { messageOf, UserError } from '../errors'
import { asObject, isJsonNumber, isJsonObject, type Json } from '../json/value'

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

function plain(value: Json): JsonValue {
  if (Array.isArray(value)) return value.map(plain)
  if (isJsonObject(value)) return Object.fromEntries([...value].map(([key, item]) => [key, plain(item)]))
  return isJsonNumber(value) ? Number(value.number) : value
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
  const value = key === undefined ? undefined : valueAt(parent, [key])
  const set = (next: Json | undefined): void => {
    if (Array.isArray(parent)) parent[Number(key)] = next ?? null
    else if (next === undefined) asObject(parent).delete(String(key))
    else asObject(parent).set(String(key), next)
  }
  return value === undefined ? undefined : { value, address, set }
}

/** Nearly every learned path is names and positions alone, and needs neither the library nor a copy. */
const PLAIN_PATH = /^\$(?:\.[A-Za-z_]\w*|\[\d+\])+$/

function plainSlots(document: Json, path: string): Slot[] {
  const address = Array.from(path.matchAll(/\.(\w+)|\d+/g), ([index, name]) => name ?? Number(index))
  const isInList = (at: number): boolean => Array.isArray(valueAt(document, address.slice(0, at)))
  const slot = address.every((key, at) => (typeof key === 'number') === isInList(at)) && slotAt(document, address)
  return slot ? [slot] : []
}

/** Whether its filter holds a regular expression, which may take any time. */
export const hasRegex = (path: string): boolean => /(?:match|search)\(/.test(path)

/** Finds places in a document by JSONPath. The library runs on a plain copy, which is used for its paths alone. */
export function finder(document: Json): (path: string) => Slot[] {
  let copy: JsonValue | undefined
  return (path) => {
    if (PLAIN_PATH.test(path)) return plainSlots(document, path)
    const slots: Slot[] = []
    exec((copy ??= plain(document)), path, (_value, escaped) => {
      const slot = slotAt(
        document,
        escaped.map((key) => (typeof key === 'number' ? key : unescapeKey(key))),
      )
      if (slot) slots.push(slot)
    })
    return slots
  }
}

/** Visits each value that holds no other. The address is reused, so copy it to keep it. */
export function eachLeaf(value: Json, visit: (leaf: Json, address: Address) => void, address: Address = []): void {
  const children = Array.isArray(value) || isJsonObject(value) ? value : undefined
  if (!children || children.keys().next().done) return visit(value, address)
  children.forEach((child: Json, key: string | number) => {
    address.push(key)
    eachLeaf(child, visit, address)
    address.pop()
  })
}

export function countLeaves(value: Json): number {
  let count = 0
  eachLeaf(value, () => count++)
  return count
}

const unescapeKey = (key: string): string =>
  key.replace(/\\(?:u[\da-f]{4}|.)/gi, (escape) => (escape === "\\'" ? "'" : (JSON.parse(`"${escape}"`) as string)))

export function checkPath(path: string): void {
  try {
    exec(null, path, () => {})
  } catch (error) {
    throw new UserError(`${path} is not a JSONPath, such as $.result.content[0].text. ${messageOf(error)}`)
  }
}
