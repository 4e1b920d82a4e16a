import { mkdirSync } from 'node:fs'
import { createServer } from 'node:http'
import { json } from 'node:stream/consumers'
import { setTimeout as sleep } from 'node:timers/promises'
import { pathToFileURL } from 'node:url'
import { expect } from 'vitest'
import { CLI, fixture, official, until } from '../../support'
import { test } from '../box'
import { hostOf, MODERN } from './host'

const OLDER = fixture('older-server.mjs')
const NOVEMBER = '2025-11-25'
const node = (...args) => ({ command: process.execPath, args })
const gatewayOf = (box, mcpServers, gateway) => [
  CLI,
  'gateway',
  '--config',
  box.write('gateway.json', { mcpServers, gateway }),
]
const namesOf = async (host) => (await host.request('tools/list')).result.tools.map(({ name }) => name)

test.for([MODERN, NOVEMBER])(
  'server-filesystem has the roots of a %s host, also after they change',
  async (revision, { box }) => {
    const rootsOf = (name) => {
      mkdirSync(box.path(name))
      return { roots: [{ uri: pathToFileURL(box.path(name)).href }] }
    }
    const host = await hostOf(box, gatewayOf(box, { fs: node(official('filesystem')) }), revision, {
      capabilities: { roots: revision === MODERN ? {} : { listChanged: true } },
      answers: { 'roots/list': rootsOf('first') },
    })
    // An older host's roots reach the server beside its calls, as they do directly.
    const folders = (wanted) =>
      expect.poll(() => host.text('fs__list_allowed_directories'), { timeout: 10_000 }).toContain(box.path(wanted))
    await folders('first')
    host.answers['roots/list'] = rootsOf('second')
    if (revision !== MODERN) host.write({ method: 'notifications/roots/list_changed' })
    await folders('second')
  },
)

test('a server is greeted as the host would greet it, and all instructions reach the host', async ({ box }) => {
  const capabilities = { experimental: { own: {} }, extensions: { 'io.modelcontextprotocol/ui': {} } }
  const host = await hostOf(box, gatewayOf(box, { a: node(OLDER, 'a'), b: node(OLDER, 'b') }), '2025-06-18', {
    capabilities,
  })
  const direct = await hostOf(box, [OLDER], '2025-06-18', { capabilities })
  expect(await host.text('a__hello')).toBe(await direct.text('hello'))
  expect(host.greeting.instructions).toMatch(/a__[^]*Ask a\.[^]*b__[^]*Ask b\./)
  expect(host.greeting.capabilities.prompts).toBeUndefined()
})

test('servers named in Chinese each keep their own tools', async ({ box }) => {
  const names = ['测试库', '生产库', 'db 一', 'db 二', 'db-']
  const host = await hostOf(
    box,
    gatewayOf(box, Object.fromEntries(names.map((name) => [name, node(OLDER, name)]))),
    NOVEMBER,
  )
  const tools = await until(async () => {
    const found = (await namesOf(host)).filter((name) => name.endsWith('__who'))
    return found.length === names.length && found
  })
  for (const tool of tools) expect(tool).toMatch(/^[a-z][\w-]+$/)
  expect(await Promise.all(tools.map((tool) => host.text(tool)))).toEqual(names)
})

test('call_tool does not reach a tool that is only for an app, and the app’s own call does', async ({ box }) => {
  const host = await hostOf(box, [...gatewayOf(box, { apps: node(fixture('app-server.mjs')) }), '--search'], NOVEMBER)
  const through = (name) => host.request('tools/call', { name: 'call_tool', arguments: { name } })
  expect(await through('apps__hidden')).toHaveProperty('result.content.0.text', 'Sunny')
  expect(await through('apps__count')).toHaveProperty('error.code', -32602)
  expect(await host.text('apps__count')).toBe('counted 1')
})

test('an older host gets errors and URL elicitations as it does directly', async ({ box }) => {
  const options = {
    capabilities: { elicitation: { url: {} } },
    answers: { 'elicitation/create': { action: 'accept' } },
  }
  const heard = async (args, prefix) => {
    const host = await hostOf(box, args, NOVEMBER, options)
    const replies = [
      await host.call(`${prefix}guarded`),
      await host.call(`${prefix}visit`),
      await host.request('resources/read', { uri: 'no://such' }),
    ]
    return [replies, host.asked, host.heard]
  }
  const direct = await heard([OLDER], '')
  expect(JSON.stringify(direct)).toMatch(/-32042.*-32002.*elicitationId.*elicitation\/complete/)
  expect(await heard(gatewayOf(box, { a: node(OLDER), b: node(OLDER) }), 'a__')).toEqual(direct)
})

