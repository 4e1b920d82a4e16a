import { existsSync } from 'node:fs'
import { setTimeout as sleep } from 'node:timers/promises'
import { expect } from 'vitest'
import { sdkClient } from '../../sdk-client'
import { CLI, fixture, isAlive, linesOf, official, UNRULY, until } from '../../support'
import { onNode, test } from '../box'

const node = (...args) => ({ command: process.execPath, args })
const EXAMPLES = {
  repo: { command: 'wirescope', args: ['example', 'repo-analyzer'] },
  assistant: { command: 'wirescope', args: ['example', 'dev-assistant'] },
}
const SDK = node(fixture('sdk-server.mjs'))

const gatewayOf = (box, mcpServers, gateway, ...flags) => [
  CLI,
  'gateway',
  '--config',
  box.write('gateway.json', { mcpServers, gateway }),
  ...flags,
]
const textOf = ({ content }) => content.map(({ text }) => text).join('\n')
const call = async (host, name, args = {}, options) => textOf(await host.callTool({ name, arguments: args }, options))
const namesOf = async (host) => (await host.listTools()).tools.map(({ name }) => name)
const bearer = (token) => ({ Authorization: `Bearer ${token}` })

/** The process of a server's newest connection, as its session file gives it. */
function pidOf(box, name) {
  const sessions = box.sessions().map((path) =>
    linesOf(path)
      .slice(0, 3)
      .map((line) => JSON.parse(line)),
  )
  const own = sessions
    .filter(([header]) => header?.server.name === name)
    .sort(([a], [b]) => a.startedAt.localeCompare(b.startedAt))
  return own.at(-1).find(({ event }) => event === 'spawn').pid
}

test.for([
  ['stdio', false],
  ['stdio', true],
  ['http', false],
  ['http', true],
])('all that real servers offer passes through, on %s (2026-07-28: %s)', async ([transport, isModern], { box }) => {
  const servers = {
    everything: node(official('everything')),
    memory: { ...node(official('memory')), env: { MEMORY_FILE_PATH: box.path('memory.jsonl') } },
    sdk: SDK,
    ...EXAMPLES,
  }
  const args = gatewayOf(box, servers, { clients: { host: { token: 'sesame' } } })
  const target = transport === 'http' ? (await box.serve([...args, '--port', '0'])).url : args
  const host = await sdkClient(box, target, {
    isModern,
    headers: bearer('sesame'),
    capabilities: { sampling: {}, elicitation: { form: {} } },
    prepare: (client) => {
      client.setRequestHandler('sampling/createMessage', async () => ({
        role: 'assistant',
        model: 'm',
        content: { type: 'text', text: 'Sampled' },
      }))
      client.setRequestHandler('elicitation/create', async () => ({
        action: 'accept',
        content: { reason: 'it is time' },
      }))
    },
  })
  box.write('note.txt', '北京')
  expect(await call(host, 'everything__get-sum', { a: 2, b: 3 })).toContain('5')
  expect(await call(host, 'memory__read_graph')).toContain('entities')
  expect(await call(host, 'assistant__read_file_safe', { path: 'note.txt' })).toBe('北京')
  await until(async () => (await namesOf(host)).some((name) => name.startsWith('repo__')))
  expect(await call(host, 'repo__analyze_codebase', { path: '.' })).toMatch(/JSON/i)

  expect(await call(host, 'assistant__generate_commit_message', { diff: '+x' })).toBe('Sampled')
  expect(await call(host, 'sdk__deploy', { env: 'prod' })).toBe('deployed to prod: it is time')
  expect(await call(host, 'everything__trigger-sampling-request', { prompt: 'hi' })).toContain('Sampled')

  const progress = []
  await call(
    host,
    'everything__trigger-long-running-operation',
    { duration: 0.6, steps: 3 },
    { onprogress: (report) => progress.push(report.progress) },
  )
  expect(progress.slice(0, 2)).toEqual([1, 2])

  expect((await host.listPrompts()).prompts.map(({ name }) => name)).toContain('everything__simple-prompt')
  expect((await host.getPrompt({ name: 'everything__simple-prompt' })).messages).toHaveLength(1)
  expect((await host.readResource({ uri: 'notes://today' })).contents[0].text).toContain('# Notes')
  expect((await host.readResource({ uri: 'demo://resource/dynamic/text/7' })).contents[0].text).toContain('7')

  const stop = new AbortController()
  const waiting = call(host, 'sdk__wait', { ms: 20_000 }, { signal: stop.signal })
  const recorded = () => box.sessions().map(box.read).join()
  await until(() => recorded().includes('"name":"wait","arguments"'))
  stop.abort()
  await expect(waiting).rejects.toThrow(/abort/i)
  await until(() => recorded().includes('wait was cancelled'))
  await expect(call(host, 'sdk__nothing')).rejects.toThrow('Unknown tool: sdk__nothing')
})

