/** Each thing that writes is run with its Nth write failing, for every N. */
import { cpSync, existsSync, readdirSync, readFileSync, rmSync, statSync, symlinkSync } from 'node:fs'
import { resolve } from 'node:path'
import { build } from 'vite'
import { beforeAll, expect } from 'vitest'
import { MACHINE, oauthWorld } from '../oauth-world'
import { CLI, fixture, nodeServer } from '../support'
import { onNode, test } from './box'

const ACTIONS = resolve('out/test/window-actions.cjs')
const SERVER = onNode(fixture('older-server.mjs'))
const CONFIG = { mcpServers: { a: { command: 'a', env: { API_KEY: 'key-of-a-1234' } } } }
const line = (from, msg) => JSON.stringify({ t: 1, from, msg: { jsonrpc: '2.0', id: 1, ...msg } })
const SESSION = [
  '{"wirescope":1,"startedAt":"2026-01-01T00:00:00Z","server":{"name":"s","transport":"stdio"}}',
  line('client', { method: 'tools/call', params: { name: 'who', arguments: {} } }),
  line('server', { result: { content: [{ type: 'text', text: 'another' }] } }),
  '',
].join('\n')
const POST = { t: 0, event: 'http-request', http: 1, method: 'POST', url: 'http://127.0.0.1/mcp', headers: [] }
const OVER_HTTP = SESSION.replace('\n', `\n${JSON.stringify(POST)}\n`).replaceAll('"msg"', '"http":1,"msg"')
const FILES = {
  'mcp.json': CONFIG,
  's.jsonl': SESSION,
  'http.jsonl': OVER_HTTP,
  'a.wirescope.yaml': 'steps: [{ call: who }]',
  'old.txt': 'earlier',
  'old.jsonl': 'earlier',
  'old.json': 'earlier',
  'old.har': 'earlier',
}

beforeAll(async () => {
  const alias = {
    '@shared': resolve('shared'),
    '@main': resolve('main'),
    'jsonc-parser': 'jsonc-parser/lib/esm/main.js',
  }
  const output = { format: 'cjs', entryFileNames: '[name].cjs', chunkFileNames: '[name]-[hash].cjs' }
  await build({
    configFile: false,
    logLevel: 'error',
    resolve: { alias },
    ssr: { noExternal: true, external: ['@napi-rs/keyring'] },
    build: { ssr: 'test/fixtures/window-actions.ts', outDir: 'out/test', rolldownOptions: { output } },
  })
})

