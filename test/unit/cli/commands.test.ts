import { chmodSync, cpSync } from 'node:fs'
import { dirname, resolve } from 'node:path'
import { expect } from 'vitest'
import { REVISIONS } from '@shared/revisions'
import { CLI, fixture, freePort, isAlive, official, UNRULY, until } from '../../support'
import { onNode, test } from '../box'

const unruly = onNode(UNRULY)

test('numbers and key order cross in both directions as they were written', async ({ box }) => {
  const { stdout } = await box.cli(['call', 'exact_numbers', ...unruly])
  expect(stdout.replace(/\s/g, '')).toContain(
    '{"big":9007199254740993,"price":1.10,"huge":1e400,"b":1,"10":2,"city":"\\u5317\\u4eac"}',
  )
  const args = '{"b":9007199254740993,"1":1.10}'
  expect(JSON.parse((await box.cli(['call', 'echo_raw', '--args', args, ...unruly])).stdout).content[0].text).toContain(
    args,
  )
})

test('list reads every page, past a banner and a tool with no schema', async ({ box }) => {
  const listed = await box.cli(['list', '--json', ...unruly, '--tools', '30', '--page', '7', '--banner', '--bad-list'])
  expect(JSON.parse(listed.stdout).tools).toHaveLength(43)
  expect(listed).toMatchObject({ code: 0, stderr: '[not MCP] unruly server ready\n' })
})

test('show gives stray output back byte for byte', async ({ box }) => {
  await box.cli(['call', 'noise', '--record', 's.jsonl', ...unruly])
  const { bytes } = await box.cli(['show', 's.jsonl', '--raw', '--filter', 'is:malformed'])
  expect(bytes.toString('latin1')).toBe('Loading model... done\n\n\xb4\xed\xce\xf3\n{"jsonrpc":"2.0","id":\n')
  expect((await box.cli(['show', 's.jsonl', '--count', '--filter', 'tool:noise'])).stdout).toBe('1\n')
})

test.for([
  [['call', 'crash', ...unruly], 1, /KeyError.*exited with code 3/s],
  [['call', 'nothing', ...unruly], 1, /-32602.*Unknown tool/],
  [['call', 'hang', '--timeout', '3', ...unruly], 1, /no answer or progress for 3.0 s/],
  [['call', 'slow', '--args', '{"seconds":60}', '--max-time', '1.5', ...unruly], 1, /overall limit of 1.5 s/],
  [['call', 'blob', '--args', '{"megabytes":256}', ...unruly], 1, /the limit is 256 MiB/],
  [['list', ...onNode('-e', 'console.error("no key"); process.exit(7)')], 1, /exited with code 7.*no key/s],
  [['call', 'x', '--args', '{a', ...unruly], 2, /--args: .*not JSON/],
  [['list', '--', 'no-such-command'], 2, /"no-such-command" was not found.*Looked in: /s],
  [['list', '--cwd', 'nowhere', ...unruly], 2, /working folder .*nowhere does not exist/],
  [['list', '--server', 'nobody'], 2, /has no server "nobody"/],
  [['list'], 2, /Give a target/],
  [['lsit'], 2, /neither a file nor a command/],
])('a failure has its exit code and names its cause (%#)', async ([args, code, cause], { box }) => {
  expect(await box.cli(args)).toMatchObject({ code, stdout: '', stderr: expect.stringMatching(cause) })
})

test('a port that nothing listens on is no fault of a server', async ({ box }) => {
  expect(await box.cli(['list', '--url', `http://127.0.0.1:${await freePort()}/mcp`])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('refused the connection'),
  })
})

test.for(REVISIONS)('revision %s can be pinned, over stdio and HTTP', async (revision, { box }) => {
  const { url } = await box.serve([fixture('sdk-server.mjs'), '--http'])
  for (const target of [['--url', url], onNode(fixture('sdk-server.mjs'))]) {
    const words = ['call', 'wait', '--args', '{"ms":1}', '--protocol', revision, '--record', 's.jsonl', ...target]
    expect((await box.cli(words)).stdout).toContain('waited 1')
    expect(new Set(box.read('s.jsonl').match(/(?<=rotocolVersion":")[\d-]+/g))).toEqual(new Set([revision]))
  }
})

test('the revision of an old server is detected', async ({ box }) => {
  const target = onNode(fixture('echo-server.mjs'), box.write('tools.json', [{ name: 'old' }]), '2024-11-05')
  expect(await box.cli(['list', ...target])).toMatchObject({ code: 0, stdout: 'old\n', stderr: '' })
})

