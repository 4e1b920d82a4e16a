/**
 * Why Ajv cannot compile a schema, when it is set up as the official clients set it up: not strict, and with no look at
 * the meta-schema. Ajv itself is not run, because it turns a server's schema into code.
 */
import { messageOf } from '@shared/errors'
import { isPlainSchema, type PlainSchema, resolveRef, walkSchema } from '@shared/json/schema'
import { pathOf } from './schema-problem'

export type AjvDialect = 'draft-07' | '2019-09' | '2020-12'

/** Each schema with an `$id` is searched by itself, so past this many, their references are left to the validator. */
const MOST_BASES = 100

const TYPES: unknown[] = ['array', 'boolean', 'integer', 'null', 'number', 'object', 'string']

const KINDS: Array<[kinds: string, keywords: string]> = [
  ['number', 'minimum maximum exclusiveMinimum exclusiveMaximum multipleOf minLength maxLength minItems maxItems'],
  ['number', 'minProperties maxProperties minContains maxContains'],
  ['string', '$ref $id pattern format'],
  ['string or array', 'type'],
  ['boolean', 'uniqueItems nullable'],
  ['array', 'required enum allOf anyOf oneOf prefixItems'],
  ['object', 'properties patternProperties dependencies dependentRequired dependentSchemas'],
  ['object or boolean', 'not if then else contains propertyNames additionalProperties additionalItems'],
  ['object or boolean', 'unevaluatedItems unevaluatedProperties'],
  ['object or array or boolean', 'items'],
]
const KINDS_BY_KEYWORD = new Map(KINDS.flatMap(([kinds, keywords]) => keywords.split(' ').map((key) => [key, kinds])))

/** The keywords that a dialect passes over. Definitions are compiled only when a `$ref` leads to them. */
const IGNORED: Record<AjvDialect, RegExp> = {
  'draft-07': /^(?:\$defs|definitions|contentSchema|prefixItems|dependent\w+|unevaluated\w+|m..Contains)$/,
  '2019-09': /^(?:\$defs|definitions|contentSchema|prefixItems)$/,
  '2020-12': /^(?:\$defs|definitions|contentSchema|additionalItems)$/,
}

/** The dialect in which the 2.x client reads a schema, if it knows the one that is named. */
export function declaredDialect({ $schema }: PlainSchema): AjvDialect | undefined {
  if (typeof $schema !== 'string') return '2020-12'
  const named = /^https?:\/\/json-schema\.org\/(?:draft\/(2020-12|2019-09)|draft-0[67])\/schema#?$/.exec($schema)
  return named ? ((named[1] as AjvDialect | undefined) ?? 'draft-07') : undefined
}

function kindOf(value: unknown): string {
  if (value === null) return 'null'
  return Array.isArray(value) ? 'array' : typeof value
}

export const allowsAnything = (schema: unknown = true): boolean =>
  schema === true || (isPlainSchema(schema) && Object.keys(schema).length === 0)

function patternProblem(pattern: string): string | undefined {
  try {
    RegExp(pattern, 'u')
    return undefined
  } catch (error) {
    const cause = messageOf(error).split(': ').at(-1)?.toLowerCase()
    return `is not a regular expression that JavaScript reads with the u flag (${cause}): ${pattern.slice(0, 60)}`
  }
}

function ownProblem(schema: PlainSchema, dialect: AjvDialect): string | undefined {
  const { type, nullable, pattern, patternProperties, items } = schema
  for (const [keyword, value] of Object.entries(schema)) {
    const kinds = KINDS_BY_KEYWORD.get(keyword)
    if (kinds && !IGNORED[dialect].test(keyword) && !kinds.includes(kindOf(value)))
      return `/${keyword} is of the type ${kindOf(value)}, where ${kinds} is needed`
  }
  const types: unknown[] = Array.isArray(type) ? type : [type].filter(Boolean)
  if (!types.every((name) => TYPES.includes(name))) return '/type is not a type of JSON Schema'
  if ('id' in schema) return '/id is how draft-04 writes $id'
  if (nullable !== undefined && types.length === 0) return '/nullable has no type beside it'
  if (nullable === false && types.includes('null')) return '/nullable is false, and the type allows null'
  if (Array.isArray(schema.enum) && schema.enum.length === 0) return '/enum is empty'
  if (Array.isArray(items) && dialect === '2020-12') return '/items is a list, which 2020-12 writes as prefixItems'
  const ofPattern = typeof pattern === 'string' && patternProblem(pattern)
  if (ofPattern) return `/pattern ${ofPattern}`
  // Ajv has no use for a pattern that allows anything, unless it has to tell which properties are left over.
  const isUsed = ([, inner]: [string, unknown]): boolean =>
    dialect !== 'draft-07' || !allowsAnything(inner) || !allowsAnything(schema.additionalProperties)
  const used = Object.entries(Object(patternProperties)).filter(isUsed)
  const ofKey = used.map(([key]) => patternProblem(key)).find(Boolean)
  return ofKey && `/patternProperties has a key that ${ofKey}`
}

/** Ajv reads the anchors of the whole schema first, apart from the root's. */
function anchorProblem(root: PlainSchema): string | undefined {
  const isBad = (anchor: unknown): boolean => typeof anchor === 'string' && !/^[a-z_][-\w.]*$/i.test(anchor)
  const found = walkSchema(root).find(
    ({ schema, place }) => place && [schema.$anchor, schema.$dynamicAnchor].some(isBad),
  )
  return found && `${pathOf(found)} has an anchor that is not a plain name`
}

const hasOwnBase = ({ $id }: PlainSchema): boolean => typeof $id === 'string' && /^[^#]/.test($id)

/** Ajv holds the meta-schemas itself, and a relative address may name a part of a schema that has an `$id`. */
const mayLeadElsewhere = (ref: string, base: PlainSchema): boolean =>
  /^(?:#\/$|https?:\/\/json-schema\.org\/)/.test(ref) ||
  (ref[0] !== '#' && typeof base.$id === 'string' && !URL.canParse(ref))

export function ajvProblem(root: PlainSchema, dialect: AjvDialect): string | undefined {
  const toCompile = new Map([[root, { path: '', outer: root }]])
  // For each schema that was seen, this is where a reference that begins with # is looked up.
  const baseOf = new Map<PlainSchema, PlainSchema>()
  const bases = new Set<PlainSchema>()
  const follows = (keyword: string, holder: PlainSchema): boolean =>
    !IGNORED[dialect].test(keyword) && !baseOf.has(holder)
  for (const [start, { path, outer }] of toCompile) {
    for (const visit of walkSchema(start, follows)) {
      const { schema, place } = visit
      if (baseOf.has(schema)) continue
      const base = hasOwnBase(schema) ? schema : ((place && baseOf.get(place.parent.schema)) ?? outer)
      baseOf.set(schema, base)
      const problem = ownProblem(schema, dialect)
      if (problem) return path + pathOf(visit) + problem
      const { $ref } = schema
      if (typeof $ref !== 'string' || bases.add(base).size > MOST_BASES) continue
      const target = resolveRef($ref, $ref[0] === '#' ? base : root)
      if ((target === undefined || target === null) && !mayLeadElsewhere($ref, base))
        return `${path}${pathOf(visit)}/$ref leads to nothing here, and no other schema is fetched: ${$ref.slice(0, 100)}`
      if (isPlainSchema(target)) toCompile.set(target, { path: $ref.replace(/^#/, ''), outer: base })
    }
  }
  return anchorProblem(root)
}
