import { type Sender, SESSION_FORMAT, type SessionEvent, type SessionHeader } from '@shared/frame'
import { compactJson } from '@shared/json/format'
import type { JsonText } from '@shared/json/text'
import type { FrameExtras, LogSink } from '../logs/sink'
import { encodeEvent, encodeFrame } from './encode'
import { Masker } from '../secrets/mask'

/** Makes the lines of a session, in memory, from what a reader finds in another tool's log. */
export class SessionBuilder implements LogSink {
  line = 0
  /** For each line that was written, the line of the log that it came from. */
  readonly sourceLines: number[] = []
  hasMessages = false
  readonly server: Partial<SessionHeader['server']> = {}
  host: string | undefined
  private readonly masker = new Masker()
  private pieces: Uint8Array[] = []
  private origin: number | undefined
  private t = 0

  constructor(readonly fileTime: number) {}

  at(time: number | undefined): void {
    // A JavaScript date cannot hold a time beyond this.
    if (time === undefined || !(Math.abs(time) < 8e15)) return
    this.origin ??= time
    this.t = Math.max(this.t, time - this.origin)
  }

  frame(from: Sender, payload: string | Uint8Array, extras: FrameExtras = {}): void {
    this.hasMessages ||= from !== 'stderr'
    const bytes = typeof payload === 'string' ? Buffer.from(payload) : payload
    this.write(encodeFrame(this.t, { t: this.t, from, bytes, ...extras }))
  }

  message(from: Sender, json: JsonText | undefined, extras?: FrameExtras): void {
    if (json !== undefined) this.frame(from, compactJson(json), extras)
  }

  event(event: SessionEvent): void {
    this.write([encodeEvent(this.t, this.masker.event(event))])
  }

  note(message: string): void {
    this.event({ event: 'note', message })
  }

  startedBy([command, ...args]: string[]): void {
    if (command) Object.assign(this.server, { transport: 'stdio', command, args })
  }

  /** Takes what has been written since the last time. */
  take(): Uint8Array[] {
    const { pieces } = this
    this.pieces = []
    return pieces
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

  private write(pieces: Uint8Array[]): void {
    this.pieces.push(...pieces)
    this.sourceLines.push(this.line)
  }
}
