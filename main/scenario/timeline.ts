import type { Moment } from '../protocol/call'
import type { Step } from '../session/step'

export type Action = Moment & { step: Step; kind: 'send' | 'await' | 'cancel' }

/** A call is awaited only where its answer came before the next was sent, so calls that overlapped do so again. */
export function timelineOf(steps: Step[]): Action[] {
  const actions: Action[] = []
  for (const step of steps) {
    actions.push({ ...step.sent, step, kind: 'send' })
    if (step.ended) actions.push({ ...step.ended, step, kind: 'await' })
    if (step.cancelled) actions.push({ ...step.cancelled, step, kind: 'cancel' })
  }
  return actions.sort((a, b) => a.order - b.order)
}
