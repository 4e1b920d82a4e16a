import { createServer, request } from 'node:http'
import { createServer as createTlsServer } from 'node:https'
import { connect } from 'node:net'
import { json } from 'node:stream/consumers'
import { brotliCompressSync, createGzip, gzipSync } from 'node:zlib'
import { expect } from 'vitest'
import { listenOnLoopback } from '@main/transport/loopback'
import { sdkServer } from '../../fixtures/sdk-server.mjs'
import { linesOf, until } from '../../support'
import { certificate } from '../../tls'
import { test } from '../box'
import { record } from '../replay/record'

const JSON_TYPE = { 'Content-Type': 'application/json' }
const STREAM = { 'Content-Type': 'text/event-stream' }
const answer = (id, result = { content: [{ type: 'text', text: 'fine' }] }) =>
  JSON.stringify({ jsonrpc: '2.0', id, result })

/** A 2025-11-25 server with sessions. `onCall` and `onGet` decide the rest. */
async function legacyServer(box, { onCall, onGet = (response) => response.writeHead(405).end() }) {
  const state = { requests: [], session: 0 }
  const port = await box.listen(
    createServer(async (incoming, response) => {
      const { id, method } = incoming.method === 'POST' ? await json(incoming) : { method: incoming.method }
      state.requests.push({ method, ...incoming.headers })
      if (method === 'initialize') {
        const result = { protocolVersion: '2025-11-25', capabilities: {}, serverInfo: { name: 'legacy' } }
        return response
          .writeHead(200, { ...JSON_TYPE, 'Mcp-Session-Id': `s${++state.session}` })
          .end(answer(id, result))
      }
      if (incoming.headers['mcp-session-id'] !== `s${state.session}`) return response.writeHead(404).end()
      if (method === 'GET') return onGet(response, incoming.headers['last-event-id'])
      return id === undefined ? response.writeHead(202).end() : onCall(response, id)
    }),
  )
  const url = `http://127.0.0.1:${port}/mcp`
  return Object.assign(state, { url, server: { name: 'legacy', transport: 'http', protocol: '2025-11-25', url } })
}

const callAt = (box, url, ...flags) => box.cli(['call', 'x', '--protocol', '2025-11-25', '--url', url, ...flags])
const plainly = (response, id) => response.writeHead(200, JSON_TYPE).end(answer(id))

test('custom headers go with every request, and the session id with all after the handshake', async ({ box }) => {
  const { url, requests } = await legacyServer(box, { onCall: plainly })
  await callAt(box, url, '--header', 'X-Team: blue')
  expect(requests.map((seen) => `${seen.method} ${seen['x-team']} ${seen['mcp-session-id']}`).sort()).toEqual([
    'DELETE blue s1',
    'GET blue s1',
    'initialize blue undefined',
    'notifications/initialized blue s1',
    'tools/call blue s1',
  ])
})

test('a 404 starts a new session, visibly, and the call goes through', async ({ box }) => {
  const state = await legacyServer(box, { onCall: plainly })
  const path = await record(box, 's.jsonl', state.server, async ({ call }) => {
    await call('x')
    state.session++
    expect((await call('x')).content[0].text).toBe('fine')
  })
  expect((await box.cli(['show', path])).stdout).toMatch(/HTTP 404.*forgotten our session.*initialize.*fine/s)
})

test('a stream that breaks off is resumed after its last event, and so is the standing one', async ({ box }) => {
  let pending
  const { server, requests } = await legacyServer(box, {
    onCall: (response, id) => {
      pending = id
      response.writeHead(200, STREAM).write('id: call-1\nretry: 30\ndata:\n\n', () => response.destroy())
    },
    onGet: (response, last) => {
      response.writeHead(200, STREAM)
      if (last === 'call-1') response.write(`id: call-2\ndata: ${answer(pending)}\n\n`)
      else if (!last) response.end('id: standing-1\nretry: 30\ndata:\n\n')
    },
  })
  await record(box, 's.jsonl', server, async ({ call }) => {
    expect((await call('x')).content[0].text).toBe('fine')
    await until(() => requests.some((seen) => seen['last-event-id'] === 'standing-1'))
  })
  expect(box.read('s.jsonl')).toContain('Opening it again in 30 ms, after event call-1')
})

