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
import { callToEnd } from '../client/call'
import { Connection } from '../client/connection'
import { CallFigures } from '../client/figures'
import { watchHealth } from '../client/health'
import { ListCache } from '../client/list-cache'
import type { CallOptions } from '../client/options'
import type { RequestResult } from '../client/peer'
import { connectionTo, type ConnectOptions } from '../config/connect'
import { startSession } from '../session/start'
import { timeout } from '../transport/transport'
import { backOffMs } from '../util/back-off'

/** A server that has stayed up for `most` starts again from `least`. */
const BACK_OFF_MS = { least: 250, most: 30_000 }

export interface UpstreamOptions extends Pick<ConnectOptions, 'capabilities' | 'onRequest' | 'onNotification' | 'ask'> {
  client: string
  health: HealthSettings
  breaker: GatewaySettings['breaker']
  onState(): void
  onList(name: ListName): void
  /** After each connection, to set again what a restart has lost. */
  onOpen(connection: Connection): void
}

const isServersFault = (outcome: RequestResult): boolean =>
  outcome.status === 'failed' && outcome.reason !== 'cancelled'

export class Upstream {
  readonly state: UpstreamState
  /** Settles when the first attempt to connect and list is over. */
  readonly started: Promise<void>
  connection: Connection | undefined
  readonly lists = new ListCache((name, _listing, hasChanged) => hasChanged && this.options.onList(name))
  readonly figures = new CallFigures()
  private readonly breaker: CircuitBreakerPolicy
  /** The attempt to connect that is under way, or the next one. */
  private attempt: Promise<void>
  private failures = 0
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
      handleWhenResult((outcome) => isServersFault(outcome as RequestResult)),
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
    options: CallOptions,
    mayRetry = false,
  ): Promise<RequestResult> {
    const unsent = (message: string): RequestResult => {
      if (method === 'tools/call') this.figures.add(stringAt(params, 'name') ?? '', true)
      return { status: 'failed', id: 'null', reason: 'undelivered', message }
    }
    const send = async (): Promise<RequestResult> => {
      if (this.state.phase === 'connecting') await this.whenUp()
      return this.connection?.isOpen
        ? callToEnd(this.connection, method, params, options)
        : unsent(`It is down, and is being started again. ${this.state.problem ?? ''}`.trim())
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
    const session = startSession(this.server, { kind: 'gateway', host: client })
    const connection = (this.connection = connectionTo(this.server, session, {
      capabilities,
      onRequest,
      ask,
      onNotification: (method, params) =>
        this.lists.takeNotification(method) || this.options.onNotification?.(method, params),
      onOutcome: this.figures.take,
      onLost: ({ message }) => this.restart(connection, message),
    }))
    this.update({ phase: 'connecting', session: session.path })
    try {
      await connection.open()
      setTimeout(() => connection.isOpen && (this.failures = 0), BACK_OFF_MS.most).unref()
      this.update({ phase: 'up', problem: undefined, health: 'unknown', connectedAt: Date.now() })

      this.options.onOpen(connection)
      await this.lists.attach(connection)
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
    this.attempt = Promise.all([connection.close(), timeout(backOffMs(this.failures++, BACK_OFF_MS), undefined)]).then(
      () => this.connect(),
    )
  }

  private update(changes: Partial<UpstreamState>): void {
    Object.assign(this.state, changes)
    this.options.onState()
  }
}
