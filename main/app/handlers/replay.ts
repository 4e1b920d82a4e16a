import { z } from 'zod'
import { UserError } from '@shared/errors'
import { PACES, type RunProgress, type RunRequest } from '@shared/ipc/replay'
import { printJson } from '@shared/json/value'
import type { Report, Rule } from '@shared/replay'
import { serverSchema } from '../../config/server-schema'
import { startSession } from '../../log/start'
import { acceptRun, learnRules } from '../../replay/baseline'
import type { Comparer } from '../../replay/compare'
import { diffSessions } from '../../replay/diff-sessions'
import { readNotes } from '../../replay/notes'
import { readRecording } from '../../replay/recording'
import { htmlReport } from '../../replay/report/html'
import { junitReport } from '../../replay/report/junit'
import { Run, type RunOptions } from '../../replay/run'
import { batched, emit, handle } from '../ipc'
import { variablesAsker } from '../prompts'
import { read } from '../reader'
import { isRecording } from './connections'

/** The last run or comparison of a session. */
interface Judged {
  report: Report
  comparer: Comparer | undefined
  run?: Run
  rejudge(rules: Rule[]): Pick<Judged, 'report' | 'comparer'>
}

interface Underway {
  stop: AbortController
  isStepwise: boolean
  release?: () => void
  done?: Promise<unknown>
}

const judged = new Map<string, Judged>()
/** Runs that are under way, whose differences can be looked at between steps. */
const sidesSoFar = new Map<string, Run>()
const underway = new Map<string, Underway>()

export function stopRuns(): Promise<unknown> {
  for (const path of underway.keys()) resume(path, 'stop')
  return Promise.allSettled([...underway.values()].map(({ done }) => done))
}

function resume(path: string, how: 'step' | 'finish' | 'stop'): void {
  const control = underway.get(path)
  if (control && how !== 'step') control.isStepwise = false
  if (how === 'stop') control?.stop.abort()
  control?.release?.()
}

/** What is under way for this session is stopped first. */
function begin<Result>(path: string, work: (control: Underway) => Promise<Result>): Promise<Result> {
  const earlier = underway.get(path)
  resume(path, 'stop')
  const control: Underway = { stop: new AbortController(), isStepwise: false }
  const done = Promise.allSettled([earlier?.done])
    .then(() => work(control))
    .finally(() => underway.get(path) === control && underway.delete(path))
  underway.set(path, Object.assign(control, { done }))
  return done
}

const optionsOf = ({ server, pace }: RunRequest, { stop: { signal } }: Underway): RunOptions => ({
  signal,
  isTimed: pace === 'recorded timing',
  ask: variablesAsker(server, () => signal),
})

const replay = (request: RunRequest): Promise<Report> =>
  begin(request.path, async (control) => {
    const { path, server, only, pace } = request
    const options = optionsOf(request, control)
    control.isStepwise = pace === 'step by step'
    const [recording, notes] = [await readRecording(path, options), await readNotes(path)]
    const log = startSession(server, { kind: 'replay' })
    const progress: RunProgress = { path, results: [], run: log.path }
    const announce = batched(() => emit('replay.progress', { ...progress, results: progress.results.splice(0) }), 100)
    const beforeStep = async (step: number): Promise<void> => {
      if (!control.isStepwise) return
      progress.waitingAt = step
      announce()
      await new Promise<void>((resolve) => (control.release = resolve))
      progress.waitingAt = undefined
      announce()
    }
    const run = new Run(recording, notes, server, log, {
      ...options,
      only: only && new Set(only),
      beforeStep,
      keepsAnswers: true,
      onResult: (result) => (progress.results.push(result), announce()),
    })
    judged.delete(path)
    announce()
    sidesSoFar.set(path, run)
    const report = await run.start().finally(() => sidesSoFar.delete(path))
    judged.set(path, { report, comparer: run.comparer, run, rejudge: (rules) => run.rejudge(report, rules) })
    return report
  })

const compare = (path: string, other: string): Promise<Report> =>
  begin(path, async ({ stop: { signal } }) => {
    const [before, after] = [await readRecording(path, { signal }), await readRecording(other, { signal })]
    const rejudge = (rules: Rule[]): Pick<Judged, 'report' | 'comparer'> => diffSessions(before, after, rules)
    const outcome = rejudge((await readNotes(path)).rules)
    judged.set(path, { ...outcome, rejudge })
    return outcome.report
  })

function lastOf(path: string): Judged {
  const last = judged.get(path)
  if (!last) throw new UserError('Replay the session first.')
  return last
}

const text = z.string()
const runRequest = z.object({
  path: text,
  server: serverSchema,
  only: z.array(z.int()).optional(),
  pace: z.enum(PACES),
})

export function serveReplay(): void {
  handle('replay.run', [runRequest], replay)
  handle('replay.learn', [runRequest], (request) =>
    begin(request.path, async (control) => {
      const { path, server } = request
      const options = optionsOf(request, control)
      return learnRules(await readRecording(path, options), await readNotes(path), server, options)
    }),
  )
  handle('replay.resume', [text, z.enum(['step', 'finish', 'stop'])], resume)
  handle('replay.compare', [text, text], compare)
  handle('replay.rejudge', [text], async (path) => {
    const last = judged.get(path)
    return last && Object.assign(last, last.rejudge((await readNotes(path)).rules)).report
  })
  handle('replay.sides', [text, z.int()], async (path, step) => {
    const sides = (sidesSoFar.get(path) ?? judged.get(path))?.comparer?.sides.get(step)
    return (
      sides && {
        before: await read('docOf', printJson(sides.before), true),
        after: await read('docOf', printJson(sides.after), true),
      }
    )
  })
  handle('replay.accept', [text], async (path) => {
    const { run, report } = lastOf(path)
    if (!run) throw new UserError('Only a replay can be accepted.')
    if (isRecording(path)) throw new UserError('This session is still being recorded. Disconnect its server first.')
    await acceptRun(run, report)
    judged.delete(path)
  })
  handle('replay.report', [text, z.enum(['html', 'junit', 'json'])], (path, format) => {
    const { report } = lastOf(path)
    if (format === 'json') return `${JSON.stringify({ passed: report.passed, sessions: [report] }, null, 2)}\n`
    return (format === 'html' ? htmlReport : junitReport)([report])
  })
}
