/** The way back through the reverse proxy: the server's own bytes as they come, unless a breakpoint takes a frame. */
import type { IncomingMessage, ServerResponse } from 'node:http'
import { PassThrough } from 'node:stream'
import { pipeline } from 'node:stream/promises'
import { messageOf } from '@shared/errors'
import type { Frame, SessionEvent } from '@shared/frame'
import { MAX_FRAME_BYTES } from '@shared/limits'
import { eventText } from '../server/sse'
import { canDecode, decodedBody } from '../transport/content-coding'
import { readBody } from '../transport/http-body'
import { mediaTypeOf } from '../transport/http-dialer'
import { headerList } from '../transport/network'
import { bufferOf } from '../util/bytes'
import { roomIn } from '../util/pace'
import { eventPieces, jsonFrames } from './proxy-pieces'
import type { TapSession } from './tap-session'

const HOP_BY_HOP = /^(?:host|connection|keep-alive|transfer-encoding|content-length|upgrade|te|trailer|proxy-.*)$/i

/** The other headers keep their own spelling, and their repeats. */
export function withoutHopHeaders(raw: string[], also?: RegExp): Record<string, string | string[]> {
  const kept = new Map<string, string | string[]>()
  for (const [name, value] of headerList(raw))
    if (!HOP_BY_HOP.test(name) && !also?.test(name))
      kept.set(name, kept.has(name) ? [kept.get(name)!, value].flat() : value)
  return Object.fromEntries(kept)
}

interface Passage {
  http: number
  url: URL
  answer: IncomingMessage
  response: ServerResponse
  tap: TapSession
  /** It may be the stream of HTTP+SSE, whose first event says where to post. */
  mayNameEndpoint: boolean
  onFrame(bytes: Buffer): void
  /** HTTP+SSE has named where to post. `stream` sends the host a message of ours. */
  onEndpoint(path: string, stream: (message: Buffer) => void): void
  answerServer(reply: Buffer): void
}

export class ResponseRelay {
  private readonly type: string
  /** A compressed body goes on compressed, and only a copy is read, unless something in it may have to be changed. */
  private readonly staysCompressed: boolean
  private readonly waiting = new Set<Promise<unknown>>()
  /** Set when the piece in hand is not to go on as it came. */
  private isReplaced = false
  /** Set while the start of the frame in hand has gone on already, so that it is too late for a breakpoint. */
  private isHalfSent = false
  /** What is ready to be sent, and must wait for the end of that frame. */
  private readonly queued: Uint8Array[] = []
  private awaitsEndpoint: boolean
  private isDropped = false
  private isBroken = false

  constructor(private readonly passage: Passage) {
    const { answer, tap, mayNameEndpoint } = passage
    const coding = answer.headers['content-encoding'] ?? 'identity'
    this.type = mediaTypeOf(answer)
    this.awaitsEndpoint = mayNameEndpoint
    this.staysCompressed =
      coding !== 'identity' && !(canDecode(coding) && (tap.interceptor.isActive || mayNameEndpoint))
  }

  async run(): Promise<void> {
    const { http, answer, response, tap } = this.passage
    const { statusCode: status = 502, statusMessage, headers, rawHeaders } = answer
    const isRead = this.type === 'text/event-stream' || this.type === 'application/json'
    const isDecompressed = isRead && !this.staysCompressed && headers['content-encoding'] !== undefined
    const isIntercepted = isRead && !this.staysCompressed && tap.interceptor.isActive
    const length =
      this.type === 'text/event-stream' || isDecompressed || isIntercepted ? undefined : headers['content-length']
    response.writeHead(status, statusMessage, {
      ...withoutHopHeaders(rawHeaders, isDecompressed ? /^(?:content-encoding|location)$/i : /^location$/i),
      ...(headers.location && { Location: this.local(headers.location) }),
      ...(length && { 'Content-Length': length }),
    })
    if (length === undefined) response.flushHeaders()
    if (!isRead) {
      await pipeline(answer, response).catch(() => {})
      return tap.session.event({ event: 'http-end', http })
    }
    const body = isDecompressed ? decodedBody(answer) : answer
    if (this.staysCompressed) await this.relayCompressed()
    else if (this.type === 'application/json') await this.relayJson(body, isIntercepted)
    else await this.relayEvents(body)
    await Promise.all(this.waiting)
    tap.session.commit()
    if (this.isBroken) response.destroy()
    else if (!this.isDropped) response.end()
  }

  /** An address on the server's own origin must lead back through us. */
  private local(address: string): string {
    const { origin } = this.passage.url
    return address.startsWith(`${origin}/`) ? address.slice(origin.length) : address
  }

  private read(body: AsyncIterable<Buffer>): Promise<unknown> {
    const { http, url, answer, response } = this.passage
    const wire = {
      frames: (frames: Frame[]) => frames.forEach((frame) => this.take(frame)),
      event: (event: SessionEvent) => this.takeEvent(event),
      lost: () => {},
    }
    const incoming = { http, url, status: answer.statusCode ?? 0, type: this.type, response: answer, body }
    return readBody({ wire, wasCutByUs: () => response.closed }, incoming)
  }

