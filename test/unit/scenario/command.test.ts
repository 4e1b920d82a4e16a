import { existsSync, renameSync } from 'node:fs'
import { expect } from 'vitest'
import { modelEndpoint } from '../../model-endpoint'
import { fixture, linesOf, until } from '../../support'
import { onNode } from '../box'
import { test, TICKETS } from './scenario'

const TARGET = onNode(TICKETS)
const PASSING =
  'name: Stock\nsteps:\n  - { call: stock }\n  - { name: Says it back, call: echo, args: { text: "${word}" } }\nvars: { word: hi }\n'

test('a failure names its file, line, values and session, in every report, and no secret', async ({ box }) => {
  box.write('tests/good.wirescope.yaml', PASSING)
  box.write(
    'tests/deep/bad.wirescope.yml',
    'steps:\n  - name: <b>Echo</b>\n    call: echo\n    args: { text: "${env:CITY}" }\n    expect:\n      - { path: $.json.text, equals: "not ${env:CITY}" }\n',
  )
  const env = { CITY: 'Ou"la' }
  const { code, stdout, stderr } = await box.cli(
    ['test', 'tests', '--jobs', '2', '--junit', 'out.xml', '--html', 'out.html', ...TARGET],
    { env },
  )
  expect(code).toBe(1)
  expect(stdout).toContain('tests/deep/bad.wirescope.yml:6: $.json.text: expected "not ${env:CITY}", got "${env:CITY}"')
  expect(existsSync(/frames are in (.*\.jsonl)/.exec(stdout)[1])).toBe(true)
  expect(stdout).toMatch(
    /Coverage: .*2 of 10 tools.*never used: arguments count, on, tags of echo.*1 of 2 scenarios passed/s,
  )
  expect(box.read('out.xml')).toMatch(/tests="3" failures="1".*&#60;b&#62;Echo/s)
  for (const text of [stdout, stderr, box.read('out.xml'), box.read('out.html')])
    expect(text).not.toMatch(/Ou(?:"|\\|&)|<b>Echo<\/b>.*<\/html>/s)
})

test('--var, --grep and --min-coverage choose what is sent and what passes', async ({ box, calls }) => {
  const run = async (...flags) => box.cli(['test', box.write('a.wirescope.yaml', PASSING), ...flags, ...TARGET])
  const { code, stdout } = await run('--var', 'word=42', '--grep', 'it BACK', '--json')
  expect([code, JSON.parse(stdout)]).toMatchObject([
    0,
    { passed: true, sessions: [{ scenario: 'Stock', counts: { same: 1, skipped: 1 } }] },
  ])
  expect(calls()).toEqual(['echo {"text":"42"}'])
  expect(await run('--var', 'wrod=1')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('The nearest is "word"'),
  })
  expect((await run('--grep', 'nothing like it')).code).toBe(2)
  expect(calls()).toHaveLength(1)
  expect(await run('--min-coverage', '90')).toMatchObject({ code: 1, stderr: expect.stringContaining('asks for 90%') })
})

test('one file that cannot be used keeps all from running', async ({ box, calls }) => {
  box.write('tests/a.wirescope.yaml', PASSING)
  box.write('tests/b.wirescope.yaml', PASSING.replace('args', 'arg'))
  const { code, stdout, stderr } = await box.cli(['test', 'tests', '--json', ...TARGET])
  expect([code, JSON.parse(stdout).passed, calls()]).toEqual([2, false, []])
  expect(stderr).toBe('tests/b.wirescope.yaml:4: "arg" is not a known key of a step. The nearest is "args".\n')
})

test('the server that a file brings runs only once it is agreed to', async ({ box, calls }) => {
  box.write('.mcp.json', { mcpServers: { shop: { command: process.execPath, args: [TICKETS] } } })
  box.write('tests/a.wirescope.yaml', `server: { name: shop, config: ../.mcp.json }\n${PASSING}`)
  expect(await box.cli(['test', 'tests'])).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(/--yes.*ticket-server/s),
  })
  expect(calls()).toEqual([])
  expect((await box.cli(['test', 'tests', '--yes'])).code).toBe(0)
})

