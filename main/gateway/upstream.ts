/** One server as the gateway holds it for one client: started again when it dies, and cut off while it fails. */
import { BrokenCircuitError, circuitBreaker, ConsecutiveBreaker, handleWhenResult } from 'cockatiel'
import { messageOf } from '@shared/errors'
import type { UpstreamState } from '@shared/hub'
import { type JsonText, stringAt } from '@shared/json/text'
import type { ListName } from '@shared/lists'
import type { Server } from '@shared/server'
import { makeCall, type WholeCallOptions } from '../client/call'
import type { Connection } from '../client/connection'
import { CallFigures } from '../client/figures'
import { watchHealth } from '../client/health'
import { ListCache } from '../client/list-cache'
import { describeOutcome, isRefusal, type RequestResult } from '../client/peer'
import { SessionSettings } from '../client/session-settings'
import { followLists } from '../client/subscriptions'
import { connectionTo, type ConnectOptions } from '../config/connect'
import { interposer } from '../intercept/intercepted-wire'
import type { ServerInfo } from '../protocol/era'
import { timeout } from '../transport/transport'
import { backOffMs } from '../util/back-off'
import type { Client } from './plan'

/** The pause before a restart. A server that has stayed up for `most` starts again from `least`. */
const BACK_OFF_MS = { least: 250, most: 30_000 }
/** How long a client's list waits for a server's fresh one, before the last one is taken. */
const RELIST_WAIT_MS = 2000

interface UpstreamOptions extends Pick<ConnectOptions, 'onBehalfOf' | 'pace' | 'onRequest' | 'onNotification'> {
  onListChange(name: ListName): void
}

const isServersFault = (outcome: RequestResult): boolean =>
  outcome.status === 'failed' && outcome.reason !== 'cancelled'

export class Upstream {
  readonly state: UpstreamState
  private onGreeted = (): void => {}
  /** Settles when the first attempt to connect and list is over. */
  readonly started: Promise<void>
  /** Settles earlier, when the handshake of that attempt is over. */
  readonly greeted = new Promise<void>((resolve) => (this.onGreeted = resolve))
  hasListed = false
  /** The latest connection, which may have ended. The first attempt sets it at once. */
  connection!: Connection
  /** The greeting, the lists and the settings all outlast a connection. */
  greeting: ServerInfo | undefined
  readonly lists = new ListCache((name, _listing, hasChanged) => {
    if (!hasChanged) return
    this.update({ listings: this.state.listings + 1 })
    this.options.onListChange(name)
  })
  /** Subscriptions are persistent, because the host cannot be told that a server has ended one. */
  private readonly settings = new SessionSettings(true)
  readonly figures: CallFigures
  private readonly breaker: ReturnType<typeof circuitBreaker>
  /** The attempt to connect that is under way, or the next one. */
  private attempt: Promise<void>
  private failures = 0
  private lastCrashed: Connection | undefined
  private isClosed = false

  constructor(
    readonly server: Server,
    private readonly client: Client,
    private readonly options: UpstreamOptions,
  ) {
    const { failures, pauseSeconds } = client.plan.settings.breaker
    this.figures = client.figures.get(server.name) ?? new CallFigures()
    client.figures.set(server.name, this.figures)
    this.state = {
      client: client.name,
      server: server.name,
      phase: 'connecting',
      health: 'unknown',
      isBreakerOpen: false,
      restarts: 0,
      listings: 0,
      session: '',
    }
    this.breaker = circuitBreaker(
      handleWhenResult((outcome) => this.countsAgainst(outcome as RequestResult)),
      { halfOpenAfter: pauseSeconds * 1000, breaker: new ConsecutiveBreaker(failures) },
    )
    this.breaker.onBreak(() => this.update({ isBreakerOpen: true }))
    this.breaker.onReset(() => this.update({ isBreakerOpen: false }))
    this.attempt = this.connect()
    this.started = this.attempt
  }