test('a socket that the server may be closing as idle is not used, though no timer had time to say so', async ({
  box,
}) => {
  const [used, closing] = [new Set(), new Set()]
  const { server } = await legacyServer(box, {
    onCall: (response, id) => {
      if (closing.has(response.socket)) return response.destroy()
      used.add(response.socket)
      return plainly(response, id)
    },
  })
  await record(box, 's.jsonl', server, async ({ call }) => {
    await Promise.all([call('x'), call('x'), call('x')])
    for (let calls = 0; calls < 20; calls++) await call('x')
    expect(used.size).toBeLessThan(20)
    for (const socket of used) closing.add(socket)
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1100)
    expect(await call('x')).toMatchObject({ content: [{ text: 'fine' }] })
  })
})

test('a call whose socket is cut fails, and is not sent again', async ({ box }) => {
  const { url, requests } = await legacyServer(box, { onCall: (response) => response.destroy() })
  expect(await callAt(box, url)).toMatchObject({ code: 1, stderr: expect.stringContaining('socket hang up') })
  expect(requests.filter(({ method }) => method === 'tools/call')).toHaveLength(1)
})

test('our own ports set no limit on an idle socket', async ({ box }) => {
  const listener = await listenOnLoopback(0, (_request, response) => response.end())
  box.cleanups.push(listener.close)
  const { headers } = await fetch(listener.url)
  expect([headers.get('connection'), headers.get('keep-alive')]).toEqual(['keep-alive', null])
})

test('a disconnect fails the pending call, though the server answers nothing at all', async ({ box }) => {
  const { server, requests } = await legacyServer(box, { onCall: () => {}, onGet: () => {} })
  await record(box, 's.jsonl', server, async ({ connection }) => {
    const pending = connection.request('tools/call', '{}')
    await until(() => requests.some(({ method }) => method === 'tools/call'))
    await connection.close()
    expect(await pending).toMatchObject({ status: 'failed', message: 'Disconnected.' })
  })
})

test.for([
  [
    'gzip',
    (response, id) => response.writeHead(200, { ...JSON_TYPE, 'Content-Encoding': 'gzip' }).end(gzipSync(answer(id))),
  ],
  [
    'Brotli',
    (response, id) =>
      response.writeHead(200, { ...JSON_TYPE, 'Content-Encoding': 'br' }).end(brotliCompressSync(answer(id))),
  ],
  [
    'an open gzip stream',
    (response, id) => {
      const zip = createGzip()
      zip.pipe(response.writeHead(200, { ...STREAM, 'Content-Encoding': 'gzip' }))
      zip.write(`data: ${answer(id)}\n\n`)
      zip.flush()
    },
  ],
])('an answer in %s is read', async ([, onCall], { box }) => {
  expect((await callAt(box, (await legacyServer(box, { onCall })).url)).stdout).toContain('fine')
})

test.for([
  [429, { 'Retry-After': '30' }, '', /limiting requests.*wait of 30.0 s/],
  [
    429,
    { ...JSON_TYPE, 'Retry-After': '2' },
    '{"jsonrpc":"2.0","id":null,"error":{"code":1,"message":"Slow"}}',
    /wait of 2.0 s.*Slow/s,
  ],
  [
    502,
    { 'Content-Type': 'text/html' },
    '<html><title>Bad Gateway</title>',
    /^A proxy .* gets no answer.*HTTP 502 Bad Gateway/s,
  ],
  [200, { 'Content-Type': 'text/html' }, '<html>', /is a web page, not an MCP endpoint/],
  [301, { Location: '/v2/mcp' }, '', /moved to http:\S+\/v2\/mcp/],
])('HTTP %i gets a plain diagnosis (%#)', async ([status, headers, body, diagnosis], { box }) => {
  const { url } = await legacyServer(box, { onCall: (response) => response.writeHead(status, headers).end(body) })
  expect(await callAt(box, url)).toMatchObject({ code: 1, stderr: expect.stringMatching(diagnosis) })
})

test('a wrong path and a wrong transport are named', async ({ box }) => {
  const { url } = await box.everything('streamableHttp')
  expect((await box.cli(['list', '--url', `${url}x`])).stderr).toMatch(/no MCP endpoint at \/mcpx.*Check the path/s)
  expect((await box.cli(['list', '--url', url, '--transport', 'sse'])).stderr).toContain(
    'as a Streamable HTTP server does',
  )
})

test('each hop of a redirect is logged, and credentials stay with their origin', async ({ box }) => {
  const { handle } = sdkServer()
  const seen = []
  const elsewhere = await box.listen(
    createServer((incoming, response) => {
      seen.push(incoming.headers['x-key'])
      return handle(incoming, response)
    }),
  )
  const home = await box.listen(
    createServer(({ url, headers }, response) => {
      seen.push(headers['x-key'])
      response.writeHead(307, { Location: url === '/mcp' ? '/mcp/' : `http://127.0.0.1:${elsewhere}/mcp` }).end()
    }),
  )
  expect((await box.cli(['list', '--url', `http://127.0.0.1:${home}/mcp`, '--header', 'X-Key: k'])).code).toBe(0)
  expect(seen.slice(0, 3)).toEqual(['k', 'k', undefined])
  const events = linesOf(box.sessions()[0]).map((line) => JSON.parse(line))
  expect(events.flatMap(({ http, status }) => (http === 1 && status) || [])).toEqual([307, 307, 200])
})

