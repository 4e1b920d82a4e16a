import { type Diagnosis, describeDiagnosis } from '@shared/diagnosis'
import { bodyText, type Envelope, idKey, kindOf } from '@shared/envelope'
import { messageOf } from '@shared/errors'
import { formatDuration, oneLine } from '@shared/format'
import type { AbandonReason, Frame, SessionEvent } from '@shared/frame'
import { textIn } from '@shared/json/bytes'
import { type JsonText, member, stringAt } from '@shared/json/text'
import type { Outcome } from '@shared/outcome'
import type { Call, Exchange, Placement } from '../protocol/call'
import { ABANDONED, CallTracker } from '../protocol/call-tracker'
import type { Outgoing } from '../protocol/era'
import { answerText, notificationText, requestText } from '../protocol/messages'
import { isErrorObject, type Reply, replyIn, replyText } from '../protocol/reply'
import { LOSS_LABELS, type Transport, Unreachable } from '../transport/transport'
import type { CallOptions } from './options'

/** How a request ended. `json` is the `result` or the `error`, exactly as the server wrote it. */
export type RequestResult = {
  id: JsonText
  exchange?: Exchange
  httpStatus?: number
  diagnosis?: Diagnosis
} & (
  | { status: 'result' | 'error'; json: JsonText; isError: boolean; tookMs: number }
  | { status: 'failed'; reason: AbandonReason; message: string; unreachable?: Unreachable }
)

interface RequestOptions extends CallOptions {
  /** How long the request may go with neither an answer nor progress. */
  timeoutMs: number
  /** Tells the server that we gave up. Returns true if that is done by closing the request's HTTP exchange. */
  cancel?(id: JsonText, reason: string): boolean
}

interface PeerHost {
  transport(): Pick<Transport, 'kind' | 'send' | 'explainSilence'>
  /** Whether a frame stands at a breakpoint. */
  isHeld(): boolean
  write(event: SessionEvent): void
  /** The signal says that the other side has stopped waiting. `about` is our request on whose HTTP stream it came. */
  onRequest?(method: string, params: JsonText | undefined, signal: AbortSignal, about?: JsonText): Promise<Reply>
  /** `params` is a function because most notifications of a flood are of no interest. */
  onNotification?(method: string, params: () => JsonText | undefined, about?: JsonText): void
  onOutcome?(exchange: Exchange): void
  /** These two are told what the tracker has made of each message and event. */
  onMessage?(frame: Frame, envelope: Envelope | undefined, placement: Placement): void
  onEvent?(event: SessionEvent, exchanges: Exchange[], t: number): void
  /** By default, 1. */
  firstId?: number
  /** The HTTP headers for our answers to the server's requests. */
  headers?(): Record<string, string>
}

interface Waiting {
  sentAt: number
  httpStatus?: number
  /** The start of the first output that was not a message, which may have been meant as the answer. */
  strayOutput?: string
  timer: NodeJS.Timeout | undefined
  options: RequestOptions
  settle(outcome: RequestResult): void
}

/** One side of a JSON-RPC conversation. It reads whatever can be read, and never ends a connection over a bad frame. */
export class Peer {
  private nextId: number
  private readonly waiting = new Map<JsonText, Waiting>()
  readonly calls: CallTracker
  /** A task goes on reporting under the token of the request that began it. */
  private readonly taskProgress = new WeakMap<Call, RequestOptions['onProgress']>()
  private readonly answering = new Map<string, AbortController>()

  constructor(private readonly host: PeerHost) {
    this.calls = new CallTracker(host.onOutcome)
    this.nextId = host.firstId ?? 1
  }

  /** Puts an event in the session, and tells the tracker of it. */
  record(event: SessionEvent): Exchange[] {
    this.host.write(event)
    const t = performance.now()
    const exchanges = this.calls.event(event, t)
    this.host.onEvent?.(event, exchanges, t)
    return exchanges
  }

