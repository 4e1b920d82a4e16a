import { pathToFileURL } from 'node:url'
import { expect } from 'vitest'
import { listen, setLogLevel } from '@main/client/subscriptions'
import { Run } from '@main/replay/run'
import { readNotes } from '@main/session/notes'
import { readSteps } from '@main/session/steps'
import { SessionWriter } from '@main/session/writer'
import { CLOCKS, SHAPES } from '@shared/diff/shapes'
import { describeRule } from '@shared/replay-words'
import { fixture, linesOf, nodeServer, official, UNRULY } from '../../support'
import { onNode, test } from '../box'
import { record, recordShop, replay, shop, SHOP_LINK } from './record'

test('an unchanged server passes, with the id that it gave carried into the next call', async ({ box }) => {
  const { code, report } = await replay(box, [await recordShop(box), ...shop()])
  expect({ code, counts: report.counts.same }).toEqual({ code: 0, counts: 5 })
  expect(report.mappings).toEqual([expect.objectContaining({ step: 2, path: '$.result.content[0].text.id' })])
  expect(box.read(report.run)).toContain(`"arguments":{"id":"${report.mappings[0].to}"}`)
})

test.for([
  ['required', "1 $.result.tools[?@.name=='create_order'].inputSchema.required[1]"],
  ['json-in-text', '2 $.result.content[0].text.quantity'],
  ['lost-order', '3 $.result.isError'],
  ['wording', '3 $.result.content[0].text'],
  ['big-integer', '4 $.result.structuredContent.serial'],
  ['type', '4 $.result.structuredContent.paid'],
  ['order', '4 $.result.structuredContent.tags'],
  ['removed-key', '4 $.result.structuredContent.currency'],
  ['added-key', '4 $.result.structuredContent.debug'],
  ['error-code', '5 $.error.code'],
])('the change "%s" is caught at %s', async ([change, where], { box }) => {
  const { code, changes, report } = await replay(box, [await recordShop(box), ...shop(change)])
  expect(changes).toContain(where)
  expect({ code, changed: report.counts.changed }).toEqual({ code: 1, changed: 1 })
})

test.for(['hang', 'crash'])(
  'a server that does a %s fails that step, and the reports are written',
  async (fault, { box }) => {
    const path = await recordShop(box)
    const before = box.read(path)
    const flags = ['--timeout', '3', '--junit', 'out/r.xml', '--html', 'out/r.html', '--update']
    const { code, verdicts } = await replay(box, [path, ...flags, ...shop(fault)])
    expect({ code, verdicts }).toEqual({ code: 1, verdicts: ['same', 'same', 'same', 'same', 'failed'] })
    expect(box.read('out/r.xml')).toMatch(/name="5\. tools\/call refund"[^>]*><failure/)
    expect(box.read('out/r.html')).toContain('tools/call refund')
    expect(box.read(path)).toBe(before)
  },
)

test('a damaged recording, and one with nothing to compare, never pass', async ({ box }) => {
  const lines = linesOf(await recordShop(box))
  box.write(
    'shop.jsonl',
    lines.map((line) => (line.includes('"name":"ledger","arguments"') ? line.slice(9) : line)).join('\n'),
  )
  box.write('bare.jsonl', lines[0])
  for (const [file, problem] of [
    ['shop.jsonl', /Line \d+ is damaged/],
    ['bare.jsonl', /[Nn]othing/],
  ]) {
    const { code, report } = await replay(box, [file, ...shop()])
    expect({ code, problems: report.problems.join() }).toEqual({ code: 1, problems: expect.stringMatching(problem) })
  }
})

test('a replay that is stopped before it has begun starts no server', async ({ box }) => {
  const path = await recordShop(box)
  const stopped = { signal: AbortSignal.abort() }
  await expect(readSteps(path, stopped)).rejects.toThrow('It was stopped.')
  const server = nodeServer('shop', fixture('shop-server.mjs'))
  const log = new SessionWriter(box.path('run.jsonl'), server)
  const run = new Run(await readSteps(path), await readNotes(path), server, log, stopped)
  await expect(run.start()).rejects.toThrow('Disconnected.')
  expect(box.read('run.jsonl')).not.toMatch(/"spawn"|tools\/call/)
})

test('the recorded command never runs unasked', async ({ box }) => {
  expect(await box.cli(['replay', await recordShop(box)])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('never run unasked'),
  })
})

