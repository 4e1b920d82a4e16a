/** Making the calls of a session again: to compare the answers, to learn what varies, or to take them as the baseline. */
import { resolve } from 'node:path'
import { z } from 'zod'
import { UserError } from '@shared/errors'
import { LEARN_RUNS, type Learned, type Report, type Updated } from '@shared/replay'
import { isServersFault, notBegun, presentVerdict, type Verdict, verdictOf } from '@shared/verdict'
import { readBaseline } from '../replay/baseline'
import { Run, type RunOptions } from '../replay/run'
import { reportOfFailure } from '../run/failure'
import { changeNotes, notesPath } from '../session/notes'
import { WriteFailure } from '../util/write-file'
import type { Context } from './context'
import { flag, notifications, sessionPath, strict, target } from './fields'
import { operation } from './operation'
import { surroundings, surroundingsFor } from './surroundings'
import { prepareTarget } from './target'

export interface ReplayHooks extends Pick<RunOptions, 'beforeStep' | 'onResult' | 'keepsAnswers'> {
  /** Told the run before it starts. */
  onRun?(run: Run): void
}

const LEARN_TIMES = `${LEARN_RUNS.least} to ${LEARN_RUNS.most} times`

const stepNumber = z.int().nonnegative()
const common = {
  session: sessionPath,
  target,
  timing: flag('Keeps the recorded gaps between calls.'),
  notifications,
  ...surroundings,
}
const replayInput = z.strictObject({
  ...common,
  strict,
  seed: z.int32().nonnegative().optional().describe('Makes the random values of an earlier run again.'),
  steps: z
    .array(z.union([stepNumber, z.tuple([stepNumber, stepNumber])]))
    .optional()
    .describe('Only these steps, counted from 1. A pair of numbers is a range.'),
})

type ReplayInput = z.output<typeof replayInput>

function selectionOf(steps: ReplayInput['steps']): RunOptions['only'] {
  if (!steps) return undefined
  const single = new Set(steps.filter((step) => typeof step === 'number'))
  const ranges = steps.filter((step) => typeof step !== 'number')
  return {
    has: (step) => single.has(step) || ranges.some(([first, last]) => step >= first && step <= last),
    keys: () => [...single, ...ranges.map(([first]) => first)],
  }
}

/** `finished` is absent when the server failed before any step. Its report has not been redacted. */
async function runSession(
  input: ReplayInput,
  context: Context & ReplayHooks & Pick<RunOptions, 'isForReport'>,
): Promise<{ report: Report; finished?: { run: Run; report: Report } }> {
  const { signal, beforeStep, onResult, keepsAnswers, isForReport } = context
  const { server, record, connecting, begin } = await prepareTarget(input.target, context)
  if (record !== undefined && resolve(record) === resolve(input.session))
    throw new UserError('A replay cannot be recorded over its own session. To replace a baseline, update it.')
  const { recording, notes } = await readBaseline(input.session, { signal, notifications: input.notifications })
  const around = await surroundingsFor(notesPath(input.session), notes, input, context)
  const run = new Run(recording, notes, server, begin({ kind: 'replay', replayOf: input.session }), {
    ...connecting,
    ...around,
    signal,
    beforeStep,
    onResult,
    keepsAnswers,
    isForReport,
    seed: input.seed,
    only: selectionOf(input.steps),
    isTimed: input.timing,
  })
  context.onRun?.(run)
  try {
    const report = await run.start()
    return { report: context.showsSecrets ? report : await run.publish(report), finished: { run, report } }
  } catch (error) {
    if (!isServersFault(error)) throw error
    return { report: { ...(await reportOfFailure(input.session, server, error)), run: run.session.path } }
  }
}

export const replay = operation({
  name: 'replay',
  summary: 'Make the calls of a session again, and compare the answers.',
  input: replayInput,
  async run(input, context: Context & ReplayHooks): Promise<Report> {
    return (await runSession(input, { ...context, isForReport: true })).report
  },
})

export const learn = operation({
  name: 'learn',
  summary: `Run a session ${LEARN_TIMES}, and add rules for what varies.`,
  input: z.strictObject({ ...common, dryRun: flag('Makes the calls and proposes the rules, but saves none.') }),
  async run(input, context: Context & Pick<ReplayHooks, 'beforeStep'>): Promise<Learned> {
    const { signal, beforeStep } = context
    const { learnRules } = await import('../replay/learn')
    const { server, connecting } = await prepareTarget(input.target, context)
    const baseline = await readBaseline(input.session, { signal, notifications: input.notifications })
    const around = await surroundingsFor(notesPath(input.session), baseline.notes, input, context)
    context.tell?.(`Running ${input.session} ${LEARN_TIMES}, to learn what varies…`)
    const learned = await learnRules(baseline, server, {
      ...connecting,
      ...around,
      signal,
      beforeStep,
      isTimed: input.timing,
    })
    if (!input.dryRun) await changeNotes(input.session, { addRules: learned.rules, learned: true })
    return learned
  },
})

export const update = operation({
  name: 'update',
  summary: 'Make the calls of a session again, and put the answers that changed in the session.',
  input: z.strictObject(common),
  async run(input, context: Context & ReplayHooks): Promise<Updated> {
    const { report, finished } = await runSession(input, context)
    const ended = (verdict: Verdict, changed = false): Updated => {
      const { passed } = presentVerdict(verdict)
      return { passed, verdict, changed, report: passed ? { ...report, updated: changed || !report.passed } : report }
    }
    if (!finished) return ended(report.verdict)
    const { acceptRun } = await import('../replay/update')
    try {
      const changed = await acceptRun(finished.run, finished.report)
      return ended(verdictOf({ examined: ['a whole run'] }), changed)
    } catch (error) {
      if (!(error instanceof UserError)) throw error
      const reason = finished.run.session.masker.text(error.message)
      return ended(error instanceof WriteFailure ? notBegun(reason) : verdictOf({ failures: [reason] }))
    }
  },
})
