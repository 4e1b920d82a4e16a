/** A replay or a diff does not pass on evidence that was cut short, and its reason says what is missing. */
import { expect } from 'vitest'
import { REPORT_FORMATS } from '@main/report/replay-formats'
import { readBaseline } from '@main/replay/baseline'
import { diffSessions } from '@main/replay/diff-sessions'
import { Listener } from '@main/replay/listener'
import { readSteps } from '@main/session/steps'
import { toolChanges } from '@shared/diff/tool-changes'
import { parseJson } from '@shared/json/value'
import { verdictOf } from '@shared/verdict'
import { test } from '../box'
import { Stage, stage, useDataFolder } from './stage'

useDataFolder()

const once = (box, tool = () => 'fine') => stage(box, { tool }, (call) => call('tool'))
const diffOf = async (before, after) => (await diffSessions(await readBaseline(before), await readSteps(after))).report
const written = (format, ...given) => [...REPORT_FORMATS[format](...given)].join('')

/** A copy of a session whose answer "fine" is marked as a host's log marks a part. */
function withCutAnswer(box, path) {
  const answer = box
    .read(path)
    .split('\n')
    .find((line) => line.includes('"fine"'))
  const outline = JSON.stringify(`{"jsonrpc":"2.0","id":${/"id":(\d+)/.exec(answer)[1]},"result":{}}`)
  return box.write('cut.jsonl', box.read(path).replace(/"from":"server"(?=.*"fine")/, `$&,"cut":${outline}`))
}

test('diff compares no answer that either log kept only in part', async ({ box }) => {
  const tools = { tool: () => 'fine', other: () => 'whole' }
  const { path } = await stage(box, tools, async (call) => [await call('tool'), await call('other')])
  const cut = withCutAnswer(box, path)
  for (const pair of [
    [cut, path],
    [path, cut],
    [cut, cut],
  ]) {
    const { steps, verdict } = await diffOf(...pair)
    expect(steps).toMatchObject([{ verdict: 'uncompared', lacksBaseline: true }, { verdict: 'same' }])
    expect(verdict).toMatchObject({ status: 'inconclusive' })
    expect(verdict.reason).toContain('only a part of its answer')
  }
})

test('diff holds no budget against a log that has no times', async ({ box }) => {
  const { path } = await once(box)
  const lines = [
    { id: 1, method: 'tools/call', params: { name: 'tool', arguments: {} } },
    { id: 1, result: { content: [{ type: 'text', text: 'fine' }] } },
  ]
  const plain = box.write('plain.log', lines.map((line) => `${JSON.stringify({ jsonrpc: '2.0', ...line })}\n`).join(''))
  expect(await diffOf(path, plain)).toMatchObject({ passed: true })
  box.write('session.wirescope.json', { rules: [{ rule: 'budget', ms: 100 }] })
  expect((await diffOf(path, plain)).verdict.reason).toContain('has no times')
})

test('an error in the place of a result is given in the server’s words, by replay and by diff', async ({ box }) => {
  const server = await once(box)
  const error = { code: -32603, message: 'The database is locked' }
  server.tamper = (message) => (message.result.content ? { jsonrpc: '2.0', id: message.id, error } : message)
  const replayed = await server.replay({ keepsAnswers: true })
  const judgedAgain = server.run.rejudge({ rules: [] })
  for (const { steps, verdict } of [replayed, judgedAgain, await diffOf(server.path, replayed.run)]) {
    expect(steps[0].reason).toBe('The server answered with error -32603: The database is locked')
    expect(verdict.reason).toContain(`tool: ${steps[0].reason}`)
  }
})

test('a run whose connection is closed from outside does not pass on the steps before that', async ({ box }) => {
  const server = await stage(box, { tool: () => 'fine' }, async (call) => [await call('tool'), await call('tool')])
  const { verdict } = await server.replay({ beforeStep: (step) => step === 2 && server.run.connection.close() })
  expect(verdict).toMatchObject({ status: 'inconclusive', reason: 'The run was stopped.' })
})

