/** The expected values for Claude Code, Codex and Gemini CLI are what the survey sees the real hosts do. */
import { expect } from 'vitest'
import { checkSession } from '@main/check/check-session'
import { fixture } from '../../support'
import { AWKWARD, DANGEROUS } from '../../survey/checks/awkward-tools'
import { onNode, test } from '../box'

const sessionOf = (box, tools) =>
  box.write(
    's.jsonl',
    [
      { wirescope: 1, server: { name: 'srv' } },
      { t: 0, from: 'client', msg: { jsonrpc: '2.0', id: 1, method: 'tools/list' } },
      { t: 1, from: 'server', msg: { jsonrpc: '2.0', id: 1, result: { tools } } },
    ]
      .map((line) => JSON.stringify(line))
      .join('\n'),
  )

/** By kind of harm, the tools. Long names are given by their start. */
async function harmIn(box, host, tools) {
  const { report } = await checkSession(sessionOf(box, tools), [], { hosts: [host] })
  const harm = {}
  for (const { rule, tool, severity, source } of report.findings.filter((finding) => finding.host === host)) {
    expect(source).toMatchObject({ version: expect.stringMatching(/\d/), url: expect.stringMatching(/^https:/) })
    if (severity !== 'note') harm[rule] = `${harm[rule] ?? ''} ${tool.replace(/x{9,}|m{9,}/g, '')}`.trim()
  }
  return harm
}

test.for(
  Object.entries({
    'claude-code': {
      'host-tool-lost': 'tuple required_true odd_argument n119 a_b c.d e_f',
      'host-description-cut': 'described4097 described6003',
      'host-schema-changed': 'root_oneOf root_anyOf root_allOf',
    },
    codex: {
      'host-tool-lost': 'tuple tuple_07 required_true',
      'host-renamed': 'a.b a_b c_d c.d e f e_f n119',
      'host-schema-changed': 'sized5001 untyped_array number_const tuple_2020 root_not bounded patterned tuple_2020',
    },
    'gemini-cli': { 'host-tool-lost': 'e f A', 'host-renamed': 'n56 n118 n119 B' },
    cursor: { 'host-tool-lost': 'n118 n119 A B' },
    vscode: {
      'host-list-refused': 'untyped_array tuple_2020',
      'host-tool-lost': 'required_true a_b c.d e_f',
      'host-renamed': 'n118 n119 A B',
      'host-schema-changed': 'root_oneOf root_anyOf root_allOf root_not',
    },
    openai: {
      'host-list-refused':
        'a.b c.d e f g/h i:j 北京 n118 n119 A B root_oneOf root_anyOf root_allOf root_not untyped_array tuple_2020',
    },
    anthropic: {
      'host-list-refused': 'a.b c.d e f g/h i:j 北京 root_oneOf root_anyOf root_allOf odd_argument tuple required_true',
    },
  }),
)('what %s does to awkward tools', async ([host, harm], { box }) => {
  expect(await harmIn(box, host, AWKWARD)).toEqual(harm)
})

test('one tool can cost the whole list, and too many cost the last', async ({ box }) => {
  const [noSchema] = DANGEROUS
  expect(await harmIn(box, 'claude-code', noSchema)).toEqual({ 'host-tool-lost': 'no_schema' })
  expect(await harmIn(box, 'codex', noSchema)).toEqual({ 'host-list-refused': 'no_schema' })
  const many = Array.from({ length: 81 }, (_, at) => ({ ...AWKWARD[0], name: `t${at}` }))
  expect(await harmIn(box, 'cursor', many)).toEqual({ 'host-too-many': 't80' })
})

test('a session with no list of tools is not passed, and a schema of any depth is judged', async ({ box }) => {
  const path = box.write('e.jsonl', '{"wirescope":1,"server":{}}\n')
  expect((await checkSession(path, [], { hosts: ['codex'] })).unchecked).toHaveLength(2)
  const deep = `${'{"type":"object","properties":{"a":'.repeat(20_000)}{}${'}}'.repeat(20_000)}`
  box.write('s.jsonl', box.read(sessionOf(box, [{ name: 'deep', inputSchema: 'DEEP' }])).replace('"DEEP"', deep))
  expect((await checkSession(box.path('s.jsonl'), [], { hosts: ['claude-code'] })).unchecked.join()).not.toContain(
    'deep',
  )
  const { report, unchecked } = await checkSession(box.path('s.jsonl'), [], { hosts: ['codex'] })
  expect(unchecked.join()).toContain('could not be judged')
  expect(report.findings).toContainEqual(
    expect.objectContaining({ message: expect.stringContaining('could not be judged') }),
  )
})

test('check --host fails on a lost tool, and its SARIF is the same from run to run', async ({ box }) => {
  const target = onNode(fixture('echo-server.mjs'), box.write('tools.json', AWKWARD.slice(0, 3)))
  const run = (sarif) => box.cli(['check', '--sarif', sarif, '--host', 'Claude-Code', 'codex', ...target])
  const [first] = await Promise.all([run('1.sarif'), run('2.sarif')])
  expect(first).toMatchObject({
    code: 1,
    stdout: expect.stringMatching(
      /Claude Code loses a_b\..*Claude Code 2\.1\.358.*Claude Code: works, but loses 1 of 3 tools\.\nCodex: works, but changes 2 of 3/s,
    ),
  })
  expect(box.read('1.sarif')).toBe(box.read('2.sarif'))
  const { results } = JSON.parse(box.read('1.sarif')).runs[0]
  expect(results[0].locations[0].physicalLocation.artifactLocation.uri).toBe('tools.json')
  expect(new Set(results.map(({ partialFingerprints }) => partialFingerprints.primaryLocationLineHash)).size).toBe(
    results.length,
  )
})

test.for([
  [['app'], {}],
  [['app', 'model'], { 'host-tool-lost': 'required_true' }],
  [null, { 'host-tool-lost': 'required_true' }],
])('a tool with the visibility %j is judged only if a model gets it', async ([visibility, harm], { box }) => {
  const tool = { ...AWKWARD.find(({ name }) => name === 'required_true'), _meta: { ui: { visibility } } }
  expect(await harmIn(box, 'claude-code', [tool])).toEqual(harm)
})
