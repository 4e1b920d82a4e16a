/** The listening side of Streamable HTTP, for clients of either era. It routes frames, and knows little else of MCP. */
import { randomUUID } from 'node:crypto'
import type { IncomingMessage, ServerResponse } from 'node:http'
import { envelopesOf, idKey, kindOf, messageText } from '@shared/envelope'
import { type JsonText, member, numberAt, objectText, quote } from '@shared/json/text'
import { MAX_FRAME_BYTES } from '@shared/limits'
import { META } from '@shared/meta'
import { type Listener, listenOnLoopback } from '../transport/loopback'
import { readUpTo } from '../util/bytes'
import type { ClientLink, Service } from './service'
import { eventText } from './sse'

/** 2026-07-28 gives these errors an HTTP status of their own. */
const MODERN_STATUS = new Map([
  [-32601, 404],
  [-32020, 400],
  [-32021, 400],
  [-32022, 400],
])
const MOST_QUEUED = 1000

export interface HttpServing {
  makeService(link: ClientLink, identity: string): Service
  /** Names the client, or refuses it by returning nothing. By default all are one. */
  identify?(request: IncomingMessage): string | undefined
}

/** One service, and the open responses through which it can speak. */
class Channel implements ClientLink {
  readonly service: Service
  readonly requests = new Map<string, ServerResponse>()
  private stream: ServerResponse | undefined
  private queued: Array<string | Uint8Array> = []

  constructor(
    serving: HttpServing,
    readonly identity: string,
    readonly sessionId: string | undefined,
    readonly hangUp: () => void,
  ) {
    this.service = serving.makeService(this, identity)
  }

  send(message: string | Uint8Array, about?: JsonText): void {
    const [envelope] = envelopesOf(typeof message === 'string' ? Buffer.from(message) : message) ?? []
    if (!envelope || kindOf(envelope) === 'other') return
    if (kindOf(envelope) === 'answer') {
      const key = idKey(envelope.id ?? 'null')
      const response = this.requests.get(key)
      this.requests.delete(key)
      if (!response) return
      const isLast = ![...this.requests.values()].includes(response)
      if (response.headersSent || !isLast) return void (writeEvent(response, message), isLast && response.end())
      const code =
        envelope.error === 'present' && !this.sessionId ? numberAt(messageText(envelope), 'error', 'code') : 0
      return void response
        .writeHead(MODERN_STATUS.get(code ?? 0) ?? 200, { 'Content-Type': 'application/json' })
        .end(message)
    }
    const related = about ?? member(messageText(envelope), 'params', '_meta', `${META}subscriptionId`)
    const latest = [...this.requests.values()].at(-1)
    const response = (related === undefined ? undefined : this.requests.get(idKey(related))) ?? latest ?? this.stream
    if (response) writeEvent(response, message)
    else if (this.sessionId && this.queued.length < MOST_QUEUED) this.queued.push(message)
  }

  listen(response: ServerResponse): void {
    this.stream?.end()
    this.stream = response.on('close', () => this.stream === response && (this.stream = undefined))
    openStream(response)
    for (const message of this.queued.splice(0)) writeEvent(response, message)
  }

  async close(): Promise<void> {
    for (const response of [this.stream, ...this.requests.values()]) response?.end()
    await this.service.close()
  }
}

function openStream(response: ServerResponse): void {
  if (!response.headersSent)
    response.writeHead(200, { 'Content-Type': 'text/event-stream', 'Cache-Control': 'no-cache' }).flushHeaders()
}

function writeEvent(response: ServerResponse, message: string | Uint8Array): void {
  openStream(response)
  response.write(eventText({ event: 'message' }, Buffer.from(message)))
}

function refuse(response: ServerResponse, status: number, message: string, code = -32600): void {
  response
    .writeHead(status, { 'Content-Type': 'application/json' })
    .end(JSON.stringify({ jsonrpc: '2.0', id: null, error: { code, message } }))
}

export async function serveOnHttp(port: number, serving: HttpServing): Promise<Listener> {
  const channels = new Set<Channel>()
  const open = (identity: string, sessionId?: string): Channel => {
    const channel: Channel = new Channel(
      serving,
      identity,
      sessionId,
      () => void (channels.delete(channel) && channel.close()),
    )
    channels.add(channel)
    return channel
  }

  async function handle(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const identity = serving.identify ? serving.identify(request) : ''
    if (identity === undefined)
      return refuse(response.setHeader('WWW-Authenticate', 'Bearer'), 401, 'A bearer token is needed.')
    const sessionId = request.headers['mcp-session-id']
    const own = [...channels].filter((channel) => channel.identity === identity && channel.sessionId === sessionId)
    if (sessionId !== undefined && own.length === 0) return refuse(response, 404, 'There is no such session.')
    if (request.method !== 'POST') {
      const [channel] = sessionId === undefined ? [] : own
      if (channel && request.method === 'GET') return channel.listen(response)
      if (!channel || request.method !== 'DELETE')
        return refuse(response.setHeader('Allow', 'POST'), 405, 'Post MCP messages here.')
      channels.delete(channel)
      await channel.close()
      return void response.end()
    }

    const body = await readUpTo(request, MAX_FRAME_BYTES)
    if (body.length > MAX_FRAME_BYTES)
      return refuse(response, 413, `The limit for a frame is ${MAX_FRAME_BYTES / 2 ** 20} MiB.`)
    const messages = envelopesOf(body)
    if (!messages) return refuse(response, 400, 'The body is not JSON.', -32700)
    const ids = messages.filter((message) => kindOf(message) === 'request').map(({ id = '' }) => idKey(id))
    // Clients without sessions share a service, unless their ids would be taken for one another's.
    const shared = own.find(({ requests }) => sessionId !== undefined || !ids.some((id) => requests.has(id)))
    const channel = messages[0]?.method === 'initialize' ? open(identity, randomUUID()) : (shared ?? open(identity))
    if (channel.sessionId) response.setHeader('Mcp-Session-Id', channel.sessionId)
    for (const id of ids) channel.requests.set(id, response)
    if (ids.length === 0) response.writeHead(202).end()
    response.on('close', () => {
      for (const requestId of ids.filter((id) => channel.requests.get(id) === response)) {
        channel.requests.delete(requestId)
        // Without a session, closing the response is how a request is cancelled.
        const notice = objectText({
          jsonrpc: quote('2.0'),
          method: quote('notifications/cancelled'),
          params: objectText({ requestId }),
        })
        if (!channel.sessionId) channel.service.receive(Buffer.from(notice))
      }
    })
    channel.service.receive(body)
  }

  const listener = await listenOnLoopback(
    port,
    (request, response) => void handle(request, response).catch(() => response.destroy()),
  )
  const close = async (): Promise<void> => {
    await Promise.all([...channels].map((channel) => channel.close()))
    await listener.close()
  }
  return { url: listener.url, close }
}
