/** Gathers the signs of one start of a server. It is told the same things live and from a file, so both agree. */
import { stripVTControlCharacters } from 'node:util'
import { type Envelope, kindOf, messageText } from '@shared/envelope'
import type { Frame, SessionEvent, SessionHeader } from '@shared/frame'
import { textIn } from '@shared/json/bytes'
import { type JsonText, member, stringAt } from '@shared/json/text'
import { type Exchange, isHandshake, type Placement, subjectOf } from '../protocol/call'
import { ProbeNoise } from '../util/probe-noise'
import { answerToNotification, refusedNotification } from './notifications'
import type { FailedRequest, Failure, FailureKind, HttpHop, Signs } from './signs'

/** A failed start says why at the top of its output, and a later failure near the end. */
const FIRST_KEPT = 30
const LAST_KEPT = 170
const LONGEST_TEXT = 4000
/** Stdout and stderr are two pipes, so a line may be read a little out of turn. */
const OUT_OF_TURN_MS = 250

function keep<Item>(items: Item[], item: Item): Item {
  if (items.push(item) > FIRST_KEPT + LAST_KEPT) items.splice(FIRST_KEPT, 1)
  return item
}

const startOf = (bytes: Uint8Array): string => stripVTControlCharacters(textIn(bytes.subarray(0, LONGEST_TEXT)))

function failedRequest(exchange: Exchange, ending: FailedRequest['ending'], message: string, t: number): FailedRequest {
  const { id, method, post, sent } = exchange
  return { id, method, subject: subjectOf(exchange), ending, message, http: post?.http, sentAt: sent.t, endedAt: t }
}

export class SignReader {
  private readonly signs: Signs
  /** These are decoded only for a diagnosis, since a server may flood its stderr. */
  private readonly stderr: Array<Pick<Frame, 'bytes' | 't'> & { number: number }> = []
  /** What a server writes about Wirescope's own probe is no sign of a failure. */
  private readonly noise = new ProbeNoise()
  private frames = 0
  private readonly failed = new WeakMap<Exchange, FailedRequest>()

  constructor({ server, host, kind }: Pick<SessionHeader, 'server' | 'host' | 'kind'>) {
    const lists = { stderr: [], strays: [], hostErrors: [], failedRequests: [], hops: [], oauth: [], quirks: [] }
    const isOwn = kind !== 'imported' && kind !== 'tap'
    this.signs = {
      server,
      host: isOwn ? undefined : (host ?? 'The host'),
      isLog: kind === 'imported',
      answers: 0,
      experiments: [],
      ...lists,
    }
  }

  /** Takes one message of a frame, or with no envelope, a frame that holds none. */
  message(frame: Frame, envelope: Envelope | undefined, { role, exchange }: Placement, row?: number): void {
    const { from, bytes, t, http } = frame
    const kind = envelope ? kindOf(envelope) : 'other'
    const hop = this.hopOf(http)
    const number = ++this.frames
    this.noise.take(frame, number)
    if (from === 'stderr') keep(this.stderr, { bytes, t, number })
    else if (from === 'client') {
      if (hop && hop.rpcMethod === undefined) Object.assign(hop, { rpcMethod: envelope?.method, row })
      // An error with no id may also be the answer to something that could not be read.
      if (kind === 'notification' || kind === 'other')
        this.signs.lastNotification = kind === 'other' ? undefined : envelope?.method
    } else if (hop && (hop.status ?? 0) >= 300) {
      hop.body ??= startOf(bytes)
      if (envelope?.hasVersion && role === 'answer') this.takeAnswer(exchange, envelope, t)
      else if (role === 'answer') this.fail(exchange, 'undelivered', hop.body, t)
    } else if (envelope && role === 'answer') this.takeAnswer(exchange, envelope, t)
    else if ((kind === 'other' || kind === 'answer') && !frame.edited) {
      const stray = {
        text: startOf(bytes),
        t,
        http,
        row,
        id: envelope?.id,
        afterNotification: this.signs.lastNotification,
      }
      keep(this.signs.strays, { kind: kind === 'answer' ? kind : 'text', ...stray })
    }
  }

  /** `exchanges` are those that the event ended. */
  event(event: SessionEvent, exchanges: Exchange[], t: number): void {
    const { signs } = this
    if (event.event === 'spawn') signs.launch = event
    else if (event.event === 'files') signs.files = event
    else if (event.event === 'ports') signs.ports = event.ports
    else if (event.event === 'exit') signs.exit = { ...event, t }
    else if (event.event === 'oauth') keep(signs.oauth, event)
    else if (event.event === 'experiment') keep(signs.experiments, event)
    else if (event.event === 'note' && event.meaning === 'error') keep(signs.hostErrors, event.message)
    else if (event.event === 'note' && event.quirk) keep(signs.quirks, event)
    else if (event.event === 'sse' && event.name === 'endpoint') signs.endpoint = event.data
    else this.takeHttpEvent(event, t)

    if (event.event === 'exit') this.noise.exited(event.code, t)
    for (const exchange of exchanges) {
      if (event.event === 'abandoned') this.fail(exchange, event.reason, event.message, t)
      else if (event.event === 'http-end') this.fail(exchange, 'undelivered', event.error ?? event.text ?? '', t)
      else if (event.event === 'exit' || event.event === 'close') this.fail(exchange, 'closed', '', t)
    }
  }

