import { isUtf8 } from 'node:buffer'
import { type Envelope, envelopesOf, readEnvelopes } from '@shared/envelope'
import { UserError } from '@shared/errors'
import {
  type Frame,
  type LineEnd,
  type Sender,
  SESSION_FORMAT,
  type SessionEvent,
  type SessionHeader,
} from '@shared/frame'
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

const startOf = (line: Buffer): number => skipSpace(line, line[0] === 0xef && line[1] === 0xbb ? 3 : 0)

export const isBlank = (line: Buffer): boolean => startOf(line) >= line.length

/** Reads a session's first line, or says why the file is no session that we can open. */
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
  }
}

export function isWholeJson(line: Buffer): boolean {
  const end = skipValue(line, startOf(line))
  return end !== INVALID && skipSpace(line, end) === line.length
}

const NO_BYTES = new Uint8Array()

/** The start of the last line that held nothing but a time, a sender and a message. The frames of one read share it. */
let plain: { start: Buffer; t: number; from: Sender } | undefined

function decodeLikeTheLast(line: Buffer): FrameLine | undefined {
  if (!plain || line.length <= plain.start.length) return undefined
  const { start, t, from } = plain
  for (let at = 0; at < start.length; at++) if (line[at] !== start[at]) return undefined
  const envelopes: Envelope[] = []
  const end = readEnvelopes(line, start.length, envelopes)
  if (end !== line.length - 1 || line[end] !== CLOSE_OBJECT || !isUtf8(line)) return undefined
  return { kind: 'frame', t, from, bytes: line.subarray(start.length, end), envelopes, isText: true }
}

/** Reads any line but the first. It never throws. */
export const decodeLine = (line: Buffer): SessionLine => decodeLikeTheLast(line) ?? decodeAfresh(line)

function decodeAfresh(line: Buffer): SessionLine {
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
  let keys = 0
  let messageAt = 0

  const end = walkObject(line, start, (key, at) => {
    const valueEnd = key === 'msg' ? readEnvelopes(line, at, (frame.envelopes = [])) : skipValue(line, at)
    if (valueEnd === INVALID) return INVALID
    keys++
    messageAt = key === 'msg' ? at : 0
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
  if (keys === 3 && messageAt > 0 && from !== 'stderr')
    plain = { start: Buffer.from(line.subarray(0, messageAt)), t: frame.t, from }
  frame.envelopes = from === 'stderr' ? undefined : (frame.envelopes ?? envelopesOf(frame.bytes))
  return frame
}

function readRareKey(frame: FrameLine, key: string, value: string): void {
  const text = stringAt(value)
  if (key === 'text' && text !== undefined) frame.bytes = Buffer.from(text)
  else if (key === 'base64' && text !== undefined) {
    frame.bytes = Buffer.from(text, 'base64')
    frame.isText = isUtf8(frame.bytes)
  } else if (key === 'eol' && (text === '' || text === '\r\n')) frame.eol = text satisfies LineEnd
  else if (key === 'http') frame.http = numberAt(value)
  else if (key === 'sse') frame.sse = { event: stringAt(value, 'event'), id: stringAt(value, 'id') }
  else if (key === 'redacted' || key === 'edited') frame[key] = value === 'true'
}