async function tlsServer(box, options) {
  const { handle } = sdkServer()
  const state = { requests: 0 }
  const port = await box.listen(
    createTlsServer(options, (incoming, response) => {
      state.requests++
      return handle(incoming, response)
    }),
  )
  return Object.assign(state, {
    port,
    list: (flags, env) => box.cli(['list', '--url', `https://127.0.0.1:${port}/mcp`, ...flags], { env }),
  })
}

test('a self-signed certificate gets nothing from us until an exception names it', async ({ box }) => {
  const own = certificate(box, 'own')
  const server = await tlsServer(box, own)
  expect(await server.list([])).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(`self.signed[^]*--trust[^]*${own.fingerprint}`),
  })
  expect((await server.list(['--trust', certificate(box, 'other').fingerprint])).stderr).toContain('not the one')
  expect(server.requests).toBe(0)
  expect((await server.list(['--trust', own.fingerprint.toLowerCase()])).code).toBe(0)
})

test('a CA file, the system’s roots and a client certificate are used', async ({ box }) => {
  const ca = certificate(box, 'ca').cert
  certificate(box, 'me', 'ca')
  const server = await tlsServer(box, { ...certificate(box, 'server', 'ca'), ca, requestCert: true })
  const mine = ['--cert', 'me.pem', '--key', 'me.key']
  expect((await server.list(['--ca', 'ca.pem'])).stderr).toContain('wants a client certificate')
  expect((await server.list(['--ca', 'missing.pem'])).stderr).toContain('missing.pem')
  expect((await server.list(['--ca', 'ca.pem', ...mine])).code).toBe(0)
  expect((await server.list(mine, { SSL_CERT_FILE: box.path('ca.pem') })).code).toBe(0)
})

test('the proxy variables are honoured, and a server’s own proxy wins', async ({ box }) => {
  const own = certificate(box, 'own')
  const [secure, plain] = [(await tlsServer(box, own)).port, await box.listen(createServer(sdkServer().handle))]
  const logins = new Set()
  // Only this proxy knows where mcp.test is.
  const proxy = createServer((incoming, response) => {
    const options = { host: '127.0.0.1', port: plain, method: incoming.method, headers: incoming.headers }
    incoming.pipe(
      request(options, (answered) => answered.pipe(response.writeHead(answered.statusCode, answered.headers))),
    )
  }).on('connect', ({ headers }, socket) => {
    logins.add(atob(headers['proxy-authorization'].slice('Basic '.length)))
    socket.write('HTTP/1.1 200 OK\r\n\r\n')
    socket
      .on('error', () => {})
      .pipe(connect(secure, '127.0.0.1').on('error', () => {}))
      .pipe(socket)
  })
  const address = `http://me:proxy-password@127.0.0.1:${await box.listen(proxy)}`
  for (const [flags, env] of [
    [['--url', 'http://mcp.test/mcp'], { HTTP_PROXY: address }],
    [['--url', 'https://mcp.test/mcp', '--ca', 'own.pem'], { https_proxy: address }],
    [
      ['--url', 'https://mcp.test/mcp', '--trust', own.fingerprint, '--proxy', address],
      { HTTPS_PROXY: 'http://127.0.0.1:9' },
    ],
    [['--url', `http://127.0.0.1:${plain}/mcp`], { HTTP_PROXY: 'http://127.0.0.1:9' }],
  ]) {
    expect(await box.cli(['list', ...flags], { env })).toMatchObject({ code: 0, stderr: '' })
  }
  expect([...logins]).toEqual(['me:proxy-password'])
  expect(box.sessions().map(box.read).join()).not.toMatch(/proxy-password|bWU6cHJveHk/)
})

test('the session says when it holds only the beginning of a body', async ({ box }) => {
  const { url } = await legacyServer(box, {
    onCall: (response) => response.writeHead(500, { 'Content-Type': 'text/html' }).end('x'.repeat(2 ** 20 + 1)),
  })
  expect((await callAt(box, url, '--record', 's.jsonl')).code).toBe(1)
  expect((await box.cli(['show', 's.jsonl'])).stdout).toContain('Only its beginning is kept.')
})
