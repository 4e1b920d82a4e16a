/** Runs a session's calls against a server again. The run is itself recorded, as a session. */
import { setTimeout as sleep } from 'node:timers/promises'
import { describeTarget } from '@shared/command-line'
import { canonical } from '@shared/diff/diff'
import { UserError } from '@shared/errors'
import { type JsonText, quote, withMembers } from '@shared/json/text'
import type { Report, Rule, SessionNotes, StepResult } from '@shared/replay'
import { isSecretName, REDACTED } from '@shared/secrets'
import type { Server } from '@shared/server'
import { fill } from '@shared/variables'
import { Connection } from '../client/connection'
import { connectionTo, type ConnectOptions } from '../config/connect'
import type { Moment } from '../protocol/call'
import { errorReply, type Reply } from '../protocol/reply'
import type { Ask, Observation, SessionSteps, Step } from '../session/step'
import type { SessionWriter } from '../session/writer'
import { loginEnvironment } from '../transport/launch'
import { Comparer } from './compare'
import { conclude } from './conclude'
import { askedParams } from './document'
import { Performer } from './perform'

export interface RunOptions extends Pick<ConnectOptions, 'ask' | 'onWarning' | 'browse'> {
  /** The numbers of the steps to run. By default, all. */
  only?: { has(step: number): boolean }
  /** Keeps the recorded gaps between calls. */
  isTimed?: boolean
  signal?: AbortSignal
  /** Awaited before each step is sent. */
  beforeStep?(step: number): Promise<void>
  /** Holds on to the answers, for `rejudge`. */
  keepsAnswers?: boolean
  onResult?(result: StepResult): void
}

type Action = Moment & { step: Step; kind: 'send' | 'await' | 'cancel' }

/** A call is awaited only where its answer came before the next was sent, so calls that overlapped do so again. */
function timelineOf(steps: Step[]): Action[] {
  const actions: Action[] = []
  for (const step of steps) {
    actions.push({ ...step.sent, step, kind: 'send' })
    if (step.ended) actions.push({ ...step.ended, step, kind: 'await' })
    if (step.cancelled) actions.push({ ...step.cancelled, step, kind: 'cancel' })
  }
  return actions.sort((a, b) => a.order - b.order)
}

export class Run {
  comparer: Comparer | undefined
  /** Every step was sent, or left out by the rules file, and each that was sent came to an end. */
  isWhole = false
  private readonly connection: Connection
  private readonly results: StepResult[] = []
  /** The steps that are under way, with what the server has asked during each. */
  private readonly running = new Map<Step, Ask[]>()
  private readonly usedAsks = new Set<Ask>()
  private readonly problems: string[] = []
  private readonly answers = new Map<number, Observation>()
  private position = 0

  constructor(
    readonly recording: SessionSteps,
    private readonly notes: SessionNotes,
    server: Server,
    readonly session: SessionWriter,
    private readonly options: RunOptions = {},
  ) {
    const { ask, onWarning, browse } = options
    const onRequest = async (method: string, params: JsonText | undefined): Promise<Reply | undefined> =>
      this.answerAsk(method, params)
    this.connection = connectionTo(server, session, {
      capabilities: recording.capabilities,
      onRequest,
      ask,
      onWarning,
      browse,
    })
  }

  /** Rejects with a ConnectFailure if the server cannot be connected. */
  async start(): Promise<Report> {
    const { connection, recording, notes, options } = this
    const startedAt = performance.now()
    const stop = (): void => void connection.close()
    if (options.signal?.aborted) stop()
    options.signal?.addEventListener('abort', stop)
    try {
      const { revision } = await connection.open()
      const comparer = (this.comparer = new Comparer(recording, notes.rules, revision))
      await this.play(comparer, await loginEnvironment())
      if (options.signal?.aborted) this.problems.push('The run was stopped.')
      if (connection.loss)
        this.problems.push([connection.loss.message, connection.loss.stderr].filter(Boolean).join('\n'))
      const problems = [...recording.problems, ...this.problems]
      this.isWhole = problems.length === 0 && !options.only && this.results.every(({ verdict }) => verdict !== 'failed')
      return conclude(recording.path, this.session.masker.text(describeTarget(connection.server)), this.results, {
        problems,
        revisions: { recorded: recording.revision, replayed: revision },
        run: this.session.path,
        tookMs: performance.now() - startedAt,
        mappings: comparer.handles.mappings,
      })
    } finally {
      options.signal?.removeEventListener('abort', stop)
      await connection.close()
    }
  }

