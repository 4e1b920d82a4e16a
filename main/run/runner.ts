/** The one runner. A written scenario and a session with its rules are both a `Scenario` to it. */
import { setTimeout as sleep } from 'node:timers/promises'
import { UserError } from '@shared/errors'
import type { Judgement, StepResult } from '@shared/replay'
import type { Server } from '@shared/server'
import { describeLoss } from '../client/connect-failure'
import type { Connection } from '../client/connection'
import { connectionTo, type ConnectOptions } from '../config/connect'
import type { SessionWriter } from '../session/writer'
import { compactResult } from './conclude'
import { Folders } from './folders'

export type StepLabel = Pick<StepResult, 'step' | 'method' | 'name' | 'note' | 'title' | 'line' | 'row'>

export type Ending = Judgement & Pick<StepResult, 'tookMs' | 'evals' | 'requestId'>

/** `call` sends a step and waits for it. The other kinds let calls overlap. `t` is the time that a recording gives. */
export interface Action<Step> {
  step: Step
  kind: 'call' | 'send' | 'await' | 'cancel'
  t?: number
}

export interface Scenario<Step> {
  /** What the client declares, and how it takes what the server sends. */
  readonly client: Pick<ConnectOptions, 'capabilities' | 'lists' | 'onRequest' | 'onNotification' | 'onOutput'>
  begin(connection: Connection): Promise<void>
  actions(): Iterable<Action<Step>>
  labelOf(step: Step): StepLabel
  /** Why the step is not to be sent, if it is not. The runner asks once for each. */
  leaveOut(step: Step): string | undefined
  /** Sends the step and judges what comes. It throws a UserError for a step that cannot be sent. */
  perform(step: Step): Promise<Ending>
  cancel?(step: Step): void
}

export interface RunnerOptions extends Pick<ConnectOptions, 'ask' | 'onWarning' | 'browse' | 'onAuth' | 'onSlowStart'> {
  /** Keeps the recorded gaps between calls. */
  isTimed?: boolean
  signal?: AbortSignal
  /** Resets the server's state, before it is connected. It rejects with a UserError if it cannot. */
  setup?(): Promise<void>
  folders?: Folders
  /** Awaited before each step is sent. */
  beforeStep?(step: number): Promise<void>
  /** The session file has the step's frames by the end of this task, so the result is not to be shown sooner. */
  onResult?(result: StepResult): void
}

export class Runner<Step> {
  readonly connection: Connection
  readonly results: StepResult[] = []
  /** What went wrong outside any step. */
  readonly failures: string[] = []
  /** Why some steps were not looked at. */
  readonly unexamined: string[] = []
  readonly remarks: string[] = []
  tookMs = 0

  constructor(
    private readonly scenario: Scenario<Step>,
    server: Server,
    session: SessionWriter,
    private readonly options: RunnerOptions,
  ) {
    const { ask, onWarning, browse, onAuth, onSlowStart, folders = new Folders() } = options
    const { onRequest, onNotification } = scenario.client
    // Some servers exit with 1 at the end of their input, so this fails nothing. A shell gives 128 and more for a signal.
    const onExit = (code: number | null): void => {
      if (code && code < 128 && this.connection.ended.aborted && !this.connection.loss)
        this.remarks.push(`The server exited with code ${code} after the last step. Its stderr is in ${session.path}.`)
    }
    this.connection = connectionTo(server, session, {
      ...scenario.client,
      onRequest: async (method, params, ...rest) =>
        folders.replyToServer(await onRequest?.(method, folders.toTest(params), ...rest)),
      onNotification: (method, params, ...rest) => onNotification?.(method, () => folders.toTest(params()), ...rest),
      onExit,
      ask,
      onWarning,
      browse,
      onAuth,
      onSlowStart,
    })
  }

  /** Rejects with a ConnectFailure if the server cannot be connected. */
  async run(): Promise<void> {
    const { connection, failures, unexamined } = this
    const { signal } = this.options
    const stop = (): Promise<void> => connection.close()
    if (signal?.aborted) void stop()
    signal?.addEventListener('abort', stop)
    try {
      await this.options.setup?.()
      const origin = performance.now()
      await connection.open()
      await this.scenario.begin(connection)
      await this.play()
      this.tookMs = performance.now() - origin
      if (signal?.aborted || (!connection.isOpen && !connection.loss)) unexamined.push('The run was stopped.')
    } finally {
      signal?.removeEventListener('abort', stop)
      await connection.close()
    }
    if (connection.loss) failures.push(describeLoss(connection.loss))
  }

  private async play(): Promise<void> {
    const { scenario, connection } = this
    const { isTimed, signal, beforeStep } = this.options
    const pending = new Map<Step, Promise<void>>()
    let origin: number | undefined
    for (const { step, kind, t = 0 } of scenario.actions()) {
      origin ??= performance.now() - t
      if (kind === 'await') {
        await pending.get(step)
        pending.delete(step)
        continue
      }
      const reason = kind === 'cancel' ? undefined : scenario.leaveOut(step)
      if (reason !== undefined) this.finish(step, { verdict: 'skipped', reason })
      if (reason !== undefined || (kind === 'cancel' && !pending.has(step))) continue
      if (isTimed && connection.isOpen)
        await sleep(Math.max(0, origin + t - performance.now()), undefined, { signal }).catch(() => {})
      if (kind === 'cancel') {
        // The call must be on the wire before it can be taken back.
        await sleep(0)
        scenario.cancel?.(step)
        continue
      }
      if (beforeStep && connection.isOpen) await beforeStep(scenario.labelOf(step).step)
      if (kind === 'call') await this.send(step)
      else pending.set(step, this.send(step))
    }
    await Promise.all(pending.values())
  }

  private async send(step: Step): Promise<void> {
    const { isOpen, loss } = this.connection
    if (loss) return this.finish(step, { verdict: 'failed', reason: 'Not sent: the server was gone.' })
    if (!isOpen) return this.finish(step, { verdict: 'skipped', reason: 'Not sent: the run was stopped.' })
    try {
      this.finish(step, await this.scenario.perform(step))
    } catch (error) {
      if (!(error instanceof UserError)) throw error
      this.finish(step, { verdict: 'failed', reason: `Not sent. ${error.message}` })
    }
  }

  private finish(step: Step, ending: Ending): void {
    const result = compactResult({ ...this.scenario.labelOf(step), ...ending })
    this.results.push(result)
    this.options.onResult?.(result)
  }
}

export const roundMs = (ms: number): number => Math.round(ms * 100) / 100

export const stopped = (startedAt: number): Ending => ({
  verdict: 'uncompared',
  reason: 'The run was stopped before its answer came.',
  tookMs: roundMs(performance.now() - startedAt),
})
