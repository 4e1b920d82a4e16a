/** Holds what `check --host` predicts against what real hosts send their model. */
import { expect, test } from '../../e2e/app'
import { fixture } from '../../support'
import { AWKWARD, DANGEROUS } from './awkward-tools'
import { toolsSentBy } from './run-host.mjs'
import { SERVERS, visit } from './visit'

const PROGRAMS = JSON.parse(process.env.REAL_HOSTS ?? '{}')
const PREFIX = /^mcp_+srv__?/

/** Each value in a schema with its path. */
const leavesOf = (value, path = '') =>
  typeof value === 'object' && value !== null && !path.endsWith('/default')
    ? Object.entries(value).flatMap(([key, inner]) => leavesOf(inner, `${path}/${key}`))
    : [`${path}=${JSON.stringify(value)}`]

/** Other spellings of the same schema, what says nothing to a model, and the argument that Gemini CLI adds to all. */
const HARMLESS =
  /\/(?:\$schema|title|deprecated|nullable|x-[\w-]+)=|\/wait_for_previous\/|=-?9007199254740991$|\/propertyNames\/type="string"$|\/type(?:\/\d)?="(?:object|null)"$/
// Claude Code normalises Unicode, which makes three dots of an ellipsis.
const spelt = (leaf) =>
  leaf
    .normalize('NFKC')
    .replace(/\/const=/, '/enum/0=')
    .replace(/\/type\/\d=/, '/type=')

function differences(given, sent) {
  const [before, after] = [given, sent].map(
    (schema) =>
      new Set(
        leavesOf(schema)
          .map(spelt)
          .filter((leaf) => !HARMLESS.test(leaf)),
      ),
  )
  // Naming the type that all the choices of an enum have changes nothing.
  const isImplied = (leaf) => [...before].some((other) => other.startsWith(leaf.replace(/type="string"$/, 'enum/0="')))
  return [
    ...[...before].filter((leaf) => !after.has(leaf)),
    ...[...after].filter((leaf) => !before.has(leaf) && !isImplied(leaf)),
  ]
}

function observed(tool, sent) {
  if (!sent) return ['tool-lost']
  return [
    spelt(sent.description).includes(spelt(tool.description.trim())) ? [] : 'description-cut',
    sent.name.replace(PREFIX, '') === tool.name ? [] : 'renamed',
    differences(tool.inputSchema, sent.schema).length > 0 ? 'schema-changed' : [],
  ].flat()
}

/** Gives the tools on which prediction and host disagree, and how many the host harmed. */
async function compare(box, host, unmarked, label) {
  // A host may rename a tool, so each is known again by a mark in its description, which keeps its length.
  const mark = (at) => `#${at}#`
  const tools = unmarked.map((tool, at) => ({
    ...tool,
    description: mark(at) + (tool.description ?? '').slice(mark(at).length),
  }))
  const server = { command: process.execPath, args: [fixture('echo-server.mjs'), box.write(`${label}.json`, tools)] }
  const config = box.write(`${label}-config.json`, { mcpServers: { srv: server } })
  const { findings } = JSON.parse(
    (await box.cli(['check', '--json', '--host', host, '--config', config, '--server', 'srv'])).stdout,
  )
  const sent = await toolsSentBy(host, { program: PROGRAMS[host], home: box.path(label), name: 'srv', server })

  const isRefused = findings.some(({ rule }) => rule === 'host-list-refused')
  const rows = tools.map((tool, at) => {
    const kinds = findings.flatMap((finding) => (finding.tool === tool.name ? finding.rule.slice('host-'.length) : []))
    const got = sent.find(({ description }) => description.includes(mark(at)))
    return {
      tool: tool.name,
      predicted: isRefused ? ['tool-lost'] : [...new Set(kinds)].sort(),
      observed: observed(tool, got),
      differences: got && differences(tool.inputSchema, got.schema).slice(0, 3),
    }
  })
  const wrong = rows.filter((row) => String(row.predicted) !== String(row.observed))
  const harmed = rows.filter((row) => row.observed.length > 0).length
  console.log(
    `    ${host}, ${label}: it changed or lost ${harmed} of ${rows.length} tools; ${rows.length - wrong.length} were predicted rightly.`,
  )
  return wrong
}

test.describe.configure({ timeout: 1_200_000 })

for (const host of Object.keys(PROGRAMS))
  test(`${host} does to awkward tools what check --host says`, async ({ box }) => {
    expect.soft(await compare(box, host, AWKWARD, 'awkward')).toEqual([])
    for (const tools of DANGEROUS) expect.soft(await compare(box, host, tools, tools[1].name)).toEqual([])
  })

test('the hosts do to the tools of third-party servers what check --host says', async ({ box }) => {
  const tools = new Map()
  for (const server of SERVERS)
    for (const tool of (await visit(box, { ...server, calls: {} })).tools) tools.set(tool.name, tool)
  expect(tools.size).toBeGreaterThan(100)
  for (const host of Object.keys(PROGRAMS))
    expect.soft(await compare(box, host, [...tools.values()], `real-${host}`)).toEqual([])
})
