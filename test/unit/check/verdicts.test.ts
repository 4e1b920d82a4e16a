/** A check passes only on evidence, and every way of asking for one gives the same verdict. */
import { createServer } from 'node:http'
import { text } from 'node:stream/consumers'
import { expect } from 'vitest'
import { check, connect, generate } from '@main/api'
import { matchers } from '@main/api/matchers'
import { REVISIONS } from '@shared/revisions'
import { fixture, official } from '../../support'
import { onNode, test } from '../box'

const GREETING = { protocolVersion: '2025-11-25', capabilities: { tools: {} }, serverInfo: { name: 's', version: '1' } }
const TOOL = {
  name: 'weigh',
  description: 'Weighs a parcel.',
  inputSchema: { type: 'object', properties: { path: { type: 'string' } }, required: ['path'] },
  outputSchema: { type: 'object', properties: { grams: { type: 'integer', maximum: 2 ** 53 } } },
}

/** A server on stdio. `conduct` may set `reply` for a `method`, or return to stay silent. */
const serverThat = (box, conduct) => ({
  command: process.execPath,
  args: [
    box.write(
      'server.cjs',
      `require('readline').createInterface(process.stdin).on('line', (line) => {
        const { id, method, params } = JSON.parse(line)
        if (id === undefined) return
        const result = ${JSON.stringify({ initialize: GREETING, 'tools/list': { tools: [TOOL] } })}[method]
        let reply = result ? { result } : { error: { code: -32601, message: 'Unknown.' } }
        ${conduct}
        console.log(JSON.stringify({ jsonrpc: '2.0', id, ...reply }))
      })`,
    ),
  ],
})

const client = (msg, more) => ({ from: 'client', ...more, msg: { jsonrpc: '2.0', ...msg } })
const server = (msg, more) => ({ from: 'server', ...more, msg: { jsonrpc: '2.0', ...msg } })
const asked = (method, params, reply) => [client({ id: 7, method, params }), server({ id: 7, ...reply })]
const GREETED = asked('initialize', {}, { result: GREETING })
const LISTED = [...GREETED, ...asked('tools/list', {}, { result: { tools: [TOOL] } })]
const CALL = client({ id: 7, method: 'tools/call', params: { name: 'weigh' } })
const weighed = (more, frame) => [
  CALL,
  server({ id: 7, result: { content: [], structuredContent: { grams: 1 }, ...more } }, frame),
]
const UNKNOWN = { error: { code: -32601, message: 'Unknown.' } }
const overHttp = (request, status) => [
  { event: 'http-request', http: 1, method: 'POST', url: 'http://127.0.0.1/mcp', headers: [] },
  { ...request, http: 1 },
  { event: 'http-response', http: 1, status, headers: [] },
  { event: 'http-end', http: 1, text: 'Go away.' },
]
const LIST = client({ id: 7, method: 'tools/list' })
const CLOSE = { event: 'close' }

function sessionOf(box, lines, header) {
  const first = { wirescope: 1, startedAt: '2026-01-01T00:00:00Z', server: { name: 's' }, ...header }
  const texts = lines.map((line) => (typeof line === 'string' ? line : `${JSON.stringify({ t: 1, ...line })}\n`))
  return box.write('s.jsonl', `${JSON.stringify(first)}\n${texts.join('')}`)
}

const withSchema = (outputSchema) => [
  ...GREETED,
  ...asked('tools/list', {}, { result: { tools: [{ ...TOOL, outputSchema }] } }),
]
const pages = (count, cursorOf) =>
  Array.from({ length: count }, (_, at) =>
    asked('tools/list', at > 0 ? { cursor: cursorOf(at - 1) } : {}, {
      result: { tools: [], nextCursor: cursorOf(at) },
    }),
  ).flat()
const TASK = { taskId: 'a', status: 'working', createdAt: '', lastUpdatedAt: '', ttl: null }

