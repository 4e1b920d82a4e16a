import type { IncomingCall } from '../server/behaviour'
import type { Responder } from '../server/responder'
import type { Pace } from '../util/pace'

/** One session of one of the gateway's clients. */
export interface Host {
  responder: Pick<Responder, 'announce' | 'ask'>
  pace: Pace
  /** The level that it set with `logging/setLevel`. */
  logLevel?: string
}

export interface RoutedCall extends IncomingCall {
  host: Host
  /** Ties the call in the client's session to the requests that it leads to in the servers' sessions. */
  hop?: string
}
