/** Turns the results of a run's steps into its report and its verdict. */
import { countOf, oneLine } from '@shared/format'
import { CONNECTION_STEP, type Mapping, noValues, type Report, resultsOf, type StepResult } from '@shared/replay'
import { learnAdvice } from '@shared/replay-advice'
import { describeDifference, resultTitle } from '@shared/replay-words'
import { presentVerdict, verdictOf } from '@shared/verdict'

export type Details = Partial<
  Pick<Report, 'revisions' | 'run' | 'tookMs' | 'mappings' | 'connection' | 'rules' | 'remarks'>
> & {
  /** What went wrong outside any step, such as the server's exit. */
  failures?: string[]
  /** What cut the evidence short, such as a damaged line or a run that was stopped. */
  unexamined?: string[]
}

/** Under these keys a report holds our own words and the names of files, which are not redacted. */
export const KEPT_KEYS = ['session', 'run', 'verdict', 'status', 'kind', 'why', 'method', 'recorded', 'replayed']

const PLAIN_WORDS = /^[\p{L} ,.'’-]*$/u

/** A verdict names this many steps, and counts the rest. */
const MOST_NAMED = 20

/** A long run holds very many results, so each has room only for the usual members and for those that it has. */
export function compactResult(given: StepResult): StepResult {
  const { step, method, name, verdict, values, tookMs } = given
  const result = { step, method, name, verdict, values, tookMs }
  for (const [key, value] of Object.entries(given)) if (value !== undefined) Reflect.set(result, key, value)
  return result
}

export function conclude(session: string, target: string, steps: StepResult[], details: Details): Report {
  const { revisions = {}, run, tookMs = 0, mappings = [], connection, rules = [], remarks = [] } = details
  const counts = { same: 0, changed: 0, failed: 0, skipped: 0, uncompared: 0 }
  for (const { verdict } of steps) counts[verdict]++
  const results = resultsOf({ connection, steps })
  const values = noValues()
  for (const { values: own = noValues() } of results) {
    values.compared += own.compared
    values.excused += own.excused
    values.trusted += own.trusted
  }

  const failures = [...(details.failures ?? [])]
  const unexamined = [...(details.unexamined ?? [])]
  const isExplained = failures.length + unexamined.length > 0 || steps.some(({ lacksBaseline }) => lacksBaseline)
  if (counts.same + counts.changed + counts.failed === 0 && !isExplained) {
    const cause =
      steps.length === 0 ? 'the session has no answer to any call' : 'no step has both a recorded answer and a new one'
    unexamined.push(`Nothing was compared: ${cause}.`)
  }
  // A new value that was sent on trust counts even where its answer is reported as changed.
  const trusted = mappings.filter(({ isTrusted }) => isTrusted)
  values.trusted = Math.max(values.trusted, trusted.length)
  if (values.trusted > 0) failures.push(describeTrust(session, trusted, results))
  return withVerdict({
    session,
    target,
    passed: false,
    verdict: verdictOf({ unexamined }),
    problems: [...unexamined, ...failures],
    counts,
    values,
    revisions,
    run,
    tookMs: Math.round(tookMs),
    mappings,
    rules,
    remarks,
    connection,
    steps: steps.toSorted((a, b) => a.step - b.step),
  })
}

/** Says in one line what to do about values that were taken on trust. Learn cannot help with a redaction mark. */
function describeTrust(session: string, trusted: Mapping[], results: StepResult[]): string {
  const [first] = trusted
  if (first) {
    const what = trusted.length > 1 ? `${countOf(trusted.length, 'new value')} were` : 'A new value was'
    return `${what} taken on trust, from step ${first.step}${trusted.length > 1 ? ' on' : ''}. ${learnAdvice(session)}`
  }
  const result = results.find(({ values }) => values?.trusted)
  const path = result?.unchecked?.find(({ why }) => why === 'trust')?.path ?? 'a value'
  return `In step ${result?.step}, ${path} does not plainly fit its redaction mark, and was taken on trust. Export the session again, or add an ignore rule for it.`
}

/** Whether a report has text that may hold a secret: any that is not our own, a tool's name, or plain words. */
export function quotesOthers(report: Report): boolean {
  const isQuoting = ({ verdict, name = '', title = '', note, unchecked, evals }: StepResult): boolean =>
    verdict !== 'same' ||
    (note ?? unchecked ?? evals) !== undefined ||
    !/^[\w.-]*$/.test(name) ||
    !PLAIN_WORDS.test(title)
  const { problems, mappings, rules, remarks } = report
  if (problems.length + mappings.length + rules.length > 0) return true
  return remarks.some((remark) => !PLAIN_WORDS.test(remark)) || resultsOf(report).some(isQuoting)
}

/** The report with one more failure outside its steps. */
export function withProblem(report: Report, problem: string): Report {
  return withVerdict({ ...report, problems: [...report.problems, problem] })
}

/**
 * Works out the verdict from what the report holds now. A verdict quotes values, cut down, so it is worked out again
 * after they have been redacted.
 */
export function withVerdict(report: Report): Report {
  const { problems, counts, remarks } = report
  const isUnexamined = (problem: string): boolean => report.verdict.unexamined.includes(problem)
  const results = resultsOf(report)
  const compared = counts.same + counts.changed + counts.failed
  const verdict = verdictOf({
    examined: compared > 0 ? [countOf(compared, 'step')] : [],
    failures: [
      ...problems.filter((problem) => !isUnexamined(problem)),
      ...describeSteps(results.filter(({ verdict: own }) => own === 'changed' || own === 'failed')),
    ],
    unexamined: [
      ...problems.filter(isUnexamined),
      ...describeSteps(results.filter(({ lacksBaseline }) => lacksBaseline)),
    ],
    remarks,
  })
  return { ...report, passed: presentVerdict(verdict).passed, verdict }
}

/** The handshake and the protocol come last, since a fault there often follows from that of a step. */
function describeSteps(results: StepResult[]): string[] {
  const rank = ({ step }: StepResult): number => (step === CONNECTION_STEP ? 1 : 0)
  const first = results.toSorted((a, b) => rank(a) - rank(b)).slice(0, MOST_NAMED)
  const lines = first.map((result) =>
    oneLine(`${result.step === CONNECTION_STEP ? 'The' : 'Step'} ${resultTitle(result)}: ${causeOf(result)}`, 600),
  )
  const more = results.length - MOST_NAMED
  return more > 0 ? [...lines, `And ${countOf(more, 'more step')}.`] : lines
}

function causeOf({ reason, differences = [], toolChanges = [], verdict }: StepResult): string {
  const [difference] = differences
  const [change] = toolChanges
  const parts = [
    reason,
    change && `${change.tool}: ${change.message}`,
    !change && difference && `${difference.path}: ${describeDifference(difference)}`,
  ]
  return parts.filter(Boolean).join(' ') || verdict
}
