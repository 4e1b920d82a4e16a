import type { GatewayState } from '@shared/hub'
import type { Emit } from '@shared/ipc'
import { listServers } from '../config/servers'
import { changeSettings, readSettings } from '../config/settings'
import { offers } from '../gateway/allow-list'
import type { Gateway } from '../gateway/gateway'
import { SEARCH_TOOLS } from '../search/search-tools'
import { digestOf } from '../server/bearer'
import { batched } from '../util/batched'
import type { Connections } from './connections'
import { Viewer } from './viewer/viewer'

const OFF: GatewayState = { upstreams: [], sessions: [] }

/** The gateway that the saved settings describe, and its switch. */
export class GatewaySwitch {
  running: Gateway | undefined
  private readonly announce = batched(() => this.emit('gateway.changed', this.state))

  constructor(
    private readonly emit: Emit,
    private readonly viewer: Viewer,
    private readonly connections: Connections,
  ) {}

  get state(): GatewayState {
    return this.running?.state ?? OFF
  }

  async start(): Promise<void> {
    await this.stop()
    const [{ chosenServers, Gateway }, { gateway: settings, health }, all] = await Promise.all([
      import('../gateway/gateway'),
      readSettings(),
      listServers(),
    ])
    const opened = new Gateway({ servers: chosenServers(all, settings), settings, health }, this.announce)
    await opened.listen(settings.port)
    this.running = opened
  }

  async stop(): Promise<void> {
    const closing = this.running?.close()
    this.running = undefined
    this.announce()
    await closing
  }

  /** Resolves with the new token, which is not kept. */
  async addClient(name: string): Promise<string> {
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
    const [all, two] = await Promise.all(
      [offered.map(({ json }) => json), SEARCH_TOOLS].map((tools) => this.viewer.ask('tokenCosts', [tools])),
    )
    return { all: all?.total ?? 0, search: two?.total ?? 0 }
  }
}
