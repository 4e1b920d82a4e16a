/**
 * The validator reads doubles, to which 2^53 and 2^53 + 1 are one number. So where a number would be rounded, every
 * number is replaced by a small one that a schema cannot tell from it: the stand-ins are in the same order, and the
 * same ones are equal, whole, and multiples of each `multipleOf`.
 */
import { UserError } from '@shared/errors'
import { compareNumbers, isMultipleOf } from '@shared/json/decimal'
import { SCHEMA_KEYWORDS } from '@shared/json/schema'
import type { JsonText } from '@shared/json/text'
import { isJsonNumber, isJsonObject, type Json, parseJson, printJson } from '@shared/json/value'

const STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d+(?:\.\d+)?(?:[eE][+-]?\d+)?/g
const LONG_NUMBER = /[\d.]{16}|\d[eE][+-]?\d{3}/
const NUMBER_KEYWORDS = ['minimum', 'maximum', 'exclusiveMinimum', 'exclusiveMaximum', 'const', 'enum', 'multipleOf']
const ODD_PRIMES = [3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37, 41]
/** Half of a number up to this is exact as a double, and is printed with all its digits. */
const LARGEST_CODE = 1e14

export interface StandIns {
  schema: JsonText
  value: JsonText
  /** Puts the real numbers back in what the validator says of a keyword. */
  restore(keyword: string, said: string): string
}

const replaceNumbers = (text: string, replace: (number: string) => string): string =>
  text.replace(STRING_OR_NUMBER, (token) => (token[0] === '"' ? token : replace(token)))

const numbersIn = (text: JsonText): string[] => (text.match(STRING_OR_NUMBER) ?? []).filter((token) => token[0] !== '"')

const isRounded = (number: string): boolean => compareNumbers(number, String(Number(number))) !== 0

export const hasRoundedNumber = (text: JsonText): boolean => LONG_NUMBER.test(text) && numbersIn(text).some(isRounded)

/** Counts such as `minLength` are left alone. Unknown keywords are entered, because a `$ref` may lead into one. */
function replaceInSchema(schema: Json, replace: (number: string, keyword: string) => string, isMap = false): Json {
  if (Array.isArray(schema)) return schema.map((item) => replaceInSchema(item, replace))
  if (!isJsonObject(schema)) return schema
  const replaced = new Map<string, Json>()
  for (const [key, value] of schema) {
    const isData = !isMap && NUMBER_KEYWORDS.includes(key) && (key === 'const' || !isJsonObject(value))
    if (!isData) replaced.set(key, replaceInSchema(value, replace, !isMap && SCHEMA_KEYWORDS.get(key) === 'map'))
    else if (isJsonNumber(value)) replaced.set(key, { number: replace(value.number, key) })
    else replaced.set(key, parseJson(replaceNumbers(printJson(value), (number) => replace(number, key))))
  }
  return replaced
}

/**
 * Each divisor gets a prime, and 2 stands for being whole. A number's code is its rank times the product of all the
 * primes, plus the product of those that apply to it, so exactly those divide it. Its stand-in is half of its code.
 */
export function withStandIns(schemaText: JsonText, valueText: JsonText): StandIns {
  const schema = parseJson(schemaText)
  const numbers = new Set(numbersIn(valueText))
  const divisors = new Set<string>()
  replaceInSchema(schema, (number, keyword) => {
    if (keyword === 'multipleOf') divisors.add(number)
    else numbers.add(number)
    return number
  })
  const primes = new Map([...divisors].map((divisor, at) => [divisor, ODD_PRIMES[at] ?? Infinity]))
  const period = [...primes.values()].reduce((product, prime) => product * prime, 2)
  if ((numbers.size + 1) * period > LARGEST_CODE)
    throw new UserError('the schema has too many values of multipleOf to judge such long numbers exactly')

  const standIns = new Map<string, string>()
  let rank = 0
  let previous: string | undefined
  for (const number of [...numbers].sort(compareNumbers)) {
    if (previous === undefined || compareNumbers(previous, number) !== 0) rank++
    previous = number
    let remainder = isMultipleOf(number, '1') ? 2 : 1
    for (const [divisor, prime] of primes) if (isMultipleOf(number, divisor)) remainder *= prime
    standIns.set(number, String((rank * period + remainder) / 2))
  }
  const standInFor = (number: string, keyword?: string): string =>
    keyword === 'multipleOf' ? String(primes.get(number)! / 2) : standIns.get(number)!

  const originals = new Map([...standIns].map(([number, standIn]) => [standIn, number]))
  for (const divisor of divisors) originals.set(standInFor(divisor, 'multipleOf'), divisor)
  return {
    schema: printJson(replaceInSchema(schema, standInFor)),
    value: replaceNumbers(valueText, standInFor),
    restore: (keyword, said) =>
      NUMBER_KEYWORDS.includes(keyword) ? replaceNumbers(said, (standIn) => originals.get(standIn) ?? standIn) : said,
  }
}
