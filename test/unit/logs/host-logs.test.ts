/** The lines are invented, in the layouts of logs that the hosts' users have published. */
import { mkdirSync } from 'node:fs'
import { JSONRPCMessageSchema, ListToolsResultSchema } from '@modelcontextprotocol/sdk/types.js'
import { expect } from 'vitest'
import { z } from 'zod/v3'
import { checkSession } from '@main/check/check-session'
import { refusalIn } from '@main/logs/host-errors'
import { kindOfFile, sessionsIn } from '@main/session/foreign'
import { SessionReader } from '@main/session/reader'
import { test } from '../box'
import { BEGAN, CALLS, claudeLine, claudeLines } from './writers'

const write = (box, lines, name = 'host.log') => box.write(name, `${lines.join('\n')}\n`)

/** A session in short, without its plain notes. */
function signsOf(path) {
  using reader = new SessionReader(path)
  const signs = []
  const take = ({ kind, from, bytes, envelopes, event }) => {
    if (kind === 'frame') signs.push(`${from} ${envelopes ? (envelopes[0].method ?? envelopes[0].id) : bytes}`)
    else if (event.event === 'note' && event.meaning) signs.push(`${event.meaning}: ${event.message}`)
    else if (event.event === 'abandoned') signs.push(`${event.reason} ${event.id}: ${event.message}`)
    else if (event.event === 'close') signs.push(event.error ? `close: ${event.error}` : 'close')
    else if (event.event === 'exit') signs.push(`exit ${event.code}`)
  }
  while (reader.readOn(take));
  return signs
}

function serverOf(path) {
  using reader = new SessionReader(path)
  return { host: reader.header.host, ...reader.header.server }
}

const rpc = (fields) => JSON.stringify({ jsonrpc: '2.0', ...fields })
const sent = (fields) => `Message from client: ${rpc(fields)}`
const came = (fields) => `Message from server: ${rpc(fields)}`
const HELLO = sent({ ...CALLS[0].request, params: { ...CALLS[0].request.params, capabilities: { roots: {} } } })
const WELCOME = came(CALLS[0].response)
const START = ['Initializing server...', 'Server started and connected successfully', HELLO]
const DIED = 'Server transport closed unexpectedly, this is likely due to the process exiting early.'
const DEATH = ['Server transport closed', 'Client transport closed', `${DIED} If you are developing…`]
const QUIT = ['Shutting down server...', 'Client transport closed', ...DEATH]
const TIMEOUT = sent({ method: 'notifications/cancelled', params: { requestId: 0, reason: 'Request timed out' } })
const DUMP = JSONRPCMessageSchema.safeParse({ jsonrpc: '2.0', id: 0, result: [] }).error.message
const desktop = (entries, options = {}) =>
  entries.map((words, at) => claudeLine(words, { time: BEGAN + at * 10, ...options }))
const summaries = (answer) =>
  desktop(['Message from client: method="initialize" id=0 params', `Message from server: id=0 ${answer}`])
const editor = (...entries) => entries.map((entry) => `2026-05-04 09:00:00.000 ${entry}`)

test('each start has its late stderr before its one close, and a quit is no crash', ({ box }) => {
  const path = write(box, [
    ...desktop([...START, ...DEATH]),
    'Error: no tides',
    ...desktop([...START, WELCOME, ...QUIT]),
  ])
  expect(signsOf(path)).toEqual([
    ...['client initialize', 'stderr Error: no tides', `close: ${DIED}`],
    ...['client initialize', 'server 0', 'close'],
  ])
})

test('Claude Desktop’s command is read without its credentials, and its errors without their stacks', ({ box }) => {
  const lead = (level) => `${new Date(BEGAN).toISOString()} [orchard] [${level}]`
  const path = write(box, [
    `${lead('info')} Using MCP server command: C:\\my tools\\uv.exe with args and path: {`,
    ...['  metadata: {', "    args: [ '--token', 'kept-out-of-sight', 'C:\\\\a b', [length]: 3 ],"],
    ...["    paths: [ '/bin', [length]: 1 ]", '  }', '} %o'],
    ...[`${lead('error')} spawn uv ENOENT {`, '  metadata: {', "    stack: 'Error: spawn uv ENOENT'", '  }', '}'],
    ...desktop(DEATH),
  ])
  expect(serverOf(path)).toMatchObject({ command: 'C:\\my tools\\uv.exe', args: ['--token', '***', 'C:\\a b'] })
  expect(signsOf(path)).toEqual(['error: spawn uv ENOENT', 'close: spawn uv ENOENT'])
  using reader = new SessionReader(path)
  expect(reader.bytesAt({ offset: 0, length: 9000 }).toString()).not.toContain('kept-out-of-sight')
})

