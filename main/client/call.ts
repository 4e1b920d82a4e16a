/** One call as a user thinks of it, however many requests it takes: rounds of input, and tasks of either era. */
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

const POLL_MS = { least: 50, usual: 1000, most: 60_000 }

export interface WholeCallOptions extends CallOptions {
  /** Told each state of the task that the call became. */
  onTask?(task: JsonText): void
}

/** Never rejects. The outcome is the last one, and its duration that of the whole call. */
export async function callToEnd(
  connection: Connection,
  method: string,
  params: JsonText | undefined,
  options: WholeCallOptions = {},
): Promise<RequestResult> {
  const startedAt = performance.now()
  const first = await connection.request(method, params, options)
  let outcome = first
  if (first.status === 'error' && method === 'tools/call' && numberAt(first.json, 'code') === HEADER_MISMATCH) {
    await listAll(connection, 'tools', { aside: 'To learn which arguments the tool wants as headers.' })
    outcome = await connection.request(method, params, options)
  }

  for (let round = 1; outcome.status === 'result' && outcome.exchange?.sequel === 'round'; round++) {
    if (round > MOST_ROUNDS)
      return giveUp(connection, outcome, `The server still wants input after ${MOST_ROUNDS} rounds.`)
    const inputResponses = await answerAll(connection, members(member(outcome.json, 'inputRequests')), options.signal)
    if (typeof inputResponses === 'object') return giveUp(connection, outcome, inputResponses.problem, options.signal)
    const retry = withMembers(params ?? '{}', { inputResponses, requestState: member(outcome.json, 'requestState') })
    outcome = await connection.request(method, retry, options)
  }

  if (outcome.status === 'result' && outcome.exchange?.sequel === 'task')
    outcome = await followTask(connection, taskIn(outcome.json), outcome, options)
  return outcome === first || outcome.status === 'failed'
    ? outcome
    : { ...outcome, tookMs: performance.now() - startedAt }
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
  signal = new AbortController().signal,
): Promise<JsonText | undefined | { problem: string }> {
  const responses: Array<[string, JsonText]> = []
  for (const [key, request] of requests) {
    const method = stringAt(request, 'method') ?? ''
    const reply = await connection.answer(method, member(request, 'params'), signal)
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
  const stop = async (reason: AbandonReason, message: string): Promise<RequestResult> => {
    const ended = signal?.aborted
      ? giveUp(connection, latest, message, signal)
      : connection.abandon(latest, reason, message)
    await connection.request('tasks/cancel', params)
    return ended
  }
  for (let task = created; ;) {
    onTask?.(task)
    const status = stringAt(task, 'status')
    if (status === 'cancelled') return connection.abandon(latest, 'cancelled', 'The task was cancelled.')
    if (!connection.isModern && status !== 'working') {
      // This request waits for the end, and is also how the server's own requests reach us.
      latest = await connection.request('tasks/result', params, { signal, onId })
      return signal?.aborted ? stop('cancelled', '') : latest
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
    const inputResponses = await answerAll(connection, unanswered, signal)
    if (typeof inputResponses === 'object') return stop('refused', inputResponses.problem)
    if (inputResponses) latest = await connection.request('tasks/update', withMembers(params, { inputResponses }))

    const wait = numberAt(task, 'pollIntervalMs') ?? numberAt(task, 'pollInterval') ?? POLL_MS.usual
    await sleep(Math.min(Math.max(wait, POLL_MS.least), POLL_MS.most), undefined, { signal }).catch(() => {})
    if (signal?.aborted || performance.now() > deadline)
      return stop('timeout', 'Timed out: the task passed the overall limit.')
    latest = await connection.request('tasks/get', params, { onId })
    if (latest.status !== 'result') return latest
    task = latest.json
  }
}
