/** What a mock or a gateway gives a responder, and what it gets from one. */
import type { JsonText } from '@shared/json/text'
import type { Reply } from '../protocol/reply'

/** A client, as its handshake or its request describes it. */
export interface Caller {
  revision: string
  capabilities: JsonText
  info: JsonText | undefined
}

/** A server's request to its client. */
export interface Question {
  method: string
  params: JsonText | undefined
  /** The revision that it was written in. The answer comes in the same. */
  revision: string
  /** The question's key in a round of input. */
  key?: string
  /** Aborts when the server no longer wants the answer. */
  signal?: AbortSignal
}

export interface IncomingCall extends Caller {
  id: JsonText
  method: string
  params: JsonText | undefined
  /** The tool or prompt that `params.name` names. */
  name: string | undefined
  meta: Map<string, JsonText>
  isModern: boolean
  /** On 2026-07-28 only some methods can be answered with a question. */
  canAsk: boolean
  signal: AbortSignal
  notify(method: string, params: JsonText | undefined): void
  /** Asks the client, by a request or by an `input_required` round as its era has it. */
  ask(question: Question): Promise<Reply>
}

export interface Greeting {
  capabilities: JsonText
  instructions?: JsonText
}

export interface Behaviour {
  /** What the server calls itself. */
  info(): JsonText
  /** Gives the greeting in the caller's revision. */
  greeting(caller: Caller): Promise<Greeting>
  /** Gives the answer in the caller's revision. What 2026-07-28 requires of every result is added afterwards. */
  handle(call: IncomingCall): Promise<Reply>
  /** A 2026-07-28 client wants to hear of these resources, until its call aborts. Resolves with those that it will. */
  listen?(uris: string[], call: IncomingCall): Promise<string[]>
  onNotification?(method: string, params: JsonText | undefined): void
}