test.for([
  ['its reason', TIMEOUT],
  ['its time, in a summary', 'Message from client: method="notifications/cancelled" params'],
])('a cancellation is known for a timeout by %s, unless the server has died', ([, cancel], { box }) => {
  const late = claudeLine(cancel, { time: BEGAN + 60_020 })
  expect(signsOf(write(box, [...desktop(START), late]))).toEqual([
    'client initialize',
    expect.stringMatching(/^timeout 0: /),
    'client notifications/cancelled',
  ])
  expect(signsOf(write(box, [...desktop([...START, ...DEATH]), late])).slice(1)).toEqual([
    'client notifications/cancelled',
    `close: ${DIED}`,
  ])
})

/** Every order in which the lines of two processes can be mixed, each keeping its own. */
function* mixes(first, second) {
  if (first.length === 0 || second.length === 0) return yield [...first, ...second]
  for (const rest of mixes(first.slice(1), second)) yield [first[0], ...rest]
  for (const rest of mixes(first, second.slice(1))) yield [second[0], ...rest]
}

test('two starts of a sound server give no finding and no fault, however their lines are mixed', async ({ box }) => {
  const ready = [WELCOME, sent(CALLS[1].request)]
  const roots = [came({ id: 0, method: 'roots/list' }), sent({ id: 0, result: { roots: [] } })]
  const whole = [[START[0]], [HELLO], ready, [sent(CALLS[2].request), roots[0]], [roots[1], came(CALLS[2].response)]]
  const killed = [[START[0]], [HELLO]]
  for (const mix of [...mixes(whole.slice(1), whole), ...mixes(killed.slice(1), whole)]) {
    const entries = [START[0], ...mix.flat()]
    if (entries.lastIndexOf(HELLO) > entries.lastIndexOf(WELCOME)) continue
    const { findings, verdict } = (await checkSession(write(box, desktop(entries)), [])).report
    expect({ entries, findings, failures: verdict.failures }).toEqual({ entries, findings: [], failures: [] })
  }
})

test.for([
  ['before the second begins', [...START, ...QUIT, ...START, WELCOME]],
  ['while the second is starting', [...START, ...START, ...QUIT, WELCOME]],
  ['with its last lines after the second has begun', [...START, ...QUIT.slice(0, 2), ...START, ...DEATH, WELCOME]],
  ['and its answer comes after the second’s', [...START, ...QUIT.slice(0, 2), ...START, WELCOME, WELCOME]],
])('a first start that the host gives up at once, %s, is not the server’s fault', async ([, entries], { box }) => {
  const { findings, verdict } = (await checkSession(write(box, desktop(entries)), [])).report
  expect([...findings, ...verdict.failures]).toEqual([])
})

test.for([
  ['a crash', [...desktop(START), "Error: no folder '/srv/tides'", ...desktop(DEATH)], /srv\/tides/],
  [
    'a crash among summaries',
    [...summaries('result'), 'TypeError: boom', ...desktop(DEATH)],
    /after the handshake.*boom/,
  ],
  ['a refused handshake among summaries', summaries('error(code=-32603)'), /refused initialize/],
  ['a timeout', [...desktop(START), claudeLine(TIMEOUT, { time: BEGAN + 60_020 })], /initialize.* 60\.0 s/],
  ['a refusal', [...desktop(START), claudeLine(DUMP, { level: 'error' })], /Claude Desktop refused.*"result"/],
])('%s in a log is a finding with its cause', async ([, lines, cause], { box }) => {
  const { findings, verdict } = (await checkSession(write(box, lines), [])).report
  expect(findings[0].message).toMatch(cause)
  expect(JSON.stringify([findings, verdict])).not.toContain('invalid_union')
})

test('one start that answers twice is still found', async ({ box }) => {
  const { findings } = (await checkSession(write(box, desktop([...START, WELCOME, WELCOME])), [])).report
  expect(findings.map(({ rule }) => rule)).toContain('repeated-id')
})

