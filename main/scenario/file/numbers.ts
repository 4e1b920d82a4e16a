/** JSON's numbers by their value, with no rounding. */
import { UserError } from '@shared/errors'

const NUMBER = /^(-?)(0|[1-9]\d*)(?:\.(\d+))?(?:[eE]([+-]?\d+))?$/

export const isJsonNumberText = (text: string): boolean => NUMBER.test(text)

/** The number is 0.digits × 10^exponent. */
function partsOf(text: string): { sign: number; digits: string; exponent: number } {
  const [, minus, whole = '', fraction = '', power = '0'] = NUMBER.exec(text) ?? []
  const all = whole + fraction
  const first = all.search(/[1-9]/)
  if (first === -1) return { sign: 0, digits: '', exponent: 0 }
  let end = all.length
  while (all[end - 1] === '0') end--
  return { sign: minus ? -1 : 1, digits: all.slice(first, end), exponent: whole.length - first + Number(power) }
}

/** Below 0 when the first is less, and 0 when they are equal, as 1.10 and 1.1 are. */
export function compareNumbers(first: string, second: string): number {
  if (first === second) return 0
  const [a, b] = [partsOf(first), partsOf(second)]
  return (
    a.sign - b.sign || a.sign * (a.exponent - b.exponent || Number(a.digits > b.digits) - Number(a.digits < b.digits))
  )
}

export function isWholeNumber(text: string): boolean {
  const { digits, exponent } = partsOf(text)
  return digits.length <= exponent
}

/** The libraries for JSONPath and JSON Schema round such a number, and would take its neighbours for it. */
export function requireExact(text: string, what: string): void {
  const rounded = text.match(/(?<![\w.])\d{16,}(?![\w.])/g)?.find((digits) => !Number.isSafeInteger(Number(digits)))
  if (rounded)
    throw new UserError(`${rounded} is too large to be compared exactly in ${what}. Use equals, includes, min or max.`)
}
