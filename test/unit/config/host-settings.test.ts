import { existsSync } from 'node:fs'
import { afterEach, expect, vi } from 'vitest'
import { exportConfig } from '@main/config/export'
import { importText } from '@main/config/import'
import { configsOnThisComputer } from '@main/config/import/places'
import { offers } from '@main/config/allow-list'
import { sdkClient } from '../../sdk-client'
import { CLI, fixture } from '../../support'
import { test } from '../box'
import { run, scripted } from '../client/scripted-server'

afterEach(() => vi.unstubAllEnvs())

function read(text, file) {
  const { servers, skipped } = importText(
    typeof text === 'string' ? text : JSON.stringify(text),
    file && `/project/${file}`,
  )
  return { ...servers[0]?.readings[0].server, warnings: servers[0]?.warnings, skipped }
}
const local = (more, root) => ({ mcpServers: { dock: { command: 'node', ...more } }, ...root })
const URL = 'https://mcp.example/mcp'
const remote = (more) => ({ mcpServers: { dock: { url: URL, ...more } } })
const codex = (lines) => `[mcp_servers.dock]\ncommand = "node"\n${lines}\n`

test.for([
  ['excludeTools', local({ excludeTools: ['drain'] }), ['tide', 'wind']],
  [
    'includeTools, less excludeTools',
    local({ includeTools: ['tide(city)', 'drain'], excludeTools: ['drain'] }),
    ['tide'],
  ],
  ['an empty includeTools', local({ includeTools: [] }), []],
  ['disabledTools as text', local({ disabledTools: 'drain, wind' }), ['tide']],
  [
    'null and empty filters',
    local({ includeTools: null, enabledTools: '', disabledTools: [] }),
    ['tide', 'wind', 'drain'],
  ],
  ['Codex’s two lists', codex('enabled_tools = ["tide", "drain"]\ndisabled_tools = ["drain"]'), ['tide']],
  ['Copilot’s tools', local({ tools: ['wind'] }), ['wind']],
  ['Copilot’s star', local({ tools: ['*'] }), ['tide', 'wind', 'drain']],
  ['Goose’s list', 'extensions:\n  dock: {type: stdio, cmd: node, available_tools: [tide]}', ['tide']],
  [
    'Goose’s empty list',
    'extensions:\n  dock: {type: stdio, cmd: node, available_tools: []}',
    ['tide', 'wind', 'drain'],
  ],
  ['Gemini’s list for the file', local({}, { tools: { exclude: ['dock__drain', 'other__tide', 'wind'] } }), ['tide']],
  [
    'opencode’s switches',
    { mcp: { dock: { command: ['node'] } }, tools: { 'dock_d*': false, dock_tide: true } },
    ['tide', 'wind'],
  ],
  ['a command line', 'gemini mcp add --exclude-tools drain,wind dock node', ['tide']],
  [
    'a tapped URL',
    local({ command: 'wirescope', args: ['tap', '--url', URL], excludeTools: ['drain'] }),
    ['tide', 'wind'],
  ],
])('%s decides what the gateway offers', ([, config, offered]) => {
  const server = read(config)
  expect(server.warnings).toEqual([])
  expect(['tide', 'wind', 'drain'].filter(offers(server, undefined))).toEqual(offered)
})

test('a filter that cannot be read skips its server', () => {
  expect(read(local({ excludeTools: { drain: true } })).skipped[0].reason).toContain('list of tool names')
})

test('a forbidden tool is not listed, found or run, even when the gateway’s own list names it', async ({ box }) => {
  const mcpServers = { sdk: { command: process.execPath, args: [fixture('sdk-server.mjs')], excludeTools: ['wait'] } }
  const gateway = { search: true, servers: { sdk: { tools: ['wait', 'regional'] } } }
  const host = await sdkClient(box, [CLI, 'gateway', '--config', box.write('settings.json', { mcpServers, gateway })])
  const found = JSON.stringify(await host.callTool({ name: 'search_tools', arguments: { query: 'wait regional' } }))
  expect([found.includes('sdk__regional'), found.includes('sdk__wait')]).toEqual([true, false])
  for (const call of [{ name: 'sdk__wait' }, { name: 'call_tool', arguments: { name: 'sdk__wait' } }])
    await expect(host.callTool(call)).rejects.toThrow('Unknown tool')
})

test.for([
  [codex('tool_timeout_sec = 1.5'), 'config.toml', 1.5, 60],
  [codex('tool_timeout_sec = 120\nstartup_timeout_ms = 20_000'), 'config.toml', 120, 20],
  [local({ timeout: 900 }), '.gemini/settings.json', 0.9, 60],
  [local({ timeout: 1800 }), 'cline_mcp_settings.json', 1800],
  [local({ timeout: 1800 }), '.roo/mcp.json', 1800],
  [local({ timeout: 600000 }), 'cline_mcp_settings.json', 600],
  [local({ timeout: '90' }), 'mcp.json', 90],
  [local({ timeout: 1e12 }), 'mcp.json', 86400],
  ['extensions:\n  dock: {type: stdio, cmd: node, timeout: 1200}', 'config.yaml', 1200],
])('a timeout is read in its host’s unit (%#)', ([config, file, timeoutSeconds, startupSeconds]) => {
  const server = read(config, file)
  expect([server.timeoutSeconds, server.startupSeconds, server.warnings]).toEqual([timeoutSeconds, startupSeconds, []])
})

