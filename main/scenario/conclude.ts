import type { Report, StepResult } from '@shared/replay'

type Details = Partial<Pick<Report, 'problems' | 'revisions' | 'run' | 'tookMs' | 'mappings'>>

/** A run passes when it compared something, all of that was the same, and nothing went wrong. */
export function conclude(session: string, target: string, steps: StepResult[], details: Details): Report {
  const counts = { same: 0, changed: 0, failed: 0, skipped: 0, uncompared: 0 }
  for (const { verdict } of steps) counts[verdict]++
  const { problems = [], revisions = {}, run, tookMs = 0, mappings = [] } = details
  const isSilent = counts.same + counts.changed + counts.failed + problems.length === 0
  const all = isSilent ? ['Nothing was compared: no step has both a recorded answer and a new one.'] : problems
  const passed = all.length + counts.changed + counts.failed === 0
  const inOrder = steps.toSorted((a, b) => a.step - b.step)
  return {
    session,
    target,
    passed,
    problems: all,
    counts,
    revisions,
    run,
    tookMs: Math.round(tookMs),
    mappings,
    steps: inOrder,
  }
}
