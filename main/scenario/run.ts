/** Runs a session's calls against a server again. The run is itself recorded, as a session. */
import { setTimeout as sleep } from 'node:timers/promises'
import { describeTarget } from '@shared/command-line'
import { UserError } from '@shared/errors'
import { countOf } from '@shared/format'
import { type JsonText, quote, withMembers } from '@shared/json/text'
import type { Judgement, Report, SessionNotes, StepResult } from '@shared/replay'
import { isSecretName, REDACTED } from '@shared/secrets'
import type { Server } from '@shared/server'
import { fill } from '@shared/variables'
import { Connection } from '../client/connection'
import { connectionTo, type ConnectOptions } from '../config/connect'
import type { SessionSteps, Step } from '../session/step'
import type { SessionWriter } from '../session/writer'
import { loginEnvironment } from '../transport/launch'
import { Comparer } from './compare'
import { conclude, detailsOf } from './conclude'
import { type Conduct, newErrorsIn } from './connection'
import type { Seen } from './document'
import { Listener } from './listener'
import { Performer } from './perform'
import { publish } from './publish'
import { timelineOf } from './timeline'

/** Takes values from answers and puts them in later requests, beside what the rules do. */
export interface Carrier {
  take(step: Step, seen: Seen): void
  carry(step: Step, params: JsonText | undefined): JsonText | undefined
}

export interface RunOptions extends Pick<ConnectOptions, 'ask' | 'onWarning' | 'browse'> {
  /** The numbers of the steps to run. By default, all. */
  only?: { has(step: number): boolean }
  /** Keeps the recorded gaps between calls. */
  isTimed?: boolean
  /** Fails if anything is taken on trust. */
  isStrict?: boolean
  signal?: AbortSignal
  /** Awaited before each step is sent. */
  beforeStep?(step: number): Promise<void>
  /** Holds on to the answers, for `rejudge`, and to what was excused in them. */
  keepsAnswers?: boolean
  carrier?: Carrier
  onResult?(result: StepResult): void
}

export class Run {
  comparer: Comparer | undefined
  /** By step. Empty without `keepsAnswers`. */
  readonly answers = new Map<number, Seen>()
  conduct: Conduct = { newErrors: new Map() }
  /** Why it is no whole run, in which every step is sent or skipped by the rules file, and comes to an end. */
  shortfall: string | undefined
  private readonly connection: Connection
  private readonly listener: Listener
  private readonly results: StepResult[] = []
  private readonly problems: string[] = []
  private readonly remarks: string[] = []
  private startedAt = 0
  private tookMs = 0

  constructor(
    readonly recording: SessionSteps,
    public notes: SessionNotes,
    server: Server,
    readonly session: SessionWriter,
    private readonly options: RunOptions = {},
  ) {
    const { ask, onWarning, browse } = options
    const listener = (this.listener = new Listener(recording, notes.notifications === true))
    this.connection = connectionTo(server, session, {
      capabilities: recording.capabilities,
      onRequest: async (method, params) =>
        method !== 'roots/list'
          ? listener.answer(method, params)
          : this.connection.roots
            ? undefined
            : listener.roots(),
      onNotification: (method, params) => listener.notify(method, params),
      ask,
      onWarning,
      browse,
    })
  }