test('rules and step settings apply, and leave the session as it is', async ({ box }) => {
  const path = await recordShop(box)
  const before = box.read(path)
  const withNotes = (notes, change) => {
    box.write('shop.wirescope.json', `\ufeff// edited by hand\r\n${JSON.stringify(notes)}`)
    return replay(box, [path, ...shop(change)], { env: { ITEM: 'say "coffee"' } })
  }
  const clock = { rule: 'ignore', path: '$..createdAt' }
  for (const [rule, change, code] of [
    [{ rule: 'unordered', path: '$..tags' }, 'order', 0],
    [{ rule: 'tolerance', path: '$..quantity', within: 1 }, 'json-in-text', 0],
    [{ rule: 'tolerance', path: '$..quantity', within: 0.5 }, 'json-in-text', 1],
    [{ rule: 'regex', path: '$..text', pattern: 'open|closed' }, 'wording', 0],
    [{ rule: 'type', path: '$..paid' }, 'type', 1],
    [{ rule: 'ignore', path: '$..serial', tool: 'other' }, 'big-integer', 1],
    [{ rule: 'budget', ms: 0.001 }, '', 1],
  ]) {
    expect((await withNotes({ rules: [clock, SHOP_LINK, rule] }, change)).code, JSON.stringify(rule)).toBe(code)
  }
  const steps = { 2: { arguments: { item: '${env:ITEM}' } }, 4: { skip: true, note: 'Slow.' } }
  const { report, verdicts } = await withNotes({ rules: [clock, SHOP_LINK], steps }, '')
  expect(verdicts).toEqual(['same', 'changed', 'same', 'skipped', 'same'])
  expect(report.steps[1].differences[0].after).toBe('"say \\"coffee\\""')
  expect(box.read(path)).toBe(before)
})

test('a rule whose path holds a pattern that takes too long fails the step', async ({ box }) => {
  await box.cli(['call', 'echo_raw', '--args', `{"a":"${'a'.repeat(31)}"}`, '--record', '1.jsonl', ...onNode(UNRULY)])
  box.write('2.jsonl', box.read('1.jsonl').replace('\\"echo_raw', '\\"other'))
  box.write('1.wirescope.json', { rules: [{ rule: 'ignore', path: "$..[?search(@, '(a+)+b')]" }] })
  expect(await box.cli(['diff', '1.jsonl', '2.jsonl'])).toMatchObject({
    code: 1,
    stdout: expect.stringContaining('takes too long'),
  })
})

test('--update takes the run as the baseline, diff compares two, and a folder replays whole', async ({ box }) => {
  await recordShop(box, 'qa/a.jsonl')
  await recordShop(box, 'qa/b.jsonl')
  expect((await box.cli(['diff', 'qa/a.jsonl', 'qa/b.jsonl'])).code).toBe(0)
  expect((await replay(box, ['qa/b.jsonl', '--update', ...shop('big-integer')])).code).toBe(0)
  expect(await box.cli(['diff', 'qa/a.jsonl', 'qa/b.jsonl'])).toMatchObject({
    code: 1,
    stdout: expect.stringContaining('serial: 9007199254740993 → 9007199254740992'),
  })
  expect(await box.cli(['replay', 'qa', ...shop('big-integer')])).toMatchObject({
    code: 1,
    stdout: expect.stringContaining('1 of 2 sessions passed'),
  })
})

test('what a server says stays text in the reports', async ({ box }) => {
  const serverSaying = (text) => [
    fixture('echo-server.mjs'),
    box.write('tools.json', [{ name: '<t>', result: { content: [{ type: 'text', text }] } }]),
  ]
  await record(box, 's.jsonl', nodeServer('s', ...serverSaying('fine')), ({ call }) => call('<t>'))
  await replay(box, ['s.jsonl', '--junit', 'r.xml', '--html', 'r.html', ...onNode(...serverSaying('<script>]]>&'))])
  for (const report of [box.read('r.xml'), box.read('r.html')]) {
    expect(report).toContain('&#60;script&#62;]]&#62;&#38;')
    expect(report).not.toMatch(/<script|<t>/)
  }
})

const answering = {
  capabilities: '{"sampling":{"tools":{}},"elicitation":{"form":{}},"roots":{}}',
  onRequest: async (method) =>
    ({
      'sampling/createMessage': { result: '{"role":"assistant","model":"m","content":{"type":"text","text":"Teal"}}' },
      'elicitation/create': { result: '{"action":"accept","content":{"reason":"hotfix","name":"Sam"}}' },
    })[method],
}

