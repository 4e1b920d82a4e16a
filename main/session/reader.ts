import { closeSync, fstatSync, openSync, readSync } from 'node:fs'
import { codeOf, messageOf, UserError } from '@shared/errors'
import type { SessionHeader } from '@shared/frame'
import { LACKS_MESSAGES } from '@shared/host-logs'
import type { Watch } from '@shared/ipc/jobs'
import type { Exchange } from '../protocol/call'
import { isSummary } from '../logs/cut-message'
import { KNOWN_FORMATS } from '../logs/formats'
import { LineSplitter } from '../transport/line-splitter'
import { betweenBlocks } from '../util/watch'
import { decodeHeader, decodeLine, isBlank, isWholeJson, type SessionLine } from './decode'
import { ForeignLog, recognise } from './foreign'
import { fileOf } from './log-address'
import { omissionIn } from './omissions'

const BLOCK_BYTES = 512 * 1024
/** A block is read in pieces, since a buffer that is in use for long is freed only by a full collection. */
const PIECE_BYTES = 64 * 1024
const MAX_HEADER_BYTES = 4 * 1024 * 1024
/** Just under the longest string that JavaScript can hold. The writer never makes a longer line. */
const MAX_LINE_BYTES = 511 * 1024 * 1024

const MOST_PROBLEMS = 20

/** Where a line is in its file, without its line ending. */
export interface Place {
  offset: number
  length: number
}

type LineVisitor = (line: SessionLine, place: Place, lineNumber: number, bytes: Buffer) => void

/** A line that is too long has no bytes. */
type BytesVisitor = (bytes: Buffer | undefined, place: Place, lineNumber: number) => void

const NO_BYTES = Buffer.alloc(0)
const TOO_LONG: SessionLine = { kind: 'damaged', reason: 'it is too long', bytes: NO_BYTES }

/** Reads a session file from the top, a block at a time, and can go on as another process appends to it. */
export class SessionReader {
  readonly header: SessionHeader
  headerPlace: Place = { offset: 0, length: 0 }
  /** Where the lines begin at which `readOn` has found something missing. */
  readonly omissionOffsets = new Set<number>()
  /** Set when the file is another tool's log. */
  private readonly log: ForeignLog | undefined
  private readonly fd: number
  private splitter!: LineSplitter
  /** Set once it has been rewound. */
  private end: number | undefined
  private position = 0
  private lineOffset = 0
  private lineNumber = 0
  private visit: BytesVisitor = () => {}
  /** Set when a whole line was taken before its line feed came, which must then not count as a line of its own. */
  private isLineFeedDue = false
  private readonly noted = new Set<string>()
  private isVisitingFrame = false
  private readonly seen = { message: false, summary: false }
  private block: { offset: number; bytes: Buffer } = { offset: 0, bytes: NO_BYTES }

  constructor(readonly path: string) {
    this.fd = openSession(fileOf(path))
    const format = recognise(path)
    try {
      this.log = typeof format === 'string' ? undefined : new ForeignLog(path, format)
      this.header = this.begin()
    } catch (error) {
      const isUnknown = error instanceof UserError && error.message.includes('is not a Wirescope session')
      this.close()
      throw isUnknown ? new UserError(`${error.message} ${KNOWN_FORMATS}`) : error
    }
    if (this.log?.omission) this.noteProblem(this.log.omission)
  }

  /** One sentence for a host's log that leaves out the messages, as far as `readOn` has read. */
  get lacksMessages(): string | undefined {
    const { kind, host } = this.header
    if (kind !== 'imported' || host === undefined) return undefined
    if (!this.seen.message) return LACKS_MESSAGES.all
    return this.seen.summary ? LACKS_MESSAGES.some : undefined
  }

  /** The share of the file that has been read, from 0 to 1. */
  get progress(): number {
    return Math.min(1, this.position / this.size) * (this.log?.progress ?? 1)
  }

  get isForeign(): boolean {
    return this.log !== undefined
  }

  /** Whether it is a document of another tool's, which is read once and not followed. */
  get isReadWhole(): boolean {
    return this.log?.isFollowed === false
  }

  /** The number of a last line that is cut short: torn by a kill, or still being written. */
  get tornLine(): number | undefined {
    return this.splitter.unfinished > 0 && this.progress === 1 ? this.lineNumber + 1 : undefined
  }

  /** What there is of the torn line. */
  get tornBytes(): Buffer | undefined {
    const { unfinished, overflowing } = this.splitter
    return this.tornLine === undefined ? undefined : this.readAt(this.lineOffset, overflowing ? 64 : unfinished)
  }

  /** What the session lacks, in sentences, as far as `readOn` has read. Of very many problems it has the first. */
  get problems(): string[] {
    const { tornLine } = this
    return tornLine === undefined ? [...this.noted] : [...this.noted, `Line ${tornLine} is cut short.`]
  }

  noteProblem(problem: string): void {
    if (this.noted.size < MOST_PROBLEMS) this.noted.add(problem)
  }

  /** To be told of each outcome by the visitor's `CallTracker`. Only its limit makes a frame end a call as lost. */
  noteOutcome({ outcome }: Exchange): void {
    if (outcome === 'lost' && this.isVisitingFrame)
      this.noteProblem(
        'Too many requests were waiting at once, so the oldest count as lost, even if they were answered.',
      )
  }

