/** A reverse proxy for both HTTP transports. Each MCP session that passes through gets a session file of its own. */
import type { IncomingMessage, ServerResponse } from 'node:http'
import { envelopesOf, kindOf } from '@shared/envelope'
import { messageOf } from '@shared/errors'
import { MAX_FRAME_BYTES } from '@shared/limits'
import type { RemoteServer } from '@shared/server'
import { BodyHeaders } from '../protocol/body-headers'
import { type Listener, listenOnLoopback } from '../transport/loopback'
import { headerList, type HttpRequest, Network } from '../transport/network'
import { readUpTo } from '../util/bytes'
import { IdleExpiry } from '../util/idle'
import { relayResponse, withoutHopHeaders } from './proxy-response'
import { TapSession, type TapSetting } from './tap-session'

const OF_ONE_REQUEST = /^(?:accept|content-type|last-event-id|mcp-(?:method|name|param-.*))$/i
const POSTING = { 'Content-Type': 'application/json', Accept: 'application/json, text/event-stream' }
/** Each holds a file open. */
const MOST_IDLE = 128

interface Conversation {
  tap: TapSession
  bodyHeaders: BodyHeaders
  exchanges: number
  hasBegun: boolean
  /** How many of its responses are open. */
  busy: number
  /** HTTP+SSE answers on its one stream, and so must we. */
  stream?: (message: Buffer) => void
  endpoint?: string
}

