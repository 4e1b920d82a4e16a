import { randomBytes } from 'node:crypto'
import { UserError } from '@shared/errors'
import { GATEWAY_SERVER, type GatewayState } from '@shared/hub'
import type { Server } from '@shared/server'
import type { GatewaySettings } from '@shared/settings'
import { fill } from '@shared/variables'
import { version } from '../../package.json'
import { prefixOf } from '../search/search-tools'
import { bears, digestOf } from '../server/bearer'
import { serveOnHttp } from '../server/http'
import { type IncomingCall, Responder } from '../server/responder'
import type { ClientLink, Service } from '../server/service'
import { startSession } from '../session/start'
import type { Listener } from '../transport/loopback'
import { type GatewayPlan, Router } from './router'
import { Upstream } from './upstream'

const GREETING = {
  info: JSON.stringify({ name: 'wirescope-gateway', version }),
  capabilities: JSON.stringify({
    tools: { listChanged: true },
    prompts: { listChanged: true },
    resources: { listChanged: true, subscribe: true },
    completions: {},
    logging: {},
  }),
}

export const newToken = (): string => randomBytes(24).toString('base64url')

/** The servers that the settings name, or with none named, all that are not disabled. */
export function chosenServers(all: Server[], { servers }: GatewaySettings): Server[] {
  const names = Object.keys(servers)
  const missing = names.find((name) => !all.some((server) => server.name === name))
  if (missing !== undefined)
    throw new UserError(
      `The gateway names the server "${missing}", and there is none. There are: ${all.map(({ name }) => name).join(', ')}.`,
    )
  const isGateway = (server: Server): boolean =>
    server.transport === 'stdio' && /wirescope/.test(server.command) && server.args?.[0] === 'gateway'
  const chosen = all.filter((server) =>
    names.length > 0 ? names.includes(server.name) : !server.disabled && !isGateway(server),
  )
  if (chosen.length === 0) throw new UserError('The gateway has no servers to offer. Import some, or give --config.')
  const twin = chosen.find(({ name }, at) => chosen.findIndex((other) => prefixOf(other.name) === prefixOf(name)) < at)
  if (twin)
    throw new UserError(
      `The tools of "${twin.name}" and of another server would both begin ${prefixOf(twin.name)}. Rename one, in Latin letters.`,
    )
  return chosen
}

/** Offers many servers as one. Each client has its own connections to them, and both sides are recorded. */
export class Gateway {
  private readonly routers = new Map<string, Router>()
  private readonly sessions = new Set<string>()
  private listener: Listener | undefined
  private readonly id = randomBytes(6).toString('base64url')
  private calls = 0

  constructor(
    private readonly plan: GatewayPlan,
    private readonly onChange: (state: GatewayState) => void = () => {},
  ) {}

  get upstreams(): Upstream[] {
    return [...this.routers.values()].flatMap(({ routes }) => routes.map(({ upstream }) => upstream))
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
    const session = startSession(GATEWAY_SERVER, { kind: 'gateway', host: client })
    const announce = (method: string, params: string | undefined): void => responder.announce(method, params)
    const routerFor = (call: IncomingCall): Router => {
      const router =
        this.routers.get(client) ??
        new Router(this.plan, client, call, () => queueMicrotask(() => this.onChange(this.state)))
      this.routers.set(client, router)
      router.listeners.add(announce)
      return router
    }
    const send: ClientLink['send'] = (message, about) => {
      link.send(message, about)
      session.frame({ t: performance.now(), from: 'server', bytes: Buffer.from(message) })
    }
    const responder = new Responder(
      { send },
      {
        greeting: async () => GREETING,
        handle: (call) => {
          const hop = call.method === 'tools/call' ? `${this.id}-${++this.calls}` : undefined
          if (hop) session.event({ event: 'hop', id: call.id, call: hop })
          return routerFor(call).handle({ ...call, hop })
        },
        onListen: (uris, call) =>
          uris.reduce((router, uri) => (void router.subscribe(uri, true), router), routerFor(call)),
        close: async () => {
          this.routers.get(client)?.listeners.delete(announce)
          this.sessions.delete(session.path)
          session.event({ event: 'close' })
          session.close()
        },
      },
    )
    this.sessions.add(session.path)
    this.onChange(this.state)
    return {
      receive: (bytes) => (session.frame({ t: performance.now(), from: 'client', bytes }), responder.receive(bytes)),
      close: () => responder.close(),
    }
  }

  async close(): Promise<void> {
    await Promise.all([this.listener?.close(), ...[...this.routers.values()].map((router) => router.close())])
  }
}
