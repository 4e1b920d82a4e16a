/** One client's view of many servers as one: each of its messages goes to the server that it belongs to. */
import { addAbortListener } from 'node:events'
import { type JsonText, member, objectText, quote, stringAt, withMembers } from '@shared/json/text'
import { LIST_NAMES, type ListName, listNameOf, LISTS } from '@shared/lists'
import { LOG_LEVELS } from '@shared/meta'
import { isModern } from '@shared/revisions'
import { changeNotice } from '../protocol/list-changes'
import { errorReply, type Reply } from '../protocol/reply'
import { notFoundCode } from '../protocol/translate/replies'
import { prefixesOf, SEARCH_TOOLS } from '../search/search-tools'
import type { Caller, Greeting } from '../server/behaviour'
import { timeout } from '../transport/transport'
import { Catalog } from './catalog'
import { greetingOf } from './greeting'
import type { Client, Host, RoutedCall } from './plan'
import { Route } from './route'
import { Tasks } from './tasks'
import { ToolCalls } from './tool-calls'

/** How long the handshake waits for slow servers. Some clients give `server/discover` 5 s. */
const GREETING_WAIT_MS = 4000
/** How long the first list waits for them. Those that come later are announced as a change. */
const START_WAIT_MS = 5000

const listChanged = (name: ListName): string => changeNotice(LISTS[name].capability)

export class Router {
  readonly hosts = new Set<Host>()
  readonly routes: Route[]
  private readonly catalog: Catalog
  private readonly tasks: Tasks
  private readonly toolCalls: ToolCalls
  private readonly greeted: Promise<unknown>
  private readonly started: Promise<unknown>
  /** The lists of which the client holds a copy that it takes for current. */
  private readonly served = new Set<ListName>()

  constructor(
    private readonly client: Client,
    readonly caller: Caller,
  ) {
    const { servers, settings } = client.plan
    const prefixes = prefixesOf(servers.map(({ name }) => name))
    this.routes = servers.map((server) => {
      const route: Route = new Route(server, client, {
        caller,
        hosts: this.hosts,
        prefix: settings.servers[server.name]?.keepNames ? '' : (prefixes.get(server.name) ?? ''),
        onListChange: (name) => this.served.has(name) && this.passOn(route, listChanged(name), undefined),
        onNotice: (method, params) => this.passOn(route, method, params),
      })
      return route
    })
    this.started = this.waitForAll(({ upstream }) => upstream.started)
    this.greeted = this.waitForAll(({ upstream }) => upstream.greeted, GREETING_WAIT_MS)
    this.catalog = new Catalog(this.routes, caller.revision)
    this.tasks = new Tasks(this.routes)
    this.toolCalls = new ToolCalls(client, this.catalog, this.tasks, this.started)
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
    if (method === 'resources/unsubscribe') {
      await Promise.all(this.routes.map(({ subscriptions }) => subscriptions.remove(host, uri ?? '')))
      return { result: '{}' }
    }
    if (uri !== undefined && (method === 'resources/read' || method === 'completion/complete'))
      return this.toResource(call, uri)
    if (method === 'prompts/get' || method === 'completion/complete') return this.toPrompt(call)
    // Only one server can be meant by a method that we do not know.
    const [only, other] = this.routes
    return only && !other ? (await only.forward(call, params)).reply : errorReply(-32601, 'Method not found')
  }

  /** Resolves with the resources whose servers have agreed. */
  async listen(uris: string[], signal: AbortSignal): Promise<string[]> {
    await this.started
    const replies = await Promise.all(uris.map((uri) => this.subscribe(signal, uri)))
    addAbortListener(signal, () => this.endSubscriptions(signal))
    return uris.filter((_uri, at) => 'result' in (replies[at] ?? {}))
  }

  /** A client's notification is for every server of its era. Progress is for one that has asked it something. */
  notify(method: string, params: JsonText | undefined): void {
    for (const { upstream, revision, asking } of this.routes)
      if (isModern(revision) === isModern(this.caller.revision) && (method !== 'notifications/progress' || asking > 0))
        void upstream.greeted.then(() => upstream.connection.notify(method, params))
  }

