/** Past each stated limit there is a refusal in words, with the heap capped so that nothing may be built first. */
import { truncateSync } from 'node:fs'
import { createServer } from 'node:http'
import { Readable } from 'node:stream'
import { pipeline } from 'node:stream/promises'
import { createGzip } from 'node:zlib'
import { expect } from 'vitest'
import { linesOf, UNRULY } from '../support'
import { onNode, test } from './box'

const CAPPED = { env: { NODE_OPTIONS: '--max-old-space-size=128' } }
/** An event is held as text until it passes the limit. */
const CAPPED_OVER_A_FRAME = { env: { NODE_OPTIONS: '--max-old-space-size=384' } }
const DEEP = `${'['.repeat(1_000_000)}${']'.repeat(1_000_000)}`
const HEADER = '{"wirescope":1,"startedAt":"2026-01-01T00:00:00Z","server":{"name":"s","transport":"stdio"}}'

const exchange = (id, method, params, result) =>
  `{"t":1,"from":"client","msg":{"jsonrpc":"2.0","id":${id},"method":"${method}","params":${params}}}\n` +
  `{"t":2,"from":"server","msg":{"jsonrpc":"2.0","id":${id},"result":${result}}}\n`

/** A server whose answer to a method is a JavaScript expression, with `n` counting the requests. */
const answering = (box, method, expression) =>
  onNode(
    box.write(
      'server.mjs',
      `import { createInterface } from 'node:readline'
       let n = 0
       for await (const line of createInterface({ input: process.stdin })) {
         const { id, method } = JSON.parse(line)
         const greeting = { supportedVersions: ['2026-07-28'], capabilities: { tools: {} } }
         console.log(JSON.stringify({ jsonrpc: '2.0', id, result: method === '${method}' ? (n++, ${expression}) : greeting }))
       }`,
    ),
  )

/** Writes `start`, and then letters for as long as they are read. */
function endless(start, ...sinks) {
  const block = Buffer.alloc(2 ** 20, 'x')
  const blocks = (function* () {
    for (yield start; ;) yield block
  })()
  pipeline(Readable.from(blocks), ...sinks).catch(() => {})
}

async function callOverHttp(box, handle, ...flags) {
  const url = `http://127.0.0.1:${await box.listen(createServer(handle))}/mcp`
  return box.cli(['call', 't', '--protocol', '2026-07-28', '--url', url, ...flags], CAPPED_OVER_A_FRAME)
}

test.for([
  ['a.json', `{"mcpServers":${DEEP}}`],
  ['a.yaml', `mcpServers: ${DEEP}`],
  ['b.yaml', `mcpServers:\n${'- '.repeat(1_000_000)}x`],
  ['a.toml', `mcp_servers = ${DEEP}`],
])('a config nested a million deep is refused: %s', async ([name, text], { box }) => {
  expect(await box.cli(['import', box.write(name, text)], CAPPED)).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(/nest|deep/i),
  })
})

test('YAML whose aliases multiply is refused', async ({ box }) => {
  const levels = Array.from({ length: 12 }, (_, at) => `a${at + 1}: &a${at + 1} [${Array(9).fill(`*a${at}`)}]`)
  const path = box.write('a.yaml', ['a0: &a0 [x]', ...levels, 'mcpServers: *a12'].join('\n'))
  expect(await box.cli(['import', path], CAPPED)).toMatchObject({ code: 2, stderr: expect.stringMatching(/alias/i) })
})

test('a config over 64 MiB is refused unread', async ({ box }) => {
  const path = box.write('a.json', '{')
  truncateSync(path, 2 ** 32)
  expect(await box.cli(['import', path], CAPPED)).toMatchObject({ code: 2, stderr: expect.stringContaining('64 MiB') })
})

