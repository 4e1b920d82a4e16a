import type { Frame, Sender, SessionEvent, SessionHeader } from '@shared/frame'
import type { JsonText } from '@shared/json/text'

export type FrameExtras = Pick<Frame, 'http' | 'sse' | 'redacted' | 'cut'>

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
