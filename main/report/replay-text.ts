import { countOf, formatDuration, formatNumber, oneLine, printable } from '@shared/format'
import { CONNECTION_STEP, type Report, resultsOf, type RuleUse, type StepResult } from '@shared/replay'
import {
  describeCounts,
  describeDifference,
  describeMapping,
  describeUse,
  describeValues,
  outcomeWord,
  resultTitle,
  VERDICT_MARKS,
  verdictWord,
} from '@shared/replay-words'
import { describeEval } from '@shared/scenario'
import { leadOf, type Verdict, wholeReasonOf } from '@shared/verdict'
import { append } from '../util/append'

/** A JUnit report names this many ids and rules. */
const MOST_LISTED = 50
/** The short report has this many steps that did not pass. */
const MOST_FAILING = 10
/** Any other list of the short report has this many entries. */
const MOST_SHORT = 5

/** Whether a run of several files did not pass for a reason that no file's report gives, such as a stop between two. */
export const hasOwnReason = ({ reason }: Verdict, reports: Report[]): boolean =>
  reason !== undefined && reports.every(({ verdict }) => verdict.reason !== reason)

export function describeUnlisted({ differences, moreDifferences = 0 }: StepResult): string {
  if (differences?.length) return `and ${countOf(moreDifferences, 'more difference')}`
  return `${countOf(moreDifferences, 'difference')}, not listed because so many steps changed`
}

/** Why a step did not come out the same, a line for each point. */
export function stepDetails(step: StepResult, file = ''): string[] {
  const { reason, note, differences = [], moreDifferences, toolChanges = [], evals = [] } = step
  const placeOf = (line: number | undefined): string => (line === undefined ? '' : `${file}:${line}: `)
  const lines = reason === undefined ? [] : `${placeOf(step.line)}${reason}`.split('\n')
  for (const { tool, isBreaking, message } of toolChanges)
    lines.push(`${isBreaking ? 'breaking' : 'harmless'}: ${tool}: ${message}`)
  for (const found of differences) lines.push(`${placeOf(found.line)}${found.path}: ${describeDifference(found)}`)
  lines.push(...evals.map(describeEval))
  if (moreDifferences) lines.push(describeUnlisted(step))
  if (note) lines.push(`note: ${note}`)
  return lines.map((line) => oneLine(line, 2000))
}

/** The first of some lines, and one more that counts the rest and names the option that shows them. */
export function listed(lines: string[], most = MOST_SHORT, option = '--verbose'): string[] {
  const more = lines.length - most
  return more > 1 ? [...lines.slice(0, most), `and ${formatNumber(more)} more; ${option} lists them`] : lines
}

const describeRuleUse = (use: RuleUse): string => `rule ${use.rule} ${describeUse(use)}: ${use.description}`

/** What the run did not look at, and why. Rules that matched nothing come first, and then those that hide the most. */
export function runDetails(report: Report, most = MOST_LISTED): string[] {
  const uses = report.rules
    .filter(({ matched, excused }) => matched === 0 || excused > 0)
    .sort((a, b) => Math.sign(a.matched) - Math.sign(b.matched) || b.excused - a.excused)
  return [
    ...listed(report.mappings.map(describeMapping), most, '--json'),
    ...listed(uses.map(describeRuleUse), most, '--json'),
    ...report.remarks,
  ].map((line) => oneLine(line, 600))
}

/** Of the run's details, those without which a pass would claim too much. */
function shortRunDetails(report: Report): string[] {
  return [
    ...listed(report.mappings.filter(({ isTrusted }) => isTrusted).map(describeMapping)),
    ...listed(report.rules.filter(({ matched }) => matched === 0).map(describeRuleUse)),
    ...listed(report.remarks),
  ].map((line) => oneLine(line, 600))
}

function countsOf({ values }: StepResult): string {
  if (!values) return ''
  const { compared, excused, trusted } = values
  const more = [excused && `${formatNumber(excused)} excused`, trusted && `${formatNumber(trusted)} on trust`]
  return `  (${[`${formatNumber(compared)} compared`, ...more].filter(Boolean).join(', ')})`
}

function headingOf({ scenario }: Report, step: StepResult, title = resultTitle(step)): string {
  return `${VERDICT_MARKS[step.verdict]} ${oneLine(title)}  ${verdictWord(step.verdict, scenario !== undefined)}`
}

