/** One server as one client reaches it: calls go out in the server's revision, and all that it says comes back in the client's. */
import { randomUUID } from 'node:crypto'
import { elements, type JsonText, member, numberAt, quote, stringAt, withMembers } from '@shared/json/text'
import { type ListName, LISTS } from '@shared/lists'
import { LOG_LEVELS, META, withMeta, withoutMeta } from '@shared/meta'
import { isModern } from '@shared/revisions'
import type { Server } from '@shared/server'
import type { GatewayServer } from '@shared/settings'
import { mustBeTask } from '../client/call'
import type { Connection } from '../client/connection'
import { describeOutcome, isRpcError, type RequestResult } from '../client/peer'
import { setLogLevel } from '../client/subscriptions'
import { CLIENT_INFO, type Identity } from '../protocol/era'
import { errorReply, type Reply } from '../protocol/reply'
import { capabilitiesFor, missingCapability } from '../protocol/translate/asks'
import { replyFor, URL_ELICITATION_REQUIRED } from '../protocol/translate/replies'
import type { Caller } from '../server/behaviour'
import { isAtLeast } from '../server/responder'
import { firstWait } from '../util/pace'
import { offers } from './allow-list'
import type { Host, RoutedCall } from './host'
import { OpenCalls } from './open-calls'
import { RootsRelay } from './roots'
import { Upstream, type UpstreamSetting } from './upstream'

const PER_REQUEST = ['protocolVersion', 'clientInfo', 'clientCapabilities', 'logLevel'].map((key) => META + key)
/** How often a call is sent again after its user has been to the addresses that it asked for. */
const MOST_VISITS = 3

export interface RouteOptions extends UpstreamSetting {
  prefix: string
  policy: GatewayServer
  caller: Caller
  /** The client's sessions, with the one that spoke last at the end. */
  hosts: Set<Host>
  onList(name: ListName): void
  /** What the server says outside a call, other than a log line. */
  onNotice(method: string, params: JsonText | undefined): void
  onOpen(connection: Connection): void
}

export interface Forwarding {
  /** The definition of the tool that is called. */
  tool?: JsonText
  mayRetry?: boolean
}

/** `problem` says why there is no answer of the server's. */
export type Forwarded = { reply: Reply; outcome: RequestResult } | { problem: string }

export class Route {
  readonly upstream: Upstream
  readonly prefix: string
  readonly isAllowed: (tool: string) => boolean
  private readonly calls = new OpenCalls()
  private readonly tokens = new Set<JsonText>()
  private readonly roots = new RootsRelay(() => !this.upstream.hasListed)
  /** How many of the server's requests the client has yet to answer. */
  asking = 0

  constructor(
    readonly server: Server,
    readonly options: RouteOptions,
  ) {
    const { caller, policy, hosts } = options
    this.prefix = options.prefix
    this.isAllowed = offers(server, policy.tools)
    this.upstream = new Upstream(
      { ...server, timeoutSeconds: policy.timeoutSeconds ?? server.timeoutSeconds },
      {
        ...options,
        onBehalfOf: { revision: caller.revision, identityIn: (revision) => this.identityOf(caller, revision) },
        pace: () => firstWait(hosts, (host) => host.pace()),
        onOpen: (connection) => (void this.setLogLevel(), options.onOpen(connection)),
        onRequest: (method, params, signal, about) => this.ask(method, params, signal, about),
        onNotification: (method, params, about) => this.passOn(method, params(), about),
      },
    )
  }

  /** The client's own, until the server has been reached. */
  get revision(): string {
    return this.upstream.greeting?.revision ?? this.options.caller.revision
  }

  declares(...capability: string[]): boolean {
    return !['false', undefined].includes(member(this.upstream.greeting?.capabilities, ...capability))
  }

  async forward(call: RoutedCall, params: JsonText | undefined, how: Forwarding = {}): Promise<Forwarded> {
    if (this.upstream.state.phase === 'connecting') await this.upstream.whenUp()
    const { connection } = this.upstream
    if (call.isModern && connection?.isOpen && !connection.isModern) {
      await this.roots.beforeCall(call, connection)
      await this.lowerLogLevel(call, connection)
    }
    for (let visits = 0; ; visits++) {
      const outcome = await this.send(call, params, how)
      if (outcome.status === 'failed' || (outcome.status === 'error' && !isRpcError(outcome)))
        return { problem: `${this.server.name}: ${describeOutcome(outcome)}` }
      const given = outcome.status === 'error' ? { error: outcome.json } : { result: outcome.json }
      const needsVisit = call.isModern && 'error' in given && numberAt(given.error, 'code') === URL_ELICITATION_REQUIRED
      const reply = needsVisit
        ? await this.visit(call, outcome.json, visits)
        : replyFor(call.method, given, { from: this.revision, to: call.revision }, how.tool)
      if (reply) return { reply, outcome }
    }
  }

  /** Gives the server the lowest level that any session has set. */
  async setLogLevel(): Promise<void> {
    const { connection } = this.upstream
    if (!connection?.isOpen || !this.declares('logging') || isModern(this.options.caller.revision)) return
    const set = LOG_LEVELS.find((level) => [...this.options.hosts].some((host) => host.logLevel === level))
    // An older client hears every line until it says otherwise, and a newer server says none until it is asked.
    const level = set ?? (connection.isModern ? 'debug' : undefined)
    if (level) await setLogLevel(connection, level)
  }

