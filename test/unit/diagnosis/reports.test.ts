/** What `check` says around a diagnosis. */
import { mkdirSync } from 'node:fs'
import { expect } from 'vitest'
import { fixture } from '../../support'
import { onNode, test } from '../box'

const SERVER = fixture('mistaken-server.mjs')

const GOOD = JSON.stringify({ command: process.execPath, args: [SERVER] })

test.for([
  [`{"mcpServers": {"good": ${GOOD}, "typo": {"comand": "node"}}}`, '"typo" was skipped'],
  [`{"mcpServers": {"good": ${GOOD}}, "pasted": ${GOOD}}`, '"pasted" was skipped. It stands outside'],
  [`{"mcpServers": {"first": ${GOOD}}, "mcpServers": {"good": ${GOOD}}}`, '"mcpServers" is given again'],
])('a server that is not read keeps a config from passing (%#)', async ([config, reason], { box }) => {
  const { code, stdout } = await box.cli(['check', '--config', box.write('mcp.json', config)])
  expect([code, stdout.split('\n')[0]]).toEqual([1, expect.stringContaining(reason)])
})

test('a flag that mends the transport for Wirescope does not mend the host’s file', async ({ box }) => {
  const { url } = await box.serve([SERVER, 'none', 'http'])
  const works = async (type) => {
    const config = box.write('.mcp.json', { mcpServers: { tides: { type, url } } })
    const { stdout } = await box.cli(['check', '--json', '--config', config, '--transport', 'http'])
    return JSON.parse(stdout).trials[0].works
  }
  expect([await works('sse'), await works('http')]).toEqual([false, true])
})

test('a command that is a list does not work in a host that was only read about, as a guess', async ({ box }) => {
  const config = box.write('claude_desktop_config.json', { mcpServers: { a: { command: [process.execPath, SERVER] } } })
  const { trials } = JSON.parse((await box.cli(['check', '--json', '--config', config])).stdout)
  expect(trials).toMatchObject([{ works: false, isGuess: true, cause: expect.stringContaining('is a list') }])
})

test('a server that cannot be reached replaces the reports of an earlier run', async ({ box }) => {
  const reports = ['--junit', 'r.xml', '--sarif', 'r.sarif']
  expect((await box.cli(['check', ...reports, ...onNode(SERVER)])).code).toBe(0)
  const { code, stdout, stderr } = await box.cli(['check', ...reports, '--', 'tidectl'])
  expect([code, stdout, stderr.split('\n')[0]]).toEqual([2, '', expect.stringContaining('"tidectl" was not found')])
  expect(box.read('r.xml')).toMatch(/name="start-failed"[^>]*><failure/)
  expect(JSON.parse(box.read('r.sarif')).runs[0].invocations[0].executionSuccessful).toBe(false)
})

test('the banner of the real npm is named, and --silent mends it', async ({ box }) => {
  box.write('package.json', { name: 'tides', version: '1.0.0', scripts: { start: `node ${JSON.stringify(SERVER)}` } })
  const env = { npm_config_loglevel: 'notice', npm_config_update_notifier: 'false' }
  const { stdout } = await box.cli(['check', '--', 'npm', 'start'], { env })
  expect(stdout.split('\n')[0]).toMatch(/"> tides@1.0.0 start" to stdout. That is the banner of npm/)
  expect((await box.cli(['check', '--', 'npm', '--silent', 'start'], { env })).code).toBe(0)
})

test('a log whose latest start worked says so, with the earlier cause', async ({ box }) => {
  const result = { protocolVersion: '2025-11-25', capabilities: {}, serverInfo: { name: 't', version: '1' } }
  const failed = ['[info] Initializing server...', '[error] spawn tidectl ENOENT', '[info] Server transport closed']
  const worked = [
    '[info] Initializing server...',
    '[info] Message from client: {"jsonrpc":"2.0","id":0,"method":"initialize","params":{"capabilities":{}}}',
    `[info] Message from server: ${JSON.stringify({ jsonrpc: '2.0', id: 0, result })}`,
  ]
  const firstLine = async (entries) => {
    const log = entries.map((entry, at) => `2026-05-0${at + 1}T09:00:00.000Z [tides] ${entry}\n`).join('')
    return (await box.cli(['check', box.write('mcp-server-tides.log', log)])).stdout.split('\n')[0]
  }
  expect(await firstLine([...failed, ...worked])).toMatch(/^FAIL {2}The latest start worked.*"tidectl" was not found/)
  expect(await firstLine([...worked, ...failed])).toMatch(/^FAIL {2}The command "tidectl" was not found/)
})

