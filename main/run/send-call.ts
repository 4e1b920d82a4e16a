import { UserError } from '@shared/errors'
import { type JsonText, member } from '@shared/json/text'
import { makeCall, type WholeCallOptions } from '../client/call'
import type { Call } from '../client/call-result'
import type { Connection } from '../client/connection'
import { setLogLevel } from '../client/subscriptions'
import type { Step } from '../session/step'

type Sendable = Pick<Step, 'method' | 'logLevel' | 'pages' | 'answer'>

/** Makes a step's call, at the log level that the step asks for. */
export async function sendCall(
  connection: Connection,
  step: Sendable,
  params: JsonText | undefined,
  options: WholeCallOptions,
): Promise<Call> {
  const { method, logLevel } = step
  if (logLevel && logLevel !== connection.logLevel) {
    const problem = await setLogLevel(connection, logLevel, {
      aside: 'To get the log messages that the step asks for.',
    })
    if (problem && member(connection.greeting?.capabilities, 'logging'))
      throw new UserError(`Its log level could not be set. ${problem}`)
  }
  return makeCall(connection, method, params, { ...options, mostPages: pagesSeen(step) })
}

/** A recorded client that stopped before the last page saw only the start of the list. */
function pagesSeen({ pages, answer }: Sendable): number | undefined {
  const wasRefused = answer !== undefined && 'error' in answer
  const hasMore = (member(pages?.at(-1)?.result, 'nextCursor') ?? 'null') !== 'null'
  return hasMore && !wasRefused ? pages?.length : undefined
}
