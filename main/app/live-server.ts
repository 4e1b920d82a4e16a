import { shell } from 'electron'
import { messageOf, UserError } from '@shared/errors'
import type { ConnectionState, Listed, ListItem } from '@shared/ipc/connections'
import { type JsonText, member, members, stringAt } from '@shared/json/text'
import { LIST_NAMES, type ListName, LISTS } from '@shared/lists'
import type { SavedServer } from '@shared/server'
import { compareWithLastSeen } from '../check/memory'
import { mirrorsOf } from '../client/body-headers'
import { ConnectFailure, Connection } from '../client/connection'
import { listAll } from '../client/lists'
import type { ConnectionOptions } from '../client/options'
import { describeOutcome } from '../client/peer'
import { listenForListChanges, setLogLevel, subscribe, type Subscription } from '../client/subscriptions'
import { readSettings } from '../config/settings'
import { watchHealth } from '../hub/health'
import { startSession } from '../log/start'
import { Interceptor } from '../tap/interceptor'
import { Interposer } from '../tap/interposer'
import { batched, emit } from './ipc'
import { askUser, variablesAsker } from './prompts'
import { switchboard } from './switchboard'

/** The window can answer all that a server may ask. Each revision reads the keys that it knows. */
const CAPABILITIES = JSON.stringify({
  roots: { listChanged: true },
  sampling: { tools: {} },
  elicitation: { form: {}, url: {} },
  extensions: { 'io.modelcontextprotocol/tasks': {} },
})
const ASKED_OF_THE_USER = new Set(['sampling/createMessage', 'elicitation/create'])
/** A server that announces a change after every listing is listed no more often than this. */
const RELIST_MS = 250

const browse = (url: string): Promise<void> => shell.openExternal(url)

function itemOf(name: ListName, json: JsonText, at: number): ListItem {
  const fields = new Map(members(json))
  const id = stringAt(fields.get(LISTS[name].id))
  const hint = (key: string): boolean => member(fields.get('annotations'), key) === 'true'
  const schemaProblem =
    fields.get('inputSchema')?.[0] === '{'
      ? mirrorsOf(json).problem
      : 'It has no inputSchema, which hosts require. Many refuse the whole list for it.'
  return {
    id: id ?? `(item ${at + 1})`,
    title: stringAt(
      fields.get('title') ??
        member(fields.get('annotations'), 'title') ??
        (LISTS[name].id === 'name' ? undefined : fields.get('name')),
    ),
    description: stringAt(fields.get('description')),
    effect: hint('readOnlyHint') ? 'read-only' : hint('destructiveHint') ? 'destructive' : undefined,
    problem: id === undefined ? `It has no "${LISTS[name].id}".` : name === 'tools' ? schemaProblem : undefined,
    json,
  }
}

export interface Opening {
  /** The file whose change led to it. */
  restartedBy?: string
  /** The user has asked for the browser to open, if the server wants a sign-in. */
  maySignIn?: boolean
}

/** A saved server while the window is connected to it, and what is left to show afterwards. */
export class LiveServer {
  readonly connection: Connection
  readonly state: ConnectionState
  readonly lists = new Map<ListName, Listed>()
  private readonly options: ConnectionOptions
  private readonly subscriptions = new Map<string, Subscription>()
  private readonly announce = batched(() => this.isReplaced || emit('connections.changed', this.state))
  private readonly listing = new Map<ListName, Promise<void>>()
  private readonly stale = new Set<ListName>()
  private isReplaced = false
  private toolList: { items: JsonText[]; staleAt: number } = { items: [], staleAt: Infinity }
  private stopHealth: (() => void) | undefined
  private signingIn = new AbortController()

  constructor(server: SavedServer, { restartedBy, maySignIn }: Opening = {}) {
    const log = startSession(server, { onTrouble: (trouble) => queueMicrotask(() => this.update({ trouble })) })
    this.state = {
      serverId: server.id,
      phase: 'connecting',
      session: log.path,
      warnings: [],
      subscriptions: {},
      restartedBy,
    }
    this.options = {
      browse: maySignIn ? browse : undefined,
      interpose: (wire) => new Interposer(new Interceptor(switchboard, server.name, log), wire),
      onAuth: (auth) => this.update({ auth }),
      capabilities: CAPABILITIES,
      ask: variablesAsker(server, () => this.connection.ended),
      onRequest: async (method, params, signal) =>
        ASKED_OF_THE_USER.has(method)
          ? askUser(server, method, params, AbortSignal.any([signal, this.connection.ended]))
          : undefined,
      onNotification: (method, params) => this.notice(method, params),
      onWarning: (warning) => this.update({ warnings: [...this.state.warnings, warning] }),
      onLost: (loss) => this.update({ phase: 'failed', loss }),
    }
    this.connection = new Connection(server, log, this.options)
  }

