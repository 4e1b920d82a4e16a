/** The operand of `count` and `length`: one number, or `min` and `max`. */
import { UserError } from '@shared/errors'
import { isJsonNumber, isJsonObject, type Json } from '@shared/json/value'
import { unknownWord } from '@shared/nearest'
import { asText, wholeVariable } from './variables'

const ENDS = ['min', 'max']

function boundsOf(operand: Json): { min: number; max: number } {
  const numberOf = (value: Json | undefined, otherwise: number): number =>
    value === undefined ? otherwise : Number(asText(value))
  if (!isJsonObject(operand)) return { min: numberOf(operand, 0), max: numberOf(operand, 0) }
  return { min: numberOf(operand.get('min'), 0), max: numberOf(operand.get('max'), Infinity) }
}

export function checkBounds(operand: Json, name: string): void {
  const stray = isJsonObject(operand) ? [...operand.keys()].find((key) => !ENDS.includes(key)) : undefined
  if (stray !== undefined) throw new UserError(`${unknownWord(`key of "${name}"`, stray, ENDS)} It takes min and max.`)
  const numbers = isJsonObject(operand) ? [...operand.values()] : [operand]
  if (numbers.length === 0 || !numbers.every((value) => isJsonNumber(value) || wholeVariable(value) !== undefined))
    throw new UserError(`"${name}" should be a number, or bounds such as { min: 1, max: 5 }.`)
}

/** Why these bounds would give the same result for every answer. */
export function flawOfBounds(operand: Json): string | undefined {
  const { min, max } = boundsOf(operand)
  if (!Number.isInteger(min) || min < 0 || !(max === Infinity || Number.isInteger(max)))
    return 'A count is a whole number, from 0 up.'
  if (min > max) return '"min" is more than "max".'
  return min === 0 && max === Infinity ? 'Every count is at least 0.' : undefined
}

export function isWithin(count: number, operand: Json): boolean {
  const { min, max } = boundsOf(operand)
  return count >= min && count <= max
}

export const wantsZero = (operand: Json): boolean => boundsOf(operand).max === 0

export function describeBounds(operand: Json): string {
  const { min, max } = boundsOf(operand)
  if (min === max) return String(min)
  if (max === Infinity) return `at least ${min}`
  return min === 0 ? `at most ${max}` : `from ${min} to ${max}`
}
