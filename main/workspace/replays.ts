import { UserError } from '@shared/errors'
import type { Emit } from '@shared/ipc'
import type { Watch } from '@shared/ipc/jobs'
import type { DiffRow, RunRequest } from '@shared/ipc/replay'
import type { Learned, Report, SessionNotes, StepResult } from '@shared/replay'
import { REPORT_FORMATS } from '../report/replay-formats'
import { type InputOf, perform } from '../operations'
import { foldersFor } from '../operations/surroundings'
import type { Baseline } from '../replay/baseline'
import { diffSessions } from '../replay/diff-sessions'
import { type Judged, publish } from '../replay/publish'
import { rowsOf } from '../replay/rows'
import type { Run } from '../replay/run'
import { acceptRun } from '../replay/update'
import { kindOfFile } from '../session/foreign'
import { notesPath, readNotes } from '../session/notes'
import type { SessionSteps } from '../session/step'
import { batched } from '../util/batched'
import type { Operations } from './operations'
import { Pause } from './pause'

/** The last run or comparison of a session. */
interface Last extends Judged {
  run?: Run
  rejudge(notes: SessionNotes, watch: Watch): Judged | Promise<Judged>
}

/** Replays and comparisons. A session has one at a time, as the job `replay PATH`. */
export class Replays {
  private readonly judged = new Map<string, Last>()
  private readonly underway = new Map<string, { run: Run; pause: Pause }>()

  constructor(
    private readonly emit: Emit,
    private readonly operations: Operations,
  ) {}

  run(request: RunRequest): Promise<Report> {
    const { path, only, pace } = request
    return this.operations.job(`replay ${path}`, async (context) => {
      this.judged.delete(path)
      const results: StepResult[] = []
      let run: Run | undefined
      const announce = batched(() => {
        if (run)
          this.emit('replay.progress', { path, run: run.session.path, waitingAt: pause.at, results: results.splice(0) })
      }, 100)
      const pause = new Pause(context.signal, announce)
      pause.isStepwise = pace === 'step by step'
      const report = await perform(
        'replay',
        { ...inputOf(request), steps: only },
        {
          ...context,
          keepsAnswers: true,
          onRun: (started) => {
            run = started
            this.underway.set(path, { run, pause })
            announce()
          },
          beforeStep: (step) => {
            context.onProgress(step / (run?.recording.steps.length ?? step))
            return pause.before(step)
          },
          onResult: (result) => {
            results.push(result)
            announce()
          },
        },
      ).finally(() => this.underway.delete(path))
      if (run?.comparer) this.keep(path, run, report)
      return report
    })
  }

  learn(request: RunRequest): Promise<Learned> {
    const { path } = request
    const place = { path, run: 0, step: Infinity }
    const announce = batched(() => this.emit('replay.learning', place), 100)
    const beforeStep = async (step: number): Promise<void> => {
      if (step <= place.step) place.run++
      place.step = step
      announce()
    }
    return this.operations.job(`replay ${path}`, (context) =>
      perform('learn', { ...inputOf(request), dryRun: true }, { ...context, beforeStep }),
    )
  }

  resume(path: string, how: 'step' | 'finish' | 'stop'): void {
    if (how === 'stop') void this.operations.jobs.stop(`replay ${path}`)
    else this.underway.get(path)?.pause.resume(how === 'step')
  }

  compare(path: string, other: string): Promise<Report> {
    const onJudged = (judged: Judged, { recording, notes }: Baseline, after: SessionSteps): void => {
      const { notifications } = notes
      const rejudge = async (changed: SessionNotes, watch: Watch): Promise<Judged> => {
        const options = { ...watch, keepsAnswers: true, folders: await foldersFor(notesPath(path), changed, {}) }
        return diffSessions({ recording, notes: { ...changed, notifications } }, after, options)
      }
      this.judged.set(path, { ...judged, rejudge })
    }
    return this.operations.job(`replay ${path}`, (context) => {
      this.judged.delete(path)
      return perform('diff', { before: path, after: other }, { ...context, onJudged })
    })
  }

  /** Holds the last run or comparison against the rules as they are now. */
  async rejudge(path: string): Promise<Report | undefined> {
    const last = this.judged.get(path)
    return (
      last &&
      this.operations.jobs.run(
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
    await this.operations.jobs.stop(`replay ${path}`)
    this.judged.delete(path)
  }

  private lastOf(path: string): Last {
    const last = this.judged.get(path)
    if (!last) throw new UserError('Replay the session first.')
    return last
  }

  private keep(path: string, run: Run, report: Report): void {
    const rejudge = (notes: SessionNotes): Judged => ({ report: run.rejudge(notes), comparer: run.comparer })
    this.judged.set(path, { report, comparer: run.comparer, secrets: run.session.masker.secrets, run, rejudge })
  }
}

function inputOf({ path, server, pace }: RunRequest): InputOf<'update'> {
  return { session: path, target: { definition: server }, timing: pace === 'recorded timing' }
}
