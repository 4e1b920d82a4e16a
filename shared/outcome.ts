/** How a call ended. Each call has exactly one of these. */
export const OUTCOMES = ['pending', 'ok', 'tool-error', 'error', 'timeout', 'cancelled', 'lost'] as const

export type Outcome = (typeof OUTCOMES)[number]

/** A call that its client took back did not fail. */
export const isFailure = (outcome: Outcome): boolean =>
  outcome !== 'pending' && outcome !== 'ok' && outcome !== 'cancelled'
