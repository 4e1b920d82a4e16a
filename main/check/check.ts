import type { Finding, ProbeName, Severity } from '@shared/checks'
import type { Envelope, MessageKind } from '@shared/envelope'
import type { SessionEvent } from '@shared/frame'
import type { JsonText } from '@shared/json/text'
import type { Exchange, Placement } from '../protocol/call'
import type { FrameLine } from '../session/decode'
import type { SessionState, Tool } from './session-state'
import type { Section } from './spec'

/** One message from the server, or a frame of its that holds none. */
export interface ServerMessage {
  frame: FrameLine
  envelope: Envelope | undefined
  kind: MessageKind
  method: string | undefined
  flawBits: number
  /** The request that it is, answers or reports on. */
  exchange: Exchange | undefined
}

/** One of the client's requests, with the server's answer. A result of more than 4 MiB is not looked into. */
export interface Answered {
  request: Exchange
  result?: JsonText
  error?: JsonText
  /** Neither a further round nor a task, and no error of any kind. */
  isSuccess: boolean
  /** The result of a tool that succeeded, which may have come through a task. */
  toolResult?: JsonText
}

/** A kind of thing that a session may hold for a check to look at. */
export type Material = 'message' | 'http' | 'tool' | 'tool-result' | 'app-run' | ProbeName

interface Details extends Pick<Finding, 'diff'> {
  message: string
  subject?: string
  severity?: Severity
  row?: number
  /** A later hit that says more is shown in its place. */
  isVague?: boolean
}

/** Hits of one check with one subject are counted as one finding. */
export type Hit = string | Details | undefined | false

/** A check looks at the server's conduct. Each hook sees the conversation as it stood just before. */
export interface Check {
  name: string
  /** `error` is for a broken MUST, or for what an official client refuses. */
  severity: Severity
  /** Some of its findings are errors, although that is not its severity. */
  mayBeError?: true
  /** Without this in the session, it has not run. By default it needs any message. */
  needs?: Material
  section: Section
  consequence: string
  fix: string
  /** Called only for a frame that the index has found a flaw in. */
  flaw?(received: ServerMessage, state: SessionState): Hit
  message?(received: ServerMessage, state: SessionState): Hit
  answer?(answered: Answered, state: SessionState): Hit | Promise<Hit>
  /** Called for a frame of either side that another tool's log has cut short. */
  cut?(frame: FrameLine, placement: Placement): Hit
  tool?(tool: Tool, state: SessionState): Hit
  /** `exchanges` are those that the event ended or explained. */
  event?(event: SessionEvent, state: SessionState, exchanges: Exchange[]): Hit
}
