/** Makes a session of another tool's log: the official Inspector's JSON export, or plain JSON-RPC lines. */
import { open } from 'node:fs/promises'
import { basename } from 'node:path'
import { envelopesOf, idKey, kindOf } from '@shared/envelope'
import { UserError } from '@shared/errors'
import { type Frame, SESSION_FORMAT, type SessionHeader } from '@shared/frame'
import { compactJson } from '@shared/json/format'
import { elements, type JsonText, member, numberAt, stringAt } from '@shared/json/text'
import { encodeFrame } from '../log/encode'
import { newSessionPath } from '../log/start'
import { readTextFile } from '../text-file'
import { PRIVATE, writeWholeFile } from '../write-file'

export type FileKind = 'session' | 'inspector' | 'lines' | 'other'

/** Judged by the start of the file, whatever it is called. */
export async function kindOfFile(path: string): Promise<FileKind> {
  let start: string
  try {
    const file = await open(path)
    const { buffer, bytesRead } = await file.read().finally(() => file.close())
    start = buffer.toString('utf8', 0, bytesRead).trimStart()
  } catch {
    return 'other'
  }
  if (numberAt(start, 'wirescope') && (member(start, 'startedAt') ?? member(start, 'server'))) return 'session'
  if (start[0] === '[' && /"direction"\s*:/.test(start) && /"message"\s*:/.test(start)) return 'inspector'
  if (/^\[?\{.*"jsonrpc"\s*:/m.test(start) && !/^\{"t":/m.test(start)) return 'lines'
  return /\.jsonl$/i.test(path) ? 'session' : 'other'
}

/** The path of a session with this file's content: the file itself, or a converted copy in the data folder. */
export async function asSession(path: string): Promise<string> {
  const kind = await kindOfFile(path)
  if (kind === 'session' || kind === 'other') return path
  const text = await readTextFile(path)
  const frames = kind === 'inspector' ? inspectorFrames(text, path) : lineFrames(text)
  const origin = frames[0]?.t ?? 0
  const name = basename(path).replace(/\.\w+$/, '')
  const startedAt = new Date(kind === 'inspector' ? origin : Date.now()).toISOString()
  const header: SessionHeader = {
    wirescope: SESSION_FORMAT,
    startedAt,
    server: { name, transport: 'unknown' },
    kind: 'imported',
  }
  const target = newSessionPath(name)

  const lines = frames.flatMap((frame) => encodeFrame(frame.t - origin, frame))
  await writeWholeFile(target, Buffer.concat([Buffer.from(`${JSON.stringify(header)}\n`), ...lines]), PRIVATE)
  return target
}

const other = (side: Frame['from']): Frame['from'] => (side === 'client' ? 'server' : 'client')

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
    const answer = { t: t + (numberAt(entry, 'duration') ?? 0), from: other(from), bytes: bytesOf('response') }
    return [{ t, from, bytes: bytesOf('message') }, ...(answer.bytes[0] === 0x7b ? [answer] : [])]
  })
  return frames.sort((a, b) => a.t - b.t)
}

const SERVER_METHODS = /^(?:sampling|elicitation|roots)\/|^notifications\/(?!initialized|cancelled|roots\/)/

/** Plain lines do not say who spoke. A method tells, and an answer comes from the side that was asked. */
function lineFrames(text: string): Frame[] {
  const askers = new Map<string, Array<Frame['from']>>()
  return text
    .split(/\r?\n/)
    .filter((line) => line.trim() !== '')
    .map((line) => {
      const bytes = Buffer.from(line.trim())
      let from: Frame['from'] = 'server'
      for (const message of envelopesOf(bytes) ?? []) {
        const key = idKey(message.id ?? 'null')
        if (kindOf(message) === 'answer') from = other(askers.get(key)?.pop() ?? 'client')
        else if (message.method !== undefined) from = SERVER_METHODS.test(message.method) ? 'server' : 'client'
        if (kindOf(message) === 'request') askers.set(key, [...(askers.get(key) ?? []), from])
      }
      return { t: 0, from, bytes }
    })
}
