import { APP_NOTES, describeAppNote } from '@shared/apps'
import { commandLine } from '@shared/command-line'
import { countOf, formatNumber } from '@shared/format'
import { type AbandonReason, type HeaderList, QUIRKS, type SessionEvent } from '@shared/frame'
import type { JsonText } from '@shared/json/text'

const REASONS: AbandonReason[] = ['cancelled', 'timeout', 'closed', 'undelivered', 'refused']

type Read<Value> = (value: unknown) => Value

const maybeText: Read<string | undefined> = (value) => (typeof value === 'string' ? value : undefined)
const maybeNumber: Read<number | undefined> = (value) => (typeof value === 'number' ? value : undefined)
const text: Read<string> = (value) => maybeText(value) ?? ''
const number: Read<number> = (value) => maybeNumber(value) ?? 0
const list: Read<unknown[]> = (value) => (Array.isArray(value) ? value : [])
const texts: Read<string[]> = (value) =>
  list(value).map((item) => (typeof item === 'object' ? '' : `${item as string}`))
const headers: Read<HeaderList> = (value) =>
  list(value)
    .map(texts)
    .map(([name = '', content = '']) => [name, content])
const env: Read<Record<string, string>> = (value) =>
  Object.fromEntries(Object.entries(value ?? {}).map(([name, content]) => [name, text(content)]))
const side: Read<'client' | 'server'> = (value) => (value === 'client' ? 'client' : 'server')
const body = { text: maybeText, base64: maybeText }

/** How to read each field of each event. Files come from anywhere, so a field is made the type that it should have. */
const FIELDS: { [Event in SessionEvent as Event['event']]: { [Key in keyof Omit<Event, 'event'>]: Read<Event[Key]> } } =
  {
    spawn: { pid: number, command: text, args: texts, cwd: text, env },
    exit: { code: (value) => maybeNumber(value) ?? null, signal: maybeText },
    'http-request': { http: number, method: text, url: text, proxy: maybeText, headers },
    'http-response': { http: number, status: number, statusText: text, headers },
    'http-end': { http: number, error: maybeText, ...body },
    sse: { http: number, name: maybeText, id: maybeText, data: maybeText, comment: maybeText, retry: maybeNumber },
    abandoned: { id: text, reason: (value) => REASONS.find((known) => known === value) ?? 'closed', message: text },
    oversize: { from: (value) => (value === 'stderr' ? value : side(value)), bytes: number, limit: number },
    unsent: { method: text, params: maybeText, reason: text },
    aside: { id: text, reason: text },
    oauth: { step: text, request: maybeText, status: maybeNumber, response: maybeText, error: maybeText },
    withheld: { from: side, reason: text, isReplaced: (value) => value === true, answeredId: maybeText, ...body },
    app: { app: text, from: side, text, edited: (value) => value === true || undefined },
    'app-note': {
      app: text,
      kind: (value) => APP_NOTES.find((known) => known === value) ?? 'console',
      message: text,
      entry: maybeText,
    },
    hop: { id: text, call: text },
    probe: { rule: text, subject: text, id: text, message: text },
    'seen-before': { tool: text, definition: text },
    delayed: { id: maybeText },
    gap: { lines: number },
    note: {
      message: text,
      quirk: (value) => QUIRKS.find((known) => known === value),
      meaning: (value) => (value === 'error' || value === 'connected' ? value : undefined),
    },
    files: { present: texts, absent: texts },
    ports: { ports: (value) => list(value).map(number) },
    experiment: { name: text, worked: (value) => value === true, message: text },
    close: { error: maybeText },
  }

/** Reads an event line, which is a whole JSON object. Undefined for an event that a later version wrote. */
export function eventOf(line: JsonText): SessionEvent | undefined {
  // What must stay exact in an event is held in a string.
  const given = JSON.parse(line) as Record<string, unknown>
  const name = text(given.event)
  if (!Object.hasOwn(FIELDS, name)) return undefined
  // The first release wrote no such key, and always began the reason with one of these words.
  if (name === 'withheld') given.isReplaced ??= /^(?:changed|replaced|edited) /.test(text(given.reason))
  const readers = FIELDS[name as SessionEvent['event']] as Record<string, Read<unknown>>
  const event: Record<string, unknown> = { event: name }
  for (const key in readers) event[key] = readers[key]!(given[key])
  return event as SessionEvent
}

/** The fields that an event of a stream has, as they are written on the wire. */
export function sseLines(fields: Record<string, string | number | undefined>): string[] {
  const present = Object.entries(fields).filter(([, value]) => value !== undefined)
  return present.flatMap(([name, value]) => Array.from(String(value).split('\n'), (line) => `${name}: ${line}`))
}

export function describeEvent(event: SessionEvent): string {
  switch (event.event) {
    case 'spawn':
      return `started, pid ${event.pid}: ${commandLine([event.command, ...event.args])}`
    case 'exit':
      return event.signal ? `ended by ${event.signal}` : `exited with code ${event.code}`
    case 'http-request':
      return `${event.method} ${event.url}${event.proxy ? `, through ${event.proxy}` : ''}`
    case 'http-response':
      return `${event.status} ${event.statusText}`.trim()
    case 'http-end':
      return event.error ?? 'ended'
    case 'sse':
      return sseLines({
        event: event.name,
        id: event.id,
        data: event.data,
        retry: event.retry,
        '': event.comment,
      }).join('  ')
    case 'oversize':
      return `Refused a frame of at least ${formatNumber(event.bytes)} bytes: the limit is ${event.limit / 2 ** 20} MiB.`
    case 'gap':
      return `${countOf(event.lines, 'line')} could not be recorded or read here.`
    case 'unsent':
      return `${event.method} was not sent: ${event.reason}`
    case 'oauth':
      return [`${event.step}${event.status ? `: ${event.status}` : ''}`, event.error, event.request, event.response]
        .filter(Boolean)
        .join('\n\n')
    case 'withheld':
      return `${event.reason}: ${event.text ?? event.base64}`
    case 'app':
      return event.text
    case 'app-note':
      return describeAppNote(event)
    case 'aside':
      return event.reason
    case 'delayed':
      return 'A breakpoint made a frame wait.'
    case 'hop':
      return `a hop of the call ${event.call}`
    case 'seen-before':
      return `${event.tool} has changed`
    case 'files':
      return `Found: ${event.present.join(', ') || 'nothing'}. Not found: ${event.absent.join(', ') || 'nothing'}.`
    case 'ports':
      return `Listening on port ${event.ports.join(', ')}.`
    case 'experiment':
    case 'probe':
    case 'abandoned':
    case 'note':
      return event.message
    case 'close':
      return event.error ?? 'disconnected'
  }
}
