import { isUtf8 } from 'node:buffer'
import { type Envelope, envelopesOf, kindOf, markedEnvelopesOf, readEnvelopes } from '@shared/envelope'
import { UserError } from '@shared/errors'
import { type Frame, type LineEnd, SESSION_FORMAT, type SessionEvent, type SessionHeader } from '@shared/frame'
import { CLOSE_OBJECT, INVALID, QUOTE, skipSpace, skipValue, stringIn, walkObject } from '@shared/json/bytes'
import { elements, member, numberAt, stringAt } from '@shared/json/text'
import { eventOf } from './events'

export interface FrameLine extends Frame {
  kind: 'frame'
  /** Undefined when the frame is not JSON. */
  envelopes: Envelope[] | undefined
  isText: boolean
}

export type SessionLine =
  | FrameLine
  | { kind: 'event'; t: number; event: SessionEvent; bytes: Uint8Array }
  | { kind: 'damaged'; reason: string; bytes: Uint8Array }
  /** A blank line, or an event that a later version wrote. */
  | { kind: 'nothing' }

/** The number of the HTTP exchange that a line belongs to. */
export function httpNumberOf(line: SessionLine): number | undefined {
  if (line.kind === 'frame') return line.http
  return line.kind === 'event' && 'http' in line.event ? line.event.http : undefined
}

/** Where a line's JSON begins, after any byte order mark and whitespace. */
const startOf = (line: Buffer): number => skipSpace(line, line[0] === 0xef && line[1] === 0xbb ? 3 : 0)

export const isBlank = (line: Buffer): boolean => startOf(line) >= line.length

export function redactionIn(header: string): SessionHeader['redaction'] {
  const redaction = member(header, 'redaction')
  const paths = elements(member(redaction, 'paths')).flatMap((path) => stringAt(path) ?? [])
  return redaction === undefined ? undefined : { tokens: member(redaction, 'tokens') !== 'false', paths }
}

/** Reads a session's first line, or says why the file is not a session that can be opened. */
export function decodeHeader(line: Buffer, path: string): SessionHeader {
  const start = startOf(line)
  const text = line.toString('utf8', start)
  const format = numberAt(text, 'wirescope')
  if (format !== undefined && format > SESSION_FORMAT) {
    throw new UserError(`${path} was made by a newer Wirescope (session format ${format}). Upgrade to open it.`)
  }
  if (format !== SESSION_FORMAT || member(text, 'servers') !== undefined) {
    const hint = isUtf8(line) && !line.includes(0) ? 'line 1 should begin {"wirescope":1' : 'it is not UTF-8 text'
    throw new UserError(`${path} is not a Wirescope session: ${hint}.`)
  }
  const server = member(text, 'server')
  const args = member(server, 'args')
  const startedAt = stringAt(text, 'startedAt') ?? ''
  return {
    wirescope: format,
    startedAt: Number.isNaN(Date.parse(startedAt)) ? new Date(0).toISOString() : startedAt,
    server: {
      name: stringAt(server, 'name') ?? 'unnamed',
      transport: stringAt(server, 'transport') ?? 'unknown',
      command: stringAt(server, 'command'),
      args: args === undefined ? undefined : elements(args).map((arg) => stringAt(arg) ?? arg),
      cwd: stringAt(server, 'cwd'),
      url: stringAt(server, 'url'),
    },
    kind: stringAt(text, 'kind'),
    host: stringAt(text, 'host'),
    replayOf: stringAt(text, 'replayOf'),
    redaction: redactionIn(text),
    pid: numberAt(text, 'pid'),
  }
}

export function isWholeJson(line: Buffer): boolean {
  const end = skipValue(line, startOf(line))
  return end !== INVALID && skipSpace(line, end) === line.length
}

const NO_BYTES = new Uint8Array()

const TIME_KEY = Buffer.from('{"t":')
const FROM = { server: Buffer.from(',"from":"server","msg":'), client: Buffer.from(',"from":"client","msg":') }
/** Up to this many digits make an exact integer, so one division gives what `Number` would. */
const EXACT_DIGITS = 15

function holdsAt(line: Buffer, start: number, bytes: Buffer): boolean {
  for (let at = 0; at < bytes.length; at++) if (line[start + at] !== bytes[at]) return false
  return true
}