  /** Never rejects. */
  request({ method, params, headers, verbatim }: Outgoing, options: RequestOptions): Promise<RequestResult> {
    const id = verbatim ? idKey(verbatim.id) : this.freshId()
    const { timeoutMs, maxMs, signal, aside, hop } = options
    if (signal?.aborted) return Promise.resolve({ status: 'failed', id, reason: 'cancelled', message: 'Cancelled.' })
    const transport = this.host.transport()
    const exchange = transport.kind === 'stdio' ? undefined : new AbortController()
    const answered = exchange && new AbortController()

    return new Promise((resolve) => {
      const giveUp = (reason: AbandonReason, message: string): void => {
        this.abandon(id, reason, message)
        if (options.cancel?.(id, message) ?? true) exchange?.abort()
      }
      const onAbort = (): void => giveUp('cancelled', 'Cancelled.')
      const onSilence = (): void => {
        // A server that waits for the user's answer is not the one who is slow.
        if (this.answering.size > 0 || this.host.isHeld()) timer?.refresh()
        else {
          const silence = `Timed out: no answer or progress for ${formatDuration(timeoutMs)}.`
          const stray =
            waiting.strayOutput && `Meanwhile the server wrote output that is not JSON-RPC: ${waiting.strayOutput}`
          giveUp('timeout', [silence, transport.explainSilence?.(), stray].filter(Boolean).join(' '))
        }
      }
      const timer = timeoutMs === Infinity ? undefined : setTimeout(onSilence, timeoutMs)
      const onCap = (): void =>
        giveUp('timeout', `Timed out: it passed the overall limit of ${formatDuration(maxMs ?? 0)}.`)
      const cap = maxMs === undefined ? undefined : setTimeout(onCap, maxMs)
      const waiting: Waiting = {
        sentAt: 0,
        timer,
        options,
        settle: (outcome) => {
          clearTimeout(timer)
          clearTimeout(cap)
          signal?.removeEventListener('abort', onAbort)
          this.waiting.delete(id)
          answered?.abort()
          outcome.httpStatus = waiting.httpStatus
          resolve(outcome)
        },
      }
      this.abandon(id, 'undelivered', 'Its id was used again.')
      this.waiting.set(id, waiting)
      if (aside) this.record({ event: 'aside', id, reason: aside })
      if (hop) this.record({ event: 'hop', id, call: hop })
      options.onId?.(id)
      signal?.addEventListener('abort', onAbort)
      const onStatus = (httpStatus: number): void => {
        waiting.httpStatus = httpStatus
      }
      const text = verbatim?.text ?? requestText(id, method, params || undefined)
      waiting.sentAt = performance.now()
      transport.send(text, { headers, signal: exchange?.signal, answered: answered?.signal, onStatus }).then(
        (delivery) => {
          const problem = delivery?.problem ?? (delivery?.isFinal ? 'The response ended without an answer.' : undefined)
          if (problem !== undefined) this.abandon(id, 'undelivered', problem)
        },
        (error: unknown) =>
          this.abandon(id, 'undelivered', messageOf(error), error instanceof Unreachable ? error : undefined),
      )
    })
  }

  freshId(): JsonText {
    while (this.waiting.has(String(this.nextId))) this.nextId++
    return String(this.nextId++)
  }

  /** Resolves once it is sent, or has failed to be: the session has the failure. */
  async notify({ method, params, headers }: Outgoing): Promise<void> {
    await this.post(notificationText(method, params), headers)
  }

  /** Takes each frame that crosses the wire, either way. Returns whether it held a message. */
  take(frame: Frame, envelopes: Envelope[] | undefined): boolean {
    if (!envelopes) this.place(frame, undefined)
    for (const envelope of envelopes ?? []) {
      const { role, exchange } = this.place(frame, envelope)
      if (frame.from !== 'server') continue
      const waiting = exchange?.call.from === 'client' ? this.waiting.get(exchange.id) : undefined
      if (role === 'answer') {
        if (exchange.sequel === 'task') this.taskProgress.set(exchange.call, waiting?.options.onProgress)
        waiting?.settle(resultOf(exchange, envelope, frame.t - waiting.sentAt))
      } else if (role === 'request') void this.answer(envelope, this.calls.posted(frame.http)?.id)
      else if (envelope.method !== undefined) this.takeNotification(envelope.method, envelope, exchange, frame)
      else if (exchange) this.abandon(exchange.id, 'refused', 'The answer has neither a result nor an error.')
    }
    const hasMessage = envelopes?.some((envelope) => kindOf(envelope) !== 'other') ?? false
    if (!hasMessage && frame.from === 'server')
      for (const waiting of this.waiting.values()) waiting.strayOutput ??= oneLine(textIn(frame.bytes, 0, 800), 200)
    return hasMessage
  }

  abandonAll(reason: AbandonReason, message: string): void {
    for (const id of this.waiting.keys()) this.abandon(id, reason, message)
    for (const asked of this.answering.values()) asked.abort()
  }

  /** Gives up the only request that is waiting. With several, there is no telling whose answer was lost. */
  abandonOnly(message: string): void {
    const timed = [...this.waiting].filter(([, { timer }]) => timer)
    if (timed.length === 1) for (const [id] of timed) this.abandon(id, 'undelivered', message)
  }

