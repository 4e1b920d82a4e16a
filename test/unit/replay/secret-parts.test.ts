/** No part of a secret gets into a rule or a report, and a saved test passes against its own mock. */
import { randomBytes } from 'node:crypto'
import { expect } from 'vitest'
import { exportSession } from '@main/export/export'
import { standInsFor } from '@main/mock/stand-ins'
import { perform } from '@main/operations'
import { Redactor } from '@main/redact/redactor'
import { stepsOfSession } from '@main/replay/to-scenario'
import { changeNotes } from '@main/session/notes'
import { wholeMatch } from '@shared/diff/template'
import { printJson } from '@shared/json/value'
import { test } from '../box'
import { learnOneStep } from './one-step'
import { stage, useDataFolder } from './stage'

useDataFolder()

const TEXT = '$.result.content[0].text'
const hex = (bytes) => randomBytes(bytes).toString('hex')
const published = async (server) => {
  const report = await server.replay()
  return JSON.stringify(await server.run.publish(report), (key, value) => (/session|run/.test(key) ? '' : value))
}

async function saveAsTest(box, server) {
  const redaction = { secrets: [], tokens: true, paths: [] }
  const target = box.path('test.jsonl')
  await exportSession({ path: server.path, target, format: 'session', redaction, test: { servers: [] } })
  server.path = target
  return box.read('test.wirescope.json')
}

async function useOwnMock(box, server) {
  const served = await (await perform('mock', { session: server.path }, { onMiss: () => {} })).listen(0)
  box.cleanups.push(() => served.close())
  server.server = { ...server.server, url: served.url }
}

/** A login whose token a later call sends back. */
async function loginStage(box, tokens = []) {
  const tools = {
    login: () => `Your session token is ct_${tokens[tokens.push(`a1${hex(15)}`) - 1]}. Welcome.`,
    book: ({ token }) => (token === `ct_${tokens.at(-1)}` ? 'Booked' : 'Unknown session'),
  }
  return stage(box, tools, async (call) => call('book', { token: /ct_\w+/.exec(await call('login'))[0] }))
}

test('a report has no part of a token that was taken on trust', async ({ box }) => {
  const tokens = []
  const report = await published(await loginStage(box, tokens))
  expect(tokens).toHaveLength(2)
  for (const token of tokens) expect(report).not.toContain(token.slice(8, 16))
})

test('a part of a secret goes in any spelling, and the words and dates in a secret stay', () => {
  const body = '9f86d081884c7d659a2feaa0c55ad015'
  const secrets = [`live_20310514_${body}`, 'W1nter!garden', '3f2b8c1e-77aa-4b0c-9d21-5e6f7a8b9c0d']
  const redactor = Redactor.withoutKnownKinds({ secrets, tokens: true, paths: [] })
  const parts = [body, body.slice(9, 16), body.toUpperCase(), btoa(body), 'W1nter', secrets[2].replaceAll('-', '')]
  for (const text of redactor.data(parts.map((part) => `(${part})`))) expect(text).toMatch(/^\(\*{3}\d\*{3}\)$/)
  const harmless = ['live on 20310514 in the garden', 'c0ffee12ab34']
  expect(redactor.data(harmless)).toEqual(harmless)
})

test.for([
  [{ rule: 'template', template: '…Pwd={date [W]W}nter!1987;…' }, '…Pwd={nonspace};…'],
  [{ rule: 'template', template: '…Pwd=W1nter!{integer 1987..};…' }, '…Pwd={nonspace};…'],
  [{ rule: 'template', template: '…nter!1987;Port={integer}' }, ';Port={integer}'],
  [{ rule: 'template', template: '…nter!1987;Pool={integer}' }, ';Pool={integer}'],
  [{ rule: 'regex', pattern: String.raw`(?<=nter!1987;Port=)\d+` }, ';Port='],
])(
  'a written rule that quotes a part of a password is rewritten on every way out (%#)',
  async ([rule, left], { box }) => {
    const server = await stage(box, { config: () => 'Uid=sa;Pwd=W1nter!1987;Port=5432' }, (call) => call('config'))
    await changeNotes(server.path, { addRules: [{ ...rule, path: TEXT }], learned: true })
    const { steps } = await stepsOfSession(server.path)
    const [report, rules] = [await published(server), await saveAsTest(box, server)]
    for (const text of [report, rules, printJson(steps)]) expect(text).not.toMatch(/nter|\b1987\b|\[W\]/)
    for (const text of [report, rules]) expect(text).toContain(left)
    expect(await server.changes()).toEqual([])
  },
)

