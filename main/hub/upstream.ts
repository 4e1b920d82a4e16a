/** One server as the gateway holds it for one client: started again when it dies, and cut off while it fails. */
import {
  BrokenCircuitError,
  circuitBreaker,
  type CircuitBreakerPolicy,
  ConsecutiveBreaker,
  handleWhenResult,
} from 'cockatiel'
import { messageOf } from '@shared/errors'
import type { UpstreamState } from '@shared/hub'
import { type JsonText, member } from '@shared/json/text'
import { LIST_NAMES, type ListName, LISTS } from '@shared/lists'
import type { Server } from '@shared/server'
import type { GatewaySettings, HealthSettings } from '@shared/settings'
import { callToEnd } from '../client/call'
import { Connection } from '../client/connection'
import { listAll } from '../client/lists'
import type { CallOptions, ConnectionOptions } from '../client/options'
import type { Outcome } from '../client/peer'
import { listenForListChanges } from '../client/subscriptions'
import { startSession } from '../log/start'
import { timeout } from '../transport/transport'
import { watchHealth } from './health'

/** A server that has stayed up for `most` starts again from `least`. */
const BACK_OFF_MS = { least: 250, most: 30_000 }
const NONE: JsonText[] = []

export interface UpstreamOptions extends Pick<
  ConnectionOptions,
  'capabilities' | 'onRequest' | 'onNotification' | 'ask'
> {
  client: string
  health: HealthSettings
  breaker: GatewaySettings['breaker']
  onState(): void
  onList(name: ListName): void
  /** After each connection, to set again what a restart has lost. */
  onOpen(connection: Connection): void
}

const failed = (message: string): Outcome => ({ status: 'failed', id: 'null', reason: 'undelivered', message })
const isServersFault = (outcome: Outcome): boolean => outcome.status === 'failed' && outcome.reason !== 'cancelled'

export class Upstream {
  readonly state: UpstreamState
  /** Settles when the first attempt to connect and list is over. */
  readonly started: Promise<void>
  connection: Connection | undefined
  /** They outlast a connection, so that a restart does not take the tools away. */
  private readonly lists = new Map<ListName, { items: JsonText[]; staleAt: number; reading?: Promise<void> }>()
  private readonly breaker: CircuitBreakerPolicy
  /** The attempt to connect that is under way, or the next one. */
  private attempt: Promise<void>
  private backOff = BACK_OFF_MS.least
  private isClosed = false

  constructor(
    readonly server: Server,
    private readonly options: UpstreamOptions,
  ) {
    const { failures, pauseSeconds } = options.breaker
    this.state = {
      client: options.client,
      server: server.name,
      phase: 'connecting',
      health: 'unknown',
      isBreakerOpen: false,
      restarts: 0,
      session: '',
    }
    this.breaker = circuitBreaker(
      handleWhenResult((outcome) => isServersFault(outcome as Outcome)),
      { halfOpenAfter: pauseSeconds * 1000, breaker: new ConsecutiveBreaker(failures) },
    )
    this.breaker.onBreak(() => this.update({ isBreakerOpen: true }))
    this.breaker.onReset(() => this.update({ isBreakerOpen: false }))
    this.started = this.attempt = this.connect()
  }

  /** The last list that was read. If its `ttlMs` has passed, a new one is on its way. */
  list(name: ListName): JsonText[] {
    const held = this.lists.get(name)
    if (held && held.staleAt < performance.now()) void this.read(name, 'The list has outlived its ttlMs.')
    return held?.items ?? NONE
  }

  /** Never rejects. With `mayRetry`, a call that got no answer is sent once more, when the server is back. */
  async call(method: string, params: JsonText | undefined, options: CallOptions, mayRetry = false): Promise<Outcome> {
    const send = async (): Promise<Outcome> => {
      if (this.state.phase === 'connecting') await this.whenUp()
      return this.connection?.isOpen
        ? callToEnd(this.connection, method, params, options)
        : failed(`It is down, and is being started again. ${this.state.problem ?? ''}`.trim())
    }
    try {
      return await this.breaker.execute(async () => {
        const outcome = await send()
        if (!mayRetry || !isServersFault(outcome) || options.signal?.aborted) return outcome
        await this.whenUp()
        return send()
      })
    } catch (error) {
      return failed(
        error instanceof BrokenCircuitError
          ? 'Its last calls failed, so its circuit breaker is open. Try again soon.'
          : messageOf(error),
      )
    }
  }

  async close(): Promise<void> {
    this.isClosed = true
    await this.connection?.close()
  }

  private async whenUp(): Promise<void> {
    if (!this.connection?.isOpen)
      await Promise.race([this.attempt, timeout(this.connection?.timeoutMs ?? 0, undefined)])
  }

  private async connect(): Promise<void> {
    if (this.isClosed) return
    const { client, capabilities, onRequest, ask, health } = this.options
    const log = startSession(this.server, { kind: 'gateway', host: client })
    const connection = (this.connection = new Connection(this.server, log, {
      capabilities,
      onRequest,
      ask,
      onNotification: (method, params) => this.notice(method, params),
      onLost: ({ message }) => this.restart(connection, message),
    }))
    this.update({ phase: 'connecting', session: log.path })
    try {
      const greeting = await connection.open()
      setTimeout(() => connection.isOpen && (this.backOff = BACK_OFF_MS.least), BACK_OFF_MS.most).unref()
      this.update({ phase: 'up', problem: undefined, health: 'unknown', connectedAt: Date.now() })
      listenForListChanges(connection)
      this.options.onOpen(connection)
      await Promise.all(
        LIST_NAMES.map((name) => member(greeting.capabilities, LISTS[name].capability) && this.read(name)),
      )
      watchHealth(connection, health, (found) => {
        this.update({ health: found })
        if (found === 'unhealthy') this.restart(connection, 'It failed its health checks.')
      })
    } catch (error) {
      this.restart(connection, messageOf(error))
    }
  }

  private restart(connection: Connection, problem: string): void {
    if (this.isClosed || connection !== this.connection || this.state.phase === 'down') return
    this.update({ phase: 'down', problem, connectedAt: undefined, restarts: this.state.restarts + 1 })
    this.attempt = Promise.all([connection.close(), timeout(this.backOff, undefined)]).then(() => this.connect())
    this.backOff = Math.min(this.backOff * 2, BACK_OFF_MS.most)
  }

  private read(name: ListName, aside?: string): Promise<void> {
    const held = this.lists.get(name) ?? this.lists.set(name, { items: NONE, staleAt: Infinity }).get(name)!
    const { connection } = this
    if (!connection?.isOpen) return Promise.resolve()
    // A change that is announced during a reading may not be in it.
    held.staleAt = held.reading ? 0 : Infinity
    return (held.reading ??= listAll(connection, name, { aside }).then(({ items, problem, ttlMs }) => {
      held.reading = undefined
      held.staleAt = Math.min(held.staleAt, performance.now() + ttlMs)
      if ((problem && items.length === 0) || items.join() === held.items.join()) return
      held.items = items
      this.options.onList(name)
    }))
  }

  private notice(method: string, params: () => JsonText | undefined): void {
    const changed = LIST_NAMES.filter((name) => method === `notifications/${LISTS[name].capability}/list_changed`)
    for (const name of changed) void this.read(name, 'The server said that this list has changed.')
    if (changed.length === 0) this.options.onNotification?.(method, params)
  }

  private update(changes: Partial<UpstreamState>): void {
    Object.assign(this.state, changes)
    this.options.onState()
  }
}
