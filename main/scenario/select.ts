/** Which of a file's steps a run takes. */
import { basename } from 'node:path'
import { SCENARIO_FILE } from '@shared/scenario'
import type { ScenarioFile, WrittenStep } from './file/model'

export const titleOf = ({ title, action, subject }: WrittenStep): string =>
  title ?? (action === 'call' ? subject : `${action} ${subject}`)

/** These steps, the earlier ones that save what they need, and those of `finally` that can then run. */
export function withNeededSteps({ steps }: ScenarioFile, chosen: Iterable<number>): Set<number> {
  const only = new Set(chosen)
  for (const { number, needs } of steps.toReversed())
    if (only.has(number)) for (const saver of needs.values()) only.add(saver)
  for (const { number, needs, isFinally } of steps)
    if (isFinally && [...needs.values()].every((saver) => only.has(saver))) only.add(number)
  return only
}

/** All steps if the scenario's name or its file's has the text, and otherwise those whose own name or subject has. */
export function stepsMatching(file: ScenarioFile, text: string): number[] {
  const has = (name: string | undefined): boolean => name?.toLowerCase().includes(text.toLowerCase()) === true
  const isWhole = has(file.name) || has(basename(file.path).replace(SCENARIO_FILE, ''))
  const steps = file.steps.filter((step) => isWhole || (!step.isFinally && (has(step.title) || has(step.subject))))
  return steps.map(({ number }) => number)
}
