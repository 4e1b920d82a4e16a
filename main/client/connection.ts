import { envelopesOf, kindOf } from '@shared/envelope'
import { messageOf, UserError } from '@shared/errors'
import { compactJson } from '@shared/json/format'
import { type JsonText, member, members, objectText, quote } from '@shared/json/text'
import { META, withMeta } from '@shared/meta'
import { MODERN_REVISION } from '@shared/revisions'
import { DEFAULT_TIMEOUT_SECONDS, type Server } from '@shared/server'
import { refuseToAsk, resolveServer } from '../config/variables'
import { describeEvent } from '../log/events'
import { secretsOf } from '../log/mask'
import type { SessionWriter } from '../log/writer'
import type { Interposer } from '../tap/interposer'
import { StdioTransport } from '../transport/stdio'
import { type Loss, type Transport, Unreachable, type Wire } from '../transport/transport'
import { CLIENT_INFO, type Greeting } from './era'
import { type Agreement, initialize, type Line, negotiate } from './negotiate'
import type { Authorizer } from './oauth/authorizer'
import type { CallOptions, ConnectionOptions } from './options'
import { errorReply, type Outcome, type Outgoing, Peer, type Reply, type RequestOptions } from './peer'

/** A server that refuses each new token is not asked for ever. */
const MOST_SIGN_INS = 2

export class ConnectFailure extends UserError {
  constructor(
    readonly loss: Loss,
    /** False when there was no server to fail: no such command, connection refused, not signed in. */
    readonly wasReached: boolean,
  ) {
    super(loss.stderr ? `${loss.message} The end of its stderr:\n${loss.stderr}` : loss.message)
  }
}

/** One MCP connection, from launch to close, and the session that records it. It is used once. */
export class Connection {
  /** Why the server went away, if it did. */
  loss: Loss | undefined
  /** On 2026-07-28 each request carries it. Set it through `setLogLevel`. */
  logLevel: string | undefined
  roots: Server['roots']
  authorizer: Authorizer | undefined
  readonly timeoutMs: number
  private readonly peer: Peer
  private current: Transport | undefined
  private makeTransport: ((kind: Transport['kind']) => Transport) | undefined
  private interposer: Interposer | undefined
  private agreement: Agreement | undefined
  private renewal: Promise<void> | undefined
  private closing: Promise<void> | undefined
  private progressTokens = 0
  private readonly ending = new AbortController()
  /** Aborts when the connection begins to close, for whatever reason. */
  readonly ended = this.ending.signal

  constructor(
    readonly server: Server,
    readonly log: SessionWriter,
    private readonly options: ConnectionOptions = {},
  ) {
    this.timeoutMs = (server.timeoutSeconds ?? DEFAULT_TIMEOUT_SECONDS) * 1000
    this.roots = server.roots
    this.peer = new Peer({
      transport: () => this.transport,
      isHeld: () => Boolean(this.interposer?.interceptor.held),
      log: (event) => log.event(event),
      headers: () => this.agreement?.era.headers() ?? {},
      onNotification: (method, params) => options.onNotification?.(method, params),
      onRequest: (method, params, signal) => this.answer(method, params, signal),
    })
  }

  get transport(): Transport {
    if (!this.current) throw new Error('The connection has not been opened.')
    return this.current
  }

  get greeting(): Greeting | undefined {
    return this.agreement?.greeting
  }

  get isModern(): boolean {
    return this.greeting?.revision === MODERN_REVISION
  }

  get isOpen(): boolean {
    return this.agreement !== undefined && this.closing === undefined
  }

  /** Rejects with a ConnectFailure, having closed everything. */
  async open(): Promise<Greeting> {
    try {
      const { server: resolved, secrets } = await resolveServer(this.server, this.options.ask ?? refuseToAsk)
      this.log.masker.learn([...secretsOf(resolved), ...secrets])
      const interposer = (this.interposer = this.options.interpose?.(this.wire()))
      const make = await this.makerFor(resolved, interposer?.wire ?? this.wire())
      this.makeTransport = (kind) => interposer?.around(make(kind)) ?? make(kind)
      const agreement = await this.agree(resolved.transport === 'auto' ? 'http' : resolved.transport)
      if (this.closing || this.loss) throw new UserError('Disconnected.')
      this.agreement = agreement
      return agreement.greeting
    } catch (error) {
      const { label = 'failed', fingerprint } = error instanceof Unreachable ? error : {}
      const loss = this.loss ?? { message: this.log.masker.text(messageOf(error)), label, fingerprint }
      await this.end(loss.message)
      throw new ConnectFailure(loss, this.current !== undefined && !(error instanceof Unreachable))
    }
  }

