/** Carries one host's frames to a server on another transport, with what HTTP wants around them. */
import { once } from 'node:events'
import { type Envelope, envelopesOf, idKey, kindOf, messageText } from '@shared/envelope'
import { messageOf } from '@shared/errors'
import type { Frame, SessionEvent } from '@shared/frame'
import { textIn } from '@shared/json/bytes'
import { type JsonText, member, stringAt, withMembers } from '@shared/json/text'
import { META } from '@shared/meta'
import { DEFAULT_TIMEOUT_SECONDS } from '@shared/server'
import { UNKNOWN_REQUEST_STATUSES } from '../client/negotiate'
import { Authorizer, usesOAuth } from '../client/oauth/authorizer'
import { savedSecrets } from '../config/connect'
import { InterceptedWire } from '../intercept/intercepted-wire'
import { CallTracker } from '../protocol/call-tracker'
import { legacyEra } from '../protocol/legacy-era'
import { isErrorObject } from '../protocol/reply'
import { onOneLine } from '../protocol/messages'
import type { ClientLink, Service } from '../server/service'
import { transportMaker } from '../transport/make'
import { type Loss, NoEventStream, timeout, type Transport } from '../transport/transport'
import { bufferOf } from '../util/bytes'
import { Backlog, type Pace } from '../util/pace'
import { TapSession, type TapSetting } from './tap-session'

interface BridgeOptions {
  browse?(url: string): Promise<void>
  onLost(loss: Loss): void
}

interface OpenRequest {
  id: JsonText
  method: string
  stop: AbortController
  answered: AbortController
  /** Set while a refusal is not to reach the host, because something else will be tried. */
  isRetried?: boolean
  /** The server's own error that was held back, in case what is tried next fails too. */
  refusal?: Buffer
}

export class Bridge implements Service {
  private readonly tap: TapSession
  private readonly intercepted: InterceptedWire
  private readonly authorizer: Authorizer | undefined
  private readonly make: (kind: Transport['kind']) => Transport
  private transport: Transport
  /** The next frame waits for this promise, so that a notification is not overtaken by the request that follows it. */
  private turn: Promise<unknown>
  /** Only the answer to `initialize` says how later frames are to be sent. */
  private handshake: Promise<unknown> | undefined
  private readonly unsent = new Backlog()
  private readonly timeoutMs: number
  private readonly pending = new Map<JsonText, OpenRequest>()
  /** The bridge's own GETs and DELETEs. A refusal of one of them must not reach the host. */
  private readonly ownRequests = new Set<number | undefined>()
  private readonly calls = new CallTracker()
  private readonly ending = new AbortController()
  private legacyHeaders: Record<string, string> = {}
  private isModern = false
  private loss: Loss | undefined

  constructor(
    private readonly setting: TapSetting,
    private readonly link: ClientLink,
    private readonly options: BridgeOptions,
  ) {
    const { server } = setting
    this.tap = new TapSession(setting)
    const { session, interceptor } = this.tap
    this.intercepted = new InterceptedWire(interceptor, {
      frames: (frames) => frames.forEach((frame) => this.take(frame)),
      event: (event) => this.takeEvent(event),
      lost: (loss) => this.lose(loss),
      pace: link.pace,
    })
    if (server.transport !== 'stdio' && usesOAuth(server))
      this.authorizer = new Authorizer(server, session, savedSecrets)
    this.timeoutMs = (server.timeoutSeconds ?? DEFAULT_TIMEOUT_SECONDS) * 1000
    const make = transportMaker(server, this.intercepted.wire, this.timeoutMs, this.authorizer)
    this.make = (kind) => this.intercepted.around(make(kind))
    this.transport = this.make(server.transport === 'auto' ? 'http' : server.transport)
    this.turn = this.start().catch((error: unknown) => this.lose({ message: messageOf(error), label: 'failed' }))
  }

  readonly pace: Pace = () => this.unsent.pace() ?? this.transport.pace?.()

