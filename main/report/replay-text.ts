import { countOf, formatDuration, formatNumber, oneLine, printable } from '@shared/format'
import {
  CONNECTION_STEP,
  describeCounts,
  describeDifference,
  describeMapping,
  describeUse,
  describeValues,
  outcomeWord,
  type Report,
  resultsOf,
  resultTitle,
  type StepResult,
  VERDICT_MARKS,
  verdictWord,
} from '@shared/replay'
import { describeEval } from '@shared/scenario'
import { headlineOf, type Verdict } from '@shared/verdict'

/** Past this many steps, those that were the same are only counted. Other lists are cut here too. */
const MOST_LISTED = 50

/** Whether a run of several files did not pass for a reason that no file's report gives, such as a stop between two. */
export const hasOwnReason = ({ reason }: Verdict, reports: Report[]): boolean =>
  reason !== undefined && reports.every(({ verdict }) => verdict.reason !== reason)

/** Why a step did not come out the same, a line for each point. */
export function stepDetails(
  { reason, note, differences = [], moreDifferences, toolChanges = [], evals = [], line: stepLine }: StepResult,
  file = '',
): string[] {
  const placeOf = (line: number | undefined): string => (line === undefined ? '' : `${file}:${line}: `)
  return [
    ...(reason?.split('\n').map((text, at) => (at === 0 ? placeOf(stepLine) : '') + text) ?? []),
    ...toolChanges.map(
      ({ tool, isBreaking, message }) => `${isBreaking ? 'breaking' : 'harmless'}: ${tool}: ${message}`,
    ),
    ...differences.map(
      (difference) => `${placeOf(difference.line)}${difference.path}: ${describeDifference(difference)}`,
    ),
    ...evals.map(describeEval),
    ...(moreDifferences ? [`and ${moreDifferences} more differences`] : []),
    ...(note ? [`note: ${note}`] : []),
  ].map((line) => oneLine(line, 2000))
}

function listed(lines: string[], noun: string): string[] {
  const more = lines.length - MOST_LISTED
  return [
    ...lines.slice(0, MOST_LISTED),
    ...(more > 0 ? [`and ${countOf(more, `more ${noun}`)}; --json lists them all`] : []),
  ]
}

/** What the run did not look at, and why. Rules that matched nothing come first, and then those that hide the most. */
export function runDetails({ mappings, rules, remarks, values }: Report): string[] {
  const told = rules
    .filter(({ matched, excused }) => matched === 0 || excused > 0)
    .sort((a, b) => Math.sign(a.matched) - Math.sign(b.matched) || b.excused - a.excused)
  return [
    ...listed(mappings.map(describeMapping), 'id'),
    ...listed(
      told.map((use) => `rule ${use.rule} ${describeUse(use)}: ${use.description}`),
      'rule',
    ),
    ...remarks,
    ...(values.trusted > 0 && mappings.some(({ isTrusted }) => isTrusted)
      ? ['Learn (--learn) finds out whether those ids really vary.']
      : []),
  ].map((line) => oneLine(line, 600))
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
  const lines = [
    ...(passed || report.updated ? [] : [headlineOf(report.verdict)]),
    oneLine(`${session} against ${target}`, 2000),
    ...resultsOf(report)
      .filter(isListed)
      .flatMap((step) => [
        `  ${VERDICT_MARKS[step.verdict]} ${oneLine(resultTitle(step))}  ${verdictWord(step.verdict, isScenario)}${isScenario ? '' : countsOf(step)}`,
        ...stepDetails(step, session).map((line) => `      ${line}`),
      ]),
    ...runDetails(report).map((line) => `  ${line}`),
    ...problems.map((problem) => `  ! ${printable(problem).replaceAll('\n', '\n    ')}`),
    ...(isScenario && !passed && run ? [`  The frames are in ${oneLine(run, 2000)}`] : []),
    `${outcomeWord(report)}  ${describeCounts(report)}${tookMs ? `, in ${formatDuration(tookMs)}` : ''}.${isScenario ? '' : ` ${describeValues(values)}.`}`,
  ]
  return `${lines.join('\n')}\n`
}
