import { existsSync } from 'node:fs'
import { messageOf } from '@shared/errors'
import type { CallStats, ToolSearch } from '@shared/hub'
import type { SavedServer, Server } from '@shared/server'
import type { Settings } from '@shared/settings'
import { muteCheck } from '../check/memory'
import { listServers } from '../config/servers'
import { changeSettings, readSettings } from '../config/settings'
import { perform } from '../operations'
import { renameInGateway } from '../operations/saved'
import { ToolIndex } from '../search/tool-index'
import { batched } from '../util/batched'
import { dataPath } from '../util/paths'
import { Agent } from './agent'
import { Apps } from './apps'
import { LiveCalls } from './calls'
import { Connections } from './connections'
import type { Front } from './front'
import { GatewaySwitch } from './gateway'
import { Jobs } from './jobs'
import { Mocks } from './mocks'
import { Operations } from './operations'
import { ProjectFolder } from './project'
import { Prompts } from './prompts'
import { Replays } from './replays'
import { Scenarios } from './scenarios'
import { Sessions } from './sessions'
import { LiveTaps } from './taps'
import { Viewer } from './viewer/viewer'
import { watchFolder } from './watch-folder'

const RETENTION_MS = 3_600_000

/** All that is live in one data folder: connections, replays, mocks, taps, the gateway, the agent and long jobs. */
export class Workspace {
  readonly jobs: Jobs
  readonly viewer: Viewer
  readonly prompts: Prompts
  readonly operations: Operations
  readonly taps: LiveTaps
  readonly connections: Connections
  readonly apps: Apps
  readonly calls: LiveCalls
  readonly replays: Replays
  readonly mocks: Mocks
  readonly sessions: Sessions
  readonly gateway: GatewaySwitch
  readonly agent: Agent
  readonly project: ProjectFolder
  readonly scenarios: Scenarios
  private readonly allTools = new ToolIndex()
  private stopWatching = (): void => {}

  constructor(private readonly front: Front) {
    const { emit } = front
    this.jobs = new Jobs(emit)
    this.viewer = new Viewer(emit)
    const { jobs, viewer } = this
    this.prompts = new Prompts(emit)
    this.operations = new Operations(jobs, this.prompts)
    this.taps = new LiveTaps(emit)
    this.connections = new Connections({ front, prompts: this.prompts, breakpoints: this.taps.breakpoints })
    this.apps = new Apps(front, this.connections, viewer, this.taps.breakpoints)
    this.calls = new LiveCalls(emit, jobs, viewer, this.connections, this.apps)
    this.replays = new Replays(emit, this.operations)
    this.mocks = new Mocks(emit, jobs)
    this.sessions = new Sessions(jobs, viewer, this)
    this.gateway = new GatewaySwitch(emit, viewer, this.connections, this.taps.breakpoints)
    this.agent = new Agent(front, jobs, viewer, this.connections)
    this.project = new ProjectFolder(emit)
    this.scenarios = new Scenarios(front, this.operations)
  }

  /** Takes charge of the data folder: follows what other processes write, takes taps' calls, and deletes old sessions. */
  async start(): Promise<void> {
    const { emit } = this.front
    const announceServers = batched(() => emit('servers.changed', undefined))
    const announceSessions = batched(() => emit('sessions.changed', undefined), 100)
    const watchers = [
      watchFolder(dataPath(), (_event, name) => name === 'servers.json' && announceServers()),
      watchFolder(dataPath('sessions'), (event) => event === 'rename' && announceSessions()),
    ]
    // Settings that cannot be read are reported when they are asked for.
    const retain = (): void => {
      readSettings()
        .then((settings) => this.sessions.applyRetention(settings))
        .catch(() => {})
    }
    const timer = setInterval(retain, RETENTION_MS)
    this.stopWatching = () => {
      clearInterval(timer)
      for (const watcher of watchers) watcher?.close()
    }
    retain()
    await this.taps
      .listen()
      .catch((error: unknown) => console.error(`Taps cannot reach this window. ${messageOf(error)}`))
    if (existsSync(dataPath('bin'))) await (await import('../tap/launcher')).writeLauncher().catch(console.error)
  }

  /** The gateway's settings and the breakpoints name servers, and follow one that is renamed. */
  async saveServer(given: Server, id: string | undefined): Promise<SavedServer> {
    const before = (await listServers()).find((server) => server.id === id)?.name
    const saved = await this.connections.save(given, id)
    if (before === undefined || before === saved.name) return saved
    await renameInGateway(before, saved.name)
    const { list } = this.taps.breakpoints
    if (list.some((breakpoint) => breakpoint.saved?.id === id)) await this.taps.setBreakpoints(list)
    return saved
  }

  async removeServer(id: string): Promise<void> {
    const name = (await listServers()).find((server) => server.id === id)?.name
    await this.connections.close(id)
    if (name !== undefined) await perform('removeServer', { name }, {})
  }

  /** The tools of every server that is connected, by the window or by its gateway. */
  searchTools(query: string): ToolSearch {
    const lists = new Map([...this.gateway.lists, ...this.connections.lists])
    const tools = [...lists.values()].reduce((sum, items) => sum + items.length, 0)
    return { hits: this.allTools.update([...lists]).hits(query), tools, servers: lists.size }
  }

  async changeSettings(changes: Partial<Settings>): Promise<Settings> {
    const settings = await changeSettings(() => changes)
    this.sessions.applyRetention(settings).catch(console.error)
    return settings
  }

  async muteCheck(server: string, check: string, isMuted: boolean): Promise<void> {
    await muteCheck(server, check, isMuted)
    await this.viewer.ask('rereadMutes', [])
  }

  figures(): Record<string, CallStats> {
    return Object.fromEntries([
      ...Array.from(this.connections.live, ([id, { figures }]) => [id, figures.stats] as const),
      ...(this.gateway.running?.upstreams ?? []).map(
        ({ state, figures }) => [`${state.client} ${state.server}`, figures.stats] as const,
      ),
    ])
  }

  /** Resolves when no server of ours is left. */
  async close(): Promise<void> {
    this.stopWatching()
    this.project.close()
    await Promise.allSettled([
      this.jobs.stop(),
      this.connections.closeAll(),
      this.mocks.closeAll(),
      this.gateway.stop(),
      this.taps.close(),
    ])
    await this.viewer.close()
  }
}
