/** JSON Pointers (RFC 6901), and the `$ref` of a schema. */
import { asArray, asObject, asString, isJsonObject, type Json, type JsonObject } from './value'

export const pointerTo = (parent: string, key: string | number): string =>
  `${parent}/${String(key).replaceAll('~', '~0').replaceAll('/', '~1')}`

const unescaped = (key: string): string => key.replaceAll('~1', '/').replaceAll('~0', '~')

export const keysOfPointer = (pointer: string): string[] => pointer.split('/').slice(1).map(unescaped)

/** A reference is a URI, so its pointer is percent-encoded. One with a stray percent sign is taken as written. */
export function keysOfReference(reference: string): string[] {
  try {
    return reference.split('/').slice(1).map(decodeURIComponent).map(unescaped)
  } catch {
    return keysOfPointer(reference)
  }
}

const anchors = new WeakMap<JsonObject, Map<string, Json>>()

function anchorsOf(root: JsonObject): Map<string, Json> {
  const known = anchors.get(root)
  if (known) return known
  const found = new Map<string, Json>()
  anchors.set(root, found)
  const queue: Json[] = [root]
  for (const node of queue) {
    for (const inner of isJsonObject(node) ? node.values() : asArray(node)) queue.push(inner)
    const id = asString(asObject(node).get('$id'))
    const anchor = asString(asObject(node).get('$anchor') ?? asObject(node).get('$dynamicAnchor'))
    if (id) found.set(id, node)
    if (anchor) found.set(`#${anchor}`, node)
  }
  return found
}

/** A reference to another document is never fetched. */
export function follow(reference: string, root: Json): Json | undefined {
  const named = anchorsOf(asObject(root))
  if (named.has(reference)) return named.get(reference)
  const [base = '', pointer = ''] = reference.split('#')
  if (pointer !== '' && !pointer.startsWith('/')) return undefined
  const step = (node: Json | undefined, key: string): Json | undefined =>
    Array.isArray(node) ? node[Number(key)] : asObject(node).get(key)
  return keysOfReference(pointer).reduce(step, base === '' ? root : named.get(base))
}