test('a run that is killed has every frame up to its last request on disk', async ({ box, calls }) => {
  const rows = '{ call: echo, each: [{ n: 1 }, { n: 2 }, { n: 3 }], args: { count: "${n}" } }'
  box.write('a.wirescope.yaml', `steps: [${rows}, { call: hang }]`)
  const { child, done } = box.start(['test', 'a.wirescope.yaml', '--record', 'run.jsonl', ...TARGET])
  await until(() => calls().length === 4 && box.read('run.jsonl').includes('"params":{"name":"hang"'))
  child.kill('SIGKILL')
  await done
  const frames = linesOf(box.path('run.jsonl')).map((line) => JSON.parse(line).msg)
  expect(frames.slice(-7).map(({ params, result }) => params?.name ?? result.content[0].text)).toEqual([
    ...[1, 2, 3].flatMap((count) => ['echo', `{"count":${count}}`]),
    'hang',
  ])
})

test('--watch runs again when a scenario or its rows change', async ({ box, calls }) => {
  box.write('tests/rows.csv', 'n\n1\n')
  box.write('tests/a.wirescope.yaml', 'steps: [{ call: echo, each: rows.csv, args: { count: "${n}" }, expct: [] }]')
  const { child, done, stderr } = box.start(['test', 'tests', '--watch', ...TARGET])
  await until(() => stderr().includes('Waiting'))
  box.write('tests/a.wirescope.yaml', box.read('tests/a.wirescope.yaml').replace('expct', 'expect'))
  await until(() => calls().includes('echo {"count":1}'))
  box.write('tests/rows.csv', 'n\n2\n')
  await until(() => calls().includes('echo {"count":2}'))
  child.kill('SIGINT')
  expect((await done).code).toBe(130)
})

test('--watch runs once for a change, and waits for rows that are not there yet', async ({ box, calls }) => {
  const step = (rows) => `{ call: echo, each: ${rows}, args: { count: "\${n}" } }`
  box.write('tests/near.csv', 'n\n1\n')
  box.write('tests/a.wirescope.yaml', `steps: [${step('near.csv')}, ${step('../rows/far.csv')}]`)
  const { child, done, stderr } = box.start(['test', 'tests', '--watch', ...TARGET])
  const waits = (count) => until(() => stderr().split('Waiting').length > count)
  await waits(1)
  box.write('rows/far.csv', 'n\n2\n')
  await waits(2)
  renameSync(box.write('next', 'n\n3\n'), box.path('tests/near.csv'))
  await waits(3)
  child.kill('SIGINT')
  await done
  expect(calls()).toEqual([1, 2, 3, 2].map((count) => `echo {"count":${count}}`))
})

test.for(['SIGINT', 'SIGTERM'])(
  'after %s, a run over HTTP does its "finally" and writes its report',
  async (signal, { box }) => {
    const { url } = await box.serve([fixture('sdk-server.mjs'), '--http'])
    box.write(
      'a.wirescope.yaml',
      'steps: [{ call: wait, args: { ms: 60000 } }]\nfinally: [{ call: edit, args: { text: tidied } }]',
    )
    const { child, done } = box.start([
      'test',
      'a.wirescope.yaml',
      '--junit',
      'out.xml',
      '--json',
      '--record',
      's.jsonl',
      '--url',
      url,
    ])
    await until(() => existsSync(box.path('s.jsonl')) && box.read('s.jsonl').includes('60000'))
    child.kill(signal)
    expect((await done).code).toBe(130)
    expect(box.read('out.xml')).toContain('The run was stopped.')
    expect(JSON.parse((await done).stdout).sessions[0].steps[0]).toMatchObject({
      verdict: 'uncompared',
      tookMs: expect.any(Number),
    })
    expect((await box.cli(['read', 'notes://today', '--url', url])).stdout).toContain('tidied')
  },
)

