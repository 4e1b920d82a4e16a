import { appendFileSync, readdirSync } from 'node:fs'
import { expect, vi } from 'vitest'
import { Viewer } from '@main/workspace/viewer/viewer'
import { until } from '../../support'
import { test } from '../box'

const frame = (from, msg) => `${JSON.stringify({ t: 1, from, msg: { jsonrpc: '2.0', ...msg } })}\n`
const exchange = (id, method, params, result) =>
  frame('client', { id, method, params }) + frame('server', { id, result })
const outputSchema = { type: 'object', properties: { x: { pattern: '^(a+)+$' } } }
const START =
  '{"wirescope":1,"startedAt":"2026-01-01T00:00:00Z","server":{"name":"s","transport":"stdio"}}\n' +
  exchange(
    1,
    'initialize',
    {},
    {
      protocolVersion: '2025-11-25',
      capabilities: { tools: {}, logging: {} },
      serverInfo: { name: 's', version: '1' },
    },
  ) +
  exchange(2, 'tools/list', {}, { tools: [{ name: 'x', inputSchema: { type: 'object' }, outputSchema }] })

/** `statuses` has all that the window was told. */
async function shown(box, path, total) {
  vi.stubEnv('WIRESCOPE_HOME', box.home)
  const statuses = []
  const viewer = new Viewer((_name, status) => statuses.push(status))
  box.cleanups.push(() => viewer.close())
  await viewer.ask('traffic.show', ['v', [path], ''])
  await until(() => statuses.at(-1)?.total === total && statuses.at(-1).progress === 1)
  return { viewer, statuses }
}

test('rows come before the verdict on a pattern that backtracks, which is given up once', async ({ box }) => {
  const calls = Array.from({ length: 200 }, (_, at) =>
    exchange(at + 3, 'tools/call', { name: 'x' }, { content: [], structuredContent: { x: `${'a'.repeat(60)}!` } }),
  )
  const path = box.write('s.jsonl', START + calls.join(''))
  const { viewer, statuses } = await shown(box, path, 202)
  expect(statuses.find(({ total }) => total === 202).flagged).toBe(0)
  await until(() => statuses.at(-1).flagged === 200)
  expect((await viewer.ask('checks.report', [path])).findings).toContainEqual(
    expect.objectContaining({ rule: 'structured-content-unchecked', count: 200 }),
  )
})

test('a long session opens from its cached index as it does from its file, unless the file has changed', async ({
  box,
}) => {
  const stderr = (text) => `${JSON.stringify({ t: 1, from: 'stderr', text })}\n`
  const odd =
    stderr('Error: no') +
    stderr('    at run (/a.js:1:1)') +
    '{"t":1,"from":"server","text":"stray"}\n' +
    exchange(3, 'tools/call', { name: 'y' }, {})
  const path = box.write(
    's.jsonl',
    START +
      odd +
      frame('server', { method: 'notifications/message', params: { level: 'info', data: 1 } }).repeat(99_999) +
      frame('server', { method: 'last' }),
  )
  const allOf = async ({ viewer, statuses }) => [
    statuses.at(-1),
    await viewer.ask('traffic.rows', ['v', 0, 10]),
    await viewer.ask('traffic.detail', [{ session: path, index: 2 }]),
    await viewer.ask('checks.report', [path]),
    await viewer.ask('checks.hosts', [path]),
  ]
  const first = await allOf(await shown(box, path, 100_005))
  await until(() => readdirSync(box.dir, { recursive: true }).some((name) => /cache.\w+$/.test(name)))
  const again = await shown(box, path, 100_005)
  expect(again.statuses[0].seen.method).toContain('last')
  expect(await allOf(again)).toEqual(first)
  appendFileSync(path, stderr('more'))
  await shown(box, path, 100_006)
})
