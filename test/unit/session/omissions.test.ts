/** Whatever a session lacks reaches those who read it: the audit, the spans and the steps. */
import { expect } from 'vitest'
import { readAudit } from '@main/audit/audit'
import { exportSession } from '@main/export/export'
import { exportSpans } from '@main/export/otlp/export'
import { readSteps } from '@main/session/steps'
import { GATEWAY_SERVER } from '@shared/hub'
import { test } from '../box'

const HEADER = { wirescope: 1, startedAt: '2026-01-01T00:00:00.000Z', server: { name: 's', transport: 'stdio' } }
const NO_REDACTION = { secrets: [], tokens: false, paths: [] }

const request = (id, method, params) => ({ from: 'client', msg: { jsonrpc: '2.0', id, method, params } })
const call = (id, more = {}) => request(id, 'tools/call', { name: 'work', ...more })
const answer = (id, result) => ({ from: 'server', msg: { jsonrpc: '2.0', id, result } })
const linesOf = (lines) => lines.map((line) => `${JSON.stringify({ t: 1, ...line })}\n`).join('')
const session = (lines, header = {}) => `${JSON.stringify({ ...HEADER, ...header })}\n${linesOf(lines)}`

const WHOLE = [call(1), answer(1, {})]
const TASK = [call(1, { task: {} }), answer(1, { task: { taskId: 'a', status: 'working' } })]
const POLL = request(2, 'tasks/get', { taskId: 'a' })

async function spansOf(box, path) {
  const problems = []
  const target = box.path('spans.json')
  await exportSpans({ path, target, redaction: NO_REDACTION, hasPayloads: false, onDamage: (at) => problems.push(at) })
  const requests = box.read(target).split('\n').filter(Boolean)
  const spans = requests.flatMap((line) => JSON.parse(line).resourceSpans[0].scopeSpans[0].spans)
  return { spans: spans.filter(({ name }) => name === 'tools/call work'), problems }
}

test('a whole session has no problems', async ({ box }) => {
  const path = box.write('s.jsonl', session(WHOLE))
  expect(await readAudit('', [path])).toMatchObject({ entries: [{ outcome: 'ok' }], problems: [] })
  expect(await spansOf(box, path)).toMatchObject({ spans: [{ status: { code: 0 } }], problems: [] })
  expect((await readSteps(path)).problems).toEqual([])
})

test.for([
  ['a torn line', '{"t":2,"from":"cli'],
  ['a damaged line', '{"t":2,"from":"cli\n'],
  ['a gap', linesOf([{ event: 'gap', lines: 9 }])],
  ['a frame past the limit', linesOf([{ event: 'oversize', from: 'client', bytes: 2 ** 29, limit: 2 ** 28 }])],
  ['a request that a log cut beyond recognition', linesOf([{ from: 'client', cut: '{}', text: '{"meth' }])],
])('%s is named, also in a session with no call, and also at the second reading', async ([, rest], { box }) => {
  const path = box.write('s.jsonl', session([]) + rest)
  const named = [expect.stringMatching(/line 2/i)]
  expect((await readAudit('', [path])).problems).toEqual(named)
  expect((await readAudit('', [path])).problems).toEqual(named)
  expect((await spansOf(box, path)).problems).toEqual(named)
  expect((await readSteps(path)).problems).toEqual(named)

  const target = box.path('part.jsonl')
  await exportSession({ path, target, format: 'session', rows: { filter: 'tool:work' }, redaction: NO_REDACTION })
  expect((await readSteps(target)).problems).toEqual(named)
})

test('a batch past the limit is a problem', async ({ box }) => {
  const notifications = Array.from({ length: 200_000 }, () => ({ method: 'n' }))
  const path = box.write('s.jsonl', session([{ from: 'client', msg: [...notifications, call(1).msg] }]))
  expect((await readAudit('', [path])).problems).toEqual([expect.stringContaining('batch')])
})