  /** Sends a request in this connection's revision. Never rejects. */
  async request(method: string, params?: JsonText, options: CallOptions = {}): Promise<Outcome> {
    if (this.renewal) await this.renewal
    const agreement = this.agreement
    let outcome = await this.send(method, params, options)
    try {
      for (let tries = 0; [401, 403].includes(outcome.httpStatus ?? 0) && (await this.signIn(tries)); tries++)
        outcome = await this.send(method, params, options)
    } catch (error) {
      return { status: 'failed', id: outcome.id, reason: 'undelivered', message: messageOf(error) }
    }
    if (outcome.httpStatus !== 404 || !agreement) return outcome
    if (agreement === this.agreement && this.transport.forgetSession?.()) this.renewal = this.renew(agreement)
    await this.renewal
    return agreement === this.agreement ? outcome : this.send(method, params, options)
  }

  async notify(method: string, params?: JsonText): Promise<void> {
    if (this.agreement && this.isOpen) await this.peer.notify(this.agreement.era.dress(method, params))
  }

  /** Sends any text as it is. If it is one request, resolves with how that ended. */
  async sendVerbatim(text: string, options: CallOptions = {}): Promise<Outcome | undefined> {
    if (!this.agreement || !this.isOpen) return this.notConnected()
    const [message, ...others] = envelopesOf(Buffer.from(text)) ?? []
    const method = others.length === 0 ? message?.method : undefined
    const { era } = this.agreement
    const params = member(text, 'params')
    const headers = method === undefined ? era.headers() : era.dress(method, params).headers
    if (!message?.id || method === undefined || kindOf(message) !== 'request')
      return void (await this.peer.post(text, headers))
    const outgoing = { method, headers, verbatim: { id: message.id, text } }
    return this.dispatch(outgoing, member(params, '_meta', 'progressToken'), options)
  }

  /** A whole request as this connection would send it, with an id that it will not use itself. */
  draft(method: string, params: JsonText | undefined): JsonText {
    const id = method.startsWith('notifications/') ? undefined : this.peer.freshId()
    const dressed = this.agreement?.era.dress(method, params).params ?? params
    return objectText({ jsonrpc: quote('2.0'), id, method: quote(method), params: dressed })
  }

  /** The HTTP headers that this revision wants with such a request. */
  headersFor(method: string, params: JsonText | undefined): Record<string, string> {
    return { ...this.agreement?.era.dress(method, params).headers, ...this.current?.sessionHeaders?.() }
  }

  /** Answers what the server asks, whether as a request of its own or inside a result. */
  async answer(method: string, params: JsonText | undefined, signal: AbortSignal): Promise<Reply> {
    if (method === 'ping') return { result: '{}' }
    const reply = await this.options.onRequest?.(method, params, signal)
    if (reply) return reply
    return method === 'roots/list'
      ? { result: JSON.stringify({ roots: this.roots ?? [] }) }
      : errorReply(-32601, 'Method not found')
  }

  /** Works at any moment, also during `open`. Resolves when no process of the server is left. */
  close(): Promise<void> {
    return this.end(undefined)
  }

  /** HTTP, TLS and OAuth take long to load, and a stdio server needs none of them. */
  private async makerFor(server: Server, wire: Wire): Promise<(kind: Transport['kind']) => Transport> {
    if (server.transport === 'stdio') return () => new StdioTransport(server, wire)
    const [oauth, { transportMaker }] = await Promise.all([import('./oauth/authorizer'), import('../transport/make')])
    if (oauth.usesOAuth(server)) this.authorizer = new oauth.Authorizer(server, this.log, this.options.onAuth)
    return transportMaker(server, wire, this.timeoutMs, this.authorizer)
  }

  private async agree(kind: Transport['kind']): Promise<Agreement> {
    for (let tries = 0; ; tries++) {
      try {
        await this.reopen(kind)
        return await negotiate(this.line())
      } catch (error) {
        if (!(await this.signIn(tries))) throw error
      }
    }
  }

  /** Resolves with whether the user was needed, could be asked, and has signed in. */
  private async signIn(tries: number): Promise<boolean> {
    const { browse } = this.options
    if (!browse || !this.authorizer?.state.need || tries >= MOST_SIGN_INS) return false
    await this.authorizer.signIn(browse, this.ended)
    return true
  }

