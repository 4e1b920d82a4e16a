/** One client's view of many servers as one: merged lists, and each call sent to the server that it belongs to. */
import { type JsonText, member, members, objectText, quote, stringAt, withMembers } from '@shared/json/text'
import { type ListName, listNameOf, LISTS } from '@shared/lists'
import { withoutBookkeeping } from '@shared/meta'
import type { Server } from '@shared/server'
import type { GatewaySettings, HealthSettings } from '@shared/settings'
import type { Connection } from '../client/connection'
import { describeOutcome, isRpcError, type RequestResult } from '../client/peer'
import { setLogLevel, subscribe, type Subscription } from '../client/subscriptions'
import type { Ask } from '../config/variables'
import { logicalParams } from '../protocol/params'
import { errorReply, type Reply } from '../protocol/reply'
import { prefixOf, SEARCH_TOOLS, searchResult, textResult } from '../search/search-tools'
import { ToolIndex } from '../search/tool-index'
import type { IncomingCall } from '../server/responder'
import { timeout } from '../transport/transport'
import { RateLimit } from '../util/rate-limit'
import { offers } from './allow-list'
import { Upstream } from './upstream'

/** How long the first list waits for slow servers. Those that come later are announced as a change. */
const START_WAIT_MS = 5000
const PASSED_CAPABILITIES = ['sampling', 'elicitation', 'roots']
/** The host stays subscribed to us, and cannot be told that a server has ended its part. */
const PERSISTENT = { isPersistent: true }

export interface GatewayPlan {
  servers: Server[]
  settings: GatewaySettings
  health: HealthSettings
  ask?: Ask
}

/** `hop` ties the call in the client's session to those in the servers'. */
export type RoutedCall = IncomingCall & { hop?: string }

interface Route {
  upstream: Upstream
  prefix: string
  /** The allowed tools by name, and the list that they were taken from. */
  tools?: { from: JsonText[]; list: JsonText[]; byName: Map<string | undefined, JsonText> }
  /** The calls that are under way, oldest first. */
  calls: Set<RoutedCall>
}

export class Router {
  /** Each of the client's sessions hears what the servers announce. */
  readonly listeners = new Set<(method: string, params: JsonText | undefined) => void>()
  readonly routes: Route[]
  private readonly index = new ToolIndex()
  private readonly limit: RateLimit
  private readonly started: Promise<unknown>
  private readonly subscriptions = new Map<string, { route: Route; held?: Subscription }>()
  private logLevel: string | undefined

  constructor(
    private readonly plan: GatewayPlan,
    client: string,
    /** The client's last call, through which it is asked when no call is under way. */
    private latest: RoutedCall,
    onState: () => void,
  ) {
    const { settings, health, ask } = plan
    const capabilities = objectText(
      Object.fromEntries(members(latest.capabilities).filter(([key]) => PASSED_CAPABILITIES.includes(key))),
    )
    this.limit = new RateLimit(settings.clients[client]?.callsPerMinute ?? settings.callsPerMinute ?? Infinity)
    this.routes = plan.servers.map((server) => {
      const timeoutSeconds = settings.servers[server.name]?.timeoutSeconds ?? server.timeoutSeconds
      const upstream = new Upstream(
        { ...server, timeoutSeconds },
        {
          client,
          capabilities,
          health,
          ask,
          breaker: settings.breaker,
          onState,
          onList: (name) =>
            (name === 'tools' && settings.search) ||
            this.announce(`notifications/${LISTS[name].capability}/list_changed`),
          onOpen: (connection) => this.restore(route, connection),
          onRequest: async (method, params, signal) => this.askClient(route, method, params, signal),
          onNotification: (method, params) => this.passOn(route, method, params()),
        },
      )
      const route: Route = { upstream, prefix: prefixOf(server.name), calls: new Set() }
      return route
    })
    this.started = Promise.race([
      Promise.all(this.routes.map(({ upstream }) => upstream.started)),
      timeout(START_WAIT_MS, undefined),
    ])
  }