  private place(frame: Frame, envelope: Envelope | undefined): Placement {
    const placement = this.calls.message(frame, envelope)
    this.host.onMessage?.(frame, envelope, placement)
    return placement
  }

  private takeNotification(method: string, message: Envelope, about: Exchange | undefined, frame: Frame): void {
    const ours = about?.call.from === 'client' ? about : undefined
    if (method === 'notifications/cancelled') return this.cancelled(idKey(message.links?.requestId ?? 'null'))
    if (method === 'notifications/progress') return ours && this.progress(ours, bodyText(message) ?? '{}')
    if (method === 'notifications/subscriptions/acknowledged')
      return ours && this.waiting.get(ours.id)?.options.onAcknowledged?.(ours.id, bodyText(message) ?? '{}')
    if (method === 'notifications/tasks/status') this.taskReported(message.links?.taskId)
    this.host.onNotification?.(method, () => bodyText(message), this.calls.posted(frame.http)?.id)
  }

  private progress({ id, call, sequel }: Exchange, params: JsonText): void {
    const waiting = this.waiting.get(sequel === 'task' ? call.latest.id : id)
    waiting?.timer?.refresh()
    if (sequel !== 'task') waiting?.options.onProgress?.(params)
    else if (call.outcome === 'pending') this.taskProgress.get(call)?.(params)
  }

  private taskReported(taskId: JsonText | undefined): void {
    for (const [id, { timer }] of this.waiting)
      if (taskId !== undefined && this.calls.awaiting('client', id)?.links?.taskId === taskId) timer?.refresh()
  }

  /** A server cancels a request of its own, or on 2026-07-28 our subscription. */
  private cancelled(id: JsonText): void {
    if (this.answering.has(id)) this.answering.get(id)?.abort()
    else if (this.waiting.get(id)?.options.onAcknowledged) this.abandon(id, 'cancelled', 'The server ended it.')
  }

  private abandon(id: JsonText, reason: AbandonReason, message: string, unreachable?: Unreachable): void {
    const waiting = this.waiting.get(id)
    if (!waiting) return
    const [exchange] = this.record({ event: 'abandoned', id, reason, message })
    waiting.settle({ status: 'failed', id, exchange, reason, message, unreachable })
  }

  private async answer(request: Envelope, about: JsonText | undefined): Promise<void> {
    const { id = 'null', method = '' } = request
    const asked = new AbortController()
    this.answering.set(idKey(id), asked)
    const reply = await this.host.onRequest?.(method, bodyText(request), asked.signal, about)
    this.answering.delete(idKey(id))
    for (const { timer } of this.waiting.values()) timer?.refresh()
    if (reply && !asked.signal.aborted) await this.post(answerText(id, reply), this.host.headers?.())
  }

  async post(text: string, headers: Record<string, string> | undefined): Promise<void> {
    const transport = this.host.transport()
    await transport.send(text, { headers }).catch(() => {})
  }
}

function resultOf(exchange: Exchange, answer: Envelope, tookMs: number): RequestResult {
  const status = answer.error === 'present' ? 'error' : 'result'
  const isError = status === 'error' || answer.isError
  return { status, id: exchange.id, exchange, json: replyText(replyIn(answer)), isError, tookMs }
}

/** The outcome of the call that a request ended. A request that never reached the wire has only its reason. */
export function outcomeOf(result: RequestResult): Outcome {
  const { outcome = 'pending' } = result.exchange?.call ?? {}
  return outcome === 'pending' && result.status === 'failed' ? ABANDONED[result.reason] : outcome
}

export const isRpcError = (outcome: RequestResult): boolean => outcome.status === 'error' && isErrorObject(outcome.json)

/** The server wants a sign-in, or another one. */
export const isRefusal = (outcome: RequestResult): boolean =>
  [401, 403].includes(outcome.httpStatus ?? 0) ||
  (outcome.status === 'failed' && outcome.unreachable?.label === LOSS_LABELS.signIn)

export function describeOutcome(outcome: RequestResult): string {
  if (outcome.diagnosis) return describeDiagnosis(outcome.diagnosis)
  if (outcome.status === 'failed') return outcome.message
  const words = stringAt(outcome.json, 'message') ?? stringAt(outcome.json) ?? outcome.json
  const code = member(outcome.json, 'code')
  const http = outcome.httpStatus !== undefined && outcome.httpStatus >= 400 ? ` (HTTP ${outcome.httpStatus})` : ''
  return `The server answered with ${code ? `error ${code}` : 'an error'}${http}: ${words.slice(0, 2000)}`
}
