import { connect, createServer } from 'node:net'
import { createServer as createTlsServer } from 'node:tls'
import { brotliCompressSync, deflateRawSync, deflateSync, gzipSync } from 'node:zlib'
import { expect } from 'vitest'
import { replay } from '@main/api'
import { freePort, nodeServer, until } from '../../support'
import { certificate } from '../../tls'
import { test } from '../box'
import { FINE, JSON_TYPE, rpc, run, scripted, STREAM, tool } from './scripted-server'

const call = (client) => client.call('tide')
const outcomeOfCall = ({ connection }) => connection.request('tools/call', '{"name":"tide"}')
const list = async ({ connection }) => {
  const { items, problem } = await connection.lists.read('tools')
  return { names: items.map((item) => JSON.parse(item).name), problem }
}

/** One frame with one raw block, as RFC 8878 lays it out. */
const zstd = (text) => {
  const header = Buffer.from([0x28, 0xb5, 0x2f, 0xfd, 0, 0, 0, 0, 0])
  header.writeUIntLE((text.length << 3) | 1, 6, 3)
  return Buffer.concat([header, Buffer.from(text)])
}
const coded = (coding) => ({ ...JSON_TYPE, 'Content-Encoding': coding })

test.for([
  ['a plain body', JSON_TYPE, String, []],
  ['zstd', coded('zstd'), zstd, []],
  ['two codings', coded('gzip, br'), (text) => brotliCompressSync(gzipSync(text)), []],
  ['x-gzip', coded('X-GZIP'), gzipSync, []],
  ['deflate', coded('deflate'), deflateSync, []],
  ['identity', coded('identity'), String, []],
  ['raw deflate', coded('deflate'), deflateRawSync, ['content-coding']],
  ['plain text labelled gzip', coded('gzip'), String, ['content-coding']],
  ['plain text labelled br', coded('br'), String, ['content-coding']],
  ['a charset as the coding', coded('utf-8'), String, ['content-coding']],
  ['gzip with no label', JSON_TYPE, gzipSync, ['content-coding']],
  ['gzip labelled br', coded('br'), gzipSync, ['content-coding']],
  ['gzip applied twice', coded('gzip'), (text) => gzipSync(gzipSync(text)), ['content-coding']],
  ['a byte order mark', JSON_TYPE, (text) => `\ufeff${text}`, ['marked-frame']],
  ['a guard against script inclusion', JSON_TYPE, (text) => `)]}'\n${text}`, ['marked-frame']],
  ['a mark inside an event', STREAM, (text) => `data: \ufeff${text}\n\n`, ['marked-frame']],
  ['a mark before a stream, which is allowed', STREAM, (text) => `\ufeffdata: ${text}\n\n`, []],
  ['an event with no end', STREAM, (text) => `data: ${text}`, ['unfinished-event']],
  ['events labelled as JSON', JSON_TYPE, (text) => `event: message\ndata: ${text}\n\n`, ['content-type']],
  ['JSON labelled as events', STREAM, String, ['content-type']],
  ['JSON labelled as a page', { 'Content-Type': 'text/html' }, String, ['content-type', 'http-headers']],
  ['an empty error beside the result', JSON_TYPE, (text) => text.replace('{', '{"error":{},'), ['malformed-message']],
  ['an empty method in the answer', JSON_TYPE, (text) => text.replace('{', '{"method":"",'), ['empty-for-absent']],
])('an answer is read through %s', async ([, headers, write, rules], { box }) => {
  const { server } = await scripted(box, {
    'tools/call': ({ id, response }) => response.writeHead(200, headers).end(write(rpc({ id, result: FINE }))),
  })
  const done = await run(box, server, call)
  expect(done.value).toEqual(FINE)
  expect(done.rules.sort()).toEqual(rules)
})

test.for([
  [
    'an unknown coding',
    coded('lz4'),
    Buffer.from([4, 0x22, 0x4d, 0x18, 0, 1]),
    /"lz4".*no coding that Wirescope knows/,
  ],
  ['damaged gzip', coded('gzip'), Buffer.from('1f8b08000000000000ffffffffffff', 'hex'), /cannot be unpacked as gzip/],
  ['UTF-16', JSON_TYPE, Buffer.from('\ufeff{"jsonrpc":"2.0"}', 'utf16le'), /not UTF-8 text/],
])('%s fails with its cause', async ([, headers, bytes, cause], { box }) => {
  const { server } = await scripted(box, {
    'tools/call': ({ response }) => response.writeHead(200, headers).end(bytes),
  })
  expect((await run(box, server, outcomeOfCall)).value.message).toMatch(cause)
})

