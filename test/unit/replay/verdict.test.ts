import { expect } from 'vitest'
import { REPORT_FORMATS } from '@main/report/replay-formats'
import { textReport } from '@main/report/replay-text'
import { readBaseline } from '@main/replay/baseline'
import { diffSessions } from '@main/replay/diff-sessions'
import { rowsOf } from '@main/replay/rows'
import { peekAtNotes, readNotes } from '@main/session/notes'
import { readSteps } from '@main/session/steps'
import { test } from '../box'
import { oldRulesCase } from './old-rules'
import { changesIn, Stage, stage, useDataFolder } from './stage'

useDataFolder()

const TEXT = '$.result.content[0].text'
const DATA = '$.result.structuredContent'
const once = (box, tool) => stage(box, { tool }, (call) => call('tool'))
const withRules = (box, ...rules) => box.write('session.wirescope.json', { rules })

test('the handshake may gain a capability, but lose none, nor change its instructions', async ({ box }) => {
  const server = await once(box, () => 'fine')
  const { greeting } = server
  for (const [change, ...where] of [
    [{ capabilities: { tools: { listChanged: true } } }, '0 $.handshake.capabilities.logging'],
    [{ capabilities: { tools: { listChanged: false }, logging: {} } }, '0 $.handshake.capabilities.tools.listChanged'],
    [{ instructions: undefined }, '0 $.handshake.instructions'],
    [{ instructions: 'Be rude.' }, '0 $.handshake.instructions'],
    [{ capabilities: { ...greeting.capabilities, prompts: {} } }],
  ]) {
    server.greeting = { ...greeting, ...change }
    expect(await server.changes()).toEqual(where)
  }
  expect((await server.replay()).remarks).toEqual(['The server has gained $.handshake.capabilities.prompts.'])
})

test('a new error finding fails the run, unless the session had it or a rule allows it', async ({ box }) => {
  const server = await once(box, () => 'fine')
  server.tamper = (message) => ({ ...message, jsonrpc: undefined })
  const report = await server.replay()
  expect([report.passed, ...changesIn(report)]).toEqual([false, "0 $.findings['malformed-message']"])
  expect([...REPORT_FORMATS.junit([report])].join('')).toMatch(/name="handshake and protocol"[^>]*><failure/)
  withRules(box, { rule: 'ignore', path: "$.findings['malformed-message']" })
  expect(await server.changes()).toEqual([])
  await server.record((call) => call('tool'), 'sloppy.jsonl')
  expect(await server.changes()).toEqual([])
})

test('JSON that is no longer in a string is a change', async ({ box }) => {
  const server = await once(box, () => '{"a":1}')
  server.tools.tool = () => ({ content: [{ type: 'text', text: { a: 1 } }] })
  expect(await server.changes()).toContain(`1 ${TEXT}.a`)
})

test('notifications are compared on request, and otherwise said not to be', async ({ box }) => {
  const logging = (data) => (_, notify) => {
    notify('notifications/message', { level: 'info', data })
    return 'fine'
  }
  const server = await once(box, logging('saved'))
  expect(await server.changes({ notifications: true })).toEqual([])
  server.tools.tool = logging('lost')
  expect(await server.replay()).toMatchObject({ passed: true, remarks: [expect.stringContaining('1 notification')] })
  expect(await server.changes({ notifications: true })).toEqual(['1 $.notifications[0].params.data'])
  await server.update({ notifications: true })
  expect(await server.changes({ notifications: true })).toEqual([])
})

test('a redaction mark matches a value of its own type alone', async ({ box }) => {
  const server = await once(box, () => ({ token: '***1***', pin: '***2***:number', say: 'Key ***3*** is valid' }))
  box.write('session.jsonl', box.read(server.path).replace(/"from":"server"(?=.*\*\*\*)/, '$&,"redacted":true'))
  const usual = { token: 'abc', pin: 4711, say: 'Key k-1 is valid' }
  server.tools.tool = () => usual
  expect(await server.replay({ isStrict: true })).toMatchObject({ passed: true, values: { excused: 3 } })
  for (const [key, ...values] of [
    ['token', null, '', 5, false, {}, ['abc'], 'undefined'],
    ['pin', '4711', null],
    ['say', 'Key  is valid', 'Key null is valid', 'Key k-1 is void', 'Key k-1\nand more is valid'],
  ]) {
    for (const value of values) {
      server.tools.tool = () => ({ ...usual, [key]: value })
      expect(await server.changes(), JSON.stringify(value)).toEqual([`1 ${DATA}.${key}`])
    }
  }
  server.tools.tool = () => ({ ...usual, say: 'Key k-1 no longer is valid' })
  expect(await server.changes({ isStrict: true })).toEqual(['failed'])
})

test('a link that names no places goes by names, and leaves the recorded side as it is', async ({ box }) => {
  let id = 1
  const tools = {
    create_ticket: () => ({ id }),
    add: ({ a, b }) => `Table ${a}: ${a + b}`,
    get_ticket: (given) => given,
  }
  const server = await stage(box, tools, async (call) => {
    await call('create_ticket')
    await call('add', { a: 1, b: 1 })
    await call('get_ticket', { id: 1 })
  })
  withRules(box, { rule: 'link', path: `${DATA}.id`, tool: 'create_ticket' })
  id = 3
  expect(await server.changes()).toEqual([])
  expect(server.calls.slice(1)).toEqual(['add({"a":1,"b":1})', 'get_ticket({"id":3})'])
  server.tools.get_ticket = () => ({ id: 1 })
  expect((await server.replay()).steps[2].differences).toMatchObject([{ before: '1', after: '1', expected: '3' }])
})