test.for([
  [local({ timeout: 2000 }), 'taken for milliseconds'],
  [local({ timeout: 'soon' }), 'not a length of time'],
  [
    local({ autoApprove: ['tide'], trust: true, headers: { A: 'b' }, alwaysAllow: [] }),
    'Not used: "autoApprove", "trust", "headers".',
  ],
  [remote({ env: { A: 'b' }, oauth: { clientId: 'desk', tokenUrl: URL } }), 'Not used: "env", "oauth.tokenUrl".'],
  [remote({ oauth: false, requestOptions: { verifySsl: false } }), 'Not used: "oauth", "requestOptions.verifySsl".'],
  [remote({ oauth: { redirectUri: 'https://desk.example/back' } }), 'cannot listen at'],
  ['gemini mcp add --trust dock node', 'Not used: "--trust".'],
])('what is guessed or not used is named (%#)', ([config, words]) => {
  expect(read(config).warnings).toEqual([expect.stringContaining(words)])
})

test('null and empty values are absent', () => {
  for (const empty of [null, '', [], {}]) {
    const keys = ['args', 'env', 'envFile', 'cwd', 'url', 'type', 'headers', 'oauth', 'timeout', 'excludeTools']
    const blank = Object.fromEntries([...keys, 'headersHelper', 'bearerToken'].map((key) => [key, empty]))
    expect(read(local(blank))).toEqual(read(local()))
    expect(read(remote({ ...blank, command: empty, url: URL }))).toEqual(read(remote()))
  }
  expect(read(remote({ headers: { authorization: '' } }))).toEqual(read(remote()))
})

test.for([
  [
    remote({ auth: { CLIENT_ID: 'desk', CLIENT_SECRET: 's', scopes: ['a', 'b'] } }),
    { clientSecret: 's', scope: 'a b' },
  ],
  [
    remote({ oauth: { clientId: 'desk', redirectUri: 'http://localhost:7777/a' } }),
    { redirectUri: 'http://localhost:7777/a' },
  ],
  [remote({ oauthClientId: 'desk', oauth_resource: 'api://dock' }), { resource: 'api://dock' }],
  [
    `claude mcp add --transport http --client-id desk --client-secret --callback-port 8080 dock ${URL}`,
    { clientSecret: '${input:client-secret}', redirectUri: 'http://localhost:8080/callback' },
  ],
])('a registered client is imported (%#)', ([config, oauth]) => {
  const server = read(config)
  expect([server.url, server.oauth, server.warnings]).toEqual([URL, { clientId: 'desk', ...oauth }, []])
})

test('what a host can hold of these settings comes back from its config, and the rest is noted', () => {
  const limits = { includeTools: [], excludeTools: ['drain'], timeoutSeconds: 5, startupSeconds: 9 }
  const oauth = { clientId: 'desk', scope: 'a b', redirectUri: 'http://localhost:8080/callback' }
  const server = {
    name: 'dock',
    transport: 'http',
    url: URL,
    oauth,
    headersHelper: { command: 'keys', isAllowed: true },
    ...limits,
  }
  expect(read(exportConfig(server, 'Codex').text)).toMatchObject(limits)
  const { text, notes } = exportConfig(server, 'Claude Code')
  const back = read(text, '.mcp.json')
  expect([back.oauth, back.headersHelper]).toEqual([oauth, { command: 'keys' }])
  expect(notes).toEqual([expect.stringContaining('no tool filter')])
})

test('a headers helper runs only once it is allowed, and its token stays out of the session', async ({ box }) => {
  const { server, asked } = await scripted(box)
  const script = `require('fs').writeFileSync('ran', '')
    console.log(JSON.stringify({ authorization: 'Bearer made-for-' + process.env.CLAUDE_CODE_MCP_SERVER_NAME }))`
  const headersHelper = `"${process.execPath}" "${box.write('helper.cjs', script)}"`
  const given = read(remote({ url: server.url, headers: { Authorization: 'Bearer fixed' }, headersHelper }))
  const withHelper = (change) => ({
    ...given,
    workspaceFolder: box.dir,
    headersHelper: { ...given.headersHelper, ...change },
  })
  await expect(run(box, withHelper())).rejects.toThrow('has not been allowed')
  expect(existsSync(box.path('ran'))).toBe(false)

  const { lines } = await run(box, withHelper({ isAllowed: true }))
  expect(asked('initialize')[0].headers.authorization).toBe('Bearer made-for-dock')
  expect(JSON.stringify(lines)).not.toContain('made-for')
  await expect(run(box, withHelper({ isAllowed: true, command: 'echo no key >&2; exit 3' }))).rejects.toThrow(
    'code 3. no key',
  )
  await expect(run(box, withHelper({ isAllowed: true, command: 'echo token' }))).rejects.toThrow('one JSON object')
})

test('a file whose lines end in CR alone is read, and says so', () => {
  const { servers, warnings } = importText(codex('args = ["a"]').replaceAll('\n', '\r'), '/project/config.toml')
  expect(servers[0].readings[0].server.args).toEqual(['a'])
  expect(warnings).toEqual([expect.stringContaining('carriage return')])
})

test('configs are found where Devin keeps them, and where a variable has moved them', async ({ box }) => {
  const folders = {
    HOME: '.',
    XDG_CONFIG_HOME: 'config',
    CLAUDE_CONFIG_DIR: 'claude',
    GEMINI_CLI_HOME: 'gemini',
    CODEX_HOME: '.codex',
  }
  for (const [name, folder] of Object.entries(folders)) vi.stubEnv(name, box.path(folder))
  const files = [
    'claude/.claude.json',
    'config/devin/mcp_config.json',
    'gemini/.gemini/settings.json',
    '.codex/config.toml',
  ]
  const paths = files.map((file) => box.write(file, '{}'))
  expect((await configsOnThisComputer()).map(({ path }) => path)).toEqual(paths)
})
