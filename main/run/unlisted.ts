/** The names in a call that the server does not list. A server may refuse a call for any one of them. */
import { type Address, childrenOf } from '@shared/diff/path'
import { type JsonText, member, stringAt } from '@shared/json/text'
import { asArray, asObject, asString, isJsonObject, type Json, type JsonObject, tryParseJson } from '@shared/json/value'
import { isNamedBy, schemasAt } from '../schema/places'

export interface Unlisted {
  kind: 'tool' | 'prompt' | 'argument' | 'method'
  name: string
  /** The names that the server lists in its place. */
  known: string[]
}

/** The scenarios that generated inputs write send this argument on purpose. */
const PROBE = 'wirescope-probe'

function unlistedMembers(value: JsonObject, schemas: JsonObject[]): Unlisted[] {
  const known = [...new Set(schemas.flatMap((schema) => [...asObject(schema.get('properties')).keys()]))]
  const patterns = schemas.flatMap((schema) => [...asObject(schema.get('patternProperties')).keys()])
  const others = schemas.map((schema) => schema.get('additionalProperties'))
  const required = schemas.flatMap((schema) => asArray(schema.get('required')))
  const lacksRequired = required.some((name) => typeof name === 'string' && !value.has(name))
  // Where a schema welcomes other names, one is suspect only while a required one is missing.
  const isOpen = others.some((other) => other === true || isJsonObject(other)) && !lacksRequired
  if (isOpen || (known.length === 0 && !others.includes(false))) return []
  return [...value.keys()]
    .filter((name) => name !== PROBE && !known.includes(name) && !patterns.some((one) => isNamedBy(one, name)))
    .map((name) => ({ kind: 'argument', name, known }))
}

function unlistedArguments(value: Json, schema: Json, address: Address = []): Unlisted[] {
  const children = childrenOf(value)
  const schemas = children.length > 0 ? schemasAt(schema, address) : []
  if (schemas.length === 0) return []
  const inner = children.flatMap(([key, child]) => unlistedArguments(child, schema, [...address, key]))
  return isJsonObject(value) ? [...unlistedMembers(value, schemas), ...inner] : inner
}

/** `listed` are all of the server's tools, or all of its prompts. */
export function unlistedIn(kind: 'tool' | 'prompt', name: string, args: Json, listed: JsonText[]): Unlisted[] {
  const item = listed.find((one) => stringAt(one, 'name') === name)
  if (!item) return [{ kind, name, known: listed.flatMap((one) => stringAt(one, 'name') ?? []) }]
  if (kind === 'tool') return unlistedArguments(args, tryParseJson(member(item, 'inputSchema') ?? '{}') ?? null)
  const declared = asArray(tryParseJson(member(item, 'arguments') ?? '[]'))
  const known = declared.flatMap((argument) => asString(asObject(argument).get('name')) ?? [])
  return [...asObject(args).keys()]
    .filter((key) => !known.includes(key))
    .map((key) => ({ kind: 'argument', name: key, known }))
}
