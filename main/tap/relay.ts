import type { Readable, Writable } from 'node:stream'
import type { Frame, LineEnd, Sender } from '@shared/frame'
import { MAX_FRAME_BYTES } from '@shared/limits'
import type { Route } from '../intercept/interceptor'
import { LineSplitter } from '../transport/line-splitter'
import type { TapSession } from './tap-session'

const LF = 0x0a

/**
 * One direction of a stdio tap. With no breakpoints, each chunk goes on as it comes. With breakpoints, a line waits for
 * its end, to be tested against them. A line is on record before its end is passed on, so a kill loses none that the other side got.
 */
export class Relay {
  /** How a breakpoint answers this relay's sender, and cuts the connection. */
  breakpointActions: Pick<Route<void>, 'reply' | 'cut'> = { reply: () => {}, cut: () => {} }
  /** Splits the bytes that have been forwarded into lines, to record them. */
  private readonly sent: LineSplitter
  /** The start of a line that is yet to be tested against the breakpoints. */
  private lineStart: Buffer[] = []
  private lineStartSize = 0
  /** Lines that are ready while another is half written. */
  private readonly queued: Array<Pick<Frame, 'bytes' | 'eol' | 'edited'>> = []
  private t = 0

  constructor(
    private readonly from: Sender,
    private readonly source: Readable,
    private readonly target: Writable,
    private readonly tap: Pick<TapSession, 'record' | 'session' | 'interceptor'>,
  ) {
    this.sent = new LineSplitter(MAX_FRAME_BYTES, {
      line: (bytes, eol) => tap.record({ t: this.t, from, bytes, eol }),
      oversize: (bytes) => tap.session.event({ event: 'oversize', from, bytes, limit: MAX_FRAME_BYTES }),
    })
    source.on('data', (chunk: Buffer) => this.push(chunk))
    // With no one to read it, the source must not be left blocked.
    for (const event of ['drain', 'close', 'error']) target.on(event, () => source.resume())
  }

  /** Takes up a change of the breakpoints. */
  onBreakpoints(): void {
    this.push(Buffer.alloc(0))
  }

  /** Sends a line of our own, between two of the source's. */
  inject(bytes: Buffer): void {
    this.sendLine({ bytes, edited: true })
  }

  /** The source has ended. A last line with no line feed goes on as it is, after all that waits. */
  async finish(): Promise<void> {
    if (this.from !== 'stderr') await this.tap.interceptor.settled()
    this.forward(this.takeLineStart())
    this.sent.flush()
  }

  private push(chunk: Buffer): void {
    const { from } = this
    for (let rest = chunk; ;) {
      const isIntercepted = from !== 'stderr' && this.tap.interceptor.isActive
      if (!isIntercepted || this.lineStartSize > MAX_FRAME_BYTES) this.forward(this.takeLineStart())
      if (rest.length === 0) return
      if (!isIntercepted && this.queued.length === 0) return this.forward(rest)

      const end = rest.indexOf(LF) + 1
      const piece = rest.subarray(0, end || undefined)
      rest = rest.subarray(piece.length)
      if (!isIntercepted || this.sent.unfinished > 0) this.forward(piece)
      else {
        this.lineStart.push(piece)
        this.lineStartSize += piece.length
        if (end > 0) this.intercept(from, this.takeLineStart())
      }
    }
  }

  private intercept(from: 'client' | 'server', line: Buffer): void {
    const eol: LineEnd = line.at(-2) === 0x0d ? '\r\n' : '\n'
    const pending = this.tap.interceptor.intercept(from, line.subarray(0, -eol.length), {
      ...this.breakpointActions,
      forward: (bytes, edited) => this.sendLine({ bytes, eol, edited }),
    })
    if (!pending) this.forward(line)
  }

  private takeLineStart(): Buffer {
    this.lineStartSize = 0
    return Buffer.concat(this.lineStart.splice(0))
  }

  private forward(bytes: Buffer): void {
    if (bytes.length === 0) return
    this.t = performance.now()
    this.sent.push(bytes)
    this.write(bytes)
    if (this.sent.unfinished === 0) for (const line of this.queued.splice(0)) this.sendLine(line)
  }

  private sendLine(line: Pick<Frame, 'bytes' | 'eol' | 'edited'>): void {
    if (this.sent.unfinished > 0) this.queued.push(line)
    else {
      this.tap.record({ t: performance.now(), from: this.from, ...line })
      this.write(Buffer.concat([line.bytes, Buffer.from(line.eol ?? '\n')]))
    }
  }

  private write(bytes: Buffer): void {
    this.tap.session.commit()
    if (this.target.writable && !this.target.write(bytes)) this.source.pause()
  }
}