test('requests that were counted as lost because too many were waiting are a problem', async ({ box }) => {
  const pings = Array.from({ length: 100_000 }, (_, at) => request(at + 2, 'ping'))
  const path = box.write('s.jsonl', session([call(1), ...pings, answer(1, {})]))
  expect(await readAudit('', [path])).toMatchObject({
    entries: [{ outcome: 'no answer' }],
    problems: [expect.stringContaining('count as lost')],
  })
})

test('a path that cannot be looked at is a problem, and the other sessions are still read', async ({ box }) => {
  const path = box.write('s.jsonl', session(WHOLE))
  const { entries, problems } = await readAudit('', [`${path}/inside.jsonl`, path])
  expect([entries.length, problems.length]).toEqual([1, 1])
})

test.for([
  ['a log cut short', { from: 'server', cut: '{"id":1,"result":{}}', text: '{"id":1,"result":{"content":[' }],
  ['lost its isError to redaction', { ...answer(1, { isError: '***1***:boolean' }), redacted: true }],
  ['lost its result to redaction', { ...answer(1, '***1***:object'), redacted: true }],
])('an answer that %s is not taken for a success', async ([, line], { box }) => {
  const path = box.write('s.jsonl', session([call(1), line]))
  const problems = [expect.stringMatching(/line 3/i)]
  expect(await readAudit('', [path])).toMatchObject({ entries: [{ outcome: 'no answer' }], problems })
  expect(await spansOf(box, path)).toMatchObject({ spans: [{ status: { code: 2 } }], problems })
})

test.for([
  ['a call', [call(1)]],
  ['a round of input', [call(1), answer(1, { resultType: 'input_required', requestState: 'x' })]],
  ['a task', [...TASK, POLL, answer(2, { taskId: 'a', status: 'working' })]],
])('%s that the session ends in the middle of has no answer', async ([, lines], { box }) => {
  const path = box.write('s.jsonl', session(lines))
  expect((await readAudit('', [path])).entries).toMatchObject([{ outcome: 'no answer' }])
  expect((await spansOf(box, path)).spans).toMatchObject([{ status: { code: 2 } }])
  const [step] = (await readSteps(path)).steps
  expect([step.outcome, step.answer]).toEqual(['pending', undefined])
})

test.for([
  [false, 0],
  [true, 2],
])('the span of a task has the status of its result, whose isError is %s', async ([isError, code], { box }) => {
  const path = box.write('s.jsonl', session([...TASK, POLL, answer(2, { status: 'completed', result: { isError } })]))
  expect((await spansOf(box, path)).spans).toMatchObject([{ status: { code } }])
})

test('a part of a session holds all the rows of the calls that were chosen', async ({ box }) => {
  const cancel = { from: 'client', msg: { method: 'notifications/cancelled', params: { requestId: 3 } } }
  const lines = [...TASK, POLL, answer(2, { status: 'completed', result: {} }), call(3), cancel]
  const target = box.path('part.jsonl')
  const path = box.write('s.jsonl', session(lines))
  await exportSession({ path, target, format: 'session', rows: { filter: 'tool:work' } })
  expect(await readSteps(target)).toMatchObject({ steps: [{ outcome: 'ok' }, { outcome: 'cancelled' }], problems: [] })
})

test('a call through the gateway is not ok if its client has no answer', async ({ box }) => {
  const hop = { event: 'hop', id: '1', call: 'c' }
  const paths = [
    box.write('front.jsonl', session([hop, call(1), { event: 'close' }], { kind: 'gateway', server: GATEWAY_SERVER })),
    box.write('back.jsonl', session([hop, ...WHOLE], { kind: 'gateway' })),
  ]
  const entries = [{ server: 's', outcome: 'no answer', hops: [{ outcome: 'no answer' }, { outcome: 'ok' }] }]
  expect((await readAudit('', paths)).entries).toMatchObject(entries)
  expect((await readAudit('is:error', paths)).entries).toMatchObject(entries)
})