  private identityOf({ revision: from, capabilities: given, info = CLIENT_INFO }: Caller, to: string): Identity {
    const isRelayed = isModern(from) && !isModern(to) && member(given, 'roots') !== undefined
    const roots = isRelayed ? '{"listChanged":true}' : (member(given, 'roots') ?? (this.server.roots && '{}'))
    return { capabilities: withMembers(capabilitiesFor(given, { from, to }), { roots }), info }
  }

  private async send(
    call: RoutedCall,
    given: JsonText | undefined,
    { tool, mayRetry }: Forwarding,
  ): Promise<RequestResult> {
    const { method, meta, signal, hop } = call
    const isSameEra = isModern(this.revision) === call.isModern
    // A client that knows nothing of tasks can still use a tool that must be one.
    const needsTask =
      mustBeTask({ isModern: isModern(this.revision) }, tool) && (!isSameEra || member(given, 'task') === undefined)
    let params = given
    if (params && !isSameEra) {
      const ofOneEra = { task: undefined, requestState: undefined, inputResponses: undefined }
      params = withoutMeta(withMembers(params, ofOneEra), PER_REQUEST)
    }
    let token = meta.get('progressToken')
    // Two sessions may choose the same.
    if (token && this.tokens.has(token)) params = withMeta(params, { progressToken: (token = quote(randomUUID())) })
    if (token) this.tokens.add(token)
    this.calls.set(call, undefined)
    const isOwn = call.isModern && isSameEra && this.server.client === undefined
    const outcome = await this.upstream.call(
      method,
      params,
      {
        signal,
        hop,
        task: needsTask && '{}',
        isRelayed: isSameEra && !needsTask,
        identity: isOwn ? this.identityOf(call, call.revision) : undefined,
        onId: (id) => this.calls.set(call, id),
        onProgress: token ? (report) => call.notify('notifications/progress', report) : undefined,
      },
      mayRetry,
    )
    this.calls.delete(call)
    if (token) this.tokens.delete(token)
    return outcome
  }

  /** 2026-07-28 has no error that sends a user to an address. It asks instead. Gives nothing once the user has agreed. */
  private async visit(call: RoutedCall, error: JsonText, visits: number): Promise<Reply | undefined> {
    const [method, wanted] = ['elicitation/create', elements(member(error, 'data', 'elicitations'))]
    const missing = missingCapability(method, '{"mode":"url"}', call.capabilities)
    const refusal = (code: number, data?: JsonText): Reply => ({
      error: withMembers(error, { code: String(code), ...(data && { data }) }),
    })
    if (missing) return refusal(-32021, withMembers(member(error, 'data') ?? '{}', { requiredCapabilities: missing }))
    if (!call.canAsk || wanted.length === 0 || visits >= MOST_VISITS) return refusal(-32603)
    const answers = await Promise.all(wanted.map((params) => call.ask({ method, params, revision: this.revision })))
    const isAgreed = answers.every((reply) => 'result' in reply && stringAt(reply.result, 'action') === 'accept')
    return isAgreed ? undefined : refusal(-32603)
  }

  /** An older server has one level for all calls. Each call's own level is applied on the way back. */
  private async lowerLogLevel({ meta }: RoutedCall, connection: Connection): Promise<void> {
    const level = stringAt(meta.get(`${META}logLevel`))
    const isCovered = connection.logLevel !== undefined && isAtLeast(level, connection.logLevel)
    if (level && !isCovered && this.declares('logging')) await setLogLevel(connection, level)
  }

  private async ask(
    method: string,
    params: JsonText | undefined,
    signal: AbortSignal,
    about: JsonText | undefined,
  ): Promise<Reply | undefined> {
    const { caller, hosts } = this.options
    const call =
      method === 'roots/list'
        ? this.calls.listeners(about, ({ canAsk }) => canAsk).findLast(({ canAsk }) => canAsk)
        : await this.calls.asker(about)
    const missing = missingCapability(method, params, (call ?? caller).capabilities)
    if (missing && method === 'roots/list' && this.server.roots) return undefined
    if (missing) return errorReply(-32601, `Method not found: the client has not declared ${missing}.`)
    if (method === 'roots/list' && isModern(caller.revision)) return this.roots.answer(call, signal)
    const question = { method, params, signal, revision: this.revision }
    this.asking++
    const reply = await (call ?? [...hosts].at(-1))?.ask(question)
    this.asking--
    return reply ?? errorReply(-32603, 'The client can be asked only during a call.')
  }

  private passOn(method: string, given: JsonText | undefined, about: JsonText | undefined): void {
    const params = given && withoutMeta(given, [`${META}subscriptionId`])
    if (method !== 'notifications/message') return this.options.onNotice(method, params === '{}' ? undefined : params)
    const { hosts } = this.options
    const hears = (host: Host): boolean => hosts.size === 1 || isAtLeast(stringAt(params, 'level'), host.logLevel)
    const calls = this.calls.listeners(about, ({ isModern: isNewer, meta }) => !isNewer || meta.has(`${META}logLevel`))
    for (const call of calls) if (hears(call.host)) call.notify(method, params)
    if (calls.length === 0) for (const host of hosts) if (hears(host)) host.announce(method, params)
  }
}

export const listChanged = (name: ListName): string => `notifications/${LISTS[name].capability}/list_changed`

export const replyOf = (forwarded: Forwarded): Reply =>
  'problem' in forwarded ? errorReply(-32603, forwarded.problem) : forwarded.reply