test('every report counts what was compared and excused, and says what each rule hides', async ({ box }) => {
  const order = (number, word) => () => ({ say: `Order ${number} ${word}: 2 items, 42.50`, at: number, ok: true })
  const server = await once(box, order(111, 'placed'))
  withRules(
    box,
    { rule: 'regex', path: '$..say', pattern: String.raw`\d+(?:\.\d+)?` },
    { rule: 'type', path: '$..at' },
    { rule: 'ignore', path: '$..craetedAt' },
  )
  server.tools.tool = order(222, 'lost')
  const report = await server.replay()
  // The sentence, `ok` and the empty content are compared.
  expect(report.steps[0].values).toEqual({ compared: 3, excused: 4, trusted: 0 })
  expect(report.rules).toMatchObject([{ excused: 3, unchanged: 2 }, { excused: 1, unchanged: 0 }, { matched: 0 }])
  const [text, html, junit] = [
    textReport(report, true),
    REPORT_FORMATS.html([report]),
    REPORT_FORMATS.junit([report]),
  ].map((pieces) => [...pieces].join(''))
  for (const written of [text, html, junit]) {
    expect(written).toContain('6 values compared, 4 excused, 0 taken on trust')
    expect(written).toContain('hides 3 values, of which 2 did not differ')
    expect(written).toContain('matched nothing')
  }
  expect(text).toContain('"Order ‹111› placed: ‹2› items, ‹42.50›" → "Order ‹222› lost: ‹2› items, ‹42.50›"')
  expect(html).toContain('Order <mark title="excused">222</mark> lost')

  const shown = ({ pieces }) =>
    pieces.map((piece) => (piece.mark ? `[${piece.mark} ${piece.text}]` : piece.text)).join('')
  const changed = rowsOf(server.run.comparer.comparisons.get(1)).filter(({ isChanged }) => isChanged)
  expect(changed.map(({ after }) => shown(after))).toEqual([
    '"say": "Order [rule 222] [changed lost]: [rule 2] items, [rule 42.50]",',
  ])
})

test('the two sides stay in step when a key has moved or gone', async ({ box }) => {
  const server = await once(box, () => ({ a: 1, gone: 2, b: 3, c: 4 }))
  server.tools.tool = () => ({ c: 4, b: 3, a: 1 })
  await server.replay()
  const keyOf = (half) =>
    half &&
    /\w*/.exec(
      half.pieces
        .map(({ text }) => text)
        .join('')
        .slice(1),
    )[0]
  const rows = rowsOf(server.run.comparer.comparisons.get(1))
  const apart = rows.filter(({ before, after }) => keyOf(before) !== keyOf(after))
  expect(apart.map(({ before, after, isChanged }) => [keyOf(before), after, isChanged])).toEqual([
    ['gone', undefined, true],
  ])
})

test('Stop fails no step', async ({ box }) => {
  const server = await stage(box, { tool: () => 'fine' }, async (call) => {
    for (let left = 3; left > 0; left--) await call('tool')
  })
  const stop = new AbortController()
  server.tools.tool = () => {
    if (server.calls.length === 2) stop.abort()
    return 'fine'
  }
  const { steps, passed, problems } = await server.replay({ signal: stop.signal })
  expect([passed, problems, steps.map(({ verdict }) => verdict)]).toEqual([
    false,
    ['The run was stopped.'],
    ['same', 'uncompared', 'skipped'],
  ])
})

test.for([
  ['{ "rule": "ignor", "path": "$.a" }', 'line 3: there is no rule "ignor"'],
  ['{ "rule": "ignore", "path": "$.a", "tol": "t" }', 'line 3: "tol" is not known here'],
  ['{ "rule": "tolerance", "path": "$.a" }', 'line 3: "within" is missing'],
  ['{ "rule": "template", "path": "$.a", "template": "{nubmer}" }', 'line 3: {nubmer} is no hole'],
  ['{ "rule": "ignore" "path": "$.a" }', 'line 3, column 20: comma expected'],
])('the rule %s is refused, and the session keeps its name', async ([rule, problem], { box }) => {
  box.write('s.wirescope.json', `{ "name": "Checkout",\n"rules": [\n${rule}\n] }`)
  await expect(readNotes(box.path('s.jsonl'))).rejects.toThrow(problem)
  expect(await peekAtNotes(box.path('s.jsonl'))).toMatchObject({
    name: 'Checkout',
    problem: expect.stringContaining(problem),
  })
})

test('the rules of release ae78b9b mean what they did', async ({ box }) => {
  // What that release's `wirescope diff` said of each step: changed or same.
  const released = [
    'ccccccsccsscscscscsccsccscssccscccsccscssscccccscccscccscccccsccccccsccscccccccccccsscccccsccscscccc',
    'cscccccscssccsccsccsccccccsccsscsccssscsccssccccsccccccscscccsscccsccccccccccscccccccscccccsccccsscc',
    'sssccscsccssscccssscccccccscccccccssscsccccsscsccscsccssscccccscsscsccscscccccccscccscccsccccccsccsc',
  ].join('')
  const { before, after, rules } = oldRulesCase(1, 300)
  withRules(box, ...rules)
  const baseline = await readBaseline(box.write('session.jsonl', before))
  const { report } = await diffSessions(baseline, await readSteps(box.write('other.jsonl', after)))
  expect(report.steps.map(({ verdict }) => verdict[0]).join('')).toBe(released)
})

test('a list that no longer goes on past its recorded pages has changed', async ({ box }) => {
  const server = new Stage(box, {})
  server.list = () => ({ tools: [], nextCursor: String(Math.random()) })
  await server.record((_, { connection }) => connection.request('tools/list'))
  expect(await server.changes()).toEqual([])
  server.list = () => ({ tools: [] })
  expect(await server.changes()).toEqual(['1 $.result.nextCursor'])
})