/** Every third time, this model closes the ticket in place of opening it. */
function unreliable() {
  let tasks = 0
  return ({ tools, results }) => {
    const named = (tool) => tools.find((name) => name.endsWith(tool))
    if (results.length === 0) return { calls: [[named('stock'), '{}']] }
    if (results.length > 1) return { text: 'Done.' }
    return {
      calls: [
        ++tasks % 3 === 0
          ? [named('close_ticket'), '{"id":1}']
          : [named('open_ticket'), '{"title":"Tea","urgent":true}'],
      ],
    }
  }
}

test('an eval gives each model its pass rate and its tokens', async ({ box, run }) => {
  const [first, second] = [
    await modelEndpoint(box, unreliable()),
    await modelEndpoint(box, () => ({ text: 'I would rather not.' })),
  ]
  const text = (passRate) => `steps:
  - ask: Report the tea
    runs: 3
    passRate: ${passRate}
    expect:
      - { called: open_ticket, args: { title: Tea } }
      - { order: [stock, open_ticket] }
      - { never: [close_ticket, crash] }
      - { path: $.text, equals: Done. }`
  const one = { name: 'one', url: first.url }
  expect(await run(text(0.6), { models: [one] })).toMatchObject({
    passed: true,
    steps: [{ evals: [{ model: 'one', runs: 3, passed: 2, inputTokens: 90, outputTokens: 18 }] }],
  })
  const { passed, steps } = await run(text(1), {
    models: [one, { name: 'two', url: second.url, provider: 'anthropic' }],
  })
  expect([passed, steps[0].evals.map((result) => result.passed)]).toEqual([false, [2, 0]])
  expect([...new Set(steps[0].differences.map(({ line }) => line))]).toEqual([6, 7, 8, 9])
})

test('an eval counts no call that was not made, and a tool that the server lacks fails it', async ({ box, run }) => {
  const { url } = await modelEndpoint(box, ({ tools, results }) =>
    results.length > 0 ? { text: 'Done.' } : { calls: [[tools.find((name) => name.endsWith('open_ticket')), '{bad']] },
  )
  const expected = [
    'called: open_ticket',
    'order: [open_ticket]',
    'never: open_ticket',
    'never: [crash, clsoe_ticket]',
    'never: crash',
  ]
  const { steps } = await run(`steps: [${expected.map((one) => `{ ask: Go, expect: { ${one} } }`).join()}]`, {
    models: [{ name: 'm', url }],
  })
  expect(steps.map(({ verdict }) => verdict)).toEqual(['failed', 'failed', 'failed', 'failed', 'same'])
  expect(steps[3].reason).toContain('The nearest is "close_ticket"')
})

test('a server that crashes ends an agent’s run and an eval, and is named as the cause', async ({ box, run }) => {
  const { url } = await modelEndpoint(box, ({ tools, results }) =>
    results.length > 0 ? { text: 'Done.' } : { calls: [[tools.find((name) => name.endsWith('crash')), '{}']] },
  )
  const { code, stdout } = await box.cli([
    'agent',
    'Go',
    '--yes',
    '--json',
    '--model',
    'm',
    '--model-url',
    url,
    ...TARGET,
  ])
  expect([code, JSON.parse(stdout).failure]).toEqual([1, expect.stringContaining('The server exited')])
  const { steps } = await run('steps: [{ ask: Go, expect: { called: crash } }]', { models: [{ name: 'm', url }] })
  expect(steps[0].reason).toContain('The server exited')
})

test('wirescope agent calls only the tools that are allowed', async ({ box, calls }) => {
  const { url, requests } = await modelEndpoint(box, unreliable())
  const agent = (...flags) =>
    box.cli(['agent', 'Report the tea', '--model', 'm', '--model-url', url, ...flags, ...TARGET], {
      env: { WIRESCOPE_MODEL_KEY: 'k' },
    })
  expect(await agent('--allow', 'stock')).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('open_ticket was not called'),
  })
  expect([calls(), requests[0].key]).toEqual([['stock {}'], 'k'])
  const { code, stdout } = await agent('--yes', '--json')
  expect([code, JSON.parse(stdout)]).toMatchObject([
    0,
    { text: 'Done.', calls: [{ tool: 'stock' }, { tool: 'open_ticket', args: { urgent: true } }] },
  ])
})
