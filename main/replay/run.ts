/** A session and its rules as the runner takes them. The run is itself recorded, as a session. */
import { basename } from 'node:path'
import { describeTarget } from '@shared/command-line'
import { causeOf } from '@shared/diagnosis'
import { UserError } from '@shared/errors'
import { countOf } from '@shared/format'
import { elements, member } from '@shared/json/text'
import type { Report, SessionNotes, StepResult } from '@shared/replay'
import type { Server } from '@shared/server'
import type { Connection } from '../client/connection'
import type { SessionSteps, Step } from '../session/step'
import type { SessionWriter } from '../session/writer'
import { actionsOf } from './actions'
import type { Learner } from './carry/carrier'
import { Comparer } from './compare'
import { Fresh, newSeed, withSeed } from '../run/fresh'
import { conclude } from '../run/conclude'
import { Folders } from '../run/folders'
import { detailsOf, type SeenConnection } from './connection'
import type { Seen } from './document'
import { newErrorsIn } from './errors'
import { Listener } from './listener'
import { type Sender, sender } from './perform'
import { publish } from './publish'
import { Requests } from './requests'
import {
  type Action,
  type Ending,
  roundMs,
  Runner,
  type RunnerOptions,
  type Scenario,
  type StepLabel,
  stopped,
} from '../run/runner'

export interface RunOptions extends RunnerOptions {
  /** The numbers of the steps to run. By default, all. `keys` are the steps that the session must have. */
  only?: { has(step: number): boolean; keys(): Iterable<number> }
  /** Holds on to the answers, for `rejudge`, and to what was excused in them. */
  keepsAnswers?: boolean
  /** Only the report is wanted, so no comparison is kept, unless `keepsAnswers` is set. Such a run cannot be accepted. */
  isForReport?: boolean
  carrier?: Learner
  /** Decides the `${random}` values in the rules file's arguments. */
  seed?: number
}

const UNSENT = 'It has a value that an earlier answer no longer gives, and might change another record.'
const BRIEFLY_UNSENT = { reason: `Not sent. ${UNSENT}`, questions: [] }
const MADE = 'Its answer in the session was made by a breakpoint or a tap, and is not expected of the server.'

function withoutBaseline(cause: string): Ending {
  const reason = `${cause} There is nothing to compare with: record it again, or skip the step.`
  return { verdict: 'uncompared', reason, lacksBaseline: true }
}

export class Run implements Scenario<Step> {
  readonly client: Scenario<Step>['client']
  /** It needs the server's revision, so it is absent until the server is connected. */
  comparer!: Comparer
  /** Each step's answer, if `keepsAnswers` is set. */
  readonly answers = new Map<number, Seen>()
  seenConnection: SeenConnection = { newErrors: [] }
  /** Why the run is not whole. In a whole run, every step that is sent comes to an end. */
  shortfall: string | undefined
  readonly folders: Folders
  private readonly runner: Runner<Step>
  private readonly connection: Connection
  private readonly listener: Listener
  private readonly send: Sender
  private readonly cancellers = new Map<Step, AbortController>()
  private readonly requests: Requests
  private readonly fresh: Fresh
  private startedAt = 0

  constructor(
    readonly recording: SessionSteps,
    public notes: SessionNotes,
    server: Server,
    readonly session: SessionWriter,
    private readonly options: RunOptions = {},
  ) {
    this.fresh = new Fresh(options.seed ?? newSeed(), basename(recording.path))
    this.requests = new Requests(recording, notes.steps, this.fresh, session.masker, options.ask)
    const listener = new Listener(recording, notes.notifications === true)
    this.listener = listener
    this.folders = options.folders ?? new Folders()
    this.client = {
      capabilities: recording.capabilities,
      onRequest: async (method, params) => {
        if (method !== 'roots/list')
          return this.requests.withSecrets(listener.answer(method, params), this.comparer?.marks)
        // The connection answers with the roots that the user gave, if there are any.
        return this.connection.roots ? undefined : listener.roots()
      },
      onNotification: (method, params) => listener.notify(method, params),
    }
    this.runner = new Runner(this, server, session, options)
    this.connection = this.runner.connection
    this.send = sender(this.connection, recording.revision, (step, params) =>
      listener.notify('notifications/progress', () => this.folders.toTest(params), step),
    )
  }

