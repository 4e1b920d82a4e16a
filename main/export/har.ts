/** A session's HTTP exchanges in HAR 1.2, for browser tools and proxies. Only the places of its lines are held. */
import { UserError } from '@shared/errors'
import type { HeaderList, SessionEvent } from '@shared/frame'
import { textIn } from '@shared/json/bytes'
import { quote } from '@shared/json/text'
import { REDACTED } from '@shared/secrets'
import { version } from '../../package.json'
import { type CopyOptions, redactedFrame, redactedLine, staysAsItIs } from '../redact/redacted-copy'
import type { Redactor } from '../redact/redactor'
import { studySession } from '../redact/study'
import { decodeLine, type SessionLine } from '../session/decode'
import { type Place, SessionReader } from '../session/reader'
import { bufferOf } from '../util/bytes'
import { betweenBlocks, partOf } from '../util/watch'

const BLOCK_LENGTH = 256 * 1024
const MOST_HEADINGS = 1000
const PAGE = 4096
const NONE = -1

/** One request and its response, by the numbers that `Hops` gave their lines. */
interface Hop {
  request: number
  body: number
  response: number
  firstContent: number
  lastContent: number
}

const HEAD = /^\{"t":([\d.]+),"(?:event|from)":"([\w-]+)","http":(\d+)[,}]/

/** A line's event or sender, and the number of its exchange. As the writer spells a line, they are at its head. */
function kindAndExchange(bytes: Buffer, text: string): [kind?: string, http?: number] {
  const head = HEAD.exec(text)
  if (head) return [head[2], Number(head[3])]
  const line = decodeLine(bytes)
  if (line.kind === 'frame') return [line.from, line.http]
  return line.kind === 'event' && 'http' in line.event ? [line.event.event, line.event.http] : []
}

/** Sorts a session's lines by exchange. Exchanges overlap in the file, and a stream may last for all of it. */
class Hops {
  readonly all: Hop[] = []
  private readonly current = new Map<number, Hop>()
  /** For each line: its offset, its length, and the next line of the same response's content. Pages are never copied. */
  private readonly pages: Array<{ offsets: Float64Array; lengths: Uint32Array; next: Int32Array }> = []
  private count = 0

  take(bytes: Buffer, text: string, place: Place): void {
    const [kind, http] = kindAndExchange(bytes, text)
    if (http === undefined) return
    const hop = this.current.get(http)
    if (kind === 'http-request') {
      // A redirect sends the same body again.
      const body = hop?.body ?? NONE
      const next = { request: this.add(place), body, response: NONE, firstContent: NONE, lastContent: NONE }
      this.all.push(next)
      this.current.set(http, next)
    } else if (!hop) return
    else if (kind === 'http-response') hop.response = this.add(place)
    else if (kind === 'client') hop.body = this.add(place)
    else {
      const number = this.add(place)
      if (hop.lastContent === NONE) hop.firstContent = number
      else this.pages[Math.floor(hop.lastContent / PAGE)]!.next[hop.lastContent % PAGE] = number
      hop.lastContent = number
    }
  }

  placeOf(number: number): Place {
    const { offsets, lengths } = this.pages[Math.floor(number / PAGE)]!
    return { offset: offsets[number % PAGE]!, length: lengths[number % PAGE]! }
  }

  after(number: number): number {
    return this.pages[Math.floor(number / PAGE)]!.next[number % PAGE]!
  }

  private add({ offset, length }: Place): number {
    const at = this.count % PAGE
    if (at === 0)
      this.pages.push({
        offsets: new Float64Array(PAGE),
        lengths: new Uint32Array(PAGE),
        next: new Int32Array(PAGE).fill(NONE),
      })
    const { offsets, lengths } = this.pages.at(-1)!
    offsets[at] = offset
    lengths[at] = length
    return this.count++
  }
}

const headerIn = (headers: HeaderList, wanted: string): string =>
  headers.find(([name]) => name.toLowerCase() === wanted)?.[1] ?? ''

const named = (list: Iterable<[string, string]>): object[] => Array.from(list, ([name, value]) => ({ name, value }))

function sseText(fields: Record<string, string | number | undefined>): string {
  let text = ''
  for (const [name, value] of Object.entries(fields))
    if (value !== undefined) for (const line of String(value).split('\n')) text += `${name}: ${line}\n`
  return `${text}\n`
}

function contentOf(line: SessionLine, isStream: boolean): string {
  if (line.kind === 'frame') return isStream ? sseText({ ...line.sse, data: textIn(line.bytes) }) : textIn(line.bytes)
  const event = line.kind === 'event' ? line.event : undefined
  if (event?.event !== 'sse') return event?.event === 'http-end' ? (event.text ?? '') : ''
  return sseText({ '': event.comment, event: event.name, id: event.id, retry: event.retry, data: event.data })
}

const COMMON = '"httpVersion":"HTTP/1.1","cookies":[],"headersSize":-1'
const membersOf = (object: object): string => JSON.stringify(object).slice(1, -1)

/** What the event of a request or a response gives to an entry. */
interface Heading {
  members: string
  mimeType: string
}