/** The sessions that a run adds to the data folder are appended to, and so may be cut short. */
const filesIn = (folder) =>
  Object.fromEntries(
    readdirSync(folder, { recursive: true })
      .filter((name) => statSync(`${folder}/${name}`).isFile() && !/^data\/(?:sessions|seen)\//.test(name))
      .map((name) => [
        name,
        readFileSync(`${folder}/${name}`, 'utf8').replace(
          /[\da-f]{8}-[\da-f-]{27}|[\da-f]{6}\.jsonl|\d+(?:\.\d+)?/g,
          '0',
        ),
      ]),
  )

test.for([
  ['import', CLI, 'import', 'mcp.json', '--secrets', 'file'],
  ['tap-config', CLI, 'tap-config', 'mcp.json'],
  ['export', CLI, 'export', 's.jsonl', 'old.jsonl', '--as-test'],
  ['export as HAR @survey', CLI, 'export', 'http.jsonl', 'old.har'],
  ['test @survey', CLI, 'test', 'a.wirescope.yaml', '--junit', 'old.txt', '--html', 'new.html', ...SERVER],
  ['export --otlp @survey', CLI, 'export', 's.jsonl', '--otlp', 'old.json'],
  [
    'check @survey',
    CLI,
    'check',
    's.jsonl',
    '--mute',
    'result-shape',
    '--mute',
    'structured-content-unchecked',
    '--sarif',
    'old.txt',
    '--junit',
    'new.xml',
  ],
  ['replay --update', CLI, 'replay', 's.jsonl', '--update', '--junit', 'old.txt', ...SERVER],
  ['call --record @survey', CLI, 'call', 'who', '--record', 'recorded.jsonl', ...SERVER],
  ...['servers', 'settings', 'session', 'scenario'].map((name) => [`the window, for ${name}`, ACTIONS, name]),
])(
  '%s: each file is the old or the new one, and only a whole success exits with 0',
  { timeout: 180_000 },
  async ([, ...args], { box }) => {
    box.save(nodeServer('saved', 'saved.js'))
    for (const [name, text] of Object.entries(FILES)) box.write(name, text)
    const old = filesIn(box.dir)
    cpSync(box.dir, `${box.dir}-start`, { recursive: true })
    box.cleanups.push(() => rmSync(`${box.dir}-start`, { recursive: true }))
    const run = async (env) => {
      for (const name of readdirSync(box.dir)) rmSync(box.path(name), { recursive: true })
      cpSync(`${box.dir}-start`, box.dir, { recursive: true })
      const { code, stderr } = await box.spawn(process.execPath, ['-r', fixture('failing-disk.cjs'), ...args], {
        env,
        input: '',
      }).done
      return { code, stderr, files: filesIn(box.dir) }
    }
    const whole = await run({ FAIL_AT: '1000' })
    expect(whole, whole.stderr).toMatchObject({ code: 0 })
    expect(whole.files).not.toEqual(old)
    for (let at = 1; ; at++) {
      const { code, stderr, files } = await run({ FAIL_AT: String(at) })
      if (stderr.includes('Nothing failed.')) return expect(at).toBeGreaterThan(1)
      expect(stderr, `write ${at}`).not.toMatch(/\n\s+at /)
      if (code === 0) expect(files, `write ${at}`).toEqual(whole.files)
      else expect(stderr, `write ${at}`).toContain('the disk is full')
      // A recording is appended to. The secrets are written twice: the choice of a file, and then the values.
      const { 'recorded.jsonl': _recorded, 'data/secrets.json': secrets = '{}', ...others } = files
      expect(JSON.parse(secrets)).toBeTypeOf('object')
      for (const [name, text] of Object.entries(others))
        expect([old[name], whole.files[name]], `${name}, write ${at}`).toContain(text)
      expect(Object.keys(old).filter((name) => !(name in files))).toEqual([])
    }
  },
)

test('login exits with 0 only if its token was kept @survey', { timeout: 180_000 }, async ({ box }) => {
  const { url, caFile, tokenRequests } = await oauthWorld(box)
  const client = ['--client-credentials', '--client-id', MACHINE.client_id, '--client-secret', MACHINE.client_secret]
  const target = ['--url', url, '--ca', caFile, ...client]
  const codes = new Set()
  for (let at = 1, isPastAll = false; !isPastAll; at++) {
    rmSync(box.home, { recursive: true, force: true })
    const words = ['-r', fixture('failing-disk.cjs'), CLI, 'login', '--secrets', 'file', ...target]
    const { code, stderr } = await box.spawn(process.execPath, words, { env: { FAIL_AT: String(at) }, input: '' }).done
    isPastAll = stderr.includes('Nothing failed.')
    codes.add(code)
    expect(stderr, `write ${at}`).not.toMatch(/\n\s+at /)
    if (code !== 0) expect(stderr, `write ${at}`).toContain('the disk is full')
    else {
      const before = tokenRequests.length
      expect([(await box.cli(['list', ...target])).code, tokenRequests.length], `write ${at}`).toEqual([0, before])
    }
  }
  expect(codes).toEqual(new Set([2, 0]))
})

test('with a data folder that cannot be written, what stores nothing works, and the rest says why not', async ({
  box,
}) => {
  // Root may write anywhere, but not below a link that leads nowhere.
  symlinkSync(box.path('no/such'), box.home)
  box.env.TMPDIR = box.dir
  box.write('s.jsonl', SESSION.replace('another', 'older'))
  box.write('a.wirescope.yaml', 'steps: [{ call: who }]')
  for (const args of [['call', 'who'], ['check'], ['replay', 's.jsonl'], ['test', 'a.wirescope.yaml']]) {
    const { code, stderr } = await box.cli([...args, ...SERVER])
    expect([code, stderr], args[0]).toEqual([0, expect.stringContaining('cannot be written, so this session is in')])
  }
  const { code, stderr } = await box.cli(['import', box.write('mcp.json', CONFIG)])
  expect([code, stderr]).toEqual([2, expect.stringMatching(/^Cannot write .*servers\.json: [^\n]*\n$/)])
  expect(existsSync(box.path('no'))).toBe(false)
})

test('a session with lines missing does not pass its check', async ({ box }) => {
  for (const rest of ['{"t":2,"event":"gap","lines":9}\n', '{"t":2,"from":"ser'])
    expect(await box.cli(['check', box.write('s.jsonl', SESSION + rest)])).toMatchObject({
      code: 1,
      stdout: expect.stringContaining('Not checked: '),
    })
})