  receive(frame: Buffer): void {
    const envelopes = envelopesOf(frame) ?? []
    const bytes = envelopes.length > 0 ? onOneLine(frame) : frame
    const requests = envelopes.filter((envelope) => kindOf(envelope) === 'request').map((one) => this.expect(one))
    const [first] = envelopes
    const onSent = this.unsent.add(bytes.length)
    // The server may ask something before it answers `initialize`, so answers wait for nothing.
    const ready = first && kindOf(first) === 'answer' ? Promise.resolve() : Promise.all([this.turn, this.handshake])
    const sent = ready.then(() => this.send(bytes, first, requests, onSent)).finally(onSent)
    if (requests.length === 0 && first?.method && !this.tap.interceptor.isActive) this.turn = sent
    const greeting = first?.method === 'initialize' && requests[0]
    if (greeting && this.setting.server.transport !== 'stdio') this.handshake = once(greeting.answered.signal, 'abort')
  }

  async close(patience?: AbortSignal): Promise<void> {
    if (patience && !patience.aborted) {
      const awaited = [...this.pending.values()].filter(({ method }) => method !== 'subscriptions/listen')
      const allIn = Promise.all([this.turn, ...awaited.map(({ answered }) => once(answered.signal, 'abort'))])
      await Promise.race([allIn, once(patience, 'abort'), timeout(this.timeoutMs, undefined)])
      this.fail(awaited, 'The input ended, and the server had not answered in time.')
    }
    await this.end()
  }

  private async start(): Promise<void> {
    try {
      await this.transport.start()
    } catch (error) {
      if (!(await this.signIn())) throw error
      await this.transport.start()
    }
  }

  private expect({ id = '', method = '' }: Envelope): OpenRequest {
    const request = { id: idKey(id), method, stop: new AbortController(), answered: new AbortController() }
    this.pending.set(request.id, request)
    return request
  }

  private async end(): Promise<void> {
    this.ending.abort()
    await this.transport.close()
    this.tap.close(this.loss?.message)
  }

  private async send(
    bytes: Buffer,
    first: Envelope | undefined,
    requests: OpenRequest[],
    onSent: () => void,
    isLastTry = false,
  ): Promise<void> {
    const fail = (message: string): void => this.fail(requests, message)
    if (this.loss) return fail(this.loss.message)
    const { method } = first ?? {}
    const params = first && this.transport.kind !== 'stdio' ? member(messageText(first), 'params') : undefined
    const revision = stringAt(params, '_meta', `${META}protocolVersion`)
    const headers =
      revision && method
        ? { 'MCP-Protocol-Version': revision, ...this.intercepted.bodyHeaders.of(method, params) }
        : this.legacyHeaders
    const cancelled = method === 'notifications/cancelled' && this.pending.get(idKey(first?.links?.requestId ?? ''))
    if (cancelled) this.forget(cancelled)
    // Without a session, closing the request's exchange is how it is cancelled.
    if (cancelled && this.isModern && this.transport.kind !== 'stdio') {
      this.tap.record({ t: performance.now(), from: 'client', bytes })
      return cancelled.stop.abort()
    }
    if (method !== undefined) this.isModern = revision !== undefined || (this.isModern && method !== 'initialize')

    const [request] = requests
    let retry: (() => Promise<unknown>) | undefined
    let status = 0
    const onStatus = (given: number): void => {
      onSent()
      status = given
      if (!isLastTry) retry = this.remedyFor(status, method)
      if (request) request.isRetried = retry !== undefined
    }
    try {
      const signals = { signal: request?.stop.signal, answered: request?.answered.signal }
      const delivery = await this.transport.send(bytes, { headers, onStatus, ...signals })
      if (retry) {
        try {
          await retry()
        } catch (error) {
          if (!(error instanceof NoEventStream)) throw error
          // The address has no HTTP+SSE either, so the first refusal is the one that tells.
          this.transport = this.make('http')
          if (!request?.refusal) return fail(delivery?.problem ?? error.message)
          this.forget(request)
          return this.link.send(request.refusal, request.id)
        }
        return await this.send(bytes, first, requests, onSent, true)
      }
      if (method === 'notifications/initialized') this.transport.listen?.(headers)
      if (status === 404 && this.transport.forgetSession?.())
        this.lose({ message: 'The server has forgotten this session.', label: 'session lost' })
      else if (delivery?.problem ?? delivery?.isFinal) fail(delivery.problem ?? 'The response ended without an answer.')
    } catch (error) {
      fail(messageOf(error))
    }
  }

