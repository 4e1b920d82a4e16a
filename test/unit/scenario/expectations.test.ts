import { expect } from 'vitest'
import { UNRULY, fixture, official } from '../../support'
import { test, verdictsOf } from './scenario'

/** Each expectation holds for the tool's answer, and its twin does not. */
const PAIRS = [
  ['path: $.json.serial, equals: 9223372036854775807', 'path: $.json.serial, equals: 9223372036854775806'],
  [
    'path: $.json.serial, schema: { const: 9223372036854775807 }',
    'path: $.json.serial, schema: { const: 9223372036854775806 }',
  ],
  [
    'path: $.json.serial, schema: { maximum: 9223372036854775807 }',
    'path: $.json.serial, schema: { maximum: 9223372036854775806 }',
  ],
  ['path: $.json.price, equals: 1.1', 'path: $.json.price, equals: "1.10"'],
  ['path: $.json.note, equals: null', 'path: $.json.missing, equals: null'],
  ['path: $.json.tags, equals: [a, b]', 'path: $.json.tags, equals: [b, a]'],
  ['path: "$.json.items[0]", equals: { n: 1.0, sku: A }', 'path: "$.json.items[0]", equals: { sku: A }'],
  ['path: "$.json.items[*].sku", equals: [A, B]', 'path: "$.json.items[*].sku", equals: A'],
  ['path: $.text, includes: "stock: 3"', 'path: $.text, includes: "stock: 4"'],
  ['path: $.json, includes: { items: [{ sku: B }] }', 'path: $.json, includes: { name: te }'],
  ['path: $.json.tags, includes: b', 'path: $.json.tags, includes: [y, z]'],
  ['path: $.json.items, includes: [{}, { n: 1 }]', 'path: $.json.items, includes: { sku: A, n: 2 }'],
  ['path: $.text, matches: "(?i)^in STOCK: \\\\d"', 'path: $.text, matches: "^stock"'],
  ['path: $.text, matches: "${sum}.$"', 'path: $.text, matches: "${anything}"'],
  ['path: $.json.serial, type: integer', 'path: $.json.price, type: integer'],
  ['path: $.json.note, type: null', 'path: $.json.tags, type: object'],
  ['path: $.json.items, length: 2', 'path: $.json.name, length: 2'],
  ['path: $.json.serial, min: 9223372036854775807', 'path: $.json.serial, min: 9223372036854775808'],
  ['path: "$.json.items[*].n", max: 2', 'path: "$.json.items[*].n", max: 1'],
  ['path: "$.json.items[?@.sku==\'${sku}\'].n", min: 2e0', 'path: $.json.name, min: 0'],
  ['path: $.json.note, exists: true', 'path: $.json.missing, exists: true'],
  ['path: $.error, exists: false', 'path: $.json.note, exists: false'],
  ['path: $.json, schema: { required: [name] }', 'path: $.json, schema: { required: [other] }'],
  ['outcome: ok', 'outcome: [error, tool-error]'],
  ['within: 600000', 'within: 0'],
]
const VARS = 'vars: { sum: (a+b, anything: .*, sku: B }\n'
const stepsOf = (expectations) =>
  `${VARS}steps:\n${expectations.map((one) => `  - { call: stock, expect: [{ ${one} }] }\n`).join('')}`

test('each kind of expectation passes where it holds, and fails at its line where it does not', async ({ run }) => {
  const report = await run(stepsOf(PAIRS.flat()))
  expect(report.steps.map(({ verdict }, at) => `${verdict} ${PAIRS.flat()[at]}`)).toEqual(
    PAIRS.flatMap(([good, bad]) => [`same ${good}`, `failed ${bad}`]),
  )
  for (const { differences = [], step } of report.steps) for (const { line } of differences) expect(line).toBe(step + 2)
  expect(report.steps[1].differences).toEqual([
    { kind: 'unexpected', line: 4, path: '$.json.serial', before: '9223372036854775806', after: '9223372036854775807' },
  ])
})