  /** Never rejects. With `mayRetry`, a call that got no answer is sent once more, when the server is back. */
  async call(
    method: string,
    params: JsonText | undefined,
    { mayRetry, ...options }: WholeCallOptions & { mayRetry?: boolean },
  ): Promise<RequestResult> {
    const failUnsent = (message: string): RequestResult => {
      if (method === 'tools/call') this.figures.add(stringAt(params, 'name') ?? '', true)
      return { status: 'failed', id: 'null', reason: 'undelivered', message }
    }
    const send = async (): Promise<RequestResult> => {
      if (this.state.phase === 'connecting') await this.whenUp()
      const { connection } = this
      if (!connection.isOpen)
        return failUnsent(`It is down, and is being started again. ${this.state.problem ?? ''}`.trim())
      const outcome = await makeCall(connection, method, params, options)
      this.lists.doubt()
      // A 403 may be about this one call.
      if (isRefusal(outcome) && outcome.httpStatus !== 403)
        this.restart(connection, describeOutcome(outcome), 'unhealthy')
      return outcome
    }
    try {
      return await this.breaker.execute(async () => {
        const outcome = await send()
        if (!mayRetry || !isServersFault(outcome) || options.signal?.aborted) return outcome
        await this.whenUp()
        return send()
      })
    } catch (error) {
      if (!(error instanceof BrokenCircuitError)) return failUnsent(messageOf(error))
      const { pauseSeconds } = this.client.plan.settings.breaker
      return failUnsent(`Its last calls failed, so its circuit breaker is open. Try again in ${pauseSeconds} s.`)
    }
  }

  /** Resolves when a list is as the server would give it now, or has taken too long. */
  async current(name: ListName): Promise<void> {
    if (this.hasListed) await Promise.race([this.lists.current(name), timeout(RELIST_WAIT_MS, undefined)])
  }

  warn(problem: string): void {
    this.connection.note(problem)
    this.update({ problem })
  }

  async close(): Promise<void> {
    this.isClosed = true
    await this.connection.close()
  }

  async whenUp(): Promise<void> {
    if (!this.connection.isOpen) await Promise.race([this.attempt, timeout(this.connection.timeoutMs, undefined)])
  }

  private async connect(): Promise<void> {
    if (this.isClosed) return
    const { ask, health, breakpoints } = this.client.plan
    const session = this.client.startSession(this.server)
    const connection: Connection = connectionTo(this.server, session, {
      ...this.options,
      ask,
      interpose: interposer(breakpoints, this.server),
      lists: this.lists,
      settings: this.settings,
      onOutcome: this.figures.take,
      onLost: ({ message }) => this.restart(connection, message),
    })
    this.connection = connection
    this.update({ phase: 'connecting', session: session.path })
    try {
      this.greeting = await connection.open()
      this.onGreeted()
      const { revision } = this.greeting
      this.update({ phase: 'up', problem: undefined, health: 'unknown', connectedAt: Date.now(), revision })
      await followLists(connection)
      this.hasListed = true
      watchHealth(connection, health, (found, problem = 'It failed its health checks.') =>
        found === 'unhealthy' ? this.restart(connection, problem, found) : this.update({ health: found }),
      )
    } catch (error) {
      this.onGreeted()
      this.restart(connection, messageOf(error))
    }
  }

  /** One crash is one failure, however many calls it ends. */
  private countsAgainst(outcome: RequestResult): boolean {
    if (outcome.status !== 'failed' || outcome.reason !== 'closed') return isServersFault(outcome)
    const isNew = this.lastCrashed !== this.connection
    this.lastCrashed = this.connection
    return isNew
  }

  private restart(connection: Connection, problem: string, health = this.state.health): void {
    if (this.isClosed || connection !== this.connection || this.state.phase === 'down') return
    const { connectedAt = Infinity, restarts } = this.state
    if (Date.now() - connectedAt > BACK_OFF_MS.most) this.failures = 0
    this.update({ phase: 'down', problem, health, connectedAt: undefined, restarts: restarts + 1 })
    const pause = timeout(backOffMs(this.failures++, BACK_OFF_MS), undefined)
    this.attempt = Promise.all([connection.close(), pause]).then(() => this.connect())
  }

  private update(changes: Partial<UpstreamState>): void {
    Object.assign(this.state, changes)
    this.client.onChange()
  }
}
