/** What a scenario can expect of a value. */
import { diff, type Difference } from '@shared/diff/diff'
import { UserError } from '@shared/errors'
import { countOf } from '@shared/format'
import { compareNumbers, isMultipleOf } from '@shared/json/decimal'
import { asArray, asObject, isJsonNumber, isJsonObject, type Json, kindOfJson, printJson } from '@shared/json/value'
import { unknownWord } from '@shared/nearest'
import { KEYWORDS, schemaProblem, unknownKeyword } from '../../schema/schema-problem'
import { validate } from '../../schema/validate'
import { isQuickPattern, withTimeLimit } from '../../util/time-limit'
import { checkBounds, describeBounds, flawOfBounds, isWithin } from './bounds'
import { isJsonNumberText } from './cells'
import { asText } from './variables'

const PATTERN_MS = 1000
const TYPES = ['string', 'number', 'integer', 'boolean', 'null', 'array', 'object']

/** A text says why the value could not be tested, which fails under `not` as well. */
export type Held = boolean | string

export interface Matcher {
  /** In a report, this follows "expected", and comes before the operand. */
  words: string
  /** Throws a UserError for an operand that means nothing. */
  check?(operand: Json, name: string): void
  /** Why the operand would give the same result for every value. Its file still opens, and the expectation fails. */
  flaw?(operand: Json): string | undefined
  /** The operand in a report, where that is not its JSON. */
  describe?(operand: Json): string
  test(value: Json, operand: Json): Held
  /** Why a value that does not pass the test is still too near to pass under `not`. */
  nearMiss?(value: Json, operand: Json): string | undefined
  /** Says more about a value that failed. */
  detail?(value: Json, operand: Json): string | undefined
}

/** Under a rule, a number may hold a placeholder, which has no value. */
const isOneNumber = (a?: Json, b?: Json): boolean =>
  isJsonNumber(a) &&
  isJsonNumber(b) &&
  isJsonNumberText(a.number) &&
  isJsonNumberText(b.number) &&
  compareNumbers(a.number, b.number) === 0

/** Compares as a replay does, but a number's spelling does not count. */
export const isOfValue = ({ kind, before, after }: Difference): boolean =>
  kind !== 'changed' || !isOneNumber(before, after)

export const differences = (wanted: Json, value: Json): Difference[] => diff(wanted, value).filter(isOfValue)

const equals = (value: Json, wanted: Json): boolean => value === wanted || differences(wanted, value).length === 0

const ONLY_THE_TYPE = 'only the type differs, as between 5 and "5"'

const differsOnlyInType = (value: Json, wanted: Json): boolean =>
  (typeof value === 'string') !== (typeof wanted === 'string') && asText(value) === asText(wanted)

/** Objects may have more members, and lists more items, in any order. */
export function holdsPart(value: Json | undefined, part: Json): boolean {
  if (isJsonObject(part))
    return isJsonObject(value) && [...part].every(([key, item]) => holdsPart(value.get(key), item))
  if (!Array.isArray(part)) return value !== undefined && equals(value, part)
  if (!Array.isArray(value)) return false
  // Each wanted item needs one of its own, so an earlier one may have to give its item up for another.
  const takenBy = new Map<number, Json>()
  const place = (item: Json, tried: Set<number>): boolean =>
    value.some((candidate, at) => {
      if (tried.has(at) || !holdsPart(candidate, item)) return false
      tried.add(at)
      const isFree = !takenBy.has(at) || place(takenBy.get(at) ?? null, tried)
      if (isFree) takenBy.set(at, item)
      return isFree
    })
  return part.every((item) => place(item, new Set()))
}

const notFor = (value: Json, what: string): string =>
  `${value === null ? 'null' : `a value of type ${kindOfJson(value)}`} ${what}`

function includes(value: Json, part: Json): Held {
  if (Array.isArray(value)) return holdsPart(value, Array.isArray(part) ? part : [part])
  if (isJsonObject(value))
    return isJsonObject(part) ? holdsPart(value, part) : 'an object can only include names with values'
  if (typeof value !== 'string') return notFor(value, 'includes nothing')
  const parts = Array.isArray(part) ? part : [part]
  if (parts.some((one) => isJsonObject(one) || Array.isArray(one))) return 'a text can only include text'
  if (parts.includes('')) return 'every text includes an empty one'
  return parts.every((one) => value.includes(asText(one)))
}

/** What `not` denies of a list: that even one of its items is there. */
export function includesAny(value: Json, parts: Json[]): Held {
  const each = parts.map((part) => includes(value, [part]))
  return each.find((held) => typeof held === 'string') ?? each.includes(true)
}

