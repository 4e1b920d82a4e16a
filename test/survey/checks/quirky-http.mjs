/** The server of quirky-server.mjs on HTTP, with the quirks that only HTTP has. */
import { once } from 'node:events'
import { createServer } from 'node:http'
import { text } from 'node:stream/consumers'
import { answersOf, recorder, refusal } from './quirky-server.mjs'

const SESSION = 'berth-7'
const EVENTS = { 'content-type': 'text/event-stream' }
const JSON_TYPE = { 'content-type': 'application/json' }

const event = (reply) => `event: message\ndata: ${JSON.stringify(reply)}\n\n`
const isNotification = (message) => message !== undefined && message.id === undefined

/** Each may answer an exchange in place of the sound server, and then gives a true value. */
const INTERCEPTS = {
  redirects: ({ request, response }, status) =>
    request.url === '/mcp' && response.writeHead(Number(status), { location: '/mcp/' }).end(),
  'redirects-to-other-origin': ({ request, response }) =>
    request.url === '/mcp' &&
    response.writeHead(307, { location: `http://localhost:${request.socket.localPort}/mcp/` }).end(),
  'refuses-host': ({ response }) => response.writeHead(421).end('Invalid Host header'),
  'needs-revision-header': ({ request, response }) =>
    request.headers['mcp-session-id'] &&
    !request.headers['mcp-protocol-version'] &&
    response.writeHead(400).end('MCP-Protocol-Version is missing'),
  'unfinished-event': ({ reply, response }) => reply && response.writeHead(200, EVENTS).end(event(reply).trimEnd()),
  'misnamed-event': ({ reply, response }) =>
    reply && response.writeHead(200, EVENTS).end(event(reply).replace('message', 'response')),
  'stream-left-open': ({ reply, response }) => reply && response.writeHead(200, EVENTS).write(event(reply)),
  'get-web-page': ({ request, response }) =>
    request.method === 'GET' && response.writeHead(200, { 'content-type': 'text/html' }).end('<h1>Harbour</h1>'),
  'needs-token': ({ request, response }, token) =>
    request.headers.authorization !== `Bearer ${token}` && response.writeHead(401).end('Unauthorized'),
  'get-status': ({ request, response }, status) => request.method === 'GET' && response.writeHead(Number(status)).end(),
  'one-at-a-time': ({ request, response }) =>
    request.method === 'GET' && response.writeHead(200, EVENTS).write(':\n\n'),
  'notification-status': ({ message, response }, status) =>
    isNotification(message) && response.writeHead(Number(status)).end(),
  'notification-body': ({ message, response }) =>
    isNotification(message) && response.writeHead(200, JSON_TYPE).end(JSON.stringify(refusal(message))),
  'discover-status': ({ message, response }, status) =>
    message?.method === 'server/discover' && response.writeHead(Number(status)).end('No.'),
  'forgets-session': ({ request, response }) =>
    request.headers['mcp-session-id'] && response.writeHead(404).end('Session not found'),
  'content-type': ({ reply, response }, type) =>
    reply && response.writeHead(200, { 'content-type': type }).end(JSON.stringify(reply)),
  'event-stream': ({ reply, response }) => reply && response.writeHead(200, EVENTS).end(event(reply)),
  'event-with-crlf': ({ reply, response }) =>
    reply && response.writeHead(200, EVENTS).end(event(reply).replaceAll('\n', '\r\n')),
  'event-after-comment': ({ reply, response }) =>
    reply && response.writeHead(200, EVENTS).end(`: hello\n\nid: 1\ndata:\n\n${event(reply)}`),
  'answer-status': ({ reply, response }, status) =>
    reply && response.writeHead(Number(status), JSON_TYPE).end(JSON.stringify(reply)),
  'needs-session': ({ request, message, response }) =>
    message?.method !== 'initialize' &&
    !request.headers['mcp-session-id'] &&
    response.writeHead(400, JSON_TYPE).end(JSON.stringify(refusal({}, -32000, 'No session'))),
  'refuses-origin-header': ({ request, response }) => request.headers.origin && response.writeHead(403).end(),
  'web-page': ({ response }) => response.writeHead(200, { 'content-type': 'text/html' }).end('<h1>Harbour</h1>'),
}

function streamable({ request, response, message, reply }) {
  if (request.method !== 'POST') return response.writeHead(405).end()
  if (isNotification(message)) return response.writeHead(202).end()
  if (message.method === 'initialize') response.setHeader('mcp-session-id', SESSION)
  if (reply) response.writeHead(200, JSON_TYPE).end(JSON.stringify(reply))
}

/** The HTTP+SSE transport of 2024-11-05. */
function withEventStream(endpointOf) {
  let stream
  return ({ request, response, reply }) => {
    if (request.method === 'GET') {
      stream = response.writeHead(200, EVENTS)
      return stream.write(`event: endpoint\ndata: ${endpointOf(request)}\n\n`)
    }
    if (request.url !== '/messages') return response.writeHead(405).end()
    response.writeHead(202).end()
    if (reply) stream.write(event(reply))
  }
}

const TRANSPORTS = {
  'sse-only': () => withEventStream(() => '/messages'),
  'sse-wrong-path': () => withEventStream(() => '/inner/messages'),
  'sse-other-origin': () => withEventStream(({ socket }) => `http://localhost:${socket.localPort}/messages`),
}

/** Gives a Node server, whose endpoint is /mcp. */
export function quirkyHttp(quirk, recordFile) {
  const [name, detail] = quirk.split(':')
  const record = recorder(recordFile)
  const answer = answersOf(quirk)
  const serve = TRANSPORTS[name]?.() ?? streamable
  let previousEnded
  return createServer(async (request, response) => {
    if (name === 'one-at-a-time') {
      const turn = previousEnded
      previousEnded = Promise.all([turn, once(response, 'close')])
      await turn
    }
    const body = await text(request).catch(() => undefined)
    if (body === undefined) return
    const isEndpoint = /^\/(?:mcp|messages)\b/.test(request.url)
    const message = isEndpoint && body ? JSON.parse(body) : undefined
    record({ http: { method: request.method, url: request.url, headers: request.headers }, message })
    if (!isEndpoint) return response.writeHead(404).end()
    const exchange = { request, response, message, reply: message && answer(message) }
    if (!INTERCEPTS[name]?.(exchange, detail)) serve(exchange)
  })
}