export async function tapHttp(setting: TapSetting<RemoteServer>, port: number): Promise<Listener> {
  const network = new Network(setting.server)
  const open = new Set<Conversation>()
  /** By session id, or by the address that HTTP+SSE posts to. */
  const known = new Map<string | undefined, Conversation>()
  const begin = (): Conversation => {
    const made = {
      tap: new TapSession(setting),
      bodyHeaders: new BodyHeaders(),
      exchanges: 0,
      hasBegun: false,
      busy: 0,
    }
    open.add(made)
    return made
  }
  const end = (conversation: Conversation): void => {
    expiry.wake(conversation)
    if (open.delete(conversation)) conversation.tap.close()
    for (const [key, other] of known) if (other === conversation) known.delete(key)
  }
  // A host that comes back after this goes on in a new file.
  const expiry = new IdleExpiry(MOST_IDLE, end)
  let latest: Conversation | undefined

  function conversationOf({ headers, url, method }: IncomingMessage, body: Buffer): Conversation {
    const found = known.get(headers['mcp-session-id']?.toString() ?? url)
    if (found) return found
    const isOpening = method === 'POST' && envelopesOf(body)?.[0]?.method === 'initialize'
    const isTaken =
      latest && ([...known.values()].includes(latest) || !open.has(latest) || (isOpening && latest.hasBegun))
    if (latest && isTaken && ![...known.values()].includes(latest)) end(latest)
    if (!latest || isTaken) latest = begin()
    latest.hasBegun ||= isOpening
    return latest
  }

  async function ask(
    conversation: Conversation,
    url: URL,
    request: HttpRequest & { body: Buffer },
    edited?: boolean,
  ): Promise<[http: number, answer: IncomingMessage]> {
    const { tap } = conversation
    const { method, body: bytes, signal } = request
    const http = ++conversation.exchanges
    const onSend: HttpRequest['onSend'] = (headers, proxy) => {
      tap.session.event({ event: 'http-request', http, method, url: url.href, proxy, headers })
      if (bytes.length > 0) tap.record({ t: performance.now(), from: 'client', bytes, http, edited })
      tap.session.commit()
    }
    try {
      const headers = { ...request.headers, ...(bytes.length > 0 && { 'Content-Length': bytes.length }) }
      const answer = await network.request(url, { ...request, headers, onSend })
      const { statusCode: status = 0, statusMessage: statusText = '', rawHeaders } = answer
      tap.session.event({ event: 'http-response', http, status, statusText, headers: headerList(rawHeaders) })
      return [http, answer]
    } catch (error) {
      tap.session.event({ event: 'http-end', http, error: signal?.aborted ? undefined : messageOf(error) })
      throw error
    }
  }

  async function handle(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const given = await readUpTo(request, MAX_FRAME_BYTES)
    if (given.length > MAX_FRAME_BYTES) return void response.writeHead(413).end()
    const conversation = conversationOf(request, given)
    const { tap } = conversation
    const answerWith = (reply: Buffer): void => {
      tap.record({ t: performance.now(), from: 'server', bytes: reply, edited: true })
      tap.session.commit()
      conversation.stream?.(reply)
      if (conversation.stream) response.writeHead(202).end()
      else response.writeHead(200, { 'Content-Type': 'application/json' }).end(reply)
    }
    const gone = new AbortController()
    expiry.wake(conversation)
    conversation.busy++
    response.on('close', () => {
      gone.abort()
      if (--conversation.busy === 0 && open.has(conversation)) expiry.rest(conversation)
    })

    const forward = (body: Buffer, isEdited: boolean): Promise<void> =>
      passOn(conversation, request, response, gone.signal, body, isEdited)
    const pending =
      given.length > 0 &&
      tap.interceptor.intercept<unknown>('client', given, {
        forward,
        reply: answerWith,
        cut: () => response.destroy(),
        gone: gone.signal,
        // A dropped request is left waiting, as a lost one would be.
        drop: () =>
          gone.signal.aborted || (awaitsAnswer(given) && !conversation.stream) || response.writeHead(202).end(),
      })
    await (pending || forward(given, false))
  }

  async function passOn(
    conversation: Conversation,
    request: IncomingMessage,
    response: ServerResponse,
    gone: AbortSignal,
    forward: Buffer,
    isEdited: boolean,
  ): Promise<void> {
    const { tap, bodyHeaders } = conversation
    const url = upstreamOf(network.url, request.url ?? '/')
    const own = { ...withoutHopHeaders(request.rawHeaders), ...setting.server.headers }
    const headers = isEdited ? bodyHeaders.refreshed(own, forward.toString()) : own
    const sending = { method: request.method ?? 'GET', headers, body: forward, signal: gone }
    const [http, answer] = await ask(conversation, url, sending, isEdited)
    const sessionId = answer.headers['mcp-session-id']?.toString()
    if (sessionId !== undefined) known.set(sessionId, conversation)

    await relayResponse(
      {
        http,
        url,
        answer,
        response,
        tap,
        gone,
        mayNameEndpoint: request.method === 'GET' && !request.headers['mcp-session-id'],
      },
      {
        onFrame: (bytes) => bodyHeaders.overhear(bytes),
        onEndpoint: (endpoint, stream) => known.set(endpoint, Object.assign(conversation, { stream, endpoint })),
        answerServer: (body) => {
          const target = conversation.endpoint ? upstreamOf(network.url, conversation.endpoint) : url
          const sent = {
            ...withoutHopHeaders(request.rawHeaders, OF_ONE_REQUEST),
            ...setting.server.headers,
            ...POSTING,
          }
          ask(conversation, target, { method: 'POST', headers: sent, body }, true).then(
            ([, accepted]) => accepted.resume(),
            () => {},
          )
        },
      },
    )
    const isOver = request.method === 'DELETE' || (request.method === 'GET' && conversation.stream !== undefined)
    if (isOver) end(conversation)
  }

  const listener = await listenOnLoopback(port, (request, response) => {
    handle(request, response).catch((error: unknown) => {
      if (response.headersSent) response.destroy()
      else response.writeHead(502, { 'Content-Type': 'text/plain' }).end(`Wirescope: ${messageOf(error)}\n`)
    })
  })
  latest = begin()
  return {
    url: new URL(network.url.pathname, listener.url).href,
    close: async () => {
      await listener.close()
      network.close()
      expiry.close()
      for (const conversation of open) end(conversation)
    },
  }
}

const awaitsAnswer = (body: Buffer): boolean =>
  (envelopesOf(body) ?? []).some((message) => kindOf(message) === 'request')

/** The path is the host's. The origin is always the server's, whatever the request says. */
function upstreamOf(server: URL, path: string): URL {
  const url = new URL(server)
  const [pathname = '/', ...query] = path.split('?')
  if (pathname !== server.pathname || query.length > 0) Object.assign(url, { pathname, search: query.join('?') })
  return url
}
