/** One call as a user thinks of it, however many requests it takes: rounds of input, and tasks of either generation. */
import { setTimeout as sleep } from 'node:timers/promises'
import type { AbandonReason } from '@shared/frame'
import { type JsonText, member, members, numberAt, objectText, stringAt, withMembers } from '@shared/json/text'
import { replyText } from '../protocol/reply'
import { HEADER_MISMATCH, taskIn, taskOutcome, taskReply } from '../protocol/results'
import type { Connection } from './connection'
import { listAll } from './lists'
import type { CallOptions } from './options'
import type { RequestResult } from './peer'

const MOST_ROUNDS = 100

const FOR_HEADERS = 'To learn which arguments the tool wants as headers.'
/** A server that has let a task time out may not answer its cancellation either. */
const CANCEL_WAIT_MS = 2000

const POLL_MS = { least: 50, usual: 1000, most: 60_000 }

export interface WholeCallOptions extends CallOptions {
  /** Told each state of the task that the call became. */
  onTask?(task: JsonText): void
  /** The first answer is given as it is, for another client to go on with. */
  isRelayed?: boolean
}

/** Never rejects. The outcome is the last one, and its duration that of the whole call. */
export async function callToEnd(
  connection: Connection,
  method: string,
  params: JsonText | undefined,
  options: WholeCallOptions = {},
): Promise<RequestResult> {
  if (connection.lacksDefinition(method, params)) await learnHeaders(connection, options.signal)
  const startedAt = performance.now()
  const first = await connection.request(method, params, options)
  let outcome = first
  if (first.status === 'error' && method === 'tools/call' && numberAt(first.json, 'code') === HEADER_MISMATCH) {
    await listAll(connection, 'tools', { aside: FOR_HEADERS, signal: options.signal })
    outcome = await connection.request(method, params, options)
  }

  if (options.isRelayed) return outcome

  for (let round = 1; outcome.status === 'result' && outcome.exchange?.sequel === 'round'; round++) {
    if (round > MOST_ROUNDS)
      return giveUp(connection, outcome, `The server still wants input after ${MOST_ROUNDS} rounds.`)
    const inputResponses = await answerAll(
      connection,
      members(member(outcome.json, 'inputRequests')),
      outcome,
      options.signal,
    )
    if (typeof inputResponses === 'object') return giveUp(connection, outcome, inputResponses.problem, options.signal)
    const retry = withMembers(params ?? '{}', { inputResponses, requestState: stateIn(outcome.json) })
    outcome = await connection.request(method, retry, options)
  }

  if (outcome.status === 'result' && outcome.exchange?.sequel === 'task')
    outcome = await followTask(connection, taskIn(outcome.json), outcome, options)
  return outcome === first || outcome.status === 'failed'
    ? outcome
    : { ...outcome, tookMs: performance.now() - startedAt }
}

/** An empty state is still a state: the client must send it back as it came. */
const stateIn = (result: JsonText): JsonText | undefined =>
  member(result, 'requestState') === 'null' ? undefined : member(result, 'requestState')

const listings = new WeakMap<Connection, Promise<unknown>>()

/** Lists the tools once for a connection. One that changes later is met by the server's refusal of its headers. */
async function learnHeaders(connection: Connection, signal: AbortSignal | undefined): Promise<void> {
  if (!listings.has(connection)) listings.set(connection, listAll(connection, 'tools', { aside: FOR_HEADERS, signal }))
  await listings.get(connection)
}

function giveUp(connection: Connection, latest: RequestResult, message: string, signal?: AbortSignal): RequestResult {
  return signal?.aborted
    ? connection.abandon(latest, 'cancelled', 'Cancelled.')
    : connection.abandon(latest, 'refused', message)
}

/** An input request has no way to be refused but to give the call up. */
async function answerAll(
  connection: Connection,
  requests: Array<[string, JsonText]>,
  { id }: RequestResult,
  signal = new AbortController().signal,
): Promise<JsonText | undefined | { problem: string }> {
  const responses: Array<[string, JsonText]> = []
  for (const [key, request] of requests) {
    const method = stringAt(request, 'method') ?? ''
    const reply = await connection.answer(method, member(request, 'params'), signal, id)
    if ('error' in reply)
      return { problem: `The server asked for ${method}, which got no answer: ${stringAt(reply.error, 'message')}` }
    responses.push([key, reply.result])
  }
  return responses.length > 0 ? objectText(Object.fromEntries(responses)) : undefined
}

async function followTask(
  connection: Connection,
  created: JsonText,
  creation: RequestResult,
  { signal, onTask, onId }: WholeCallOptions,
): Promise<RequestResult> {
  const params = objectText({ taskId: member(created, 'taskId') })
  const answered = new Set<string>()
  const deadline = performance.now() + (connection.server.maxSeconds ?? Infinity) * 1000
  let latest = creation
  const cancel = (): Promise<unknown> => connection.request('tasks/cancel', params, { timeoutMs: CANCEL_WAIT_MS })
  const stop = async (reason: AbandonReason, message: string): Promise<RequestResult> => {
    const ended = signal?.aborted
      ? giveUp(connection, latest, message, signal)
      : connection.abandon(latest, reason, message)
    await cancel()
    return ended
  }
  /** A request about the task that we give up leaves the task running, unless it is cancelled too. */
  const ask = async (method: string): Promise<RequestResult> => {
    const maxMs = Number.isFinite(deadline) ? Math.max(1, deadline - performance.now()) : undefined
    const outcome = await connection.request(method, params, { signal, onId, maxMs })
    if (outcome.status === 'failed' && (outcome.reason === 'timeout' || outcome.reason === 'cancelled')) await cancel()
    return outcome
  }
  for (let task = created; ;) {
    onTask?.(task)
    const status = stringAt(task, 'status')
    if (status === 'cancelled') return connection.abandon(latest, 'cancelled', 'The task was cancelled.')
    if (!connection.isModern && status !== 'working') {
      // This request waits for the end, and is also how the server's own requests reach us.
      return ask('tasks/result')
    }
    const reply = taskReply(task)
    if (reply) {
      const isError = taskOutcome(task) !== 'ok'
      return { ...latest, status: 'error' in reply ? 'error' : 'result', json: replyText(reply), isError, tookMs: 0 }
    }
    if (task !== created && (status === 'completed' || status === 'failed'))
      return giveUp(
        connection,
        latest,
        `The task is ${status}, and has no ${status === 'failed' ? 'error' : 'result'}.`,
      )

    const unanswered = members(member(task, 'inputRequests')).filter(([key]) => !answered.has(key) && answered.add(key))
    const inputResponses = await answerAll(connection, unanswered, creation, signal)
    if (typeof inputResponses === 'object') return stop('refused', inputResponses.problem)
    if (inputResponses) latest = await connection.request('tasks/update', withMembers(params, { inputResponses }))

    const wait = numberAt(task, 'pollIntervalMs') ?? numberAt(task, 'pollInterval') ?? POLL_MS.usual
    await sleep(Math.min(Math.max(wait, POLL_MS.least), POLL_MS.most), undefined, { signal }).catch(() => {})
    if (signal?.aborted || performance.now() > deadline)
      return stop('timeout', 'Timed out: the task passed the overall limit.')
    latest = await ask('tasks/get')
    if (latest.status !== 'result') return latest
    task = latest.json
  }
}