test('on stdio, marks around a frame are passed over and recorded, and a logged copy is no answer', async ({ box }) => {
  const source = `const marks = [['\\ufeff', ''], ['\\x1b[0m\\x1b]0;title\\x07', '\\x1b[0m'], ['\\x1e', '\\0']]
    require('readline').createInterface({ input: process.stdin }).on('line', (line) => {
      const { id } = JSON.parse(line)
      if (id === undefined) return
      console.log('Sending ' + JSON.stringify({ jsonrpc: '2.0', id, result: { logged: true } }))
      console.log(marks[id % 3].join(JSON.stringify({ jsonrpc: '2.0', id, result: { id } })))
    })`
  const server = { ...nodeServer('marks', '-e', source), protocol: '2025-11-25' }
  const { value, rules, lines } = await run(box, server, async ({ send }) => [await send('ping'), await send('ping')])
  expect(value).toEqual([{ id: 2 }, { id: 3 }])
  expect(rules).toEqual(expect.arrayContaining(['marked-frame', 'stray-output']))
  expect(lines.map(({ text }) => text)).toContain('\ufeff{"jsonrpc":"2.0","id":3,"result":{"id":3}}')
})

const page = (names, nextCursor) => ({ tools: names.map(tool), nextCursor })

test.for([
  ['gives the only page again', { none: page(['a', 'b'], ''), '': page(['a', 'b'], '') }],
  ['gives the first of two again', { none: page(['a'], '1'), 1: page(['b'], ''), '': page(['a'], '1') }],
  ['is refused', { none: page(['a', 'b'], '') }],
  ['is a real one, as the specification allows', { none: page(['a'], ''), '': page(['b']) }],
])('each tool is listed once when an empty cursor %s', async ([, pages], { box }) => {
  const { server } = await scripted(box, {
    'tools/list': ({ params: { cursor = 'none' } = {}, result, error }) =>
      pages[cursor] ? result(pages[cursor]) : error(-32602, 'Bad cursor'),
  })
  const { value, rules, path } = await run(box, server, list)
  expect(value).toEqual({ names: ['a', 'b'], problem: undefined })
  expect(await replay(path, { url: server.url })).toMatchObject({ steps: [{ verdict: 'same' }] })
  expect(rules).toContain('empty-cursor')
})

test('a server that ignores its cursor lists each tool once, and the list is not taken for whole', async ({ box }) => {
  const { server } = await scripted(box, { 'tools/list': ({ result }) => result(page(['a'], 'next')) })
  expect((await run(box, server, list)).value).toEqual({ names: ['a'], problem: expect.stringContaining('loop') })
})

test('a null list is an empty one, and draws a finding', async ({ box }) => {
  const { server } = await scripted(box, { 'tools/list': ({ result }) => result({ tools: null, nextCursor: null }) })
  const { value, findings } = await run(box, server, list)
  expect(value).toEqual({ names: [], problem: undefined })
  expect(findings[0].message).toContain('tools should be')
})

test('null and empty stand for absent in a list, a greeting, a header and a notification', async ({ box }) => {
  const { server, asked } = await scripted(box, {
    initialize: ({ response, result }) => {
      response.setHeader('Mcp-Session-Id', '')
      result({
        protocolVersion: '',
        capabilities: { tools: {}, prompts: null },
        serverInfo: { name: 's', version: '1' },
      })
    },
    'tools/list': ({ id, response }) => {
      const changed = rpc({ id: null, method: 'notifications/tools/list_changed' })
      response.writeHead(200, STREAM).end(`data: ${changed}\n\ndata: ${rpc({ id, result: { tools: null } })}\n\n`)
    },
  })
  const heard = []
  const work = async (client) => ({ ...(await list(client)), ...client.connection.greeting })
  const { value, findings } = await run(box, server, work, { onNotification: (method) => heard.push(method) })
  expect(value).toMatchObject({ names: [], problem: undefined, revision: '2025-11-25', capabilities: '{"tools":{}}' })
  expect(heard).toEqual(['notifications/tools/list_changed'])
  expect(asked('tools/list')[0].headers).not.toHaveProperty('mcp-session-id')
  const said = findings.map(({ message }) => message).join('\n')
  for (const words of ['"protocolVersion":""', '"id":null', 'session id']) expect(said).toContain(words)
})

const refuse =
  (status, headers) =>
  ({ response }) =>
    response.writeHead(status, headers).end()

test.for([
  ['a 401', refuse(401, { 'WWW-Authenticate': 'Bearer' }), ['discover-refused']],
  ['a cut connection', ({ request }) => request.socket.destroy(), []],
])('%s in answer to server/discover does not stop initialize', async ([, onProbe, expected], { box }) => {
  const { server } = await scripted(box, { 'server/discover': onProbe })
  const { value, rules } = await run(box, server, async (client) => [
    await call(client),
    client.connection.authorizer.state.need,
  ])
  expect({ value, rules }).toEqual({ value: [FINE, undefined], rules: expected })
})

const unsupported =
  (...supported) =>
  ({ error }) =>
    error(-32602, 'Unsupported protocol version', 400, { supported })

