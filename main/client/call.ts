/** The one client. It makes every call, and decides about pages, rounds of input, tasks and the list of tools. */
import { type JsonText, member, members, numberAt, objectText, quote, stringAt, withMembers } from '@shared/json/text'
import { listNameOf } from '@shared/lists'
import { HEADER_MISMATCH } from '../protocol/results'
import { type Call, callOf } from './call-result'
import type { Connection } from './connection'
import { answerAll, giveUp } from './input-requests'
import type { ListOptions } from './lists'
import type { RequestResult } from './peer'
import { followTask, type TaskOptions } from './tasks'

const MOST_ROUNDS = 100

export interface WholeCallOptions extends TaskOptions, ListOptions {
  /**
   * The `task` member to send, where the revision lets a client ask for a task. `false` sends the params as they are.
   * By default, a task is asked for when the tool says that it must be one.
   */
  task?: JsonText | false
  /** Lists the tools before the first call, as a host does, so that the checks can hold each result against its schema. */
  listsFirst?: boolean
  /** The first answer is given as it is, for another client to go on with. */
  isRelayed?: boolean
}

export function callTool(
  connection: Connection,
  name: string,
  args: JsonText,
  options?: WholeCallOptions,
): Promise<Call> {
  return makeCall(connection, 'tools/call', objectText({ name: quote(name), arguments: args }), options)
}

/** Never rejects. A list that is asked for with no params is read to its last page. */
export async function makeCall(
  connection: Connection,
  method: string,
  given: JsonText | undefined,
  options: WholeCallOptions = {},
): Promise<Call> {
  const list = given === undefined ? listNameOf(method) : undefined
  if (list) return connection.lists.read(list, options)

  let params = given
  let tool: JsonText | undefined
  if (method === 'tools/call') {
    const aside = whyToList(connection, given, options)
    if (aside) await connection.lists.latest('tools', { aside, signal: options.signal, timeoutMs: options.timeoutMs })
    tool = connection.lists.tool(stringAt(given, 'name'))
    const task = options.task ?? (mustBeTask(connection, tool) && '{}')
    if (task && !connection.isModern && member(given, 'task') === undefined)
      params = withMembers(given ?? '{}', { task })
  }

  const startedAt = performance.now()
  const first = await connection.request(method, params, options)
  const last = await carryOn(connection, method, params, first, options)
  if (last === first && last.status !== 'failed') return { ...callOf(last, last.tookMs), tool }
  const tookMs = performance.now() - startedAt
  return { ...callOf(last.status === 'failed' ? last : { ...last, tookMs }, tookMs), tool }
}

/** From 2026-07-28 it is the server that decides to make a task. */
export function mustBeTask(connection: Pick<Connection, 'isModern'>, tool: JsonText | undefined): boolean {
  return !connection.isModern && stringAt(tool, 'execution', 'taskSupport') === 'required'
}

/** A list that fails does not keep the call from being made. */
function whyToList(
  connection: Connection,
  params: JsonText | undefined,
  { task, listsFirst }: WholeCallOptions,
): string | undefined {
  if (connection.lacksDefinition('tools/call', params)) return 'To learn which arguments the tool wants as headers.'
  if (listsFirst && connection.lists.declared.includes('tools')) return 'To know the tool’s definition.'
  const hasTasks = !connection.isModern && member(connection.greeting?.capabilities, 'tasks') !== undefined
  return hasTasks && task === undefined ? 'To learn whether the tool must be called as a task.' : undefined
}

/** Takes a call from its first answer to its last. */
async function carryOn(
  connection: Connection,
  method: string,
  params: JsonText | undefined,
  first: RequestResult,
  options: WholeCallOptions,
): Promise<RequestResult> {
  const { signal } = options
  let latest = first
  if (first.status === 'error' && method === 'tools/call' && numberAt(first.json, 'code') === HEADER_MISMATCH) {
    await connection.lists.read('tools', { aside: 'To learn which arguments the tool now wants as headers.', signal })
    latest = await connection.request(method, params, options)
  }
  if (options.isRelayed) return latest

  for (let round = 1; latest.status === 'result' && latest.exchange?.sequel === 'round'; round++) {
    if (round > MOST_ROUNDS)
      return giveUp(connection, latest, `The server still wants input after ${MOST_ROUNDS} rounds.`)
    const { inputResponses, problem } = await answerAll(
      connection,
      members(member(latest.json, 'inputRequests')),
      latest,
      signal,
    )
    if (problem !== undefined) return giveUp(connection, latest, problem, signal)
    // An empty state is still a state: the client must send it back as it came.
    const state = member(latest.json, 'requestState')
    const requestState = state === 'null' ? undefined : state
    latest = await connection.request(method, withMembers(params ?? '{}', { inputResponses, requestState }), options)
  }

  if (latest.status === 'result' && latest.exchange?.sequel === 'task') return followTask(connection, latest, options)
  return latest
}
