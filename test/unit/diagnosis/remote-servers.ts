/** Servers with an address that do not work, each for one reason. Where it can, the official SDK does the refusing. */
import { randomUUID } from 'node:crypto'
import { createServer, request as forward } from 'node:http'
import { createServer as createTlsServer } from 'node:https'
import { json, text } from 'node:stream/consumers'
import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js'
import { SSEServerTransport } from '@modelcontextprotocol/sdk/server/sse.js'
import { StreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/streamableHttp.js'
import { isInitializeRequest } from '@modelcontextprotocol/sdk/types.js'
import { freePort } from '../../support'
import { certificate } from '../../tls'

const HTML = { 'Content-Type': 'text/html' }
const JSON_TYPE = { 'Content-Type': 'application/json' }

function tides() {
  const server = new McpServer({ name: 'tides', version: '1' })
  server.registerTool('tide', { description: 'Gives the tide.' }, () => ({ content: [{ type: 'text', text: 'high' }] }))
  return server
}

export const stateless = (options) => async (request, response) => {
  const transport = new StreamableHTTPServerTransport(options)
  await tides().connect(transport)
  await transport.handleRequest(request, response)
}

/** The pattern of the SDK's examples. Without `parses`, it lacks their `express.json()`. */
export function withSessions({ parses = true, sessions = new Map() } = {}) {
  return async (request, response) => {
    const body = parses && request.method === 'POST' ? await json(request) : undefined
    let transport = sessions.get(request.headers['mcp-session-id'])
    if (!transport && isInitializeRequest(body)) {
      const onsessioninitialized = (id) => sessions.set(id, transport)
      transport = new StreamableHTTPServerTransport({ sessionIdGenerator: randomUUID, onsessioninitialized })
      await tides().connect(transport)
    }
    if (transport) return transport.handleRequest(request, response, body)
    const error = { code: -32000, message: 'Bad Request: No valid session ID provided' }
    return response.writeHead(400, JSON_TYPE).end(JSON.stringify({ jsonrpc: '2.0', error, id: null }))
  }
}

const notFound = ({ method, url }, response) =>
  response
    .writeHead(404, HTML)
    .end(`<!DOCTYPE html>\n<html>\n<title>Error</title>\n<pre>Cannot ${method} ${url.split('?')[0]}</pre>\n</html>`)

function overSse({ sessions = new Map(), before = async () => {} } = {}) {
  return async (request, response) => {
    const { pathname, searchParams } = new URL(request.url, 'http://here')
    if (request.method === 'GET' && pathname === '/sse') {
      const transport = new SSEServerTransport('/messages', response)
      sessions.set(transport.sessionId, transport)
      return tides().connect(transport)
    }
    if (pathname !== '/messages')
      return pathname === '/sse' ? response.writeHead(405).end() : notFound(request, response)
    await before(request)
    const transport = sessions.get(searchParams.get('sessionId'))
    return transport
      ? transport.handlePostMessage(request, response)
      : response.writeHead(400).end('No transport found for sessionId')
  }
}

export const answering = (status, headers, body) => (_request, response) =>
  response.writeHead(status, headers).end(body)

export const at = async (box, handle, path = '/mcp') =>
  `http://127.0.0.1:${await box.listen(createServer(handle))}${path}`

/** A reverse proxy. `change` gives what differs in the request that it passes on, or nothing for a path that it lacks. */
async function proxied(box, handle, path, change, pass = (answer, response) => answer.pipe(response)) {
  const port = await box.listen(createServer(handle))
  return at(
    box,
    (request, response) => {
      const changes = change(request)
      if (!changes) return notFound(request, response)
      const options = { host: '127.0.0.1', port, method: request.method, path: request.url, ...changes }
      const passed = forward({ ...options, headers: { ...request.headers, ...changes.headers } }, (answer) =>
        pass(answer, response.writeHead(answer.statusCode, { ...answer.headers, server: 'nginx' })),
      )
      response.on('close', () => passed.destroy())
      return request.pipe(passed.on('error', () => {}))
    },
    path,
  )
}

const guarded = { enableDnsRebindingProtection: true }
const overTls = async (box, handle) => box.listen(createTlsServer(certificate(box, 'own'), handle))
const redirecting = (status, location) => (request, response) =>
  request.url === '/mcp' ? response.writeHead(status, { Location: location }).end() : notFound(request, response)

function caught(handle) {
  return (request, response) => handle(request, response).catch((error) => response.writeHead(500).end(String(error)))
}

/**
 * Each has the row that must name it, what its first line must say, and how it is set up. `logged` is the row for the
 * official client's own error alone, where that says less. `sse` has the client speak HTTP+SSE, and `http` the other.
 */
export const BROKEN = {
  'nothing listens': {
    name: 'connection-refused',
    cause: /^127\.0\.0\.1:\d+ refused the connection/,
    start: async () => `http://127.0.0.1:${await freePort()}/mcp`,
  },
  'https to a plain port': {
    name: 'https-to-plain-port',
    cause: /does not speak TLS/,
    start: async (box) => (await at(box, stateless())).replace('http', 'https'),
  },
  'http to a TLS port': {
    name: 'closed-without-response',
    cause: /^A guess: .*wants TLS/,
    start: async (box) => `http://127.0.0.1:${await overTls(box, stateless())}/mcp`,
  },
  'a self-signed certificate': {
    name: 'certificate-not-trusted',
    cause: /not trusted: self-signed/,
    start: async (box) => `https://127.0.0.1:${await overTls(box, stateless())}/mcp`,
  },
  'a Host that is not on the list': {
    name: 'host-refused',
    cause: /refuses the Host header 127\.0\.0\.1:\d+\. /,
    start: (box) => at(box, stateless({ ...guarded, allowedHosts: ['localhost:3000'] })),
  },
  'a Host that the proxy has replaced': {
    name: 'host-refused',
    cause: /Host header tides:8000, which a proxy has put in place of 127\.0\.0\.1:\d+/,
    start: (box) =>
      proxied(box, stateless({ ...guarded, allowedHosts: ['localhost'] }), '/mcp', () => ({
        headers: { host: 'tides:8000' },
      })),
  },
  'an Origin that is not on the list': {
    name: 'origin-refused',
    cause: /Origin header https:\/\/desk\.example,/,
    headers: { Origin: 'https://desk.example' },
    start: (box) => at(box, stateless({ ...guarded, allowedOrigins: ['https://app.example'] })),
  },
  'a wrong path': {
    name: 'wrong-path',
    cause: /has no MCP endpoint at \/api\./,
    start: (box) => at(box, notFound, '/api'),
  },
  'HTTP+SSE to a Streamable HTTP server': {
    name: 'wrong-transport',
    cause: /^Wirescope spoke the older HTTP\+SSE/,
    transport: 'sse',
    start: (box) => at(box, withSessions()),
  },
  'Streamable HTTP to an HTTP+SSE server': {
    name: 'wrong-transport',
    cause: /^Wirescope spoke Streamable HTTP/,
    transport: 'http',
    start: (box) => at(box, overSse(), '/sse'),
  },
  'an endpoint without the proxy’s prefix': {
    name: 'endpoint-lacks-prefix',
    cause: /at \/tools\/sse names \/messages for messages, without the prefix \/tools /,
    start: (box) =>
      proxied(
        box,
        overSse(),
        '/tools/sse',
        ({ url }) => url.startsWith('/tools/') && { path: url.slice('/tools'.length) },
      ),
  },
  'an endpoint on another origin': {
    name: 'endpoint-on-other-origin',
    cause: /is on http:\/\/127\.0\.0\.1:\d+, and names http:\/\/tides:8000 /,
    start: (box) =>
      at(
        box,
        (request, response) => {
          if (request.method !== 'GET') return response.writeHead(405).end()
          return response
            .writeHead(200, { 'Content-Type': 'text/event-stream' })
            .write('event: endpoint\ndata: http://tides:8000/messages?id=1\n\n')
        },
        '/sse',
      ),
  },
  'a proxy that buffers the stream': {
    name: 'stream-buffered',
    cause: /^A guess: .*buffer/,
    logged: 'unknown',
    isSilent: true,
    start: (box) =>
      proxied(
        box,
        overSse(),
        '/sse',
        () => ({}),
        (answer, response) =>
          text(answer).then(
            (whole) => response.end(whole),
            () => {},
          ),
      ),
  },
  'messages that reach another worker': {
    name: 'session-lost',
    cause: /no longer knows the session/,
    start: (box) => {
      const sessions = new Map()
      return at(box, overSse({ sessions, before: async () => sessions.clear() }), '/sse')
    },
  },
  'a body that a parser has read, on HTTP+SSE': {
    name: 'body-already-read',
    cause: /^Something in the server/,
    start: (box) => at(box, overSse({ before: text }), '/sse'),
  },
  'a body that a parser has read': {
    name: 'body-already-read',
    cause: /reads the request’s body before the transport/,
    logged: 'unknown',
    transport: 'http',
    start: (box) =>
      at(box, async (request, response) => {
        await text(request)
        await stateless()(request, response)
      }),
  },
  'a body that nothing has parsed': {
    name: 'initialize-not-recognised',
    cause: /wants a session id with initialize/,
    logged: 'session-lost',
    start: (box) => at(box, withSessions({ parses: false })),
  },
  'one server for all clients': {
    name: 'transport-shared',
    cause: /one server object or one transport/,
    start: async (box) => {
      const server = tides()
      await server.connect(new StreamableHTTPServerTransport())
      return at(
        box,
        caught(() => server.connect(new StreamableHTTPServerTransport())),
      )
    },
  },
  'one transport for all clients': {
    name: 'transport-shared',
    cause: /one server object or one transport/,
    start: async (box) => {
      const transport = new StreamableHTTPServerTransport({ sessionIdGenerator: randomUUID })
      await tides().connect(transport)
      const url = await at(box, (request, response) => transport.handleRequest(request, response))
      const params = { protocolVersion: '2025-11-25', capabilities: {}, clientInfo: { name: 'first', version: '1' } }
      const body = JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'initialize', params })
      await (
        await fetch(url, {
          method: 'POST',
          body,
          headers: { ...JSON_TYPE, Accept: 'application/json, text/event-stream' },
        })
      ).text()
      return url
    },
  },
  'a proxy that replaces Accept': {
    name: 'media-type-refused',
    cause: /refuses the Accept header, although/,
    start: (box) => proxied(box, stateless(), '/mcp', () => ({ headers: { accept: 'application/json' } })),
  },
  'a Content-Type in the settings': {
    name: 'media-type-refused',
    cause: /wants "Content-Type: application\/json", and the request had "text\/plain"/,
    logged: 'none',
    headers: { 'Content-Type': 'text/plain' },
    start: (box) => at(box, stateless()),
  },
  'a redirect that loses the port': {
    name: 'redirect-changes-origin',
    cause: /\/mcp redirects to http:\/\/127\.0\.0\.1:\d+\/mcp\/, which has another host or port/,
    start: async (box) => at(box, redirecting(307, `http://127.0.0.1:${await freePort()}/mcp/`)),
  },
  'a redirect that turns POST into GET': {
    name: 'redirect-not-followed',
    cause: /has moved to http:\S+\/mcp\/, and a client that follows HTTP 301/,
    start: (box) => at(box, redirecting(301, '/mcp/')),
  },
  'a redirect in a circle': {
    name: 'redirect-loop',
    cause: /in a circle/,
    logged: 'redirect-not-followed',
    start: (box) =>
      at(box, ({ url }, response) => response.writeHead(307, { Location: url === '/mcp' ? '/mcp/' : '/mcp' }).end()),
  },
  'a login wall': {
    name: 'login-wall',
    cause: /redirects to a login page, http:\S+\/users\/sign_in,/,
    start: (box) => at(box, redirecting(302, '/users/sign_in?back=mcp')),
  },
  'a web page': {
    name: 'web-page',
    cause: /is a web page/,
    start: (box) => at(box, answering(200, HTML, '<!doctype html><title>Tides</title>')),
  },
  'a REST API': {
    name: 'not-an-mcp-answer',
    cause: /is no MCP endpoint/,
    logged: 'unknown',
    start: (box) => at(box, answering(200, JSON_TYPE, '{"status":"ok"}')),
  },
  'an initialize that is only accepted': {
    name: 'not-an-mcp-answer',
    cause: /accepts initialize with HTTP 202/,
    logged: 'unknown',
    isSilent: true,
    start: (box) => at(box, answering(202, {})),
  },
  'a stream of HTTP+SSE in answer to a POST': {
    name: 'wrong-transport',
    cause: /answered with the endpoint event/,
    logged: 'unknown',
    isSilent: true,
    start: (box) => at(box, (_request, response) => new SSEServerTransport('/messages', response).start()),
  },
  'a server that never responds': {
    name: 'host-unreachable',
    cause: /^A guess: \S+ sent no response at all/,
    logged: 'unknown',
    isSilent: true,
    start: (box) => at(box, () => {}),
  },
  'a firewall’s challenge': {
    name: 'firewall-challenge',
    cause: /for a bot/,
    start: (box) => at(box, answering(403, HTML, '<!DOCTYPE html><html><head><title>Just a moment...</title>')),
  },
  'a proxy with no server': {
    name: 'server-down-behind-proxy',
    cause: /^The proxy \(nginx\) at \S+ gets no answer/,
    start: (box) =>
      at(box, answering(502, { ...HTML, Server: 'nginx' }, '<html><title>502 Bad Gateway</title></html>')),
  },
  'a limit on requests': {
    name: 'rate-limited',
    cause: /wait of 30\.0 s/,
    start: (box) => at(box, answering(429, { 'Retry-After': '30' }, 'Too many requests')),
  },
  'an exception': {
    name: 'server-error',
    cause: /on initialize with HTTP 500, and gave no reason/,
    start: (box) => at(box, answering(500, {}, 'Internal Server Error')),
  },
  'a sign-in': {
    name: 'sign-in-needed',
    cause: /wants a sign-in/,
    start: (box) =>
      at(box, answering(401, { 'WWW-Authenticate': 'Bearer error_description="Bring a token"' }, 'Unauthorized')),
  },
  'a 401 with no challenge': {
    name: 'key-needed',
    cause: /no WWW-Authenticate header.*unauthorized: Send X-Api-Key\./,
    logged: 'sign-in-needed',
    start: (box) => at(box, answering(401, JSON_TYPE, '{"error":"unauthorized","error_description":"Send X-Api-Key"}')),
  },
  'a key that is refused': {
    name: 'key-needed',
    cause: /does not accept the X-Api-Key header\. It says: Unknown key/,
    logged: 'sign-in-needed',
    headers: { 'X-Api-Key': 'harbour-secret' },
    start: (box) => at(box, answering(401, JSON_TYPE, '{"error":"Unauthorized","message":"Unknown key"}')),
  },
  'an account without the right': {
    name: 'forbidden',
    cause: /forbids initialize\. It says: Forbidden for the free plan\./,
    start: (box) => at(box, answering(403, JSON_TYPE, '{"detail":"Forbidden for the free plan"}')),
  },
}
