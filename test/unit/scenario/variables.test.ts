import { expect } from 'vitest'
import { readScenario } from '@main/scenario/file/read'
import { printTime } from '@main/run/fresh-times'
import { test, verdictsOf } from './scenario'

const sent = (calls) => calls().map((line) => JSON.parse(line.slice(line.indexOf(' '))))
const refusalOf = (text) => readScenario('a.wirescope.yaml', [], text).then(String, ({ message }) => message)

test('a fresh value is one within a step, a row or a variable, and in all steps if it has a name', async ({
  run,
  calls,
}) => {
  const args = 'args: { own: "${uuid}", again: "x${uuid}", named: "${uuid#a}", a: "${a}", b: "${b}" }'
  const before = Date.now()
  const report = await run(`vars: { a: "\${uuid}", b: "\${uuid}" }
steps:
  - { call: echo, ${args}, expect: { path: $.json.own, equals: "\${uuid}" } }
  - { call: echo, ${args}, each: [{ n: 1 }, { n: 2 }] }
  - { call: echo, args: { at: "\${now}", later: "\${now+1h:ms}", text: "\${now:unix}", day: "\${now:YYYYMMDD}" } }`)
  const all = sent(calls)
  const { at, later, text, day } = all.pop()
  const kinds = (key) => new Set(all.map((one) => one[key])).size
  expect([report.passed, ...['own', 'named', 'a', 'b'].map(kinds)]).toEqual([true, 3, 1, 1, 1])
  expect(all[0]).toMatchObject({ own: expect.stringMatching(/^[\da-f-]{36}$/), again: `x${all[0].own}` })
  expect(all[0].a).not.toBe(all[0].b)
  const ms = Date.parse(at)
  expect(ms).toBeGreaterThanOrEqual(before)
  expect([later, text, day]).toEqual([ms + 3_600_000, `${Math.floor(ms / 1000)}`, at.slice(0, 10).replaceAll('-', '')])
})

test('a failure gives its seed, with which the same random values are sent, also by one step alone', async ({
  run,
  calls,
}) => {
  const step = 'call: echo, args: { text: "${random}", count: "${random:-3..3}" }'
  const text = `steps: [{ ${step} }, { name: second, ${step}, expect: { outcome: error } }]`
  const seed = Number(/--seed (\d+)/.exec((await run(text)).steps[1].reason)[1])
  await run(text, { seed, grep: 'second' })
  await run(text, { seed: seed + 1, grep: 'second' })
  const [first, second, repeated, other] = sent(calls)
  expect(repeated).toEqual(second)
  expect(new Set([first.text, second.text, other.text]).size).toBe(3)
  expect([-3, -2, -1, 0, 1, 2, 3]).toContain(first.count)
})

test('a scenario’s own uuid, now and random keep their meaning', async ({ run, calls }) => {
  const report = await run(`vars: { uuid: mine }
steps:
  - { call: echo, args: { a: "\${uuid}", b: "\${random}" }, each: [{ random: row }], save: { now: $.json.a } }
  - { call: echo, args: { a: "\${now}" }, save: { now: $.json.missing } }
  - { call: echo, args: { a: "\${now}" } }`)
  expect(sent(calls)).toEqual([{ a: 'mine', b: 'row' }, { a: 'mine' }])
  expect(verdictsOf(report)).toEqual(['same', 'failed', 'skipped'])
})

test('offsets and formats of a time', () => {
  const at = (offsets, format) => printTime(Date.parse('2024-01-31T23:30:05.007Z'), offsets, format)
  expect([at('+1mo', 'date'), at('-1y+2d', 'date'), at('+45m', 'time'), at('', 'http')]).toEqual([
    '2024-02-29',
    '2023-02-02',
    '00:15:05',
    'Wed, 31 Jan 2024 23:30:05 GMT',
  ])
  expect(at('-1w', 'DD.MM.YY HH:mm:ss.SSS')).toBe('24.01.24 23:30:05.007')
})

test.for([
  ['args: { a: "${now+1}" }', 'is not an offset'],
  ['args: { a: "${now+99999y}" }', 'outside the years'],
  ['args: { a: "${now:yyyy-MM-dd}" }', 'is not a format'],
  ['args: { a: "${random:9..1}" }', 'is not a range'],
  ['args: { a: "${uuid:a}" }', 'write ${uuid#a}'],
  ['expect: { path: $.text, not: { includes: "${uuid}" } }', 'this one does not send it'],
  ['save: { a: $.text }, expect: { path: $.text, equals: "${a}" }', 'against itself'],
  ['each: "${missing}"', '"missing" is not a known variable'],
  ['each: "${list}", args: { a: "${id}" }', 'is written ${item.id}'],
  ['as: ticket', '"as" names the item'],
])('a step with %s is refused', async ([keys, words]) => {
  expect(await refusalOf(`vars: { list: [1] }\nsteps: [{ call: echo, ${keys} }]`)).toContain(words)
})

test('each runs over a saved list, and says why where it cannot', async ({ run, calls }) => {
  const report = await run(
    `steps:
  - call: echo
    args: { all: [{ id: 1, by: { name: Ada } }, { id: 2 }], none: [] }
    save: { all: $.json.all, one: "$.json.all[?@.id == 2].id", none: "$.json.none[*].id", word: "$.json.all[0].by.name" }
  - { name: "for \${item.by.name}", call: echo, each: "\${all}", args: { a: "\${item.id:text}", b: "\${item.by.name}" } }
  - { call: close_ticket, each: "\${one}", as: id, args: { id: "\${id}" } }
  - { call: job, each: "\${none}" }
  - { call: job, each: "\${word}" }
  - { call: job, each: "\${many}" }
finally:
  - { call: job, each: "\${none}" }`.replace('steps:', 'vars: { many: [] }\nsteps:'),
    { vars: { many: Array(10_001).fill(0) } },
  )
  expect(calls().slice(1)).toEqual(['echo {"a":"1","b":"Ada"}', 'close_ticket {"id":2}'])
  expect(report.steps.slice(1)).toMatchObject([
    { verdict: 'same', row: 1, title: 'for Ada' },
    { verdict: 'failed', row: 2, reason: 'Not sent. There is no ${item.by.name}.' },
    { verdict: 'same', row: 1 },
    { verdict: 'failed', reason: expect.stringContaining('an empty list, so nothing was tested') },
    { verdict: 'failed', reason: expect.stringContaining('needs a list, and ${word} is "Ada"') },
    { verdict: 'failed', reason: expect.stringContaining('at most 10,000') },
    { verdict: 'skipped', reason: expect.stringContaining('nothing was left to do') },
  ])
})
