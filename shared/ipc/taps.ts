import type { Breakpoint, Decision, HeldFrame } from '../intercept'

export interface Taps {
  /** The sessions that taps are recording now. */
  live: string[]
  breakpoints: Breakpoint[]
  held: Array<HeldFrame & { id: number }>
}

/** The change to a host's config that would tap a server, or restore it. */
export interface TapPlan {
  path: string
  isTapped: boolean
  before: string
  after: string
  warning?: string
}

export interface TapCalls {
  'taps.state'(): Taps
  'taps.setBreakpoints'(breakpoints: Breakpoint[]): void
  'taps.decide'(id: number, decision: Decision): void
  /** The ids of the saved servers whose hosts' configs run them through a tap. */
  'taps.tapped'(): string[]
  'taps.plan'(serverId: string): TapPlan
  /** `before` is the text that the user was shown. Resolves with the backup's path. */
  'taps.apply'(serverId: string, before: string): string
}

export interface TapEvents {
  'taps.changed': Taps
}
