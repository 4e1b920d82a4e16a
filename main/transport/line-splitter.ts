import type { LineEnd } from '@shared/frame'
import { Pieces } from '../util/bytes'

const LF = 0x0a
const CR = 0x0d

interface LineHandlers {
  line(bytes: Buffer, eol: LineEnd): void
  /** This is called for a line past the limit. Its bytes were dropped as they came; `size` counts them, without the line feed. */
  oversize(size: number): void
}

/** Cuts a byte stream at line feeds, in time linear in its length however it is chunked. */
export class LineSplitter {
  private held = new Pieces()
  private heldSize = 0

  constructor(
    private readonly limit: number,
    private readonly handlers: LineHandlers,
  ) {}

  /** How many bytes have come since the last line feed. */
  get unfinished(): number {
    return this.heldSize
  }

  /** Lines are views into `chunk`, which must not be reused. */
  push(chunk: Buffer): void {
    let start = 0
    for (let feed = chunk.indexOf(LF); feed !== -1; feed = chunk.indexOf(LF, start)) {
      this.emit(chunk.subarray(start, feed), '\n')
      start = feed + 1
    }
    if (start < chunk.length) this.hold(chunk.subarray(start))
  }

  /** Emits what has come with no line feed after it. */
  flush(): void {
    if (this.heldSize > 0) this.emit(Buffer.alloc(0), '')
  }

  /** Whether the line in hand is already too long, even if a CR that belongs to its ending is not counted. */
  get overflowing(): boolean {
    return this.heldSize > this.limit + 1
  }

  private hold(piece: Buffer): void {
    this.heldSize += piece.length
    if (this.overflowing) this.held = new Pieces()
    else this.held.push(piece)
  }

  /** `last` is the end of the line. A line that came in one chunk is not copied. */
  private emit(last: Buffer, eol: LineEnd): void {
    const size = this.heldSize + last.length
    let line = last
    if (this.heldSize > 0) {
      this.hold(last)
      line = this.held.joined()
      this.held = new Pieces()
      this.heldSize = 0
    }
    const isCrlf = eol === '\n' && line[line.length - 1] === CR
    if (size > this.limit + (isCrlf ? 1 : 0)) this.handlers.oversize(size)
    else this.handlers.line(isCrlf ? line.subarray(0, -1) : line, isCrlf ? '\r\n' : eol)
  }
}