  /** Visits the lines of the next block. Returns false when there was nothing new. */
  readOn(visit: LineVisitor): boolean {
    return this.readBytesOn((bytes, place, number) => {
      const line = bytes ? decodeLine(bytes) : TOO_LONG
      const omission = omissionIn(line, number)
      if (omission) {
        this.noteProblem(omission)
        this.omissionOffsets.add(place.offset)
      }
      if (line.kind === 'frame' && line.envelopes) this.seen[isSummary(line) ? 'summary' : 'message'] = true
      this.isVisitingFrame = line.kind === 'frame'
      visit(line, place, number, bytes ?? NO_BYTES)
      this.isVisitingFrame = false
    })
  }

  /** Visits all the lines that there are, letting other work run meanwhile. */
  async readAll(visit: LineVisitor, watch: Watch): Promise<void> {
    while (this.readOn(visit)) await betweenBlocks(watch, this.progress)
  }

  /** Starts again after the header. The same lines come a second time, and none that the file has gained since. */
  rewind(): void {
    this.end = this.position
    this.begin()
  }

  /** Like `readOn`, but it does not decode the lines, and so notes no problems. */
  readBytesOn(visit: BytesVisitor): boolean {
    if (this.position >= this.size) this.log?.readOn()
    const size = Math.min(BLOCK_BYTES, this.size - this.position)
    if (size <= 0) return false
    const start = this.position
    this.visit = visit
    for (let left = size; left > 0; left -= PIECE_BYTES) {
      const piece = this.readAt(this.position, Math.min(left, PIECE_BYTES))
      this.position += piece.length
      this.splitter.push(piece)
    }
    // Editors drop a file's last line feed, and the line is no worse for it.
    const { unfinished, overflowing } = this.splitter
    if (unfinished > 0 && !overflowing && size < BLOCK_BYTES && isWholeLine(this.readAt(this.lineOffset, unfinished))) {
      this.splitter.flush()
      this.isLineFeedDue = true
    }
    return this.position > start
  }

  /** Reads a line again. Neighbouring lines come from one block, so going through them in order is cheap. */
  bytesAt({ offset, length }: Place): Buffer {
    if (length > BLOCK_BYTES) return this.readAt(offset, length)
    if (offset < this.block.offset || offset + length > this.block.offset + this.block.bytes.length)
      this.block = { offset, bytes: this.readAt(offset, Math.max(length, PIECE_BYTES)) }
    return this.block.bytes.subarray(offset - this.block.offset, offset - this.block.offset + length)
  }

  lineAt(place: Place): SessionLine {
    return decodeLine(this.bytesAt(place))
  }

  close(): void {
    this.log?.close()
    closeSync(this.fd)
  }

  [Symbol.dispose](): void {
    this.close()
  }

  private take(line: Buffer | undefined, length: number, skipped: number): void {
    const place = { offset: this.lineOffset, length }
    this.lineOffset += length + skipped
    if (!this.isLineFeedDue) this.lineNumber++
    this.isLineFeedDue = false
    // A log's own lines are the ones that its user can look up.
    this.visit(line, place, this.log ? this.log.sourceLines[this.lineNumber - 2] || 1 : this.lineNumber)
  }

  /** Reads the header, and makes ready to read the lines after it. */
  private begin(): SessionHeader {
    this.position = 0
    this.lineNumber = 0
    this.isLineFeedDue = false
    this.splitter = new LineSplitter(MAX_LINE_BYTES, {
      line: (bytes, eol) => this.take(bytes, bytes.length, eol.length),
      oversize: (size) => this.take(undefined, 0, size + 1),
    })
    let start = this.readAt(0, 4096)
    if (isBlank(start) || start.lastIndexOf(0x0a) < start.indexOf('{')) start = this.readAt(0, MAX_HEADER_BYTES)
    while (this.position < start.length) {
      const feed = start.indexOf(0x0a, this.position)
      const line = start.subarray(this.position, feed === -1 ? undefined : feed)
      this.position = feed === -1 ? start.length : feed + 1
      this.lineOffset = this.position
      this.lineNumber++
      if (isBlank(line)) continue
      const header = decodeHeader(line, this.path)
      if (!isWholeJson(line)) {
        const isTooLong = feed === -1 && start.length === MAX_HEADER_BYTES
        const fault = isTooLong ? `over the limit of ${MAX_HEADER_BYTES / 2 ** 20} MiB` : 'damaged'
        throw new UserError(`${this.path}, line ${this.lineNumber}: the header is ${fault}.`)
      }
      const offset = line.byteOffset - start.byteOffset + line.indexOf('{')
      this.headerPlace = { offset, length: line.lastIndexOf('}') + 1 - line.indexOf('{') }
      return header
    }
    throw new UserError(`${this.path} is empty.`)
  }

  private get size(): number {
    return this.end ?? this.log?.size ?? fstatSync(this.fd).size
  }

  private readAt(offset: number, length: number): Buffer {
    if (this.log) return this.log.slice(offset, length)
    const buffer = Buffer.allocUnsafe(length)
    return buffer.subarray(0, readSync(this.fd, buffer, 0, length, offset))
  }
}

const isWholeLine = (line: Buffer): boolean => isBlank(line) || isWholeJson(line)

function openSession(path: string): number {
  let fd: number
  try {
    fd = openSync(path, 'r')
  } catch (error) {
    throw new UserError(
      codeOf(error) === 'ENOENT' ? `${path} does not exist.` : `Cannot read ${path}: ${messageOf(error)}`,
    )
  }
  if (fstatSync(fd).isFile()) return fd
  closeSync(fd)
  throw new UserError(`${path} is not a file. Give a session file (.jsonl).`)
}

export function readSessionHeader(path: string): SessionHeader {
  using reader = new SessionReader(path)
  return reader.header
}
