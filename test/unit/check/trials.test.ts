/** The survey holds the predictions for Claude Code, Codex and Gemini CLI against the real hosts. */
import { chmodSync } from 'node:fs'
import { createServer } from 'node:http'
import { delimiter, resolve } from 'node:path'
import { expect } from 'vitest'
import { fixture } from '../../support'
import { onNode, test } from '../box'

const PICKY = fixture('picky-server.mjs')
const DESKTOP = 'claude_desktop_config.json'
const entryOf = (...ways) => ({ command: process.execPath, args: [PICKY, ...ways] })
const configOf = (entry) => JSON.stringify({ mcpServers: { harbour: entry } }, null, 2)

async function check(box, args, env) {
  const { code, stdout, stderr } = await box.cli(['check', '--json', ...args], { env })
  expect(stdout, stderr).not.toBe('')
  const result = JSON.parse(stdout)
  const failing = result.trials.filter(({ works }) => !works).map(({ host }) => host)
  return { code, ...result, failing: failing.join(' '), trial: result.trials[0] }
}

function script(box, name, body) {
  chmodSync(box.write(name, `#!/bin/sh\n${body}\n`), 0o755)
  return { PATH: `${box.path('tools')}${delimiter}${process.env.PATH}` }
}

/** A server on HTTP. `quirk` sees each message first, and says whether it has dealt with it. */
async function serve(box, quirk) {
  const server = createServer(async (request, response) => {
    if (request.method !== 'POST') return response.writeHead(405).end()
    const message = JSON.parse(Buffer.concat(await request.toArray()).toString())
    const { id, method, params } = message
    const serverInfo = { name: 'harbour', version: '1' }
    const greeting = { protocolVersion: params?.protocolVersion, capabilities: { tools: {} }, serverInfo }
    const result = { initialize: greeting, 'tools/list': { tools: [] }, ping: {} }[method]
    if (quirk(message, response)) return
    if (!result) return response.writeHead(id === undefined ? 202 : 400).end()
    response.writeHead(200, { 'Content-Type': 'application/json' }).end(JSON.stringify({ jsonrpc: '2.0', id, result }))
  })
  return `http://127.0.0.1:${await box.listen(server)}/mcp`
}

test('a sound server that can run only once at a time works in every host, and "last" is the check’s own session', async ({
  box,
}) => {
  const result = await check(box, ['--host', 'all', ...onNode(PICKY, `lock=${box.path('lock')}`)])
  expect(result).toMatchObject({ code: 0, findings: [], failing: '' })
  expect(result.trials.map(({ host }) => host).join(' ')).toBe(
    'claude-desktop claude-code codex gemini-cli cursor vscode',
  )
  expect(box.read(result.trial.session)).toMatch(/"kind":"trial".*"cwd":"\/".*"id":0.*"claude-ai"/s)

  const { stdout } = await box.cli(['check', '--host', 'codex', 'openai', 'last'])
  expect(stdout).toContain(result.session)
  expect(stdout).toMatch(/A session gets no trial/)
})