test('no excerpt of a sound log blames the server, however it was pasted', async ({ box }) => {
  const pastings = [
    (lines) => lines,
    (lines) => lines.map((line) => `    ${line}`),
    (lines) => ['It broke:', ...lines.map((line) => `> ${line}`)],
    (lines) => ['## Config', '```json', '{"a":1}', '```', '## Log', '```text', ...lines, '```', 'Thanks!'],
    (lines) => [lines[0].slice(1), ...lines.slice(1)],
    (lines) => lines.map((line) => line.slice(line.indexOf('['))),
  ]
  for (const [first] of claudeLines.entries())
    for (const paste of pastings) {
      const path = write(box, paste(claudeLines.slice(first)), 'pasted.txt')
      expect((await checkSession(path, [])).report.findings).toEqual([])
      expect(signsOf(path).join()).not.toMatch(/Thanks|"a"|Config/)
      if (first < claudeLines.length - 1) expect(signsOf(path).at(-1)).toBe('server 2')
    }
})

test('what is pasted above a start is not its stderr, but what is above a death is', ({ box }) => {
  expect(signsOf(write(box, ['Error: it broke', ...desktop(START)]))).toEqual(['client initialize'])
  expect(signsOf(write(box, ['Error: it broke', ...desktop(DEATH)]))[0]).toBe('stderr Error: it broke')
})

test('a bug report that also has a config is imported in the window, and shown on the command line', ({ box }) => {
  const path = write(box, ['# Bug', '```', '{"mcpServers":{}}', '```', '```', ...claudeLines, '```'], 'bug.md')
  expect(kindOfFile(path)).toBe('other')
  expect(signsOf(path).at(-1)).toBe('server 2')
})

test.for([
  ['English', 'Starting server orchard', 'Connection state', 'Starting', 'Running', 'Stopped', 'Error'],
  [
    'German',
    'Server orchard wird gestartet.',
    'Verbindungsstatus',
    'Wird gestartet',
    'Wird ausgeführt',
    'Beendet',
    'Fehler',
  ],
  ['Chinese', '正在启动服务器 orchard', '连接状态', '正在启动', '正在运行', '已停止', '错误'],
  ['an invented language', 'Ξεκινά ο orchard', 'Tila de la ligne ', 'Se lance', 'En pleine marche', 'Fini', 'Faute'],
])('VS Code’s log in %s', ([, start, label, starting, running, stopped, error], { box }) => {
  const state = (words) => `[info] ${label}: ${words}`
  const begun = [`[info] ${start}`, state(starting), '[info] Starting server from LocalProcess extension host']
  const died = ['[warning] [server stderr] no tides', state(`${error} Process exited with code 3`)]
  const path = write(
    box,
    editor(
      ...[...begun, state(starting), state(running), '[info] Discovered 2 tools', state(stopped)],
      ...[...begun, state(running), ...died],
      ...[...begun, state(`${error} spawn uv ENOENT`)],
    ),
  )
  const death = ['stderr no tides', 'exit 3', 'close: Process exited with code 3']
  expect(serverOf(path)).toMatchObject({ host: 'VS Code', name: 'orchard' })
  expect(signsOf(path)).toEqual([
    ...['connected: Discovered 2 tools', 'close', ...death],
    ...['error: spawn uv ENOENT', 'close: spawn uv ENOENT'],
  ])
  expect(signsOf(write(box, editor(...died)))).toEqual(death)
})

test('VS Code’s waiting is a timeout only if no answer comes', ({ box }) => {
  const waits = Array(3).fill('[info] Waiting for server to respond to `initialize` request...')
  expect(signsOf(write(box, editor(...waits)))).toEqual([expect.stringMatching(/^timeout null: Waiting/)])
  expect(signsOf(write(box, editor(waits[0], '[info] Connection state: Stopped')))).toEqual([
    expect.stringMatching(/^close: The server stopped/),
  ])
  expect(signsOf(write(box, editor(...waits, '[info] Discovered 1 tools')))).toEqual(['connected: Discovered 1 tools'])
})