  /** Rejects with a ConnectFailure if the server cannot be connected. */
  async start(): Promise<Report> {
    const { connection, recording, notes, options, problems } = this
    const origin = performance.now()
    this.startedAt = Date.now()
    const stop = (): void => void connection.close()
    if (options.signal?.aborted) stop()
    options.signal?.addEventListener('abort', stop)
    let comparer: Comparer
    try {
      const { revision, json } = await connection.open()
      this.conduct = { ...this.conduct, revision, greeting: json, period: [this.startedAt, Date.now()] }
      comparer = this.comparer = new Comparer(recording, notes, revision, options.keepsAnswers)
      await this.play(comparer, await loginEnvironment())
      this.tookMs = performance.now() - origin
      problems.push(...recording.problems)
      if (options.signal?.aborted) problems.push('The run was stopped.')
      if (connection.loss) problems.push([connection.loss.message, connection.loss.stderr].filter(Boolean).join('\n'))
    } finally {
      options.signal?.removeEventListener('abort', stop)
      await connection.close()
    }
    if (this.session.trouble) this.remarks.push('The checks were not run, because the run is not wholly on disk.')
    else this.conduct.newErrors = await newErrorsIn(this.session.path, recording.path)
    if (!notes.notifications && this.listener.notified > 0)
      this.remarks.push(`Not compared: ${countOf(this.listener.notified, 'notification')} from the server.`)
    const failed = this.results.find(({ verdict }) => verdict === 'failed')
    this.shortfall = failed
      ? `step ${failed.step} failed: ${failed.reason}`
      : (problems[0] ?? (options.only && 'only some steps were run.'))
    return this.report(comparer, this.results)
  }

  /** The report that this run would have had under other rules, which become its own. Nothing is sent. */
  rejudge({ rules, learned }: SessionNotes): Report {
    const { recording } = this
    this.notes = { ...this.notes, rules, learned }
    const comparer = new Comparer(recording, this.notes, this.conduct.revision, true)
    const results = this.results.map((result) => {
      const { step, method, name, note, tookMs } = result
      const [recorded, seen] = [recording.steps[step - 1], this.answers.get(step)]
      return recorded && seen ? { step, method, name, note, tookMs, ...comparer.judge(recorded, seen) } : result
    })
    // Where a value was sent is a fact of the run, and no rule changes it now.
    const sent = new Map(this.comparer?.links.mappings.map(({ step, from, usedAt }) => [`${step} ${from}`, usedAt]))
    for (const mapping of comparer.links.mappings) mapping.usedAt = sent.get(`${mapping.step} ${mapping.from}`) ?? []
    this.comparer = comparer
    return this.report(comparer, results)
  }

  /** A report of this run, as it may be shown to others. */
  publish(report: Report): Promise<Report> {
    return publish({ report, comparer: this.comparer, secrets: this.session.masker.secrets })
  }

  private report(comparer: Comparer, results: StepResult[]): Report {
    const { session, problems, tookMs } = this
    const details = detailsOf(comparer, this.conduct)
    return conclude(this.recording.path, session.masker.text(describeTarget(this.connection.server)), results, {
      ...details,
      remarks: [...details.remarks, ...this.remarks],
      problems,
      run: session.path,
      tookMs,
      isStrict: this.options.isStrict,
    })
  }

  private async play(comparer: Comparer, env: NodeJS.ProcessEnv): Promise<void> {
    const { only, isTimed, signal, beforeStep } = this.options
    const performer = new Performer(this.connection, (step, params) =>
      this.listener.notify('notifications/progress', () => params, step),
    )
    const pending = new Map<Step, Promise<void>>()
    const cancellers = new Map<Step, AbortController>()
    const timeline = timelineOf(this.recording.steps)
    const origin = performance.now() - (timeline[0]?.t ?? 0)

    for (const { step, kind, t } of timeline) {
      const isLeftOut = only?.has(step.number) === false || this.notes.steps[step.number]?.skip
      if (isLeftOut) {
        if (kind === 'send') this.leaveOut(step)
      } else if (kind === 'await') {
        await pending.get(step)
        pending.delete(step)
      } else {
        if (isTimed && this.connection.isOpen)
          await sleep(Math.max(0, origin + t - performance.now()), undefined, { signal }).catch(() => {})
        if (kind === 'cancel') {
          // The call must be on the wire before it can be taken back.
          await sleep(0)
          cancellers.get(step)?.abort()
          continue
        }
        if (beforeStep && this.connection.isOpen) await beforeStep(step.number)
        if (step.cancelled) cancellers.set(step, new AbortController())
        const sent = this.send(step, performer, comparer, env, cancellers.get(step)?.signal)
        pending.set(
          step,
          sent.then((outcome) => this.finish(step, outcome)),
        )
      }
    }
    await Promise.all(pending.values())
  }

