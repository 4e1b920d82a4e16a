import { oneLine } from '@shared/format'
import { type Report, stepTitle } from '@shared/replay'
import { junitXml, type TestCase } from './junit'
import { stepDetails } from './replay-text'

const OUTCOMES = {
  same: undefined,
  changed: 'failure',
  failed: 'failure',
  skipped: 'skipped',
  uncompared: 'skipped',
} as const

export function junitReport(reports: Report[]): string {
  const suites = reports.map(({ session, steps, problems }) => {
    const cases = steps.map((step): TestCase => ({
      name: `${step.step}. ${oneLine(stepTitle(step))}`,
      ms: step.tookMs,
      outcome: OUTCOMES[step.verdict],
      lines: stepDetails(step),
    }))
    if (problems.length > 0) cases.push({ name: 'the run as a whole', outcome: 'error', lines: problems })
    return { name: session, cases }
  })
  return junitXml(suites)
}