test('read, prompt and send reach a real server', async ({ box }) => {
  const target = onNode(official('everything'))
  const results = await Promise.all([
    box.cli(['read', 'demo://resource/dynamic/text/7', ...target]),
    box.cli(['prompt', 'args-prompt', '--args', '{"city":"Oslo"}', ...target]),
    box.cli(['send', '{"jsonrpc":"2.0","id":"mine","method":"ping"}', '--no-handshake', ...target]),
  ])
  expect(results.map(({ stdout }) => stdout)).toEqual(
    ['Resource 7', 'weather in Oslo', '"id":"mine"'].map((text) => expect.stringContaining(text)),
  )
})

test('arguments stay whole, and the login shell’s PATH finds the command and is passed on', async ({ box }) => {
  const script = `#!/bin/sh\nprintf '<%s>' "$@" "$PWD" "$OWN" "\${PATH%%:*}" >&2; echo >&2; exec "${process.execPath}" "${UNRULY}"`
  chmodSync(box.write('tools/launcher', script), 0o755)
  box.write('.profile', `export PATH="${box.path('tools')}:$PATH"`)
  const { stderr } = await box.cli(
    ['list', '--cwd', 'tools', '--env', 'OWN=a=b', '--', 'launcher', 'a b', '$HOME', ''],
    {
      env: { SHELL: '/bin/bash', PATH: '/usr/bin:/bin' },
    },
  )
  expect(stderr).toBe(`[stderr] <a b><$HOME><><${box.path('tools')}><a=b><${box.path('tools')}>\n`)
})

test.for(['SIGINT', 'SIGKILL'])('%s leaves no process of a stubborn server', async (signal, { box }) => {
  const started = box.start(['call', 'hang', ...unruly, '--stubborn'])
  const pids = (await until(() => /pids (\d+) (\d+)/.exec(started.stderr()))).slice(1).map(Number)
  expect(pids.map(isAlive)).toEqual([true, true])
  started.child.kill(signal)
  await until(() => !pids.some(isAlive))
})

test('a server is ended, and the command ends, when its watchdog cannot be started', async ({ box }) => {
  // A copy that lacks its package.json, as during an upgrade, cannot find the watchdog's script.
  cpSync(dirname(CLI), box.path('copy'), { recursive: true })
  const { code, stderr } = await box.spawn(process.execPath, [box.path('copy/cli.cjs'), 'list', ...unruly]).done
  expect(stderr).toMatch(
    /^[^\n]*was ended, because the process that would end it after a crash could not be started: [^\n]+\nFix: [^\n]+\n$/,
  )
  expect(code).toBe(2)
  expect(isAlive(Number(/"event":"spawn","pid":(\d+)/.exec(box.read(box.sessions()[0]))[1]))).toBe(false)
})

test('the example counts lines and reads the dependencies of four ecosystems', async ({ box }) => {
  box.write('p/a.py', '# TODO one\n\nx = 1  # FIXME\n')
  box.write('p/skipped/b.py', 'y = 2\n')
  box.write('p/package.json', '{"dependencies":{"left":"^1.0.0"}}')
  box.write('p/requirements.txt', 'flask==3.0.1  # web\n')
  box.write('p/pyproject.toml', '[project]\ndependencies = ["httpx>=0.27"]\n')
  box.write('p/go.mod', 'module m\n\nrequire (\n\texample.com/x v1.2.3\n)\n')
  const call = async (tool, args) =>
    JSON.parse(
      (await box.cli(['call', tool, '--args', JSON.stringify(args), ...onNode(CLI, 'example', 'repo-analyzer')]))
        .stdout,
    ).structuredContent
  expect(await call('analyze_codebase', { path: 'p', exclude: ['skipped'] })).toMatchObject({
    todos: 1,
    fixmes: 1,
    languages: { Python: { files: 1, lines: 3, blankLines: 1 } },
  })
  const found = JSON.stringify(await call('find_dependencies', { path: 'p' }))
  for (const words of [/left.*?\^1\.0\.0/, /flask.*?==3\.0\.1/, /httpx.*?>=0\.27/, /example\.com\/x.*?v1\.2\.3/])
    expect(found).toMatch(words)
})

test('with no display, npm start runs the journey in the terminal', async ({ box }) => {
  const { code, stdout } = await box.spawn(process.execPath, [resolve('scripts/start.mjs')], { env: { DISPLAY: '' } })
    .done
  expect(stdout).toMatch(/no display.*analyze_codebase.*1 same.*1 changed/s)
  expect(code).toBe(0)
})