test('hosts that fail for one cause share one finding, which leads each report', async ({ box }) => {
  const reports = ['--junit', 'r.xml', '--sarif', 'r.sarif']
  const hosts = ['--host', 'claude-desktop', 'gemini-cli', 'vscode', 'openai']
  const { code, stdout } = await box.cli(['check', ...reports, ...hosts, ...onNode(PICKY, 'deaf-to-zero')])
  expect(code).toBe(1)
  expect(stdout).toMatch(/^FAIL {2}It does not work in Claude Desktop and Gemini CLI\. .*the id 0\.\nFix: /)
  expect(stdout).toMatch(/^VS Code: works.*\nOpenAI API: .*no trial/m)
  expect(box.read('r.xml')).toMatch(/name="host-handshake"[^>]*><failure message="It does not work/)
  expect(JSON.parse(box.read('r.sarif')).runs[0].results).toMatchObject([{ ruleId: 'host-handshake', level: 'error' }])
})

test.for([
  ['newest-only', 'claude-desktop claude-code', 'claude-desktop', /opens with initialize.*Serve initialize too/],
  ['revision=1.0', 'gemini-cli vscode', 'gemini-cli', /revision "1.0", which the host does not accept/],
  ['no-version', 'cursor vscode', 'cursor', /result\.serverInfo\.version is missing/],
  ['no-elicitation', 'gemini-cli vscode', 'vscode', /capabilities that the host declares/],
  ['undeclared', 'claude-code codex', 'claude-code', /does not declare that it has tools/],
  ['broken-prompts', 'claude-code gemini-cli', 'gemini-cli', /fails prompts\/list, and the host then drops its tools/],
  ['null-prompts', 'claude-code gemini-cli', 'gemini-cli', /result\.prompts is missing or not of the type array/],
  ['two-pages=empty', 'claude-code gemini-cli', 'gemini-cli', /only the first page of tools\/list, which is empty/],
  ['blank-lines', 'claude-code gemini-cli', 'gemini-cli', /wrote: an empty line/],
  ['answers-twice', 'claude-code gemini-cli', 'gemini-cli', /answer each request once/],
  ['cursor=', 'codex gemini-cli', 'codex', /the same nextCursor twice/],
  ['tool-has={"annotations":{"readOnlyHint":"true"}}', 'codex vscode', 'codex', /annotations\.readOnlyHint/],
  ['tool-has={"outputSchema":{"type":"array"}}', 'codex gemini-cli', 'gemini-cli', /outputSchema of tide is not/],
  ['tool=tide.get', 'claude-desktop', 'claude-desktop', /refuses all the tools because of tide\.get/],
])('a server that is %s fails where the host minds', async ([way, hosts, failing, cause], { box }) => {
  const result = await check(box, ['--host', ...hosts.split(' '), ...onNode(PICKY, way)])
  expect(result).toMatchObject({ code: 1, failing })
  const { cause: said, fix } = result.trials.find(({ works }) => !works)
  expect(`${said} ${fix}`).toMatch(cause)
  expect(result.findings.filter(({ host, severity }) => host && severity === 'error')).toHaveLength(1)
})

test('a server that offers no tools without a secret of the shell fails where that is withheld', async ({ box }) => {
  const { trial } = await check(box, ['--host', 'gemini-cli', ...onNode(PICKY, 'tools-need=TIDE_KEY')], {
    TIDE_KEY: 'k',
  })
  expect(trial).toMatchObject({ works: false, fix: 'Set TIDE_KEY in the entry’s "env".' })
})

test('tools on a page that the host does not read are a warning', async ({ box }) => {
  const result = await check(box, ['--host', 'gemini-cli', ...onNode(PICKY, 'two-pages')])
  expect(result).toMatchObject({ code: 0, trial: { works: true, tools: 1, obstacles: [{ name: 'unread-pages' }] } })
})

test('a server that needs the revision’s header fails in the host that sends none', async ({ box }) => {
  const lacksHeader = ({ method }, { req }) => method !== 'initialize' && !req.headers['mcp-protocol-version']
  const url = await serve(box, (message, response) => lacksHeader(message, response) && response.writeHead(400).end())
  const result = await check(box, ['--host', 'gemini-cli', 'vscode', '--url', url])
  expect(result).toMatchObject({ failing: 'gemini-cli', trial: { obstacles: [{ name: 'revision-header' }] } })
})

test('an answer that comes with HTTP 202 fails in a host that reads no body then', async ({ box }) => {
  const answer = (id) => JSON.stringify({ jsonrpc: '2.0', id, result: { tools: [] } })
  const url = await serve(
    box,
    ({ id, method }, response) =>
      method === 'tools/list' && response.writeHead(202, { 'Content-Type': 'application/json' }).end(answer(id)),
  )
  const { trial } = await check(box, ['--host', 'codex', '--url', url])
  expect(trial).toMatchObject({ works: false, obstacles: [{ name: 'answer-in-202' }] })
})

test('a server that the project’s settings switch off, or whose entry is nested, is named so', async ({ box }) => {
  box.write('off/.claude/settings.local.json', { disabledMcpjsonServers: ['harbour'] })
  const [off, nested] = await Promise.all([
    check(box, ['--config', box.write('off/.mcp.json', configOf(entryOf()))]),
    check(box, ['--config', box.write('nested/.mcp.json', configOf({ transport: entryOf() }))]),
  ])
  expect(off.trial).toMatchObject({ works: false, cause: expect.stringContaining('disabledMcpjsonServers') })
  expect(nested.trial).toMatchObject({ works: false, cause: expect.stringContaining('inside "transport"') })
})

test('a trial that gets no tools is named so when the server declares none', async ({ box }) => {
  const { trial } = await check(box, ['--host', 'codex', ...onNode(PICKY, 'undeclared', 'tools-need=TIDE_KEY')])
  expect(trial).toMatchObject({ works: true, proviso: expect.stringContaining('"tools" capability') })
})

test('a refused ping is a warning, and the tools still arrive', async ({ box }) => {
  const result = await check(box, ['--host', 'gemini-cli', ...onNode(PICKY, 'no-ping')])
  expect(result).toMatchObject({ code: 0, failing: '', findings: [{ rule: 'host-ping', severity: 'warning' }] })
})

test('a wait that is shorter than the host’s shows nothing, and neither does a server that starts only once', async ({
  box,
}) => {
  const url = await serve(box, ({ params }) => params?.clientInfo?.name === 'cursor-vscode')
  const [silent, stale] = await Promise.all([
    check(box, ['--host', 'cursor', '--timeout', '2', '--url', url]),
    check(box, ['--host', 'codex', ...onNode(PICKY, `stale-lock=${box.path('lock')}`)]),
  ])
  for (const result of [silent, stale])
    expect(result).toMatchObject({
      code: 1,
      verdict: { status: 'inconclusive' },
      trial: { works: false, outcome: 'unknown' },
    })
  expect(silent.trial.cause).toMatch(/No answer came in 2.*and the host waits/)
  expect(stale.trial.cause).toMatch(/worked once, and now fails/)
})

test('a server that fails under Wirescope has one finding, and one that cannot be started still has its trials', async ({
  box,
}) => {
  const dead = await check(box, ['--host', 'codex', 'cursor', ...onNode(PICKY, 'needs-file')])
  expect(dead).toMatchObject({ code: 1, failing: 'codex cursor' })
  expect(dead.findings.filter(({ host }) => host)).toEqual([])
  expect(await check(box, ['--host', 'codex', '--', 'no-such-tidectl'])).toMatchObject({ code: 2, failing: 'codex' })
})

test('each thing that only a shell gives is named, with the change to make', async ({ box }) => {
  box.write('tides.db', '')
  script(box, 'tools/helper', 'true')
  const env = { ...script(box, 'tools/tidectl', `exec "${process.execPath}" "${PICKY}" "$@"`), TIDE_REGION: 'north' }
  box.write(
    DESKTOP,
    configOf({ command: 'tidectl', args: ['needs-variable=TIDE_REGION', 'needs-file', 'needs-program=helper'] }),
  )
  const { trial, code } = await check(box, ['--config', DESKTOP], env)
  expect(code).toBe(1)
  expect(Object.fromEntries(trial.obstacles.map(({ name, cause, fix }) => [name, `${cause} ${fix}`]))).toEqual({
    path: expect.stringContaining(`"command": "${box.path('tools/tidectl')}"`),
    folder: expect.stringContaining(`needs the working folder ${box.dir}`),
    'inner-path': expect.stringContaining(`"PATH": "${box.path('tools')}${delimiter}`),
    environment: expect.stringContaining('Set TIDE_REGION in'),
  })
})

test('a relative path fails in the host that is named, and is only a warning for a typed command under "all"', async ({
  box,
}) => {
  box.write('server.mjs', `import ${JSON.stringify(PICKY)}`)
  const named = await check(box, ['--host', 'claude-desktop', ...onNode('server.mjs')])
  expect(named).toMatchObject({ code: 1, trial: { fix: `Write "${box.path('server.mjs')}" for "server.mjs".` } })
  const all = await check(box, ['--host', 'all', ...onNode('server.mjs')])
  expect(all).toMatchObject({ code: 0, failing: 'claude-desktop', findings: [{ severity: 'warning' }] })
})

test('a trial that nobody asked for fails neither on a guess nor on the limits of tools', async ({ box }) => {
  const env = script(box, 'tools/tidectl', `exec "${process.execPath}" "${PICKY}" "$@"`)
  box.write(DESKTOP, configOf({ command: 'tidectl', args: ['tool=tide.get'] }))
  const result = await check(box, ['--config', DESKTOP, '--server', 'harbour'], env)
  expect(result).toMatchObject({ code: 0, failing: 'claude-desktop' })
  expect(result.findings.map(({ rule }) => rule)).toEqual(['host-list-refused', 'host-start'])
})

test.for([
  [
    DESKTOP,
    `\ufeff${configOf(entryOf())
      .replace('{\n', '{\n// tides\n')
      .replace(/\n {2}}\n}$/, ',\n}}')}`,
    /comment on line 2.*comma on line 9.*byte order mark/s,
  ],
  [
    DESKTOP,
    Buffer.from(`\ufeff${configOf({ command: `${process.execPath} ${PICKY}` })}`, 'utf16le'),
    /UTF-16.*takes all of "command"/s,
  ],
  ['.mcp.json', configOf({ type: 'local', command: [process.execPath, PICKY] }), /type "local".*is a list/s],
  ['.vscode/mcp.json', configOf(entryOf()), /has no "servers"/],
])('import and check say what the host refuses in %s: %#', async ([name, text, cause], { box }) => {
  box.write(name, text)
  expect((await box.cli(['import', name])).stderr).toMatch(cause)
  const { code, trial, verdict } = await check(box, ['--server', 'harbour'])
  expect({ code, works: trial.works }).toEqual({ code: 1, works: false })
  expect(verdict.failures.join()).toMatch(cause)
  expect(trial.facts).toContainEqual(expect.objectContaining({ topic: 'config file', use: 'judged' }))
})

test('a variable reaches the server as the host leaves it', async ({ box }) => {
  const entry = entryOf('needs-path=${env:HOME}')
  const [claude, cursor] = await Promise.all(
    ['.mcp.json', 'app/.cursor/mcp.json'].map((name) => check(box, ['--config', box.write(name, configOf(entry))])),
  )
  expect(claude).toMatchObject({ code: 1, failing: 'claude-code' })
  expect(claude.trial.fix).toContain('Write ${HOME}.')
  expect(cursor).toMatchObject({ code: 0, failing: '', findings: [] })
})

test('a key that only another host reads gives the server nothing', async ({ box }) => {
  box.write('.gemini/settings.json', configOf({ ...entryOf('needs-variable=TIDE_KEY'), env_vars: ['TIDE_KEY'] }))
  const { trial } = await check(box, ['--config', '.gemini/settings.json'], { TIDE_KEY: 'k' })
  expect(trial).toMatchObject({ works: false, fix: expect.stringContaining('Set TIDE_KEY') })
})

test('over HTTP a refused notification and the older transport each fail the hosts that mind', async ({ box }) => {
  const url = await serve(box, ({ id }, response) => id === undefined && response.writeHead(400).end())
  const refusing = await check(box, ['--host', 'gemini-cli', 'vscode', '--url', url])
  expect(refusing).toMatchObject({ failing: 'gemini-cli', trial: { cause: expect.stringContaining('HTTP 400') } })
  const older = await check(box, ['--host', 'codex', 'cursor', '--url', (await box.everything('sse')).url])
  expect(older).toMatchObject({ failing: 'codex', trial: { cause: expect.stringContaining('HTTP+SSE') } })
})

test('a config with no --server has every server checked, by the command line and by the library', async ({ box }) => {
  const mcpServers = {
    sound: entryOf(),
    deaf: entryOf('revision=1.0'),
    off: { command: 'no-such-tidectl', disabled: true },
  }
  const config = box.write(DESKTOP, { mcpServers })
  const { code, stdout } = await box.cli(['check', '--config', DESKTOP, '--junit', 'r.xml', '--sarif', 'r.sarif'])
  expect(code).toBe(1)
  expect(stdout).toMatch(/^FAIL {2}deaf: It does not work in Claude Desktop/)
  expect(stdout).toMatch(
    /^PASS {2}sound: .*works in Claude Desktop\.\nFAIL {2}deaf: .*\nSKIP {2}off: .*\nFAIL {2}1 of 2 servers passed\.\n$/m,
  )
  expect(box.read('r.xml').match(/(?<=<testsuite name=")\w+/g)).toEqual(['sound', 'deaf', 'off'])
  expect(JSON.parse(box.read('r.sarif')).runs[0].results[0].message.text).toMatch(/^deaf: /)

  const library = resolve('out/main/api.cjs')
  const program = `require(process.argv[1]).check({ config: process.argv[2] }).then((all) => console.log(JSON.stringify(all)))`
  const printed = await box.spawn(process.execPath, ['-e', program, library, config]).done
  expect(JSON.parse(printed.stdout)).toMatchObject({
    passed: false,
    disabled: ['off'],
    servers: [
      { server: 'sound', passed: true },
      { server: 'deaf', trials: [{ works: false }] },
    ],
  })
})
