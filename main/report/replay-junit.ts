import { oneLine } from '@shared/format'
import type { Report, StepResult } from '@shared/replay'
import { describeUnchecked, describeValues, resultTitle } from '@shared/replay-words'
import { presentVerdict, type Verdict } from '@shared/verdict'
import { junitXml, type TestCase, type TestSuite } from './junit'
import { hasOwnReason, runDetails, stepDetails } from './replay-text'

const OUTCOMES = { changed: 'failure', failed: 'failure', skipped: 'skipped', uncompared: 'skipped' } as const
const WHOLE_RUN = 'the run as a whole'

const caseOf = (step: StepResult, file?: string): TestCase => ({
  name: oneLine(resultTitle(step)),
  ms: step.tookMs,
  outcome: step.verdict === 'same' ? undefined : OUTCOMES[step.lacksBaseline ? 'failed' : step.verdict],
  lines: stepDetails(step, file),
  output: step.values && [describeValues(step.values), ...(step.unchecked ?? []).map(describeUnchecked)],
})

function* casesOf({ session, steps, connection, problems }: Report): Generator<TestCase> {
  for (const step of steps) yield caseOf(step, session)
  // A run that passes has one test for each step and no more, as the tools that keep a history of them expect.
  if (connection && connection.verdict !== 'same') yield caseOf(connection)
  if (problems.length > 0) yield { name: WHOLE_RUN, outcome: 'error', lines: problems }
}

function suiteOf(report: Report): TestSuite {
  const { session, values, scenario, run } = report
  const cases = { [Symbol.iterator]: () => casesOf(report) }
  const output = [describeValues(values), ...runDetails(report)]
  if (scenario && run) output.push(`The frames are in ${run}`)
  return { name: session, cases, properties: { ...values }, output }
}

export function junitReport(reports: Report[], verdict?: Verdict): Iterable<string> {
  const suites = reports.map(suiteOf)
  if (verdict && hasOwnReason(verdict, reports)) {
    const whole = { name: WHOLE_RUN, outcome: presentVerdict(verdict).junit, lines: [verdict.reason ?? ''] }
    suites.push({ name: 'wirescope', cases: [whole] })
  }
  return junitXml(suites)
}
