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
import { ResponseRelay, withoutHopHeaders } from './proxy-response'
import { TapSession, type TapSetting } from './tap-session'

const OF_ONE_REQUEST = /^(?:accept|content-type|last-event-id|mcp-(?:method|name|param-.*))$/i
const POSTING = { 'Content-Type': 'application/json', Accept: 'application/json, text/event-stream' }
/** How many idle conversations are kept. Each holds a file open. */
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
    const tap = new TapSession(setting)
    const made = { tap, bodyHeaders: new BodyHeaders(), exchanges: 0, hasBegun: false, busy: 0 }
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
  /** The conversation that takes the requests that name none. */
  let latest: Conversation

  function conversationOf({ headers, url, method }: IncomingMessage, body: Buffer): Conversation {
    const found = known.get(headers['mcp-session-id']?.toString() ?? url)
    if (found) return found
    const isOpening = method === 'POST' && envelopesOf(body)?.[0]?.method === 'initialize'
    const isNamed = [...known.values()].includes(latest)
    if (!isNamed && isOpening && latest.hasBegun) end(latest)
    if (isNamed || !open.has(latest)) latest = begin()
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
    if (given.length > MAX_FRAME_BYTES) {
      response.writeHead(413).end()
      return
    }
    const conversation = conversationOf(request, given)
    const { tap, bodyHeaders } = conversation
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

    async function forward(body: Buffer, isEdited: boolean): Promise<void> {
      const { method = 'GET', rawHeaders } = request
      const url = upstreamOf(network.url, request.url ?? '/')
      const own = { ...withoutHopHeaders(rawHeaders), ...setting.server.headers }
      const headers = isEdited ? bodyHeaders.refreshed(own, body.toString()) : own
      const [http, answer] = await ask(conversation, url, { method, headers, body, signal: gone.signal }, isEdited)
      const sessionId = answer.headers['mcp-session-id']?.toString()
      if (sessionId !== undefined) known.set(sessionId, conversation)
      await new ResponseRelay({
        http,
        url,
        answer,
        response,
        tap,
        mayNameEndpoint: method === 'GET' && !request.headers['mcp-session-id'],
        onFrame: (bytes) => bodyHeaders.overhear(bytes),
        onEndpoint: (endpoint, stream) => known.set(endpoint, Object.assign(conversation, { stream, endpoint })),
        answerServer: (reply) => answerServer(conversation, request, reply).catch(() => {}),
      }).run()
      if (method === 'DELETE' || (method === 'GET' && conversation.stream)) end(conversation)
    }

    // A dropped request is left waiting, as a lost one would be.
    const drop = (): void => {
      if (!gone.signal.aborted && (!awaitsAnswer(given) || conversation.stream)) response.writeHead(202).end()
    }
    const route = { forward, drop, reply: answerWith, cut: () => response.destroy(), gone: gone.signal }
    const intercepted = given.length > 0 && tap.interceptor.intercept('client', given, route)
    await (intercepted || forward(given, false))
  }

  /** Posts a breakpoint's answer to a request of the server's, with the headers of the host's `request`. */
  async function answerServer(conversation: Conversation, request: IncomingMessage, body: Buffer): Promise<void> {
    const url = upstreamOf(network.url, conversation.endpoint ?? request.url ?? '/')
    const headers = { ...withoutHopHeaders(request.rawHeaders, OF_ONE_REQUEST), ...setting.server.headers, ...POSTING }
    const [, accepted] = await ask(conversation, url, { method: 'POST', headers, body }, true)
    accepted.resume()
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
