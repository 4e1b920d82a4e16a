import { APP_MIME_TYPE, UI_EXTENSION } from '@shared/apps'
import type { DebugMode } from '@shared/debug'
import { messageOf, UserError } from '@shared/errors'
import type { ConnectionState, Listed } from '@shared/ipc/connections'
import { type JsonText, stringAt } from '@shared/json/text'
import type { ListName } from '@shared/lists'
import type { OutputLine } from '@shared/presented'
import { isRevision, type Revision } from '@shared/revisions'
import type { SavedServer, Server } from '@shared/server'
import { compareWithLastSeen } from '../check/memory'
import { ConnectFailure } from '../client/connect-failure'
import type { Connection } from '../client/connection'
import { CallFigures } from '../client/figures'
import { watchHealth } from '../client/health'
import { ListCache } from '../client/list-cache'
import { gapIn, type Listing } from '../client/lists'
import { describeOutcome } from '../client/peer'
import { SessionSettings } from '../client/session-settings'
import { followLists, setLogLevel, subscribe, unsubscribe } from '../client/subscriptions'
import { connectionTo, type ConnectOptions } from '../config/connect'
import { readSettings } from '../config/settings'
import type { Recall } from '../config/stored-revision'
import type { Ask } from '../config/variables'
import { Breakpoints } from '../intercept/breakpoints'
import { interposer } from '../intercept/intercepted-wire'
import { isWithin } from '../server/streams'
import { remarkOnPlace, startSession } from '../session/start'
import { workingFolder } from '../transport/launch'
import { timeout } from '../transport/transport'
import { batched } from '../util/batched'
import { lineOfFrame, lineOfLog } from './call-output'
import type { Front } from './front'
import { itemOf } from './list-item'
import { Prompts } from './prompts'

/** The window can answer all that a server may ask. Each revision reads the keys that it knows. */
const CAPABILITIES = JSON.stringify({
  roots: { listChanged: true },
  sampling: { tools: {} },
  elicitation: { form: {}, url: {} },
  extensions: { 'io.modelcontextprotocol/tasks': {}, [UI_EXTENSION]: { mimeTypes: [APP_MIME_TYPE] } },
})
const LIST_WAIT_MS = 1000
const ASKED_OF_THE_USER = new Set(['sampling/createMessage', 'elicitation/create'])

/** What the connections of one workspace share. */
export interface Surroundings {
  front: Front
  prompts: Prompts
  breakpoints: Breakpoints
}

export interface Opening {
  /** The file whose change led to it. */
  restartedBy?: string
  /** The user has asked for the browser to open, if the server wants a sign-in. */
  maySignIn?: boolean
  /** By default, the mode is the same as before the restart. */
  debugMode?: DebugMode | 'off'
}

interface Start extends Opening {
  /** The connection that this is a restart of. */
  earlier?: LiveServer
  /** Told the server with its variables filled in. Returns warnings. */
  onResolved(server: Server): string[]
}

/** What the user has set up on a connection, and need not set up again after a restart. */
interface Kept {
  answers: Record<string, string>
  settings: SessionSettings
  debugPort?: number
  /** For a start that waits for a debugger. */
  revision?: Revision
}

/** Restarting by hand is the way to have the revision detected again. */
function recallFor(restartedBy: string | undefined, isRestart: boolean): Recall {
  if (restartedBy !== undefined) return 'despite edits'
  return isRestart ? 'never' : 'if unchanged'
}

/** A saved server while the window is connected to it, and what is left to show afterwards. */
export class LiveServer {
  readonly connection: Connection
  readonly state: ConnectionState
  readonly lists = new Map<ListName, Listed>()
  readonly figures = new CallFigures()
  /** Told each line of stderr, and each log message. */
  readonly listeners = new Set<(read: () => OutputLine) => void>()
  /** The folder in which the server's process runs. */
  folder: string | undefined
  private readonly kept: Kept
  private readonly announce = batched(() => this.isReplaced || this.front.emit('connections.changed', this.state))
  private readonly front: Front
  private readonly forgetSecrets: () => void
  private isReplaced = false
  private earlierClosed: Promise<void> | undefined
  private listed: Promise<void> | undefined
  private remembered: Promise<void> | undefined
  private stopHealth: (() => void) | undefined
  private signingIn = new AbortController()