  /** Rejects with a ConnectFailure if the server cannot be connected. */
  async start(): Promise<Report> {
    const { recording, notes, options } = this
    const { failures, unexamined, results } = this.runner
    this.startedAt = Date.now()
    await this.runner.run()
    unexamined.unshift(...recording.problems)
    unexamined.push(...this.listener.unexamined)
    const missing = [...(options.only?.keys() ?? [])].find((step) => !recording.steps[step - 1])
    if (missing !== undefined)
      unexamined.push(`There is no step ${missing}. The session has ${countOf(recording.steps.length, 'step')}.`)
    const { shortfall, path } = this.session
    if (shortfall) unexamined.push(`The checks were not run, because the run is not wholly on disk. ${shortfall}`)
    else {
      const { errors, problems, remarks, unexamined: untold } = await newErrorsIn({ path }, recording)
      this.seenConnection.newErrors = errors
      unexamined.push(...problems.map((problem) => `${path}: ${problem}`), ...untold)
      this.runner.remarks.push(...remarks)
    }
    if (!notes.notifications && this.listener.notified > 0)
      this.runner.remarks.push(`Not compared: ${countOf(this.listener.notified, 'notification')} from the server.`)
    const failed = results.find(({ verdict, isUnsent }) => verdict === 'failed' && !isUnsent)
    this.shortfall = failed
      ? `step ${failed.step} failed: ${failed.reason}`
      : (unexamined[0] ?? failures[0] ?? (options.only && 'only some steps were run.'))
    return this.report(results)
  }

  get unsent(): StepResult[] {
    return this.runner.results.filter(({ isUnsent }) => isUnsent)
  }

  /** The report that this run would have had under other rules, which become its own. Nothing is sent. */
  rejudge({ rules, learned }: SessionNotes): Report {
    const { recording } = this
    this.notes = { ...this.notes, rules, learned }
    const comparer = new Comparer(recording, this.notes, this.seenConnection.revision, true)
    const results = this.runner.results.map((result) => {
      const { step, method, name, note, tookMs } = result
      const recorded = recording.steps[step - 1]
      const seen = this.answers.get(step)
      return recorded && seen ? { step, method, name, note, tookMs, ...comparer.judge(recorded, seen) } : result
    })
    comparer.links.adoptUses(this.comparer.links)
    comparer.carrier.hasGuessed = this.comparer.carrier.hasGuessed
    this.comparer = comparer
    return this.report(results)
  }

  /** A report of this run, as it may be shown to others. */
  publish(report: Report): Promise<Report> {
    return publish({ report, comparer: this.comparer, secrets: this.session.masker.secrets })
  }

  private report(results: StepResult[]): Report {
    const { comparer, session } = this
    const { failures, unexamined, tookMs } = this.runner
    const report = conclude(this.recording.path, session.masker.text(describeTarget(this.connection.server)), results, {
      ...detailsOf(comparer, this.seenConnection, this.runner.remarks),
      failures,
      unexamined,
      run: session.path,
      tookMs,
    })
    return withSeed(report, this.fresh)
  }

  async begin({ greeting, lists }: Connection): Promise<void> {
    const revision = greeting?.revision
    const json = this.folders.toTest(greeting?.json)
    this.seenConnection = { newErrors: [], revision, greeting: json, period: [this.startedAt, Date.now()] }
    const { keepsAnswers, isForReport } = this.options
    this.comparer = new Comparer(this.recording, this.notes, revision, keepsAnswers, isForReport)
    this.comparer.carrier.learner = this.options.carrier
    await this.requests.loadVariables()
    // Such a list is no step, and is not compared. The checks need it here too, and no host can do without it.
    if (!this.recording.asideLists.some(({ method }) => method === 'tools/list')) return
    const { problem, items } = await lists.read('tools', { aside: 'The tools were listed in the session too.' })
    this.comparer.carrier.addTools(items)
    if (problem && this.connection.isOpen) this.runner.failures.push(`The tools could not be listed. ${problem}`)
  }

