/** Whether a JSON object is a JSON Schema: each keyword has a value of its kind, and each local `$ref` leads somewhere. */
import { keysOfReference } from '@shared/json/pointer'
import type { JsonText } from '@shared/json/text'
import { MAX_JSON_DEPTH } from '@shared/limits'

export type Dialect = 'draft-07' | '2020-12'
type Node = Record<string, unknown>
type ValueKind = [words: string, test: (value: unknown) => boolean]

const TYPES = ['array', 'boolean', 'integer', 'null', 'number', 'object', 'string']

const isNode = (value: unknown): value is Node => typeof value === 'object' && value !== null && !Array.isArray(value)
const isString = (value: unknown): boolean => typeof value === 'string'
const isSet = (value: unknown, test: (item: unknown) => boolean): value is unknown[] =>
  Array.isArray(value) && value.every(test) && new Set(value).size === value.length
const isNames = (value: unknown): boolean => isSet(value, isString)
const isType = (value: unknown): boolean => TYPES.includes(value as string)

const each = <Kind>(keywords: string, kind: Kind): Array<[string, Kind]> =>
  keywords.split(' ').map((keyword) => [keyword, kind])

const VALUES = new Map<string, ValueKind>([
  [
    'type',
    [
      `one of ${TYPES.join(', ')}, or a list of them`,
      (value) => isType(value) || (isSet(value, isType) && value.length > 0),
    ],
  ],
  ['required', ['a list of names, each once', isNames]],
  ['multipleOf', ['a number above 0', (value) => typeof value === 'number' && value > 0]],
  [
    'dependentRequired',
    ['an object of lists of names', (value) => isNode(value) && Object.values(value).every(isNames)],
  ],
  ...each<ValueKind>('enum examples', ['a list', Array.isArray]),
  ...each<ValueKind>('$id $ref $comment $anchor title description pattern format contentMediaType contentEncoding', [
    'a string',
    isString,
  ]),
  ...each<ValueKind>('uniqueItems readOnly writeOnly deprecated', [
    'true or false',
    (value) => typeof value === 'boolean',
  ]),
  ...each<ValueKind>('minimum maximum exclusiveMinimum exclusiveMaximum', [
    'a number',
    (value) => typeof value === 'number',
  ]),
  ...each<ValueKind>('minLength maxLength minItems maxItems minProperties maxProperties minContains maxContains', [
    'a whole number from 0',
    (value) => Number.isInteger(value) && Number(value) >= 0,
  ]),
])

/** The keywords that hold one schema, a list of them, or a map. */
export const SCHEMAS = new Map<string, 'one' | 'list' | 'map'>([
  ...each(
    'items additionalItems contains additionalProperties propertyNames not if then else unevaluatedItems unevaluatedProperties contentSchema',
    'one' as const,
  ),
  ...each('allOf anyOf oneOf prefixItems', 'list' as const),
  ...each('properties patternProperties definitions $defs dependentSchemas dependencies', 'map' as const),
])

/** The keywords that a dialect does not know, and so allows any value in. */
const UNKNOWN: Record<Dialect, RegExp> = {
  'draft-07':
    /^(?:\$defs|\$anchor|prefixItems|dependent\w+|unevaluated\w+|m..Contains|contentSchema|deprecated|writeOnly)$/,
  '2020-12': /^additionalItems$/,
}

export function keywordProblem(schema: unknown, dialect: Dialect, path = ''): string | undefined {
  if (typeof schema === 'boolean') return undefined
  if (!isNode(schema)) return `${path} must be a schema, which is an object, true or false`
  for (const [keyword, value] of Object.entries(schema)) {
    if (UNKNOWN[dialect].test(keyword)) continue
    const at = `${path}/${keyword}`
    const [words, test] = VALUES.get(keyword) ?? []
    if (test?.(value) === false) return `${at} must be ${words}`
    if (keyword === 'items' && dialect === '2020-12' && Array.isArray(value))
      return `${at} is a list, which is how draft-07 writes a tuple. In 2020-12 that is prefixItems`
    const holds = keyword === 'items' && dialect === 'draft-07' && Array.isArray(value) ? 'list' : SCHEMAS.get(keyword)
    if (holds === 'list' && !(Array.isArray(value) && value.length > 0))
      return `${at} must be a list of one schema or more`
    if (holds === 'map' && !isNode(value)) return `${at} must be an object of schemas`
    const inner =
      holds === 'one'
        ? [[at, value] as const]
        : holds
          ? Object.entries(value as Node).map(([key, item]) => [`${at}/${key}`, item] as const)
          : []
    for (const [place, item] of inner) {
      const problem = keyword === 'dependencies' && isNames(item) ? undefined : keywordProblem(item, dialect, place)
      if (problem) return problem
    }
  }
  return undefined
}

/** A `$ref` to a place inside the schema that is not there. */
function danglingRef(node: unknown, root: object, depth = 0): string | undefined {
  if (typeof node !== 'object' || node === null || depth > MAX_JSON_DEPTH) return undefined
  for (const [key, value] of Object.entries(node)) {
    if (key === '$id' && node !== root && typeof value === 'string') return undefined
    const isLocal = key === '$ref' && typeof value === 'string' && value.startsWith('#/')
    if (isLocal) {
      const steps = keysOfReference(value)
      if (steps.reduce<unknown>((at, step) => (at as Record<string, unknown> | undefined)?.[step], root) === undefined)
        return value
    }
    const found = /^(?:default|examples|const|enum)$/.test(key) ? undefined : danglingRef(value, root, depth + 1)
    if (found) return found
  }
  return undefined
}

/** Why a JSON object is no valid JSON Schema. With no dialect named, either of the two in use will do. */
export function schemaProblem(text: JsonText): string | undefined {
  try {
    const schema = JSON.parse(text) as Node
    const dialects = (['2020-12', 'draft-07'] as const).filter(
      (dialect) => !schema.$schema || String(schema.$schema).includes(dialect),
    )
    const problems = dialects.map((dialect) => keywordProblem(schema, dialect))
    // A tuple is no fault in draft-07, so that dialect names the real one.
    if (problems.length > 0 && problems.every(Boolean)) return problems.at(-1)
    const ref = text.includes('"$ref"') && danglingRef(schema, schema)
    return ref ? `"${ref}" refers to nothing` : undefined
  } catch {
    return undefined // too deep to judge
  }
}

/** What makes a schema that names no dialect valid in draft-07 alone. */
export function onlyInDraft07(text: JsonText): string | undefined {
  if (!/"items"\s*:\s*\[/.test(text)) return undefined
  try {
    const schema = JSON.parse(text) as Node
    return schema.$schema || keywordProblem(schema, 'draft-07') ? undefined : keywordProblem(schema, '2020-12')
  } catch {
    return undefined // too deep to judge
  }
}

export const KEYWORDS = [...VALUES.keys(), ...SCHEMAS.keys(), 'const', 'default', '$schema']

/** JSON Schema passes over a keyword that it does not know, so a misspelt one tests nothing. */
export function unknownKeyword(schema: unknown): string | undefined {
  for (const [keyword, value] of Object.entries(isNode(schema) ? schema : {})) {
    if (!KEYWORDS.includes(keyword) && !keyword.startsWith('x-')) return keyword
    const holds = SCHEMAS.get(keyword)
    const inner =
      holds === 'map' || (holds && Array.isArray(value)) ? Object.values(value as Node) : holds ? [value] : []
    const found = inner.map(unknownKeyword).find((stray) => stray !== undefined)
    if (found !== undefined) return found
  }
  return undefined
}