test('a killed server and a frozen one cost only their own calls, and both come back', async ({ box }) => {
  const servers = {
    everything: node(official('everything')),
    memory: { ...node(official('memory')), env: { MEMORY_FILE_PATH: box.path('memory.jsonl') } },
    ...EXAMPLES,
    broken: { command: 'no-such-program' },
  }
  const gateway = await box.serve(
    gatewayOf(
      box,
      servers,
      {
        clients: { host: { token: 'sesame' } },
        breaker: { failures: 2, pauseSeconds: 0.5 },
        health: { everySeconds: 0.5, timeoutSeconds: 2, failures: 3 },
        servers: { everything: {}, memory: { timeoutSeconds: 1.5 }, repo: {}, assistant: {}, broken: {} },
      },
      '--port',
      '0',
    ),
  )
  const host = await sdkClient(box, gateway.url, { headers: bearer('sesame') })
  box.write('src/note.txt', 'fine')
  const echo = () => call(host, 'everything__echo', { message: 'back' })
  const graph = () => call(host, 'memory__read_graph')
  await until(async () => (await echo()).includes('back') && (await graph()).includes('entities'))
  expect(await call(host, 'broken__anything')).toMatch(/broken is down.*no-such-program/s)

  let isOver = false
  const outcomes = []
  const loop = (async () => {
    for (; !isOver; await sleep(10)) {
      outcomes.push((await host.callTool({ name: 'repo__analyze_codebase', arguments: { path: 'src' } })).isError)
      outcomes.push((await host.readResource({ uri: 'repo-analyzer://languages' })).contents.length === 0)
    }
  })()
  const [killed, frozen] = [pidOf(box, 'everything'), pidOf(box, 'memory')]
  box.cleanups.push(() => isAlive(frozen) && process.kill(frozen, 'SIGKILL'))
  process.kill(killed, 'SIGKILL')
  process.kill(frozen, 'SIGSTOP')

  expect(await graph()).toMatch(/^memory: .*1.5 s/)
  await until(async () => (await graph()).includes('circuit breaker is open'))
  await until(async () => (await echo()).includes('back') && (await graph()).includes('entities'))
  isOver = true
  await loop
  expect(outcomes.length).toBeGreaterThan(4)
  expect(outcomes.filter(Boolean)).toEqual([])
  expect([killed, frozen].filter(isAlive)).toEqual([])
  expect(gateway.stderr()).toMatch(/memory, for host: up, breaker open[^]*It failed its health checks/)
  expect(await call(host, 'assistant__read_file_safe', { path: 'src/note.txt' })).toBe('fine')
})

test('a tool is not called unknown while its server’s list is under way, or has failed', async ({ box }) => {
  const host = await sdkClient(box, gatewayOf(box, { late: node(fixture('late-list-server.mjs'), box.dir), sdk: SDK }))
  const hello = () => call(host, 'late__hello')
  await namesOf(host)
  await until(() => existsSync(box.path('asked')))
  expect(await hello()).toBe('late has not listed its tools. It is still being asked.')
  box.write('list', '')
  await until(async () => /has not listed its tools.*Not ready/.test(await hello()))
  box.write('list', 'yes')
  await until(async () => (await hello()) === 'Hello.')
  await expect(call(host, 'late__other')).rejects.toThrow('Unknown tool: late__other')
})

test('each client has its own token, connections, limit and audit trail', async ({ box }) => {
  const clients = { ann: { token: '${env:ANN}', callsPerMinute: 2 }, bob: { token: 'b' } }
  const args = gatewayOf(box, { sdk: SDK }, { clients, servers: { sdk: { tools: ['de*', 'wait'] } } }, '--port', '0')
  expect(await box.cli(args.slice(1))).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('${env:ANN} is not set'),
  })
  const { url } = await box.serve(args, { env: { ANN: 'a' } })
  for (const headers of [{}, bearer('wrong')])
    expect((await fetch(url, { method: 'POST', headers, body: '{}' })).status).toBe(401)

  const [ann, bob] = await Promise.all(
    ['a', 'b'].map((token) =>
      sdkClient(box, url, {
        headers: bearer(token),
        capabilities: { elicitation: { form: {} } },
        prepare: (client) =>
          client.setRequestHandler('elicitation/create', async () => ({
            action: 'accept',
            content: { reason: token },
          })),
      }),
    ),
  )
  expect(await Promise.all([ann, bob].map((host) => call(host, 'sdk__deploy', { env: 'x' })))).toEqual([
    'deployed to x: a',
    'deployed to x: b',
  ])
  expect(await namesOf(bob)).toEqual(['sdk__deploy', 'sdk__wait'])
  await expect(call(bob, 'sdk__edit', { text: '' })).rejects.toThrow('Unknown tool')

  const thrice = async (host) => [
    await call(host, 'sdk__wait', { ms: 0 }),
    await call(host, 'sdk__wait', { ms: 0 }),
    await call(host, 'sdk__wait', { ms: 0 }),
  ]
  expect(await thrice(ann)).toEqual(['waited 0', 'waited 0', expect.stringContaining('takes 2 calls a minute')])
  expect(await thrice(bob)).toEqual(['waited 0', 'waited 0', 'waited 0'])

  const audited = async (filter) =>
    (await box.cli(['audit', '--json', '--filter', filter])).stdout
      .split('\n')
      .filter(Boolean)
      .map((line) => JSON.parse(line).outcome)
  await expect.poll(() => audited('caller:ann server:gateway tool:sdk__wait')).toEqual(['ok', 'ok', 'error'])
  expect(await audited('caller:ann server:sdk tool:wait')).toEqual(['ok', 'ok'])
})

