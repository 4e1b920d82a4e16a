import { envelopesOf } from '@shared/envelope'
import { messageOf, UserError } from '@shared/errors'
import type { AbandonReason, Quirk } from '@shared/frame'
import { compactJson } from '@shared/json/format'
import { type JsonText, member, members, objectText, quote } from '@shared/json/text'
import { META, metaAt, withMeta } from '@shared/meta'
import { MODERN_REVISION } from '@shared/revisions'
import { DEFAULT_TIMEOUT_SECONDS, type Server } from '@shared/server'
import type { Exchange } from '../protocol/call'
import type { Outgoing, ServerInfo } from '../protocol/era'
import { requestText } from '../protocol/messages'
import { errorReply, type Reply } from '../protocol/reply'
import { secretsOf } from '../secrets/mask'
import type { SessionWriter } from '../session/writer'
import { StdioTransport } from '../transport/stdio'
import { type Loss, type Transport, Unreachable, type Wire } from '../transport/transport'
import { ConnectFailure } from './connect-failure'
import { DebuggerWatch } from './debugger'
import { ListCache } from './list-cache'
import { LiveDiagnosis } from './live-diagnosis'
import { logLine } from './log-line'
import { type Agreement, initialize, negotiate } from './negotiate'
import type { Authorizer } from './oauth/authorizer'
import type { CallOptions, ConnectionOptions, Interception, ServerStore } from './options'
import { isRefusal, Peer, type RequestResult } from './peer'
import { recordingWire } from './recording-wire'
import { SessionSettings } from './session-settings'
import { subscribe } from './subscriptions'

/** A server that refuses each new token is not asked for ever. */
const MOST_SIGN_INS = 2

/** One MCP connection, from launch to close, and the session that records it. It is used once. */
export class Connection {
  /** Why the server went away, if it did. */
  loss: Loss | undefined
  /** The level that `setLogLevel` last asked for. On 2026-07-28 each request carries it. */
  logLevel: string | undefined
  roots: Server['roots']
  authorizer: Authorizer | undefined
  readonly lists: ListCache
  readonly settings: SessionSettings
  readonly peer: Peer
  readonly diagnosis: LiveDiagnosis
  readonly timeoutMs: number
  readonly startupMs: number
  private readonly debugger = new DebuggerWatch((state) => this.options.onDebugger?.(state))
  private current: Transport | undefined
  private makeTransport: ((kind: Transport['kind']) => Transport) | undefined
  private intercepted: Interception | undefined
  private agreement: Agreement | undefined
  private renewal: Promise<void> | undefined
  private closing: Promise<void> | undefined
  private lossDiagnosed: Promise<void> | undefined
  private progressTokens = 0
  private readonly ending = new AbortController()
  /** Aborts when the connection begins to close, for whatever reason. */
  readonly ended: AbortSignal = this.ending.signal

  constructor(
    readonly server: Server,
    readonly session: SessionWriter,
    private readonly store: ServerStore,
    readonly options: ConnectionOptions & { lists?: ListCache; settings?: SessionSettings } = {},
  ) {
    this.settings = options.settings ?? new SessionSettings()
    this.logLevel = this.settings.logLevel
    this.lists = options.lists ?? new ListCache()
    this.lists.attach(this)
    this.timeoutMs = (server.timeoutSeconds ?? DEFAULT_TIMEOUT_SECONDS) * 1000
    this.startupMs = server.startupSeconds === undefined ? this.timeoutMs : server.startupSeconds * 1000
    this.roots = server.roots
    this.diagnosis = new LiveDiagnosis(server, session.masker)
    this.peer = new Peer({
      firstId: options.firstId,
      onMessage: (frame, envelope, placement) => this.diagnosis.message(frame, envelope, placement),
      onEvent: (event, exchanges, t) => this.diagnosis.event(event, exchanges, t),
      transport: () => this.transport,
      isHeld: () => this.isHeld,
      write: (event) => session.event(event),
      headers: () => this.agreement?.era.headers() ?? {},
      onNotification: (method, params, about) => {
        this.lists.takeNotification(method)
        if (method === 'notifications/message') options.onLog?.(logLine(params(), session.masker))
        options.onNotification?.(method, params, about)
      },
      onRequest: (method, params, signal, about) => this.answer(method, params, signal, about),
      onOutcome: options.onOutcome,
    })
  }

