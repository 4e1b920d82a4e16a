import type { Address, Segment } from '@shared/diff/path'
import type { Span } from '@shared/diff/template'
import type { Place } from '@shared/replay'
import type { Step } from '../../session/step'
import type { Occurrence } from '../evidence'
import type { Location } from '../locate'
import type { Periods } from './clocks'
import type { Renames } from './items'

/** In a path, this stands for any item or member. */
export const ANY = -1

/** A value that varies, and that is sent back or may be repeated. */
export interface Source {
  source: Occurrence
  /** What the value is in each run. */
  values: string[]
  places: Place[]
  /** Set once its own place has been surveyed. Most values are never repeated, so it is worked out on demand. */
  rule?(): LinkRule | undefined
}

export type LinkRule = { path: string; value: string } & Partial<Location>

export interface Spot {
  address: Address
  path: Segment[]
  /** The length of the recorded list at each depth. */
  lengths: number[]
}

export interface Proposal extends Spot {
  rule:
    | { rule: 'ignore' | 'type' | 'optional' | 'grows' }
    | { rule: 'unordered'; by?: 'line' }
    | { rule: 'keys'; template: string }
    | ({ rule: 'template' } & Location)
  span?: Span
  /** The proposal becomes a link if this value turns out to be repeated. */
  source?: Source
}

/** What is known while one step is surveyed. */
export interface Context {
  step: Step
  periods: Periods
  /** The sources of each recorded value. More are added as they are found. */
  sources: Map<string, Source[]>
  /** Each run has its own. */
  renames: Renames[]
}
