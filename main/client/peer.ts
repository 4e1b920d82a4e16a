import { type Envelope, idKey, kindOf, messageText } from '@shared/envelope'
import { messageOf } from '@shared/errors'
import { formatDuration } from '@shared/format'
import type { AbandonReason, Frame, SessionEvent } from '@shared/frame'
import { type JsonText, member, objectText, quote } from '@shared/json/text'
import { META } from '@shared/meta'
import { type Transport, Unreachable } from '../transport/transport'

/** How a request ended. `json` is the `result` or the `error`, exactly as the server wrote it. */
export type Outcome = { id: JsonText; httpStatus?: number; httpAdvice?: string } & (
  | { status: 'result' | 'error'; json: JsonText; isError: boolean; tookMs: number }
  | { status: 'failed'; reason: AbandonReason; message: string; unreachable?: Unreachable }
)

export interface Outgoing {
  method: string
  params?: JsonText
  headers?: Record<string, string>
  /** A whole request as the user typed it, to send in place of one that is built. */
  verbatim?: { id: JsonText; text: string }
}

export interface RequestOptions {
  /** How long the request may go with neither an answer nor progress. */
  timeoutMs: number
  /** How long it may take in all. */
  maxMs?: number
  /** Told the request's id before it is sent. */
  onId?(id: JsonText): void
  onAcknowledged?(id: JsonText, params: JsonText): void
  signal?: AbortSignal
  /** The token that the params carry, and who is told when the server reports on it. */
  progress?: { token: JsonText; report(params: JsonText): void }
  /** Tells the server that we gave up. Returns true if that is done by closing the request's HTTP exchange. */
  cancel?(id: JsonText, reason: string): boolean
}

export type Reply = { result: JsonText } | { error: JsonText }

export interface PeerHost {
  transport(): Transport
  /** Whether a frame stands at a breakpoint. */
  isHeld(): boolean
  log(event: SessionEvent): void
  /** The signal says that the other side has stopped waiting. */
  onRequest(method: string, params: JsonText | undefined, signal: AbortSignal): Promise<Reply>
  /** `params` is a function because most notifications of a flood are of no interest. */
  onNotification(method: string, params: () => JsonText | undefined): void
  /** For what we send unasked: answers to the server's requests. */
  headers(): Record<string, string>
}

interface Waiting {
  sentAt: number
  http?: number
  httpStatus?: number
  httpAdvice?: string
  timer: NodeJS.Timeout | undefined
  onAcknowledged: RequestOptions['onAcknowledged']
  settle(outcome: Outcome): void
}

const VERSION = quote('2.0')

/** One side of a JSON-RPC conversation. It reads whatever can be read, and never ends a connection over a bad frame. */
export class Peer {
  private nextId = 1
  private readonly waiting = new Map<JsonText, Waiting>()
  private readonly progressListeners = new Map<string, (params: JsonText) => void>()
  private readonly answering = new Map<string, AbortController>()

  constructor(private readonly host: PeerHost) {}

  /** Never rejects. */
  request({ method, params, headers, verbatim }: Outgoing, options: RequestOptions): Promise<Outcome> {
    const id = verbatim ? idKey(verbatim.id) : this.freshId()
    const { timeoutMs, maxMs, signal, progress } = options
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
        if (this.answering.size > 0 || this.host.isHeld()) return void timer?.refresh()
        const silence = `Timed out: no answer or progress for ${formatDuration(timeoutMs)}.`
        giveUp('timeout', [silence, transport.explainSilence?.()].filter(Boolean).join(' '))
      }
      const timer = timeoutMs === Infinity ? undefined : setTimeout(onSilence, timeoutMs)
      const onCap = (): void =>
        giveUp('timeout', `Timed out: it passed the overall limit of ${formatDuration(maxMs ?? 0)}.`)
      const cap = maxMs === undefined ? undefined : setTimeout(onCap, maxMs)
      const waiting: Waiting = {
        sentAt: 0,
        timer,
        onAcknowledged: options.onAcknowledged,
        settle: (outcome) => {
          clearTimeout(timer)
          clearTimeout(cap)
          signal?.removeEventListener('abort', onAbort)
          this.waiting.delete(id)
          if (progress) this.progressListeners.delete(idKey(progress.token))
          answered?.abort()
          resolve({ ...outcome, httpStatus: waiting.httpStatus, httpAdvice: waiting.httpAdvice })
        },
      }
      this.abandon(id, 'undelivered', 'Its id was used again.')
      this.waiting.set(id, waiting)
      options.onId?.(id)
      signal?.addEventListener('abort', onAbort)
      if (progress) {
        this.progressListeners.set(idKey(progress.token), (report) => {
          timer?.refresh()
          progress.report(report)
        })
      }