  async handle(call: RoutedCall): Promise<Reply> {
    this.latest = call
    const { method } = call
    const params = logicalParams(method, call.params) ?? '{}'
    if (method === 'tools/call') return this.callTool(call, params)
    await this.started
    const list = listNameOf(method)
    if (list) return { result: objectText({ [LISTS[list].key]: `[${this.merged(list).join(',')}]` }) }

    const uri = stringAt(params, 'uri') ?? stringAt(params, 'ref', 'uri')
    if (method === 'logging/setLevel') this.setLogLevel(stringAt(params, 'level'))
    else if (method === 'resources/subscribe' || method === 'resources/unsubscribe')
      await this.subscribe(uri ?? '', method === 'resources/subscribe')
    else if (method === 'prompts/get' || method === 'resources/read' || method === 'completion/complete') {
      const [route, name] =
        uri === undefined
          ? this.split(stringAt(params, 'name') ?? stringAt(params, 'ref', 'name'))
          : [this.ownerOf(uri)]
      if (!route) return errorReply(-32602, `No server has ${uri ?? 'a prompt of that name'}.`)
      const ref = member(params, 'ref')
      const renamed =
        name === undefined ? {} : ref ? { ref: withMembers(ref, { name: quote(name) }) } : { name: quote(name) }
      return replyOf(route, await this.forward(route, call, withMembers(params, renamed)))
    } else return errorReply(-32601, 'Method not found')
    return { result: '{}' }
  }

  async subscribe(uri: string, isOn: boolean): Promise<void> {
    await this.started
    const [known, route] = [this.subscriptions.get(uri), this.ownerOf(uri)]
    if (!isOn) return void (this.subscriptions.delete(uri), await known?.held?.end())
    const { connection } = route?.upstream ?? {}
    if (!known && route && connection)
      this.subscriptions.set(uri, { route, held: await subscribe(connection, uri, PERSISTENT) })
  }

  async close(): Promise<void> {
    await Promise.all(this.routes.map(({ upstream }) => upstream.close()))
  }

  private async callTool(call: RoutedCall, given: JsonText): Promise<Reply> {
    const asked = stringAt(given, 'name')
    const { search } = this.plan.settings
    if (search && asked === 'search_tools') {
      await this.started
      const index = this.index.update(
        this.routes.map((route) => [route.upstream.server.name, this.toolsOf(route).list]),
      )
      return { result: searchResult(index, member(given, 'arguments')) }
    }
    const params =
      search && asked === 'call_tool'
        ? withMembers(given, {
            name: member(given, 'arguments', 'name'),
            arguments: member(given, 'arguments', 'arguments') ?? '{}',
          })
        : given
    const full = stringAt(params, 'name') ?? ''
    const [route, name = ''] = this.split(full)
    if (route && !this.toolsOf(route).byName.has(name)) await route.upstream.started
    const tool = route && this.toolsOf(route).byName.get(name)
    const { phase, problem } = route?.upstream.state ?? {}
    if (route && !tool && phase !== 'up')
      return { result: textResult(`${route.upstream.server.name} is down. ${problem ?? ''}`.trim(), true) }
    if (!route || !tool) return errorReply(-32602, `Unknown tool: ${full}`)

    const wait = this.limit.take(full)
    if (wait > 0)
      return {
        result: textResult(
          `Rate limit: ${full} takes ${this.limit.callsPerMinute} calls a minute. Try again in ${wait} s.`,
          true,
        ),
      }
    const { server, connection } = route.upstream
    const mayRetry =
      this.plan.settings.servers[server.name]?.trustAnnotations === true &&
      ['readOnlyHint', 'idempotentHint'].some((hint) => member(tool, 'annotations', hint) === 'true')
    const needsTask =
      tool.includes('"taskSupport"') &&
      stringAt(tool, 'execution', 'taskSupport') === 'required' &&
      !connection?.isModern
    const outcome = await this.forward(
      route,
      call,
      withMembers(params, { name: quote(name), task: needsTask ? '{}' : undefined }),
      mayRetry,
    )
    // As a result, so that the model is told and can try something else.
    return hasNoReply(outcome)
      ? { result: textResult(`${server.name}: ${describeOutcome(outcome)}`, true) }
      : replyOf(route, outcome)
  }

  private async forward(route: Route, call: RoutedCall, params: JsonText, mayRetry?: boolean): Promise<RequestResult> {
    const wantsProgress = call.params?.includes('"progressToken"')
    const onProgress = wantsProgress
      ? (report: JsonText): void => call.notify('notifications/progress', report)
      : undefined
    route.calls.add(call)
    const outcome = await route.upstream.call(
      call.method,
      params,
      { signal: call.signal, onProgress, hop: call.hop },
      mayRetry,
    )
    route.calls.delete(call)
    return outcome
  }