const indented = (line: string): string => `    ${line}`

function* everyStep(report: Report): Generator<string> {
  for (const step of resultsOf(report)) {
    if (step.step === CONNECTION_STEP && step.verdict === 'same' && step.values?.compared === 0) continue
    yield headingOf(report, step) + (report.scenario === undefined ? countsOf(step) : '')
    yield* stepDetails(step, report.session).map(indented)
  }
}

/** The numbers of some steps in ranges, such as "2-4, 6". */
function rangesOf(steps: StepResult[]): string {
  const ranges: Array<[number, number]> = []
  for (const { step } of steps) {
    const last = ranges.at(-1)
    if (last && step <= last[1] + 1) last[1] = step
    else ranges.push([step, step])
  }
  const shown = ranges.slice(0, MOST_SHORT).map(([first, last]) => (first === last ? first : `${first}-${last}`))
  return shown.join(', ') + (ranges.length > MOST_SHORT ? '…' : '')
}

/** One line for each reason why steps were skipped or not compared. */
function leftOutSteps(report: Report, steps: StepResult[]): string[] {
  const byReason = new Map<string, StepResult[]>()
  for (const step of steps) append(byReason, `${step.verdict} ${step.reason}`, step)
  const lines = Array.from(byReason.values(), (alike) => {
    const first = alike[0]!
    const isOneStep = alike.every(({ step }) => step === first.step)
    const title = alike.length === 1 ? undefined : `${isOneStep ? 'step' : 'steps'} ${rangesOf(alike)}`
    const why = [first.reason, alike.length === 1 && first.note && `(${first.note})`].filter(Boolean).join(' ')
    return headingOf(report, first, title) + (why && `: ${oneLine(why, 600)}`)
  })
  return listed(lines)
}

const isFailing = ({ verdict, lacksBaseline }: StepResult): boolean =>
  verdict === 'changed' || verdict === 'failed' || lacksBaseline === true

/** An eval's rate is a measurement, so it is shown even when its step passed. */
function* notableSteps(report: Report): Generator<string> {
  const results = resultsOf(report)
  const failing = results.filter(isFailing)
  const measured = results.filter(({ verdict, evals }) => verdict === 'same' && evals !== undefined)
  for (const step of [...measured.slice(0, MOST_FAILING), ...failing.slice(0, MOST_FAILING)]) {
    yield headingOf(report, step)
    yield* listed(stepDetails(step, report.session)).map(indented)
  }
  const more = failing.length - MOST_FAILING
  if (more > 0) yield `and ${countOf(more, 'more step')} that did not pass; --verbose lists them`
  const leftOut = results.filter((step) => step.verdict !== 'same' && !isFailing(step))
  yield* leftOutSteps(report, leftOut)
}

/** The lines of the report for a terminal, each with its line feed. */
export function* textLines(report: Report, isVerbose = false): Generator<string> {
  const { session, target, problems, values, tookMs, passed, run } = report
  const isScenario = report.scenario !== undefined
  const hasLead = !passed && !report.updated
  if (hasLead) yield `${leadOf(report.verdict)}\n`
  yield `${oneLine(`${session} against ${target}`, 2000)}\n`
  for (const line of isVerbose ? everyStep(report) : notableSteps(report)) yield `  ${line}\n`
  for (const line of isVerbose ? runDetails(report, Infinity) : shortRunDetails(report)) yield `  ${line}\n`
  const inLead = hasLead && wholeReasonOf(report.verdict)
  for (const problem of problems) {
    // The first line has room for only so much of a reason.
    const isTold = problem === inLead && (problem !== report.verdict.reason || oneLine(problem, 1000) === problem)
    if (!isTold) yield `  ! ${printable(problem).replaceAll('\n', '\n    ')}\n`
  }
  if (isScenario && !passed && run) yield `  The frames are in ${oneLine(run, 2000)}\n`
  const time = tookMs ? `, in ${formatDuration(tookMs)}` : ''
  yield `${outcomeWord(report)}  ${describeCounts(report)}${time}.${isScenario ? '' : ` ${describeValues(values)}.`}\n`
}

export const textReport = (report: Report, isVerbose = false): string => [...textLines(report, isVerbose)].join('')
