/** One client's view of many servers as one: each of its messages goes to the server that it belongs to. */
import { type JsonText, member, objectText, quote, stringAt, withMembers } from '@shared/json/text'
import { LIST_NAMES, type ListName, listNameOf } from '@shared/lists'
import { LOG_LEVELS } from '@shared/meta'
import { isModern } from '@shared/revisions'
import { describeOutcome, isRpcError } from '../client/peer'
import { errorReply, type Reply } from '../protocol/reply'
import { notFoundCode, replyFor } from '../protocol/translate/replies'
import { SEARCH_TOOLS } from '../search/search-tools'
import type { Caller, Greeting } from '../server/behaviour'
import { timeout } from '../transport/transport'
import type { RateLimit } from '../util/rate-limit'
import { Catalog } from './catalog'
import { greetingOf } from './greeting'
import type { Host, RoutedCall } from './host'
import { type GatewayPlan, prefixesIn } from './plan'
import { listChanged, replyOf, Route } from './route'
import { Subscriptions } from './subscriptions'
import { Tasks } from './tasks'
import { lookUp, ToolCalls } from './tool-calls'
import type { UpstreamSetting } from './upstream'

/** How long the handshake waits for slow servers. Some clients give `server/discover` 5 s. */
const GREETING_WAIT_MS = 4000
/** How long the first list waits for them. Those that come later are announced as a change. */
const START_WAIT_MS = 5000

export class Router {
  readonly hosts = new Set<Host>()
  readonly routes: Route[]
  private readonly catalog: Catalog
  private readonly tasks: Tasks
  private readonly toolCalls: ToolCalls
  private readonly subscriptions = new Subscriptions()
  private readonly greeted: Promise<unknown>
  private readonly started: Promise<unknown>
  /** The lists of which the client holds a copy that it takes for current. */
  private readonly served = new Set<ListName>()

  constructor(
    private readonly plan: GatewayPlan,
    private readonly caller: Caller,
    limit: RateLimit,
    setting: UpstreamSetting,
  ) {
    const prefixes = prefixesIn(plan)
    const routes = (this.routes = plan.servers.map((server): Route => {
      const route: Route = new Route(server, {
        ...setting,
        caller,
        hosts: this.hosts,
        prefix: prefixes.get(server.name) ?? '',
        policy: plan.settings.servers[server.name] ?? {},
        onList: (name) => this.served.has(name) && this.passOn(route, listChanged(name), undefined),
        onNotice: (method, params) => this.passOn(route, method, params),
        onOpen: (connection) => this.subscriptions.restore(route, connection),
      })
      return route
    }))
    const within = (ms: number, step: 'greeted' | 'started'): Promise<unknown> =>
      Promise.race([Promise.all(routes.map(({ upstream }) => upstream[step])), timeout(ms, undefined)])
    const started = (this.started = within(START_WAIT_MS, 'started'))
    this.greeted = within(GREETING_WAIT_MS, 'greeted')
    const [catalog, tasks] = [(this.catalog = new Catalog(routes, caller.revision)), (this.tasks = new Tasks(routes))]
    this.toolCalls = new ToolCalls({ routes, catalog, tasks, limit, started, isSearch: plan.settings.search })
  }

  async greeting(): Promise<Greeting> {
    await this.greeted
    return greetingOf(this.routes, this.caller.revision)
  }

  async handle(call: RoutedCall): Promise<Reply> {
    const { method, params, host } = call
    if (method === 'tools/call') return this.toolCalls.handle(call)
    await this.started
    const list = listNameOf(method)
    if (list) return this.list(list, params)
    const uri = stringAt(params, 'uri') ?? stringAt(params, 'ref', 'uri')
    if (method.startsWith('tasks/')) return this.tasks.handle(call)
    if (method === 'logging/setLevel') return this.setLogLevel(host, stringAt(params, 'level'))
    if (method === 'resources/subscribe') return this.subscribe(host, uri ?? '')
    if (method === 'resources/unsubscribe') return (await this.subscriptions.remove(host, uri ?? ''), { result: '{}' })
    if (uri !== undefined && (method === 'resources/read' || method === 'completion/complete'))
      return this.askOwners(uri, async (route) => replyOf(await route.forward(call, params)))
    if (method === 'prompts/get' || method === 'completion/complete') return this.toPrompt(call)
    // Only one server can be meant by a method that we do not know.
    const [only, other] = this.routes
    return only && !other ? replyOf(await only.forward(call, params)) : errorReply(-32601, 'Method not found')
  }

  /** Resolves with the resources whose servers have agreed. */
  async listen(uris: string[], signal: AbortSignal): Promise<string[]> {
    await this.started
    const end = (): void => void this.subscriptions.remove(signal)
    const replies = await Promise.all(uris.map((uri) => this.subscribe(signal, uri)))
    if (signal.aborted) end()
    else signal.addEventListener('abort', end)
    return uris.filter((_uri, at) => 'result' in (replies[at] ?? {}))
  }