test.for([
  ['hard: ', 'host.log', 'hard'],
  ['user-orchard: ', 'Cursor MCP.log', 'orchard'],
  ['', 'MCP user-orchard.log', 'orchard'],
  ['', 'mcp-server-user-orchard.log', 'orchard'],
])('Cursor’s log with the tag "%s" in %s', ([tag, file, name], { box }) => {
  const complaint = `Unexpected token 'r', "ready" is not valid JSON`
  const start = `[info] ${tag}Starting new stdio process with command: node orchard.js`
  const closed = [`[info] ${tag}Client closed for command`, `[error] ${tag}Error in MCP: Client closed`]
  const lines = editor(
    ...[start, `[error] ${tag}Client error for command ${complaint}`, `[error] ${tag}Error in MCP: ${complaint}`],
    ...[`[info] ${tag}Successfully connected to stdio server`, `[info] ${tag}Handling DeleteClient action`, ...closed],
    ...[start, `[error] ${tag}Oops: no tides\n    at main\n undefined`, ...closed],
    ...[start, `[warning] ${tag}Pending server creation failed: MCP error -32001: Request timed out`],
  )
  const path = write(box, lines, file)
  const timeout = 'MCP error -32001: Request timed out'
  expect(serverOf(path)).toMatchObject({ host: 'Cursor', name, command: 'node', args: ['orchard.js'] })
  expect(signsOf(path)).toEqual([
    ...[`server ${complaint}`, `error: Client error for command ${complaint}`],
    ...['connected: Successfully connected to stdio server', 'close'],
    ...['stderr Oops: no tides', 'stderr     at main', 'close: Client closed'],
    ...[`error: Pending server creation failed: ${timeout}`, `timeout null: ${timeout}`, `close: ${timeout}`],
  ])
})

test('a server’s stderr that sounds like Cursor is still stderr', ({ box }) => {
  const said = ['Connection failed: db down', 'Error connecting to the database: down', 'Error fetching tides: down']
  const lines = editor('[info] Handling CreateClient action', ...said.map((words) => `[error] ${words}`))
  expect(signsOf(write(box, lines))).toEqual(said.map((words) => `stderr ${words}`))
})

test('Cursor’s fallback to HTTP+SSE is no failure when it works', ({ box }) => {
  const lines = editor(
    '[info] [V2 FSM] connection:connect_start: conn=idle -> conn=connecting',
    '[warning] Error connecting to streamableHttp server, falling back to SSE: HTTP 404',
    '[info] Successfully connected to sse server',
  )
  expect(signsOf(write(box, lines)).at(-1)).toMatch(/^connected/)
})

const CODE = [
  ['debug', 'Starting connection with timeout of 30000ms'],
  ['error', 'Server stderr: {"level":"fatal"}\nno tides\n'],
  ['debug', 'Connection failed after 25ms, 25ms of it awake (CONNECTION_CLOSED): Connection closed'],
  ['debug', 'Starting connection with timeout of 30000ms'],
  ['debug', 'Successfully connected (transport: stdio) in 48ms'],
  ['error', 'Request timed out'],
  ['debug', "Tool 'count' failed after 0s: Request timed out"],
  ['debug', `Tool 'count' failed after 2s: MCP server "orchard" tool "count" timed out after 2s`],
  ['debug', 'Sending SIGINT to MCP server process'],
]
const records = CODE.map(([key, words]) => ({ [key]: words, timestamp: new Date(BEGAN), sessionId: 's', cwd: '/srv' }))
const debugLines = (spell) =>
  CODE.flatMap(([key, words]) => [
    `[${key.toUpperCase()}] ${spell(`MCP server "orchard"${key === 'debug' ? ':' : ''} ${words}`)}`,
    '[DEBUG] Hooks: none',
  ])

test.for([
  ['an array', [JSON.stringify(records, null, 2)]],
  ['an array on one line', [JSON.stringify(records)]],
  ['a piece of an array', [JSON.stringify(records, null, 2).slice(2, -12)]],
  ['JSON Lines', records.map((record) => JSON.stringify(record))],
  ['debug lines', debugLines((text) => text)],
  ['a debug file', debugLines(JSON.stringify).map((line) => `2026-05-04T09:00:00.000Z ${line}`)],
])('Claude Code’s log as %s', ([, lines], { box }) => {
  mkdirSync(box.path('mcp-logs-orchard'))
  const path = write(box, lines, 'mcp-logs-orchard/2026.jsonl')
  expect(serverOf(path)).toMatchObject({ host: 'Claude Code', name: 'orchard' })
  expect(signsOf(path).filter((sign) => !sign.startsWith('error: '))).toEqual([
    ...['stderr {"level":"fatal"}', 'stderr no tides', 'close: Connection closed', `connected: ${CODE[4][1]}`],
    ...['timeout null: MCP server "orchard" tool "count" timed out after 2s', 'close'],
  ])
})

