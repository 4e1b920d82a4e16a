import { expect } from 'vitest'
import { exportSession } from '@main/export/export'
import { diffSessions } from '@main/replay/diff-sessions'
import { readSteps } from '@main/session/steps'
import { fixture, linesOf, official } from '../../support'
import { onNode, test } from '../box'
import { recordShop, replay, shop } from './record'

test('an export redacts known secrets, tokens and chosen paths, and marks those frames', async ({ box }) => {
  const args = JSON.stringify({
    message: 'own-password ghp_abcdefghijklmnopqrstuvwxyz0123456789',
    email: 'a@example.com',
  })
  await box.cli(['call', 'echo', '--args', args, '--record', 's.jsonl', ...onNode(official('everything'))])
  const words = ['export', 's.jsonl', 'out.jsonl', '--redact', '$.params.arguments.email']
  expect((await box.cli(words, { env: { DB_PASSWORD: 'own-password' } })).stderr).toContain('3 values redacted')
  expect(box.read('out.jsonl')).not.toMatch(/own-password|ghp_abc|a@example/)
  expect(linesOf(box.path('out.jsonl')).filter((line) => JSON.parse(line).redacted)).toHaveLength(2)
  expect(box.read('s.jsonl')).toContain('own-password')
})

test('an HTTP session exports as HAR', async ({ box }) => {
  const { url } = await box.serve([fixture('sdk-server.mjs'), '--http'])
  await box.cli([
    'call',
    'wait',
    '--args',
    '{"ms":1}',
    '--record',
    's.jsonl',
    '--url',
    url,
    '--header',
    'X-Api-Key: sesame',
  ])
  await box.cli(['export', 's.jsonl', 'out.har'])
  const { request, response } = JSON.parse(box.read('out.har')).log.entries.at(-1)
  expect(request).toMatchObject({ method: 'POST', url, postData: { text: expect.stringContaining('"wait"') } })
  expect(request.headers).toContainEqual({ name: 'X-Api-Key', value: '***' })
  expect(response).toMatchObject({ status: 200, content: { text: expect.stringContaining('waited 1') } })
})

test('plain JSON-RPC lines replay like a session', async ({ box }) => {
  box.write('plain.log', (await box.cli(['show', await recordShop(box), '--raw'])).stdout)
  expect((await replay(box, ['plain.log', ...shop('big-integer')])).changes).toEqual([
    '2 $.result.content[0].text.createdAt',
    '4 $.result.structuredContent.serial',
  ])
})

test('an export of the official Inspector replays like a session', async ({ box }) => {
  const { code, verdicts } = await replay(box, [fixture('inspector-export.json'), ...shop()])
  expect({ code, verdicts: [...new Set(verdicts)] }).toEqual({ code: 0, verdicts: ['same'] })
})

test('a redacted number matches any number and nothing else, and the first release’s mark is taken on trust', async ({
  box,
}) => {
  const session = (name, value, header) => {
    const lines = [
      { wirescope: 1, startedAt: '2026-01-01T00:00:00Z', server: { name: 'bank', transport: 'stdio' }, ...header },
      { t: 1, from: 'client', msg: { jsonrpc: '2.0', id: 1, method: 'tools/call', params: { name: 'balance' } } },
      {
        t: 2,
        from: 'server',
        redacted: !!header,
        msg: { jsonrpc: '2.0', id: 1, result: { structuredContent: value } },
      },
    ]
    return box.write(name, lines.map((line) => `${JSON.stringify(line)}\n`).join(''))
  }
  const outcome = async (baseline, value) => {
    const [before, after] = [await readSteps(baseline), await readSteps(session('now.jsonl', value))]
    const { report } = await diffSessions({ recording: before, notes: { rules: [], steps: {} } }, after)
    if (report.values.trusted > 0)
      return !report.passed && /Export the session again/.test(report.verdict.reason) && 'trust'
    return report.passed && (report.steps[0].unchecked ?? []).map(({ why }) => why).join()
  }
  const [path, target] = [session('raw.jsonl', { sum: 4821 }), box.path('new.jsonl')]
  await exportSession({ path, target, format: 'session', redaction: { secrets: [], tokens: true, paths: ['$..sum'] } })
  const old = session('old.jsonl', { sum: '***1***' }, {})
  const outcomes = []
  for (const baseline of [target, old])
    for (const sum of [7, '7', null]) outcomes.push(await outcome(baseline, { sum }))
  expect(outcomes).toEqual(['redaction', false, false, 'trust', 'redaction', false])
  expect(await outcome(session('old.jsonl', { token: '***1***' }, {}), { token: 7 })).toBe(false)
})
