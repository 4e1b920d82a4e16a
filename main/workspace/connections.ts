import { isDeepStrictEqual } from 'node:util'
import { inEnvironment } from '@shared/environments'
import { UserError } from '@shared/errors'
import type { ConnectionState, Listed } from '@shared/ipc/connections'
import type { JsonText } from '@shared/json/text'
import type { SavedServer, Server } from '@shared/server'
import { Connection } from '../client/connection'
import { ServerWatch } from '../config/server-watch'
import { listServers, saveServer, serverById } from '../config/servers'
import { readSettings } from '../config/settings'
import { withBuiltIns } from '../config/variables'
import { ToolIndex } from '../search/tool-index'
import { LiveServer, type Opening, type Surroundings } from './live-server'

const watchOf = (server: Server | undefined): string[] | undefined =>
  server?.transport === 'stdio' ? server.watch : undefined

/** The saved servers that are connected, or were. */
export class Connections {
  readonly live = new Map<string, LiveServer>()
  private readonly watches = new Map<string, ServerWatch>()
  private readonly index = new ToolIndex()

  constructor(private readonly surroundings: Surroundings) {}

  get state(): { states: ConnectionState[]; lists: Listed[] } {
    const servers = [...this.live.values()]
    return { states: servers.map(({ state }) => state), lists: servers.flatMap(({ lists }) => [...lists.values()]) }
  }

  /** The tools of all that are open. */
  get tools(): ToolIndex {
    return this.index.update(this.lists)
  }

  get lists(): Array<[server: string, tools: JsonText[]]> {
    return this.openOnes.map(({ connection }) => [connection.server.name, connection.lists.items('tools')])
  }

  connected(serverId: string): LiveServer {
    const found = this.live.get(serverId)
    if (!found?.connection.isOpen) throw new UserError('The server is not connected.')
    return found
  }

  named(name: string): Connection | undefined {
    return this.openOnes.find(({ connection }) => connection.server.name === name)?.connection
  }

  /** The folder in which a session's server runs, or last ran. */
  folderOf(session: string | undefined): string | undefined {
    return [...this.live.values()].find(({ state }) => state.session === session)?.folder
  }

  /** Ends the server's present connection first, if it has one. */
  async open(serverId: string, opening: Opening = {}): Promise<void> {
    const [{ timeoutSeconds }, servers] = await Promise.all([readSettings(), listServers()])
    const server = { timeoutSeconds, ...serverById(servers, serverId) }
    const earlier = this.live.get(serverId)
    // The user has disconnected since the file changed.
    if (opening.restartedBy && !this.watches.has(serverId)) return
    const next: LiveServer = new LiveServer(server, this.surroundings, {
      ...opening,
      earlier: opening.restartedBy || isUp(earlier) ? earlier : undefined,
      onResolved: (resolved) => (next.connection.ended.aborted ? [] : this.watch(serverId, resolved)),
    })
    this.live.set(serverId, next)
    // Also when its variables cannot be filled in, as when its env file is yet to be written.
    if (!this.watches.has(serverId)) this.watch(serverId, withBuiltIns(server))
    this.surroundings.front.emit('connections.changed', next.state)
    // The old process may hold a port or a lock that the new one needs.
    await next.replace(earlier)
    if (this.live.get(serverId) === next) await next.open()
  }

  async useEnvironment(serverId: string, environment: string | undefined): Promise<void> {
    const { id, ...server } = { ...serverById(await listServers(), serverId), environment }
    // It refuses a name that the server does not have.
    inEnvironment(server)
    await saveServer(server, id)
    if (isUp(this.live.get(id))) await this.open(id)
  }

  /** Signs in through the browser. A server that is not connected is connected too. */
  signIn(serverId: string): Promise<void> {
    const server = this.live.get(serverId)
    return server?.connection.isOpen ? server.signIn() : this.open(serverId, { maySignIn: true })
  }

  async close(serverId: string): Promise<void> {
    this.watches.get(serverId)?.close()
    this.watches.delete(serverId)
    await this.live.get(serverId)?.close()
  }

  async closeAll(): Promise<void> {
    await Promise.all(Array.from(this.live.keys(), (id) => this.close(id)))
  }

  /** Roots, health checks and watched files take effect at once. Other settings do at the next connection. */
  async save(given: Server, id: string | undefined): Promise<SavedServer> {
    const saved = await saveServer(given, id)
    const { roots, checksHealth = false } = saved
    const server = this.live.get(saved.id)
    if (this.watches.has(saved.id) && !isDeepStrictEqual(watchOf(saved), watchOf(server?.connection.server)))
      this.watch(saved.id, withBuiltIns(saved))
    if (!server?.connection.isOpen) return saved
    const { connection, state } = server
    if (checksHealth !== (state.health !== undefined)) void server.watchHealth(checksHealth)
    if (isDeepStrictEqual(roots, connection.roots)) return saved
    connection.roots = roots
    if (!connection.isModern) void connection.notify('notifications/roots/list_changed')
    return saved
  }

  private get openOnes(): LiveServer[] {
    return [...this.live.values()].filter(({ connection }) => connection.isOpen)
  }

  private watch(serverId: string, server: Server): string[] {
    const watch =
      this.watches.get(serverId) ??
      new ServerWatch({
        onChange: (restartedBy) => this.open(serverId, { restartedBy }).catch(console.error),
        onProblem: (problem) => this.live.get(serverId)?.warn(problem),
      })
    this.watches.set(serverId, watch)
    return watch.follow(server)
  }
}

const isUp = (server: LiveServer | undefined): boolean =>
  server?.state.phase === 'connected' || server?.state.phase === 'connecting'