function patternOf(operand: Json): RegExp {
  // Other languages write flags as (?i), which Node 20 does not take.
  const [, flags = '', source = ''] = /^(?:\(\?([ims]+)\))?(.*)$/s.exec(asText(operand)) ?? []
  try {
    return new RegExp(source, /\\[pP]\{/.test(source) ? `${flags}u` : flags)
  } catch (error) {
    throw new UserError(`"matches" should be a regular expression: ${(error as Error).message.split(': ').at(-1)}.`)
  }
}

/** The pattern's first group, or all that it matches. */
export function partOf(value: Json, pattern: Json): string | undefined {
  const text = asText(value)
  const search = (): RegExpExecArray | null => patternOf(pattern).exec(text)
  const found = isQuickPattern(asText(pattern), text.length)
    ? search()
    : withTimeLimit(PATTERN_MS, 'The pattern takes too long.', search)
  return found?.[1] ?? found?.[0]
}

function matches(value: Json, operand: Json): Held {
  if (typeof value !== 'string' && !isJsonNumber(value)) return notFor(value, 'is no text')
  return partOf(value, operand) !== undefined
}

/** A pattern that can match no character, and is tied to no place, matches at the start of any text. */
function matchesEveryText(operand: Json): boolean {
  const isTied = /[$^]|\\[bB]|\(\?<?[=!]/.test(asText(operand).replaceAll('[^', '['))
  return !isTied && partOf('', operand) !== undefined
}

function lengthOf(value: Json): number | undefined {
  if (isJsonObject(value)) return value.size
  return typeof value === 'string' || Array.isArray(value) ? [...value].length : undefined
}

function requireNumber(operand: Json, name: string): void {
  if (!isJsonNumber(operand)) throw new UserError(`"${name}" should be a number.`)
}

const bound = (words: string, sign: number): Matcher => ({
  words,
  check: requireNumber,
  test: (value, limit) =>
    isJsonNumber(value) ? sign * compareNumbers(value.number, asText(limit)) >= 0 : notFor(value, 'is no number'),
})

export function schemaFaults(schema: string, value: string): { faults: string[]; unchecked?: string } {
  const { problems, unchecked } = validate(schema, value)
  return { faults: problems.map(({ pointer, message }) => (pointer ? `${pointer}: ${message}` : message)), unchecked }
}

const KEYWORDS_BY_TYPE = {
  object: 'required properties patternProperties additionalProperties propertyNames minProperties maxProperties',
  array: 'items prefixItems contains minItems maxItems uniqueItems',
  string: 'pattern format minLength maxLength',
  number: 'minimum maximum exclusiveMinimum exclusiveMaximum multipleOf',
}
const ANNOTATIONS = [
  '$schema',
  '$id',
  '$comment',
  '$defs',
  'definitions',
  'title',
  'description',
  'default',
  'examples',
]

const testedBy = (schema: Json): string[] => [...asObject(schema).keys()].filter((key) => !ANNOTATIONS.includes(key))

/** JSON Schema passes a value if all the keywords are for other types, as a list passes `required`. */
function isForOtherTypes(schema: Json, value: Json): boolean {
  const others = Object.entries(KEYWORDS_BY_TYPE).flatMap(([type, keywords]) =>
    type === kindOfJson(value) ? [] : keywords.split(' '),
  )
  return isJsonObject(schema) && testedBy(schema).every((keyword) => others.includes(keyword))
}

const counting = (words: string, sizeOf: (value: Json) => number | undefined, lack: string): Matcher => ({
  words,
  check: checkBounds,
  flaw: flawOfBounds,
  describe: describeBounds,
  test: (value, bounds) => {
    const size = sizeOf(value)
    return size === undefined ? notFor(value, lack) : isWithin(size, bounds)
  },
  detail: (value) => `it has ${countOf(sizeOf(value) ?? 0, typeof value === 'string' ? 'character' : 'item')}`,
})

export const MATCHERS = {
  equals: {
    words: '',
    test: equals,
    nearMiss: (value, wanted) => (differsOnlyInType(value, wanted) ? ONLY_THE_TYPE : undefined),
    detail: (value, wanted) =>
      printJson(value).normalize() === printJson(wanted).normalize()
        ? 'they differ in Unicode normalization'
        : undefined,
  },
  includes: {
    words: 'to include',
    check: (operand) => {
      if (/^(?:""|\[\]|\{\})$/.test(printJson(operand)))
        throw new UserError('"includes" is empty, and so would hold for anything.')
    },
    test: includes,
    nearMiss: (value, part) => {
      const parts = Array.isArray(part) ? part : [part]
      const isNear = asArray(value).some((item) => parts.some((one) => differsOnlyInType(item, one)))
      return isNear ? ONLY_THE_TYPE : undefined
    },
  },
  matches: {
    words: 'to match',
    check: (operand) => {
      if (typeof operand !== 'string' && !isJsonNumber(operand))
        throw new UserError('"matches" should be a regular expression, in quotes.')
      patternOf(operand)
    },
    flaw: (operand) => (matchesEveryText(operand) ? 'The pattern matches every text.' : undefined),
    test: matches,
  },
  type: {
    words: 'the type',
    describe: asText,
    check: (operand) => {
      if (!TYPES.includes(asText(operand))) throw new UserError(unknownWord('type', asText(operand), TYPES))
    },
    test: (value, type) =>
      type === 'integer' ? isJsonNumber(value) && isMultipleOf(value.number, '1') : kindOfJson(value) === asText(type),
  },
  length: counting('the length', lengthOf, 'has no length'),
  count: counting('the count', (value) => (Array.isArray(value) ? value.length : undefined), 'is not a list'),
  min: bound('at least', 1),
  max: bound('at most', -1),
  schema: {
    words: 'to fit the schema',
    check: (operand) => {
      if (typeof operand === 'boolean') return
      const problem = isJsonObject(operand) ? schemaProblem(printJson(operand)) : 'it must be an object'
      if (problem) throw new UserError(`"schema" is no JSON Schema: ${problem}.`)
      const stray = unknownKeyword(JSON.parse(printJson(operand)))
      if (stray !== undefined) throw new UserError(unknownWord('keyword of JSON Schema', stray, KEYWORDS))
    },
    flaw: (schema) => (schema !== false && testedBy(schema).length === 0 ? 'Every value fits the schema.' : undefined),
    test: (value, schema) => {
      if (isForOtherTypes(schema, value)) return notFor(value, 'is tested by none of the schema’s keywords')
      const { faults, unchecked } = schemaFaults(printJson(schema), printJson(value))
      return unchecked ?? faults.length === 0
    },
    detail: (value, schema) => schemaFaults(printJson(schema), printJson(value)).faults[0],
  },
} satisfies Record<string, Matcher>

export type MatcherName = keyof typeof MATCHERS
