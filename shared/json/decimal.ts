/** JSON's numbers by their value, with no rounding. */

const NUMBER = /^(-?)(0|[1-9]\d*)(?:\.(\d+))?(?:[eE]([+-]?\d+))?$/

/** The number is 0.digits × 10^exponent, and its digits neither begin nor end with a zero. */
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
  const a = partsOf(first)
  const b = partsOf(second)
  const bySize = a.exponent - b.exponent || Number(a.digits > b.digits) - Number(a.digits < b.digits)
  return a.sign - b.sign || a.sign * bySize
}

export function isMultipleOf(number: string, divisor: string): boolean {
  const a = partsOf(number)
  const b = partsOf(divisor)
  if (b.sign <= 0) return false
  if (a.sign === 0) return true
  const zeros = a.exponent - a.digits.length - (b.exponent - b.digits.length)
  // Further zeros bring only twos and fives, of which a divisor has fewer than four for each digit.
  const usefulZeros = Math.min(zeros, 4 * b.digits.length)
  return zeros >= 0 && (BigInt(a.digits) * 10n ** BigInt(usefulZeros)) % BigInt(b.digits) === 0n
}
