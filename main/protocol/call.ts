/** The model that every feature reads: calls, and the exchanges that they are made of. */
import type { Links } from '@shared/envelope'
import type { Side } from '@shared/intercept'
import type { JsonText } from '@shared/json/text'
import type { Outcome } from '@shared/outcome'
import type { Sequel } from './results'

/** When something happened. `order` counts messages and events, since several may share a time. */
export interface Moment {
  order: number
  t: number
}

/** One thing that a client asked for, however many requests it took. A server's request is a call of one exchange. */
export interface Call {
  from: Side
  method: string
  /** The tool or the prompt. */
  name: string | undefined
  first: Exchange
  latest: Exchange
  /** Asking for a further page, or for a task's state again, makes a call that had ended pending once more. */
  outcome: Outcome
  ended: Moment | undefined
  /** Wirescope's own doing, such as a health check. */
  isAside: boolean
  /** A breakpoint answered or dropped it, so the other side never saw it. */
  isWithheld: boolean
  /** The refused call that this one repeats, as after a sign-in. */
  retryOf: Call | undefined
  /** What the hops of one call through the gateway have in common. */
  hop: string | undefined
}

/** One request and its answer. */
export interface Exchange {
  call: Call
  /** In its one spelling, by `idKey`. */
  id: JsonText
  method: string
  /** What it is to its call. */
  part: 'first' | 'page' | Sequel
  links: Links | undefined
  meta: Map<string, JsonText> | undefined
  sent: Moment
  outcome: Outcome
  /** An answer that comes after the client gave up sets this, and leaves the outcome. */
  isAnswered: boolean
  /** Set when its result was not yet the call's answer. */
  sequel: Sequel | undefined
  /** The HTTP request that carried it. */
  post: Post | undefined
  /** An earlier request with the same id, which was still pending. */
  shadowed: Exchange | undefined
  /** Its row, where an index reads the tracker. */
  row: number | undefined
}

export interface Post {
  http: number
  unanswered: Exchange[]
  /** Kept to know a retry by. */
  params: JsonText | undefined
  status?: number
  /** The response held something that is no JSON-RPC. */
  hasOtherBody?: boolean
  isBrokenOff?: boolean
}

/** Where a message belongs. */
export type Placement =
  | { role: 'request'; exchange: Exchange; isIdInUse: boolean }
  | { role: 'answer'; exchange: Exchange }
  /** An answer that no request waited for. */
  | { role: 'unmatched'; exchange?: undefined; isRepeat: boolean }
  /** Any other message. Progress, a cancellation and an acknowledgement name their exchange. */
  | { role: 'other'; exchange?: Exchange }

export const isHandshake = (method: string): boolean =>
  method === 'initialize' || method === 'server/discover' || method === 'notifications/initialized'
