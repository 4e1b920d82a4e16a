import type { Action } from '../run/runner'
import type { Step } from '../session/step'

const KINDS = ['send', 'await', 'cancel'] as const
const MOMENTS = ['sent', 'ended', 'cancelled'] as const

/** A call is awaited only where its answer came before the next was sent, so calls that overlapped do so again. */
export function* actionsOf(steps: Step[]): Generator<Action<Step>> {
  // An action is numbered by its step and its kind, and is made only when it is due.
  const stepOf = (action: number): Step => steps[Math.floor(action / KINDS.length)]!
  const momentOf = (action: number): Step['ended'] => stepOf(action)[MOMENTS[action % KINDS.length]!]
  const orders = new Float64Array(steps.length * KINDS.length).map((_, action) => momentOf(action)?.order ?? Infinity)
  const actions = new Uint32Array(orders.length)
    .map((_, action) => action)
    .filter((action) => orders[action] !== Infinity)
  for (const action of actions.sort((a, b) => orders[a]! - orders[b]! || a - b))
    yield { step: stepOf(action), kind: KINDS[action % KINDS.length]!, t: momentOf(action)!.t }
}
