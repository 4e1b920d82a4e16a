/** Which parts of a schema speak of one place in a value. */
import type { Address } from '@shared/diff/path'
import { resolveRef } from '@shared/json/schema'
import { asArray, asObject, asString, isJsonObject, type Json, type JsonObject } from '@shared/json/value'
import { isQuickPattern } from '../util/time-limit'

/** A schema, with all that it refers to or chooses among. */
function alternatives(schema: Json | undefined, root: Json, found = new Set<JsonObject>()): Set<JsonObject> {
  if (!isJsonObject(schema) || found.has(schema)) return found
  found.add(schema)
  const reference = asString(schema.get('$ref'))
  if (reference !== undefined) alternatives(resolveRef(reference, root), root, found)
  for (const keyword of ['anyOf', 'oneOf', 'allOf'])
    for (const other of asArray(schema.get(keyword))) alternatives(other, root, found)
  return found
}

/** A server's pattern that is broken, or may be slow, names nothing. */
export function isNamedBy(pattern: string, name: string): boolean {
  try {
    return isQuickPattern(pattern, name.length) && new RegExp(pattern, 'u').test(name)
  } catch {
    return false
  }
}

function childOf(schema: JsonObject, key: string | number): Json | undefined {
  if (typeof key === 'number')
    return asArray(schema.get('prefixItems') ?? schema.get('items'))[key] ?? schema.get('items')
  return (
    asObject(schema.get('properties')).get(key) ??
    [...asObject(schema.get('patternProperties'))].find(([pattern]) => isNamedBy(pattern, key))?.[1] ??
    schema.get('additionalProperties')
  )
}

export function schemasAt(root: Json, address: Address): JsonObject[] {
  let schemas = [...alternatives(root, root)]
  for (const key of address) schemas = schemas.flatMap((schema) => [...alternatives(childOf(schema, key), root)])
  return schemas
}
