/** One server as one client reaches it: calls go out in the server's revision, and all that it says comes back in the client's. */
import { randomUUID } from 'node:crypto'
import { elements, type JsonText, member, numberAt, quote, stringAt, withMembers } from '@shared/json/text'
import type { ListName } from '@shared/lists'
import { LOG_LEVELS, META, withMeta, withoutMeta } from '@shared/meta'
import { isModern } from '@shared/revisions'
import type { Server } from '@shared/server'
import type { GatewayServer } from '@shared/settings'
import { mustBeTask } from '../client/call'
import { describeOutcome, isRpcError, type RequestResult } from '../client/peer'
import { setLogLevel } from '../client/subscriptions'
import { CLIENT_INFO, type Identity } from '../protocol/era'
import { errorReply, type Reply } from '../protocol/reply'
import { capabilitiesFor, missingCapability } from '../protocol/translate/asks'
import { replyFor, URL_ELICITATION_REQUIRED } from '../protocol/translate/replies'
import { paramsAcrossEras } from '../protocol/translate/requests'
import type { Caller } from '../server/behaviour'
import { isAtLeast } from '../server/responder'
import { firstWait } from '../util/pace'
import { offers } from '../config/allow-list'
import { OpenCalls } from './open-calls'
import type { Client, Host, RoutedCall } from './plan'
import { RootsRelay } from './roots'
import { Subscriptions } from './subscriptions'
import { Upstream } from './upstream'

/** How often a call is sent again after its user has been to the addresses that it asked for. */
const MOST_VISITS = 3

interface RouteOptions {
  prefix: string
  caller: Caller
  /** The client's sessions, oldest first. */
  hosts: Set<Host>
  onListChange(name: ListName): void
  /** What the server says outside a call, other than a log line. */
  onNotice(method: string, params: JsonText | undefined): void
}

interface Forwarding {
  /** The definition of the tool that is called. */
  tool?: JsonText
  mayRetry?: boolean
}

/** `problem` is set when the server gave no answer in JSON-RPC. The reply is then an error that says the same. */
export type Forwarded = { outcome: RequestResult; reply: Reply; problem?: string }

export class Route {
  readonly upstream: Upstream
  readonly prefix: string
  readonly policy: GatewayServer
  readonly isAllowed: (tool: string) => boolean
  readonly subscriptions: Subscriptions
  private readonly calls = new OpenCalls()
  private readonly progressTokens = new Set<JsonText>()
  private readonly roots = new RootsRelay(() => !this.upstream.hasListed)
  /** How many of the server's requests the client has yet to answer. */
  asking = 0

  constructor(
    readonly server: Server,
    client: Client,
    private readonly options: RouteOptions,
  ) {
    const { caller, hosts, onListChange } = options
    this.prefix = options.prefix
    this.policy = client.plan.settings.servers[server.name] ?? {}
    this.isAllowed = offers(server, this.policy.tools)
    const timeoutSeconds = this.policy.timeoutSeconds ?? server.timeoutSeconds
    this.upstream = new Upstream({ ...server, timeoutSeconds }, client, {
      onListChange,
      onBehalfOf: { revision: caller.revision, identityIn: (revision) => this.identityOf(caller, revision) },
      pace: () => firstWait(hosts, (host) => host.pace()),
      onRequest: (method, params, signal, about) => this.ask(method, params, signal, about),
      onNotification: (method, params, about) => this.passOn(method, params(), about),
    })
    this.subscriptions = new Subscriptions(this.upstream)
  }

  /** The server's revision, or the client's until the server has been reached. */
  get revision(): string {
    return this.upstream.greeting?.revision ?? this.options.caller.revision
  }

  declares(...capability: string[]): boolean {
    return !['false', undefined].includes(member(this.upstream.greeting?.capabilities, ...capability))
  }

  async forward(call: RoutedCall, params: JsonText | undefined, how: Forwarding = {}): Promise<Forwarded> {
    if (this.upstream.state.phase === 'connecting') await this.upstream.whenUp()
    const { connection } = this.upstream
    if (call.isModern && connection.isOpen && !connection.isModern) await this.roots.beforeCall(call, connection)
    const level = call.isModern ? this.levelForCall(call) : this.levelForSessions()
    const setting = level !== undefined && level !== connection.logLevel && this.setLogLevel(level)
    // A newer server's level is set at once, and a wait would let the next call overtake this one.
    if (setting && !connection.isModern) await setting
    for (let visits = 0; ; visits++) {
      const forwarded = this.translated(call.method, call.revision, await this.send(call, params, how), how.tool)
      const { reply } = forwarded
      const needsVisit = call.isModern && 'error' in reply && numberAt(reply.error, 'code') === URL_ELICITATION_REQUIRED
      const final = needsVisit ? await this.askToVisit(call, reply.error, visits) : reply
      if (final) return { ...forwarded, reply: final }
    }
  }

