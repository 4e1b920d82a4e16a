/** The links that a session may have. */
import type { Handover } from '../carry/relate'
import type { Occurrence } from '../evidence'

/** A value of an answer that a later request has too. */
export interface Candidate {
  source: Occurrence
  uses: Use[]
  /** What the value was in each run. */
  values: Array<string | undefined>
}

export interface Use {
  use: Occurrence
  candidate: Candidate
  /** What the latest run that came to it made of it. */
  handover: Handover
  /** It is sent the new value. */
  isOn: boolean
  /** The names or a run have decided whether this use is linked. */
  isSettled: boolean
}
