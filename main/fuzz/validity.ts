/** Whether arguments fit a tool's input schema. Nothing that is generated is taken to be valid or invalid unasked. */
import { UserError } from '@shared/errors'
import { isJsonNumber, isJsonObject, type Json, type JsonObject, printJson } from '@shared/json/value'
import type { SchemaProblem } from '@shared/presented'
import { validate } from '../schema/validate'
import { floorOf } from './numbers'

/** A server may take or refuse a `doubtful` input, such as one that breaks only a `format`. */
export type Validity = 'valid' | 'invalid' | 'doubtful'

export interface Judgement {
  validity: Validity
  problems: SchemaProblem[]
  /** Why the validator could not say. */
  unchecked?: string
}

/** The validator may spend a second on each. */
const MOST_UNCHECKED = 5
const LARGE = 2n ** 53n

function withoutFormats(schema: Json): Json {
  if (Array.isArray(schema)) return schema.map(withoutFormats)
  if (!isJsonObject(schema)) return schema
  const kept = [...schema].filter(([key, value]) => key !== 'format' || typeof value !== 'string')
  return new Map(kept.map(([key, value]) => [key, key === 'const' || key === 'enum' ? value : withoutFormats(value)]))
}

function mapLarge(value: Json, change: (large: bigint) => bigint): Json {
  if (Array.isArray(value)) return value.map((item) => mapLarge(item, change))
  if (isJsonObject(value)) return new Map(Array.from(value, ([key, item]) => [key, mapLarge(item, change)]))
  const whole = isJsonNumber(value) ? floorOf(value) : undefined
  return whole !== undefined && (whole >= LARGE || whole <= -LARGE) ? { number: String(change(whole)) } : value
}

function largeIn(value: Json): bigint[] {
  const found = new Set<bigint>()
  mapLarge(value, (large) => (found.add(large), large))
  return [...found].sort((a, b) => (a < b ? -1 : 1))
}

/**
 * The validator reads doubles, to which 2^63 - 1 and 2^63 are one number. So it is given stand-ins for the large
 * numbers, in the same order, that doubles can tell apart.
 */
function validateExactly(schema: Json, value: Json): ReturnType<typeof validate> {
  const sorted = largeIn([schema, value])
  const standIn = (large: bigint): bigint => (large < 0n ? -2n * LARGE : LARGE) + 2n * BigInt(sorted.indexOf(large))
  const { problems, unchecked } = validate(printJson(mapLarge(schema, standIn)), printJson(mapLarge(value, standIn)))
  const spelt = (digits: string): string =>
    String(sorted.find((large) => String(Number(standIn(large))) === digits) ?? digits)
  return {
    problems: problems.map((problem) => ({ ...problem, message: problem.message.replace(/-?\d{16,}/g, spelt) })),
    unchecked,
  }
}

/** The function throws once the validator has failed to judge several inputs. */
export function judgeOf(schema: JsonObject): (args: JsonObject) => Judgement {
  const [text, lenient] = [printJson(schema), withoutFormats(schema)]
  const hasFormats = printJson(lenient) !== text
  let failures = 0
  return (args) => {
    const { problems, unchecked } = validateExactly(schema, args)
    if (unchecked && ++failures >= MOST_UNCHECKED)
      throw new UserError(`Its inputSchema cannot be applied. ${unchecked}`)
    const isDoubtful =
      unchecked !== undefined ||
      // A stand-in is not a multiple of the same numbers.
      (text.includes('"multipleOf"') && largeIn(args).length > 0) ||
      (hasFormats && problems.length > 0 && validateExactly(lenient, args).problems.length === 0)
    return { validity: isDoubtful ? 'doubtful' : problems.length > 0 ? 'invalid' : 'valid', problems, unchecked }
  }
}