  get transport(): Transport {
    if (!this.current) throw new Error('The connection has not been opened.')
    return this.current
  }

  get greeting(): ServerInfo | undefined {
    return this.agreement?.greeting
  }

  get isModern(): boolean {
    return this.greeting?.revision === MODERN_REVISION
  }

  get isOpen(): boolean {
    return this.agreement !== undefined && this.closing === undefined
  }

  /** A breakpoint, a debugger or a slow reader is what holds things up, and not the server. */
  private get isHeld(): boolean {
    const { debug, pace } = this.options
    return Boolean(this.intercepted?.isHolding || debug || this.debugger.mayHold || pace?.())
  }

  /** Rejects with a ConnectFailure, having closed everything. */
  async open(): Promise<ServerInfo> {
    const waiting = (): Exchange | undefined => (this.isHeld ? undefined : this.peer.calls.underWay.at(-1))
    const stopWatching = this.diagnosis.watchStart(waiting, this.options.onSlowStart)
    try {
      const { server: resolved, secrets } = await this.store.resolve(this.server)
      this.session.masker.learn([...secretsOf(resolved), ...secrets])
      const wire = recordingWire(this, this.debugger, (loss) => this.lose(loss))
      this.intercepted = this.options.interpose?.(wire)
      this.makeTransport = await this.makerFor(resolved, this.intercepted?.wire ?? wire)
      const agreement = await this.agree(resolved.transport === 'auto' ? 'http' : resolved.transport)
      if (this.closing || this.loss) throw new UserError('Disconnected.')
      this.agreement = agreement
      this.authorizer?.accepted()
      void this.restoreSettings()
      return agreement.greeting
    } catch (error) {
      const { label = 'failed', fingerprint } = error instanceof Unreachable ? error : {}
      const loss: Loss = this.loss ?? { message: this.session.masker.text(messageOf(error)), label, fingerprint }
      const isStopped = this.closing !== undefined
      if (!isStopped) for (const event of await this.diagnosis.surroundings()) this.peer.record(event)
      await this.close(false, loss.message)
      // What a server says as it is being closed is evidence too.
      if (!isStopped) await this.diagnoseLoss('start', loss)
      throw new ConnectFailure(loss, this.current !== undefined && !(error instanceof Unreachable))
    } finally {
      stopWatching()
    }
  }

  /** Sends a request in this connection's revision. Never rejects. */
  async request(method: string, params?: JsonText, options: CallOptions = {}): Promise<RequestResult> {
    const outcome = await this.sendPastRefusals(method, params, options)
    if (outcome.status === 'failed' && outcome.reason === 'closed') {
      await this.lossDiagnosed
      outcome.diagnosis = this.loss?.diagnosis
    } else if (outcome.status !== 'result') await this.diagnosis.explain(outcome)
    return outcome
  }

  /** Sends a request again after a sign-in, or in a new session. */
  private async sendPastRefusals(
    method: string,
    params: JsonText | undefined,
    options: CallOptions,
  ): Promise<RequestResult> {
    if (this.renewal) await this.renewal
    const agreement = this.agreement
    let outcome = await this.send(method, params, options)
    try {
      for (let tries = 0; isRefusal(outcome) && (await this.signIn(tries)); tries++)
        outcome = await this.send(method, params, options)
    } catch (error) {
      return { status: 'failed', id: outcome.id, reason: 'undelivered', message: messageOf(error) }
    }
    if (outcome.httpStatus !== 404 || !agreement) return outcome
    if (agreement === this.agreement) this.renewSession()
    await this.renewal
    return agreement === this.agreement ? outcome : this.send(method, params, options)
  }

