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
  ended?: Moment
  /** Wirescope made the call by itself, as it does a health check. */
  isAside: boolean
  /** A breakpoint answered or dropped it, so the other side never saw it. */
  isWithheld: boolean
  /** The refused call that this one repeats, as after a sign-in. */
  retryOf: Call | undefined
  /** What the hops of one call through the gateway have in common. */
  hop?: string
}

/** One request and its answer. */
export interface Exchange {
  call: Call
  /** The id is spelt as `idKey` gives it. */
  id: JsonText
  method: string
  /** The role of this exchange in its call. */
  part: 'first' | 'page' | Sequel
  links: Links | undefined
  meta: Map<string, JsonText> | undefined
  sent: Moment
  outcome: Outcome
  /** An answer that comes after the client gave up sets this, and leaves the outcome. */
  isAnswered: boolean
  /** This is set when its result was not yet the call's answer. */
  sequel?: Sequel
  /** The HTTP request that carried it. */
  post?: Post
  /** An earlier request with the same id, which was still pending. */
  shadowed?: Exchange
  /** An index that reads the tracker keeps the exchange's row here. */
  row?: number
}

export interface Post {
  http: number
  unanswered: Exchange[]
  /** The params are kept to recognise a retry. */
  params: JsonText | undefined
  status?: number
  /** The response held something that is not JSON-RPC. */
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

/** A request in words, such as "tools/call get_weather". */
export const subjectOf = ({ method, call }: Exchange): string => (call.name ? `${method} ${call.name}` : method)

export const isHandshake = (method: string): boolean =>
  method === 'initialize' || method === 'server/discover' || method === 'notifications/initialized'