test.for([
  [true, { readOnlyHint: true }, 'second time'],
  [true, { idempotentHint: true }, 'second time'],
  [true, {}, 'flaky: '],
  [false, { readOnlyHint: true }, 'flaky: '],
])(
  'a lost call is retried only if its marks are trusted (%s, %o)',
  async ([trustAnnotations, annotations, answer], { box }) => {
    const script = box.write(
      'flaky.mjs',
      `import { existsSync, writeFileSync } from 'node:fs'
     import { createInterface } from 'node:readline'
     for await (const line of createInterface({ input: process.stdin })) {
       const { id, method } = JSON.parse(line)
       if (method === 'tools/call' && !existsSync('tried')) (writeFileSync('tried', ''), process.exit(1))
       const result = {
         initialize: { protocolVersion: '2025-11-25', capabilities: { tools: {} }, serverInfo: { name: 'f', version: '1' } },
         'tools/list': { tools: [{ name: 'it', inputSchema: { type: 'object' }, annotations: ${JSON.stringify(annotations)} }] },
         'tools/call': { content: [{ type: 'text', text: 'second time' }] },
       }[method]
       if (id !== undefined) console.log(JSON.stringify({ jsonrpc: '2.0', id, ...(result ? { result } : { error: { code: -32601, message: '' } }) }))
     }`,
    )
    const host = await sdkClient(
      box,
      gatewayOf(box, { flaky: node(script) }, { servers: { flaky: { trustAnnotations } } }),
    )
    expect(await call(host, 'flaky__it')).toContain(answer)
  },
)

test('with --search two tools reach all the others, and numbers stay exact', async ({ box }) => {
  const args = gatewayOf(box, { unruly: node(UNRULY, '--tools', '500') }, undefined, '--search')
  const host = await sdkClient(box, args)
  expect(await namesOf(host)).toEqual(['search_tools', 'call_tool'])
  const found = JSON.parse(await call(host, 'search_tools', { query: 'send many log notifications' }))
  expect(found[0]).toMatchObject({ name: 'unruly__flood', inputSchema: { required: ['count'] } })
  const through = (json) => box.cli(['call', 'call_tool', '--args', json, ...onNode(...args)])
  expect((await through('{"name":"unruly__echo_raw","arguments":{"n":9007199254740993}}')).stdout).toContain(
    '9007199254740993',
  )
  expect((await through('{"name":"unruly__exact_numbers"}')).stdout).toMatch(/9007199254740993[^]*1\.10[^]*1e400/)
})

test('a change of a server’s list reaches the client', async ({ box }) => {
  const { url } = await box.serve([fixture('sdk-server.mjs'), '--http'])
  let changes = 0
  const host = await sdkClient(box, gatewayOf(box, { sdk: { url } }), {
    prepare: (client) => client.setNotificationHandler('notifications/tools/list_changed', () => changes++),
  })
  expect(await namesOf(host)).not.toContain('sdk__extra')
  const before = changes
  await call(host, 'sdk__edit', { text: 'new' })
  await until(() => changes > before)
  expect(await call(host, 'sdk__extra')).toBe('extra')
})

test('the servers end with the gateway', async ({ box }) => {
  const host = await sdkClient(box, gatewayOf(box, { unruly: node(UNRULY, '--stubborn') }))
  await namesOf(host)
  const pid = pidOf(box, 'unruly')
  expect(isAlive(pid)).toBe(true)
  await host.close()
  await until(() => !isAlive(pid))
})

test.for([
  [{ servers: { sdk: { tool: ['wait'] } } }, '"servers.sdk" has no setting named "tool"'],
  [{ servers: { other: {} } }, 'names the server "other", and there is none'],
  [{ callsPerMinute: 0 }, 'callsPerMinute'],
])('a mistake in the settings is named, and nothing is offered (%#)', async ([gateway, words], { box }) => {
  expect(await box.cli(gatewayOf(box, { sdk: SDK }, gateway).slice(1))).toMatchObject({
    code: 2,
    stderr: expect.stringContaining(words),
  })
})

test('limits hold in a config with a BOM, comments and CRLF, and in YAML', async ({ box }) => {
  const entry = JSON.stringify({ mcpServers: { sdk: SDK }, gateway: { servers: { sdk: { tools: ['wait'] } } } })
  const yaml = `mcpServers:\n  sdk: ${JSON.stringify(SDK)}\ngateway:\n  servers:\n    sdk:\n      tools: [wait]\n`
  for (const path of [box.write('a.json', `\ufeff// mine\r\n${entry}\r\n`), box.write('b.yaml', yaml)])
    expect(await namesOf(await sdkClient(box, [CLI, 'gateway', '--config', path]))).toEqual(['sdk__wait'])
})
