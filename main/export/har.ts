/** A session's HTTP exchanges in HAR 1.2, for browser tools and proxies. */
import { UserError } from '@shared/errors'
import type { HeaderList } from '@shared/frame'
import { textIn } from '@shared/json/bytes'
import { version } from '../../package.json'
import type { SessionLine } from '../session/decode'
import { readSessionHeader } from '../session/reader'

interface Hop {
  t: number
  method: string
  url: string
  headers: HeaderList
  body: string
  response?: { t: number; status: number; statusText: string; headers: HeaderList }
  content: string[]
  endT: number
}

const headerIn = (headers: HeaderList, wanted: string): string =>
  headers.find(([name]) => name.toLowerCase() === wanted)?.[1] ?? ''

function sseText(fields: Record<string, string | number | undefined>): string {
  const lines = Object.entries(fields).flatMap(([name, value]) =>
    value === undefined
      ? []
      : String(value)
          .split('\n')
          .map((line) => `${name}: ${line}\n`),
  )
  return `${lines.join('')}\n`
}

export function harOf(path: string, lines: SessionLine[]): string {
  const hops: Hop[] = []
  const current = new Map<number | undefined, Hop>()
  for (const line of lines) {
    if (line.kind !== 'frame' && line.kind !== 'event') continue
    const event = line.kind === 'event' ? line.event : undefined
    const http = line.kind === 'frame' ? line.http : event && 'http' in event ? event.http : undefined
    const hop = current.get(http)
    if (event?.event === 'http-request') {
      // A redirect sends the same body again.
      const next = { ...event, t: line.t, body: hop?.body ?? '', content: [], endT: line.t }
      hops.push(next)
      current.set(http, next)
    } else if (hop) {
      hop.endT = line.t
      if (event?.event === 'http-response') hop.response = { ...event, t: line.t }
      else if (event?.event === 'http-end') hop.content.push(event.text ?? '')
      else if (event?.event === 'sse')
        hop.content.push(
          sseText({ '': event.comment, event: event.name, id: event.id, retry: event.retry, data: event.data }),
        )
      else if (line.kind === 'frame' && line.from === 'client') hop.body = textIn(line.bytes)
      else if (line.kind === 'frame') {
        const isStream = headerIn(hop.response?.headers ?? [], 'content-type').includes('event-stream')
        hop.content.push(isStream ? sseText({ ...line.sse, data: textIn(line.bytes) }) : textIn(line.bytes))
      }
    }
  }
  if (hops.length === 0) throw new UserError('This session has no HTTP exchanges, so it cannot be a HAR file.')
  const startedAt = Date.parse(readSessionHeader(path).startedAt)
  const entries = hops.map((hop) => entryOf(hop, startedAt))
  return `${JSON.stringify({ log: { version: '1.2', creator: { name: 'Wirescope', version }, entries } }, null, 2)}\n`
}

function entryOf({ t, method, url, headers, body, content, endT, ...hop }: Hop, startedAt: number): object {
  const response = hop.response ?? { t: endT, status: 0, statusText: '', headers: [] }
  const named = (list: Iterable<[string, string]>): object[] => Array.from(list, ([name, value]) => ({ name, value }))
  const common = { httpVersion: 'HTTP/1.1', cookies: [], headersSize: -1 }
  const text = content.join('')
  return {
    startedDateTime: new Date(startedAt + t).toISOString(),
    time: endT - t,
    request: {
      ...common,
      method,
      url,
      headers: named(headers),
      queryString: named(URL.canParse(url) ? new URL(url).searchParams : []),
      postData: body === '' ? undefined : { mimeType: headerIn(headers, 'content-type'), text: body },
      bodySize: Buffer.byteLength(body),
    },
    response: {
      ...common,
      status: response.status,
      statusText: response.statusText,
      headers: named(response.headers),
      content: { size: Buffer.byteLength(text), mimeType: headerIn(response.headers, 'content-type'), text },
      redirectURL: headerIn(response.headers, 'location'),
      bodySize: -1,
    },
    cache: {},
    timings: { send: 0, wait: response.t - t, receive: endT - response.t },
  }
}