  private async write(bytes: Uint8Array): Promise<void> {
    this.passage.tap.session.commit()
    this.passage.response.write(bytes)
    await roomIn(this.passage.response)
  }

  private async relayCompressed(): Promise<void> {
    const { answer } = this.passage
    const write = (bytes: Buffer): Promise<void> => this.write(bytes)
    const source = answer[Symbol.asyncIterator]() as AsyncIterator<Buffer>
    async function* passed(): AsyncIterable<Buffer> {
      for (let next = await source.next(); !next.done; next = await source.next()) {
        await write(next.value)
        yield next.value
      }
    }
    this.isHalfSent = true
    await this.read(decodedBody(answer, undefined, passed()))
    // The host may be able to decompress what we could not, so the rest goes on too.
    await pipeline(passed(), new PassThrough().resume()).catch(() => {})
    this.isBroken = !answer.complete
  }

  private async relayJson(body: AsyncIterable<Buffer>, isIntercepted: boolean): Promise<void> {
    const { http, answer, tap, response } = this.passage
    let error: string | undefined
    this.isHalfSent = !isIntercepted
    const length = answer.headers['content-encoding'] ? undefined : answer.headers['content-length']
    try {
      for await (const { frames, bytes } of jsonFrames(body, length)) {
        for (const frame of frames) {
          this.isReplaced = false
          if (typeof frame === 'number')
            tap.session.event({ event: 'oversize', from: 'server', bytes: frame, limit: MAX_FRAME_BYTES, http })
          else this.take({ ...frame, t: performance.now(), from: 'server', http })
          if (!isIntercepted || this.isReplaced) continue
          if (typeof frame === 'number') throw new Error('it passed the limit for a frame')
          await this.write(this.encoded(frame))
        }
        if (!isIntercepted && bytes.length > 0) await this.write(bytes)
      }
    } catch (cause) {
      if (!response.closed) error = `The response broke off: ${messageOf(cause)}.`
    }
    this.takeEvent({ event: 'http-end', http, error })
  }

  private relayEvents(body: AsyncIterable<Buffer>): Promise<unknown> {
    const wantsWhole = (): boolean => !this.isHalfSent && (this.awaitsEndpoint || this.passage.tap.interceptor.isActive)
    const afterReading = async (bytes: Buffer, isWhole: boolean): Promise<void> => {
      if (!this.isReplaced) await this.write(bytes)
      this.isHalfSent = !isWhole
      if (isWhole) for (const waiting of this.queued.splice(0)) await this.write(waiting)
      this.isReplaced = false
    }
    async function* pieces(): AsyncIterable<Buffer> {
      for await (const { bytes, isWhole } of eventPieces(body, wantsWhole)) {
        yield bytes
        await afterReading(bytes, isWhole)
      }
    }
    return this.read(pieces())
  }

  private encoded({ bytes, sse, eol }: Pick<Frame, 'bytes' | 'sse' | 'eol'>): Uint8Array {
    if (this.type === 'text/event-stream') return eventText(sse ?? {}, bytes)
    return eol ? Buffer.concat([bytes, Buffer.from(eol)]) : bytes
  }

  private insert(bytes: Uint8Array): void {
    if (this.isHalfSent) this.queued.push(bytes)
    else void this.write(bytes)
  }

  private take(frame: Frame): void {
    const { tap, response } = this.passage
    this.awaitsEndpoint = false
    this.passage.onFrame(bufferOf(frame.bytes))
    const pending =
      !this.isHalfSent &&
      !frame.isStray &&
      tap.interceptor.intercept('server', bufferOf(frame.bytes), {
        forward: (bytes, edited) => {
          tap.record({ ...frame, t: performance.now(), bytes, edited })
          this.insert(this.encoded({ ...frame, bytes }))
        },
        reply: this.passage.answerServer,
        cut: () => response.destroy(),
        drop: () => {
          this.isDropped = this.type === 'application/json'
        },
      })
    if (!pending) return tap.record(frame)
    this.isReplaced = true
    this.waiting.add(pending)
    void pending.then(() => this.waiting.delete(pending))
  }

  private takeEvent(event: SessionEvent): void {
    this.passage.tap.session.event(event)
    if (event.event === 'http-end') this.isBroken = event.error !== undefined
    if (event.event !== 'sse' || event.name !== 'endpoint' || !this.awaitsEndpoint) return
    const address = this.local(event.data ?? '')
    const { pathname, search } = new URL(address, this.passage.url)
    this.awaitsEndpoint = false
    this.passage.onEndpoint(pathname + search, (message) => this.insert(eventText({ event: 'message' }, message)))
    this.isReplaced = address !== event.data
    if (this.isReplaced) this.insert(eventText({ event: event.name, id: event.id }, Buffer.from(address)))
  }
}
