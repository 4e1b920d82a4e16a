import { createParser } from 'eventsource-parser'
import { envelopesOf } from '@shared/envelope'
import { messageOf } from '@shared/errors'
import { formatNumber } from '@shared/format'
import type { Frame } from '@shared/frame'
import { MAX_FRAME_BYTES } from '@shared/limits'
import { bodyFields, readUpTo } from '../util/bytes'
import { isText, peek } from './content-coding'
import type { HttpDialer, Incoming } from './http-dialer'
import { describeRefusal } from './http-refusal'
import type { Wire } from './transport'

/** How much is kept of a body that is not a frame, such as an error page. */
const MAX_PAGE_BYTES = 1024 * 1024
const MOST_PIECES = 4_000_000

/** How far a stream of events has come, and how soon its server wants it opened again. */
export interface Cursor {
  id?: string
  retryMs?: number
}

interface BodyOptions {
  signal?: AbortSignal
  /** Reads a body as what it is, whatever its Content-Type, and takes a last event that lacks its blank line. */
  isLenient?: boolean
  /** This is updated as events arrive. */
  cursor?: Cursor
  /** This is called with the `endpoint` event with which HTTP+SSE opens. */
  onEndpoint?: (address: string) => void
}

/** Reads a response to its end, as frames and events. Resolves with what went wrong, in words, if anything did. */
export async function readBody(
  dialer: Pick<HttpDialer, 'wire' | 'wasCutByUs'>,
  incoming: Incoming,
  options: BodyOptions = {},
): Promise<string | undefined> {
  const { wire } = dialer
  const { http, status } = incoming
  const isRefusal = status < 200 || status >= 300
  let { type, body } = incoming
  let isFrame = false
  let isReadable = true
  let page: Buffer = Buffer.alloc(0)
  let error: string | undefined
  try {
    if (options.isLenient && status === 200) {
      const { head, chunks } = await peek(body)
      body = chunks
      isReadable = isText(head)
      const shown = typeShownBy(head) ?? type
      const message = `The response's Content-Type is ${type || 'absent'}, and its body is ${shown}.`
      if (shown !== type) wire.event({ event: 'note', message, quirk: 'content-type' })
      // Lines of JSON in a stream are taken as they come, without waiting for its end.
      if (type !== 'text/event-stream') type = shown
    }
    isFrame = type === 'application/json' || (status === 200 && type !== 'text/html')
    if (type === 'text/event-stream') await readEvents(wire, { ...incoming, body }, options)
    else if (isFrame) page = await readFrame(wire, { ...incoming, body })
    else page = await readPage(wire, body)
  } catch (cause) {
    if (!dialer.wasCutByUs(options.signal)) error = `The response broke off: ${messageOf(cause)}.`
  }
  const kept = isFrame || page.length === 0 ? {} : bodyFields(page)
  wire.event({ event: 'http-end', http, error, ...kept })
  if (isRefusal) return describeRefusal(incoming, page)
  if (type === 'text/html') return error ?? `${incoming.url.href} is a web page, not an MCP endpoint.`
  return error ?? (isReadable ? undefined : (incoming.mislabelling ?? notText(incoming)))
}

const notText = ({ response }: Incoming): string =>
  `The response is not UTF-8 text. Its Content-Type is ${response.headers['content-type'] ?? 'absent'}.`

