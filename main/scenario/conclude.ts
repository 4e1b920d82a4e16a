import { countOf } from '@shared/format'
import type { Report, StepResult } from '@shared/replay'
import type { Comparer } from './compare'
import { type Conduct, judgeConnection } from './connection'
import { noValues } from './tally'

export type Details = Partial<
  Pick<Report, 'problems' | 'revisions' | 'run' | 'tookMs' | 'mappings' | 'connection' | 'rules' | 'remarks'>
> & {
  /** Nothing may have been taken on trust. */
  isStrict?: boolean
}

/** What a comparer has to add to a report, once it has judged every step. */
export function detailsOf(comparer: Comparer, conduct: Conduct): Details & Pick<Report, 'remarks'> {
  const { result, remarks } = judgeConnection(comparer, conduct)
  const revisions = { recorded: comparer.recording.revision, replayed: conduct.revision }
  return { connection: result, remarks, revisions, mappings: comparer.links.mappings, rules: comparer.uses }
}

/** A run passes when it compared something, all of that was the same, and nothing went wrong. */
export function conclude(session: string, target: string, steps: StepResult[], details: Details): Report {
  const { revisions = {}, run, tookMs = 0, mappings = [], connection, rules = [], remarks = [], isStrict } = details
  const counts = { same: 0, changed: 0, failed: 0, skipped: 0, uncompared: 0 }
  for (const { verdict } of steps) counts[verdict]++
  const values = noValues()
  for (const { values: own = noValues() } of connection ? [connection, ...steps] : steps) {
    values.compared += own.compared
    values.excused += own.excused
    values.trusted += own.trusted
  }

  const problems = [...(details.problems ?? [])]
  if (counts.same + counts.changed + counts.failed + problems.length === 0)
    problems.push('Nothing was compared: no step has both a recorded answer and a new one.')
  if (isStrict && values.trusted > 0)
    problems.push(`A strict run takes nothing on trust, and this one took ${countOf(values.trusted, 'value')}.`)
  const passed = problems.length + counts.changed + counts.failed === 0 && (connection?.verdict ?? 'same') === 'same'
  return {
    session,
    target,
    passed,
    problems,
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
  }
}