test('server-everything replays clean after Learn, also over another transport', async ({ box }) => {
  const path = await record(
    box,
    'everything.jsonl',
    nodeServer('everything', official('everything')),
    async ({ send, call }) => {
      await call('echo', { message: '北京' })
      await send('tools/list')
      await Promise.all([call('trigger-long-running-operation', { duration: 0.2, steps: 2 }), call('get-tiny-image')])
      await call('trigger-sampling-request', { prompt: 'A colour' })
      await call('trigger-elicitation-request')
      await send('resources/read', { uri: 'demo://resource/dynamic/text/1' })
      await send('prompts/get', { name: 'args-prompt', arguments: { city: 'Oslo' } })
    },
    answering,
  )
  expect((await replay(box, [path, '--learn', ...onNode(official('everything'))])).changes).toEqual([])
  const { code, report } = await replay(box, [path, '--url', (await box.everything('streamableHttp')).url])
  expect({ code, same: report.counts.same }).toEqual({ code: 0, same: 8 })
})

const sdk = (protocol) => ({ ...nodeServer('sdk', fixture('sdk-server.mjs')), protocol })

test('a 2025-11-25 recording on stdio replays on HTTP with 2026-07-28', async ({ box }) => {
  const work = async ({ send, call }) => {
    await send('ping')
    await send('logging/setLevel', { level: 'info' })
    await call('deploy', { env: 'prod' })
    await call('wait', { ms: 60_000 }, { signal: AbortSignal.timeout(300) })
    await send('resources/read', { uri: 'notes://missing' })
    await call('regional', { region: 'Zürich' })
  }
  const path = await record(box, 'old.jsonl', sdk('2025-11-25'), work, answering)
  const server = await box.serve([fixture('sdk-server.mjs'), '--http'])
  const { code, verdicts, report } = await replay(box, [path, '--url', server.url])
  expect(report.revisions).toEqual({ recorded: '2025-11-25', replayed: '2026-07-28' })
  expect({ code, verdicts }).toEqual({
    code: 0,
    verdicts: ['skipped', 'uncompared', 'same', 'uncompared', 'same', 'same'],
  })
})

test('a 2026-07-28 recording replays with fresh requestState, and on an older revision', async ({ box }) => {
  const work = async ({ call, connection }) => {
    await setLogLevel(connection, 'info')
    await listen(connection, '{"toolsListChanged":true}')
    await call('deploy', { env: 'prod' })
  }
  const path = await record(box, 'new.jsonl', sdk('2026-07-28'), work, answering)
  const statesIn = (file) => [...new Set(box.read(file).match(/"requestState":"[^"]+"/g))]
  const again = await replay(box, [path, ...onNode(fixture('sdk-server.mjs'))])
  expect(again.verdicts).toEqual(['same', 'same'])
  expect(statesIn(again.report.run)).toEqual([expect.not.stringContaining(statesIn(path)[0])])
  const older = await replay(box, [path, '--protocol', '2025-11-25', ...onNode(fixture('sdk-server.mjs'))])
  expect(older.verdicts).toEqual(['uncompared', 'same'])
})

test.for([
  [CLOCKS.join('|'), 'dates and times'],
  [`${SHAPES[3]}|${SHAPES.at(-1)}`, 'UUIDs, numbers'],
  [`${SHAPES.at(-1)}|.*`, String.raw`what matches /\d+(?:\.\d+)?|.*/`],
])('a pattern is put in words only if it holds nothing but what Learn proposes (%#)', ([pattern, words]) => {
  expect(describeRule({ rule: 'regex', path: '$.a', pattern })).toBe(`Ignore ${words} in $.a`)
})

test('an id that was taken on trust fails a replay and a diff, and cannot be accepted', async ({ box }) => {
  const path = await recordShop(box)
  const before = box.read(path)
  box.write('shop.wirescope.json', { rules: [{ rule: 'type', path: '$..createdAt' }] })
  const { code, stdout } = await box.cli(['replay', 'shop.jsonl', ...shop()])
  expect([code, stdout]).toEqual([1, expect.stringMatching(/^FAIL {2}5 steps: 5 same.* 1 taken on trust\.$/m)])
  const advice = /^FAIL .*on trust.*Run Learn.*: wirescope replay \S*shop\.jsonl --learn\n/
  expect(stdout).toMatch(advice)
  expect(await box.cli(['diff', 'shop.jsonl', 'last', '--strict'])).toMatchObject({
    code: 1,
    stdout: expect.stringMatching(advice),
  })
  const updated = await box.cli(['replay', path, '--update', ...shop('wording')])
  expect([updated.code, updated.stderr, box.read(path)]).toEqual([1, expect.stringContaining('Run Learn'), before])
})

test('new text on stdout fails a run', async ({ box }) => {
  const path = await recordShop(box)
  const noisy = box.write('noisy.mjs', `console.log('debug: ready')\nawait import('${pathToFileURL(shop()[2])}')`)
  expect(await replay(box, [path, ...onNode(noisy)])).toMatchObject({
    code: 1,
    report: { connection: { differences: [{ path: "$.findings['stray-output']" }] } },
  })
})
