import { countOf } from '@shared/format'
import { noValues, type Report, type StepResult } from '@shared/replay'

export type Details = Partial<
  Pick<Report, 'problems' | 'revisions' | 'run' | 'tookMs' | 'mappings' | 'connection' | 'rules' | 'remarks'>
> & {
  /** Nothing may have been taken on trust. */
  isStrict?: boolean
}

/** Our own words, and the names of files. */
export const KEPT_KEYS = ['session', 'run', 'verdict', 'kind', 'why', 'method', 'recorded', 'replayed']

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
