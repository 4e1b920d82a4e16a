/** A session's HTTP exchanges in HAR 1.2, for browser tools and proxies. */
import { UserError } from '@shared/errors'
import { textIn } from '@shared/json/bytes'
import { quote } from '@shared/json/text'
import { version } from '../../package.json'
import { headerIn } from '../logs/http-exchange'
import { type CopyOptions, redactedFrame, redactedLine } from '../redact/redacted-copy'
import type { Redactor } from '../redact/redactor'
import { studySession } from '../redact/study'
import { decodeLine, httpNumberOf, type SessionLine } from '../session/decode'
import { sseLines } from '../session/events'
import type { Place, SessionReader } from '../session/reader'
import { bufferOf } from '../util/bytes'
import { betweenBlocks, partOf } from '../util/watch'

const BLOCK_LENGTH = 256 * 1024
/** A frame that a breakpoint delayed is recorded after its exchange has ended, so the latest hops are not yet written. */
const HELD_HOPS = 10_000
/** The members that every request and response has. */
const COMMON = '"httpVersion":"HTTP/1.1","cookies":[],"headersSize":-1'

/** One request and its response. Exchanges overlap in the file, and a stream may last for all of it. */
interface Hop {
  http: number
  request: Place
  body?: Place
  response?: Place
  content: Place[]
  hasEnded?: boolean
}

/** Gives the hops in the order of their requests. Only the places of their lines are held meanwhile. */
async function* hopsIn(reader: SessionReader, { offsets, ...watch }: CopyOptions): AsyncGenerator<Hop> {
  const hops: Hop[] = []
  const latest = new Map<number, Hop>()
  const take = (line: SessionLine, place: Place): void => {
    const http = httpNumberOf(line)
    if (http === undefined || offsets?.has(place.offset) === false) return
    const hop = latest.get(http)
    const event = line.kind === 'event' ? line.event.event : undefined
    if (hop && (event === 'http-end' || event === 'http-request')) hop.hasEnded = true
    if (event === 'http-request') {
      // A redirect sends the same body again.
      const next = { http, request: place, body: hop?.body, content: [] }
      hops.push(next)
      latest.set(http, next)
    } else if (!hop) return
    else if (event === 'http-response') hop.response = place
    else if (line.kind === 'frame' && line.from === 'client') hop.body = place
    else hop.content.push(place)
  }
  while (reader.readOn(take)) {
    const firstHeld = hops.findIndex(({ hasEnded }, at) => !hasEnded || hops.length - at <= HELD_HOPS)
    for (const hop of hops.splice(0, firstHeld)) {
      if (latest.get(hop.http) === hop) latest.delete(hop.http)
      yield hop
    }
    await betweenBlocks(watch, reader.progress)
  }
  yield* hops
}

const named = (list: Iterable<[string, string]>): object[] => Array.from(list, ([name, value]) => ({ name, value }))
const membersOf = (object: object): string => JSON.stringify(object).slice(1, -1)
const sseText = (fields: Parameters<typeof sseLines>[0]): string => [...sseLines(fields), '', ''].join('\n')

function contentOf(line: SessionLine, isStream: boolean): string {
  if (line.kind === 'frame') return isStream ? sseText({ ...line.sse, data: textIn(line.bytes) }) : textIn(line.bytes)
  const event = line.kind === 'event' ? line.event : undefined
  if (event?.event !== 'sse') return event?.event === 'http-end' ? (event.text ?? '') : ''
  return sseText({ '': event.comment, event: event.name, id: event.id, retry: event.retry, data: event.data })
}

/** One entry, in pieces, since its response may be of any length. */
function* entryOf(hop: Hop, read: (place: Place) => SessionLine, startedAt: number): Generator<string> {
  const [opening, sent, answered] = [hop.request, hop.body, hop.response].map((place) => place && read(place))
  const request = opening?.kind === 'event' && opening.event.event === 'http-request' ? opening.event : undefined
  const response = answered?.kind === 'event' && answered.event.event === 'http-response' ? answered.event : undefined
  const { method, url = '', headers: sentHeaders = [] } = request ?? {}
  const { status = 0, statusText = '', headers = [] } = response ?? {}
  const t = timeOf(opening) ?? 0
  const text = sent?.kind === 'frame' ? textIn(sent.bytes) : ''
  const mimeType = headerIn(headers, 'content-type') ?? ''
  const requestMembers = membersOf({
    method,
    url,
    headers: named(sentHeaders),
    queryString: named(url.includes('?') && URL.canParse(url) ? new URL(url).searchParams : []),
    postData: text ? { mimeType: headerIn(sentHeaders, 'content-type') ?? '', text } : undefined,
    bodySize: Buffer.byteLength(text),
  })
  const redirectURL = headerIn(headers, 'location') ?? ''
  const responseMembers = membersOf({ status, statusText, headers: named(headers), redirectURL, bodySize: -1 })
  yield `{"startedDateTime":"${new Date(startedAt + t).toISOString()}","request":{${COMMON},${requestMembers}},`
  yield `"response":{${COMMON},${responseMembers},"content":{"mimeType":${quote(mimeType)},"text":"`

  let size = 0
  let endT = Math.max(t, timeOf(answered) ?? t, timeOf(sent) ?? t)
  for (const place of hop.content) {
    const line = read(place)
    const content = contentOf(line, mimeType.includes('event-stream'))
    endT = timeOf(line) ?? endT
    size += Buffer.byteLength(content)
    yield quote(content).slice(1, -1)
  }
  const answeredT = timeOf(answered) ?? endT
  const timings = { send: 0, wait: answeredT - t, receive: endT - answeredT }
  yield `","size":${size}}},${membersOf({ time: endT - t, cache: {}, timings })}}`
}

const timeOf = (line: SessionLine | undefined): number | undefined => (line && 't' in line ? line.t : undefined)

export async function* harText(
  reader: SessionReader,
  redactor: Redactor,
  options: CopyOptions,
): AsyncGenerator<string> {
  await studySession(reader, redactor, partOf(options, 0, 2))
  const watch = partOf(options, 1, 2)
  const startedAt = Date.parse(reader.header.startedAt)
  const readRedacted = (place: Place): SessionLine => {
    const bytes = reader.bytesAt(place)
    const line = decodeLine(bytes)
    if (line.kind === 'frame') return redactedFrame(line, redactor) ?? line
    const redacted = redactedLine(line, bytes, redactor)
    return redacted === bytes ? line : decodeLine(bufferOf(redacted))
  }
  let block = `{"log":{${membersOf({ version: '1.2', creator: { name: 'Wirescope', version } })},"entries":[`
  let count = 0
  for await (const hop of hopsIn(reader, { ...options, ...watch })) {
    block += count++ === 0 ? '\n' : ',\n'
    for (const piece of entryOf(hop, readRedacted, startedAt)) {
      block += piece
      if (block.length < BLOCK_LENGTH) continue
      yield block
      block = ''
      await betweenBlocks(watch, reader.progress)
    }
  }
  if (count === 0) throw new UserError('This session has no HTTP exchanges, so it cannot be a HAR file.')
  const { problems } = reader
  const comment = `The session is not whole. ${problems.join(' ')}`
  yield `${block}\n]${problems.length > 0 ? `,"comment":${quote(comment)}` : ''}}}\n`
}
