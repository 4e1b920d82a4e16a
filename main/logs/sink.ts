import { type Frame, type Sender, SESSION_FORMAT, type SessionEvent, type SessionHeader } from '@shared/frame'
import { OPEN_OBJECT } from '@shared/json/bytes'
import { compactJson } from '@shared/json/format'
import type { JsonText } from '@shared/json/text'
import { Masker } from '../secrets/mask'

type FrameExtras = Pick<Frame, 'http' | 'sse' | 'redacted' | 'cut'>

/** What a reader of another tool's log writes to. */
export class LogSink {
  /** The line of the log that is being read. */
  line = 0
  /** A host's summary of a message does not count, nor its complaint about a line. */
  hasMessages = false
  readonly server: Partial<SessionHeader['server']> = {}
  host: string | undefined
  private readonly masker = new Masker()
  private readonly scheduled: Array<{ time: number; line: number; write(): void }> = []
  private origin: number | undefined
  private t = 0

  constructor(
    /** Stands in for the times of a log that has none. */
    readonly fileTime: number,
    private readonly write: (t: number, written: Frame | SessionEvent, line: number) => void,
  ) {}

  /** Milliseconds since the session began. */
  get now(): number {
    return this.t
  }

  /** Sets the time of what follows, in milliseconds since the epoch. Time never runs backwards in a session. */
  at(time: number | undefined): void {
    // A JavaScript date cannot hold a time beyond this.
    if (time === undefined || !(Math.abs(time) < 8e15)) return
    this.origin ??= time
    this.t = Math.max(this.t, time - this.origin)
  }

  /** For a log that keeps a request with its answer, and so is not in the order of time. */
  schedule(time: number, line: number, write: () => void): void {
    this.scheduled.push({ time, line, write })
  }

  /** What has the same time keeps the order in which it was scheduled. */
  writeScheduled(): void {
    for (const { time, line, write } of this.scheduled.splice(0).sort((a, b) => a.time - b.time)) {
      this.line = line
      this.at(time)
      write()
    }
  }

  frame(from: Sender, payload: string | Uint8Array, extras: FrameExtras = {}): void {
    const bytes = typeof payload === 'string' ? Buffer.from(payload) : payload
    this.hasMessages ||= from !== 'stderr' && bytes[0] === OPEN_OBJECT
    this.write(this.t, { t: this.t, from, bytes, ...extras }, this.line)
  }

  /** A message that the log holds as a JSON value, laid out in the log's own way. */
  message(from: Sender, json: JsonText | undefined, extras?: FrameExtras): void {
    if (json !== undefined) this.frame(from, compactJson(json), extras)
  }

  /** As `message`, for a record that must have one. */
  requiredMessage(from: Sender, json: JsonText | undefined, extras?: FrameExtras): void {
    if (json === undefined) this.unreadable('holds no message')
    else this.message(from, json, extras)
  }

  /** Marks a record that should have held a message as a gap, so that nothing passes for a whole conversation without it. */
  unreadable(cause: string): void {
    this.note(`The record on line ${this.line} ${cause}, and is left out.`)
    this.event({ event: 'gap', lines: 1 })
  }

  event(event: SessionEvent, line = this.line, t = this.t): void {
    this.write(t, this.masker.event(event), line)
  }

  note(message: string): void {
    this.event({ event: 'note', message })
  }

  /** Names the command that the log's server was started with, and returns its line without credentials. */
  startedBy([command, ...args]: string[]): string {
    if (!command) return ''
    Object.assign(this.server, { transport: 'stdio', command, args })
    const masked = this.masker.server({ name: '', transport: 'stdio', command, args })
    return [masked.command, ...(masked.args ?? [])].join(' ')
  }

  header(usualName: string): SessionHeader {
    const { transport = 'unknown', command, args, cwd, url } = this.server
    const name = this.server.name || usualName
    const server = command
      ? this.masker.server({ name, transport: 'stdio', command, args: args ?? [], cwd })
      : { name, transport, url: url && this.masker.text(url) }
    const startedAt = new Date(this.origin ?? this.fileTime).toISOString()
    return { wirescope: SESSION_FORMAT, startedAt, server, kind: 'imported', host: this.host }
  }
}