  actions(): Iterable<Action<Step>> {
    return actionsOf(this.recording.steps)
  }

  labelOf({ number, method, name }: Step): StepLabel {
    return { step: number, method, name, note: this.notes.steps[number]?.note }
  }

  leaveOut(step: Step): string | undefined {
    const { number, method, params } = step
    const isSkipped = this.notes.steps[number]?.skip
    if (!isSkipped && this.options.only?.has(number) !== false) return undefined
    const reason = isSkipped ? 'The rules file skips it.' : 'It was not selected.'
    this.session.event({ event: 'unsent', method, params, reason })
    this.comparer.carrier.lose(step, isSkipped ? 'is skipped' : 'was not selected')
    return reason
  }

  cancel(step: Step): void {
    this.cancellers.get(step)?.abort()
  }

  async perform(step: Step): Promise<Ending> {
    let ending: Ending | undefined
    try {
      ending = await this.call(step)
      return ending
    } finally {
      if (ending?.verdict !== 'same' && ending?.verdict !== 'changed')
        this.comparer.carrier.lose(step, !ending || ending.isUnsent ? 'was not sent' : 'gave no answer in this run')
    }
  }

  private async call(step: Step): Promise<Ending> {
    const { comparer, connection, listener, options } = this
    const missing = this.requests.missingIn(step, comparer.marks)
    if (missing.length > 0) await this.requests.askFor(missing)
    const { params: own, fresh } = this.requests.paramsOf(step, comparer.marks)
    const { params, unsent } = comparer.carrier.carry(step, own)
    if (unsent) {
      this.session.event({ event: 'unsent', method: step.method, params: step.params, reason: UNSENT })
      const why = comparer.limit?.admits(step) === false ? BRIEFLY_UNSENT : unsent
      return { verdict: 'failed', isUnsent: true, ...why }
    }
    if (step.cancelled) this.cancellers.set(step, new AbortController())

    const heard = listener.begin(step)
    const startedAt = performance.now()
    const outcome = await this.send(step, this.folders.toServer(params), this.cancellers.get(step)?.signal)
    if (this.notes.notifications) await listener.waitForLate(step, () => connection.isOpen)
    listener.end(step)
    if (outcome.status === 'no equivalent') return { verdict: 'skipped', reason: outcome.message }
    if (outcome.status === 'translated') return { verdict: 'uncompared', reason: outcome.message }
    if (step.outcome === 'timeout' && !step.answer) return withoutBaseline('It timed out in the session.')
    if (step.cancelled && !step.answer) return { verdict: 'uncompared', reason: 'Cancelled, as in the session.' }
    if (!('json' in outcome)) {
      if (!connection.isOpen && !connection.loss) return stopped(startedAt)
      return { verdict: 'failed', reason: outcome.diagnosis ? causeOf(outcome.diagnosis) : outcome.message }
    }
    if (outcome.isCutShort) return { verdict: 'failed', reason: outcome.problem }
    const tookMs = roundMs(outcome.tookMs)
    const json = this.folders.toTest(outcome.json)
    const answer = outcome.status === 'result' ? { result: json } : { error: json }
    const seen: Seen = { ...heard, answer, tookMs, period: [this.startedAt, Date.now()] }
    if (step.isRedacted) Object.assign(seen, { params, secrets: this.session.masker.secrets })
    if (step.isAnswerCut) return { ...withoutBaseline('The log holds only a part of its answer.'), tookMs }
    if (!step.answer) return { ...withoutBaseline(step.madeAnswer ? MADE : 'The session has no answer to it.'), tookMs }
    if (fresh) seen.fresh = fresh
    if (options.keepsAnswers) this.answers.set(step.number, seen)
    if (step.method === 'tools/list') comparer.carrier.addTools(elements(member(json, 'tools')))
    return { ...comparer.judge(step, seen), tookMs }
  }
}

export function requireWhole({ shortfall }: Run, purpose: string): void {
  if (shortfall !== undefined)
    throw new UserError(`${purpose} needs a whole run, and this one is partial: ${shortfall}`)
}
