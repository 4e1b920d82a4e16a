import { once } from 'node:events'
import { existsSync } from 'node:fs'
import { createServer, request as httpRequest } from 'node:http'
import { json } from 'node:stream/consumers'
import { setTimeout as sleep } from 'node:timers/promises'
import { gzipSync } from 'node:zlib'
import fc from 'fast-check'
import { expect } from 'vitest'
import { Breakpoints } from '@main/intercept/breakpoints'
import { Interceptor } from '@main/intercept/interceptor'
import { eventPieces } from '@main/tap/proxy-pieces'
import { CLI, fixture, isAlive, linesOf, until } from '../../support'
import { test } from '../box'

const ANSWER = '{"jsonrpc":"2.0","id":1,"result":{}}'
const EVENTS = `: hi\r\nretry: 5\r\n\r\nid:7\nevent:message\ndata:${ANSWER}\n\nid: 8\n\ndata: unfinis`
const HEADERS = { 'Content-Type': 'application/json', Accept: 'application/json, text/event-stream' }
/** One stored block. */
const zstd = (text) =>
  Buffer.concat([
    Buffer.of(0x28, 0xb5, 0x2f, 0xfd, 0x20, text.length, ((text.length << 3) | 1) & 255, text.length >> 5, 0),
    Buffer.from(text),
  ])

async function post(url) {
  const [response] = await once(
    httpRequest(url, { method: 'POST', headers: HEADERS }).end('{"jsonrpc":"2.0","id":1,"method":"ping"}'),
    'response',
  )
  return response
}

test('a response comes through the HTTP tap byte for byte, whatever its coding, and its frames are recorded', async ({
  box,
}) => {
  const codings = { identity: Buffer.from, gzip: gzipSync, zstd, 'x-reversed': (text) => Buffer.from(text).reverse() }
  const server = createServer((request, response) => {
    const [, coding, kind] = request.url.split('/')
    const type = kind === 'json' ? 'application/json' : 'text/event-stream'
    response.writeHead(200, { 'Content-Type': type, ...(coding !== 'identity' && { 'Content-Encoding': coding }) })
    response.end(codings[coding](kind === 'json' ? ANSWER : EVENTS))
  })
  const direct = `http://127.0.0.1:${await box.listen(server)}`
  const tapped = new URL((await box.serve([CLI, 'tap', '--port', '0', '--url', `${direct}/mcp`])).url).origin
  const got = async (url) =>
    post(url).then(async (response) => [response.headers['content-encoding'], Buffer.concat(await response.toArray())])
  for (const path of Object.keys(codings).flatMap((coding) => [`/${coding}/json`, `/${coding}/events`]))
    expect(await got(tapped + path), path).toEqual(await got(direct + path))
  expect(linesOf(box.sessions()[0]).filter((line) => line.includes(`"msg":${ANSWER}`))).toHaveLength(6)
})

test('a JSON response that stays open is passed on, and recorded, a line at a time', async ({ box }) => {
  const server = createServer((_request, response) => response.writeHead(200, HEADERS).write(`${ANSWER}\n`))
  const { url } = await box.serve([
    CLI,
    'tap',
    '--port',
    '0',
    '--url',
    `http://127.0.0.1:${await box.listen(server)}/mcp`,
  ])
  const [chunk] = await once(
    (await post(url)).on('error', () => {}),
    'data',
  )
  expect(String(chunk)).toBe(`${ANSWER}\n`)
  expect(box.read(box.sessions()[0])).toContain(`"msg":${ANSWER}`)
})

test('a stream cut anywhere is put together again, and into whole events on request', async () => {
  const event = fc
    .tuple(fc.stringMatching(/^data: [a-z]{1,5}$/), fc.constantFrom('\n\n', '\r\n\r\n', '\r\r'))
    .map((parts) => parts.join(''))
  await fc.assert(
    fc.asyncProperty(
      fc.array(event),
      fc.array(fc.integer({ min: 1, max: 9 }), { minLength: 1 }),
      async (events, sizes) => {
        const whole = Buffer.from(events.join(''))
        async function* chunks() {
          for (let at = 0, turn = 0; at < whole.length;) yield whole.subarray(at, (at += sizes[turn++ % sizes.length]))
        }
        const pieces = []
        for await (const { bytes } of eventPieces(chunks(), () => true)) pieces.push(String(bytes))
        expect(pieces.join('')).toBe(String(whole))
        expect(pieces.map((piece) => piece.trim()).filter(Boolean)).toEqual(events.map((one) => one.trim()))
      },
    ),
    { seed: 17 },
  )
})

test('lines that are piped in at once wait for the session id', async ({ box }) => {
  const sessions = []
  const server = createServer(async (request, response) => {
    if (request.method !== 'POST') return response.writeHead(405).end()
    const { id, method } = await json(request)
    sessions.push(request.headers['mcp-session-id'])
    if (method === 'initialize') await sleep(200)
    response
      .writeHead(id ? 200 : 202, { ...HEADERS, 'Mcp-Session-Id': 'one' })
      .end(id && JSON.stringify({ jsonrpc: '2.0', id, result: {} }))
  })
  const lines = [{ id: 1, method: 'initialize' }, { method: 'notifications/initialized' }, { id: 2, method: 'ping' }]
  const input = lines.map((line) => `${JSON.stringify({ jsonrpc: '2.0', ...line })}\n`).join('')
  const { stdout } = await box.cli(['tap', '--url', `http://127.0.0.1:${await box.listen(server)}/mcp`], { input })
  expect(sessions).toEqual([undefined, 'one', 'one'])
  expect(stdout.trim().split('\n')).toHaveLength(2)
})

