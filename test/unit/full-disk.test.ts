/** A limit on file size stands in for a nearly full disk: under both, a write takes only a part of its bytes. */
import { execFileSync } from 'node:child_process'
import { chmodSync, lstatSync, readdirSync, statSync, symlinkSync } from 'node:fs'
import { expect, vi } from 'vitest'
import { importFile } from '@main/config/import'
import { applyTap, planTap } from '@main/tap/config'
import { CLI, fixture, UNRULY } from '../support'
import { onNode, test } from './box'

/** The limit also sends a signal, which a full disk does not. */
const NO_SIGNAL = ['--import', 'data:text/javascript,process.on("SIGXFSZ",()=>{})']

const nearlyFull = (box, args) =>
  box.spawn('sh', ['-c', 'ulimit -f 8; exec "$@"', 'sh', process.execPath, ...NO_SIGNAL, CLI, ...args], { input: '' })
    .done

const configOf = (count) => ({
  mcpServers: Object.fromEntries(Array.from({ length: count }, (_, n) => [`s${count}-${n}`, { command: `c${n}` }])),
})

test('an import that does not fit says so, and leaves the saved servers whole', async ({ box }) => {
  await box.cli(['import', box.write('many.json', configOf(100))])
  const before = box.read('data/servers.json')
  const { code, stderr } = await nearlyFull(box, ['import', box.write('one.json', configOf(1))])
  expect(box.read('data/servers.json')).toBe(before)
  expect(code).toBe(2)
  expect(stderr).toMatch(/^Cannot write .*servers\.json: .*left as it was\.\n$/)
  expect(readdirSync(box.home)).toEqual(['servers.json'])
})

test('a recording that does not fit leaves the earlier one', async ({ box }) => {
  const record = (tool, args) => ['call', tool, '--args', args, '--record', 'qa/s.jsonl', ...onNode(UNRULY)]
  await box.cli(record('echo_raw', '{"n":1}'))
  const before = box.read('qa/s.jsonl')
  expect(await nearlyFull(box, record('blob', '{"megabytes":1}'))).toMatchObject({ code: 2 })
  expect(box.read('qa/s.jsonl')).toBe(before)
  await box.cli(record('echo_raw', '{"n":2}'))
  expect(box.read('qa/s.jsonl')).toContain('{"n":2}')
  expect(readdirSync(box.path('qa'))).toEqual(['s.jsonl', 's.jsonl.partial'])
})

test('a data folder that cannot be listed is not taken for an empty one', async ({ box }) => {
  box.write('data/sessions', 'a file')
  expect(await box.cli(['audit'])).toMatchObject({ code: 2, stderr: expect.stringMatching(/^Cannot read .*sessions/) })
})

test('a report that does not fit leaves the earlier one', async ({ box }) => {
  const lines = Array.from({ length: 50 }, (_, n) => `{"name":"tool ${n}"}`)
  const session = box.write(
    's.jsonl',
    `{"wirescope":1,"startedAt":"2026-01-01T00:00:00Z","server":{"name":"s"}}
{"t":1,"from":"client","msg":{"jsonrpc":"2.0","id":1,"method":"tools/list"}}
{"t":2,"from":"server","msg":{"jsonrpc":"2.0","id":1,"result":{"tools":[${lines}]}}}\n`,
  )
  box.write('report.sarif', 'earlier')
  expect((await nearlyFull(box, ['check', session, '--sarif', 'report.sarif'])).code).toBe(2)
  expect(box.read('report.sarif')).toBe('earlier')
})

test('a replaced file keeps its permissions and its link, and a report can go to stdout', async ({ box }) => {
  const session = fixture('inspector-export.json')
  chmodSync(box.write('real.xml', 'earlier'), 0o640)
  symlinkSync('real.xml', box.path('link.xml'))
  await box.cli(['check', session, '--junit', 'link.xml'])
  expect(lstatSync(box.path('link.xml')).isSymbolicLink()).toBe(true)
  expect(statSync(box.path('real.xml')).mode & 0o777).toBe(0o640)
  expect(box.read('real.xml')).toContain('<testsuites')
  const piped = ['-c', '"$@" | cat', 'sh', process.execPath, CLI, 'check', session, '--junit', '/dev/stdout']
  expect((await box.spawn('sh', piped, { input: '' }).done).stdout).toContain('<testsuites')
})

test.runIf(process.platform === 'linux')('a tap that does not fit leaves the host’s config whole', async ({ box }) => {
  vi.stubEnv('WIRESCOPE_HOME', box.home)
  const path = box.write('claude_desktop_config.json', { ...configOf(1), padding: 'x'.repeat(8000) })
  const { server } = (await importFile(path)).servers[0].readings[0]
  const { before } = await planTap(server)
  const limit = (bytes) => execFileSync('prlimit', ['--pid', String(process.pid), `--fsize=${bytes}:`])
  process.on('SIGXFSZ', () => {})
  // The backup fits, and the longer, tapped config does not.
  limit(before.length + 10)
  const said = await applyTap(server, before).catch(({ message }) => message)
  limit('unlimited')
  expect(box.read(path)).toBe(before)
  expect(said).toMatch(/^Cannot write .*claude_desktop_config\.json: .*left as it was\.$/)
})
