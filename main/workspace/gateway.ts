import type { GatewayState } from '@shared/hub'
import type { Emit } from '@shared/ipc'
import type { JsonText } from '@shared/json/text'
import { listServers } from '../config/servers'
import { changeSettings, readSettings } from '../config/settings'
import { offers } from '../config/allow-list'
import type { Gateway } from '../gateway/gateway'
import { chosenServers } from '../gateway/plan'
import type { BreakpointSource } from '../intercept/interceptor'
import { SEARCH_TOOLS } from '../search/search-tools'
import { digestOf } from '../server/bearer'
import { batched } from '../util/batched'
import type { Connections } from './connections'
import { Viewer } from './viewer/viewer'

/** The gateway that the saved settings describe, and its switch. */
export class GatewaySwitch {
  running: Gateway | undefined
  /** What it failed to record is still shown after a gateway has stopped. */
  private stopped: Gateway | undefined
  private readonly announce = batched(() => this.emit('gateway.changed', this.state))

  constructor(
    private readonly emit: Emit,
    private readonly viewer: Viewer,
    private readonly connections: Connections,
    private readonly breakpoints: BreakpointSource,
  ) {}

  get state(): GatewayState {
    return (
      this.running?.state ?? { upstreams: [], sessions: [], recordingProblems: this.stopped?.state.recordingProblems }
    )
  }

  get lists(): Array<[server: string, tools: JsonText[]]> {
    const up = this.running?.upstreams.filter(({ state }) => state.phase === 'up') ?? []
    return up.map(({ server, lists }) => [server.name, lists.items('tools')])
  }

  async start(): Promise<void> {
    await this.stop()
    const { Gateway } = await import('../gateway/gateway')
    const { gateway: settings, health, timeoutSeconds } = await readSettings()
    const servers = chosenServers(await listServers(), settings).map((server) => ({ timeoutSeconds, ...server }))
    const opened = new Gateway({ servers, settings, health, breakpoints: this.breakpoints }, this.announce)
    await opened.listen(await this.port())
    this.running = opened
  }

  async stop(): Promise<void> {
    const closing = this.running?.close()
    this.stopped = this.running ?? this.stopped
    this.running = undefined
    this.announce()
    await closing
  }

  /** A client's config names the port, so a free one is chosen once and then kept. */
  private async port(): Promise<number> {
    const saved = (await readSettings()).gateway.port
    if (saved !== 0) return saved
    const trial = await (await import('../transport/loopback')).listenOnLoopback(0, () => {})
    await trial.close()
    const port = Number(new URL(trial.url).port)
    await changeSettings(({ gateway }) => ({ gateway: { ...gateway, port } }))
    return port
  }

  /** Resolves with the new token, which is not kept. */
  async addClient(name: string): Promise<string> {
    await this.port()
    const token = (await import('../gateway/gateway')).newToken()
    await changeSettings(({ gateway }) => ({
      gateway: { ...gateway, clients: { ...gateway.clients, [name]: { tokenSha256: digestOf(token) } } },
    }))
    return token
  }

  async costs(): Promise<{ all: number; search: number }> {
    const { servers } = (await readSettings()).gateway
    const isChosen = (name: string): boolean => Object.keys(servers).length === 0 || name in servers
    const saved = new Map((await listServers()).map((server) => [server.name, server]))
    const offered = this.connections.tools.tools.filter(
      ({ server, name }) => isChosen(server) && offers(saved.get(server) ?? {}, servers[server]?.tools)(name),
    )
    const costOf = async (tools: JsonText[]): Promise<number> =>
      (await this.viewer.ask('tokenCosts', [tools]))?.total ?? 0
    return { all: await costOf(offered.map(({ json }) => json)), search: await costOf(SEARCH_TOOLS) }
  }
}