  private askClient(
    { calls }: Route,
    method: string,
    params: JsonText | undefined,
    signal: AbortSignal,
  ): Promise<Reply> | undefined {
    const call =
      [...calls].find((open) => open.signal === signal) ??
      [...calls].at(-1) ??
      (this.latest.isModern ? undefined : this.latest)
    return member(call?.capabilities, method.split('/')[0] ?? '')
      ? call?.ask(method, params && withoutBookkeeping(params, []))
      : undefined
  }

  private passOn({ calls }: Route, method: string, given: JsonText | undefined): void {
    const params = given && withoutBookkeeping(given, [])
    const call = [...calls].at(-1)
    if (method === 'notifications/message' && call) call.notify(method, params)
    else if (method === 'notifications/message' || method === 'notifications/resources/updated')
      this.announce(method, params)
  }

  private announce(method: string, params?: JsonText): void {
    for (const listener of this.listeners) listener(method, params)
  }

  private setLogLevel(
    level: string | undefined,
    connections = this.routes.map(({ upstream }) => upstream.connection),
  ): void {
    this.logLevel = level
    for (const connection of connections)
      if (level && connection && member(connection.greeting?.capabilities, 'logging'))
        void setLogLevel(connection, level)
  }

  private restore(route: Route, connection: Connection): void {
    this.setLogLevel(this.logLevel, [connection])
    for (const [uri, kept] of this.subscriptions)
      if (kept.route === route) void subscribe(connection, uri, PERSISTENT).then((held) => (kept.held = held))
  }

  private toolsOf(route: Route): NonNullable<Route['tools']> {
    const from = route.upstream.lists.items('tools')
    if (route.tools?.from === from) return route.tools
    const isAllowed = offers(route.upstream.server, this.plan.settings.servers[route.upstream.server.name]?.tools)
    const byName = new Map(
      from
        .map((json) => [stringAt(json, 'name'), json] as const)
        .filter(([name]) => name !== undefined && isAllowed(name)),
    )
    return (route.tools = { from, byName, list: [...byName.values()] })
  }

  private merged(list: ListName): JsonText[] {
    if (list === 'tools' && this.plan.settings.search) return SEARCH_TOOLS
    return this.routes.flatMap((route) => {
      const items = list === 'tools' ? this.toolsOf(route).list : route.upstream.lists.items(list)
      // The gateway sees a task through itself, so its client is offered none.
      const rename = (json: JsonText): JsonText =>
        withMembers(json, { name: quote(route.prefix + stringAt(json, 'name')), execution: undefined })
      return LISTS[list].id === 'name' ? items.map(rename) : items
    })
  }

  private split(name = ''): [Route?, string?] {
    const [route] = this.routes
      .filter(({ prefix }) => name.startsWith(prefix))
      .sort((a, b) => b.prefix.length - a.prefix.length)
    return route ? [route, name.slice(route.prefix.length)] : []
  }

  /** The server that lists a resource, or else the one whose addresses begin most like it. */
  private ownerOf(uri: string): Route | undefined {
    const likeness = (json: JsonText): number => {
      const known = stringAt(json, 'uri') ?? stringAt(json, 'uriTemplate') ?? ''
      let length = 0
      while (length < known.length && known[length] === uri[length]) length++
      return known === uri ? Infinity : length > uri.indexOf(':') ? length : 0
    }
    const scores = this.routes.map(({ upstream }) =>
      [...upstream.lists.items('resources'), ...upstream.lists.items('templates')].reduce(
        (best, json) => Math.max(best, likeness(json)),
        0,
      ),
    )
    return Math.max(...scores) > 0 ? this.routes[scores.indexOf(Math.max(...scores))] : undefined
  }
}

/** A host drops an error that is not JSON-RPC's, and then waits for ever. */
const hasNoReply = (outcome: RequestResult): boolean => outcome.status !== 'result' && !isRpcError(outcome)

function replyOf({ upstream }: Route, outcome: RequestResult): Reply {
  if (outcome.status === 'failed' || hasNoReply(outcome))
    return errorReply(-32603, `${upstream.server.name}: ${describeOutcome(outcome)}`)
  return outcome.status === 'error'
    ? { error: outcome.json }
    : { result: withoutBookkeeping(outcome.json, ['resultType']) }
}
