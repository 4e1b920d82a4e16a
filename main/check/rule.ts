import type { Finding, Severity } from '@shared/checks'
import type { Envelope, MessageKind } from '@shared/envelope'
import type { SessionEvent } from '@shared/frame'
import type { JsonText } from '@shared/json/text'
import type { FrameLine } from '../log/decode'
import type { Conversation, Request, Tool } from './conversation'
import type { Section } from './spec'

/** One message from the server, or a frame of its that holds none. */
export interface Heard {
  frame: FrameLine
  envelope: Envelope | undefined
  kind: MessageKind
  method: string | undefined
  flawBits: number
}

/** One of the client's requests, with the server's answer. A result of more than 4 MiB is not looked into. */
export interface Answered {
  request: Request
  result?: JsonText
  error?: JsonText
  /** Neither a further round nor a task, and no error of any kind. */
  isSuccess: boolean
}

/** Hits of one rule with one subject are counted as one finding. */
export type Hit =
  | string
  | ({ message: string; subject?: string; severity?: Severity; row?: number } & Pick<Finding, 'diff'>)
  | undefined
  | false

/** A rule looks at the server's conduct alone. Each hook sees the conversation as it stood just before. */
export interface Rule {
  name: string
  /** `error` is for a broken MUST. */
  severity: Severity
  section: Section
  consequence: string
  fix: string
  /** Called only for a frame that the index has found a flaw in. */
  flaw?(heard: Heard, talk: Conversation): Hit
  message?(heard: Heard, talk: Conversation): Hit
  answer?(answered: Answered, talk: Conversation): Hit
  tool?(tool: Tool, talk: Conversation): Hit
  event?(event: SessionEvent, talk: Conversation): Hit
}