      const onExchange = (http: number): void => void (waiting.http = http)
      const onStatus = (httpStatus: number, httpAdvice?: string): void =>
        void Object.assign(waiting, { httpStatus, httpAdvice })
      const text =
        verbatim?.text ?? `{"jsonrpc":"2.0","id":${id},"method":${quote(method)}${params ? `,"params":${params}` : ''}}`
      waiting.sentAt = performance.now()
      transport
        .send(text, { headers, signal: exchange?.signal, answered: answered?.signal, onExchange, onStatus })
        .then(
          (delivery) => {
            const problem =
              delivery?.problem ?? (delivery?.isFinal ? 'The response ended without an answer.' : undefined)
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

  /** Resolves once it is sent, or has failed to be: the log has the failure. */
  async notify({ method, params, headers }: Outgoing): Promise<void> {
    await this.post(objectText({ jsonrpc: VERSION, method: quote(method), params }), headers)
  }

  /** Returns whether the frame held a message. */
  receive(frame: Frame, envelopes: Envelope[] = []): boolean {
    for (const envelope of envelopes) {
      const { method = '', id = 'null' } = envelope
      const params = (): JsonText | undefined => member(messageText(envelope), 'params')
      const kind = kindOf(envelope)
      if (kind === 'answer') this.takeAnswer(envelope, frame)
      else if (kind === 'request') void this.answer(id, method, params())
      else if (method === 'notifications/progress') {
        const report = params() ?? '{}'
        this.progressListeners.get(idKey(member(report, 'progressToken') ?? 'null'))?.(report)
      } else if (method === 'notifications/subscriptions/acknowledged') {
        const stream = idKey(member(params(), '_meta', `${META}subscriptionId`) ?? 'null')
        this.waiting.get(stream)?.onAcknowledged?.(stream, params() ?? '{}')
      } else if (method === 'notifications/cancelled') {
        this.answering.get(idKey(member(params(), 'requestId') ?? 'null'))?.abort()
      } else if (kind === 'notification') this.host.onNotification(method, params)
    }
    return envelopes.some((envelope) => kindOf(envelope) !== 'other')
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

  private abandon(id: JsonText, reason: AbandonReason, message: string, unreachable?: Unreachable): void {
    const waiting = this.waiting.get(id)
    if (!waiting) return
    this.host.log({ event: 'abandoned', id, reason, message })
    waiting.settle({ status: 'failed', id, reason, message, unreachable })
  }

  private takeAnswer(envelope: Envelope, { t, http }: Frame): void {
    const status = envelope.error === 'present' ? 'error' : 'result'
    let id = idKey(envelope.id ?? 'null')
    // An HTTP server may refuse a POST with an error that has no id of ours. It answers what was posted.
    if (!this.waiting.has(id) && status === 'error' && http !== undefined) {
      id = [...this.waiting].find(([, waiting]) => waiting.http === http)?.[0] ?? id
    }
    const waiting = this.waiting.get(id)
    if (!waiting) return
    const json = member(messageText(envelope), status) ?? 'null'
    waiting.settle({ status, id, json, isError: status === 'error' || envelope.isError, tookMs: t - waiting.sentAt })
  }

  private async answer(id: JsonText, method: string, params: JsonText | undefined): Promise<void> {
    const asked = new AbortController()
    this.answering.set(idKey(id), asked)
    const reply = await this.host.onRequest(method, params, asked.signal)
    this.answering.delete(idKey(id))
    for (const { timer } of this.waiting.values()) timer?.refresh()
    if (!asked.signal.aborted) await this.post(objectText({ jsonrpc: VERSION, id, ...reply }), this.host.headers())
  }

  async post(text: string, headers: Record<string, string> | undefined): Promise<void> {
    await this.host
      .transport()
      .send(text, { headers })
      .catch(() => {})
  }
}

export function errorReply(code: number, message: string): Reply {
  return { error: objectText({ code: String(code), message: quote(message) }) }
}

export function describeOutcome(outcome: Outcome): string {
  if (outcome.status === 'failed') return outcome.message
  const said = member(outcome.json, 'message')
  const words = said?.[0] === '"' ? (JSON.parse(said) as string) : outcome.json
  const http = outcome.httpStatus !== undefined && outcome.httpStatus >= 400 ? ` (HTTP ${outcome.httpStatus})` : ''
  return `The server answered with error ${member(outcome.json, 'code') ?? ''}${http}: ${words.slice(0, 2000)}${outcome.httpAdvice ? `\n${outcome.httpAdvice}` : ''}`
}