  /** Gives the server's answer in the client's revision. */
  translated(method: string, to: string, outcome: RequestResult, tool?: JsonText): Forwarded {
    if (outcome.status === 'failed' || (outcome.status === 'error' && !isRpcError(outcome))) {
      const problem = `${this.server.name}: ${describeOutcome(outcome)}`
      return { outcome, reply: errorReply(-32603, problem), problem }
    }
    const given = outcome.status === 'error' ? { error: outcome.json } : { result: outcome.json }
    return { outcome, reply: replyFor(method, given, { from: this.revision, to }, tool) }
  }

  async setLogLevel(level = this.levelForSessions()): Promise<void> {
    const { connection } = this.upstream
    if (level && connection.isOpen && this.declares('logging')) await setLogLevel(connection, level)
  }

  /** For an older client, the server logs at the lowest level that any of its sessions has set. */
  private levelForSessions(): string | undefined {
    const lowest = LOG_LEVELS.find((level) => [...this.options.hosts].some((host) => host.logLevel === level))
    // An older client hears every line until it says otherwise, and a newer server says none until it is asked.
    return lowest ?? (this.upstream.connection.isModern ? 'debug' : undefined)
  }

  /** An older server has one level for all calls, so it is only ever lowered. A call's own applies on the way back. */
  private levelForCall({ meta }: RoutedCall): string | undefined {
    const { isModern: isNewer, logLevel } = this.upstream.connection
    const level = stringAt(meta.get(`${META}logLevel`))
    return isNewer || (logLevel !== undefined && isAtLeast(level, logLevel)) ? undefined : level
  }

  private identityOf({ revision: from, capabilities: given, info = CLIENT_INFO }: Caller, to: string): Identity {
    const isRelayed = isModern(from) && !isModern(to) && member(given, 'roots') !== undefined
    const roots = isRelayed ? '{"listChanged":true}' : (member(given, 'roots') ?? (this.server.roots && '{}'))
    return { capabilities: withMembers(capabilitiesFor(given, { from, to }), { roots }), info }
  }

  /** Gives the answer as the server wrote it. */
  async send(call: RoutedCall, given: JsonText | undefined, how: Forwarding = {}): Promise<RequestResult> {
    const isSameEra = isModern(this.revision) === call.isModern
    // A client that knows nothing of tasks can still use a tool that must be one.
    const needsTask =
      mustBeTask({ isModern: isModern(this.revision) }, how.tool) && (!isSameEra || member(given, 'task') === undefined)
    let params = given && !isSameEra ? paramsAcrossEras(given) : given
    let token = call.meta.get('progressToken')
    // Two sessions may choose the same token.
    if (token && this.progressTokens.has(token)) {
      token = quote(randomUUID())
      params = withMeta(params, { progressToken: token })
    }
    if (token) this.progressTokens.add(token)
    this.calls.set(call, undefined)
    const speaksAsCaller = call.isModern && isSameEra && this.server.client === undefined
    const outcome = await this.upstream.call(call.method, params, {
      signal: call.signal,
      hop: call.hop,
      task: needsTask && '{}',
      isRelayed: isSameEra && !needsTask,
      mayRetry: how.mayRetry,
      identity: speaksAsCaller ? this.identityOf(call, call.revision) : undefined,
      onId: (id) => this.calls.set(call, id),
      onProgress: token ? (report) => call.notify('notifications/progress', report) : undefined,
    })
    this.calls.delete(call)
    if (token) this.progressTokens.delete(token)
    return outcome
  }

  /** 2026-07-28 has no error that sends a user to an address, so the user is asked. Gives nothing once they agree. */
  private async askToVisit(call: RoutedCall, error: JsonText, visits: number): Promise<Reply | undefined> {
    const method = 'elicitation/create'
    const wanted = elements(member(error, 'data', 'elicitations'))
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
    const reply = await (call ?? [...hosts].at(-1)?.responder)?.ask(question)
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
    if (calls.length === 0) for (const host of hosts) if (hears(host)) host.responder.announce(method, params)
  }
}
