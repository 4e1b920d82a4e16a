/** Reads another tool's log as a session. Nothing is written: the session's lines are held in memory. */
import { existsSync, statSync } from 'node:fs'
import { createRequire } from 'node:module'
import { basename } from 'node:path'
import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js'
import { messageOf, type SyntaxFault, UserError } from '@shared/errors'
import { type JsonText, member, numberAt } from '@shared/json/text'
import { installedPath } from '../util/paths'
import { readTextFileSync } from '../util/text-file'
import { isWholeJson } from './decode'
import { startOfFile } from './file-ends'
import { type DocumentFormat, lineFinder, type LineFormat, type LineReader, type LogFormat } from '../logs/format'
import { formatOf, isReadmeWithConfig } from '../logs/formats'
import { LogLines } from '../logs/log-lines'
import { LogSink } from '../logs/sink'
import { encodeEvent, encodeFrame } from './encode'
import { addressOf, fileOf, splitAddress } from './log-address'

/** The parser takes about fifty times a file's size in memory. */
const MAX_YAML_BYTES = 8 * 1024 * 1024
/** A host writes the lines about one event within this time. */
const BURST_MS = 300

function startOf(path: string): string {
  try {
    return legacyHookDecode(startOfFile(path)).trimStart()
  } catch {
    return ''
  }
}

/** Judged by the start of the file, whatever it is called. */
export function recognise(address: string): LogFormat | 'session' | 'other' {
  const path = fileOf(address)
  const start = startOf(path)
  if (numberAt(start, 'wirescope') && (member(start, 'startedAt') ?? member(start, 'server'))) return 'session'
  if (start === '' && !existsSync(path)) return 'other'
  return formatOf(start, basename(path)) ?? (/\.jsonl$/i.test(path) ? 'session' : 'other')
}

export function kindOfFile(path: string): 'session' | 'log' | 'other' {
  const found = recognise(path)
  if (typeof found === 'string') return found
  return isReadmeWithConfig(startOf(path), basename(path)) ? 'other' : 'log'
}

/** The servers that a log's lines name, in the order in which they first appear. */
function serversIn(path: string, format: LogFormat): string[] {
  if ('read' in format || !format.serverIn) return []
  const servers = new Set<string | undefined>()
  const lines = new LogLines(path)
  try {
    while (lines.readOn((line) => servers.add(format.serverIn?.(line))));
  } finally {
    lines.close()
  }
  return [...servers].filter((server) => server !== undefined)
}

/** The address of each server's session in a log that several share. Any other file is one session. */
export function sessionsIn(address: string): string[] {
  const format = recognise(address)
  const servers = typeof format === 'string' || fileOf(address) !== address ? [] : serversIn(address, format)
  return servers.length > 1 ? servers.map((server) => addressOf(address, server)) : [address]
}

export function requireReplaceable(path: string): void {
  const format = recognise(path)
  if (typeof format !== 'string' && !format.isReplaceable)
    throw new UserError(`${path} is ${format.title}, which is never changed. Export it as a session first.`)
}

export class ForeignLog {
  /** How many bytes of session there are so far. */
  size = 0
  private bytes = Buffer.alloc(0)
  /** For each line of the session after its header, the line of the log that it came from. */
  readonly sourceLines: number[] = []
  private readonly pieces: Uint8Array[] = []
  private readonly session: LogSink
  private readonly followed: { lines: LogLines; reader: LineReader; format: LineFormat } | undefined
  private hasReachedEnd = false
  /** When lines last came, since the file was first read to its end. */
  private readAt = 0
  /** Says which servers are left out, when the file has several and none was chosen. */
  readonly omission: string | undefined