  async open(): Promise<void> {
    const { connection } = this
    emit('connections.changed', this.state)
    try {
      const greeting = await connection.open()
      // From now on, the browser opens only on another click.
      this.options.browse = undefined
      this.update({ phase: 'connected', connectedAt: Date.now(), greeting, transport: connection.transport.kind })
    } catch (error) {
      const loss = error instanceof ConnectFailure ? error.loss : { message: messageOf(error), label: 'failed' }
      return this.state.phase === 'closed' ? undefined : this.update({ phase: 'failed', loss })
    }
    const capabilities = connection.greeting?.capabilities
    for (const name of LIST_NAMES) if (member(capabilities, LISTS[name].capability)) void this.refresh(name)
    listenForListChanges(connection)
    await this.watchHealth(connection.server.checksHealth === true)
  }

  /** With `isReplaced`, a newer connection speaks for the server from now on. */
  async close(isReplaced = false): Promise<void> {
    this.isReplaced = isReplaced
    if (this.state.phase !== 'failed') this.update({ phase: 'closed' })
    await this.connection.close()
  }

  async refresh(name: ListName, aside?: string): Promise<void> {
    if (this.listing.has(name)) return void this.stale.add(name)
    const listing = listAll(this.connection, name, { aside }).then(({ items, problem, outcome, ttlMs }) => {
      if (this.isReplaced) return
      // Offering resources does not oblige a server to have templates.
      const isOptional = name === 'templates' && outcome.status === 'error' && member(outcome.json, 'code') === '-32601'
      const listed = {
        serverId: this.state.serverId,
        name,
        items: items.map((item, at) => itemOf(name, item, at)),
        problem: isOptional ? undefined : problem,
      }
      // Later changes within the session are plain from its own frames.
      if (name === 'tools' && !this.lists.has(name)) compareWithLastSeen(this.connection, items).catch(console.error)
      if (name === 'tools') this.toolList = { items, staleAt: performance.now() + ttlMs }
      this.lists.set(name, listed)
      emit('connections.listed', JSON.stringify(listed))
    })
    this.listing.set(name, listing)
    await listing
    this.listing.delete(name)
    if (this.stale.delete(name)) setTimeout(() => this.relist(name), RELIST_MS)
  }

  /** The last list. If its `ttlMs` has passed, a new one is on its way. */
  get tools(): JsonText[] {
    if (this.toolList.staleAt < performance.now()) {
      this.toolList.staleAt = Infinity
      void this.refresh('tools', 'The list has outlived its ttlMs.')
    }
    return this.toolList.items
  }

  async watchHealth(isOn: boolean): Promise<void> {
    const settings = isOn && (await readSettings()).health
    this.stopHealth?.()
    this.update({ health: isOn ? 'unknown' : undefined })
    if (settings) this.stopHealth = watchHealth(this.connection, settings, (health) => this.update({ health }))
  }

  async signIn(): Promise<void> {
    this.cancelSignIn()
    const { signal } = (this.signingIn = new AbortController())
    await this.connection.authorizer?.signIn(browse, AbortSignal.any([signal, this.connection.ended]))
    for (const { name, problem } of this.lists.values()) if (problem) void this.refresh(name)
  }

  cancelSignIn(): void {
    this.signingIn.abort()
    if (this.state.phase === 'connecting') void this.close()
  }

  async setLogLevel(logLevel: string): Promise<void> {
    const problem = await setLogLevel(this.connection, logLevel)
    if (problem) throw new UserError(problem)
    this.update({ logLevel })
  }

  async subscribe(uri: string, isOn: boolean): Promise<void> {
    const { [uri]: _updates, ...others } = this.state.subscriptions
    const earlier = this.subscriptions.get(uri)
    this.subscriptions.delete(uri)
    this.update({ subscriptions: others })
    await earlier?.end()
    if (!isOn) return
    const subscription = await subscribe(this.connection, uri)
    if (subscription.outcome.status !== 'result') throw new UserError(describeOutcome(subscription.outcome))
    this.subscriptions.set(uri, subscription)
    this.update({ subscriptions: { ...this.state.subscriptions, [uri]: 0 } })
  }

  private relist(name: ListName): void {
    if (this.connection.isOpen) void this.refresh(name, 'The server said that this list has changed.')
  }

  private notice(method: string, params: () => JsonText | undefined): void {
    if (method === 'notifications/resources/updated') {
      const uri = stringAt(params(), 'uri') ?? ''
      // An update may name a part of what was subscribed to.
      for (const [subscribed, updates] of Object.entries(this.state.subscriptions)) {
        if (uri === subscribed || uri.startsWith(subscribed.replace(/\/?$/, '/')))
          this.update({ subscriptions: { ...this.state.subscriptions, [subscribed]: updates + 1 } })
      }
    } else if (method.endsWith('/list_changed')) {
      for (const name of LIST_NAMES)
        if (method === `notifications/${LISTS[name].capability}/list_changed`) this.relist(name)
    }
  }

  private update(changes: Partial<ConnectionState>): void {
    Object.assign(this.state, changes)
    this.announce()
  }
}
