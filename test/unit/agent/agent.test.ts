import { createServer } from 'node:http'
import { Validator } from '@cfworker/json-schema'
import { expect, vi } from 'vitest'
import { modelOf } from '@main/agent/model'
import { AgentRun } from '@main/agent/run'
import { sampleWith } from '@main/agent/sampling'
import { forModel } from '@main/agent/tool-schema'
import { connectionTo } from '@main/config/connect'
import { ToolIndex } from '@main/search/tool-index'
import { startSession } from '@main/session/start'
import { Workspace } from '@main/workspace/workspace'
import { modelEndpoint } from '../../model-endpoint'
import { fixture, freePort, nodeServer, until } from '../../support'
import { onNode, test } from '../box'

const modelAt = (url, provider = 'openai-compatible') => modelOf({ provider, url, name: 'm' }, 'key')
const toolsOf = (count) =>
  Array.from({ length: count }, (_none, at) => JSON.stringify({ name: `t${at}`, inputSchema: { type: 'object' } }))

function runOf(url, lists, request, connectionOf = () => undefined, provider) {
  const world = {
    model: modelAt(url, provider),
    index: new ToolIndex().update(lists),
    connectionOf,
    onChange: () => {},
  }
  const run = new AgentRun(world, { task: 'Go.', mode: 'all tools', mostSteps: 5, isAllowed: false, ...request })
  return Object.assign(run, { ended: run.start() })
}

test.for(['all tools', 'search'])('with %s, a call and its approval belong to one server', async (mode, { box }) => {
  vi.stubEnv('WIRESCOPE_HOME', box.home)
  const connections = new Map()
  for (const name of ['测试库', '生产库']) {
    const server = nodeServer(name, fixture('older-server.mjs'), name)
    connections.set(name, connectionTo(server, startSession(server)))
    box.cleanups.push(() => connections.get(name).close())
    await connections.get(name).open()
  }
  const lists = await Promise.all(
    [...connections].map(async ([name, one]) => [name, (await one.lists.read('tools')).items.slice(0, 1)]),
  )
  const { url } = await modelEndpoint(box, ({ tools, results }) => {
    if (mode === 'search' && results.length === 0) return { calls: [['search_tools', '{"query":"who"}']] }
    const [names, made] =
      mode === 'search' ? [JSON.parse(results[0]).map(({ name }) => name), results.length - 1] : [tools, results.length]
    const name = names[[0, 0, 1][made]]
    return name
      ? { calls: [mode === 'search' ? ['call_tool', JSON.stringify({ name })] : [name, '{}']] }
      : { text: 'Done.' }
  })
  const run = runOf(url, lists, { mode }, (name) => connections.get(name))
  const asked = []
  for (const verdict of ['always', 'allow']) {
    const node = await until(() =>
      run.nodes.find(({ state, id }) => state === 'waiting' && asked.every((one) => one.id !== id)),
    )
    asked.push(node)
    run.decide(node.id, verdict)
  }
  await run.ended
  const [first, second] = asked.map(({ server }) => server)
  expect(new Set([first, second])).toEqual(new Set(connections.keys()))
  expect(run.nodes.filter(({ tool }) => tool).map(({ server, text }) => [server, text])).toEqual(
    [first, first, second].map((name) => [name, name]),
  )
})

test.for(['openai-compatible', 'anthropic'])(
  '%s: a call to no tool, or with broken JSON, is shown and answered',
  async (provider, { box }) => {
    const calls = [
      ['nothing', '{"a":1}'],
      ['s__t0', '{"a":'],
      ['s__t0', '[1]'],
    ]
    const { url, requests } = await modelEndpoint(box, ({ results }) =>
      results.length > 0 ? { text: 'Sorry.' } : { calls },
    )
    const run = runOf(url, [['s', toolsOf(1)]], {}, undefined, provider)
    await run.ended
    const shown = run.nodes.filter(({ kind }) => kind === 'call')
    expect(shown.map(({ title, arguments: given, state }) => [title, given, state])).toEqual(
      calls.map((call) => [...call, 'failed']),
    )
    expect(requests[1].results).toEqual(
      [/no tool nothing/, /not JSON/, /not an object/].map((words) => expect.stringMatching(words)),
    )
  },
)

test.for([
  [{ text: 'Half', finish: 'length' }, 'cut off'],
  [{ calls: [['s__t0', '{}']], finish: 'length' }, 'cut off'],
  [{ text: 'Half', finish: 'content_filter' }, 'stopped the model’s reply'],
  [{}, 'empty'],
])('%j is no success', async ([reply, words], { box }) => {
  const { url, bodies } = await modelEndpoint(box, () => reply)
  const run = runOf(url, [['s', toolsOf(1)]])
  await run.ended
  expect(run.summary.failure).toContain(words)
  expect(run.nodes.filter(({ state }) => state !== 'failed')).toEqual([])
  expect(bodies[0].max_tokens).toBeUndefined()
})

test('requests keep to what the providers take', async ({ box }) => {
  const { url, bodies } = await modelEndpoint(box, ({ tools, results }, body) => {
    if (body.max_tokens)
      return { status: 400, message: "'max_tokens' is not supported. Use 'max_completion_tokens' instead." }
    if (tools.length > 128 || typeof body.tool_choice === 'object') return { status: 400 }
    if (tools.includes('plan')) return { calls: [['plan', '{"subtasks":["one"]}']] }
    return results.length > 0 || !tools.includes('search_tools')
      ? { text: 'Done.' }
      : { calls: [['search_tools', '{"query":"t"}']], signature: 'c2ln' }
  })
  for (const mode of ['orchestrated', 'all tools']) {
    const run = runOf(url, [['s', toolsOf(129)]], { mode })
    await run.ended
    expect(run.summary).toMatchObject({ text: 'Done.', failure: undefined })
  }
  expect(bodies.at(-1).messages.at(-2).tool_calls[0].extra_content.google.thought_signature).toBe('c2ln')
  const params = '{"messages":[{"role":"user","content":{"type":"text","text":"Hi"}}],"maxTokens":9}'
  expect(await sampleWith(modelAt(url), 'm', params)).toContain('Done.')
  expect(bodies.at(-1).max_completion_tokens).toBe(9)
})

