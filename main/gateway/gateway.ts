import { randomBytes } from 'node:crypto'
import { UserError } from '@shared/errors'
import { GATEWAY_SERVER, type GatewayState } from '@shared/hub'
import { member } from '@shared/json/text'
import { isModern } from '@shared/revisions'
import type { Server } from '@shared/server'
import { fill } from '@shared/variables'
import { bears, digestOf } from '../server/bearer'
import type { Caller } from '../server/behaviour'
import { serveOnHttp } from '../server/http'
import type { ClientLink, Service } from '../server/service'
import { remarkOnPlace, startSession } from '../session/start'
import type { SessionWriter } from '../session/writer'
import type { Listener } from '../transport/loopback'
import { IdleExpiry } from '../util/idle'
import { RateLimit } from '../util/rate-limit'
import { clientSession } from './client-session'
import { infoOf } from './greeting'
import type { Client, GatewayPlan, Host } from './plan'
import { Router } from './router'
import type { Upstream } from './upstream'

/** Sets of connections that no session uses. They are kept, so that a client that comes back need not wait for them. */
const MOST_UNUSED = 8

/**
 * A server is told its client's revision and capabilities once, so only sessions that agree on those can share it. A
 * session that can be asked shares nothing, since a server on stdio does not say whose call a question belongs to.
 */
function sharingKey(client: string, { revision, capabilities }: Caller): string | undefined {
  if (isModern(revision)) return JSON.stringify([client])
  const canBeAsked = ['roots', 'elicitation', 'sampling'].some((name) => member(capabilities, name) !== undefined)
  return canBeAsked ? undefined : JSON.stringify([client, revision, capabilities])
}

export const newToken = (): string => randomBytes(24).toString('base64url')

/** Offers many servers as one. Each client has its own connections to them, and both sides are recorded. */
export class Gateway {
  /** Each router has the key by which sessions share it. One with no key belongs to a single session. */
  private readonly routers = new Map<Router, string | undefined>()
  private readonly unused = new IdleExpiry<Router>(MOST_UNUSED, (router) => this.retire(router))
  private readonly closing = new Set<Promise<unknown>>()
  private readonly sessions = new Set<string>()
  private readonly clients = new Map<string, Client>()
  /** The sessions that have at some time failed to be written. */
  private readonly troubled = new Set<SessionWriter>()
  /** Set when sessions go to a temporary folder, where the audit does not look. */
  private misplaced: string | undefined
  private listener: Listener | undefined
  private readonly id = randomBytes(6).toString('base64url')
  private calls = 0

  constructor(
    private readonly plan: GatewayPlan,
    private readonly onChange: (state: GatewayState) => void,
  ) {}

  get upstreams(): Upstream[] {
    return [...this.routers.keys()].flatMap(({ routes }) => routes.map(({ upstream }) => upstream))
  }

  get state(): GatewayState {
    const shortfalls = Array.from(this.troubled, ({ shortfall }) => shortfall)
    return {
      url: this.listener?.url,
      upstreams: this.upstreams.map(({ state }) => state),
      sessions: [...this.sessions],
      recordingProblems: [this.misplaced, ...shortfalls].filter((problem) => problem !== undefined),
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

  serve(link: ClientLink, name: string): Service {
    const client = this.clientNamed(name)
    const session = client.startSession(GATEWAY_SERVER)
    this.sessions.add(session.path)
    this.onChange(this.state)
    let router: Router | undefined
    const routerFor = (caller: Caller): Router => {
      // A client on stdio may probe for 2026-07-28, and then go on with a handshake after all.
      if (router && isModern(router.caller.revision) === isModern(caller.revision)) return router
      if (router) this.leave(host, router)
      router = this.join(client, host, caller)
      return router
    }
    const { responder, receive, close } = clientSession(link, session, this.plan.breakpoints, {
      info: () => infoOf(router?.routes ?? []),
      greeting: (caller) => routerFor(caller).greeting(),
      handle: (call) => {
        const hop = call.method === 'tools/call' ? `${this.id}-${++this.calls}` : undefined
        if (hop) session.event({ event: 'hop', id: call.id, call: hop })
        return routerFor(call).handle({ ...call, hop, host })
      },
      listen: (uris, call) => routerFor(call).listen(uris, call.signal),
      onNotification: (method, params) => router?.notify(method, params),
    })
    const host: Host = { responder, pace: link.pace }
    const onClosed = (): void => {
      if (router) this.leave(host, router)
      this.sessions.delete(session.path)
      this.onChange(this.state)
    }
    return { receive, close: (patience) => close(patience).then(onClosed) }
  }

  async close(): Promise<void> {
    await this.listener?.close()
    this.unused.close()
    for (const router of this.routers.keys()) this.retire(router)
    await Promise.all(this.closing)
  }

  private startSession(server: Server, host: string): SessionWriter {
    // The writer may report from its constructor, before there is a session to name.
    const onTrouble = (): void =>
      queueMicrotask(() => {
        this.troubled.add(session)
        this.onChange(this.state)
      })
    const session = startSession(server, { kind: 'gateway', host, onTrouble })
    this.misplaced ??= remarkOnPlace(session.path)
    this.plan.onSession?.(session)
    return session
  }

  private join(client: Client, host: Host, { revision, capabilities, info }: Caller): Router {
    const caller = { revision, capabilities, info }
    const key = sharingKey(client.name, caller)
    const shared = [...this.routers.keys()].find((router) => key && this.routers.get(router) === key)
    const router = shared ?? new Router(client, caller)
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

  private clientNamed(name: string): Client {
    const { settings } = this.plan
    const client: Client = this.clients.get(name) ?? {
      name,
      plan: this.plan,
      limit: new RateLimit(settings.clients[name]?.callsPerMinute ?? settings.callsPerMinute ?? Infinity),
      figures: new Map(),
      startSession: (server: Server) => this.startSession(server, name),
      onChange: () => queueMicrotask(() => this.onChange(this.state)),
    }
    this.clients.set(name, client)
    return client
  }

  private retire(router: Router): void {
    this.routers.delete(router)
    const closed: Promise<unknown> = router.close().finally(() => this.closing.delete(closed))
    this.closing.add(closed)
    this.onChange(this.state)
  }
}
