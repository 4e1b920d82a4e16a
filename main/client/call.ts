/** One call as a user thinks of it, however many requests it takes: rounds of input, and tasks of either era. */
import { setTimeout as sleep } from 'node:timers/promises'
import { type JsonText, member, members, numberAt, objectText, stringAt, withMembers } from '@shared/json/text'
import type { Connection } from './connection'
import type { CallOptions } from './options'
import { listAll } from './lists'
import type { Outcome } from './peer'
import { resultType, taskIn } from './results'

const MOST_ROUNDS = 100
const HEADER_MISMATCH = -32020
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
): Promise<Outcome> {
  const startedAt = performance.now()
  const first = await connection.request(method, params, options)
  let outcome = first
  if (first.status === 'error' && method === 'tools/call' && numberAt(first.json, 'code') === HEADER_MISMATCH) {
    await listAll(connection, 'tools', { aside: 'To learn which arguments the tool wants as headers.' })
    outcome = await connection.request(method, params, options)
  }

  for (let round = 1; outcome.status === 'result' && resultType(outcome.json) === 'input_required'; round++) {
    if (round > MOST_ROUNDS) return failed(outcome, `The server still wants input after ${MOST_ROUNDS} rounds.`)
    const inputResponses = await answerAll(connection, members(member(outcome.json, 'inputRequests')), options.signal)
    if (typeof inputResponses === 'object') return failed(outcome, inputResponses.problem, options.signal)
    const retry = withMembers(params ?? '{}', { inputResponses, requestState: member(outcome.json, 'requestState') })
    outcome = await connection.request(method, retry, options)
  }

  const task = outcome.status === 'result' ? taskIn(outcome.json, params) : undefined
  if (task !== undefined) outcome = await followTask(connection, task, outcome, options)
  return outcome === first || outcome.status === 'failed'
    ? outcome
    : { ...outcome, tookMs: performance.now() - startedAt }
}

function failed({ id }: Outcome, message: string, signal?: AbortSignal): Outcome {
  if (signal?.aborted) return { status: 'failed', id, reason: 'cancelled', message: 'Cancelled.' }
  return { status: 'failed', id, reason: 'undelivered', message }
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
  creation: Outcome,
  { signal, onTask, onId }: WholeCallOptions,
): Promise<Outcome> {
  const params = objectText({ taskId: member(created, 'taskId') })
  const answered = new Set<string>()
  const deadline = performance.now() + (connection.server.maxSeconds ?? Infinity) * 1000
  const stop = async (message: string): Promise<Outcome> => {
    await connection.request('tasks/cancel', params)
    return failed(creation, message, signal)
  }

  for (let task = created; ;) {
    onTask?.(task)
    const status = stringAt(task, 'status')
    if (status === 'cancelled') return failed(creation, 'The task was cancelled.')
    if (!connection.isModern && status !== 'working') {
      // This request waits for the end, and is also how the server's own requests reach us.
      const outcome = await connection.request('tasks/result', params, { signal, onId })
      return signal?.aborted ? stop('') : outcome
    }
    const ending = status === 'completed' ? 'result' : 'error'
    const json = member(task, ending)
    if (json !== undefined) {
      const isError = ending === 'error' || member(json, 'isError') === 'true'
      return { status: ending, id: creation.id, json, isError, tookMs: 0 }
    }
    if (task !== created && (status === 'completed' || status === 'failed'))
      return failed(creation, `The task is ${status}, and has no ${ending}.`)

    const unanswered = members(member(task, 'inputRequests')).filter(([key]) => !answered.has(key) && answered.add(key))
    const inputResponses = await answerAll(connection, unanswered, signal)
    if (typeof inputResponses === 'object') return stop(inputResponses.problem)
    if (inputResponses) await connection.request('tasks/update', withMembers(params, { inputResponses }))

    const wait = numberAt(task, 'pollIntervalMs') ?? numberAt(task, 'pollInterval') ?? POLL_MS.usual
    await sleep(Math.min(Math.max(wait, POLL_MS.least), POLL_MS.most), undefined, { signal }).catch(() => {})
    if (signal?.aborted || performance.now() > deadline) return stop('Timed out: the task passed the overall limit.')
    const polled = await connection.request('tasks/get', params, { onId })
    if (polled.status !== 'result') return polled
    task = polled.json
  }
}