test('what a server sends after its step was compared is not dropped', async ({ box }) => {
  const recording = await readSteps((await once(box)).path)
  const listener = new Listener(recording, true)
  listener.notify('notifications/tools/list_changed', () => undefined)
  listener.begin(recording.steps[0])
  listener.end(recording.steps[0])
  listener.notify('notifications/cancelled', () => undefined)
  expect(listener.unexamined).toEqual([])
  listener.notify('notifications/message', () => undefined)
  listener.answer('sampling/createMessage', '{}')
  expect(listener.unexamined).toEqual([
    expect.stringMatching(/notifications\/message after step 1 .*not compared/),
    expect.stringMatching(/sampling\/createMessage after step 1 .*not compared/),
  ])
})

/** Two tools whose `n` is excused by a rule, so that only the checks look at it. */
async function withSchemas(box, schema, tools) {
  const server = new Stage(box, tools)
  const outputSchema = { type: 'object', properties: { n: schema } }
  const definitionOf = (name) => ({ name, description: name, inputSchema: { type: 'object' }, outputSchema })
  server.list = () => ({ tools: Object.keys(tools).map(definitionOf) })
  box.write('session.wirescope.json', { rules: [{ rule: 'ignore', path: '$.result.structuredContent.n' }] })
  return server.record(async (call, { send }) => {
    await send('tools/list')
    for (const name of Object.keys(tools)) await call(name)
  })
}

test('an error of one tool is new, although the session had the same error of another', async ({ box }) => {
  const server = await withSchemas(box, { type: 'integer' }, { a: () => ({ n: 'x' }), b: () => ({ n: 1 }) })
  expect(await server.changes()).toEqual([])
  server.tools = { a: server.tools.b, b: server.tools.a }
  expect(await server.changes()).toEqual([expect.stringContaining('0 $.findings')])
})

test('a result that could no longer be held against its schema fails the run', async ({ box }) => {
  const server = await withSchemas(box, { pattern: '^(a+)+$' }, { a: () => ({ n: 'a' }) })
  // So long a value does not mark the schema as slow for other values.
  server.tools.a = () => ({ n: `${'a'.repeat(300_000)}!` })
  const { passed, verdict } = await server.replay()
  expect([passed, verdict.reason]).toEqual([false, expect.stringContaining('takes too long')])
})

test('a run is not accepted while a step would still have no answer', async ({ box }) => {
  const server = await once(box)
  await server.record(async (call, { send }) => {
    await call('tool')
    await send('tools/call', { name: 'hang' }, { timeoutMs: 50 })
  }, 'hang.jsonl')
  await expect(server.update()).rejects.toThrow('Step 2 has no answer')
})

test('a change to a schema too large to be compared is not called harmless', () => {
  const toolWith = (type) => {
    const properties = Object.fromEntries(Array.from({ length: 6000 }, (_, at) => [`p${at}`, { type: 'string' }]))
    const inputSchema = { type: 'object', properties: { ...properties, last: { type } } }
    return parseJson(JSON.stringify({ name: 'wide', inputSchema }))
  }
  expect(toolChanges([toolWith('string')], [toolWith('number')])).toMatchObject([{ isBreaking: true }])
})

test('HTML shows an inconclusive run as such, and its reason once', async ({ box }) => {
  const server = await once(box)
  const passed = await server.replay()
  const stop = new AbortController()
  const stopped = await server.replay({ signal: stop.signal, onResult: () => stop.abort() })
  const cut = await diffOf(withCutAnswer(box, server.path), server.path)
  const whole = verdictOf({ unexamined: ['The run was stopped before every file had begun.'] })
  for (const [given, reason] of [
    [[[stopped]], 'The run was stopped.'],
    [[[cut]], 'only a part of its answer'],
    [[[stopped], stopped.verdict], 'The run was stopped.'],
    [[[passed], whole], whole.reason],
  ]) {
    const html = written('html', ...given)
    expect(html).toContain('<span class="warn">INCONCLUSIVE</span>')
    expect(html.split(reason)).toHaveLength(2)
  }
  expect(written('junit', [passed], whole)).toContain(`<failure message="${whole.reason}"`)
})
