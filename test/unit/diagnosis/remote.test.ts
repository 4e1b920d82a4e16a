/** Servers with an address that do not work. The official client shows that each is broken, and its error is a host's log. */
import { createServer } from 'node:http'
import { Client } from '@modelcontextprotocol/sdk/client/index.js'
import { SSEClientTransport } from '@modelcontextprotocol/sdk/client/sse.js'
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js'
import { describe, expect } from 'vitest'
import { test } from '../box'
import { scripted, STREAM } from '../client/scripted-server'
import { diagnosed, fromLog } from './diagnosed'
import { answering, at, BROKEN, stateless, withSessions } from './remote-servers'

/** What a host logs: the error, with its code and its cause. */
async function errorOfOfficialClient(url, { headers, transport = url.endsWith('/sse') ? 'sse' : 'http', isSilent }) {
  const client = new Client({ name: 'host', version: '1' })
  const Transport = transport === 'sse' ? SSEClientTransport : StreamableHTTPClientTransport
  const listing = client
    .connect(new Transport(new URL(url), { requestInit: { headers } }))
    .then(() => client.listTools())
  const waiting = new Promise((_resolve, reject) => isSilent && setTimeout(reject, 300, new Error('Timed out')))
  try {
    await Promise.race([listing, waiting])
    return undefined
  } catch ({ message, code, cause }) {
    return [message, code && `  code: ${code}`, cause && `  cause: ${cause.code} ${cause.message}`]
      .filter(Boolean)
      .join('\n')
  } finally {
    await client.close()
  }
}

/** With the revision pinned, there is no probe to wait for. */
const SOON_GIVEN_UP = { timeoutSeconds: 1.5, protocol: '2025-11-25' }

const callTide = ({ connection }) => connection.request('tools/call', '{"name":"tide"}')

test.for(Object.entries(BROKEN))('%s is named on the first line', async ([, broken], { box }) => {
  const { name, cause, logged = name, start, headers, transport = 'auto', isSilent } = broken
  const url = await start(box)
  const own = await diagnosed(box, { url, headers, transport, ...(isSilent && SOON_GIVEN_UP) })
  expect(own.name).toBe(name)
  expect(own.said.split('\n')[0]).toMatch(cause)
  expect(own.said).not.toContain('harbour-secret')
  expect(own.fromSession).toMatchObject({ name, fix: own.fix })
  const error = await errorOfOfficialClient(url, broken)
  expect(error === undefined ? 'none' : fromLog({ transport: 'http', url }, [error]).name).toBe(logged)
})

test('the same servers without a mistake work for both', async ({ box }) => {
  for (const handle of [stateless(), withSessions()]) {
    const url = await at(box, handle)
    expect(await errorOfOfficialClient(url, {})).toBeUndefined()
    expect(await diagnosed(box, { url }, callTide)).toBeUndefined()
  }
})

describe('after the handshake', () => {
  test('a server that dies in a call is not told that it may want https', async ({ box }) => {
    const { server } = await scripted(box, { 'tools/call': ({ request }) => request.socket.destroy() })
    const { said } = await diagnosed(box, server, callTide)
    expect(said).toMatch(/^\S+ cut the connection during tools\/call tide, having answered before\./)
    expect(said).not.toContain('https')
  })

  test('a server that has stopped is told from one that never ran', async ({ box }) => {
    const listener = createServer((request, response) =>
      stateless()(request, response.setHeader('Connection', 'close')),
    )
    const url = `http://127.0.0.1:${await box.listen(listener)}/mcp`
    const { cause } = await diagnosed(box, { url }, (client) => {
      listener.close()
      return callTide(client)
    })
    expect(cause).toMatch(/the server has stopped/)
  })

  test('a session that a restart has lost is named', async ({ box }) => {
    const sessions = new Map()
    const { name, fix, fromSession } = await diagnosed(
      box,
      { url: await at(box, withSessions({ sessions })) },
      async (client) => {
        await callTide(client)
        sessions.clear()
        return callTide(client)
      },
    )
    expect([name, fromSession.name]).toEqual(['session-lost', 'session-lost'])
    expect(fix).toContain('with 404')
  })

  const cut = (response) => response.writeHead(200, STREAM).write(':\n\n', () => response.destroy())
  test.for([
    ['stream-cut', /^The response to tools\/call tide was cut .*crashed/s, cut],
    ['proxy-timeout', /stopped waiting .* tools\/call tide/, (response) => response.writeHead(504).end()],
    [
      'refused-with-description',
      /It says: closed: Low water/,
      (response) => response.writeHead(409).end('{"error":"closed","error_description":"Low water"}'),
    ],
    ['request-too-large', /tools\/call tide, \d+ bytes,/, (response) => response.writeHead(413).end()],
    [
      'insufficient-scope',
      /lacks the scope "tides", which tools\/call tide needs.*Ask the harbour master/s,
      (response) =>
        response
          .writeHead(403, {
            'WWW-Authenticate': 'Bearer error=insufficient_scope, scope=tides',
            'Content-Type': 'application/json',
          })
          .end('{"error":"insufficient_scope","error_description":"Ask the harbour master"}'),
    ],
  ])('%s is named (%#)', async ([name, said, onCall], { box }) => {
    const { server } = await scripted(box, { 'tools/call': ({ response }) => onCall(response) })
    expect(await diagnosed(box, server, callTide)).toMatchObject({
      name,
      said: expect.stringMatching(said),
      fromSession: { name },
    })
  })

  test('a call’s own error is left as the server gave it', async ({ box }) => {
    const { server } = await scripted(box, {
      'tools/call': ({ error }) => error(-32603, 'fetch failed: ECONNREFUSED', 500),
    })
    expect(await diagnosed(box, server, callTide)).toBeUndefined()
  })
})

