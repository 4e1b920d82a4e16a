import { type JsonText, member, withMembers } from '@shared/json/text'
import { type ListName, listNameOf, LISTS } from '@shared/lists'
import { callToEnd } from '../client/call'
import type { Connection } from '../client/connection'
import { listAll } from '../client/lists'
import type { CallOptions } from '../client/options'
import type { RequestResult } from '../client/peer'
import { setLogLevel } from '../client/subscriptions'
import { mergePages } from '../protocol/results'
import type { Step } from '../session/step'

type Sendable = Pick<Step, 'method' | 'logLevel' | 'task' | 'pages' | 'answer'>

/** One call to its end, with all the pages of a list as one result. */
export function sendCall(
  connection: Connection,
  step: Sendable,
  params: JsonText | undefined,
  options: CallOptions,
): Promise<RequestResult> {
  const { method, logLevel, task } = step
  if (logLevel && logLevel !== connection.logLevel)
    return setLogLevel(connection, logLevel, { aside: 'To get the log messages that the step asks for.' }).then(() =>
      sendCall(connection, { ...step, logLevel: undefined }, params, options),
    )
  const list = listNameOf(method)
  if (list && params === undefined) return wholeList(connection, list, step, options)
  const asTask = task !== undefined && !connection.isModern
  return callToEnd(connection, method, asTask ? withMembers(params ?? '{}', { task }) : params, options)
}

async function wholeList(
  connection: Connection,
  list: ListName,
  { pages: recorded, answer }: Sendable,
  options: CallOptions,
): Promise<RequestResult> {
  // A client that stopped before the last page saw only the start of the list.
  const wasRefused = answer !== undefined && 'error' in answer
  const wasCutShort = !wasRefused && (member(recorded?.at(-1)?.result, 'nextCursor') ?? 'null') !== 'null'
  const startedAt = performance.now()
  const { outcome, pages } = await listAll(connection, list, options, wasCutShort ? recorded?.length : undefined)
  const tookMs = performance.now() - startedAt
  return outcome.status === 'result' ? { ...outcome, json: mergePages(pages, LISTS[list].key), tookMs } : outcome
}