  private forget(request: OpenRequest): void {
    if (this.pending.get(request.id) === request) this.pending.delete(request.id)
    request.answered.abort()
  }

  private remedyFor(status: number, method: string | undefined): (() => Promise<unknown>) | undefined {
    if ([401, 403].includes(status) && this.options.browse && this.authorizer?.state.need) return () => this.signIn()
    const mayBeSse =
      this.setting.server.transport === 'auto' && this.transport.kind === 'http' && method === 'initialize'
    if (!mayBeSse || !UNKNOWN_REQUEST_STATUSES.includes(status)) return undefined
    return () => {
      this.transport = this.make('sse')
      return this.transport.start()
    }
  }

  private async signIn(): Promise<boolean> {
    const { browse } = this.options
    if (!browse || !this.authorizer?.state.need) return false
    await this.authorizer.signIn(browse, this.ending.signal)
    return true
  }

  private takeEvent(event: SessionEvent): void {
    this.tap.session.event(event)
    this.calls.event(event, performance.now())
    if (event.event === 'http-request' && event.method !== 'POST') this.ownRequests.add(event.http)
    if (event.event === 'http-end' || (event.event === 'http-response' && event.status < 300))
      this.ownRequests.delete(event.http)
  }

  private take(frame: Frame): void {
    this.tap.recordAndEcho(frame)
    const envelopes = frame.from === 'stderr' ? undefined : envelopesOf(frame.bytes)
    if (!envelopes || this.ownRequests.has(frame.http)) return
    const placements = envelopes.map((envelope) => this.calls.message(frame, envelope))
    if (frame.from === 'client') return
    let bytes = onOneLine(bufferOf(frame.bytes))
    for (const [at, answer] of envelopes.entries()) {
      if (kindOf(answer) !== 'answer') continue
      const own = idKey(answer.id ?? 'null')
      // An HTTP server may refuse a POST with an error that has no id. The host needs one to stop waiting.
      const id = placements[at]?.exchange?.id ?? own
      const request = this.pending.get(id)
      // The body of an HTTP refusal may have an "error" that is not JSON-RPC, as OAuth's has. `send` reports that.
      const isRefusal = id !== own || (placements[at]?.exchange?.post?.status ?? 0) >= 400
      const isValid = answer.hasVersion && isErrorObject(member(messageText(answer), 'error'))
      if (isRefusal && !isValid) return
      if (id !== own) bytes = Buffer.from(withMembers(textIn(bytes), { id }))
      if (request?.isRetried) {
        request.refusal = bytes
        return
      }
      if (request?.method === 'initialize')
        this.legacyHeaders = legacyEra(stringAt(messageText(answer), 'result', 'protocolVersion') ?? '').headers()
      if (request) this.forget(request)
    }
    const about = this.calls.posted(frame.http)?.id
    if (envelopes.every((envelope) => kindOf(envelope) === 'other')) return
    this.tap.session.commit()
    this.link.send(bytes, about)
  }

  /** The host has no HTTP status to read, so it is told in an answer. */
  private fail(requests: OpenRequest[], reason: string): void {
    for (const request of requests.filter(({ answered }) => !answered.signal.aborted)) {
      request.isRetried = false
      const bytes = Buffer.from(this.tap.errorFor(request.id, reason))
      this.take({ t: performance.now(), from: 'server', bytes, edited: true })
    }
  }

  private lose(loss: Loss): void {
    if (this.loss) return
    this.loss = loss
    this.fail([...this.pending.values()], loss.message)
    this.options.onLost(loss)
    void this.end().then(this.link.hangUp)
  }
}
