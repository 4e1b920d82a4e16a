import { UserError } from '@shared/errors'
import { formatNumber } from '@shared/format'

/** What was typed for a setting that is a number above zero. Blank is undefined. */
export function positiveIn(text: string, what: string, { isWhole = false, most = Infinity } = {}): number | undefined {
  if (text.trim() === '') return undefined
  const value = Number(text)
  if (value > most) throw new UserError(`${what} can be at most ${formatNumber(most)}.`)
  if (value > 0 && (isWhole ? Number.isSafeInteger(value) : Number.isFinite(value))) return value
  throw new UserError(`${what} must be a ${isWhole ? 'whole ' : ''}number above zero, not "${text.trim()}".`)
}
