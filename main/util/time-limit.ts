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