  leave(host: Host): void {
    this.hosts.delete(host)
    this.endSubscriptions(host)
  }

  async close(): Promise<void> {
    await Promise.all(this.routes.map(({ upstream }) => upstream.close()))
  }

  /** One server that hangs must not hold the others up, so the wait has a limit. */
  private waitForAll(work: (route: Route) => Promise<void>, ms = START_WAIT_MS): Promise<unknown> {
    return Promise.race([Promise.all(this.routes.map(work)), timeout(ms, undefined)])
  }

  private endSubscriptions(holder: object): void {
    for (const { subscriptions } of this.routes) subscriptions.removeAll(holder)
  }

  private async list(name: ListName, params: JsonText | undefined): Promise<Reply> {
    if (stringAt(params, 'cursor'))
      return errorReply(-32602, 'Invalid cursor: the gateway gives each list in one page.')
    if (name === 'tools' && this.client.plan.settings.search)
      return { result: objectText({ tools: `[${SEARCH_TOOLS.join(',')}]` }) }
    this.served.delete(name)
    await Promise.all(this.routes.map(({ upstream }) => upstream.current(name)))
    this.served.add(name)
    return { result: this.catalog.result(name) }
  }

  private async toPrompt(call: RoutedCall): Promise<Reply> {
    const { params = '{}' } = call
    const ref = member(params, 'ref')
    const full = stringAt(ref ?? params, 'name') ?? ''
    const found = await this.catalog.find('prompts', full)
    if (!found) return errorReply(-32602, 'No server has a prompt of that name.')
    if ('down' in found) return errorReply(-32603, found.down)
    const name = quote(found.name)
    const renamed = withMembers(params, ref ? { ref: withMembers(ref, { name }) } : { name })
    return (await found.route.forward(call, renamed)).reply
  }

  /** A tool may link to a resource that no list has. The likeliest server's refusal stands if no other has it either. */
  private async toResource(call: RoutedCall, uri: string): Promise<Reply> {
    let first: Reply | undefined
    for (const route of this.catalog.ownersOf(uri)) {
      const { reply } = await route.forward(call, call.params)
      if ('result' in reply) return reply
      first ??= reply
    }
    return first ?? this.notFound(uri)
  }

  /** Many servers agree to any address, so one that no list has is subscribed to at all of them. */
  private async subscribe(holder: object, uri: string): Promise<Reply> {
    const subscribeAt = async (route: Route): Promise<Reply> => {
      const outcome = await route.subscriptions.add(holder, uri)
      if (outcome.status === 'result') return { result: isModern(route.revision) ? '{}' : outcome.json }
      return route.translated('resources/subscribe', this.caller.revision, outcome).reply
    }
    const replies = await Promise.all(this.catalog.ownersOf(uri).map(subscribeAt))
    return replies.find((reply) => 'result' in reply) ?? replies[0] ?? this.notFound(uri)
  }

  private notFound(uri: string): Reply {
    return errorReply(notFoundCode(this.caller.revision), `No server has ${uri}.`, JSON.stringify({ uri }))
  }

  private async setLogLevel(host: Host, level: string | undefined): Promise<Reply> {
    if (!LOG_LEVELS.some((known) => known === level))
      return errorReply(-32602, `The level is one of ${LOG_LEVELS.join(', ')}.`)
    host.logLevel = level
    await this.waitForAll((route) => route.setLogLevel())
    return { result: '{}' }
  }

  private passOn(route: Route, method: string, params: JsonText | undefined): void {
    const lists = LIST_NAMES.filter((name) => listChanged(name) === method)
    for (const name of lists) this.served.delete(name)
    if (lists.includes('tools') && this.client.plan.settings.search) return
    const uri = method === 'notifications/resources/updated' ? (stringAt(params, 'uri') ?? '') : undefined
    const isNewer = isModern(this.caller.revision)
    if (lists.length === 0 && uri === undefined && route.revision > this.caller.revision) return
    for (const host of this.hosts)
      if (uri === undefined || isNewer || this.hosts.size === 1 || route.subscriptions.holds(host, uri))
        host.responder.announce(method, params)
  }
}