  async notify(method: string, params?: JsonText): Promise<void> {
    if (this.agreement && this.isOpen) await this.peer.notify(this.agreement.era.prepare(method, params))
  }

  /** Sends any text as it is. If it is one request, resolves with how that ended. */
  async sendVerbatim(text: string, options: CallOptions = {}): Promise<RequestResult | undefined> {
    if (!this.agreement || !this.isOpen) return this.notConnected()
    const [message, ...others] = envelopesOf(Buffer.from(text)) ?? []
    const method = others.length === 0 ? message?.method : undefined
    const { era } = this.agreement
    const params = member(text, 'params')
    const headers = method === undefined ? era.headers() : era.prepare(method, params).headers
    if (message?.id && method !== undefined)
      return this.dispatch({ method, headers, verbatim: { id: message.id, text } }, options)
    await this.peer.post(text, headers)
    return undefined
  }

  /** A whole request as this connection would send it, with an id that it will not use itself. */
  draft(method: string, params: JsonText | undefined): JsonText {
    const id = method.startsWith('notifications/') ? undefined : this.peer.freshId()
    return requestText(id, method, this.agreement?.era.prepare(method, params).params ?? params)
  }

  /** The HTTP headers that this revision wants with such a request. */
  headersFor(method: string, params: JsonText | undefined): Record<string, string> {
    return { ...this.agreement?.era.prepare(method, params).headers, ...this.current?.sessionHeaders?.() }
  }

  /** Whether this request's headers depend on a tool that has not been listed yet. */
  lacksDefinition(method: string, params: JsonText | undefined): boolean {
    return this.current?.kind === 'http' && this.agreement?.era.lacksDefinition?.(method, params) === true
  }

  /** Puts a remark of the client's in the session. */
  note(message: string, quirk?: Quirk): void {
    if (!this.closing) this.peer.record({ event: 'note', message, quirk })
  }

  /** Puts a remark in the session, and tells the user. */
  warn(message: string): void {
    this.note(message)
    this.options.onWarning?.(message)
  }

  /** Answers what the server asks, whether as a request of its own or inside a result. */
  async answer(method: string, params: JsonText | undefined, signal: AbortSignal, about?: JsonText): Promise<Reply> {
    if (method === 'ping') return { result: '{}' }
    const reply = await this.options.onRequest?.(method, params, signal, about)
    if (reply) return reply
    if (method === 'roots/list') return { result: JSON.stringify({ roots: this.roots ?? [] }) }
    return errorReply(-32601, 'Method not found')
  }

  /** Gives up a call that waits for us: for its next round, or to ask for its task again. */
  abandon({ id, exchange }: RequestResult, reason: AbandonReason, message: string): RequestResult {
    this.peer.record({ event: 'abandoned', id, reason, message })
    return { status: 'failed', id, exchange, reason, message }
  }

  /** Works at any moment, also during `open`. Resolves when no process of the server is left. */
  close(isHurried = false, error?: string): Promise<void> {
    this.closing ??= this.shutDown(error, isHurried)
    return this.closing
  }

  /** HTTP, TLS and OAuth take long to load, and a stdio server needs none of them. */
  private async makerFor(server: Server, wire: Wire): Promise<(kind: Transport['kind']) => Transport> {
    if (server.transport === 'stdio') return () => new StdioTransport(server, wire)
    const [oauth, { transportMaker }] = await Promise.all([import('./oauth/authorizer'), import('../transport/make')])
    const record = { event: this.peer.record.bind(this.peer), masker: this.session.masker }
    if (oauth.usesOAuth(server))
      this.authorizer = new oauth.Authorizer(server, record, this.store.secrets, this.options.onAuth)
    return transportMaker(server, wire, this.startupMs, this.authorizer)
  }

