import { readdirSync, readFileSync } from 'node:fs'
import { expect, vi } from 'vitest'
import { importFile } from '@main/config/import'
import { applyTap, planTap } from '@main/tap/host-config'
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
  'cursor-variables',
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
    expect(box.read(path)).toContain('"tap", "--name"')
    expect((await serversIn(path)).map(targetOf)).toEqual(servers.map(targetOf))
    await toggle(server)
    expect(readFileSync(path)).toEqual(original)
  }

  // With every server tapped and the file edited, no backup is the answer.
  for (const server of servers) await toggle(server)
  box.write(path.slice(box.dir.length), `${box.read(path)}\n// mine\n`)
  for (const server of servers) await toggle(server)
  expect(box.read(path)).toMatch(/\/\/ mine\n$/)
  expect(box.read(path)).not.toContain('"tap"')
  expect(await serversIn(path)).toEqual(servers)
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
