import { readdirSync, readFileSync, rmSync } from 'node:fs'
import { expect, vi } from 'vitest'
import { importFile } from '@main/config/import'
import { applyTap, planTap } from '@main/tap/config'
import { fixture } from '../../support'
import { test } from '../box'

const serversIn = async (path) => (await importFile(path)).servers.map(({ readings }) => readings[0].server)
const toggle = async (server) => applyTap(server, (await planTap(server)).before)
const targetOf = ({ name, command, args, env, url, headers }) => ({ name, command, args, env, url, headers })

test.for([
  'claude-desktop-basic',
  'claude-desktop-windows-bom-crlf',
  'claude-code-project-variables',
  'cline-settings',
  'codex-stdio',
  'continue-yaml',
  'cursor-variables',
  'goose-yaml',
  'vscode-inputs',
  'vscode-settings',
  'windsurf-server-url',
  'zed-nested-command',
])('%s: a tapped config imports as the real servers, and restores', async (name, { box }) => {
  vi.stubEnv('WIRESCOPE_HOME', box.home)
  const file = readdirSync(fixture(`configs/${name}`)).find((other) => other !== 'expected.json')
  const original = readFileSync(fixture(`configs/${name}/${file}`))
  const path = box.write(file, original)
  const servers = await serversIn(path)
  for (const server of servers) {
    expect(readFileSync(await toggle(server))).toEqual(original)
    expect(box.read(path)).toMatch(/"tap",?[\s-]+"--name"/)
    expect((await serversIn(path)).map(targetOf)).toEqual(servers.map(targetOf))
    await toggle(server)
    expect(readFileSync(path)).toEqual(original)
  }

  // With every server tapped and the file edited, no one backup is the answer.
  for (const server of servers) await toggle(server)
  const comment = `\n${/json/.test(file) ? '//' : '#'} mine\n`
  box.write(file, box.read(path) + comment)
  for (const server of servers) await toggle(server)
  expect(box.read(path)).toBe(original + comment)

  // Nor is there always a backup.
  for (const server of servers) await toggle(server)
  rmSync(box.path('data/backups'), { recursive: true })
  for (const server of servers) await toggle(server)
  expect(box.read(path)).not.toContain('"tap"')
  expect((await serversIn(path)).map(targetOf)).toEqual(servers.map(targetOf))
})

test('comments and layout survive a tap, and an argument added since survives the restore', async ({ box }) => {
  vi.stubEnv('WIRESCOPE_HOME', box.home)
  const text =
    '{"mcpServers": {\n\t"a": {\n\t\t"command": "node", // runtime\n\t\t"args": [\n\t\t\t"s.js" // script\n\t\t]\n\t}\n}}'
  const [server] = await serversIn(box.write('mcp.json', text))
  await toggle(server)
  expect(box.read('mcp.json')).toMatch(/", \/\/ runtime\n.*"--", "node",\n\t\t\t"s.js" \/\/ script/s)
  const { before } = await planTap(server)
  box.write('mcp.json', before.replace('"s.js"', '"s.js", "-v"'))
  await expect(applyTap(server, before)).rejects.toThrow('has changed since it was shown')
  await toggle(server)
  expect(box.read('mcp.json')).toBe(text.replace('"s.js"', '"s.js", "-v"'))
})

const AWKWARD = {
  'mcp.json': `{ "mcpServers": {
  "a": { "command": "node" /* no arguments */ },
  "b": {
    // far away
    "url": "https://example.com/mcp", // the address
    "headers": { "X-Team": "北京" }
  }
} }`,
  'config.toml': `model = 'x' # mine\r
[mcp_servers.a]\r
command = 'C:\\Tools\\a.exe' # no arguments\r
[mcp_servers.b]\r
url = "https://example.com/mcp" # the address\r
bearer_token_env_var = "TOKEN"\r
http_headers = { X-Team = "北京" }\r
[mcp_servers."c d"]\r
command = "node"\r
args = [\r
  "s.js", # script\r
]\r
`,
  'config.yaml': `extensions:
  a:
    cmd: node # runtime
    type: stdio
    args:
    - 007 # an agent
  b: # far away
    type: streamable_http
    uri: https://example.com/mcp
    headers:
      X-Team: 北京
  c: { cmd: node, type: stdio }
`,
}

test.for(Object.entries(AWKWARD))('%s is tapped and restored from the command line', async ([name, text], { box }) => {
  const path = box.write(name, text)
  const servers = await serversIn(path)
  expect((await box.cli(['tap-config', name, '--dry-run'])).stdout).toMatch(/^\+.*"tap"/m)
  expect(box.read(name)).toBe(text)
  expect(await box.cli(['tap-config', name])).toMatchObject({ code: 0 })
  expect(box.read(name).match(/"tap"/g)).toHaveLength(servers.length)
  expect((await serversIn(path)).map(targetOf)).toEqual(servers.map(targetOf))
  expect((await box.cli(['tap-config', name, '--server', 'a'])).stderr).toContain('a is tapped already')
  expect(await box.cli(['restore-config', name, '--server', 'z'])).toMatchObject({ code: 2 })
  expect(await box.cli(['restore-config', name])).toMatchObject({ code: 0 })
  expect(box.read(name)).toBe(text)
})

test('an address that was changed while tapped comes back with the comments, and Codex’s variables without a backup', async ({
  box,
}) => {
  vi.stubEnv('WIRESCOPE_HOME', box.home)
  const text =
    '[mcp_servers.h]\n# staging\nurl = "http://127.0.0.1:1/mcp" # ask first\nbearer_token_env_var = "TOK" # vault\nenv_http_headers = { "X-Org" = "ORG" }\n'
  const [server] = await serversIn(box.write('config.toml', text))
  await toggle(server)
  box.write('config.toml', box.read('config.toml').replace(':1/', ':2/'))
  await toggle(server)
  expect(box.read('config.toml')).toBe(text.replace(':1/', ':2/'))
  await toggle(server)
  rmSync(box.path('data/backups'), { recursive: true })
  await toggle(server)
  expect(box.read('config.toml')).toContain('bearer_token_env_var = "TOK"')
  expect(box.read('config.toml')).not.toContain('${env:')
})

test.for([
  ['config.toml', '# mine\r[mcp_servers.a]\rcommand = "node"\r'],
  ['config.yaml', '# mine\rmcpServers:\r  a:\r    command: node\r'],
])(
  '%s with lines that end in a carriage return alone is left as it is, with the cause',
  async ([name, text], { box }) => {
    box.write(name, text)
    const { code, stderr } = await box.cli(['tap-config', name])
    expect(code).toBe(1)
    expect(stderr).toMatch(/^a was left as it is\. .*Save it with LF or CRLF line ends\.\n$/)
    expect(box.read(name)).toBe(text)
  },
)
