/** Follows a call that the server has made a task, in either generation of the protocol. */
import { setTimeout as sleep } from 'node:timers/promises'
import type { AbandonReason } from '@shared/frame'
import { type JsonText, member, members, numberAt, objectText, stringAt, withMembers } from '@shared/json/text'
import { replyText } from '../protocol/reply'
import { taskIn, taskOutcome, taskReply } from '../protocol/results'
import type { Connection } from './connection'
import { answerAll, giveUp } from './input-requests'
import type { CallOptions } from './options'
import type { RequestResult } from './peer'

/** A server that has let a task time out may not answer its cancellation either. */
const CANCEL_WAIT_MS = 2000
const POLL_MS = { least: 50, usual: 1000, most: 60_000 }

export interface TaskOptions extends CallOptions {
  /** Told each state of the task that the call became. */
  onTask?(task: JsonText): void
}

export async function followTask(
  connection: Connection,
  creation: RequestResult & { json: JsonText },
  { signal, onTask, onId }: TaskOptions,
): Promise<RequestResult> {
  const created = taskIn(creation.json)
  const params = objectText({ taskId: member(created, 'taskId') })
  const deadline = performance.now() + (connection.server.maxSeconds ?? Infinity) * 1000
  const answered = new Set<string>()
  let latest: RequestResult = creation
  let task = created

  const cancel = (): Promise<unknown> => connection.request('tasks/cancel', params, { timeoutMs: CANCEL_WAIT_MS })

  async function stop(reason: AbandonReason, message: string): Promise<RequestResult> {
    const ended = signal?.aborted
      ? giveUp(connection, latest, message, signal)
      : connection.abandon(latest, reason, message)
    await cancel()
    return ended
  }

  /** A request about the task that we give up leaves the task running, unless it is cancelled too. */
  async function ask(method: string): Promise<RequestResult> {
    const maxMs = Number.isFinite(deadline) ? Math.max(1, deadline - performance.now()) : undefined
    const result = await connection.request(method, params, { signal, onId, maxMs })
    if (result.status === 'failed' && (result.reason === 'timeout' || result.reason === 'cancelled')) await cancel()
    return result
  }

  while (true) {
    onTask?.(task)
    const status = stringAt(task, 'status')
    if (status === 'cancelled') return connection.abandon(latest, 'cancelled', 'The task was cancelled.')
    // This request waits for the end, and is also how the server's own requests reach us.
    if (!connection.isModern && status !== 'working') return ask('tasks/result')
    const reply = taskReply(task)
    if (reply) {
      const isError = taskOutcome(task) !== 'ok'
      return { ...latest, status: 'error' in reply ? 'error' : 'result', json: replyText(reply), isError, tookMs: 0 }
    }
    if (task !== created && (status === 'completed' || status === 'failed')) {
      const missing = status === 'failed' ? 'error' : 'result'
      return giveUp(connection, latest, `The task is ${status}, and has no ${missing}.`)
    }

    const unanswered = members(member(task, 'inputRequests')).filter(([key]) => !answered.has(key))
    for (const [key] of unanswered) answered.add(key)
    const { inputResponses, problem } = await answerAll(connection, unanswered, creation, signal)
    if (problem !== undefined) return stop('refused', problem)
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