/** The media type that a successful body's first bytes show. */
function typeShownBy(head: Buffer): string | undefined {
  const text = new TextDecoder().decode(head.subarray(0, 64)).trimStart()
  if (/^(?:data|event|id|retry|):/.test(text)) return 'text/event-stream'
  return /^\{\s*(?:"|$)/.test(text) ? 'application/json' : undefined
}

async function readPage(wire: Wire, body: Incoming['body']): Promise<Buffer> {
  const bytes = await readUpTo(body, MAX_PAGE_BYTES)
  const message = `The body is over the limit of ${MAX_PAGE_BYTES / 2 ** 20} MiB. Only its beginning is kept.`
  if (bytes.length > MAX_PAGE_BYTES) wire.event({ event: 'note', message })
  return bytes.subarray(0, MAX_PAGE_BYTES)
}

async function readFrame(wire: Wire, incoming: Incoming): Promise<Buffer> {
  const announced = Number(incoming.response.headers['content-length'] ?? 0)
  if (announced > MAX_FRAME_BYTES) throw refuse(wire, incoming, announced)
  await waitForRoom(wire)
  const bytes = await readUpTo(incoming.body, MAX_FRAME_BYTES)
  if (bytes.length > MAX_FRAME_BYTES) throw refuse(wire, incoming, bytes.length)
  if (bytes.length > 0) wire.frames([{ t: performance.now(), from: 'server', bytes, http: incoming.http }])
  return bytes
}

async function waitForRoom(wire: Wire): Promise<void> {
  for (let wait = wire.pace?.(); wait; wait = wire.pace?.()) await wait
}

function refuse(wire: Wire, { response, http }: Incoming, bytes: number): Error {
  response.destroy()
  wire.event({ event: 'oversize', from: 'server', bytes, limit: MAX_FRAME_BYTES, http })
  return new Error(`it passed the limit of ${MAX_FRAME_BYTES / 2 ** 20} MiB for a frame`)
}

/** The stream is parsed as Latin-1, one character for each byte, so that a frame's bytes come out exactly. */
async function readEvents(
  wire: Wire,
  incoming: Incoming,
  { onEndpoint, isLenient, cursor = {} }: BodyOptions,
): Promise<void> {
  const { http } = incoming
  const decode = (field: string | undefined): string | undefined => field && Buffer.from(field, 'latin1').toString()
  let t = 0
  let isOver = false
  /** The parser holds each line and each chunk of an event apart, which costs more than their bytes. */
  let pieces = 0
  const frames: Frame[] = []
  const deliver = (): void => {
    if (frames.length > 0) wire.frames(frames.splice(0))
  }
  const log = (fields: { name?: string; id?: string; data?: string; comment?: string; retry?: number }): void => {
    deliver()
    wire.event({ event: 'sse', http, ...fields })
  }
  const parser = createParser({
    maxBufferSize: MAX_FRAME_BYTES + 1024,
    onEvent: ({ event, id, data }) => {
      pieces = 0
      if (data.length > MAX_FRAME_BYTES) throw refuse(wire, incoming, data.length)
      const sse = event === undefined && id === undefined ? undefined : { event: decode(event), id: decode(id) }
      if (isOver) {
        if (!envelopesOf(Buffer.from(data, 'latin1'))) return log({ name: sse?.event, data: decode(data) })
        const message = 'The stream ended with no blank line after its last event.'
        wire.event({ event: 'note', message, quirk: 'unfinished-event' })
      }
      // An empty id takes back the one before it.
      if (sse?.id !== undefined) cursor.id = sse.id || undefined
      if (data !== '' && (event ?? 'message') === 'message') {
        frames.push({ t, from: 'server', bytes: Buffer.from(data, 'latin1'), http, sse })
      } else log({ name: sse?.event, id: sse?.id, data: decode(data) })
      if (event === 'endpoint') onEndpoint?.(decode(data) ?? '')
    },
    onComment: (comment) => log({ comment: decode(comment) }),
    onRetry: (retry) => {
      cursor.retryMs = retry
      log({ retry })
    },
    onError: ({ type, line = '' }) => {
      if (type === 'max-buffer-size-exceeded') throw refuse(wire, incoming, MAX_FRAME_BYTES + 1)
      // A line that is not an SSE field is stray output, and shown as such.
      frames.push({ t, from: 'server', bytes: Buffer.from(line, 'latin1'), http, isStray: true })
    },
  })
  try {
    for await (const chunk of incoming.body) {
      t = performance.now()
      const text = chunk.toString('latin1')
      pieces += text.split(/[\r\n]data/).length
      parser.feed(text)
      deliver()
      if (pieces > MOST_PIECES) throw new Error(`an event passed the limit of ${formatNumber(MOST_PIECES)} lines`)
      await waitForRoom(wire)
    }
    isOver = true
    if (isLenient) parser.feed('\n\n')
  } finally {
    deliver()
  }
}
