import { readdirSync } from 'node:fs'
import { expect } from 'vitest'
import { connect } from '@main/api'
import { CLI, fixture, official, UNRULY } from '../../support'
import { onNode, test } from '../box'

async function check(box, ...words) {
  const { code, stdout, stderr } = await box.cli(['check', '--json', ...words])
  const report = JSON.parse(stdout)
  return {
    code,
    stderr,
    ...report,
    rules: report.findings.map(({ rule }) => rule),
    outcomes: report.probes.map(({ outcome }) => outcome),
  }
}

const assistant = (box) => onNode(CLI, 'example', 'dev-assistant', '--root', box.path('root'))
const careless = (box) => onNode(fixture('careless-server.mjs'), box.path('root'))

test.for([
  [CLI, 'example', 'repo-analyzer'],
  [CLI, 'example', 'dev-assistant'],
  [official('everything')],
  [official('filesystem'), '.'],
  [official('memory')],
])('a good server draws no error and no warning, and none of its tools is called (%#)', async (args, { box }) => {
  const { code, session, findings, tokens } = await check(box, '--fail-on', 'warning', ...onNode(...args))
  expect({ code, findings }).toEqual({ code: 0, findings: [] })
  expect(tokens.total).toBe(tokens.tools.reduce((sum, tool) => sum + tool.tokens, 0))
  expect(tokens.total).toBeGreaterThan(100)
  expect(box.read(session)).not.toContain('"tools/call"')
})

test.for(['streamableHttp', 'sse'])('server-everything draws no finding over %s', async (mode, { box }) => {
  expect((await check(box, '--url', (await box.everything(mode)).url)).findings).toEqual([])
})

test('a saved session gives text, SARIF and JUnit, and a rule can be muted', async ({ box }) => {
  const server = await connect({ command: process.execPath, args: [UNRULY, '--banner'], record: box.path('s.jsonl') })
  await server.call('exact_numbers')
  await server.close()
  const { code, stdout } = await box.cli(['check', 's.jsonl', '--sarif', 'r.sarif', '--junit', 'r.xml'])
  expect({ code, stdout }).toEqual({
    code: 1,
    stdout: expect.stringMatching(
      /^FAIL {2}The server wrote .*\nerror {2}stray-output.*Fix: .*#stdio.*1 error, 1 warning/s,
    ),
  })
  expect(JSON.parse(box.read('r.sarif')).runs[0].results).toMatchObject([
    {
      ruleId: 'stray-output',
      level: 'error',
      locations: [{ physicalLocation: { artifactLocation: { uri: 's.jsonl' } } }],
    },
    { ruleId: 'unsafe-integer', level: 'warning' },
  ])
  expect(box.read('r.xml')).toMatch(/failures="1".*name="stray-output"[^>]*><failure/s)
  expect((await check(box, 's.jsonl', '--mute', 'stray-output')).code).toBe(0)
  expect((await check(box, 's.jsonl', '--mute', 'stray-output', '--fail-on', 'warning')).code).toBe(1)
  expect((await box.cli(['show', 's.jsonl', '--filter', 'is:flagged'])).stdout).toContain('[unsafe-integer]')
})

test('a definition that changed since it was last seen is shown with its difference, once', async ({ box }) => {
  const listing = (description) =>
    onNode(
      fixture('echo-server.mjs'),
      box.write('tools.json', [{ name: 'add', description, inputSchema: { type: 'object' } }]),
    )
  expect((await check(box, ...listing('Adds.'))).rules).toEqual([])
  expect((await box.cli(['check', ...listing('Subtracts.')])).stdout).toContain('$.description: "Adds." → "Subtracts."')
  expect((await check(box, ...listing('Subtracts.'))).rules).toEqual([])
})

test('the path probe passes dev-assistant, catches a string prefix and a link, and leaves nothing', async ({ box }) => {
  box.write('root/own.txt', 'mine')
  const probe = ['--probe', 'paths', '--path-root', box.path('root'), '--tool']
  expect(await check(box, ...probe, 'read_file_safe', ...assistant(box))).toMatchObject({
    code: 0,
    outcomes: ['passed'],
  })
  const { code, findings, session } = await check(box, ...probe, 'read', ...careless(box))
  expect({ code, messages: findings.map(({ message }) => message) }).toEqual({
    code: 1,
    messages: [
      'read left its root through a symbolic link.',
      'read left its root through a sibling folder with the same prefix.',
    ],
  })
  expect(box.read(session).split('\n')[findings[1].line - 1]).toMatch(/"tools\/call".*root-wirescope-probe/)
  expect(readdirSync(box.dir, { recursive: true }).filter((name) => name.includes('probe'))).toEqual([])
})

test('the argument probe tells a refusal from an acceptance and from a crash', async ({ box }) => {
  box.write('root/own.txt', 'mine')
  const probe = ['--probe', 'arguments', '--tool']
  const safe = [...probe, 'read_file_safe']
  expect((await check(box, ...safe, '--args', '{"path":"own.txt"}', ...assistant(box))).outcomes).toEqual(['passed'])
  // The sample names no file that is there, so the tool refuses everything.
  expect((await check(box, ...safe, ...assistant(box))).outcomes).toEqual(['inconclusive'])
  const { rules, outcomes } = await check(
    box,
    ...probe,
    'repeat',
    '--tool',
    'shout',
    '--tool',
    'read',
    ...careless(box),
  )
  expect(outcomes).toEqual(['found', 'found', 'inconclusive'])
  expect(rules.filter((rule) => rule.includes('arguments'))).toEqual([
    'crashes-on-arguments',
    ...Array(3).fill('accepts-invalid-arguments'),
  ])
})

test('a burst meets the rate limit of dev-assistant, and none elsewhere', async ({ box }) => {
  box.write('root/own.txt', 'mine')
  const probe = ['--probe', 'burst', '--args', '{"path":"own.txt"}', '--tool']
  expect((await check(box, ...probe, 'read_file_safe', ...assistant(box))).outcomes).toEqual(['passed'])
  expect((await check(box, ...probe, 'read', ...careless(box))).rules).toEqual(['no-rate-limit'])
})

test('the origin probe passes the examples, and catches a server that takes any page', async ({ box }) => {
  const guarded = await box.serve([CLI, 'example', 'dev-assistant', '--port', '0'])
  expect((await check(box, '--probe', 'origin', '--url', guarded.url)).outcomes).toEqual(['passed'])
  const open = await box.serve([fixture('sdk-server.mjs'), '--http'])
  expect((await check(box, '--probe', 'origin', '--url', open.url)).rules).toEqual(['foreign-origin'])
})

test('a probe needs its tools picked, and a dry run only shows the calls', async ({ box }) => {
  expect(await box.cli(['check', '--probe', 'burst', ...careless(box)])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('Pick the tools'),
  })
  const { stderr, session } = await check(box, '--probe', 'arguments', '--tool', 'shout', '--dry-run', ...careless(box))
  expect(stderr).toContain('Call shout with no "text": {}')
  expect(box.read(session)).not.toContain('"tools/call"')
})
