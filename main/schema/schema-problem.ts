/** Whether a JSON object is a JSON Schema: each keyword has a value of its kind, and each local `$ref` leads somewhere. */
import {
  isPlainSchema,
  type PlainSchema,
  resolveRef,
  SCHEMA_KEYWORDS,
  subschemasAt,
  type Visit,
  walkSchema,
} from '@shared/json/schema'
import type { JsonText } from '@shared/json/text'

type Dialect = 'draft-07' | '2020-12'
type Test = (value: unknown) => boolean

const TYPES = ['array', 'boolean', 'integer', 'null', 'number', 'object', 'string']

const isString = (value: unknown): boolean => typeof value === 'string'
const isSet = (value: unknown, test: Test): value is unknown[] =>
  Array.isArray(value) && value.every(test) && new Set(value).size === value.length
const isNames = (value: unknown): boolean => isSet(value, isString)
const isType = (value: unknown): boolean => TYPES.includes(value as string)
const isTypes = (value: unknown): boolean => isType(value) || (isSet(value, isType) && value.length > 0)
const isNamesByName = (value: unknown): boolean => isPlainSchema(value) && Object.values(value).every(isNames)
const isCount = (value: unknown): boolean => Number.isInteger(value) && Number(value) >= 0

const KINDS: Array<[keywords: string, words: string, test: Test]> = [
  ['type', `one of ${TYPES.join(', ')}, or a list of them`, isTypes],
  ['required', 'a list of names, each once', isNames],
  ['multipleOf', 'a number above 0', (value) => typeof value === 'number' && value > 0],
  ['dependentRequired', 'an object of lists of names', isNamesByName],
  ['enum examples', 'a list', Array.isArray],
  [
    '$schema $id $ref $comment $anchor title description pattern format contentMediaType contentEncoding',
    'a string',
    isString,
  ],
  ['uniqueItems readOnly writeOnly deprecated', 'true or false', (value) => typeof value === 'boolean'],
  ['minimum maximum exclusiveMinimum exclusiveMaximum', 'a number', (value) => typeof value === 'number'],
  ['minLength maxLength minItems maxItems', 'a whole number from 0', isCount],
  ['minProperties maxProperties minContains maxContains', 'a whole number from 0', isCount],
]
const VALUES = new Map(KINDS.flatMap(([keywords, ...kind]) => keywords.split(' ').map((keyword) => [keyword, kind])))

/** The keywords that a dialect does not know, and so allows any value in. */
const UNKNOWN: Record<Dialect, RegExp> = {
  'draft-07':
    /^(?:\$defs|\$anchor|prefixItems|dependent\w+|unevaluated\w+|m..Contains|contentSchema|deprecated|writeOnly)$/,
  '2020-12': /^additionalItems$/,
}

const pathStep = (keyword: string, key: string | undefined): string =>
  key === undefined ? `/${keyword}` : `/${keyword}/${key}`

export function pathOf(visit: Visit<PlainSchema>): string {
  let path = ''
  for (let { place } = visit; place; place = place.parent.place) path = pathStep(place.keyword, place.key) + path
  return path
}

/** What is wrong with one keyword's value. It begins with the path from the keyword's own schema. */
function valueProblem(keyword: string, value: unknown, dialect: Dialect): string | undefined {
  const [words, test] = VALUES.get(keyword) ?? []
  if (test?.(value) === false) return `/${keyword} must be ${words}`
  const isTuple = keyword === 'items' && Array.isArray(value)
  if (isTuple && dialect === '2020-12')
    return '/items is a list, which is how draft-07 writes a tuple. In 2020-12 that is prefixItems'
  const holds = isTuple ? 'list' : SCHEMA_KEYWORDS.get(keyword)
  if (holds === 'list' && !(Array.isArray(value) && value.length > 0))
    return `/${keyword} must be a list of one schema or more`
  if (holds === 'map' && !isPlainSchema(value)) return `/${keyword} must be an object of schemas`
  const held = holds === 'one' ? [[undefined, value] as const] : subschemasAt(keyword, value)
  for (const [key, inner] of held) {
    const isAllowed =
      typeof inner === 'boolean' || isPlainSchema(inner) || (keyword === 'dependencies' && isNames(inner))
    if (!isAllowed) return `${pathStep(keyword, key)} must be a schema, which is an object, true or false`
  }
  return undefined
}

export function keywordProblem(root: PlainSchema, dialect: Dialect): string | undefined {
  const isKnown = (keyword: string): boolean => !UNKNOWN[dialect].test(keyword)
  for (const visit of walkSchema(root, isKnown)) {
    for (const [keyword, value] of Object.entries(visit.schema)) {
      const problem = isKnown(keyword) && valueProblem(keyword, value, dialect)
      if (problem) return pathOf(visit) + problem
    }
  }
  return undefined
}

/** A `$ref` to a place inside the schema that is not there. Under an `$id`, a reference has another base. */
function danglingRef(root: PlainSchema): string | undefined {
  const sharesBase = (schema: PlainSchema): boolean => schema === root || typeof schema.$id !== 'string'
  for (const { schema } of walkSchema(root, (_keyword, holder) => sharesBase(holder))) {
    const { $ref } = schema
    const isLocal = typeof $ref === 'string' && $ref.startsWith('#/') && sharesBase(schema)
    if (isLocal && resolveRef($ref, root) === undefined) return $ref
  }
  return undefined
}

export function parseSchema(text: JsonText): PlainSchema {
  try {
    const schema: unknown = JSON.parse(text)
    return isPlainSchema(schema) ? schema : {}
  } catch {
    // A message that is not JSON has a check of its own.
    return {}
  }
}

/** Why a JSON object is not a valid JSON Schema. With no dialect named, either of the two in use will do. */
export function schemaProblem(text: JsonText): string | undefined {
  const schema = parseSchema(text)
  const named = typeof schema.$schema === 'string' ? schema.$schema : ''
  const dialects = (['2020-12', 'draft-07'] as const).filter((dialect) => named === '' || named.includes(dialect))
  const problems = dialects.map((dialect) => keywordProblem(schema, dialect))
  // A tuple is no fault in draft-07, so that dialect names the real one.
  if (problems.length > 0 && problems.every(Boolean)) return problems.at(-1)
  const ref = text.includes('"$ref"') && danglingRef(schema)
  return ref ? `"${ref}" refers to nothing` : undefined
}

/** What makes a schema that names no dialect valid in draft-07 alone. */
export function onlyInDraft07(text: JsonText): string | undefined {
  if (!/"items"\s*:\s*\[/.test(text)) return undefined
  const schema = parseSchema(text)
  return schema.$schema || keywordProblem(schema, 'draft-07') ? undefined : keywordProblem(schema, '2020-12')
}

export const KEYWORDS = [...VALUES.keys(), ...SCHEMA_KEYWORDS.keys(), 'const', 'default']

/** JSON Schema passes over a keyword that it does not know, so a misspelt one tests nothing. */
export function unknownKeyword(root: unknown): string | undefined {
  if (!isPlainSchema(root)) return undefined
  const used = walkSchema(root).flatMap(({ schema }) => Object.keys(schema))
  return used.find((keyword) => !KEYWORDS.includes(keyword) && !keyword.startsWith('x-'))
}
