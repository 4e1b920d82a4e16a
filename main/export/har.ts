/** A session's HTTP exchanges in HAR 1.2, for browser tools and proxies. Only the places of its lines are held. */
import { UserError } from '@shared/errors'
import type { HeaderList, SessionEvent } from '@shared/frame'
import { textIn } from '@shared/json/bytes'
import { quote } from '@shared/json/text'
import { version } from '../../package.json'
import { type CopyOptions, redactedFrame, redactedLine, staysAsItIs } from '../redact/redacted-copy'
import type { Redactor } from '../redact/redactor'
import { studySession } from '../redact/study'
import { decodeLine, type SessionLine } from '../session/decode'
import { type Place, SessionReader } from '../session/reader'
import { bufferOf } from '../util/bytes'
import { betweenBlocks, partOf } from '../util/watch'

const BLOCK_LENGTH = 256 * 1024
const NONE = -1

/** One request and its response, by the numbers that `Hops` gave their lines. */
interface Hop {
  request: number
  body: number
  response: number
  firstContent: number
  lastContent: number
}

const HEAD = /^\{"t":[\d.]+,"(?:event|from)":"([\w-]+)","http":(\d+)[,}]/

/** A line's event or sender, and the number of its exchange. As the writer spells a line, they are at its head. */
function kindAndExchange(bytes: Buffer, text: string): [kind?: string, http?: number] {
  const head = HEAD.exec(text)
  if (head) return [head[1], Number(head[2])]
  const line = decodeLine(bytes)
  if (line.kind === 'frame') return [line.from, line.http]
  return line.kind === 'event' && 'http' in line.event ? [line.event.event, line.event.http] : []
}

/** Sorts a session's lines by exchange. Exchanges overlap in the file, and a stream may last for all of it. */
class Hops {
  readonly all: Hop[] = []
  private readonly current = new Map<number, Hop>()
  /** For each line: its offset, its length, and the next line of the same response's content. */
  private table = new Float64Array(3 * 1024)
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
      else this.table[hop.lastContent * 3 + 2] = number
      hop.lastContent = number
    }
  }

  placeOf(number: number): Place {
    return { offset: this.table[number * 3]!, length: this.table[number * 3 + 1]! }
  }

  after(number: number): number {
    return this.table[number * 3 + 2]!
  }

  private add({ offset, length }: Place): number {
    if (this.count * 3 === this.table.length) {
      const grown = new Float64Array(this.table.length * 2)
      grown.set(this.table)
      this.table = grown
    }
    this.table.set([offset, length, NONE], this.count * 3)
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

type Read = (number: number) => SessionLine
type Timed<Name> = Extract<SessionEvent, { event: Name }> & { t: number }

function eventAt<Name extends SessionEvent['event']>(read: Read, number: number, name: Name): Timed<Name> | undefined {
  const line = number === NONE ? undefined : read(number)
  return line?.kind === 'event' && line.event.event === name ? ({ t: line.t, ...line.event } as Timed<Name>) : undefined
}

const COMMON = '"httpVersion":"HTTP/1.1","cookies":[],"headersSize":-1'
const membersOf = (object: object): string => JSON.stringify(object).slice(1, -1)

/** One entry, in pieces, since its response may be of any length. */
function* entryOf(hop: Hop, hops: Hops, read: Read, startedAt: number): Generator<string> {
  const { t = 0, method, url = '', headers = [] } = eventAt(read, hop.request, 'http-request') ?? {}
  const sent = hop.body === NONE ? undefined : read(hop.body)
  const body = sent?.kind === 'frame' ? textIn(sent.bytes) : ''
  const request = membersOf({
    method,
    url,
    headers: named(headers),
    queryString: named(url.includes('?') && URL.canParse(url) ? new URL(url).searchParams : []),
    postData: body === '' ? undefined : { mimeType: headerIn(headers, 'content-type'), text: body },
    bodySize: Buffer.byteLength(body),
  })
  const answer = eventAt(read, hop.response, 'http-response')
  const { status = 0, statusText = '', headers: given = [] } = answer ?? {}
  const mimeType = headerIn(given, 'content-type')
  const redirectURL = headerIn(given, 'location')
  const response = membersOf({ status, statusText, headers: named(given), redirectURL, bodySize: -1 })
  yield `{"startedDateTime":"${new Date(startedAt + t).toISOString()}","request":{${COMMON},${request}},`
  yield `"response":{${COMMON},${response},"content":{"mimeType":${quote(mimeType)},"text":"`

  let size = 0
  let endT = Math.max(t, answer?.t ?? t, sent?.kind === 'frame' ? sent.t : t)
  for (let number = hop.firstContent; number !== NONE; number = hops.after(number)) {
    const line = read(number)
    const text = contentOf(line, mimeType.includes('event-stream'))
    if ('t' in line) endT = line.t
    size += Buffer.byteLength(text)
    yield quote(text).slice(1, -1)
  }
  const answeredT = answer?.t ?? endT
  const timings = { send: 0, wait: answeredT - t, receive: endT - answeredT }
  yield `","size":${size}}},${membersOf({ time: endT - t, cache: {}, timings })}}`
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
  const read: Read = (number) => {
    const bytes = reader.bytesAt(hops.placeOf(number))
    const line = decodeLine(bytes)
    if (staysAsItIs(bytes, redactor)) return line
    if (line.kind === 'frame') return redactedFrame(line, redactor) ?? line
    const redacted = redactedLine(line, bytes, redactor)
    return redacted === bytes ? line : decodeLine(bufferOf(redacted))
  }
  try {
    const startedAt = Date.parse(reader.header.startedAt)
    const comment = damage.length > 0 ? `The session is not whole. ${damage.join(' ')}` : undefined
    let block = `{"log":{${membersOf({ version: '1.2', creator: { name: 'Wirescope', version }, comment })},"entries":[`
    for (const [at, hop] of hops.all.entries()) {
      block += at === 0 ? '\n' : ',\n'
      for (const piece of entryOf(hop, hops, read, startedAt)) {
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