  /** A client's notification is for every server of its era. Progress is for one that has asked it something. */
  notify(method: string, params: JsonText | undefined): void {
    for (const { upstream, revision, asking } of this.routes)
      if (isModern(revision) === isModern(this.caller.revision) && (method !== 'notifications/progress' || asking > 0))
        void upstream.greeted.then(() => upstream.connection?.notify(method, params))
  }

  leave(host: Host): void {
    this.hosts.delete(host)
    void this.subscriptions.remove(host)
  }

  async close(): Promise<void> {
    await Promise.all(this.routes.map(({ upstream }) => upstream.close()))
  }

  private async list(name: ListName, params: JsonText | undefined): Promise<Reply> {
    if (stringAt(params, 'cursor'))
      return errorReply(-32602, 'Invalid cursor: the gateway gives each list in one page.')
    if (name === 'tools' && this.plan.settings.search)
      return { result: objectText({ tools: `[${SEARCH_TOOLS.join(',')}]` }) }
    this.served.delete(name)
    await Promise.all(this.routes.map(({ upstream }) => upstream.current(name)))
    this.served.add(name)
    return { result: this.catalog.result(name, this.catalog.items(name)) }
  }

  private async toPrompt(call: RoutedCall): Promise<Reply> {
    const { params = '{}' } = call
    const ref = member(params, 'ref')
    const full = stringAt(ref ?? params, 'name') ?? ''
    const found = this.catalog.entries('prompts').get(full) ?? (await lookUp(this.catalog, 'prompts', full))
    if (!found) return errorReply(-32602, 'No server has a prompt of that name.')
    if ('down' in found) return errorReply(-32603, found.down)
    const name = quote(found.name)
    return replyOf(
      await found.route.forward(call, withMembers(params, ref ? { ref: withMembers(ref, { name }) } : { name })),
    )
  }

  /** A tool may link to a resource that no list has. The likeliest server's refusal stands if no other has it either. */
  private async askOwners(uri: string, ask: (route: Route) => Promise<Reply>): Promise<Reply> {
    let first: Reply | undefined
    for (const route of this.catalog.ownersOf(uri)) {
      const reply = await ask(route)
      if ('result' in reply) return reply
      first ??= reply
    }
    return first ?? this.notFound(uri)
  }

  /** Many servers agree to any address, so one that no list has is subscribed to at all of them. */
  private async subscribe(holder: object, uri: string): Promise<Reply> {
    const at = async (route: Route): Promise<Reply> => {
      const { connection } = route.upstream
      const outcome = connection && (await this.subscriptions.add(holder, uri, route, connection))
      if (outcome?.status === 'result') return { result: connection?.isModern ? '{}' : outcome.json }
      if (outcome?.status !== 'error' || !isRpcError(outcome))
        return errorReply(-32603, `${route.server.name}: ${outcome ? describeOutcome(outcome) : 'It is down.'}`)
      return replyFor(
        'resources/subscribe',
        { error: outcome.json },
        { from: route.revision, to: this.caller.revision },
      )
    }
    const replies = await Promise.all(this.catalog.ownersOf(uri).map(at))
    return replies.find((reply) => 'result' in reply) ?? replies[0] ?? this.notFound(uri)
  }

  private notFound(uri: string): Reply {
    return errorReply(notFoundCode(this.caller.revision), `No server has ${uri}.`, JSON.stringify({ uri }))
  }

  private async setLogLevel(host: Host, level: string | undefined): Promise<Reply> {
    if (!LOG_LEVELS.some((known) => known === level))
      return errorReply(-32602, `The level is one of ${LOG_LEVELS.join(', ')}.`)
    host.logLevel = level
    // One server that hangs must not hold the answer up.
    await Promise.race([
      Promise.all(this.routes.map((route) => route.setLogLevel())),
      timeout(START_WAIT_MS, undefined),
    ])
    return { result: '{}' }
  }

  private passOn(route: Route, method: string, params: JsonText | undefined): void {
    const lists = LIST_NAMES.filter((name) => listChanged(name) === method)
    for (const name of lists) this.served.delete(name)
    if (lists.includes('tools') && this.plan.settings.search) return
    const uri = method === 'notifications/resources/updated' ? (stringAt(params, 'uri') ?? '') : undefined
    const isNewer = isModern(this.caller.revision)
    if (lists.length === 0 && uri === undefined && route.revision > this.caller.revision) return
    for (const host of this.hosts)
      if (uri === undefined || isNewer || this.hosts.size === 1 || this.subscriptions.holds(host, uri))
        host.announce(method, params)
  }
}
