import type { JsonText } from '@shared/json/text'
import type { Reply } from '../protocol/reply'
import type { IncomingCall, Question } from '../server/behaviour'
import type { Pace } from '../util/pace'

/** One session of one of the gateway's clients. */
export interface Host {
  announce(method: string, params: JsonText | undefined): void
  /** Outside any call. It gives nothing for a host of 2026-07-28, which cannot be asked then. */
  ask(question: Question): Promise<Reply> | undefined
  pace: Pace
  /** What it set with `logging/setLevel`. */
  logLevel?: string
}

export interface RoutedCall extends IncomingCall {
  host: Host
  /** Ties the call in the client's session to those in the servers'. */
  hop?: string
}