  constructor(
    server: SavedServer,
    { front, prompts, breakpoints }: Surroundings,
    { restartedBy, maySignIn, earlier, onResolved, debugMode = earlier?.state.debugMode }: Start,
  ) {
    this.front = front
    this.forgetSecrets = () => prompts.secrets.forget(server)
    const { environment } = server
    const isRestart = earlier !== undefined && earlier.state.environment === environment
    this.kept = isRestart ? earlier.kept : { answers: {}, settings: new SessionSettings() }
    // Restarting by hand is the way to give another answer, unless it is a secret.
    if (!restartedBy) this.kept.answers = {}
    const mode = debugMode === 'off' ? undefined : debugMode
    // A server that waits for a debugger does not answer the probe, and would be taken for an older one.
    const protocol = server.protocol ?? (mode === 'wait' ? this.kept.revision : undefined)
    const session = startSession(server, { onTrouble: (trouble) => queueMicrotask(() => this.update({ trouble })) })
    this.state = {
      serverId: server.id,
      phase: 'connecting',
      session: session.path,
      warnings: [remarkOnPlace(session.path) ?? []].flat(),
      subscriptions: {},
      restartedBy,
      isRestart,
      isWatched: server.transport === 'stdio' && Boolean(server.watch?.length),
      environment,
      debugMode: mode,
    }
    this.kept.settings.listener = {
      onLogLevel: (logLevel) => this.update({ logLevel }),
      onSubscription: (uri, isOn) => {
        const { [uri]: updates = 0, ...others } = this.state.subscriptions
        this.update({ subscriptions: isOn ? { ...others, [uri]: updates } : others })
      },
    }
    if (restartedBy) session.event({ event: 'note', message: `Restarted, because ${restartedBy} changed.` })
    if (environment) session.event({ event: 'note', message: `The environment is ${environment}.` })
    const options: ConnectOptions = {
      browse: maySignIn ? front.browse : undefined,
      interpose: interposer(breakpoints, server),
      settings: this.kept.settings,
      recall: recallFor(restartedBy, isRestart),
      onAuth: (auth) => this.update({ auth }),
      capabilities: CAPABILITIES,
      lists: new ListCache((name, listing) => this.takeListing(name, listing)),
      onOutcome: this.figures.take,
      ask: this.askingOnce(prompts.variablesAsker(server, () => this.connection.ended)),
      onResolved: (resolved) => {
        if (resolved.transport === 'stdio') this.folder = workingFolder(resolved)
        for (const warning of onResolved(resolved)) this.warn(warning)
      },
      debug: mode && { mode, port: this.kept.debugPort },
      onDebugger: (state) => {
        this.kept.debugPort = Number(state.address?.split(':').at(-1)) || undefined
        this.update({ debugger: state })
      },
      onOutput: (frame) => this.tell(() => lineOfFrame(frame)),
      onRequest: async (method, params, signal) =>
        ASKED_OF_THE_USER.has(method)
          ? prompts.askUser(server, method, params, AbortSignal.any([signal, this.connection.ended]))
          : undefined,
      onNotification: (method, params) => this.notice(method, params),
      onSlowStart: (slowStart) => this.update({ slowStart }),
      onWarning: (warning) => this.warn(warning),
      onLost: (loss) => this.update({ phase: 'failed', loss }),
    }
    this.connection = connectionTo({ ...server, protocol }, session, options)
  }

  async open(): Promise<void> {
    const { connection } = this
    try {
      const greeting = await connection.open()
      // A stored token let us in, yet the user has asked to sign in.
      if (connection.options.browse && connection.authorizer?.signIns === 0) this.signIn().catch(() => {})
      // From now on, the browser opens only on another click.
      connection.options.browse = undefined
      this.kept.revision = isRevision(greeting.revision) ? greeting.revision : undefined
      const { kind: transport } = connection.transport
      Object.assign(this.state, { phase: 'connected', connectedAt: Date.now(), greeting, transport })
      this.front.emit('connections.changed', this.state)
    } catch (error) {
      const loss = error instanceof ConnectFailure ? error.loss : { message: messageOf(error), label: 'failed' }
      if (this.state.phase === 'closed') return
      // A mistyped secret may be the cause, so the next try asks again. After a change to a file, the change is.
      if (!this.state.restartedBy) this.forgetSecrets()
      this.update({ phase: 'failed', loss })
      return
    }
    this.listed = followLists(connection)
    await this.watchHealth(connection.server.checksHealth === true)
  }