test('under not, each turns round, but what cannot be tested still fails', async ({ run }) => {
  const negated = (one) => one.replace(/^(path: (?:"[^"]*"|\S+), )?(.*)$/, '$1not: { $2 }')
  const untestable = /missing, equals|"1\.10"|name, min|"\$\.json\.items\[\*\]\.(?:sku", equals: A|n", max: 1)/
  const report = await run(stepsOf(PAIRS.flat().map(negated)))
  expect(report.steps.map(({ verdict }, at) => `${verdict} ${PAIRS.flat()[at]}`)).toEqual(
    PAIRS.flatMap(([good, bad]) => [`failed ${good}`, `${untestable.test(bad) ? 'failed' : 'same'} ${bad}`]),
  )
})

test('a step expects ok, and a result that fits its outputSchema, without saying so', async ({ run }) => {
  const report = await run(`steps:
  - { call: read_ticket, args: { id: -1 } }
  - { call: read_ticket, args: { id: -1 }, expect: [{ outcome: tool-error }, { path: $.text, includes: No such }] }
  - { call: nothing, unlisted: nothing, expect: { outcome: error, path: $.error.code, equals: -32602 } }
  - { call: hang, timeout: 0.01, expect: [{ outcome: timeout }] }
  - { call: liar }`)
  expect(verdictsOf(report)).toEqual(['failed', 'same', 'same', 'same', 'failed'])
  expect(report.steps[0].differences).toMatchObject([{ before: 'ok', after: 'tool-error: "No such ticket."' }])
  expect(report.steps[4].differences).toMatchObject([
    { before: expect.stringContaining('outputSchema'), after: expect.stringContaining('/n') },
  ])
})

test('saved values keep their type, and what needs one that is missing is not run', async ({ run, calls }) => {
  const report = await run(`vars: { title: "$\${title} on fire" }
steps:
  - { call: open_ticket, args: { title: "\${title}" }, save: { ticket: $.json.id } }
  - { call: read_ticket, args: { id: "\${ticket}" }, expect: [{ path: $.text, equals: "\${ticket}: $\${title} on fire" }] }
  - { call: open_in_words, args: { title: second }, save: { other: { path: $.text, matches: '#(\\d+)' } } }
  - { call: read_ticket, args: { id: "\${other}" } }
  - { call: stock, save: { other: $.json.missing } }
  - { call: read_ticket, args: { id: "\${other}" } }
finally:
  - { call: close_ticket, args: { id: "\${other}" } }
  - { call: close_ticket, args: { id: "\${ticket}" } }`)
  expect(verdictsOf(report)).toEqual(['same', 'same', 'same', 'same', 'failed', 'skipped', 'skipped', 'same'])
  expect(report.steps[5].reason).toBe('Not run: it needs ${other}, which step 5 did not save.')
  expect(calls()).toHaveLength(6)
  expect(calls().at(-1)).toBe(calls()[1].replace('read', 'close'))
})

test('retry waits for a condition, and gives up in the end', async ({ run, calls }) => {
  const waiting = (word, seconds) =>
    `  - { call: job, retry: { seconds: ${seconds}, every: 0.001 }, expect: [{ path: $.text, equals: ${word} }] }\n`
  expect(verdictsOf(await run(`steps:\n${waiting('done', 60)}`))).toEqual(['same'])
  expect(calls()).toHaveLength(3)
  expect((await run(`steps:\n${waiting('never', 0.02)}`)).steps).toMatchObject([
    { verdict: 'failed', reason: expect.stringContaining('had not passed') },
  ])
})

test('finally runs after a crash, and after a stop', async ({ run, calls }) => {
  const text = (tool) =>
    `steps: [{ call: ${tool} }, { call: stock }]\nfinally: [{ call: close_ticket, args: { id: 1 } }]`
  const crashed = await run(text('crash'))
  expect(crashed).toMatchObject({ passed: false, problems: [expect.stringContaining('KeyError')] })
  expect(verdictsOf(crashed)).toEqual(['failed', 'failed', 'same'])
  const stop = new AbortController()
  const stopped = run(text('hang'), { signal: stop.signal })
  await expect.poll(calls, { timeout: 30_000 }).toContain('hang {}')
  stop.abort()
  expect(await stopped).toMatchObject({ passed: false, problems: ['The run was stopped.'] })
  expect(calls()).toEqual(['crash {}', 'close_ticket {"id":1}', 'hang {}', 'close_ticket {"id":1}'])
})

test('a step answers what server-everything asks, and sees its progress', async ({ run }) => {
  const report = await run(
    `steps:
  - call: trigger-sampling-request
    args: { prompt: Hello }
    answers: { sampling: Good morning }
    expect:
      - { path: $.text, includes: Good morning }
      - { path: "$.asked[0].method", equals: sampling/createMessage }
  - { call: get-roots-list, answers: { roots: [docs] }, expect: { path: $.text, includes: /docs } }
  - call: trigger-long-running-operation
    args: { duration: 0.01, steps: 2 }
    expect: { path: "$.notifications[?@.method=='notifications/progress'].params.progress", equals: [1, 2] }
  - { prompt: args-prompt, args: { city: 101 }, expect: { path: $.text, includes: "101" } }
  - { read: "demo://resource/dynamic/text/1", expect: { path: $.text, matches: ^Resource 1 } }
  - { list: tools, expect: { path: $.json, includes: { name: echo } } }
  - { call: trigger-sampling-request, args: { prompt: Again }, expect: { not: { outcome: ok } } }`,
    {},
    { command: process.execPath, args: [official('everything')] },
  )
  expect(report.steps.flatMap(({ differences = [] }) => differences)).toEqual([])
  expect(verdictsOf(report)).toEqual([...Array(6).fill('same'), 'failed'])
  expect(report.steps[6].reason).toContain('no answer left')
  const used = report.coverage.items.filter(({ isUsed }) => isUsed).map(({ kind }) => kind)
  expect(used.sort()).toEqual(['prompt', 'template', 'tool', 'tool', 'tool'])
})

test('a cell in an answer takes the type of the form’s field, and a misfit is remarked on', async ({ box, run }) => {
  box.write('rows.csv', 'reason\n1234\ntrue\n')
  const deploy = 'call: deploy, args: { env: prod }, each: rows.csv, expect: { path: $.text, includes: ": ${reason}" }'
  const report = await run(
    `steps:
  - { ${deploy}, answers: { elicitation: { reason: "\${reason}" } } }
  - { ${deploy}, answers: { elicitation: [{ action: accept, content: { reason: "\${reason}" } }] } }
  - { call: deploy, args: { env: prod }, answers: { elicitation: [{ reason: 5 }, { reason: five }] } }`,
    {},
    { command: process.execPath, args: [fixture('sdk-server.mjs')] },
  )
  expect(report.counts).toMatchObject({ same: 5, failed: 0 })
  expect(report.remarks).toEqual([expect.stringMatching(/^Line 4: .*does not fit the server's form. \/reason/)])
})

test('output that is not JSON-RPC is remarked on', async ({ run }) => {
  const report = await run('steps: [{ call: echo_raw }]', {}, { command: process.execPath, args: [UNRULY, '--banner'] })
  expect(report.remarks).toEqual([expect.stringContaining('output that is not JSON-RPC')])
})

test('a step that is tried again takes the time of all its tries', async ({ run }) => {
  const { steps } = await run(
    'steps: [{ call: stock, retry: { seconds: 0.3, every: 0.1 }, expect: { outcome: error } }]',
  )
  expect(steps[0].tookMs).toBeGreaterThan(250)
})

test('on 2026-07-28, the answers go into the rounds of input', async ({ run }) => {
  const report = await run(
    `steps: [{ call: deploy, args: { env: prod }, answers: { elicitation: { reason: a fix }, sampling: Fine, roots: . }, expect: { path: $.text, includes: a fix } },
      { call: deploy, args: { env: prod }, answers: { elicitation: { action: declin } } }]`,
    {},
    { command: process.execPath, args: [fixture('sdk-server.mjs')] },
  )
  expect(report).toMatchObject({
    revisions: { replayed: '2026-07-28' },
    remarks: [expect.stringContaining('did not ask for sampling')],
  })
  expect(report.steps).toMatchObject([
    { verdict: 'same' },
    { verdict: 'failed', reason: expect.stringContaining('"action" is not a known field') },
  ])
})

test('a pattern that takes too long fails its step, in "matches" and in a path, and the run goes on', async ({
  run,
}) => {
  const slow = [`path: $.json.text, not: { matches: "^(a+)+$" }`, `path: "$.json[?match(@, '(a+)+')]", exists: false`]
  const steps = [...slow, 'path: $.json.text, matches: "^a+!$"'].map(
    (one) => `  - { call: echo, args: { text: "${'a'.repeat(32)}!" }, expect: [{ ${one} }] }\n`,
  )
  const report = await run(`steps:\n${steps.join('')}`)
  expect(verdictsOf(report)).toEqual(['failed', 'failed', 'same'])
  for (const { differences } of report.steps.slice(0, 2)) expect(differences[0].after).toContain('takes too long')
})

test('a list is held against texts by their parts, and against lists by how deep it is', async ({ run }) => {
  const cases = [
    ['same', 'path: "$.json.logs[*]", not: { includes: [warn, debug] }'],
    ['failed', 'path: "$.json.logs[*]", not: { includes: [warn, error] }'],
    ['same', 'path: "$.json.logs[*]", includes: [started]'],
    ['failed', 'path: "$.json.logs[*]", includes: [start]'],
    ['same', 'path: "$.json.logs[1]", includes: [fatal, error]'],
    ['failed', 'path: "$.json.logs[1]", includes: [fatal, warn]'],
    ['failed', 'path: "$.json.logs[1]", not: { includes: [fatal, warn] }'],
    ['failed', 'path: "$.json.logs[1]", not: { includes: [{ a: 1 }] }'],
    ['same', 'path: "$.json.grid[*]", equals: [[1, 2], [1]]'],
    ['failed', 'path: "$.json.grid[*]", not: { equals: [[1, 2], [1]] }'],
    ['same', 'path: "$.json.grid[*]", includes: [[1, 2]]'],
    ['failed', 'path: "$.json.grid[*]", not: { includes: [[1, 2]] }'],
    ['same', 'path: "$.json.grid[*]", includes: [1]'],
    ['failed', 'path: "$.json.grid[*]", includes: [2]'],
    ['same', 'path: $.json.word, schema: { pattern: "^${odd}$" }'],
    ['failed', 'path: $.json.word, schema: { pattern: "^${any}$" }'],
    ['failed', 'path: $.json, schema: { patternProperties: { "^${any}$": {} }, additionalProperties: false }'],
  ]
  const args = '{ logs: [started, fatal error], grid: [[1, 2], [1]], word: "(1) [a-b]" }'
  const steps = cases.map(([, one]) => `  - { call: echo, args: ${args}, expect: [{ ${one} }] }\n`)
  const report = await run(`vars: { odd: "(1) [a-b]", any: .* }\nsteps:\n${steps.join('')}`)
  expect(report.steps.map(({ verdict }, at) => [verdict, cases[at][1]])).toEqual(cases)
})

test('a path with * saves a list, also of one, and a filter saves what it picks', async ({ run, calls }) => {
  await run(`steps:
  - { call: echo, args: { l: [{ k: a }] }, save: { all: "$.json.l[*].k", one: "$.json.l[?@.k=='a'].k" } }
  - { call: echo, args: { tags: "\${all}", text: "\${one}" } }`)
  expect(calls()[1]).toBe('echo {"tags":["a"],"text":"a"}')
})

test('a pause that is a little longer than the wait is still in seconds', async ({ run, calls }) => {
  await run('steps: [{ call: stock, retry: { seconds: 0.3, every: 2 }, expect: { outcome: error } }]')
  expect(calls().length).toBeLessThanOrEqual(3)
})

test('finally goes on after each crash of its own', async ({ run, calls }) => {
  const report = await run('steps: [{ call: crash }]\nfinally: [{ call: crash }, { call: crash }, { call: stock }]')
  expect(verdictsOf(report)).toEqual(['failed', 'failed', 'failed', 'same'])
  expect(calls().at(-1)).toBe('stock {}')
})

test('texts that look alike and differ in their Unicode form are said to', async ({ run }) => {
  const { verdict } = await run(
    'steps: [{ call: echo, args: { text: "e\u0301" }, expect: { path: $.json.text, equals: "\u00e9" } }]',
  )
  expect(verdict.reason).toContain('Unicode normalization')
})

test('two names that become one are not sent', async ({ run, calls }) => {
  const { steps } = await run('vars: { a: x, b: x }\nsteps: [{ call: echo, args: { "${a}": 1, "${b}": 2 } }]')
  expect(steps).toMatchObject([{ verdict: 'failed', reason: 'Not sent. Two names became the same one: ${b}.' }])
  expect(calls()).toEqual([])
})
