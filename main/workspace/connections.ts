import { isDeepStrictEqual } from 'node:util'
import { UserError } from '@shared/errors'
import type { ConnectionState, Listed } from '@shared/ipc/connections'
import type { SavedServer, Server } from '@shared/server'
import { Connection } from '../client/connection'
import { forgetMemory } from '../config/memory'
import { listServers, removeServer, saveServer, serverById } from '../config/servers'
import { readSettings } from '../config/settings'
import { ToolIndex } from '../search/tool-index'
import { watchFiles } from './file-watch'
import { LiveServer, type Opening, type Surroundings } from './live-server'

/** The saved servers that are connected, or were. */
export class Connections {
  readonly live = new Map<string, LiveServer>()
  private readonly watches = new Map<string, () => void>()
  /** Those that are on their way out, so that quitting can wait for them. */
  private readonly closing = new Set<Promise<void>>()
  private readonly index = new ToolIndex()

  constructor(private readonly surroundings: Surroundings) {}

  get state(): { states: ConnectionState[]; lists: Listed[] } {
    const servers = [...this.live.values()]
    return { states: servers.map(({ state }) => state), lists: servers.flatMap(({ lists }) => [...lists.values()]) }
  }

  /** The tools of all that are open. */
  get tools(): ToolIndex {
    return this.index.update(
      this.openOnes.map(({ connection, cache }) => [connection.server.name, cache.items('tools')]),
    )
  }

  connected(serverId: string): LiveServer {
    const found = this.live.get(serverId)
    if (!found?.connection.isOpen) throw new UserError('The server is not connected.')
    return found
  }

  named(name: string): Connection | undefined {
    return this.openOnes.find(({ connection }) => connection.server.name === name)?.connection
  }

  /** Ends the server's present connection first, if it has one. */
  async open(serverId: string, opening?: Opening): Promise<void> {
    const { timeoutSeconds } = await readSettings()
    const server = { timeoutSeconds, ...serverById(await listServers(), serverId) }
    const earlier = this.live.get(serverId)
    const next = new LiveServer(server, this.surroundings, opening)
    this.live.set(serverId, next)
    this.watches.get(serverId)?.()
    const restart = (path: string): void => void this.open(serverId, { restartedBy: path }).catch(console.error)
    // It outlives a crash: the next save is how a crash gets mended.
    if (server.transport === 'stdio')
      this.watches.set(
        serverId,
        watchFiles(server, restart, (problem) => next.state.warnings.push(problem)),
      )
    this.surroundings.front.emit('connections.changed', next.state)
    // The old process may hold a port or a lock that the new one needs.
    await this.retire(earlier, true)
    if (this.live.get(serverId) === next) await next.open()
  }

  /** In the browser. A server that is not connected is connected too. */
  signIn(serverId: string): Promise<void> {
    const server = this.live.get(serverId)
    return server?.connection.isOpen ? server.signIn() : this.open(serverId, { maySignIn: true })
  }

  close(serverId: string): Promise<void> {
    this.watches.get(serverId)?.()
    return this.retire(this.live.get(serverId), false)
  }

  async closeAll(): Promise<void> {
    await Promise.all([...this.closing, ...Array.from(this.live.keys(), (id) => this.close(id))])
  }

  /** Roots and health checks take effect at once. Other settings do at the next connection. */
  async save(given: Server, id: string | undefined): Promise<SavedServer> {
    const saved = await saveServer(given, id)
    const { roots, checksHealth = false } = saved
    const server = this.live.get(saved.id)
    if (!server?.connection.isOpen) return saved
    const { connection, state } = server
    if (checksHealth !== (state.health !== undefined)) void server.watchHealth(checksHealth)
    if (isDeepStrictEqual(roots, connection.roots)) return saved
    connection.roots = roots
    if (!connection.isModern) void connection.notify('notifications/roots/list_changed')
    return saved
  }

  async remove(serverId: string): Promise<void> {
    await this.close(serverId)
    await removeServer(serverId)
    await forgetMemory(serverId)
  }

  private get openOnes(): LiveServer[] {
    return [...this.live.values()].filter(({ connection }) => connection.isOpen)
  }

  private retire(server: LiveServer | undefined, isReplaced: boolean): Promise<void> {
    const closed: Promise<void> = Promise.resolve(server?.close(isReplaced)).finally(() => this.closing.delete(closed))
    this.closing.add(closed)
    return closed
  }
}