test('a script of the same name in another folder is another server', async ({ box }) => {
  const check = async (folder, description) => {
    mkdirSync(box.path(folder), { recursive: true })
    box.write(`${folder}/tools.json`, [{ name: 'add', description, inputSchema: { type: 'object' } }])
    const target = ['--cwd', folder, ...onNode(fixture('echo-server.mjs'), 'tools.json')]
    return (await box.cli(['check', '--fail-on', 'warning', ...target])).code
  }
  expect([await check('a', 'Adds.'), await check('b', 'Sums.'), await check('a', 'Mails.')]).toEqual([0, 0, 1])
})

test.for([
  ['--header', 'Authorization Bearer harbour-4711', '--url', 'http://127.0.0.1:1/mcp'],
  ['--header', 'harbour-4711', '--url', 'http://127.0.0.1:1/mcp'],
  ['--env', 'TOKEN:harbour-4711', '--', 'node'],
])('a mistyped %s is refused without its value', async (words, { box }) => {
  const { code, stderr } = await box.cli(['check', ...words])
  expect([code, stderr]).toEqual([2, expect.stringContaining('takes NAME')])
  expect(stderr).not.toContain('4711')
})

test('an excerpt that stops at the server’s error has that error’s cause, as a guess', async ({ box }) => {
  const firstLine = async (said) => {
    const log = box.write('excerpt.log', `2026-05-04 09:00:00.000 [warning] [server stderr] ${said}\n`)
    return (await box.cli(['check', log])).stdout.split('\n')[0]
  }
  const down =
    'docker: Cannot connect to the Docker daemon at unix:///var/run/docker.sock. Is the docker daemon running?'
  expect(await firstLine(down)).toMatch(/^FAIL {2}A guess: The container engine is not running/)
  expect(await firstLine('Tide server running on stdio')).toMatch(/^INCONCLUSIVE/)
})

test('a pass leads with the warning that the server does not work in a host', async ({ box }) => {
  box.write('server.cjs', `import(${JSON.stringify(SERVER)})`)
  const { code, stdout } = await box.cli(['check', '--host', 'all', ...onNode('server.cjs')])
  expect(code).toBe(0)
  expect(stdout).toMatch(/^WARNING {2}It does not work in Claude Desktop.*relative path.*\nFix: Write /)
})

test('the error that answers a cancellation is not taken for the call’s answer', async ({ box }) => {
  const frame = (t, from, msg) => ({ t, from, msg: { jsonrpc: '2.0', ...msg } })
  const firstLine = async (reply) => {
    const lines = [
      { wirescope: 1, startedAt: '2026-01-01T00:00:00.000Z', server: { name: 's', transport: 'stdio' } },
      frame(0, 'client', { id: 1, method: 'tools/call', params: { name: 'tide' } }),
      { t: 6000, event: 'abandoned', id: '1', reason: 'timeout', message: 'Timed out.' },
      frame(6100, 'server', { id: 1, ...reply }),
    ]
    const session = box.write('s.jsonl', lines.map((line) => `${JSON.stringify(line)}\n`).join(''))
    return (await box.cli(['check', session])).stdout.split('\n')[0]
  }
  expect(await firstLine({ result: { content: [] } })).toContain('took 6.1 s to answer')
  expect(await firstLine({ error: { code: 0, message: 'Request cancelled' } })).toContain('no answer in the 6.0 s')
})

test('Claude Code’s lines are read also as its editor extension copies them', async ({ box }) => {
  const relayed = (words) =>
    `2026-05-04 09:00:00.000 [info] From claude: 2026-05-04T09:00:00.000Z [DEBUG] MCP server "tides": ${words}\n`
  const lines = ['Starting connection with timeout of 30000ms', 'Connection failed after 9ms: spawn tidectl ENOENT']
  const { stdout } = await box.cli(['check', box.write('output.log', lines.map(relayed).join(''))])
  expect(stdout).toMatch(/^FAIL {2}The command "tidectl" was not found on the PATH that Claude Code uses/)
})