  /** Speaks for the server from now on. Resolves when every earlier connection has ended. */
  async replace(earlier: LiveServer | undefined): Promise<void> {
    if (earlier) earlier.isReplaced = true
    this.earlierClosed = earlier?.close(this.state.restartedBy !== undefined)
    await this.earlierClosed
  }

  async close(isHurried = false): Promise<void> {
    this.update({ isWatched: false, phase: this.state.phase === 'failed' ? 'failed' : 'closed' })
    // After two saves in a row, the connection before this one may still be ending too.
    await Promise.all([this.connection.close(isHurried), this.earlierClosed])
    await this.remembered
  }

  async watchHealth(isOn: boolean): Promise<void> {
    const settings = isOn && (await readSettings()).health
    this.stopHealth?.()
    if (isOn || this.state.health) this.update({ health: isOn ? 'unknown' : undefined })
    if (settings) this.stopHealth = watchHealth(this.connection, settings, (health) => this.update({ health }))
  }

  async signIn(): Promise<void> {
    this.cancelSignIn()
    this.signingIn = new AbortController()
    const signal = AbortSignal.any([this.signingIn.signal, this.connection.ended])
    await this.connection.authorizer?.signIn(this.front.browse, signal, true)
    for (const { name, problem } of this.lists.values()) if (problem) void this.connection.lists.refresh(name)
  }

  cancelSignIn(): void {
    this.signingIn.abort()
    if (this.state.phase === 'connecting') void this.close()
  }

  async setLogLevel(logLevel: string): Promise<void> {
    const problem = await setLogLevel(this.connection, logLevel)
    if (problem) throw new UserError(problem)
  }

  async subscribe(uri: string, isOn: boolean): Promise<void> {
    if (!isOn) return unsubscribe(this.connection, uri)
    if (Object.hasOwn(this.state.subscriptions, uri)) return
    const { outcome } = await subscribe(this.connection, uri)
    if (outcome.status !== 'result') throw new UserError(describeOutcome(outcome))
  }

  /** A tool as this connection lists it. Just after a restart, the list may still be on its way. */
  async toolNamed(name: string | undefined): Promise<JsonText | undefined> {
    if (!this.lists.has('tools')) await Promise.race([this.listed, timeout(LIST_WAIT_MS, undefined)])
    return this.connection.lists.tool(name)
  }

  warn(warning: string): void {
    this.update({ warnings: [...this.state.warnings, warning] })
  }

  private askingOnce(ask: Ask): Ask {
    return async (questions) => {
      const { answers } = this.kept
      const open = questions.filter(({ variable }) => !Object.hasOwn(answers, variable))
      const given = open.length > 0 ? await ask(open) : { values: {}, remember: false }
      return { ...given, values: Object.assign(answers, given.values) }
    }
  }

  private tell(read: () => OutputLine): void {
    for (const listener of this.listeners) listener(read)
  }

  private takeListing(name: ListName, listing: Listing): void {
    if (this.isReplaced) return
    const items = listing.items.map((item, at) => itemOf(name, item, at))
    const listed = { serverId: this.state.serverId, name, items, problem: gapIn(listing) }
    // Later changes within the session are plain from its own frames.
    if (name === 'tools' && !this.lists.has(name))
      this.remembered = compareWithLastSeen(this.connection, listing.items).catch(console.error)
    this.lists.set(name, listed)
    this.front.emit('connections.listed', JSON.stringify(listed))
  }

  private notice(method: string, params: () => JsonText | undefined): void {
    if (method === 'notifications/message') this.tell(() => lineOfLog(params()))
    if (method !== 'notifications/resources/updated') return
    const uri = stringAt(params(), 'uri') ?? ''
    for (const [subscribed, updates] of Object.entries(this.state.subscriptions))
      if (isWithin(uri, subscribed))
        this.update({ subscriptions: { ...this.state.subscriptions, [subscribed]: updates + 1 } })
  }

  private update(changes: Partial<ConnectionState>): void {
    Object.assign(this.state, changes)
    this.announce()
  }
}
