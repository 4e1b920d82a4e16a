/** Reads, as a session, another tool's log: the official Inspector's JSON export, or plain JSON-RPC lines. */
import { statSync } from 'node:fs'
import { basename } from 'node:path'
import { envelopesOf, kindOf } from '@shared/envelope'
import { UserError } from '@shared/errors'
import { type Frame, SESSION_FORMAT, type SessionHeader } from '@shared/frame'
import { otherSide, type Side } from '@shared/intercept'
import { compactJson } from '@shared/json/format'
import { elements, type JsonText, member, numberAt, stringAt } from '@shared/json/text'
import { CallTracker } from '../protocol/call-tracker'
import { readTextFileSync } from '../util/text-file'
import { encodeFrame } from './encode'
import { startOfFile } from './file-ends'

export type FileKind = 'session' | 'inspector' | 'lines' | 'other'

/** Judged by the start of the file, whatever it is called. */
export function kindOfFile(path: string): FileKind {
  let start: string
  try {
    start = startOfFile(path).toString().trimStart()
  } catch {
    return 'other'
  }
  if (numberAt(start, 'wirescope') && (member(start, 'startedAt') ?? member(start, 'server'))) return 'session'
  if (start[0] === '[' && /"direction"\s*:/.test(start) && /"message"\s*:/.test(start)) return 'inspector'
  if (/^\[?\{.*"jsonrpc"\s*:/m.test(start) && !/^\{"t":/m.test(start)) return 'lines'
  return /\.jsonl$/i.test(path) ? 'session' : 'other'
}

/** The lines of a session that holds what a foreign log holds. Nothing is written. */
export function convertLog(path: string, kind: 'inspector' | 'lines'): Buffer {
  const text = readTextFileSync(path)
  const frames = kind === 'inspector' ? inspectorFrames(text, path) : lineFrames(text)
  const origin = frames[0]?.t ?? 0
  const header: SessionHeader = {
    wirescope: SESSION_FORMAT,
    startedAt: new Date(kind === 'inspector' ? origin : statSync(path).mtimeMs).toISOString(),
    server: { name: basename(path).replace(/\.\w+$/, ''), transport: 'unknown' },
    kind: 'imported',
  }
  const lines = frames.flatMap((frame) => (frame.bytes.length > 0 ? encodeFrame(frame.t - origin, frame) : NEWLINE))
  return Buffer.concat([Buffer.from(`${JSON.stringify(header)}\n`), ...lines])
}

const NEWLINE = Buffer.from('\n')

function inspectorFrames(text: JsonText, path: string): Frame[] {
  if (!envelopesOf(Buffer.from(text)))
    throw new UserError(`${path} looks like an Inspector export, but is not whole JSON.`)
  const timeOf = (entry: JsonText): number =>
    numberAt(entry, 'timestamp') ?? (Date.parse(stringAt(entry, 'timestamp') ?? '') || 0)
  const entries = elements(text).filter((entry) => member(entry, 'message') !== undefined)
  if (timeOf(entries[0] ?? '') > timeOf(entries.at(-1) ?? '')) entries.reverse()
  const frames = entries.flatMap((entry): Frame[] => {
    const t = timeOf(entry)
    const stated = stringAt(entry, 'origin') ?? (stringAt(entry, 'direction') === 'request' ? 'client' : 'server')
    const from = stated === 'client' ? 'client' : 'server'
    const bytesOf = (key: string): Buffer => Buffer.from(compactJson(member(entry, key) ?? ''))
    const answer = { t: t + (numberAt(entry, 'duration') ?? 0), from: otherSide(from), bytes: bytesOf('response') }
    return [{ t, from, bytes: bytesOf('message') }, ...(answer.bytes[0] === 0x7b ? [answer] : [])]
  })
  return frames.sort((a, b) => a.t - b.t)
}

const SERVER_METHODS = /^(?:sampling|elicitation|roots)\/|^notifications\/(?!initialized|cancelled|roots\/)/

/** Plain lines do not say who spoke. A method tells, and an answer comes from the side that was asked. */
function lineFrames(text: string): Frame[] {
  const calls = new CallTracker()
  const askedAt = (side: Side, id = 'null'): number => calls.awaiting(side, id)?.sent.order ?? 0
  return text.split(/\r?\n/).map((line) => {
    const frame: Frame = { t: 0, from: 'server', bytes: Buffer.from(line.trim()) }
    for (const message of envelopesOf(frame.bytes) ?? []) {
      const { id, method } = message
      if (kindOf(message) === 'answer') frame.from = askedAt('server', id) > askedAt('client', id) ? 'client' : 'server'
      else if (method !== undefined) frame.from = SERVER_METHODS.test(method) ? 'server' : 'client'
      calls.message(frame, message)
    }
    return frame
  })
}
