import { expect } from 'vitest'
import { stage } from '../replay/stage'
import { test } from './scenario'

const DATA = `{
  berths: [{ id: 1, name: Aft, free: false, price: 5, tags: [a] }, { id: 2, name: Bow, free: true, price: 7, tags: [a, b] }, { id: 3, name: Cay, free: true, tags: [] }],
  docks: [{ lines: [{ price: 1 }] }, { lines: [] }, { lines: [{ price: 2 }, { price: 3 }] }],
  piers: [{ lines: [{ price: 1 }] }, { name: none }], none: [], user: { name: Ada }, n: 5, zero: 0,
  boats: [{ id: 1, name: Aft }, { id: 3, name: Cay }] }`.replaceAll('\n', '')

/** Each case is a path under `$.json`, and what is expected there. */
const HOLD = [
  ['berths[?@.price].price', 'min: 5'],
  ['berths[*].id', 'exists: true'],
  ['berths[*].secret', 'exists: false'],
  ['docks[*].lines[*].price', 'min: 1'],
  ['docks[*].lines[?@.price > 1].price', 'equals: [2, 3]'],
  ['berths[?@.free == true]', 'length: 2'],
  ['berths[?@.free == true]', 'count: { min: 1, max: 2 }'],
  ['berths[?@.id > 3]', 'count: 0'],
  ['berths[?@.gone && @.gone == true]', 'count: 0'],
  ['berths[*].name', 'length: 3'],
  ['berths[0:2]', 'length: 2'],
  ['berths[0, 0]', 'count: 1'],
  ['docks..price', 'count: 3'],
  ['none[*].price', 'count: 0'],
  ['none[*]', 'exists: false'],
  ['berths', 'count: { min: "${three}" }'],
  ['berths', 'not: { count: 0 }'],
  ['berths[?@.id == 2].tags', 'length: 2'],
  ['user.name', 'length: { max: 3 }'],
  [
    'boats',
    'equals: [{ id: 1, name: Aft }], except: { path: $.json.boats, rule: list, newest: last, without: ["${data.n}"] }',
  ],
  ['n', 'equals: 4, except: { path: $.json.n, rule: template, template: "{integer 1..9}" }'],
  ['user.password', 'exists: false'],
  ['berths[*].id', 'includes: 2'],
  ['berths[*].id', 'not: { includes: 4 }'],
  ['berths[*].name', 'includes: Bow'],
  ['berths[*]', 'schema: { required: [id] }'],
]
const EVERY_MATCHER = [
  'min: 0',
  'max: 99',
  'type: number',
  'exists: true',
  'matches: "[0-9]"',
  'schema: { type: number }',
  'includes: 5',
  'equals: [5, 7]',
  'count: { min: 1 }',
  'length: 2',
  'not: { equals: 0 }',
  'not: { includes: [0] }',
  'not: { type: string }',
  'not: { exists: false }',
]
const FAIL = [
  ...['berths[*].price', 'piers[*].lines[*].price', 'berths[*]..price', 'berths[1:].price', 'none[*].price'].flatMap(
    (path) => EVERY_MATCHER.map((matcher) => [path, matcher]),
  ),
  ["user['name', 'age']", 'type: string'],
  ['berths[?@.free == true]', 'length: 3'],
  ['berths[?@.free == true]', 'length: 5'],
  ['berths[?@.free == true]', 'count: { min: 3 }'],
  ['berths[?@.free == true]', 'count: { max: 1 }'],
  ['berths[?@.free == true]', 'count: 0'],
  ['berths[?@.id == 2].tags', 'length: 1'],
  ['berths[?@.fre == true]', 'count: 0'],
  ['berths[?@.fre != true]', 'count: 3'],
  ["berths[?@.id == '2']", 'exists: false'],
  ['berts[?@.free == true]', 'count: 0'],
  ['berts[*]', 'count: { max: 5 }'],
  ['n[*]', 'count: 0'],
  ['none', 'count: 1'],
  ['user', 'count: 1'],
  ['berths', 'count: { min: 0 }'],
  ['berths', 'not: { count: 2.5 }'],
  ['none[*].secret', 'exists: false'],
  ['usr.password', 'exists: false'],
  ['berths.price', 'exists: false'],
  ['berths[*].id', 'includes: 4'],
  ['berths[*].id', 'not: { includes: 2 }'],
  ['berths[*].id', 'not: { includes: "2" }'],
  ['berths[*].name', 'includes: Bo'],
  ['n', 'not: { equals: "5" }'],
  ['user.name', 'matches: "x|"'],
  ['user.name', 'matches: "[0-9]*"'],
  ['user.name', 'includes: [""]'],
  ['user', 'schema: {}'],
  [
    'boats',
    'equals: [{ id: 1, name: Aft }], except: { path: $.json.boats, rule: list, newest: last, without: ["${three}"] }',
  ],
  ['zero', 'equals: 4, except: { path: $.json.zero, rule: template, template: "{integer 1..9}" }'],
  ['berths', 'schema: { required: [price] }'],
]

