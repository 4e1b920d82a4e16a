/** The listening side of Streamable HTTP, for clients of either era. It finds each request's channel, or refuses it. */
import { randomUUID } from 'node:crypto'
import type { IncomingMessage, ServerResponse } from 'node:http'
import { type Envelope, envelopesOf, kindOf } from '@shared/envelope'
import { type JsonText, numberAt } from '@shared/json/text'
import { MAX_FRAME_BYTES } from '@shared/limits'
import { BodyHeaders } from '../protocol/body-headers'
import { errorReply, type Reply, replyText } from '../protocol/reply'
import { type Listener, listenOnLoopback } from '../transport/loopback'
import { readUpTo } from '../util/bytes'
import { IdleExpiry } from '../util/idle'
import { Channel, MODERN_STATUS } from './channel'
import { answerText } from '../protocol/messages'
import { claimsModern, httpRefusal } from './modern-request'
import type { ClientLink, Service } from './service'

/** How many idle sessions are kept. Each may own a process. */
const MOST_IDLE = 32
const MOST_IDLE_MOCKS = 1000

export interface HttpServing {
  makeService(link: ClientLink, identity: string): Service
  /** Names the client, or refuses it by returning nothing. By default all are one. */
  identify?(request: IncomingMessage): string | undefined
  /** A service costs next to nothing, and tells clients apart by their ids, so those are never changed. */
  isMock?: boolean
  /** Tools whose definitions are known before any client has listed them. */
  tools?: JsonText
}

function refuse(response: ServerResponse, status: number, reply: Reply | string, id: JsonText = 'null'): void {
  const body = answerText(id, typeof reply === 'string' ? errorReply(-32600, reply) : reply)
  response.writeHead(status, { 'Content-Type': 'application/json' }).end(body)
}

export async function serveOnHttp(port: number, serving: HttpServing): Promise<Listener> {
  const channels = new Set<Channel>()
  const bodyHeaders = new BodyHeaders()
  bodyHeaders.learn('tools/list', serving.tools ?? '{}')
  const end = async (channel: Channel): Promise<void> => {
    expiry.wake(channel)
    if (channels.delete(channel)) await channel.close()
  }
  const expiry = new IdleExpiry<Channel>(serving.isMock ? MOST_IDLE_MOCKS : MOST_IDLE, end)
  const open = (identity: string, isModern: boolean, sessionId?: string): Channel => {
    const channel: Channel = new Channel({
      identity,
      sessionId,
      isModern,
      bodyHeaders,
      makeService: (link) => serving.makeService(link, identity),
      hangUp: () => end(channel),
      onIdle: () => channels.has(channel) && expiry.rest(channel),
    })
    channels.add(channel)
    return channel
  }
  const channelsOf = (identity: string, sessionId: unknown): Channel[] =>
    [...channels].filter(({ options }) => options.identity === identity && options.sessionId === sessionId)

  function sessionless(identity: string, isModern: boolean, requests: Envelope[]): Channel {
    const keepsIds = serving.isMock || requests.length > 1
    const fits = (channel: Channel): boolean =>
      channel.options.isModern === isModern && !(keepsIds && requests.some((request) => channel.isUsing(request)))
    return channelsOf(identity, undefined).find(fits) ?? open(identity, isModern)
  }

  async function post(
    request: IncomingMessage,
    response: ServerResponse,
    identity: string,
    session?: Channel,
  ): Promise<void> {
    for (let wait = session?.service.pace?.(); wait; wait = session?.service.pace?.()) await wait
    const body = await readUpTo(request, MAX_FRAME_BYTES)
    if (body.length > MAX_FRAME_BYTES)
      return refuse(response, 413, `The limit for a frame is ${MAX_FRAME_BYTES / 2 ** 20} MiB.`)
    const messages = envelopesOf(body)
    const [first] = messages ?? []
    if (!messages || !first) return refuse(response, 400, errorReply(-32700, 'The body is not JSON.'))
    if (messages.every((message) => kindOf(message) === 'other'))
      return refuse(response, 400, 'The body is no JSON-RPC message.', first.id)
    const requests = messages.filter((message) => kindOf(message) === 'request')
    const isModern = !session && messages.some((message) => claimsModern(message, request.headers))
    if (isModern && (messages.length > 1 || kindOf(first) === 'answer'))
      return refuse(response, 400, 'On 2026-07-28 the body is one request or one notification.')
    const refusal = isModern && requests[0] && httpRefusal(requests[0], request.headers, bodyHeaders)
    if (refusal)
      return refuse(response, MODERN_STATUS.get(numberAt(replyText(refusal), 'code') ?? 0) ?? 400, refusal, first.id)
    if (session && !channels.has(session)) return refuse(response, 404, 'There is no such session.')

    const isOpening = first.method === 'initialize'
    const channel = isOpening
      ? open(identity, false, randomUUID())
      : (session ?? sessionless(identity, isModern, requests))
    if (channel.options.sessionId) response.setHeader('Mcp-Session-Id', channel.options.sessionId)
    expiry.wake(channel)
    channel.post(body, messages, response)
  }

  async function handle(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const identity = serving.identify ? serving.identify(request) : ''
    if (identity === undefined)
      return refuse(response.setHeader('WWW-Authenticate', 'Bearer'), 401, 'A bearer token is needed.')
    const sessionId = request.headers['mcp-session-id']
    const [session] = sessionId === undefined ? [] : channelsOf(identity, sessionId)
    if (sessionId !== undefined && !session) return refuse(response, 404, 'There is no such session.')
    if (request.method === 'POST') return post(request, response, identity, session)
    if (session && request.method === 'GET') {
      expiry.wake(session)
      return session.listen(response)
    }
    if (!session || request.method !== 'DELETE')
      return refuse(response.setHeader('Allow', 'POST'), 405, 'Post MCP messages here.')
    await end(session)
    response.end()
  }

  const listener = await listenOnLoopback(port, (request, response) => {
    handle(request, response).catch(() => response.destroy())
  })
  const close = async (): Promise<void> => {
    expiry.close()
    await Promise.all(Array.from(channels, end))
    await listener.close()
  }
  return { url: listener.url, close }
}
