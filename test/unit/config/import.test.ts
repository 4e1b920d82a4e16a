import { readdirSync, readFileSync } from 'node:fs'
import fc from 'fast-check'
import { expect } from 'vitest'
import { exportConfig } from '@main/config/export'
import { importFile, importText } from '@main/config/import'
import { CONFIG_HOSTS } from '@shared/import'
import { fixture } from '../../support'
import { mutated, SEEDED } from '../arbitraries'
import { test } from '../box'

const CASES = readdirSync(fixture('configs')).map((name) => {
  const file = readdirSync(fixture(`configs/${name}`)).find((other) => other !== 'expected.json')
  const path = fixture(`configs/${name}/${file}`)
  const text = readFileSync(path, 'utf8').replace('\ufeff', '').replaceAll('\r\n', '\n')
  return {
    name,
    file,
    path,
    text,
    expected: JSON.parse(readFileSync(fixture(`configs/${name}/expected.json`), 'utf8')),
  }
})

test.for(CASES)('$name imports as expected', async ({ path, expected }, { box }) => {
  const { code, stdout } = await box.cli(['import', path, '--dry-run', '--json'])
  const { error, servers } = JSON.parse(stdout)
  expect({ code, line: error?.line, servers }).toEqual({
    code: expected.error ? 2 : 0,
    line: expected.error?.line,
    servers: expected.servers,
  })
})

const SAVINGS = {
  'CRLF and a BOM': (text) => `\ufeff${text.replaceAll('\n', '\r\n')}`,
  'UTF-16': (text) => Buffer.from(`\ufeff${text}`, 'utf16le'),
  'big-endian UTF-16': (text) => Buffer.from(`\ufeff${text}`, 'utf16le').swap16(),
  'no last line feed': (text) => text.trimEnd(),
  'blank lines at the end': (text) => `${text}\n  \n\n`,
  'a comment and a trailing comma': (text, file) =>
    /\.jsonc?$/.test(file) ? text.replace(/(?<!,\s*)\s*\}\s*$/, ', // mine\n}') : text,
}

test.for(Object.keys(SAVINGS))('every case reads the same when saved with %s', async (saving, { box }) => {
  const read = async (file, content) => {
    const result = await importFile(box.write(file, content))
    return result.fault?.line ?? result.servers.map(({ readings }) => readings[0].server)
  }
  for (const { name, file, text } of CASES)
    expect(await read(file, SAVINGS[saving](text, file)), name).toEqual(await read(file, text))
})

test.for(['codex-stdio', 'goose-yaml', 'claude-desktop-basic'])(
  '%s reads the same with its code fence left on',
  async (wanted, { box }) => {
    const { file, text } = CASES.find(({ name }) => name === wanted)
    const read = async (content) =>
      (await importFile(box.write(file, content))).servers.map(({ readings }) => ({
        ...readings[0].server,
        source: undefined,
      }))
    expect(await read(`\`\`\`\n${text}\n\`\`\`\n`)).toEqual(await read(text))
  },
)

test('any small damage gives servers or a fault, never a crash', () => {
  const damaged = fc
    .constantFrom(...CASES)
    .chain(({ file, text }) => fc.tuple(fc.constant(file), mutated(fc.constant(text))))
  fc.assert(
    fc.property(damaged, ([file, text]) => {
      const result = importText(text, `/project/${file}`)
      expect(result.fault?.message ?? result.servers).toBeDefined()
    }),
    { ...SEEDED, numRuns: 2000 },
  )
})

test.for([
  ['a missing comma', '{"mcpServers": {\n"a": {"command": "x"}\n"b": {}}}', /line 3, column 1.*comma/i],
  ['a Windows path', '{"mcpServers": {"a": {"command": "C:\\Users\\me"}}}', /line 1.*backslash/i],
  ['deep nesting', `{"mcpServers":${'['.repeat(1e6)}`, /limit of 500 levels/],
  ['a binary file', Buffer.from([0x89, 0x50, 0, 0]), /binary file/],
  ['a huge file', Buffer.alloc(64 * 2 ** 20 + 1, ' '), /limit of 64 MiB/],
])('%s is refused with its cause, and nothing is saved', async ([, content, cause], { box }) => {
  expect(await box.cli(['import', box.write('mcp.json', content)])).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(cause),
  })
  expect(() => box.read('data/servers.json')).toThrow('ENOENT')
})

test('a path in which \\t or \\n became a control character draws a warning', () => {
  const { servers } = importText('{"mcpServers":{"a":{"command":"node","args":["C:\\tools\\new.js"]}}}')
  expect(servers[0].warnings.join()).toMatch(/tab|line feed/)
})

test('a line copied from a web page may have no-break spaces', () => {
  const { servers } = importText('claude mcp add docs -- npx -y docs'.replaceAll(' ', '\u00a0'))
  expect(servers[0].readings[0].server).toMatchObject({ name: 'docs', command: 'npx', args: ['-y', 'docs'] })
})

test.for(CONFIG_HOSTS)('a server copied as config for %s imports as the same server', (host) => {
  const server = { name: 'a "b"', transport: 'stdio', command: 'C:\\x y\\node', args: ['$1', '北'], env: { A: 'b' } }
  expect(importText(exportConfig(server, host).text).servers[0].readings[0].server).toMatchObject(server)
})

test.for([
  ['mcpServers:\n  a: {command: x}\n  a: {command: y}\n', '"a" is given again on line 3'],
  ['```json\n{"mcpServers": {"a": {"command": "x"}}}\n```\n```json\n{"mcpServers": ...}\n```\n', 'read at line 5'],
  ['{"mcpServers": {"a": {"command": "x", "disabled": 1}}}', 'Not used: "disabled"'],
])('what could not be read is named (%#)', ([text, words]) => {
  const { warnings, servers } = importText(text)
  expect([...warnings, ...servers[0].warnings].join()).toContain(words)
})