test('an expectation holds only where every value that it names was there and was tested', async ({ run }) => {
  const cases = [...HOLD, ...FAIL].map(([path, matcher]) => `path: "$.json.${path}", ${matcher}`)
  const steps = cases.map((one) => `  - { call: echo, args: "\${data}", expect: { ${one} } }\n`)
  const report = await run(`vars: { three: 3, data: ${DATA} }\nsteps:\n${steps.join('')}`)
  expect(cases.filter((_, at) => report.steps[at].verdict === 'same')).toEqual(cases.slice(0, HOLD.length))
  expect(report.steps[HOLD.length].differences).toMatchObject([
    { path: '$.json.berths[2].price', before: 'at least 0', after: 'nothing' },
  ])
})

test('a list with a gap is not saved, and "not ok" is no pass for a call with no answer', async ({ run }) => {
  const { steps } = await run(`steps:
  - { call: echo, args: ${DATA}, save: { prices: "$.json.berths[*].price" } }
  - { call: hang, timeout: 0.01, expect: { not: { outcome: ok } } }`)
  expect(steps.map(({ differences }) => differences[0].after)).toEqual([
    'nothing at $.json.berths[2].price',
    expect.stringContaining('timeout'),
  ])
})

test('an expected error does not pass on a misspelt name, unless the step means it', async ({ box, run }) => {
  const line = { type: 'object', properties: { sku: {} } }
  const inputSchema = { type: 'object', properties: { lines: { type: 'array', items: line } } }
  const server = await stage(box, {}, async () => {})
  const lists = {
    'tools/list': { tools: [{ name: 'order', inputSchema }] },
    'prompts/list': { prompts: [{ name: 'plan', arguments: [{ name: 'city' }] }] },
  }
  const greet = server.answer.bind(server)
  server.greeting = { capabilities: { tools: {}, prompts: {} } }
  server.answer = (message) => {
    if (message.method === 'initialize') return greet(message)
    if (message.method === 'tools/call') return { content: [], isError: true }
    return lists[message.method] ?? { code: message.method === 'prompts/get' ? -32602 : -32601, message: 'No' }
  }
  server.tamper = ({ result, ...rest }) => ({ ...rest, [result.code ? 'error' : 'result']: result })
  const cases = [
    ['same', 'call: order, args: { lines: [{ sku: A }] }'],
    ['failed', 'call: ordr'],
    ['failed', 'call: order, args: { line: [] }'],
    ['failed', 'call: order, args: { lines: [{ skuu: A }] }'],
    ['failed', 'request: tools/call, args: { name: ordr }'],
    ['same', 'prompt: plan, args: { city: Oslo }'],
    ['failed', 'prompt: pln'],
    ['failed', 'prompt: plan, args: { cty: Oslo }'],
    ['failed', 'request: tools/lst'],
    ['same', 'call: ordr, unlisted: ordr'],
    ['same', 'call: order, args: { extra: 1 }, unlisted: [extra]'],
    ['same', 'request: tools/lst, unlisted: true'],
    ['failed', 'call: ordr, args: { extra: 1 }, unlisted: extra'],
    ['failed', 'call: order, unlisted: order'],
  ]
  const steps = cases.map(([, step]) => `  - { ${step}, expect: { outcome: [tool-error, error] } }\n`)
  steps.push('  - { call: order, expect: { outcome: tool-error, path: $.text, not: { includes: secret } } }\n')
  const report = await run(`steps:\n${steps.join('')}`, {}, { url: server.server.url, protocol: '2025-11-25' })
  expect(cases.map(([, step], at) => [report.steps[at].verdict, step])).toEqual(cases)
  expect(report.steps[1].reason).toMatch(/"ordr" is not a known tool.*nearest is "order".*unlisted: ordr/)
  expect(report.steps.at(-1).differences).toMatchObject([{ after: 'nothing: the answer has no text' }])
})