test('a 2026-07-28 host is asked to visit the address, and gets that revision’s codes', async ({ box }) => {
  const args = gatewayOf(box, { a: node(OLDER, 'a'), b: node(OLDER, 'b') })
  const host = await hostOf(box, args, MODERN, { capabilities: { elicitation: { url: {} } } })
  expect(await host.text('a__guarded')).toBe('in')
  expect(host.asked).toMatchObject([{ params: { mode: 'url', url: 'https://example.com/in' } }])
  expect((await host.request('resources/read', { uri: 'no://such' })).error.code).toBe(-32602)
  expect((await host.request('resources/read', { uri: 'unlisted://b' })).result.contents[0].text).toBe('b')
  const { error } = await (await hostOf(box, args, MODERN)).call('a__guarded')
  expect(error).toMatchObject({ code: -32021, data: { requiredCapabilities: { elicitation: { url: {} } } } })
})

test('a list that changed unannounced is current, and a busy server is left to finish', async ({ box }) => {
  const health = { everySeconds: 0.05, timeoutSeconds: 0.1, failures: 2 }
  const host = await hostOf(box, gatewayOf(box, { a: node(OLDER) }, { health }), NOVEMBER)
  expect(await host.text('a__busy', { ms: 1500 })).toBe('done')
  await host.call('a__grow')
  expect(await namesOf(host)).toContain('a__grown')
})

test('a host that asks for a task gets one, as it does directly', async ({ box }) => {
  const host = await hostOf(box, gatewayOf(box, { all: node(official('everything')), a: node(OLDER) }), NOVEMBER)
  expect(host.greeting.capabilities.tasks.requests.tools.call).toEqual({})
  const { result } = await host.call('all__simulate-research-query', { topic: 'tides' }, { task: {} })
  const { taskId } = result.task
  expect((await host.request('tasks/list')).result.tasks).toMatchObject([{ taskId }])
  expect((await host.request('tasks/cancel', { taskId })).result.status).toBe('cancelled')
})

test.for(['gateway', 'tap'])(
  'a token that runs out gives a host of the %s an error that it can read',
  async (way, { box }) => {
    const server = createServer(async (request, response) => {
      const { id, method, params } = request.method === 'POST' ? await json(request) : {}
      const result = {
        initialize: {
          protocolVersion: params?.protocolVersion,
          capabilities: { tools: {} },
          serverInfo: { name: 's', version: '1' },
        },
        'tools/list': { tools: [{ name: 'it', inputSchema: { type: 'object' } }] },
      }[method]
      const headers = { 'Content-Type': 'application/json', 'Mcp-Session-Id': 'one' }
      if (method === 'tools/call') response.writeHead(401, headers).end('{"jsonrpc":"2.0","error":"invalid_token"}')
      else if (id === undefined) response.writeHead(request.method === 'POST' ? 202 : 405).end()
      else response.writeHead(200, headers).end(JSON.stringify({ jsonrpc: '2.0', id, result: result ?? {} }, null, 2))
    })
    const url = `http://127.0.0.1:${await box.listen(server)}/mcp`
    const args = way === 'tap' ? [CLI, 'tap', '--url', url] : [...gatewayOf(box, { s: { url } }), '--keep-names', 's']
    const host = await hostOf(box, args, NOVEMBER)
    expect(await namesOf(host)).toEqual(['it'])
    const { error, result } = await host.call('it')
    expect(way === 'tap' ? error.message : result.isError && result.content[0].text).toContain('401')
    if (way === 'gateway') await until(() => /s, for stdio: down.*401/.test(host.stderr()))
  },
)

test.for(['gateway', 'mock'])('the %s answers a batch on stdio as one', async (way, { box }) => {
  await box.cli(['list', '--record', 'run.jsonl', '--', process.execPath, OLDER])
  const args = way === 'mock' ? [CLI, 'mock', 'run.jsonl'] : gatewayOf(box, { a: node(OLDER) })
  const batch = [{ id: 1, method: 'tools/list' }, { method: 'notifications/x' }, { id: 2, method: 'ping' }]
  const input = `${JSON.stringify(batch.map((message) => ({ jsonrpc: '2.0', ...message })))}\n`
  const { stdout } = await box.spawn(process.execPath, args, { input }).done
  expect(
    JSON.parse(stdout)
      .map(({ id }) => id)
      .sort(),
  ).toEqual([1, 2])
})