  private async send(method: string, params: JsonText | undefined, options: CallOptions): Promise<Outcome> {
    if (!this.agreement || !this.isOpen) return this.notConnected()
    const { era } = this.agreement
    const meta = Object.fromEntries(members(this.server.client?.meta).map(([key, value]) => [key, compactJson(value)]))
    const token = options.onProgress && (member(params, '_meta', 'progressToken') ?? String(++this.progressTokens))
    if (token) meta.progressToken = token
    if (this.logLevel && this.isModern) meta[`${META}logLevel`] = quote(this.logLevel)
    const outgoing = era.dress(method, Object.keys(meta).length > 0 ? withMeta(params, meta) : params)
    const outcome = await this.dispatch(
      { ...outgoing, headers: { ...outgoing.headers, ...options.headers } },
      token,
      options,
    )
    if (outcome.status === 'result') era.learn?.(method, outcome.json)
    return outcome
  }

  private dispatch(outgoing: Outgoing, token: JsonText | undefined, options: CallOptions): Promise<Outcome> {
    const { signal, onProgress: report = () => {}, onAcknowledged, aside } = options
    const { maxSeconds } = this.server
    const request: RequestOptions = {
      timeoutMs: onAcknowledged ? Infinity : (options.timeoutMs ?? this.timeoutMs),
      maxMs: onAcknowledged || maxSeconds === undefined ? undefined : maxSeconds * 1000,
      signal,
      onAcknowledged,
      progress: token === undefined ? undefined : { token, report },
      onId: (id) => {
        if (aside) this.log.event({ event: 'aside', id, reason: aside })
        options.onId?.(id)
      },
      cancel: (requestId, reason) => {
        if (this.agreement?.era.cancelsByClosing && this.transport.kind === 'http') return true
        void this.notify('notifications/cancelled', objectText({ requestId, reason: quote(reason) }))
        return false
      },
    }
    return this.peer.request(outgoing, request)
  }

  private notConnected(): Outcome {
    return { status: 'failed', id: 'null', reason: 'closed', message: this.loss?.message ?? 'Not connected.' }
  }

  private async renew({ greeting }: Agreement): Promise<void> {
    const line = this.line()
    line.note('The server has forgotten our session (404), so starting a new one.')
    try {
      this.agreement = await initialize(line, greeting.revision)
    } catch (error) {
      this.lose({ message: messageOf(error), label: 'session lost' })
    }
  }

  private async reopen(kind: Transport['kind']): Promise<void> {
    if (this.closing || !this.makeTransport) throw new UserError('Disconnected.')
    this.loss = undefined
    this.current = this.makeTransport(kind)
    await this.current.start()
  }

  private line(): Line {
    const { client } = this.server
    const note = (message: string): void => (this.closing ? undefined : this.log.event({ event: 'note', message }))
    return {
      server: this.server,
      identity: {
        capabilities: compactJson(
          client?.capabilities ?? this.options.capabilities ?? (this.roots ? '{"roots":{}}' : '{}'),
        ),
        info: compactJson(client?.info ?? CLIENT_INFO),
      },
      timeoutMs: this.timeoutMs,
      transport: () => this.transport,
      request: (outgoing, timeoutMs, signal) =>
        this.closing || this.loss
          ? Promise.reject(new UserError('Disconnected.'))
          : this.peer.request(outgoing, { timeoutMs, signal }),
      notify: (outgoing) => this.peer.notify(outgoing),
      reopen: (kind) => this.reopen(kind),
      note,
      warn: (message) => {
        note(message)
        this.options.onWarning?.(message)
      },
    }
  }

  private wire(): Wire {
    return {
      frames: (frames) => {
        const scanned = frames.map((frame) => {
          const envelopes = envelopesOf(frame.bytes)
          this.log.frame(frame, envelopes !== undefined)
          return envelopes
        })
        frames.forEach((frame, at) => {
          this.options.onFrame?.(frame)
          if (frame.from === 'stderr' || (frame.from === 'server' && !this.peer.receive(frame, scanned[at])))
            this.options.onOutput?.(frame)
        })
      },
      event: (event) => {
        this.log.event(event)
        // Over HTTP, the exchange that breaks off names the request.
        const isLostAnswer = event.event === 'oversize' && event.from === 'server' && event.http === undefined
        if (isLostAnswer) this.peer.abandonOnly(describeEvent(event))
      },
      lost: (loss) => this.lose(loss),
    }
  }

  private lose(loss: Loss): void {
    if (this.closing) return
    this.loss = loss
    this.peer.abandonAll('closed', loss.message)
    if (!this.agreement) return
    void this.end(loss.message)
    this.options.onLost?.(loss)
  }

  private end(error: string | undefined): Promise<void> {
    return (this.closing ??= (async () => {
      this.ending.abort()
      this.interposer?.interceptor.close()
      this.peer.abandonAll('closed', error ?? 'Disconnected.')
      await this.current?.close()
      this.log.event({ event: 'close', error })
      this.log.close()
    })())
  }
}