const id = z.union([z.string(), z.number()])
const kind = (fields) => z.object({ jsonrpc: z.literal('2.0'), ...fields }).strict()
const OLDER_SCHEMA = z.union([
  kind({ id, method: z.string() }),
  kind({ method: z.string() }),
  kind({ id, result: z.object({}) }),
  kind({ id, error: z.object({ code: z.number(), message: z.string() }) }),
])

test.for([
  [{ level: 'info' }, 'has no "jsonrpc":"2.0"'],
  [{ jsonrpc: '2.0', id: 1, result: [] }, '"result" is array, and must be object'],
  [{ jsonrpc: '2.0', id: null, error: { code: 1, message: '' } }, '"id" is null'],
  [{ jsonrpc: '2.0', id: 1, result: {}, error: null }, 'must not have the member "error"'],
  [{ jsonrpc: '2.0', id: 1, error: { code: 1 } }, '"error.message" is missing'],
])('the official client’s refusal of %j is put in one line, in Zod 3 and 4', ([message, words], { box }) => {
  for (const schema of [JSONRPCMessageSchema, OLDER_SCHEMA]) {
    const dump = claudeLine(schema.safeParse(message).error.message, { level: 'error' })
    const signs = signsOf(write(box, [...desktop(START), dump, 'after'])).slice(1)
    const line = expect.stringContaining(words)
    expect(signs).toEqual([line, expect.stringMatching(/^refused null: [^\n[{]+$/), 'stderr after'])
  }
})

test('a refusal names a deep member, and a server’s refusal of arguments is not the host’s', () => {
  const dump = ListToolsResultSchema.safeParse({ tools: [{ name: 'a', inputSchema: { type: 'array' } }] }).error.message
  expect(refusalIn(`Invalid result for tools/list: ${dump}`)).toEqual({
    method: 'tools/list',
    message: 'in the answer to tools/list, "tools[0].inputSchema.type" must be "object".',
  })
  expect(refusalIn(`MCP error -32602: Invalid arguments for tool a: ${dump}`)).toBeUndefined()
})

test('every server of a shared log is a session, and none is left out in silence', async ({ box }) => {
  const shared = (name, entries) =>
    desktop(entries, { name }).map((line) => line.replace(/(\[.+?\]) (\[\w+\])/, '$2 $1'))
  const meadow = shared('meadow #2', [...START, ...DEATH])
  const path = write(
    box,
    shared('orchard', [...START, WELCOME])
      .flatMap((line, at) => [line, meadow[at]])
      .concat(meadow.slice(4)),
    'mcp.log',
  )
  expect(sessionsIn(path)).toEqual([`${path}#orchard`, `${path}#meadow #2`])
  expect(sessionsIn(path).map(signsOf)).toEqual([
    ['client initialize', 'server 0'],
    ['client initialize', expect.stringContaining('mcp-server-meadow #2.log')],
  ])
  expect((await checkSession(path, [])).unchecked.join()).toContain('mcp.log#meadow #2')
  expect(() => signsOf(`${path}#pond`)).toThrow('It has: orchard, meadow #2.')

  const [text, json] = await Promise.all([box.cli(['show', 'mcp.log']), box.cli(['show', 'mcp.log', '--json'])])
  expect(text.stdout).toMatch(/^orchard \(mcp.log#orchard\)\n2026-05-0\d \d\d:[^]+\n\nmeadow #2 \(/)
  expect(new Set(json.stdout.match(/"server":"[^"]+"/g)).size).toBe(2)
})

test('a log of summaries says once that it has no messages, and gives the command for a tap', async ({ box }) => {
  const calls = [1, 2, 3].flatMap((n) => [`client: method="tools/call" id=${n} params`, `server: id=${n} result`])
  const lines = desktop(
    calls.map((words) => `Message from ${words}`),
    { time: Date.now() },
  )
  const { stdout, stderr } = await box.cli(['show', write(box, lines)])
  expect(stdout).not.toContain('cut short')
  expect(stderr).toMatch(
    /^This log holds no messages.* wirescope tap-config .*claude_desktop_config.json'? --server orchard\n$/,
  )
})