  /** The report that this run would have had under other rules. Nothing is sent. */
  rejudge(report: Report, rules: Rule[]): { report: Report; comparer: Comparer } {
    const comparer = new Comparer(this.recording, rules, report.revisions.replayed)
    const steps = report.steps.map((result) => {
      const { step, method, name, note, tookMs } = result
      const [recorded, seen] = [this.recording.steps[step - 1], this.answers.get(step)]
      return recorded && seen ? { step, method, name, note, tookMs, ...comparer.judge(recorded, seen) } : result
    })
    const { revisions, run, tookMs } = report
    const details = {
      revisions,
      run,
      tookMs,
      problems: [...this.recording.problems, ...this.problems],
      mappings: comparer.handles.mappings,
    }
    return { report: conclude(report.session, report.target, steps, details), comparer }
  }

  private async play(comparer: Comparer, env: NodeJS.ProcessEnv): Promise<void> {
    const { only, isTimed, signal, beforeStep } = this.options
    const performer = new Performer(this.connection)
    const pending = new Map<Step, Promise<void>>()
    const cancellers = new Map<Step, AbortController>()
    const timeline = timelineOf(this.recording.steps)
    const origin = performance.now() - (timeline[0]?.t ?? 0)

    for (const { step, kind, t, order } of timeline) {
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
        this.position = order
        pending.set(step, this.send(step, performer, comparer, env, cancellers.get(step)?.signal))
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
  ): Promise<void> {
    if (!this.connection.isOpen) {
      return this.finish(step, {
        verdict: 'failed',
        reason: `Not sent: the ${this.connection.loss ? 'server was gone' : 'run was stopped'}.`,
      })
    }
    let params: JsonText | undefined
    try {
      params = comparer.handles.translateText(this.paramsOf(step, env))
      if (step.isRedacted && REDACTED.test(params ?? ''))
        throw new UserError('Its arguments were redacted. Give them in the rules file.')
    } catch (error) {
      if (!(error instanceof UserError)) throw error
      return this.finish(step, { verdict: 'failed', reason: `Not sent. ${error.message}` })
    }

    const asks: Ask[] = []
    this.running.set(step, asks)
    const outcome = await performer.perform(step, params, signal)
    this.running.delete(step)
    if (outcome.status === 'no equivalent') return this.finish(step, { verdict: 'skipped', reason: outcome.message })
    if (outcome.status === 'translated') return this.finish(step, { verdict: 'uncompared', reason: outcome.message })
    if (step.cancelled && !step.answer)
      return this.finish(step, { verdict: 'uncompared', reason: 'Cancelled, as in the session.' })
    if (!('json' in outcome)) return this.finish(step, { verdict: 'failed', reason: outcome.message })
    const tookMs = Math.round(outcome.tookMs * 100) / 100
    if (!step.answer)
      return this.finish(step, { verdict: 'uncompared', reason: 'The session has no answer to it.', tookMs })
    const answer = outcome.status === 'result' ? { result: outcome.json } : { error: outcome.json }
    const seen = { answer, asks, tookMs }
    if (this.options.keepsAnswers) this.answers.set(step.number, seen)
    this.finish(step, { ...comparer.judge(step, seen), tookMs })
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

  private answerAsk(method: string, params: JsonText | undefined): Reply | undefined {
    if (method === 'roots/list') {
      const { rootAsks, steps } = this.recording
      const next = steps.find(({ sent }) => sent.order > this.position)?.sent.order ?? Infinity
      return this.connection.roots ? undefined : (rootAsks.findLast(({ order }) => order < next) ?? rootAsks[0])?.reply
    }
    const open = [...this.running.keys()].flatMap((step) =>
      step.asks.filter((ask) => ask.method === method && !this.usedAsks.has(ask)).map((ask) => ({ step, ask })),
    )
    const wording = canonical(askedParams(params))
    const match = open.find(({ ask }) => canonical(askedParams(ask.params)) === wording) ?? open[0]
    const asks = match ? this.running.get(match.step) : [...this.running.values()].at(-1)
    asks?.push({ method, params, order: 0 })
    if (match) this.usedAsks.add(match.ask)
    return match?.ask.reply ?? errorReply(-32603, `The session has no answer to this ${method}.`)
  }

  private finish({ number, method, name }: Step, outcome: Partial<StepResult> & Pick<StepResult, 'verdict'>): void {
    const result = { step: number, method, name, ...outcome, note: this.notes.steps[number]?.note }
    this.results.push(result)
    this.options.onResult?.(result)
  }
}
