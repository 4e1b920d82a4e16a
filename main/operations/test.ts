import { z } from 'zod'
import { UserError } from '@shared/errors'
import type { Report, TestResult } from '@shared/replay'
import { type Coverage, mergeCoverage, percentOf } from '@shared/scenario'
import { combine, presentVerdict, type Verdict, verdictOf } from '@shared/verdict'
import { withProblem } from '../run/conclude'
import { reportOfFailure } from '../run/failure'
import type { Context } from './context'
import { operation } from './operation'
import { planTests, type PlannedTest, planInput, type TestHooks } from './test-plan'

export const test = operation({
  name: 'test',
  summary: 'Run scenario files, and folders of scenarios and of sessions that were saved as tests.',
  input: planInput.extend({
    jobs: z.int().min(1).max(64).default(1).describe('How many files to run side by side.'),
    minCoverage: z.number().min(0).max(100).default(0).describe('Fails if less of a server is used, in percent.'),
  }),
  async run(input, context: Context & TestHooks): Promise<TestResult> {
    const { tests, refused, remarks } = await planTests(input, context)
    for (const remark of remarks) context.tell?.(remark)
    const jobs = tests.some(({ hasSetup }) => hasSetup) ? 1 : input.jobs
    if (jobs < input.jobs)
      context.tell?.('The files run one at a time, because a setup would reset the server under another.')
    // Nothing is called while any file cannot be used.
    const reports = refused.length > 0 ? refused : await runAll(tests, jobs, context)
    const coverage = coverageOf(reports)
    for (const { target, used } of coverage) {
      const shortfall = shortfallIn(used, input.minCoverage)
      // It goes into the server's last report, so that JUnit and HTML are red too.
      const last = reports.findLastIndex((report) => report.target === target)
      if (!shortfall) continue
      reports[last] = withProblem(reports[last]!, shortfall)
      context.tell?.(shortfall)
    }
    const verdicts = reports.map((report) => report.verdict)
    if (refused.length === 0 && reports.length < tests.length)
      verdicts.push(verdictOf({ unexamined: ['The run was stopped before every file had begun.'] }))
    const all = combine(verdicts)
    const verdict: Verdict = { ...all, remarks: [...remarks, ...all.remarks] }
    return { passed: presentVerdict(verdict).passed, verdict, sessions: reports, coverage }
  },
})

async function runAll(tests: PlannedTest[], jobs: number, context: Context & TestHooks): Promise<Report[]> {
  const reports = new Map<PlannedTest, Report>()
  const waiting = tests.values()
  async function work(): Promise<void> {
    for (const planned of waiting) {
      if (context.signal?.aborted) return
      const report = await planned.run().catch(async (error: unknown) => {
        if (!(error instanceof UserError)) throw error
        return { ...(await reportOfFailure(planned.path, planned.server, error)), scenario: planned.scenario }
      })
      reports.set(planned, report)
      await context.onReport?.(report)
    }
  }
  await Promise.all(Array.from({ length: Math.min(jobs, tests.length) }, work))
  return tests.flatMap((planned) => reports.get(planned) ?? [])
}

/** Each server has its own figure, over all the files that ran against it. */
function coverageOf(reports: Report[]): TestResult['coverage'] {
  const byTarget = new Map<string, Coverage[]>()
  for (const { target, coverage } of reports)
    if (coverage) byTarget.set(target, [...(byTarget.get(target) ?? []), coverage])
  return Array.from(byTarget, ([target, parts]) => ({ target, used: mergeCoverage(parts) }))
}

function shortfallIn(coverage: Coverage, least: number): string | undefined {
  if (least === 0) return undefined
  if (coverage.unlisted.length > 0) return 'The coverage is not known, because a list could not be read.'
  const percent = percentOf(coverage)
  return percent < least ? `The coverage is ${percent}%, and --min-coverage asks for ${least}%.` : undefined
}