function headingOf(event: SessionEvent | undefined): Heading {
  const headers = event && 'headers' in event ? event.headers : []
  const mimeType = headerIn(headers, 'content-type')
  if (event?.event === 'http-request') {
    const { method, url } = event
    const queryString = named(URL.canParse(url) ? new URL(url).searchParams : [])
    return { mimeType, members: membersOf({ method, url, headers: named(headers), queryString }) }
  }
  const { status = 0, statusText = '' } = event?.event === 'http-response' ? event : {}
  const redirectURL = headerIn(headers, 'location')
  return { mimeType, members: membersOf({ status, statusText, headers: named(headers), redirectURL, bodySize: -1 }) }
}

/** Reads the lines of the hops again, without their secrets. */
class HopReader {
  /** Most requests and responses differ only in their time and number. */
  private readonly headings = new Map<string, Heading>()

  constructor(
    private readonly reader: SessionReader,
    private readonly hops: Hops,
    private readonly redactor: Redactor,
  ) {}

  line(number: number): SessionLine {
    const bytes = this.reader.bytesAt(this.hops.placeOf(number))
    const line = decodeLine(bytes)
    if (staysAsItIs(bytes, this.redactor)) return line
    if (line.kind === 'frame') return redactedFrame(line, this.redactor) ?? line
    return decodeLine(bufferOf(redactedLine(line, bytes, this.redactor)))
  }

  heading(number: number): Heading & { t?: number } {
    if (number === NONE) return headingOf(undefined)
    const text = this.reader.bytesAt(this.hops.placeOf(number)).toString()
    const head = HEAD.exec(text)
    const rest = text.slice(head?.[0].length)
    const known = head && this.headings.get(rest)
    if (known) return { members: known.members, mimeType: known.mimeType, t: Number(head[1]) }
    const line = this.line(number)
    const heading = headingOf(line.kind === 'event' ? line.event : undefined)
    if (this.headings.size === MOST_HEADINGS) this.headings.clear()
    // Each mark is counted.
    if (!REDACTED.test(heading.members)) this.headings.set(rest, heading)
    return { ...heading, t: 't' in line ? line.t : undefined }
  }

  *content({ firstContent }: Hop): Generator<SessionLine> {
    for (let number = firstContent; number !== NONE; number = this.hops.after(number)) yield this.line(number)
  }
}

/** One entry, in pieces, since its response may be of any length. */
function* entryOf(hop: Hop, read: HopReader, startedAt: number): Generator<string> {
  const request = read.heading(hop.request)
  const sent = hop.body === NONE ? undefined : read.line(hop.body)
  const response = read.heading(hop.response)
  const { t = 0 } = request
  const body = sent?.kind === 'frame' ? textIn(sent.bytes) : ''
  const posted = body && `,"postData":{"mimeType":${quote(request.mimeType)},"text":${quote(body)}}`
  yield (
    `{"startedDateTime":"${new Date(startedAt + t).toISOString()}",` +
    `"request":{${COMMON},${request.members}${posted},"bodySize":${Buffer.byteLength(body)}},` +
    `"response":{${COMMON},${response.members},"content":{"mimeType":${quote(response.mimeType)},"text":"`
  )

  let size = 0
  let endT = Math.max(t, response.t ?? t, sent?.kind === 'frame' ? sent.t : t)
  for (const line of read.content(hop)) {
    const text = contentOf(line, response.mimeType.includes('event-stream'))
    if ('t' in line) endT = line.t
    size += Buffer.byteLength(text)
    yield quote(text).slice(1, -1)
  }
  const answeredT = response.t ?? endT
  const timings = `{"send":0,"wait":${answeredT - t},"receive":${endT - answeredT}}`
  yield `","size":${size}}},"time":${endT - t},"cache":{},"timings":${timings}}`
}

export async function* harText(
  path: string,
  redactor: Redactor,
  { offsets, onDamage, ...watch }: CopyOptions,
): AsyncGenerator<string> {
  const hops = new Hops()
  const damage: string[] = []
  const noteDamage = (text: string): void => {
    if (damage.length < 20) damage.push(text)
    onDamage?.(text)
  }
  await studySession(path, redactor, { ...partOf(watch, 0, 2), onDamage: noteDamage }, (bytes, text, place) => {
    if (offsets?.has(place.offset) !== false) hops.take(bytes, text, place)
  })
  if (hops.all.length === 0) throw new UserError('This session has no HTTP exchanges, so it cannot be a HAR file.')

  const reader = new SessionReader(path)
  const read = new HopReader(reader, hops, redactor)
  try {
    const startedAt = Date.parse(reader.header.startedAt)
    const comment = damage.length > 0 ? `The session is not whole. ${damage.join(' ')}` : undefined
    let block = `{"log":{${membersOf({ version: '1.2', creator: { name: 'Wirescope', version }, comment })},"entries":[`
    for (const [at, hop] of hops.all.entries()) {
      block += at === 0 ? '\n' : ',\n'
      for (const piece of entryOf(hop, read, startedAt)) {
        block += piece
        if (block.length < BLOCK_LENGTH) continue
        yield block
        block = ''
        await betweenBlocks(partOf(watch, 1, 2), at / hops.all.length)
      }
    }
    yield `${block}\n]}}\n`
  } finally {
    reader.close()
  }
}
