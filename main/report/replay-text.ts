import { countOf, formatDuration, formatNumber, oneLine, printable } from '@shared/format'
import { CONNECTION_STEP, type Report, resultsOf, type StepResult } from '@shared/replay'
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

/** Past this many steps, those that were the same are only counted. Other lists are cut here too. */
const MOST_LISTED = 50

/** Whether a run of several files did not pass for a reason that no file's report gives, such as a stop between two. */
export const hasOwnReason = ({ reason }: Verdict, reports: Report[]): boolean =>
  reason !== undefined && reports.every(({ verdict }) => verdict.reason !== reason)

/** Why a step did not come out the same, a line for each point. */
export function stepDetails(step: StepResult, file = ''): string[] {
  const { reason, note, differences = [], moreDifferences, toolChanges = [], evals = [] } = step
  const placeOf = (line: number | undefined): string => (line === undefined ? '' : `${file}:${line}: `)
  const lines = reason === undefined ? [] : `${placeOf(step.line)}${reason}`.split('\n')
  for (const { tool, isBreaking, message } of toolChanges)
    lines.push(`${isBreaking ? 'breaking' : 'harmless'}: ${tool}: ${message}`)
  for (const found of differences) lines.push(`${placeOf(found.line)}${found.path}: ${describeDifference(found)}`)
  lines.push(...evals.map(describeEval))
  if (moreDifferences) lines.push(`and ${moreDifferences} more differences`)
  if (note) lines.push(`note: ${note}`)
  return lines.map((line) => oneLine(line, 2000))
}

function listed(lines: string[], noun: string): string[] {
  const more = lines.length - MOST_LISTED
  if (more <= 0) return lines
  return [...lines.slice(0, MOST_LISTED), `and ${countOf(more, `more ${noun}`)}; --json lists them all`]
}

/** What the run did not look at, and why. Rules that matched nothing come first, and then those that hide the most. */
export function runDetails({ mappings, rules, remarks, values }: Report): string[] {
  const told = rules
    .filter(({ matched, excused }) => matched === 0 || excused > 0)
    .sort((a, b) => Math.sign(a.matched) - Math.sign(b.matched) || b.excused - a.excused)
    .map((use) => `rule ${use.rule} ${describeUse(use)}: ${use.description}`)
  const lines = [...listed(mappings.map(describeMapping), 'id'), ...listed(told, 'rule'), ...remarks]
  if (values.trusted > 0 && mappings.some(({ isTrusted }) => isTrusted))
    lines.push('Learn (--learn) finds out whether those ids really vary.')
  return lines.map((line) => oneLine(line, 600))
}

function countsOf({ values }: StepResult): string {
  if (!values) return ''
  const { compared, excused, trusted } = values
  const more = [excused && `${formatNumber(excused)} excused`, trusted && `${formatNumber(trusted)} on trust`]
  return `  (${[`${formatNumber(compared)} compared`, ...more].filter(Boolean).join(', ')})`
}

export function textReport(report: Report): string {
  const { session, target, steps, problems, values, tookMs, passed, run } = report
  const isScenario = report.scenario !== undefined
  const isListed = ({ verdict, step, values: own, evals }: StepResult): boolean =>
    verdict !== 'same' ||
    evals !== undefined ||
    (steps.length <= MOST_LISTED && (step !== CONNECTION_STEP || own?.compared !== 0))
  const hasLead = !passed && !report.updated
  const lines = hasLead ? [leadOf(report.verdict)] : []
  const diagnosis = hasLead && wholeReasonOf(report.verdict)
  lines.push(oneLine(`${session} against ${target}`, 2000))
  for (const step of resultsOf(report).filter(isListed)) {
    const outcome = verdictWord(step.verdict, isScenario) + (isScenario ? '' : countsOf(step))
    lines.push(`  ${VERDICT_MARKS[step.verdict]} ${oneLine(resultTitle(step))}  ${outcome}`)
    for (const line of stepDetails(step, session)) lines.push(`      ${line}`)
  }
  for (const line of runDetails(report)) lines.push(`  ${line}`)
  for (const problem of problems) {
    const isInLead = problem === diagnosis && problem !== report.verdict.reason
    if (!isInLead) lines.push(`  ! ${printable(problem).replaceAll('\n', '\n    ')}`)
  }
  if (isScenario && !passed && run) lines.push(`  The frames are in ${oneLine(run, 2000)}`)
  const time = tookMs ? `, in ${formatDuration(tookMs)}` : ''
  lines.push(
    `${outcomeWord(report)}  ${describeCounts(report)}${time}.${isScenario ? '' : ` ${describeValues(values)}.`}`,
  )
  return `${lines.join('\n')}\n`
}
