import { createContext, Script } from 'node:vm'
import { codeOf, UserError } from '@shared/errors'

const context = createContext({})
const call = new Script('work()')

/** Stops synchronous work that runs too long, as a user's regex or a server's schema can. */
export function withTimeLimit<Result>(ms: number, complaint: string, work: () => Result): Result {
  context.work = work
  try {
    return call.runInContext(context, { timeout: ms }) as Result
  } catch (error) {
    throw codeOf(error) === 'ERR_SCRIPT_EXECUTION_TIMEOUT' ? new UserError(complaint) : error
  } finally {
    context.work = undefined
  }
}

const MOST_STEPS = 1e8

/**
 * Whether a regular expression surely ends soon on any text of this length. Such a one can do without a time limit,
 * which starts a thread. It counts the ways to match, and takes each mark for an operator, so it errs only towards no.
 */
export function isQuickPattern(source: string, length: number, times = 1): boolean {
  if (/\)[*+{]|\\[1-9k]/.test(source)) return false
  const count = (marks: RegExp): number => source.match(marks)?.length ?? 0
  const starts = source[0] === '^' && !source.includes('|') ? 1 : length + 1
  const ways = starts * (length + 1) ** count(/[*+]|,\d*\}/g) * 2 ** count(/[?|]/g)
  return times * ways * (length + source.length) <= MOST_STEPS
}
