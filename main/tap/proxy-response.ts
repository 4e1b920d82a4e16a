/** The way back through the reverse proxy: each event goes on to the host as soon as it is whole. */
import { once } from 'node:events'
import type { IncomingMessage, ServerResponse } from 'node:http'
import { pipeline } from 'node:stream/promises'
import type { Frame, SessionEvent } from '@shared/frame'
import { eventText } from '../server/sse'
import { decodedBody } from '../transport/content-coding'
import { readBody } from '../transport/http-body'
import { mediaTypeOf } from '../transport/http-dialer'
import { headerList } from '../transport/network'
import { bufferOf } from '../util/bytes'
import type { TapSession } from './tap-session'

const HOP_BY_HOP = /^(?:host|connection|keep-alive|transfer-encoding|content-length|upgrade|te|trailer|proxy-.*)$/i

/** With their own spelling, and their repeats. */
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
  /** Aborts when the host hangs up. */
  gone: AbortSignal
}

interface Listeners {
  onFrame(bytes: Buffer): void
  /** HTTP+SSE has named where to post. `stream` sends the host a message of ours. */
  onEndpoint(path: string, stream: (message: Buffer) => void): void
  answerServer(reply: Buffer): void
}

export async function relayResponse(
  { http, url, answer, response, tap, gone }: Passage,
  listeners: Listeners,
): Promise<void> {
  const { statusCode: status = 502, statusMessage, headers, rawHeaders } = answer
  const type = mediaTypeOf(answer)
  const isStream = type === 'text/event-stream'
  const isRead = isStream || type === 'application/json'
  /** An address on the server's own origin must lead back through us. */
  const local = (address: string): string =>
    address.startsWith(`${url.origin}/`) ? address.slice(url.origin.length) : address
  const passed = withoutHopHeaders(rawHeaders, isRead ? /^(?:content-encoding|location)$/i : /^location$/i)
  response.writeHead(status, statusMessage, {
    ...passed,
    ...(headers.location && { Location: local(headers.location) }),
  })
  if (!isRead) {
    await pipeline(answer, response).catch(() => {})
    return tap.session.event({ event: 'http-end', http })
  }
  if (isStream) response.flushHeaders()

  const waiting = new Set<Promise<unknown>>()
  let isDropped = false
  const deliver = (frame: Frame): void => {
    const isStray = isStream && frame.isStray
    response.write(
      isStray
        ? Buffer.concat([frame.bytes, Buffer.of(0x0a)])
        : isStream
          ? eventText(frame.sse ?? {}, frame.bytes)
          : frame.bytes,
    )
    tap.record(frame)
  }
  const take = (frame: Frame): void => {
    listeners.onFrame(bufferOf(frame.bytes))
    const pending = tap.interceptor.intercept<unknown>('server', bufferOf(frame.bytes), {
      forward: (bytes, edited) => deliver({ ...frame, t: performance.now(), bytes, edited }),
      reply: listeners.answerServer,
      cut: () => response.destroy(),
      drop: () => (isDropped = true),
    })
    if (!pending) return deliver(frame)
    waiting.add(pending)
    void pending.then(() => waiting.delete(pending))
  }
  let isBroken = false
  const event = (given: SessionEvent): void => {
    tap.session.event(given)
    if (given.event === 'http-end') isBroken = given.error !== undefined
    if (given.event !== 'sse') return
    const { name, id, comment, retry } = given
    const data = name === 'endpoint' ? local(given.data ?? '') : given.data
    if (name === 'endpoint') {
      const { pathname, search } = new URL(data ?? '', url)
      listeners.onEndpoint(pathname + search, (message) => response.write(eventText({ event: 'message' }, message)))
    }
    response.write(
      comment !== undefined
        ? `: ${comment}\n`
        : retry !== undefined
          ? `retry: ${retry}\n`
          : eventText({ event: name, id }, Buffer.from(data ?? '')),
    )
  }

  const wire = { frames: (frames: Frame[]) => frames.forEach(take), event, lost: () => {} }
  const pace = async (): Promise<unknown> => response.writableNeedDrain && once(response, 'drain', { signal: gone })
  const incoming = { http, url, status, type, response: answer, body: decodedBody(answer) }
  await readBody({ wire, wasCutByUs: () => gone.aborted }, incoming, { pace })
  await Promise.all(waiting)
  if (isBroken) response.destroy()
  else if (isStream || !isDropped) response.end()
}
