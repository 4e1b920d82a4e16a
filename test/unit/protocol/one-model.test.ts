/** The commands that read a session must all see the same calls in it. */
import { existsSync, readFileSync } from 'node:fs'
import { createServer } from 'node:http'
import { json } from 'node:stream/consumers'
import { expect } from 'vitest'
import { openSession } from '@main/api'
import { sdkClient } from '../../sdk-client'
import { CLI, fixture, UNRULY, until } from '../../support'
import { onNode, test } from '../box'

const rulesOf = ({ stdout }) => JSON.parse(stdout).findings.map(({ rule }) => rule)
const entriesOf = ({ stdout }) => stdout.trim().split('\n').map(JSON.parse)

test('a call whose server crashed is an error, and is not pending', async ({ box }) => {
  await box.cli(['call', 'crash', '--record', 'crash.jsonl', ...onNode(UNRULY)])
  const count = async (filter) =>
    (await box.cli(['show', 'crash.jsonl', '--count', '--filter', `tool:crash ${filter}`])).stdout
  expect([await count('is:error'), await count('is:pending')]).toEqual(['1\n', '0\n'])
})

test('an HTTP error with a null id answers the request that was posted', async ({ box }) => {
  let refusal = 'Session expired.'
  const port = await box.listen(
    createServer(async (request, response) => {
      if (request.method !== 'POST') return response.writeHead(405).end()
      const { id, method } = await json(request)
      const answer = (status, body) =>
        response
          .writeHead(status, { 'content-type': 'application/json' })
          .end(JSON.stringify({ jsonrpc: '2.0', ...body }))
      if (id === undefined) return response.writeHead(202).end()
      if (method !== 'initialize') return answer(400, { id: null, error: { code: -32000, message: refusal } })
      const serverInfo = { name: 'refusing', version: '1' }
      answer(200, { id, result: { protocolVersion: '2025-11-25', capabilities: { tools: {} }, serverInfo } })
    }),
  )
  const target = ['--url', `http://127.0.0.1:${port}/mcp`, '--protocol', '2025-11-25']
  expect(await box.cli(['call', 'any', '--record', 'refused.jsonl', ...target])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('Session expired.'),
  })
  expect(rulesOf(await box.cli(['check', 'refused.jsonl', '--json']))).not.toContain('unanswered-request')
  expect((await box.cli(['replay', 'refused.jsonl', ...target])).code).toBe(0)
  refusal = 'Out of memory.'
  expect(await box.cli(['replay', 'refused.jsonl', ...target])).toMatchObject({
    code: 1,
    stdout: expect.stringContaining('Out of memory.'),
  })
})

test('a very large request leaves every check on', async ({ box }) => {
  const frame = (from, msg) => ({ t: 1, from, msg: { jsonrpc: '2.0', ...msg } })
  const serverInfo = { name: 's', version: '1' }
  const findingsAfter = async (size) => {
    const lines = [
      { wirescope: 1, startedAt: '2026-01-01T00:00:00.000Z', server: { name: 's', transport: 'stdio' } },
      frame('client', { id: 1, method: 'initialize', params: { capabilities: {} } }),
      frame('server', { id: 1, result: { protocolVersion: '2025-11-25', capabilities: { tools: {} }, serverInfo } }),
      frame('client', { id: 2, method: 'tools/call', params: { name: 'put', arguments: { data: 'x'.repeat(size) } } }),
      frame('server', { id: 2, result: { content: [] } }),
      frame('server', { id: 99, result: {} }),
      frame('server', { method: 'notifications/progress', params: { progressToken: 'nobody', progress: 1 } }),
      frame('client', { id: 3, method: 'ping' }),
      { t: 2, event: 'exit', code: 1, signal: null },
    ]
    box.write('large.jsonl', lines.map((line) => `${JSON.stringify(line)}\n`).join(''))
    return rulesOf(await box.cli(['check', 'large.jsonl', '--json']))
  }
  const small = await findingsAfter(1)
  expect(small).toEqual(expect.arrayContaining(['unknown-id', 'progress-without-token', 'connection-lost']))
  expect(await findingsAfter(5 * 2 ** 20)).toEqual(expect.arrayContaining(small))
})

test('the audit has one row for a call through the gateway, with its hops', async ({ box }) => {
  const mcpServers = { unruly: { command: process.execPath, args: [UNRULY] } }
  const host = await sdkClient(box, [CLI, 'gateway', '--config', box.write('gateway.json', { mcpServers })])
  const [{ name }] = (await host.listTools()).tools
  await Promise.all([1, 2, 3].map(() => host.callTool({ name, arguments: { same: true } })))
  await host.close()
  const entries = entriesOf(await box.cli(['audit', '--json']))
  expect(entries).toMatchObject(
    Array(3).fill({ server: 'unruly', tool: 'echo_raw', outcome: 'ok', hops: [{ tool: name }, { server: 'unruly' }] }),
  )
  expect(new Set(entries.flatMap(({ hops }) => hops.map(({ session, row }) => session + row))).size).toBe(6)
})

test('reading another tool’s log writes nothing', async ({ box }) => {
  for (const command of ['show', 'check', 'audit'])
    expect((await box.cli([command, fixture('inspector-export.json')])).stdout).not.toBe('')
  expect(existsSync(box.path('data/sessions'))).toBe(false)
})

test('an earlier session is recorded over only once the server answers', async ({ box }) => {
  const record = (...target) => box.cli(['list', '--record', 'mine.jsonl', ...target])
  await record(...onNode(UNRULY))
  const before = readFileSync(box.path('mine.jsonl'))
  for (const mistyped of [
    ['--', 'no-such-command'],
    onNode('no-such-file.js'),
    ['--timeout', '0.2', ...onNode('-e', 'process.stdin.pipe(process.stdout)')],
  ]) {
    const { code, stderr } = await record(...mistyped)
    expect(readFileSync(box.path('mine.jsonl'))).toEqual(before)
    expect([code > 0, stderr]).toEqual([true, expect.stringContaining('mine.jsonl was left as it was')])
  }
  expect(await record(...onNode(fixture('shop-server.mjs')))).toMatchObject({
    code: 0,
    stderr: 'Replaced the earlier session in mine.jsonl.\n',
  })
  expect(box.read('mine.jsonl')).toContain('create_order')
  expect(box.read('mine.jsonl')).not.toContain('echo_raw')
})

test('while a session is being recorded, its call is pending, and nothing else records over it', async ({ box }) => {
  const { child, done } = box.start(['call', 'hang', '--record', 'busy.jsonl', ...onNode(UNRULY)])
  await until(() => existsSync(box.path('busy.jsonl')) && box.read('busy.jsonl').includes('tools/call'))
  expect((await openSession(box.path('busy.jsonl'))).calls).toMatchObject([{ name: 'hang', outcome: 'pending' }])
  const second = ['call', 'sloppy', '--record', 'busy.jsonl', ...onNode(UNRULY)]
  expect(await box.cli(second)).toMatchObject({ code: 2, stderr: expect.stringContaining('still being recorded') })
  child.kill('SIGKILL')
  await done
  expect((await box.cli(second)).code).toBe(0)
  expect((await box.cli(['replay', 'busy.jsonl', '--steps', '1,9', ...onNode(UNRULY)])).stdout).toContain(
    'There is no step 9.',
  )
})