  constructor(address: string, format: LogFormat) {
    const { path, server: chosen } = splitAddress(address)
    const servers = serversIn(path, format)
    if (chosen !== undefined && !servers.includes(chosen))
      throw new UserError(
        `${path} has no server "${chosen}". It has: ${servers.join(', ') || 'only one, so leave out the #'}.`,
      )
    const server = chosen ?? servers[0]
    if (chosen === undefined && servers.length > 1)
      this.omission = `This log has ${servers.length} servers, and only ${server} was read. To choose one, give ${servers.map((name) => addressOf(basename(path), name)).join(' or ')}.`
    const session = new LogSink(statSync(path).mtimeMs, (t, written, line) => {
      this.pieces.push(...('event' in written ? [encodeEvent(t, written)] : encodeFrame(t, written)))
      this.sourceLines.push(line)
    })
    this.session = session
    if ('read' in format) readDocument(path, format, session)
    else {
      this.followed = { lines: new LogLines(path), reader: format.reader(session, { path, servers, server }), format }
      // The header needs the server's name and the first time, and a reader holds back its last entry until the end.
      while (this.readLines() && (this.pieces.length === 0 || this.progress === 1));
    }
    const header = session.header(basename(path).replace(/^mcp-server-|\.\w+$/g, ''))
    this.append([Buffer.from(`${JSON.stringify(header)}\n`), ...this.pieces.splice(0)])
  }

  get isFollowed(): boolean {
    return this.followed !== undefined
  }

  /** The share of the log that has been converted, from 0 to 1. */
  get progress(): number {
    return this.followed?.lines.progress ?? 1
  }

  /** Converts more of a log that is followed, until there is more of the session or no more of the log. */
  readOn(): void {
    const before = this.size
    for (let hasMore = true; hasMore && this.size === before;) {
      hasMore = this.readLines()
      this.append(this.pieces.splice(0))
    }
  }

  slice(offset: number, length: number): Buffer {
    return this.bytes.subarray(offset, Math.min(offset + length, this.size))
  }

  close(): void {
    this.followed?.lines.close()
  }

  private readLines(): boolean {
    if (!this.followed) return false
    const { session } = this
    const { lines, reader, format } = this.followed
    const hasRead = lines.readOn((text) => {
      session.line = lines.number
      reader.line(text)
    })
    if (hasRead) {
      if (this.hasReachedEnd) this.readAt = Date.now()
      return true
    }
    reader.pause?.(Date.now() - this.readAt > BURST_MS)
    if (!this.hasReachedEnd && !session.hasMessages && format.ifSilent) session.note(format.ifSilent)
    this.hasReachedEnd = true
    if (!lines.startOver()) return false
    session.note('The log was begun anew.')
    return true
  }

  private append(pieces: Uint8Array[]): void {
    const size = pieces.reduce((sum, { length }) => sum + length, this.size)
    if (size > this.bytes.length)
      this.bytes = Buffer.concat([this.bytes.subarray(0, this.size)], Math.max(size, this.bytes.length * 2))
    for (const piece of pieces) {
      this.bytes.set(piece, this.size)
      this.size += piece.length
    }
  }
}

function readDocument(path: string, format: DocumentFormat, session: LogSink): void {
  const source = readTextFileSync(path)
  try {
    const text = /^\s*[[{]/.test(source) ? source : jsonOfYaml(source)
    if (!isWholeJson(Buffer.from(text))) throw new UserError(`is not whole JSON${placeOfFault(text)}.`)
    format.read(text, session, lineFinder(text))
  } catch (error) {
    if (!(error instanceof UserError)) throw error
    throw new UserError(`${path} looks like ${format.title}, but ${error.message}`)
  }
}

function placeOfFault(text: string): string {
  try {
    JSON.parse(text)
  } catch (error) {
    const position = /at position (\d+)/.exec(messageOf(error))?.[1]
    if (position) return `: see line ${text.slice(0, Number(position)).split('\n').length}`
  }
  return ''
}

function jsonOfYaml(source: string): JsonText {
  if (source.length > MAX_YAML_BYTES)
    throw new UserError(`is over the limit of ${MAX_YAML_BYTES / 2 ** 20} MiB for a YAML cassette.`)
  const yaml = createRequire(import.meta.url)(installedPath('out/main/yaml.cjs')) as typeof import('../logs/yaml')
  try {
    return yaml.jsonOfYaml(source)
  } catch (error) {
    const { line } = error as Partial<SyntaxFault>
    throw new UserError(`cannot be read as YAML${line ? ` at line ${line}` : ''}: ${messageOf(error)}`)
  }
}