test('frames nested a million deep are shown, checked, compared and exported @survey', async ({ box }) => {
  const sessionOf = (name, leaf, more = '') => {
    const value = DEEP.replace('[]', `[${leaf}]`)
    const tools = `{"tools":[{"name":"t","inputSchema":{"type":"object","default":${DEEP}}${more}}]}`
    const call = exchange(
      2,
      'tools/call',
      `{"name":"t","arguments":{"a":${DEEP}}}`,
      `{"content":[],"structuredContent":{"a":${value}}}`,
    )
    return box.write(name, `${HEADER}\n${exchange(1, 'tools/list', '{}', tools)}${call}`)
  }
  const [one, two] = [sessionOf('1.jsonl', 1), sessionOf('2.jsonl', 2)]
  expect(await box.cli(['show', one], CAPPED)).toMatchObject({ code: 0, stdout: expect.stringContaining('tools/call') })
  // A schema is applied under a time limit, so only this step, which does not depend on its outcome, has one.
  const typed = sessionOf('3.jsonl', 1, ',"outputSchema":{"type":"object"}')
  expect(JSON.parse((await box.cli(['check', '--json', typed], CAPPED)).stdout)).toHaveProperty('findings')
  expect(await box.cli(['diff', one, one], CAPPED)).toMatchObject({ code: 0 })
  expect(await box.cli(['diff', one, two], CAPPED)).toMatchObject({
    code: 1,
    stdout: expect.stringContaining('the limit of 500 levels'),
  })
  expect(await box.cli(['audit', '--json', one], CAPPED)).toMatchObject({ code: 0 })
  expect(await box.cli(['export', one, 'out.jsonl'], CAPPED)).toMatchObject({ code: 0 })
})

test('a result nested a million deep is printed', async ({ box }) => {
  const script = `process.stdin.on('data', (line) => { const { id, method } = JSON.parse(line)
    console.log('{"jsonrpc":"2.0","id":' + id + ',"result":{"supportedVersions":["2026-07-28"],"a":' + (method === 'tools/call' ? '['.repeat(1e6) + ']'.repeat(1e6) : 1) + '}}') })`
  const { code, stdout } = await box.cli(['call', 't', ...onNode('-e', script)], CAPPED)
  expect([code, stdout.replace(/\s/g, '').includes(DEEP), stdout.length < DEEP.length * 10]).toEqual([0, true, true])
})

test('arguments nested too deep are refused', async ({ box }) => {
  const args = `@${box.write('args.json', `{"a":${DEEP}}`)}`
  expect(await box.cli(['call', 'echo_raw', '--args', args, ...onNode(UNRULY)], CAPPED)).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('500'),
  })
})

test('a frame over 256 MiB is refused, with its size', async ({ box }) => {
  const script = `process.stdin.on('data', (line) => { const { id, method } = JSON.parse(line)
    if (method === 'tools/call') for (let n = 0, block = Buffer.alloc(2 ** 20, 'x'); n < 257; n++) process.stdout.write(block)
    console.log(JSON.stringify({ jsonrpc: '2.0', id, result: { supportedVersions: ['2026-07-28'] } })) })`
  expect(await box.cli(['call', 't', ...onNode('-e', script)], CAPPED)).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/269,\d{3},\d{3} bytes: the limit is 256 MiB/),
  })
})

test.for([
  ['a JSON body', { 'Content-Type': 'application/json' }, '{"a":"'],
  ['a gzip body', { 'Content-Type': 'application/json', 'Content-Encoding': 'gzip' }, '{"a":"'],
  ['an event', { 'Content-Type': 'text/event-stream' }, 'data: '],
])('%s that never ends is refused at 256 MiB', async ([, headers, start], { box }) => {
  const packers = headers['Content-Encoding'] ? [createGzip({ level: 1 })] : []
  expect(
    await callOverHttp(box, (_request, response) => endless(start, ...packers, response.writeHead(200, headers))),
  ).toMatchObject({ code: 1, stderr: expect.stringContaining('the limit of 256 MiB') })
})

