import type { Address, Segment } from '@shared/diff/path'
import type { Span } from '@shared/diff/template'
import type { ListSettings, Place, Rule } from '@shared/replay'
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
  /** Nothing sends it back, and it is short enough to turn up by chance. */
  isShort?: boolean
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
    | { rule: 'ignore' | 'type' | 'optional' | 'grows' | 'padding' }
    | ({ rule: 'list' } & ListSettings)
    | { rule: 'unordered'; by?: 'line' }
    | { rule: 'keys'; template: string }
    | ({ rule: 'template' } & Location)
  span?: Span
  /** What each run has in the place. */
  seen: string[]
  /** How many runs the rule should be made from, if that is more than two. */
  runs?: number
  /** Why the rule will not hold for long, as what its value does. */
  expiry?: string
  /** It is for a difference that no run has had yet, such as a wider column or the next day's key. */
  isForLater?: boolean
  /** The proposal becomes a link if this value turns out to be repeated. */
  source?: Source
}

/** A rule, the steps that it is for, and the first place that it was made for. */
export interface Offer extends Pick<Proposal, 'address' | 'span' | 'seen' | 'runs' | 'expiry'> {
  rule: Rule
  steps: [Step, ...Step[]]
}

/** What is known while one step is surveyed. */
export interface Context {
  step: Step
  periods: Periods
  /** The sources of each recorded value. More are added as they are found. */
  sources: Map<string, Source[]>
  /** Each run has its own. */
  renames: Renames[]
  /** For each list that has a rule so far, its length in the session and in each run, with commas between. */
  listLengths: Set<string>
  /** Whether a request of the session has a text. */
  wasSent(text: string): boolean
}
