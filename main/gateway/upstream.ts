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
import { type JsonText, stringAt } from '@shared/json/text'
import type { ListName } from '@shared/lists'
import type { Server } from '@shared/server'
import type { GatewaySettings, HealthSettings } from '@shared/settings'
import { makeCall, type WholeCallOptions } from '../client/call'
import { Connection } from '../client/connection'
import { CallFigures } from '../client/figures'
import { watchHealth } from '../client/health'
import { ListCache } from '../client/list-cache'
import { describeOutcome, isRefusal, type RequestResult } from '../client/peer'
import { followLists } from '../client/subscriptions'
import { connectionTo, type ConnectOptions } from '../config/connect'
import { InterceptedWire } from '../intercept/intercepted-wire'
import { type BreakpointSource, Interceptor } from '../intercept/interceptor'
import type { ServerInfo } from '../protocol/era'
import { startSession } from '../session/start'
import { timeout } from '../transport/transport'
import { backOffMs } from '../util/back-off'

/** A server that has stayed up for `most` starts again from `least`. */
const BACK_OFF_MS = { least: 250, most: 30_000 }

/** How long a client's list waits for a server's fresh one, before the last one is taken. */
const RELIST_WAIT_MS = 2000

/** What all of one client's upstreams have in common. */
export interface UpstreamSetting extends Pick<ConnectOptions, 'ask'> {
  client: string
  health: HealthSettings
  breaker: GatewaySettings['breaker']
  breakpoints: BreakpointSource
  /** By server. */
  figures: Map<string, CallFigures>
  onState(): void
}

export interface UpstreamOptions
  extends UpstreamSetting, Pick<ConnectOptions, 'onBehalfOf' | 'pace' | 'onRequest' | 'onNotification'> {
  onList(name: ListName): void
  /** After each connection, to set again what a restart has lost. */
  onOpen(connection: Connection): void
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
  connection: Connection | undefined
  /** It outlasts a connection. */
  greeting: ServerInfo | undefined
  readonly lists = new ListCache((name, _listing, hasChanged) => hasChanged && this.takeList(name))
  readonly figures: CallFigures
  private readonly breaker: CircuitBreakerPolicy
  /** The attempt to connect that is under way, or the next one. */
  private attempt: Promise<void>
  private failures = 0
  private lastCrashed: Connection | undefined
  private isClosed = false

  constructor(
    readonly server: Server,
    private readonly options: UpstreamOptions,
  ) {
    const { failures, pauseSeconds } = options.breaker
    this.figures = options.figures.get(server.name) ?? new CallFigures()
    this.state = {
      client: options.client,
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
    this.started = this.attempt = this.connect()
  }

  /** Never rejects. With `mayRetry`, a call that got no answer is sent once more, when the server is back. */
  async call(
    method: string,
    params: JsonText | undefined,
    options: WholeCallOptions,
    mayRetry = false,
  ): Promise<RequestResult> {
    const unsent = (message: string): RequestResult => {
      if (method === 'tools/call') this.figures.add(stringAt(params, 'name') ?? '', true)
      return { status: 'failed', id: 'null', reason: 'undelivered', message }
    }
    const send = async (): Promise<RequestResult> => {
      if (this.state.phase === 'connecting') await this.whenUp()
      const { connection } = this
      if (!connection?.isOpen)
        return unsent(`It is down, and is being started again. ${this.state.problem ?? ''}`.trim())
      const outcome = await makeCall(connection, method, params, options)
      this.lists.doubt()
      // A 403 may be about this one call.
      if (isRefusal(outcome) && outcome.httpStatus !== 403) this.condemn(connection, describeOutcome(outcome))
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
      return unsent(
        error instanceof BrokenCircuitError
          ? `Its last calls failed, so its circuit breaker is open. Try again in ${this.options.breaker.pauseSeconds} s.`
          : messageOf(error),
      )
    }
  }

  /** Resolves when a list is as the server would give it now, or has taken too long. */
  async current(name: ListName): Promise<void> {
    if (this.hasListed) await Promise.race([this.lists.current(name), timeout(RELIST_WAIT_MS, undefined)])
  }

  warn(problem: string): void {
    this.connection?.note(problem)
    this.update({ problem })
  }

  async close(): Promise<void> {
    this.isClosed = true
    await this.connection?.close()
  }

  async whenUp(): Promise<void> {
    if (!this.connection?.isOpen)
      await Promise.race([this.attempt, timeout(this.connection?.timeoutMs ?? 0, undefined)])
  }

  private async connect(): Promise<void> {
    if (this.isClosed) return
    const { client, onBehalfOf, pace, onRequest, onNotification, ask, health, breakpoints } = this.options
    const session = startSession(this.server, { kind: 'gateway', host: client })
    const connection = (this.connection = connectionTo(this.server, session, {
      onBehalfOf,
      pace,
      onRequest,
      ask,
      interpose: (wire) => new InterceptedWire(new Interceptor(breakpoints, this.server, wire), wire),
      onNotification,
      lists: this.lists,
      onOutcome: this.figures.take,
      onLost: ({ message }) => this.restart(connection, message),
    }))
    this.update({ phase: 'connecting', session: session.path })
    try {
      const { revision } = (this.greeting = await connection.open())
      this.onGreeted()
      setTimeout(() => connection.isOpen && (this.failures = 0), BACK_OFF_MS.most).unref()
      this.update({ phase: 'up', problem: undefined, health: 'unknown', connectedAt: Date.now(), revision })

      this.options.onOpen(connection)
      await followLists(connection)
      this.hasListed = true
      watchHealth(connection, health, (found, problem = 'It failed its health checks.') =>
        found === 'unhealthy' ? this.condemn(connection, problem) : this.update({ health: found }),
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

  private takeList(name: ListName): void {
    this.update({ listings: this.state.listings + 1 })
    this.options.onList(name)
  }

  private condemn(connection: Connection, problem: string): void {
    if (connection === this.connection) this.update({ health: 'unhealthy' })
    this.restart(connection, problem)
  }

  private restart(connection: Connection, problem: string): void {
    if (this.isClosed || connection !== this.connection || this.state.phase === 'down') return
    this.update({ phase: 'down', problem, connectedAt: undefined, restarts: this.state.restarts + 1 })
    this.attempt = Promise.all([connection.close(), timeout(backOffMs(this.failures++, BACK_OFF_MS), undefined)]).then(
      () => this.connect(),
    )
  }

  private update(changes: Partial<UpstreamState>): void {
    Object.assign(this.state, changes)
    this.options.onState()
  }
}
