import { oneLine } from '@shared/format'
import { describeUnchecked, describeValues, type Report, resultTitle, type StepResult } from '@shared/replay'
import { junitXml, type TestCase } from './junit'
import { runDetails, stepDetails } from './replay-text'

const OUTCOMES = {
  same: undefined,
  changed: 'failure',
  failed: 'failure',
  skipped: 'skipped',
  uncompared: 'skipped',
} as const

const caseOf = (step: StepResult, file?: string): TestCase => ({
  name: oneLine(resultTitle(step)),
  ms: step.tookMs,
  outcome: step.lacksBaseline ? 'failure' : OUTCOMES[step.verdict],
  lines: stepDetails(step, file),
  output: step.values && [describeValues(step.values), ...(step.unchecked ?? []).map(describeUnchecked)],
})

export function junitReport(reports: Report[]): Iterable<string> {
  const suites = reports.map((report) => {
    const { session, steps, connection, problems, values } = report
    const cases = steps.map((step) => caseOf(step, session))
    // Otherwise there is one test for each step, as the tools that keep a history of them expect.
    if (connection && connection.verdict !== 'same') cases.push(caseOf(connection))
    if (problems.length > 0) cases.push({ name: 'the run as a whole', outcome: 'error', lines: problems })
    return {
      name: session,
      cases,
      properties: { ...values },
      output: [
        describeValues(values),
        ...runDetails(report),
        ...(report.scenario && report.run ? [`The frames are in ${report.run}`] : []),
      ],
    }
  })
  return junitXml(suites)
}
