import { UserError } from '@shared/errors'
import type { Emit } from '@shared/ipc'
import type { Watch } from '@shared/ipc/jobs'
import type { RunProgress, RunRequest } from '@shared/ipc/replay'
import { type Json, printJson } from '@shared/json/value'
import type { Doc } from '@shared/presented'
import type { Report, Rule } from '@shared/replay'
import { htmlReport } from '../report/replay-html'
import { junitReport } from '../report/replay-junit'
import { acceptRun, learnRules } from '../scenario/baseline'
import { Comparer } from '../scenario/compare'
import { diffSessions } from '../scenario/diff-sessions'
import { Run, type RunOptions } from '../scenario/run'
import { kindOfFile } from '../session/foreign'
import { readNotes } from '../session/notes'
import { startSession } from '../session/start'
import { readSteps } from '../session/steps'
import { batched } from '../util/batched'
import { partOf } from '../util/watch'
import { Jobs } from './jobs'
import { Prompts } from './prompts'
import { Viewer } from './viewer/viewer'

type Judgement = { report: Report; comparer: Comparer | undefined }

/** The last run or comparison of a session. */
interface Judged extends Judgement {
  run?: Run
  rejudge(rules: Rule[], watch: Watch): Judgement | Promise<Judgement>
}

interface Underway {
  run: Run
  isStepwise: boolean
  release?: () => void
}

/** Replays and comparisons. A session has one at a time, as the job `replay PATH`. */
export class Replays {
  private readonly judged = new Map<string, Judged>()
  private readonly underway = new Map<string, Underway>()

  constructor(
    private readonly emit: Emit,
    private readonly jobs: Jobs,
    private readonly viewer: Viewer,
    private readonly prompts: Prompts,
  ) {}

  run(request: RunRequest): Promise<Report> {
    const { path, server, only, pace } = request
    return this.jobs.run(`replay ${path}`, async (watch) => {
      const [recording, notes] = [await readSteps(path, watch), await readNotes(path)]
      const session = startSession(server, { kind: 'replay' })
      const progress: RunProgress = { path, results: [], run: session.path }
      const announce = batched(
        () => this.emit('replay.progress', { ...progress, results: progress.results.splice(0) }),
        100,
      )
      const beforeStep = async (step: number): Promise<void> => {
        watch.onProgress(step / recording.steps.length)
        if (!control.isStepwise) return
        progress.waitingAt = step
        announce()
        await new Promise<void>((resolve) => (control.release = resolve))
        progress.waitingAt = undefined
        announce()
      }
      const run = new Run(recording, notes, server, session, {
        ...this.optionsOf(request, watch.signal),
        only: only && new Set(only),
        beforeStep,
        keepsAnswers: true,
        onResult: (result) => (progress.results.push(result), announce()),
      })
      const control: Underway = { run, isStepwise: pace === 'step by step' }
      this.judged.delete(path)
      this.underway.set(path, control)
      watch.signal.addEventListener('abort', () => this.resume(path, 'finish'))
      announce()
      const report = await run.start().finally(() => this.underway.delete(path))
      this.judged.set(path, { report, comparer: run.comparer, run, rejudge: (rules) => run.rejudge(report, rules) })
      return report
    })
  }

  learn(request: RunRequest): Promise<Rule[]> {
    const { path, server } = request
    return this.jobs.run(`replay ${path}`, async (watch) =>
      learnRules(await readSteps(path, watch), await readNotes(path), server, this.optionsOf(request, watch.signal)),
    )
  }

  resume(path: string, how: 'step' | 'finish' | 'stop'): void {
    if (how === 'stop') return void this.jobs.stop(`replay ${path}`)
    const control = this.underway.get(path)
    if (control && how === 'finish') control.isStepwise = false
    control?.release?.()
  }

  compare(path: string, other: string): Promise<Report> {
    return this.jobs.run(`replay ${path}`, async (watch) => {
      const [before, after] = [await readSteps(path, partOf(watch, 0, 3)), await readSteps(other, partOf(watch, 1, 3))]
      const rejudge = (rules: Rule[], own: Watch): Promise<Judgement> => diffSessions(before, after, rules, own)
      const judgement = await rejudge((await readNotes(path)).rules, partOf(watch, 2, 3))
      this.judged.set(path, { ...judgement, rejudge })
      return judgement.report
    })
  }

  /** Holds the last run or comparison against the rules as they are now. */
  async rejudge(path: string): Promise<Report | undefined> {
    const last = this.judged.get(path)
    return (
      last &&
      this.jobs.run(
        `replay ${path}`,
        async (watch) => Object.assign(last, await last.rejudge((await readNotes(path)).rules, watch)).report,
        true,
      )
    )
  }

  async sides(path: string, step: number): Promise<{ before: Doc; after: Doc } | undefined> {
    const sides = (this.underway.get(path)?.run ?? this.judged.get(path))?.comparer?.sides.get(step)
    const docOf = (side: Json): Promise<Doc> => this.viewer.ask('docOf', [printJson(side), true])
    return sides && { before: await docOf(sides.before), after: await docOf(sides.after) }
  }

  async accept(path: string): Promise<void> {
    const { run, report } = this.lastOf(path)
    if (!run) throw new UserError('Only a replay can be accepted.')
    if (kindOfFile(path) !== 'session')
      throw new UserError('This is another tool’s log, which is never changed. Export it as a session first.')
    await acceptRun(run, report)
    this.judged.delete(path)
  }

  report(path: string, format: 'html' | 'junit' | 'json'): string {
    const { report } = this.lastOf(path)
    if (format === 'json') return `${JSON.stringify({ passed: report.passed, sessions: [report] }, null, 2)}\n`
    return (format === 'html' ? htmlReport : junitReport)([report])
  }

  /** Resolves when nothing runs for this session any more. */
  async forget(path: string): Promise<void> {
    await this.jobs.stop(`replay ${path}`)
    this.judged.delete(path)
  }

  private lastOf(path: string): Judged {
    const last = this.judged.get(path)
    if (!last) throw new UserError('Replay the session first.')
    return last
  }

  private optionsOf({ server, pace }: RunRequest, signal: AbortSignal): RunOptions {
    return { signal, isTimed: pace === 'recorded timing', ask: this.prompts.variablesAsker(server, () => signal) }
  }
}
