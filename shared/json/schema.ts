/** The structure of a JSON Schema: which keywords hold schemas, and where a `$ref` leads. */
import { keysOfReference } from './pointer'
import type { Json, JsonObject } from './value'

/** A schema as `JSON.parse` gives it. Everything here takes these, and the exact values of `parseJson`, alike. */
export type PlainSchema = Record<string, unknown>

type Node = PlainSchema | JsonObject

const HOLDERS = {
  one: 'items additionalItems contains additionalProperties propertyNames not if then else unevaluatedItems unevaluatedProperties contentSchema',
  list: 'allOf anyOf oneOf prefixItems',
  map: 'properties patternProperties definitions $defs dependentSchemas dependencies',
}

/** The keywords that hold one schema, a list of schemas, or a map of them. In draft-07, `items` may hold a list too. */
export const SCHEMA_KEYWORDS = new Map(
  (['one', 'list', 'map'] as const).flatMap((holds) => HOLDERS[holds].split(' ').map((keyword) => [keyword, holds])),
)

export const isPlainSchema = (value: unknown): value is PlainSchema =>
  typeof value === 'object' && value !== null && !Array.isArray(value)

function entriesOf(value: unknown): Array<[key: string, value: unknown]> {
  if (value instanceof Map) return [...value]
  return typeof value === 'object' && value !== null ? Object.entries(value) : []
}

function childOf(value: unknown, key: string): unknown {
  if (value instanceof Map) return value.get(key)
  return typeof value === 'object' && value !== null && Object.hasOwn(value, key) ? Reflect.get(value, key) : undefined
}

/** What a keyword holds where schemas belong. An item of a list or a map comes with its key. */
export function subschemasAt(keyword: string, value: unknown): Array<[key: string | undefined, schema: unknown]> {
  const holds = SCHEMA_KEYWORDS.get(keyword)
  if (holds === undefined) return []
  return holds === 'one' && !Array.isArray(value) ? [[undefined, value]] : entriesOf(value)
}

export interface Visit<Schema> {
  schema: Schema
  /** Where it stands in the schema that holds it. The root has none. */
  place?: { parent: Visit<Schema>; keyword: string; key: string | undefined }
}

/** Each schema object in a schema, level by level from the root. Any depth is safe, since it does not recurse. */
export function walkSchema<Schema extends Node>(
  root: Schema,
  follows: (keyword: string, schema: Schema) => boolean = () => true,
): Array<Visit<Schema>> {
  const isSchema = (value: unknown): value is Schema =>
    root instanceof Map ? value instanceof Map : isPlainSchema(value)
  const visits: Array<Visit<Schema>> = [{ schema: root }]
  for (const parent of visits) {
    for (const [keyword, value] of entriesOf(parent.schema)) {
      if (!follows(keyword, parent.schema)) continue
      for (const [key, schema] of subschemasAt(keyword, value))
        if (isSchema(schema)) visits.push({ schema, place: { parent, keyword, key } })
    }
  }
  return visits
}

const namedByRoot = new WeakMap<Node, Map<string, Node>>()

/** The schemas that have an `$id` or an anchor, by the reference that names them. */
function namedIn(root: Node): Map<string, Node> {
  const known = namedByRoot.get(root)
  if (known) return known
  const named = new Map<string, Node>()
  for (const { schema } of walkSchema(root)) {
    const id = childOf(schema, '$id')
    const anchor = childOf(schema, '$anchor') ?? childOf(schema, '$dynamicAnchor')
    if (typeof id === 'string' && id !== '') named.set(id, schema)
    if (typeof anchor === 'string') named.set(`#${anchor}`, schema)
  }
  namedByRoot.set(root, named)
  return named
}

/** What a `$ref` leads to inside its own schema. A reference to another document is never fetched. */
export function resolveRef(reference: string, root: Json): Json | undefined
export function resolveRef(reference: string, root: PlainSchema): unknown
export function resolveRef(reference: string, root: unknown): unknown {
  if (!isPlainSchema(root)) return undefined
  const named = namedIn(root)
  if (named.has(reference)) return named.get(reference)
  const [base = '', pointer = ''] = reference.split('#')
  if (pointer !== '' && !pointer.startsWith('/')) return undefined
  return keysOfReference(pointer).reduce<unknown>(childOf, base === '' ? root : named.get(base))
}
