import { randomBytes } from 'node:crypto'
import { UserError } from '@shared/errors'
import type { GatewayState } from '@shared/hub'
import { member } from '@shared/json/text'
import { isModern } from '@shared/revisions'
import { fill } from '@shared/variables'
import { CallFigures } from '../client/figures'
import { bears, digestOf } from '../server/bearer'
import type { Caller } from '../server/behaviour'
import { serveOnHttp } from '../server/http'
import type { ClientLink, Service } from '../server/service'
import type { Listener } from '../transport/loopback'
import { IdleExpiry } from '../util/idle'
import { RateLimit } from '../util/rate-limit'
import { ClientSession } from './client-session'
import type { Host } from './host'
import type { GatewayPlan } from './plan'
import { Router } from './router'
import type { Upstream } from './upstream'

/** Sets of connections that no session uses. They are kept, so that a client that comes back need not wait for them. */
const MOST_UNUSED = 8

export const newToken = (): string => randomBytes(24).toString('base64url')

/** Offers many servers as one. Each client has its own connections to them, and both sides are recorded. */
export class Gateway {
  /** With the key by which sessions share each. One that has none is a single session's. */
  private readonly routers = new Map<Router, string | undefined>()
  private readonly unused = new IdleExpiry<Router>(MOST_UNUSED, (router) => this.retire(router))
  private readonly closing = new Set<Promise<unknown>>()
  private readonly sessions = new Set<string>()
  /** By client. They outlast its connections. */
  private readonly accounts = new Map<string, { limit: RateLimit; figures: Map<string, CallFigures> }>()
  private listener: Listener | undefined
  private readonly id = randomBytes(6).toString('base64url')
  private calls = 0

  constructor(
    private readonly plan: GatewayPlan,
    private readonly onChange: (state: GatewayState) => void = () => {},
  ) {}

  get upstreams(): Upstream[] {
    return [...this.routers.keys()].flatMap(({ routes }) => routes.map(({ upstream }) => upstream))
  }

  get state(): GatewayState {
    return {
      url: this.listener?.url,
      upstreams: this.upstreams.map(({ state }) => state),
      sessions: [...this.sessions],
    }
  }

  async listen(port: number): Promise<string> {
    const digests = Object.entries(this.plan.settings.clients).map(([name, { token = '', tokenSha256 }]) => {
      const filled = fill(token, (variable, fallback) => process.env[variable.replace(/^env:/, '')] ?? fallback ?? '')
      if (!tokenSha256 && !filled)
        throw new UserError(`The client "${name}" has no token${token && `: ${token} is not set`}.`)
      return [name, tokenSha256 ?? digestOf(filled)] as const
    })
    if (digests.length === 0) throw new UserError('Over HTTP each client needs a token. Add a client first.')
    this.listener = await serveOnHttp(port, {
      identify: (request) => digests.find(([, digest]) => bears(request, digest))?.[0],
      makeService: (link, client) => this.serve(link, client),
    })
    this.onChange(this.state)
    return this.listener.url
  }

  serve(link: ClientLink, client: string): Service {
    const session: ClientSession = new ClientSession(link, {
      client,
      breakpoints: this.plan.breakpoints,
      nextHop: () => `${this.id}-${++this.calls}`,
      join: (host, caller) => this.join(client, host, caller),
      leave: (host, router) => this.leave(host, router),
      onClose: () => (this.sessions.delete(session.path), this.onChange(this.state)),
    })
    this.sessions.add(session.path)
    this.onChange(this.state)
    return session
  }

  async close(): Promise<void> {
    await this.listener?.close()
    this.unused.close()
    for (const router of this.routers.keys()) this.retire(router)
    await Promise.all(this.closing)
  }

  /**
   * A server is told its client's revision and capabilities once, so only sessions that agree on those can share it.
   * One that can be asked shares nothing, since a server on stdio does not say whose call a question belongs to.
   */
  private join(client: string, host: Host, caller: Caller): Router {
    const { revision, capabilities } = caller
    const key = isModern(revision)
      ? JSON.stringify([client])
      : ['roots', 'elicitation', 'sampling'].every((name) => member(capabilities, name) === undefined)
        ? JSON.stringify([client, revision, capabilities])
        : undefined
    const [router = this.routerFor(client, caller)] = [...this.routers].find(([, own]) => key && own === key) ?? []
    this.routers.set(router, key)
    this.unused.wake(router)
    router.hosts.add(host)
    return router
  }

  private leave(host: Host, router: Router): void {
    router.leave(host)
    if (router.hosts.size > 0 || !this.routers.has(router)) return
    if (this.routers.get(router) === undefined) this.retire(router)
    else this.unused.rest(router)
  }

  private routerFor(client: string, { revision, capabilities, info }: Caller): Router {
    const { settings, health, ask, breakpoints, servers } = this.plan
    const account = this.accounts.get(client) ?? {
      limit: new RateLimit(settings.clients[client]?.callsPerMinute ?? settings.callsPerMinute ?? Infinity),
      figures: new Map(servers.map(({ name }) => [name, new CallFigures()])),
    }
    this.accounts.set(client, account)
    return new Router(this.plan, { revision, capabilities, info }, account.limit, {
      client,
      health,
      ask,
      breakpoints,
      breaker: settings.breaker,
      figures: account.figures,
      onState: () => queueMicrotask(() => this.onChange(this.state)),
    })
  }

  private retire(router: Router): void {
    this.routers.delete(router)
    const closed: Promise<unknown> = router.close().finally(() => this.closing.delete(closed))
    this.closing.add(closed)
    this.onChange(this.state)
  }
}
