import type { Moment } from '../protocol/call'
import type { Step } from '../session/step'

export type Action = Moment & { step: Step; kind: 'send' | 'await' | 'cancel' }

/** A call is awaited only where its answer came before the next was sent, so calls that overlapped do so again. */
export function timelineOf(steps: Step[]): Action[] {
  const actions: Action[] = []
  const add = ({ order, t }: Moment, step: Step, kind: Action['kind']): number => actions.push({ order, t, step, kind })
  for (const step of steps) {
    add(step.sent, step, 'send')
    if (step.ended) add(step.ended, step, 'await')
    if (step.cancelled) add(step.cancelled, step, 'cancel')
  }
  return actions.sort((a, b) => a.order - b.order)
}
