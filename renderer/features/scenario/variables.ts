import type { Outline } from '@shared/ipc/scenarios'

/** The variables that a step can use, if it comes after this many steps. A clean-up step comes after all the others. */
export function variablesAt(outline: Outline | undefined, after: number, isFinally: boolean): string[] {
  const earlier = outline?.steps.filter((step) =>
    isFinally ? !step.isFinally || step.number <= after : !step.isFinally && step.number <= after,
  )
  const saved = earlier?.flatMap(({ saves }) => saves.map(({ name }) => name))
  return [...new Set([...(outline?.vars ?? []), ...(saved ?? [])])]
}
