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
      const piece = chunk.subarray(start, feed)
      start = feed + 1
      if (this.heldSize === 0) this.emit(piece, '\n')
      else {
        this.hold(piece)
        this.release('\n')
      }
    }
    if (start < chunk.length) this.hold(chunk.subarray(start))
  }

  /** Emits what has come with no line feed after it. */
  flush(): void {
    if (this.heldSize > 0) this.release('')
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

  private release(eol: LineEnd): void {
    const { held, heldSize, overflowing } = this
    this.held = new Pieces()
    this.heldSize = 0
    if (overflowing) this.handlers.oversize(heldSize)
    else this.emit(held.joined(), eol)
  }

  private emit(line: Buffer, eol: LineEnd): void {
    const isCrlf = eol === '\n' && line[line.length - 1] === CR
    const bytes = isCrlf ? line.subarray(0, -1) : line
    if (bytes.length > this.limit) this.handlers.oversize(line.length)
    else this.handlers.line(bytes, isCrlf ? '\r\n' : eol)
  }
}