test('a union at the root becomes one object that takes all that the union does', () => {
  const byId = { properties: { kind: { const: 'id' }, id: { type: 'integer' } }, required: ['kind', 'id'] }
  const byName = { properties: { kind: { const: 'name' }, name: { type: 'string' } }, required: ['kind', 'name'] }
  const { schema, description } = forModel(
    JSON.stringify({ inputSchema: { $defs: { byId }, oneOf: [{ $ref: '#/$defs/byId' }, byName] } }),
  )
  expect(Object.keys(schema)).toEqual(['$defs', 'type', 'properties', 'required'])
  expect(description).toContain('"oneOf"')
  const fits = (value) => new Validator(schema).validate(value).valid
  expect([{ kind: 'id', id: 1 }, { kind: 'name', name: 'a' }, { id: 1 }, { kind: 'id', id: 'a' }].map(fits)).toEqual([
    true,
    true,
    false,
    false,
  ])
})

test('a wrong address is named, with what is there', async ({ box }) => {
  const site = createServer((request, response) =>
    response.writeHead(request.url.startsWith('/page') ? 200 : 404, { 'Content-Type': 'text/html' }).end('<p>Hello'),
  )
  const origin = `http://127.0.0.1:${await box.listen(site)}`
  for (const [url, words] of [
    [`${origin}/page`, 'text/html'],
    [`${origin}/none`, 'HTTP 404'],
    [`http://127.0.0.1:${await freePort()}`, 'ECONNREFUSED'],
  ]) {
    const run = runOf(url, [])
    await run.ended
    expect(run.summary.failure).toContain(url)
    expect(run.summary.failure).toContain(words)
  }
})

test.for([
  ['more subtasks than are run', Array.from({ length: 10 }, (_none, at) => `easy ${at}`), '2 of 10 subtasks failed'],
  ['a subtask that reaches the step limit', ['easy', 'endless'], '1 of 2 subtasks failed'],
])('a task with %s is not done', async ([, subtasks, words], { box }) => {
  const { url } = await modelEndpoint(box, ({ task, tools }) => {
    if (tools.includes('plan')) return { calls: [['plan', JSON.stringify({ subtasks })]] }
    return task === 'endless' ? { calls: [['nothing', '{}']] } : { text: 'All is well.' }
  })
  const run = runOf(url, [['s', toolsOf(1)]], { mode: 'orchestrated', mostSteps: 2 })
  await run.ended
  expect(run.summary).toMatchObject({ text: 'All is well.', failure: expect.stringContaining(words) })
  expect(run.nodes.filter(({ kind }) => kind === 'subtask').map(({ title }) => title)).toEqual(subtasks)
})

test.for([
  ['a whole result', 20_000, ['--yes'], undefined],
  ['a result that the model was told is cut', 20_001, ['--yes'], undefined],
  ['the step limit', 1, ['--yes', '--max-steps', '1'], 'It reached the limit of 1 step.'],
  ['a call that was not allowed', 1, [], 'read was not called.'],
])('wirescope agent gives its verdict after %s', async ([, length, flags, failure], { box }) => {
  const { url } = await modelEndpoint(box, ({ tools, results }) =>
    results.length > 0 ? { text: 'All is well.' } : { calls: [[tools[0], '{}']] },
  )
  const result = { content: [{ type: 'text', text: 'x'.repeat(length) }] }
  const server = onNode(fixture('echo-server.mjs'), box.write('tools.json', [{ name: 'read', result }]))
  const words = ['agent', 'Go', '--json', '--model', 'm', '--model-url', url]
  const { code, stdout } = await box.cli([...words, ...flags, ...server])
  expect([code, JSON.parse(stdout).failure]).toEqual(failure ? [1, expect.stringContaining(failure)] : [0, undefined])
})

test('in the window, a task is not done when a server’s tools could not be listed', async ({ box }) => {
  for (const name of ['WIRESCOPE_HOME', 'DBUS_SESSION_BUS_ADDRESS']) vi.stubEnv(name, box.env[name])
  const server = `
    import { createInterface } from 'node:readline'
    for await (const line of createInterface({ input: process.stdin })) {
      const { id, method } = JSON.parse(line)
      const result = { protocolVersion: '2025-11-25', capabilities: { tools: {} }, serverInfo: { name: 's' } }
      const reply = method === 'initialize' ? { result } : { error: { code: -32601, message: 'No list today' } }
      if (id !== undefined) console.log(JSON.stringify({ jsonrpc: '2.0', id, ...reply }))
    }`
  box.save(nodeServer('listless', box.write('server.mjs', server)))
  const workspace = new Workspace({ emit: () => {}, browse: async () => {} })
  box.cleanups.push(() => workspace.close())
  const { url } = await modelEndpoint(box, () => ({ text: 'All is well.' }))
  await workspace.changeSettings({ model: { provider: 'openai-compatible', url, name: 'm' } })
  await workspace.connections.open('listless')
  await workspace.agent.run({ task: 'Go.', mode: 'all tools', mostSteps: 1, isAllowed: true })
  expect(workspace.agent.last.nodes[0]).toMatchObject({ state: 'failed', text: expect.stringContaining('listless') })
})