test.for([
  [
    'its own error, not the 405 of HTTP+SSE',
    { initialize: ({ error }) => error(4001, 'Closed', 400) },
    /^The server refused initialize with HTTP 400: Closed\./,
  ],
  [
    'the 401 of HTTP+SSE, not the 405 before it',
    { GET: refuse(401), '*': refuse(405) },
    /^The server wants credentials.*got HTTP 401/s,
  ],
  [
    'the 401 to the probe',
    { 'server/discover': refuse(401), initialize: unsupported('2026-07-28') },
    /^The server wants credentials.*got HTTP 401/s,
  ],
  [
    'the failure of the probe, when initialize is unknown',
    {
      'server/discover': ({ error }) => error(-32603, 'No database', 500),
      initialize: ({ error }) => error(-32601, 'Unknown', 404),
    },
    /^The server failed on server\/discover with HTTP 500: No database\./,
  ],
  [
    'both sides of a mismatch',
    { initialize: unsupported('2023-01-01') },
    /asked for 2025-11-25, and the server speaks 2023-01-01/,
  ],
])('a failure to connect reports %s', async ([, script, message], { box }) => {
  await expect(run(box, (await scripted(box, script)).server)).rejects.toThrow(message)
})

test('a refusal of initialize that names an older revision is followed, unless one is pinned', async ({ box }) => {
  const { server } = await scripted(box, {
    initialize: (asked) =>
      asked.params.protocolVersion === '2025-03-26' ? asked.result({}) : unsupported('2025-03-26')(asked),
  })
  expect((await run(box, server, ({ connection }) => connection.greeting.revision)).value).toBe('2025-03-26')
  await expect(run(box, { ...server, protocol: '2025-06-18' })).rejects.toThrow('the server speaks 2025-03-26')
})

test('cookies go back where they belong, beside those set by hand, and stay out of the session', async ({ box }) => {
  const { server, asked } = await scripted(box, {
    initialize: ({ response }) => {
      response.setHeader('Mcp-Session-Id', 'one')
      response.setHeader('Set-Cookie', [
        'node=node-seven; Path=/',
        'own=theirs',
        'far=x; Path=/other',
        'old=x; Max-Age=0',
      ])
    },
  })
  const { rules, lines } = await run(box, { ...server, headers: { cookie: 'own=mine' } }, call)
  expect(asked('tools/call')[0].headers.cookie).toBe('own=mine; node=node-seven')
  expect(rules).toEqual(['session-cookie'])
  expect(JSON.stringify(lines)).not.toContain('node-seven')
})

test('a SOCKS 5 proxy carries the calls and resolves the name, and is named when it is down', async ({ box }) => {
  const { server, port } = await scripted(box)
  const identity = certificate(box, 'server')
  const securePort = await box.listen(
    createTlsServer(identity, (socket) =>
      socket
        .on('error', () => {})
        .pipe(connect(port, '127.0.0.1'))
        .pipe(socket),
    ),
  )
  const wanted = new Set()
  const proxyPort = await box.listen(
    createServer((client) =>
      client.once('data', () => {
        client.write(Buffer.from([5, 0]))
        client.once('data', (asked) => {
          wanted.add(asked.toString('latin1', 5, 5 + asked[4]))
          const onward = connect(asked.readUInt16BE(asked.length - 2) === 443 ? securePort : port, '127.0.0.1').on(
            'error',
            () => {},
          )
          client.on('error', () => {}).write(Buffer.from([5, 0, 0, 1, 0, 0, 0, 0, 0, 0]))
          client.pipe(onward).pipe(client)
        })
      }),
    ),
  )
  const behind = { ...server, url: 'http://inside.localhost/mcp', proxy: `socks5h://127.0.0.1:${proxyPort}` }
  const { value, lines } = await run(box, behind, call)
  expect({ value, wanted: [...wanted] }).toEqual({ value: FINE, wanted: ['inside.localhost'] })
  expect(lines.find(({ event }) => event === 'http-request').proxy).toBe(behind.proxy)
  const secure = { ...behind, url: 'https://inside.localhost/mcp' }
  await expect(run(box, secure)).rejects.toThrow(identity.fingerprint)
  expect((await run(box, { ...secure, tls: { fingerprint: identity.fingerprint } }, call)).value).toEqual(FINE)
  const down = `127.0.0.1:${await freePort()}`
  await expect(run(box, { ...server, proxy: `socks5://${down}` })).rejects.toThrow(`proxy ${down}`)
})

test('a host behind the bridge gets the server’s own refusal, or a valid error for one that is no JSON-RPC', async ({
  box,
}) => {
  const { server } = await scripted(box, {
    initialize: ({ id, error, response }) =>
      id === 1 ? error(4001, 'Closed', 400) : response.writeHead(401, JSON_TYPE).end('{"error":"invalid_token"}'),
  })
  const { child, stdout } = box.start(['tap', '--url', server.url])
  const ask = async (id) => {
    child.stdin.write(`${rpc({ id, method: 'initialize', params: {} })}\n`)
    return JSON.parse(await until(() => stdout().split('\n')[id - 1]))
  }
  expect(await ask(1)).toEqual({ jsonrpc: '2.0', id: 1, error: { code: 4001, message: 'Closed' } })
  expect(await ask(2)).toMatchObject({
    id: 2,
    error: { code: -32603, message: expect.stringContaining('invalid_token') },
  })
})