/** Nearly every line is just a time, a sender and a message, and reading those here opens a session much sooner. */
function decodePlain(line: Buffer): FrameLine | undefined {
  if (!holdsAt(line, 0, TIME_KEY)) return undefined
  const timeEnd = skipValue(line, TIME_KEY.length)
  if (timeEnd === INVALID || timeEnd > TIME_KEY.length + EXACT_DIGITS) return undefined
  let digits = 0
  let divisor = 1
  for (let at = TIME_KEY.length; at < timeEnd; at++) {
    const digit = line[at]! - 0x30
    if (line[at] === 0x2e) divisor = 10 ** (timeEnd - at - 1)
    else if (digit >= 0 && digit <= 9) digits = digits * 10 + digit
    else return undefined
  }
  const from = holdsAt(line, timeEnd, FROM.server) ? 'server' : holdsAt(line, timeEnd, FROM.client) && 'client'
  if (!from) return undefined
  const start = timeEnd + FROM[from].length
  const envelopes: Envelope[] = []
  const end = readEnvelopes(line, start, envelopes)
  if (end !== line.length - 1 || line[end] !== CLOSE_OBJECT || !isUtf8(line)) return undefined
  return { kind: 'frame', t: digits / divisor, from, bytes: line.subarray(start, end), envelopes, isText: true }
}

/** Reads any line but the first. It never throws. */
export const decodeLine = (line: Buffer): SessionLine => decodePlain(line) ?? decodeAny(line)

function decodeAny(line: Buffer): SessionLine {
  const start = startOf(line)
  if (start >= line.length) return { kind: 'nothing' }
  const frame: FrameLine = {
    kind: 'frame',
    t: NaN,
    from: 'server',
    bytes: NO_BYTES,
    envelopes: undefined,
    isText: true,
  }
  let from: string | undefined
  let isEvent = false

  const end = walkObject(line, start, (key, at) => {
    const valueEnd = key === 'msg' ? readEnvelopes(line, at, (frame.envelopes = [])) : skipValue(line, at)
    if (valueEnd === INVALID) return INVALID
    if (key === 'msg') frame.bytes = line.subarray(at, valueEnd)
    else if (key === 't') frame.t = Number(line.toString('latin1', at, valueEnd))
    else if (key === 'from' && line[at] === QUOTE) from = stringIn(line, at, valueEnd)
    else if (key === 'event') isEvent = true
    else readRareKey(frame, key, line.toString('utf8', at, valueEnd))
    return valueEnd
  })

  const damaged = (reason: string): SessionLine => ({ kind: 'damaged', reason, bytes: line })
  if (end === INVALID || skipSpace(line, end) !== line.length) return damaged('it is not a whole JSON object')
  if (!isUtf8(line)) return damaged('it is not UTF-8')
  if (!Number.isFinite(frame.t)) return damaged('it has no time')
  if (isEvent) {
    const event = eventOf(line.toString('utf8', start))
    return event ? { kind: 'event', t: frame.t, event, bytes: line.subarray(start) } : { kind: 'nothing' }
  }
  if (from !== 'client' && from !== 'server' && from !== 'stderr') return damaged('it has no known sender')
  if (frame.bytes === NO_BYTES) return damaged('it has no payload')
  frame.from = from
  if (frame.cut !== undefined) frame.envelopes = envelopesOfCut(frame.cut, frame.bytes)
  else if (from === 'stderr') frame.envelopes = undefined
  else frame.envelopes ??= envelopesOf(frame.bytes) ?? markedEnvelopesOf(frame.bytes)
  return frame
}

/** A message that was cut short is paired by its outline and shown as it is. It has no body to read. */
function envelopesOfCut(outline: string, bytes: Uint8Array): Envelope[] | undefined {
  const [known] = envelopesOf(Buffer.from(outline)) ?? []
  if (!known || kindOf(known) === 'other') return undefined
  return [{ ...known, bytes, start: 0, end: bytes.length, bodyStart: 0, bodyEnd: 0, hasVersion: true }]
}

function readRareKey(frame: FrameLine, key: string, value: string): void {
  const text = stringAt(value)
  if (key === 'text' && text !== undefined) frame.bytes = Buffer.from(text)
  else if (key === 'base64' && text !== undefined) {
    frame.bytes = Buffer.from(text, 'base64')
    frame.isText = isUtf8(frame.bytes)
  } else if (key === 'eol' && (text === '' || text === '\r\n')) frame.eol = text satisfies LineEnd
  else if (key === 'cut') frame.cut = text
  else if (key === 'http') frame.http = numberAt(value)
  else if (key === 'sse') frame.sse = { event: stringAt(value, 'event'), id: stringAt(value, 'id') }
  else if (key === 'redacted' || key === 'edited') frame[key] = value === 'true'
}