test('a difference does not give the range that a rule has inside a password', async ({ box }) => {
  let password = 'W1nter!1987'
  const server = await stage(box, { config: () => `Pwd=${password};Port=1` }, (call) => call('config'))
  await changeNotes(server.path, { addRules: [{ rule: 'template', path: TEXT, template: '…!{integer 1987..1990};…' }] })
  password = 'W1nter!1066'
  expect(await published(server)).not.toMatch(/nter|\b(?:1987|1066)\b/)
})

test('Learn has no rule in a fixed secret, one hole for a varying one, and leans on neither', async ({ box }) => {
  const today = new Date().toISOString().slice(0, 10).replaceAll('-', '')
  let count = 10
  let fixed = `Snow!${today}!falls`
  const tools = { config: () => ({ dsn: `db://sa:${fixed}@${count++}`, note: `Uid=sa;Pwd=Harbour!${count}x;Port=1` }) }
  const server = await stage(box, tools, (call) => call('config'))
  const learned = await server.learn()
  expect(JSON.stringify(learned)).not.toMatch(/Snow|falls|Harbour|\{date/)
  expect(learned.rules.map(({ template }) => template)).toEqual([
    expect.stringMatching(/^…@\{integer/),
    '…Pwd={nonspace};Port…',
  ])
  expect(await server.changes()).toEqual([])
  fixed = `Rain!${today}!falls`
  expect(await server.changes()).toEqual(['1 $.result.structuredContent.dsn'])
})

test('a value that did not vary is no date for a week or a year inside a word', () => {
  const recordedAt = Date.UTC(2031, 0, 2, 9)
  const rulesFor = (text) => learnOneStep(() => text, { recordedAt }).rules
  for (const text of ['W1nter', 'Gate W1', 'Q1x', 'Summer2031', 'Summer!2031', '2031abc'])
    expect(rulesFor(text), text).toEqual([])
  for (const text of ['Week 1', '2031-W01', 'Report for 2031']) expect(rulesFor(text), text).toHaveLength(1)
})

test('a saved test with a login passes against its own mock', async ({ box }) => {
  const server = await loginStage(box)
  const link = { rule: 'link', path: TEXT, template: '…is {value}.…', value: 'ct_{hex:32}', step: 1 }
  await changeNotes(server.path, { addRules: [link], learned: true })
  await saveAsTest(box, server)
  await useOwnMock(box, server)
  expect((await server.replay()).steps.map(({ verdict }) => verdict)).toEqual(['same', 'same'])
})

test('an export with no rules file passes against its own mock', async ({ box }) => {
  const server = await loginStage(box)
  const target = box.path('export.jsonl')
  const redaction = { secrets: [], tokens: true, paths: [] }
  await exportSession({ path: server.path, target, format: 'session', redaction })
  server.path = target
  await useOwnMock(box, server)
  expect(await server.changes()).toEqual([])
})

test('a scenario of a saved test takes no part of a mark for a value', async ({ box }) => {
  const server = await loginStage(box)
  server.tools.login = () =>
    `Your session token is ct_a1${hex(15)}.\n\n| Name | Value |\n|---|---|\n| SMTP password | Sunfl0wer-7 |`
  await server.record(async (call) => call('book', { token: /ct_\w+/.exec(await call('login'))[0] }), 'second.jsonl')
  await saveAsTest(box, server)
  expect(printJson((await stepsOfSession(server.path)).steps)).not.toContain('**')
})

test.for([
  ...'{uuid} {integer:6} {id:1} {token:12-9999} {word:40-50} s_{date-1d YYYYMMDD}_{hex:8} {now} {{{number}}'.split(
    /(?<=\}) /,
  ),
  '{nonspace} {nonspace}',
  '{date D MMM}',
  '-----BEGIN {lines}-----\n',
])('a stand-in fits the shape %s', (shape) => {
  expect(wholeMatch(shape, standInsFor({ '***1***': [shape] }).get('***1***'))).toBeDefined()
})