test.for([
  ['a refused handshake', asked('initialize', {}, { error: { code: -1, message: 'No licence.' } }), /No licence/],
  ['a list with no array', [...GREETED, ...asked('tools/list', {}, { result: {} })], /no "tools" array/],
  ['a list that loops', [...GREETED, ...pages(2, () => 'same')], /"same" twice/],
  ['a list that never ends', [...GREETED, ...pages(10_000, (at) => `p${at}`)], /limit of 10,000 pages/],
  ['a list that wants a sign-in', [...GREETED, ...overHttp(LIST, 401)], /HTTP 401.*Go away/],
  ['a call that got HTTP 500', [...LISTED, ...overHttp(CALL, 500)], /weigh.*HTTP 500.*Go away/],
  [
    'a timeout',
    [...LISTED, CALL, { event: 'abandoned', id: '7', reason: 'timeout', message: 'Late.' }],
    /weigh got no answer in the/,
  ],
  ['a call that a close cut off', [...LISTED, CALL, CLOSE], /weigh got no answer/],
  ['a log that ends in a call', [...LISTED, CALL], /weigh had no answer/],
  ['a kill during a call', [...LISTED, CALL, { event: 'exit', code: null, signal: 'SIGKILL' }, CLOSE], /SIGKILL/],
  [
    'a crash behind a tap',
    [...LISTED, { from: 'stderr', text: 'Error: no disk' }, { event: 'exit', code: 3 }, CLOSE],
    /code 3.*no disk/,
    { kind: 'tap' },
  ],
  ['a result with no list', [...GREETED, ...weighed()], /outputSchema.*Record a session/],
  ['results with no handshake', LISTED.slice(2), /no handshake/],
  ['an answer past the limit', [...LISTED, ...weighed({ padding: 'x'.repeat(4.3e6) })], /limit of 4 MiB/],
  ['a redacted answer', [...LISTED, ...weighed({}, { redacted: true })], /redacted/],
  ['a schema that cannot be applied', [...withSchema({ type: 'object', $ref: 'a.json' }), ...weighed()], /a\.json/],
  ['a torn line', [...LISTED, '{"t":2,"from":"ser'], /Line 6 is cut short/],
  ['a damaged line', [...LISTED, 'what\n'], /Line 6 is damaged/],
  ['a gap', [...LISTED, { event: 'gap', lines: 2 }], /Lines are missing/],
  [
    'a number just past its maximum',
    [...LISTED, ...weighed({ structuredContent: { grams: 2 ** 53 } })].map((line, at) =>
      at === 5 ? `${JSON.stringify({ t: 1, ...line }).replace('992', '993')}\n` : line,
    ),
    /at most 9007199254740992/,
  ],
  [
    'a wrong result that came through a task',
    [
      ...LISTED,
      ...asked('tools/call', { name: 'weigh', task: {} }, { result: { task: TASK } }),
      ...asked('tasks/result', { taskId: 'a' }, { result: { content: [], structuredContent: { grams: 'many' } } }),
    ],
    /breaks its outputSchema/,
  ],
  [
    'a token late in a long result',
    [...LISTED, ...weighed({ text: `${'x '.repeat(1e6)}ghp_${'a1'.repeat(18)}` })],
    /holds a token/,
  ],
])('%s does not pass, and is named as the cause', async ([, lines, cause, header], { box }) => {
  const path = sessionOf(box, lines, header)
  const { passed, verdict } = await check(path, { failOn: 'warning' })
  expect([passed, verdict.reason]).toEqual([false, expect.stringMatching(cause)])
  const { pass, message } = matchers.toHaveNoFindings(path)
  expect([pass, message()]).toEqual([false, expect.stringMatching(cause)])
})

test.for([
  [
    'a call that its client cancelled',
    [...LISTED, CALL, client({ method: 'notifications/cancelled', params: { requestId: 7 } }), CLOSE],
  ],
  ['a stream that stays open', [...LISTED, client({ id: 9, method: 'subscriptions/listen' }), CLOSE]],
  ['a refused server/discover', [...asked('server/discover', {}, UNKNOWN), ...LISTED]],
  ['an ignored server/discover', [client({ id: 1, method: 'server/discover' }), ...LISTED]],
  ['an exit at server/discover', [client({ id: 1, method: 'server/discover' }), { event: 'exit', code: 1 }, ...LISTED]],
  ['a tool’s own error', [...LISTED, ...weighed({ isError: true }), ...asked('tools/call', { name: 'no' }, UNKNOWN)]],
  ['a list that was never declared', [...LISTED, ...asked('prompts/list', {}, UNKNOWN)]],
  ['a made-up cursor', [...LISTED, ...asked('tools/list', { cursor: 'x' }, UNKNOWN)]],
  ['a list that was read after a sign-in', [...GREETED, ...overHttp(LIST, 401), ...LISTED.slice(2)]],
  ['a server that had to be killed at the end', [...LISTED, { event: 'exit', code: null, signal: 'SIGKILL' }, CLOSE]],
])('%s passes', async ([, lines], { box }) => {
  const path = sessionOf(box, lines)
  expect((await check(path)).verdict).toMatchObject({ status: 'passed', unexamined: [] })
  expect(matchers.toHaveNoFindings(path).pass).toBe(true)
})