  private async agree(kind: Transport['kind']): Promise<Agreement> {
    for (let tries = 0; ; tries++) {
      try {
        await this.reopen(kind)
        return await (this.options.negotiate?.() ?? negotiate(this))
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

  private async send(method: string, params: JsonText | undefined, options: CallOptions): Promise<RequestResult> {
    if (!this.agreement || !this.isOpen) return this.notConnected()
    const { era } = this.agreement
    const meta = Object.fromEntries(members(this.server.client?.meta).map(([key, value]) => [key, compactJson(value)]))
    const token = options.onProgress && (metaAt(params, 'progressToken') ?? String(++this.progressTokens))
    if (token) meta.progressToken = token
    if (this.logLevel && this.isModern) meta[`${META}logLevel`] = quote(this.logLevel)
    const paramsWithMeta = Object.keys(meta).length > 0 ? withMeta(params, meta) : params
    const outgoing = era.prepare(method, paramsWithMeta, options.identity)
    if (options.headers) outgoing.headers = { ...outgoing.headers, ...options.headers }
    const outcome = await this.dispatch(outgoing, options)
    if (outcome.status !== 'result') return outcome
    era.learn?.(method, outcome.json)
    this.settings.learn(method, params)
    return outcome
  }

  private dispatch(outgoing: Outgoing, options: CallOptions): Promise<RequestResult> {
    const { maxSeconds } = this.server
    const isStream = options.onAcknowledged !== undefined
    return this.peer.request(outgoing, {
      ...options,
      timeoutMs: isStream ? Infinity : (options.timeoutMs ?? this.timeoutMs),
      maxMs: isStream ? undefined : (options.maxMs ?? (maxSeconds && maxSeconds * 1000)),
      cancel: (requestId, reason) => {
        if (this.agreement?.era.cancelsByClosing && this.transport.kind === 'http') return true
        void this.notify('notifications/cancelled', objectText({ requestId, reason: quote(reason) }))
        return false
      },
    })
  }

  private notConnected(): RequestResult {
    return { status: 'failed', id: 'null', reason: 'closed', message: this.loss?.message ?? 'Not connected.' }
  }

  renewSession(): void {
    if (this.agreement && this.isOpen && this.transport.forgetSession?.()) this.renewal = this.renew(this.agreement)
  }

  private async renew({ greeting }: Agreement): Promise<void> {
    this.note('The server has forgotten our session (404), so starting a new one.')
    try {
      this.agreement = await initialize(this, greeting.revision)
    } catch (error) {
      return this.lose({ message: messageOf(error), label: 'session lost' })
    }
    await this.restoreSettings('To set again what the lost session held.')
  }

  /** After a restart there is no `aside`: the session file is a new one, and a replay of it needs these requests. */
  private restoreSettings(aside?: string): Promise<void> {
    return this.settings.restore({
      request: (method, params) => this.send(method, params, { aside }),
      listenTo: this.isModern ? async (uri) => (await subscribe(this, uri)).outcome : undefined,
      warn: (message) => this.isOpen && this.warn(message),
    })
  }

  /** Starts a transport in place of the present one. */
  async reopen(kind: Transport['kind']): Promise<void> {
    if (this.closing || !this.makeTransport) throw new UserError('Disconnected.')
    this.loss = undefined
    const transport = this.makeTransport(kind)
    this.current = this.intercepted?.around(transport) ?? transport
    await this.current.start()
  }

  private lose(loss: Loss): void {
    if (this.closing) return
    this.loss = loss
    this.peer.abandonAll('closed', loss.message)
    if (!this.agreement) return
    this.lossDiagnosed = this.diagnoseLoss('crash', loss).finally(() => this.options.onLost?.(loss))
    void this.close(false, loss.message)
  }

  private async diagnoseLoss(kind: 'start' | 'crash', loss: Loss): Promise<void> {
    loss.diagnosis = (await this.diagnosis.of(kind, loss.message)).diagnosis
  }

  private async shutDown(error: string | undefined, isHurried: boolean): Promise<void> {
    this.ending.abort()
    this.intercepted?.close()
    this.peer.abandonAll('closed', error ?? 'Disconnected.')
    await this.current?.close(isHurried)
    this.peer.record({ event: 'close', error })
    this.session.close()
    await this.lossDiagnosed
  }
}
