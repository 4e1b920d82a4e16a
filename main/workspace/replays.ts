import { UserError } from '@shared/errors'
import type { Emit } from '@shared/ipc'
import type { Watch } from '@shared/ipc/jobs'
import type { DiffRow, RunProgress, RunRequest } from '@shared/ipc/replay'
import type { Learned, Report, SessionNotes } from '@shared/replay'
import { REPORT_FORMATS } from '../report/replay-formats'
import { readBaseline } from '../replay/baseline'
import { diffSessions } from '../replay/diff-sessions'
import { learnRules } from '../replay/learn'
import { type Judged, publish } from '../replay/publish'
import { rowsOf } from '../replay/rows'
import { Run, type RunOptions } from '../replay/run'
import { acceptRun } from '../replay/update'
import { kindOfFile } from '../session/foreign'
import { readNotes } from '../session/notes'
import { startSession } from '../session/start'
import { readSteps } from '../session/steps'
import { batched } from '../util/batched'
import { partOf } from '../util/watch'
import { Jobs } from './jobs'
import { Prompts } from './prompts'

/** The last run or comparison of a session. */
interface Last extends Judged {
  run?: Run
  rejudge(notes: SessionNotes, watch: Watch): Judged | Promise<Judged>
}

interface Underway {
  run: Run
  isStepwise: boolean
  release?: () => void
}

/** Replays and comparisons. A session has one at a time, as the job `replay PATH`. */
export class Replays {
  private readonly judged = new Map<string, Last>()
  private readonly underway = new Map<string, Underway>()

  constructor(
    private readonly emit: Emit,
    private readonly jobs: Jobs,
    private readonly prompts: Prompts,
  ) {}

  run(request: RunRequest): Promise<Report> {
    const { path, server, only, pace } = request
    return this.jobs.run(`replay ${path}`, async (watch) => {
      this.judged.delete(path)
      const { recording, notes } = await readBaseline(path, watch)
      const session = startSession(server, { kind: 'replay', replayOf: path })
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
      this.underway.set(path, control)
      watch.signal.addEventListener('abort', () => this.resume(path, 'finish'))
      announce()
      const report = await run.start().finally(() => this.underway.delete(path))
      const rejudge = (changed: SessionNotes): Judged => ({ report: run.rejudge(changed), comparer: run.comparer })
      this.judged.set(path, { report, comparer: run.comparer, secrets: session.masker.secrets, run, rejudge })
      return report
    })
  }

  learn(request: RunRequest): Promise<Learned> {
    const { path, server } = request
    return this.jobs.run(`replay ${path}`, async (watch) =>
      learnRules(await readBaseline(path, watch), server, this.optionsOf(request, watch.signal)),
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
      this.judged.delete(path)
      const { recording, notes } = await readBaseline(path, partOf(watch, 0, 3))
      const { notifications } = notes
      const after = await readSteps(other, { ...partOf(watch, 1, 3), withNotifications: notifications })
      const rejudge = (changed: SessionNotes, own: Watch): Promise<Judged> =>
        diffSessions({ recording, notes: { ...changed, notifications } }, after, { ...own, keepsAnswers: true })
      const judgement = await rejudge(notes, partOf(watch, 2, 3))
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
        async (watch) => Object.assign(last, await last.rejudge(await readNotes(path), watch)).report,
        true,
      )
    )
  }

  rows(path: string, step: number): DiffRow[] | undefined {
    const comparison = (this.underway.get(path)?.run ?? this.judged.get(path))?.comparer?.comparisons.get(step)
    return comparison && rowsOf(comparison)
  }

  async accept(path: string): Promise<void> {
    const { run, report } = this.lastOf(path)
    if (!run) throw new UserError('Only a replay can be accepted.')
    if (kindOfFile(path) !== 'session')
      throw new UserError('This is another tool’s log, which is never changed. Export it as a session first.')
    await acceptRun(run, report)
    this.judged.delete(path)
  }

  async report(path: string, format: keyof typeof REPORT_FORMATS): Promise<string> {
    return [...REPORT_FORMATS[format]([await publish(this.lastOf(path))])].join('')
  }

  /** Resolves when nothing runs for this session any more. */
  async forget(path: string): Promise<void> {
    await this.jobs.stop(`replay ${path}`)
    this.judged.delete(path)
  }

  private lastOf(path: string): Last {
    const last = this.judged.get(path)
    if (!last) throw new UserError('Replay the session first.')
    return last
  }

  private optionsOf({ server, pace }: RunRequest, signal: AbortSignal): RunOptions {
    return { signal, isTimed: pace === 'recorded timing', ask: this.prompts.variablesAsker(server, () => signal) }
  }
}