test('muting a check makes a remark of what it could not look at, but never of a list that failed', async ({ box }) => {
  const mute = ['unanswered-request']
  expect((await check(sessionOf(box, [...LISTED, CALL]), { mute })).verdict).toMatchObject({
    status: 'passed',
    remarks: expect.arrayContaining([expect.stringContaining('had no answer')]),
  })
  for (const ending of [overHttp(LIST, 500), [LIST], [LIST, CLOSE]])
    expect((await check(sessionOf(box, [...GREETED, ...ending]), { mute })).passed).toBe(false)
})

test('a call that is under way in a session that is being recorded is no fault yet', async ({ box }) => {
  const connected = await connect({
    ...serverThat(box, `if (method === 'tools/call') return`),
    record: box.path('s.jsonl'),
  })
  const call = connected.call('weigh')
  await expect.poll(() => box.read('s.jsonl')).toContain('"tools/call"')
  expect(matchers.toHaveNoFindings(connected).pass).toBe(true)
  await connected.close()
  await call
  expect(matchers.toHaveNoFindings(connected).pass).toBe(false)
})

test.for([
  [
    'breaks its list',
    `if (method === 'tools/list') reply = { error: { code: -32603, message: 'No scales.' } }`,
    /No scales/,
  ],
  ['dies at its list', `if (method === 'tools/list') throw new Error('No scales.')`, /code 1.*No scales/],
  ['dies as it starts', `throw new Error('No scales.')`, /before it answered.*No scales/],
  ['is pinned to a revision that it lacks', '', /does not speak 2026-07-28/, ['--protocol', '2026-07-28']],
])('a server that %s fails in every report', async ([, conduct, cause, flags = []], { box }) => {
  const reports = ['--record', 's.jsonl', '--junit', 'r.xml', '--sarif', 'r.sarif']
  const { code, stdout } = await box.cli(['check', ...flags, ...reports, ...onNode(...serverThat(box, conduct).args)])
  const lines = stdout.trim().split('\n')
  expect([code, lines[0], lines.at(-1)]).toEqual([1, expect.stringMatching(cause), expect.stringMatching(/^FAIL/)])
  expect(box.read('r.xml')).toMatch(/name="not checked"[^>]*><failure/)
  expect(box.read('r.xml')).not.toMatch(/<testcase[^>]*><\/testcase>/)
  const { invocations, results } = JSON.parse(box.read('r.sarif')).runs[0]
  const [invocation] = invocations
  expect(invocation.executionSuccessful).toBe(false)
  expect(results[0].message.text).toMatch(cause)
  expect(`FAIL  ${(await check(box.path('s.jsonl'))).verdict.reason}`).toBe(lines[0])
})

test('a list that fails over HTTP gives its status, and one that wants a sign-in keeps the check from beginning', async ({
  box,
}) => {
  let status
  const web = createServer(async (request, response) => {
    const { id, method } = JSON.parse((await text(request)) || '{}')
    if (method === 'tools/list') return response.writeHead(status).end()
    if (id === undefined) return response.writeHead(method ? 202 : 405).end()
    const reply = method === 'initialize' ? { result: GREETING } : UNKNOWN
    response
      .writeHead(200, { 'content-type': 'application/json' })
      .end(JSON.stringify({ jsonrpc: '2.0', id, ...reply }))
  })
  const url = `http://127.0.0.1:${await box.listen(web)}/`
  for (status of [404, 500, 401]) {
    const { code, stdout, stderr } = await box.cli(['check', '--url', url])
    const expected = status === 401 ? [2, /--sign-in/] : [1, new RegExp(`^FAIL.*${status}`)]
    expect([code, stdout + stderr]).toEqual([expected[0], expect.stringMatching(expected[1])])
  }
})

