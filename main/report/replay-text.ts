import { formatDuration, oneLine, printable } from '@shared/format'
import {
  describeCounts,
  describeDifference,
  type Report,
  type StepResult,
  stepTitle,
  VERDICT_MARKS,
} from '@shared/replay'

/** Past this many steps, those that were the same are only counted. */
const MOST_LISTED = 50

/** Why a step did not come out the same, a line for each point. */
export function stepDetails({
  reason,
  note,
  differences = [],
  moreDifferences,
  toolChanges = [],
}: StepResult): string[] {
  return [
    ...(reason?.split('\n') ?? []),
    ...toolChanges.map(
      ({ tool, isBreaking, message }) => `${isBreaking ? 'breaking' : 'harmless'}: ${tool}: ${message}`,
    ),
    ...differences.map((difference) => `${difference.path}: ${describeDifference(difference)}`),
    ...(moreDifferences ? [`and ${moreDifferences} more differences`] : []),
    ...(note ? [`note: ${note}`] : []),
  ].map((line) => oneLine(line, 2000))
}

export function textReport(report: Report): string {
  const { session, target, steps, mappings, problems, passed } = report
  const listed = steps.length > MOST_LISTED ? steps.filter(({ verdict }) => verdict !== 'same') : steps
  const lines = [
    oneLine(`${session} against ${target}`, 2000),
    ...listed.flatMap((step) => [
      `  ${VERDICT_MARKS[step.verdict]} ${step.step}. ${oneLine(stepTitle(step))}  ${step.verdict === 'uncompared' ? 'not compared' : step.verdict}`,
      ...stepDetails(step).map((line) => `      ${line}`),
    ]),
    ...mappings
      .slice(0, MOST_LISTED)
      .map(({ step, path, from, to }) => `  handle from step ${step}, ${oneLine(`${path}: ${from} → ${to}`, 600)}`),
    ...(mappings.length > MOST_LISTED
      ? [`  and ${mappings.length - MOST_LISTED} more handles; --json lists them all`]
      : []),
    ...problems.map((problem) => `  ! ${printable(problem).replaceAll('\n', '\n    ')}`),
    `${passed ? 'PASS' : 'FAIL'}  ${describeCounts(report)}${report.tookMs ? `, in ${formatDuration(report.tookMs)}` : ''}`,
  ]
  return `${lines.join('\n')}\n`
}
