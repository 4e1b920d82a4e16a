import { createServer } from 'node:http'
import { json } from 'node:stream/consumers'
import { expect } from 'vitest'
import { CLI, fixture, freePort, until } from '../../support'
import { test } from '../box'
import { hostOf } from '../middle/host'

const [TRACE, PARENT] = ['4bf92f3577b34da6a3ce929d0e0e4736', '00f067aa0ba902b7']
const _meta = { traceparent: `00-${TRACE}-${PARENT}-01` }
const TOKEN = `ghp_${'a1'.repeat(18)}`
const OLDER = [process.execPath, fixture('older-server.mjs')]

const spansIn = ({ resourceSpans }) =>
  resourceSpans
    .flatMap(({ scopeSpans }) => scopeSpans[0].spans)
    .map((span) => ({
      ...span,
      attributes: Object.fromEntries(span.attributes.map(({ key, value }) => [key, Object.values(value)[0]])),
    }))

async function converse(box, args, prefix = '') {
  const host = await hostOf(box, args, '2025-11-25')
  await host.call(`${prefix}who`, { key: TOKEN, city: 'Oslo' }, { _meta })
  await host.request('resources/read', { uri: `no://such?token=${TOKEN}` })
  return host
}

test('a session’s calls become spans, with payloads only on request and never a secret', async ({ box }) => {
  await (await converse(box, [CLI, 'tap', '--record', 's.jsonl', '--', ...OLDER])).close()
  const exported = async (...flags) => {
    expect((await box.cli(['export', 's.jsonl', '--otlp', 'spans.json', ...flags])).code).toBe(0)
    expect(box.read('spans.json')).not.toContain(TOKEN)
    return spansIn(JSON.parse(box.read('spans.json')))
  }
  const [, call, read] = await exported()
  expect(call).toMatchObject({ name: 'tools/call who', kind: 3, traceId: TRACE, parentSpanId: PARENT })
  expect(call.attributes).toEqual({
    'mcp.method.name': 'tools/call',
    'mcp.protocol.version': '2025-11-25',
    'jsonrpc.request.id': '2',
    'gen_ai.tool.name': 'who',
    'gen_ai.operation.name': 'execute_tool',
    'network.transport': 'pipe',
    'wirescope.server': expect.any(String),
  })
  expect(read).toMatchObject({ status: { code: 2, message: 'Not found' }, attributes: { 'error.type': '-32002' } })
  const [, full] = await exported('--otlp-payloads', '--redact', '$.params.arguments.city')
  expect(full.attributes['gen_ai.tool.call.arguments']).toMatch(/^\{"key":"\*\*\*\d\*\*\*","city":"\*\*\*\d\*\*\*"\}$/)
  expect(full.spanId).toBe(call.spanId)

  await box.cli(['export', 's.jsonl', 'shared.jsonl'])
  expect((await box.cli(['show', 'shared.jsonl', '--filter', `trace:${TRACE}`, '--count'])).stdout).toBe('1\n')
  expect((await box.cli(['show', 'shared.jsonl', '--filter', `trace:${PARENT}`, '--count'])).stdout).toBe('0\n')
})

test('the gateway sends both hops of a call as they end, and again after the collector was busy', async ({ box }) => {
  const spans = []
  let requests = 0
  const collector = createServer(async (request, response) => {
    const isTaken = ++requests > 1 && request.url === '/v1/traces' && request.headers['x-team'] === 'a b'
    if (isTaken) spans.push(...spansIn(await json(request)))
    response.writeHead(isTaken ? 200 : 503).end('{}')
  })
  Object.assign(box.env, { OTEL_EXPORTER_OTLP_PROTOCOL: 'http/json', OTEL_EXPORTER_OTLP_HEADERS: 'x-team=a%20b' })
  const config = box.write('g.json', { mcpServers: { a: { command: OLDER[0], args: [OLDER[1]] } } })
  await converse(
    box,
    [CLI, 'gateway', '--config', config, '--otlp', `http://127.0.0.1:${await box.listen(collector)}`],
    'a__',
  )
  const named = (name) => until(() => spans.find((span) => span.name === name))
  const [front, back] = [await named('tools/call a__who'), await named('tools/call who')]
  expect(front).toMatchObject({ kind: 2, traceId: TRACE, parentSpanId: PARENT })
  expect(back).toMatchObject({ kind: 3, traceId: TRACE, parentSpanId: front.spanId })
  expect(JSON.stringify(spans)).not.toContain(TOKEN)
})

test('calls go on, and a tap ends, with a collector that never answers or is not there', async ({ box }) => {
  const held = []
  for (const port of [await box.listen(createServer((request) => held.push(request))), await freePort()]) {
    const host = await converse(box, [CLI, 'tap', '--otlp', `http://127.0.0.1:${port}`, '--', ...OLDER])
    await until(() => held.length > 0)
    expect(await host.text('who')).toBe('older')
    expect(await host.close()).toMatchObject({ code: 0, stderr: expect.stringMatching(/too slow|not being sent/) })
  }
})
