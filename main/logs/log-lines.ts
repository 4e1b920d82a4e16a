import { closeSync, fstatSync, openSync, readSync, statSync } from 'node:fs'
import { TextDecoder } from 'node:util'
import { getBOMEncoding } from '@exodus/bytes/encoding-lite.js'
import { UserError } from '@shared/errors'

const BLOCK_BYTES = 512 * 1024
/** The session that a log becomes is held in memory. */
const MAX_LOG_BYTES = 256 * 1024 * 1024

/** The lines of a file that another program appends to, and may empty or replace. */
export class LogLines {
  /** The number of the last line that was given. */
  number = 0
  private fd: number
  private position = 0
  private decoder: TextDecoder | undefined
  private lineEnd: string | undefined
  private unfinished = ''
  /** A last line that was there from the start is taken as it is. One that comes later is still being written. */
  private takesLastLine = true
  private awaitsLineEnd = false

  constructor(private readonly path: string) {
    this.requireSmall(statSync(path).size)
    this.fd = openSync(path, 'r')
  }

  get progress(): number {
    return Math.min(1, this.position / (fstatSync(this.fd).size || 1))
  }

  /** Visits the lines of the next block. Returns false when there was nothing new. */
  readOn(visit: (line: string) => void): boolean {
    const block = Buffer.allocUnsafe(BLOCK_BYTES)
    const bytes = block.subarray(0, readSync(this.fd, block, 0, BLOCK_BYTES, this.position))
    this.requireSmall(this.position + bytes.length)
    this.position += bytes.length
    if (bytes.length > 0) this.decoder ??= new TextDecoder(getBOMEncoding(bytes) ?? 'utf-8')
    const text = this.decoder?.decode(bytes, { stream: true }) ?? ''
    if (text.includes('\n')) this.lineEnd ??= '\n'
    else if (/\r./.test(text)) this.lineEnd ??= '\r'
    const lines = text.split(this.lineEnd ?? '\n')
    if (this.awaitsLineEnd && lines.length > 1 && lines[0]?.trim() === '') lines.shift()
    this.awaitsLineEnd &&= bytes.length === 0
    lines[0] = this.unfinished + lines[0]
    this.unfinished = lines.pop() ?? ''
    if (bytes.length < BLOCK_BYTES && this.takesLastLine) {
      this.awaitsLineEnd = this.unfinished !== ''
      if (this.awaitsLineEnd) lines.push(this.unfinished)
      this.unfinished = ''
      this.takesLastLine = false
    }
    for (const line of lines) {
      this.number++
      visit(line.endsWith('\r') ? line.slice(0, -1) : line)
    }
    return bytes.length > 0 || lines.length > 0
  }

  /** Goes to the top of the file that now has this name, if the one that was being read has been emptied or moved. */
  startOver(): boolean {
    const now = statSync(this.path, { throwIfNoEntry: false })
    if (!now || (now.ino === fstatSync(this.fd).ino && now.size >= this.position)) return false
    const fd = openSync(this.path, 'r')
    closeSync(this.fd)
    Object.assign(this, { fd, position: 0, number: 0, decoder: undefined, unfinished: '', awaitsLineEnd: false })
    return true
  }

  close(): void {
    closeSync(this.fd)
  }

  private requireSmall(size: number): void {
    if (size > MAX_LOG_BYTES)
      throw new UserError(
        `${this.path} is over the limit of ${MAX_LOG_BYTES / 2 ** 20} MiB for a host's log. Copy its last lines to another file, and open that.`,
      )
  }
}
