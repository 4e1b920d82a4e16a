import { APP_NOTES, describeAppNote } from '@shared/apps'
import { commandLine } from '@shared/command-line'
import { countOf, formatNumber } from '@shared/format'
import { type AbandonReason, type HeaderList, QUIRKS, type SessionEvent } from '@shared/frame'
import type { JsonText } from '@shared/json/text'

const REASONS: AbandonReason[] = ['cancelled', 'timeout', 'closed', 'undelivered', 'refused']

const asText = (value: unknown): string | undefined => (typeof value === 'string' ? value : undefined)
const asNumber = (value: unknown): number | undefined => (typeof value === 'number' ? value : undefined)
const asList = (value: unknown): unknown[] => (Array.isArray(value) ? value : [])
const texts = (list: unknown): string[] =>
  asList(list).map((item) => asText(item) ?? (typeof item === 'object' ? '' : `${item as number | boolean}`))

/** Reads an event line, which is a whole JSON object. Files come from anywhere, so each field is made the type it should be. */
export function eventOf(line: JsonText): SessionEvent | undefined {
  // What must stay exact in an event is held in a string.
  const fields = JSON.parse(line) as Record<string, unknown>
  const maybe = (key: string): string | undefined => asText(fields[key])
  const text = (key: string): string => maybe(key) ?? ''
  const number = (key: string): number => asNumber(fields[key]) ?? 0
  const headers = (): HeaderList =>
    asList(fields.headers)
      .map(texts)
      .map(([name = '', value = '']) => [name, value])
  const http = number('http')

  const event = maybe('event')
  switch (event) {
    case 'spawn': {
      const env = Object.fromEntries(
        Object.entries(fields.env ?? {}).map(([name, value]) => [name, asText(value) ?? '']),
      )
      const args = texts(fields.args)
      return { event, pid: number('pid'), command: text('command'), args, cwd: text('cwd'), env }
    }
    case 'exit':
      return { event, code: asNumber(fields.code) ?? null, signal: maybe('signal') }
    case 'http-request':
      return { event, http, method: text('method'), url: text('url'), proxy: maybe('proxy'), headers: headers() }
    case 'http-response':
      return { event, http, status: number('status'), statusText: text('statusText'), headers: headers() }
    case 'http-end':
      return { event, http, error: maybe('error'), text: maybe('text'), base64: maybe('base64') }
    case 'sse': {
      const retry = asNumber(fields.retry)
      return {
        event,
        http,
        name: maybe('name'),
        id: maybe('id'),
        data: maybe('data'),
        comment: maybe('comment'),
        retry,
      }
    }
    case 'abandoned': {
      const reason = REASONS.find((known) => known === maybe('reason')) ?? 'closed'
      return { event, id: text('id'), reason, message: text('message') }
    }
    case 'oversize':
      return {
        event,
        from: maybe('from') === 'stderr' ? 'stderr' : 'server',
        bytes: number('bytes'),
        limit: number('limit'),
      }
    case 'unsent':
      return { event, method: text('method'), params: maybe('params'), reason: text('reason') }
    case 'aside':
      return { event, id: text('id'), reason: text('reason') }
    case 'oauth': {
      const [request, response, error] = ['request', 'response', 'error'].map(maybe)
      return { event, step: text('step'), request, status: asNumber(fields.status), response, error }
    }
    case 'withheld': {
      const from = maybe('from') === 'client' ? 'client' : 'server'
      return {
        event,
        from,
        reason: text('reason'),
        // The first release wrote no such key, and always began the reason with one of these words.
        isReplaced:
          'isReplaced' in fields ? fields.isReplaced === true : /^(?:changed|replaced|edited) /.test(text('reason')),
        answeredId: maybe('answeredId'),
        text: maybe('text'),
        base64: maybe('base64'),
      }
    }
    case 'app': {
      const from = maybe('from') === 'client' ? 'client' : 'server'
      return { event, app: text('app'), from, text: text('text'), edited: fields.edited === true || undefined }
    }
    case 'app-note': {
      const kind = APP_NOTES.find((known) => known === maybe('kind')) ?? 'console'
      return { event, app: text('app'), kind, message: text('message'), entry: maybe('entry') }
    }
    case 'hop':
      return { event, id: text('id'), call: text('call') }
    case 'probe':
      return { event, rule: text('rule'), subject: text('subject'), id: text('id'), message: text('message') }
    case 'seen-before':
      return { event, tool: text('tool'), definition: text('definition') }
    case 'delayed':
      return { event, id: maybe('id') }
    case 'gap':
      return { event, lines: number('lines') }
    case 'note':
      return { event, message: text('message'), quirk: QUIRKS.find((known) => known === maybe('quirk')) }
    case 'close':
      return { event, error: maybe('error') }
    default:
      return undefined
  }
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
      return Object.entries({
        event: event.name,
        id: event.id,
        data: event.data,
        retry: event.retry,
        '': event.comment,
      })
        .flatMap(([field, value]) => (value === undefined ? [] : `${field}: ${value}`))
        .join('  ')
    case 'oversize':
      return `Refused a frame of at least ${formatNumber(event.bytes)} bytes: the limit is ${event.limit / 2 ** 20} MiB.`
    case 'gap':
      return `${countOf(event.lines, 'line')} could not be recorded here, because the file could not be written.`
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
    case 'probe':
    case 'abandoned':
    case 'note':
      return event.message
    case 'close':
      return event.error ?? 'disconnected'
  }
}