  private leaveOut(step: Step): void {
    const reason = this.notes.steps[step.number]?.skip ? 'The rules file skips it.' : 'It was not selected.'
    this.session.event({ event: 'unsent', method: step.method, params: step.params, reason })
    this.finish(step, { verdict: 'skipped', reason })
  }

  private async send(
    step: Step,
    performer: Performer,
    comparer: Comparer,
    env: NodeJS.ProcessEnv,
    signal?: AbortSignal,
  ): Promise<Judgement & { tookMs?: number }> {
    const { connection, listener, options } = this
    if (!connection.isOpen) {
      return connection.loss
        ? { verdict: 'failed', reason: 'Not sent: the server was gone.' }
        : { verdict: 'skipped', reason: 'Not sent: the run was stopped.' }
    }
    let params: JsonText | undefined
    try {
      params = comparer.links.carry(step, this.paramsOf(step, env))
      if (options.carrier) params = options.carrier.carry(step, params)
      if (step.isRedacted && REDACTED.test(params ?? ''))
        throw new UserError('Its arguments were redacted. Give them in the rules file.')
    } catch (error) {
      if (!(error instanceof UserError)) throw error
      return { verdict: 'failed', reason: `Not sent. ${error.message}` }
    }

    const heard = listener.begin(step)
    const outcome = await performer.perform(step, params, signal)
    if (this.notes.notifications) await listener.waitForLate(step, () => connection.isOpen)
    listener.end(step)
    if (outcome.status === 'no equivalent') return { verdict: 'skipped', reason: outcome.message }
    if (outcome.status === 'translated') return { verdict: 'uncompared', reason: outcome.message }
    if (step.cancelled && !step.answer) return { verdict: 'uncompared', reason: 'Cancelled, as in the session.' }
    if (!('json' in outcome)) {
      return options.signal?.aborted && !connection.loss
        ? { verdict: 'uncompared', reason: 'The run was stopped before its answer came.' }
        : { verdict: 'failed', reason: outcome.message }
    }
    const tookMs = Math.round(outcome.tookMs * 100) / 100
    const answer = outcome.status === 'result' ? { result: outcome.json } : { error: outcome.json }
    const seen: Seen = { ...heard, answer, tookMs, period: [this.startedAt, Date.now()] }
    if (!step.answer) return { verdict: 'uncompared', reason: 'The session has no answer to it.', tookMs }
    if (options.keepsAnswers) this.answers.set(step.number, seen)
    const judgement = comparer.judge(step, seen)
    if (judgement.verdict !== 'failed') options.carrier?.take(step, seen)
    return { ...judgement, tookMs }
  }

  private paramsOf(step: Step, env: NodeJS.ProcessEnv): JsonText | undefined {
    const given = this.notes.steps[step.number]?.arguments
    if (given === undefined) return step.params
    const filled = fill(given, (variable, fallback) => {
      if (!variable.startsWith('env:')) return undefined
      const value = env[variable.slice(4)]
      if (value && isSecretName(variable)) this.session.masker.learn([value])
      if (value === undefined && fallback === undefined)
        throw new UserError(`The rules file uses ${variable.slice(4)}, which is not set.`)
      return value === undefined ? fallback : quote(value).slice(1, -1)
    })
    return withMembers(step.params ?? '{}', { arguments: filled })
  }

  private finish({ number, method, name }: Step, outcome: Judgement & { tookMs?: number }): void {
    const result = { step: number, method, name, ...outcome, note: this.notes.steps[number]?.note }
    this.results.push(result)
    this.options.onResult?.(result)
  }
}

export function requireWhole({ shortfall }: Run, purpose: string): void {
  if (shortfall !== undefined)
    throw new UserError(`${purpose} needs a whole run, and this one is partial: ${shortfall}`)
}