test('a forward proxy that wants credentials is told from the server', async ({ box }) => {
  const proxy = await at(box, answering(407, {}), '')
  const { cause } = await diagnosed(box, { url: await at(box, stateless()), proxy })
  expect(cause).toMatch(`The proxy ${new URL(proxy).host} wants credentials`)
})

describe('in a host’s log', () => {
  const bridge = ['[7] Connecting to remote server: http://localhost:3000/mcp']
  test.for([
    [
      'localhost-is-ipv6',
      ['[7] Connection error: TypeError: fetch failed', '  cause: Error: connect ECONNREFUSED ::1:3000'],
    ],
    ['host-not-found', ['[7] SseError: SSE error: TypeError: fetch failed: getaddrinfo ENOTFOUND tides.example']],
    ['not-reached', ['[7] Connection error: TypeError: fetch failed']],
    ['wrong-path', ['[7] Error POSTing to endpoint (HTTP 404): Not Found', '[7] SSE error: Non-200 status code (404)']],
    [
      'server-down-behind-proxy',
      ['[7] Error POSTing to endpoint (HTTP 405): ', '[7] SSE error: Non-200 status code (502)'],
    ],
    [
      'no-dynamic-registration',
      [
        '[7] Error POSTing to endpoint (HTTP 405): ',
        '[7] Error: Incompatible auth server: does not support dynamic client registration',
      ],
    ],
    ['resource-mismatch', ['[7] Error: Protected resource http://a/ does not match expected http://b/mcp (or origin)']],
    ['new-token-refused', ['[7] Streamable HTTP error: Server returned 401 after successful authentication']],
    [
      'no-dynamic-registration',
      [
        '[7] Fatal error: Dynamic Client Registration rejected (HTTP 404): no',
        "  redirect_uris: [ 'http://localhost:1/' ],",
      ],
    ],
    ['registration-refused', ['[7] Dynamic client registration failed: HTTP 403']],
    [
      'bridge-awaits-sign-in',
      ['Please authorize this client by visiting:', 'https://id.example/authorize?redirect_uri=x'],
    ],
    [
      'bridge-refuses-http',
      ['Error: Non-HTTPS URLs are only allowed for localhost or when --allow-http flag is provided'],
    ],
    ['stream-cut', ['[7] Error from remote server: Error: SSE stream disconnected: TypeError: terminated']],
    ['lifespan-not-run', ['[7] Error POSTing to endpoint (HTTP 500): Task group is not initialized.']],
    ['token-refused', ['[7] Error POSTing to endpoint (HTTP 401): {"error":"invalid_token"}']],
    ['refresh-failed', ['[7] InvalidGrantError: Invalid refresh token']],
  ])('a bridge’s stderr gives %s', ([name, lines]) => {
    expect(fromLog({}, ['Server disconnected.'], [...bridge, ...lines]).name).toBe(name)
  })

  test('a refusal that a bridge went past is not the cause', () => {
    const lines = [...bridge, '[7] Error POSTing to endpoint (HTTP 404): ', '[7] Connected to remote server using SSE']
    expect(fromLog({}, ['Server disconnected.'], lines).name).toBe('unknown')
  })

  test('a failure of npx to fetch a bridge is not taken for the bridge’s', () => {
    const server = { command: 'npx', args: ['-y', 'mcp-remote', 'https://tides.example/mcp'] }
    const { name } = fromLog(server, ['Connection closed'], ['npm error code ECONNREFUSED', 'npm error mcp-remote'])
    expect(name).not.toBe('connection-refused')
  })

  test('a stdio server’s own request that fails is not taken for the host’s', () => {
    const { cause } = fromLog({ command: 'node' }, ['Connection closed'], ['TypeError: fetch failed', 'HTTP 404'])
    expect(cause).not.toMatch(/could not reach|MCP endpoint/)
  })
})