test('a probe that proves nothing, or could not be run, does not pass, then or from the file', async ({ box }) => {
  const failing = `if (method === 'tools/call') reply = { result: { isError: true, content: [] } }`
  const options = { probes: ['arguments'], tools: ['weigh'] }
  const target = { ...serverThat(box, failing), record: box.path('s.jsonl') }
  const { verdict, probes } = await check(target, options)
  expect([verdict.status, probes]).toMatchObject(['inconclusive', [{ outcome: 'inconclusive' }]])
  expect((await check(target.record)).verdict).toEqual(verdict)
  expect((await check(target, { ...options, dryRun: true })).passed).toBe(true)
  const unlisted = { ...target, ...serverThat(box, `if (method === 'tools/list') reply = { result: {} }`) }
  expect(await check(unlisted, options)).toMatchObject({ passed: false, probes: [{ outcome: 'inconclusive' }] })
})

test('a pass says what lay outside it, and JUnit skips the checks that had nothing to look at', async ({ box }) => {
  await box.cli(['list', ...onNode(...serverThat(box, '').args)])
  const { code, stdout } = await box.cli(['check', '--junit', 'r.xml', '--host', 'all', 'last'])
  expect([code, stdout]).toEqual([0, expect.stringContaining('\nNo tool was called, so no result was checked.\n')])
  for (const name of ['path-escape', 'structured-content-invalid', 'http-status'])
    expect(box.read('r.xml')).toMatch(new RegExp(`name="${name}"[^>]*><skipped`))
  expect(box.read('r.xml')).toMatch(/name="invalid-schema"[^>]*><\/testcase>/)
})

test.for([['everything'], ['filesystem', '.'], ['memory']])(
  'server-%s passes on each revision that it speaks',
  async ([name, ...args], { box }) => {
    const target = { command: process.execPath, args: [official(name), ...args], record: box.path('s.jsonl') }
    for (const protocol of REVISIONS) {
      const { verdict } = await check({ ...target, protocol })
      if (!verdict.reason?.includes('does not speak 2026-07-28'))
        expect(verdict, protocol).toMatchObject({ status: 'passed' })
    }
  },
)

test('the library refuses a misspelt option, and a command that does not exist', async ({ box }) => {
  const target = { command: box.path('none'), record: box.path('s.jsonl') }
  await expect(check(target, { probe: ['burst'] })).rejects.toThrow('The nearest is "probes"')
  await expect(generate(target, 'a', { run: 1 })).rejects.toThrow('The nearest is "runs"')
  await expect(check(target)).rejects.toThrow('none')
  await expect(generate(target, 'a')).rejects.toThrow('none')
})

test('the library generates inputs, gives plain data, and fails a server that dies as it starts', async ({ box }) => {
  const record = box.path('s.jsonl')
  const result = await generate({ command: process.execPath, args: [fixture('faulty-server.mjs')], record }, 'lax', {
    seed: 1,
    runs: 20,
  })
  expect(structuredClone(result)).toMatchObject({
    passed: false,
    verdict: { status: 'failed' },
    tools: [
      {
        faults: [
          { kind: 'invalid-accepted', scenario: undefined, calls: [{ args: '{"stars":6,"day":"2026-01-31"}' }] },
        ],
      },
    ],
  })
  const dying = await generate({ ...serverThat(box, `throw new Error('No scales.')`), record }, 'weigh')
  expect(dying).toMatchObject({ passed: false, tools: [], verdict: { reason: expect.stringContaining('No scales') } })
})

test('a tool does not pass generated inputs if even one of its results could not be validated', async ({ box }) => {
  const tool = { ...TOOL, outputSchema: { type: 'object', properties: { odd: { $ref: 'other.json' } } } }
  const conduct = `if (method === 'tools/list') reply = { result: { tools: [${JSON.stringify(tool)}] } }
    const path = params?.arguments?.path
    const structuredContent = path === '' ? { odd: 1 } : {}
    if (method === 'tools/call') reply = { result: { content: [], structuredContent, isError: typeof path !== 'string' } }`
  const target = { ...serverThat(box, conduct), record: box.path('s.jsonl') }
  const { verdict } = await generate(target, 'weigh', { seed: 1, runs: 20 })
  expect(verdict).toMatchObject({
    status: 'inconclusive',
    reason: expect.stringContaining('1 call could not be judged'),
  })
})