test('of an error page that never ends, 1 MiB is kept', async ({ box }) => {
  const page = (_request, response) => endless('<html>', response.writeHead(502, { 'Content-Type': 'text/html' }))
  expect(await callOverHttp(box, page)).toMatchObject({ code: 1, stderr: expect.stringContaining('502') })
  const ends = linesOf(box.sessions()[0])
    .map(JSON.parse)
    .filter(({ event }) => event === 'http-end')
  expect(ends.map(({ text }) => text.length)).toEqual([2 ** 20])
})

test('redirects that never end are given up', async ({ box }) => {
  expect(
    await callOverHttp(box, (_request, response) => response.writeHead(307, { Location: '/mcp' }).end()),
  ).toMatchObject({ code: 2, stderr: expect.stringContaining('redirects in a circle') })
})

test('a sign-in whose metadata never ends is refused at 1 MiB', async ({ box }) => {
  const handle = ({ method }, response) =>
    method === 'GET'
      ? endless('{"a":"', response.writeHead(200, { 'Content-Type': 'application/json' }))
      : response.writeHead(401, { 'WWW-Authenticate': 'Bearer' }).end()
  expect(await callOverHttp(box, handle, '--sign-in', '--no-browser')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('the limit of 1 MiB'),
  })
})

test('a session whose header is over 4 MiB is refused unread', async ({ box }) => {
  const path = box.write('s.jsonl', `${HEADER.slice(0, -1)},"host":"${'x'.repeat(5 * 2 ** 20)}`)
  truncateSync(path, 2 ** 32)
  expect(await box.cli(['show', path], CAPPED)).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('the limit of 4 MiB'),
  })
})

test('a timeout over 24 hours is refused', async ({ box }) => {
  expect(await box.cli(['list', '--timeout', '86401', ...onNode(UNRULY)], CAPPED)).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('to 86400'),
  })
})

test('a list or a call that never ends is given up', async ({ box }) => {
  expect(
    await box.cli(['list', ...answering(box, 'tools/list', '{ tools: [], nextCursor: String(n) }')], CAPPED),
  ).toMatchObject({ code: 1, stderr: expect.stringMatching(/10,?000 pages/) })
  expect(
    await box.cli(
      ['call', 't', ...answering(box, 'tools/call', "{ resultType: 'input_required', requestState: 's' }")],
      CAPPED,
    ),
  ).toMatchObject({ code: 1, stderr: expect.stringContaining('100 rounds') })
})

test('a filter that is too long or too slow is refused', async ({ box }) => {
  const path = box.write('s.jsonl', `${HEADER}\n{"t":1,"from":"stderr","text":"${'a'.repeat(60)}!"}\n`)
  expect(await box.cli(['show', path, '--filter', 'x'.repeat(2001)], CAPPED)).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('2000 characters'),
  })
  expect(await box.cli(['show', path, '--filter', '/^(a+)+$/'], CAPPED)).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('takes too long'),
  })
})

test('a list of many small items, or of many large pages, is stopped at its limit', async ({ box }) => {
  for (const [page, limit] of [
    ["'{},'.repeat(3e4) + '{}'", '200,000 items'],
    ['`{"name":"${"x".repeat(1e6)}"}`', '64 MiB'],
  ]) {
    const server = box.write(
      'pages.cjs',
      `require('readline').createInterface({ input: process.stdin }).on('line', (line) => {
      const { id, method } = JSON.parse(line)
      const list = '{"nextCursor":"' + id + '","tools":[' + ${page} + ',{"name":"' + id + '"}]}'
      if (id) console.log('{"jsonrpc":"2.0","id":' + id + ',"result":' + (method === 'initialize' ? '{"protocolVersion":"2025-11-25"}' : list) + '}')
    })`,
    )
    const { code, stderr } = await box.cli(['list', '--protocol', '2025-11-25', '--', process.execPath, server])
    expect([code, stderr]).toEqual([1, expect.stringContaining(`stopped at the limit of ${limit}`)])
  }
})
