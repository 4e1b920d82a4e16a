import type { Frame, Sender, SessionEvent, SessionHeader } from '@shared/frame'
import type { JsonText } from '@shared/json/text'

export type FrameExtras = Pick<Frame, 'http' | 'sse' | 'redacted' | 'cut'>

/** Marks a record that should have held a message as a gap, so that nothing passes for a whole conversation without it. */
export function addUnreadable(session: LogSink, cause: string): void {
  session.note(`The record on line ${session.line} ${cause}, and is left out.`)
  session.event({ event: 'gap', lines: 1 })
}

/** Adds the message that a record must have. */
export function addMessage(session: LogSink, from: Sender, json: JsonText | undefined, extras?: FrameExtras): void {
  if (json === undefined) addUnreadable(session, 'holds no message')
  else session.message(from, json, extras)
}

/** What a reader of another tool's log writes to. */
export interface LogSink {
  /** The line of the log that is being read. */
  line: number
  /** Stands in for the times of a log that has none. */
  readonly fileTime: number
  readonly hasMessages: boolean
  readonly server: Partial<SessionHeader['server']>
  host: string | undefined
  /** Sets the time of what follows, in milliseconds since the epoch. Time never runs backwards in a session. */
  at(time: number | undefined): void
  frame(from: Sender, payload: string | Uint8Array, extras?: FrameExtras): void
  /** A message that the log holds as a JSON value, laid out in the log's own way. */
  message(from: Sender, json: JsonText | undefined, extras?: FrameExtras): void
  event(event: SessionEvent): void
  note(message: string): void
  /** Names the command that the log's server was started with. */
  startedBy(words: string[]): void
}