  mishandledNotification(): { row?: number } | undefined {
    return refusedNotification(this.signs) ?? answerToNotification(this.signs)
  }

  /** A failure, with the signs that bear on it. */
  about(kind: FailureKind, symptom: string, exchange?: Exchange): { signs: Signs; failure: Failure } {
    const { signs } = this
    const request = (exchange && this.failed.get(exchange)) ?? this.usualRequest(kind, symptom)
    const failure = { kind, symptom, request }
    const since = this.sinceWhen(kind, request)
    const until = kind === 'request' && request ? request.endedAt + OUT_OF_TURN_MS : Infinity
    const noise = new Set(this.noise.lines)
    const lines = this.stderr.filter(({ t, number }) => t >= since && t <= until && !noise.has(number))
    const stderr = lines.map(({ bytes }) => startOf(bytes))
    return { signs: { ...signs, stderr }, failure }
  }

  /** A handshake that is still waited for, as if it had timed out now. */
  soFar(exchange: Exchange, t: number, ports: number[]): { signs: Signs; failure: Failure } {
    const { signs, failure } = this.about('start', '')
    return { signs: { ...signs, ports }, failure: { ...failure, request: failedRequest(exchange, 'timeout', '', t) } }
  }

  /** A server has survived whatever it wrote before its last answer. In a log, stderr has the time of the line before it. */
  private sinceWhen(kind: FailureKind, request: FailedRequest | undefined): number {
    const { lastAnswerAt, isLog } = this.signs
    if (kind === 'start') return -Infinity
    if (!request || isLog) return (request?.sentAt ?? lastAnswerAt ?? -Infinity) - OUT_OF_TURN_MS
    return kind === 'crash' ? Math.min(request.sentAt, lastAnswerAt ?? Infinity) : request.sentAt
  }

  private usualRequest(kind: FailureKind, symptom: string): FailedRequest | undefined {
    const { failedRequests } = this.signs
    if (kind === 'crash') return failedRequests.find(({ ending }) => ending === 'closed')
    if (kind !== 'start') return undefined
    const greetings = failedRequests.filter(({ method }) => isHandshake(method))
    const last = greetings.findLast(({ method }) => method === 'initialize') ?? greetings.at(-1)
    // A server of 2026-07-28 turns initialize down whatever its trouble is. The client then reports the probe's failure.
    const reported = greetings.find(({ message }) => message !== '' && symptom.includes(message))
    return reported && reported.message !== last?.message ? reported : last
  }

  private takeAnswer(exchange: Exchange, answer: Envelope, t: number): void {
    const failed = this.failed.get(exchange)
    if (failed) {
      // Some SDKs answer a cancellation with an error, which says nothing of how long the work takes.
      if (answer.error !== 'present') failed.answeredAt = t
      return
    }
    this.signs.lastAnswerAt = t
    this.signs.answers++
    if (answer.error !== 'present') return
    const error = member(messageText(answer), 'error') ?? messageText(answer)
    const message = (stringAt(error, 'message') ?? error).slice(0, LONGEST_TEXT)
    this.fail(exchange, 'error', message, t, error.length <= LONGEST_TEXT ? error : undefined)
  }

  private fail(
    exchange: Exchange,
    ending: FailedRequest['ending'],
    message: string,
    t: number,
    error?: JsonText,
  ): void {
    if (exchange.call.from !== 'client') return
    const known = this.failed.get(exchange)
    // The end of an HTTP exchange comes before the client's own word on it, which says more.
    if (known?.ending === 'undelivered' && ending !== 'closed') Object.assign(known, { ending, message })
    if (known) return
    this.failed.set(
      exchange,
      keep(this.signs.failedRequests, { ...failedRequest(exchange, ending, message, t), error }),
    )
  }

  private takeHttpEvent(event: SessionEvent, t: number): void {
    if (event.event === 'http-request') {
      const { http, method, url, proxy, headers: requestHeaders } = event
      const { rpcMethod } = this.hopOf(http) ?? {}
      keep(this.signs.hops, { http, method, url, proxy, requestHeaders, rpcMethod, headers: [], sentAt: t })
    } else if (event.event === 'http-response') {
      const { status, statusText, headers } = event
      Object.assign(this.hopOf(event.http) ?? {}, { status, statusText, headers, respondedAt: t })
    } else if (event.event === 'http-end') {
      const hop = this.hopOf(event.http)
      if (hop)
        Object.assign(hop, { error: event.error, endedAt: t, body: hop.body ?? event.text?.slice(0, LONGEST_TEXT) })
    }
  }

  private hopOf(http: number | undefined): HttpHop | undefined {
    return http === undefined ? undefined : this.signs.hops.findLast((hop) => hop.http === http)
  }
}
