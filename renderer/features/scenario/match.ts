import type { StepOutline } from '@shared/ipc/scenarios'
import { stringAt } from '@shared/json/text'
import { ACTIONS } from './step-json'

const subjectOf = ({ json }: StepOutline): string => ACTIONS.map((action) => stringAt(json, action)).join(' ')

/**
 * For each step of `now`, the step of `earlier` that it was. So results and breakpoints stay with their steps, whether
 * the window or an editor has moved them.
 */
export function matchSteps(earlier: StepOutline[], now: StepOutline[]): Array<StepOutline | undefined> {
  const matches: Array<StepOutline | undefined> = now.map(() => undefined)
  const shorter = Math.min(earlier.length, now.length)
  // The two ends come first, so that each of several equal steps keeps its own.
  let first = 0
  for (; first < shorter && earlier[first]?.json === now[first]?.json; first++) matches[first] = earlier[first]
  for (let back = 1; back <= shorter - first && earlier.at(-back)?.json === now.at(-back)?.json; back++)
    matches[now.length - back] = earlier.at(-back)
  for (const keyOf of [({ json }: StepOutline): string => json, subjectOf]) {
    const taken = new Set(matches)
    const free = Map.groupBy(earlier.filter((step) => !taken.has(step)).toReversed(), keyOf)
    for (const [at, step] of now.entries()) matches[at] ??= free.get(keyOf(step))?.pop()
  }
  return matches
}