test('a server’s 405 to the tap’s own GET reaches no host, and is no error in the session', async ({ box }) => {
  const { url } = await box.serve([fixture('sdk-server.mjs'), '--http'])
  const { child, done } = box.start(['tap', '--record', 's.jsonl', '--url', url])
  const send = (message) => child.stdin.write(`${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`)
  const params = { protocolVersion: '2025-11-25', capabilities: {}, clientInfo: { name: 'host', version: '1' } }
  send({ id: 1, method: 'initialize', params })
  send({ method: 'notifications/initialized' })
  await until(() => existsSync(box.path('s.jsonl')) && box.read('s.jsonl').includes('Method not allowed.'))
  child.stdin.end()
  expect(
    (await done).stdout
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line).id),
  ).toEqual([1])
  expect((await box.cli(['show', 's.jsonl'])).stdout).toContain('Method not allowed.')
  expect((await box.cli(['show', 's.jsonl', '--filter', 'is:error'])).stdout).toBe('')
})

test('of hosts that leave without a word, only the last 32 keep a server', async ({ box }) => {
  const answers = 'while read -r line; do echo \'{"jsonrpc":"2.0","id":1,"result":{}}\'; done'
  const { url } = await box.serve([CLI, 'tap', '--port', '0', '--', 'sh', '-c', answers])
  for (let host = 0; host < 36; host++)
    await (
      await fetch(url, { method: 'POST', headers: HEADERS, body: '{"jsonrpc":"2.0","id":1,"method":"initialize"}' })
    ).text()
  const pids = box.sessions().map((path) => JSON.parse(linesOf(path)[1]).pid)
  await until(() => pids.filter(isAlive).length === 32)
  expect(pids).toHaveLength(36)
})

test('2026-07-28 hosts that use the same ids and tokens share one server, and each gets its own', async ({ box }) => {
  const { url } = await box.serve([CLI, 'tap', '--port', '0', '--', process.execPath, fixture('playing-server.mjs')])
  const headers = { ...HEADERS, 'MCP-Protocol-Version': '2026-07-28', 'Mcp-Method': 'tools/call', 'Mcp-Name': 'play' }
  const _meta = {
    'io.modelcontextprotocol/protocolVersion': '2026-07-28',
    'io.modelcontextprotocol/clientCapabilities': {},
    progressToken: 1,
  }
  const play = async (progress) => {
    const params = { name: 'play', arguments: { progress: [progress], result: { content: [] } }, _meta }
    const response = await fetch(url, {
      method: 'POST',
      headers,
      body: JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'tools/call', params }),
    })
    return Array.from((await response.text()).matchAll(/^data: (.*)/gm), ([, data]) => JSON.parse(data))
  }
  expect(await Promise.all([1, 2, 3].map(play))).toMatchObject(
    [1, 2, 3].map((progress) => [{ params: { progressToken: 1, progress } }, { id: 1 }]),
  )
  expect(box.sessions()).toHaveLength(1)
})

const HOLD = { action: 'hold', isOn: true, from: 'client', filter: 'method:tools/call' }
const CALL = Buffer.from('{"jsonrpc":"2.0","id":7,"method":"tools/call","params":{"name":"x"}}')

function interceptorWith(breakpoint, target) {
  const breakpoints = new Breakpoints({})
  breakpoints.set([breakpoint])
  const interceptor = new Interceptor(breakpoints, target, { event: () => {} })
  const intercept = (bytes, gone) =>
    interceptor.intercept('client', bytes, { forward: () => 'sent', drop: () => 'dropped', gone })
  return { breakpoints, intercept }
}

test.for([HOLD, { ...HOLD, action: 'delay', ms: 60_000 }])(
  'a call that its host gives up at a $action never runs',
  async (breakpoint) => {
    const { breakpoints, intercept } = interceptorWith(breakpoint, { name: 's' })
    const byNotice = intercept(CALL)
    intercept(Buffer.from('{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":7}}'))
    expect(await byNotice).toBe('dropped')
    const closing = new AbortController()
    const byClosing = intercept(CALL, closing.signal)
    closing.abort()
    expect(await byClosing).toBe('dropped')
    expect(breakpoints.held).toEqual([])
  },
)

test.for([
  [{ filter: 'server:files' }, { name: 'files' }, true],
  [{ filter: 'server:files' }, { name: 'other' }, false],
  [{ server: 'new', saved: { id: 'a' } }, { name: 'old', id: 'a' }, true],
  [{ server: 'files', saved: { id: 'a' } }, { name: 'files', id: 'b' }, false],
  [
    { server: 'files (2)', saved: { id: 'a', tap: { name: 'files', host: 'Cursor' } } },
    { name: 'files', tap: { host: 'Cursor' } },
    true,
  ],
  [
    { server: 'files', saved: { id: 'b', tap: { name: 'files', host: 'Zed' } } },
    { name: 'files', tap: { host: 'Cursor' } },
    false,
  ],
])('a breakpoint for %j, on %j, fires: %s', ([given, target, fires]) => {
  expect(interceptorWith({ ...HOLD, ...given }, target).intercept(CALL) !== undefined).toBe(fires)
})