test.for(['gateway', 'tap'])(
  'a host that stops reading holds the server back, through the %s',
  async (way, { box }) => {
    const chain = async () =>
      (
        await box.serve([
          CLI,
          'tap',
          '--port',
          '0',
          '--url',
          (await box.serve([CLI, 'tap', '--port', '0', '--', process.execPath, OLDER])).url,
        ])
      ).url
    const args =
      way === 'tap'
        ? [CLI, 'tap', '--url', await chain()]
        : [...gatewayOf(box, { a: node(OLDER) }), '--keep-names', 'a']
    const host = await hostOf(box, args, NOVEMBER)
    const written = async () =>
      (await box.spawn('sh', ['-c', `cat ${box.home}/sessions/* | grep -c '"wrote '`]).done).stdout
    host.child.stdout.pause()
    const answer = host.text('flood')
    let count = 0
    for (let before = -1; count === 0 || count !== before; await sleep(500))
      [before, count] = [count, Number(await written())]
    expect(count).toBeLessThan(700)
    host.child.stdout.resume()
    expect(await answer).toBe('done')
    expect(host.heard).toHaveLength(1000)
  },
)

test('a question on stdio goes to the call that asked it, although a later call is under way', async ({ box }) => {
  const host = await hostOf(box, gatewayOf(box, { a: node(OLDER) }), MODERN, { capabilities: { elicitation: {} } })
  await host.request('tools/list')
  const texts = await Promise.all([host.text('a__askLater', { ms: 50 }), host.text('a__wait', { ms: 400 })])
  expect(texts).toEqual(['yes', 'waited'])
  // The handshake and the list have the ids 1 and 2.
  const rounds = host.frames.filter(({ message }) => message.result?.resultType === 'input_required')
  expect(rounds.map(({ message }) => message.id)).toEqual([3])
})

test('an address that no list has is watched at its own server, and one that two have is listed once', async ({
  box,
}) => {
  const host = await hostOf(box, gatewayOf(box, { a: node(OLDER, 'a'), b: node(OLDER, 'b') }), NOVEMBER)
  expect((await host.request('resources/list')).result.resources).toEqual([{ uri: 'config://app', name: 'a' }])
  await host.request('resources/subscribe', { uri: 'unlisted://b' })
  await host.call('b__touch')
  expect(host.heard).toMatchObject([{ method: 'notifications/resources/updated', params: { uri: 'unlisted://b' } }])
})

test('a mock of a 2026-07-28 host that never asked what the server offers declares what the server did', async ({
  box,
}) => {
  const _meta = { 'io.modelcontextprotocol/protocolVersion': MODERN }
  const lines = [
    { wirescope: 1, startedAt: '2026-01-01T00:00:00Z', server: { name: 's', transport: 'stdio' } },
    { t: 1, from: 'client', msg: { jsonrpc: '2.0', id: 1, method: 'tools/call', params: { name: 'x', _meta } } },
    {
      t: 2,
      from: 'server',
      msg: { jsonrpc: '2.0', method: 'notifications/resources/updated', params: { uri: 'a://b' } },
    },
    { t: 3, from: 'server', msg: { jsonrpc: '2.0', method: 'notifications/tools/list_changed' } },
    { t: 4, from: 'server', msg: { jsonrpc: '2.0', id: 1, result: { resultType: 'complete', content: [] } } },
  ]
  const session = box.write('s.jsonl', lines.map((line) => `${JSON.stringify(line)}\n`).join(''))
  const host = await hostOf(box, [CLI, 'mock', session], MODERN)
  expect(host.greeting.capabilities).toEqual({ tools: { listChanged: true }, resources: { subscribe: true } })
  expect((await box.cli(['mock', session])).stderr).toContain('has no handshake')
})

test('a server that is started again gets the host’s log level and subscriptions, less those it ended', async ({
  box,
}) => {
  box.write('edited.json', { says: 'one' })
  const args = gatewayOf(box, { s: { ...node(fixture('edited-server.mjs')), cwd: box.dir } })
  const host = await hostOf(box, args, NOVEMBER, { level: 'warning' })
  for (const uri of ['note://a', 'note://b']) await host.request('resources/subscribe', { uri })
  await host.request('resources/unsubscribe', { uri: 'note://b' })
  expect((await host.call('s__crash')).result.isError).toBe(true)
  await until(async () => (await host.text('s__log')) === 'note://a')
  expect(new Set(host.heard.flatMap(({ params }) => params?.data ?? []))).toEqual(new Set(['error of one']))
})
