/** What one front used to get and another did not. */
import { readdirSync } from 'node:fs'
import { expect } from 'vitest'
import * as library from '@main/api'
import { linesOf, official, until } from '../../support'
import { onNode } from '../box'
import { recordTides, test, tides } from './tides'

const EVERYTHING = { command: process.execPath, args: [official('everything')] }
const onTides = (...broken) => onNode(...tides(...broken).args)

test('a tool that must be a task works in call, in the shell and in the library', async ({ box }) => {
  const name = 'simulate-research-query'
  const server = await library.connect(EVERYTHING)
  const [call, shell, { outcome, text }] = await Promise.all([
    box.cli(['call', name, '--args', '{"topic":"tides"}', ...onNode(...EVERYTHING.args)]),
    box.cli(['shell', ...onNode(...EVERYTHING.args)], { input: `call ${name} topic=tides\n` }),
    server.call(name, { topic: 'tides' }).finally(() => server.close()),
  ])
  expect([call.code, shell.code, outcome]).toEqual([0, 0, 'ok'])
  for (const said of [call.stdout, shell.stdout, text]) expect(said).toContain('Research Report: tides')
})

test('--root is offered beside a scenario’s answers', async ({ box }) => {
  box.write(
    'roots.wirescope.yaml',
    'wirescope: 1\nanswers: { sampling: Yes }\nsteps:\n  - call: get-roots-list\n    expect: [{ path: $.text, matches: harbour }]\n',
  )
  const { stdout } = await box.cli(['test', 'roots.wirescope.yaml', '--root', 'harbour', ...onNode(...EVERYTHING.args)])
  expect(stdout).toContain('PASS')
})

test('the timeout in Settings holds for the window’s replay, Learn and scenarios', async ({ box, workspace }) => {
  const server = { id: 'tides', ...tides('silence', 'tools/call'), startupSeconds: 60 }
  box.save(server)
  await workspace.changeSettings({ timeoutSeconds: 2 })
  const request = { path: await recordTides(box, 'baseline.jsonl', tides()), server, pace: 'at once' }
  const scenario = box.write('a.wirescope.yaml', 'wirescope: 1\nsteps:\n  - call: tide\n')
  const reasons = await Promise.all([
    workspace.replays.run(request).then(({ verdict }) => verdict.reason),
    workspace.replays.learn({ ...request, path: await recordTides(box, 'second.jsonl', tides()) }).catch(String),
    workspace.scenarios
      .run({ path: scenario, serverId: 'tides', breakpoints: [] })
      .then(({ verdict }) => verdict.reason),
  ])
  for (const reason of reasons) expect(reason).toMatch(/timed out.* 2(\.0+)? s/i)
})

test('a step that passes prints no token, in any report', async ({ box }) => {
  const token = `ghp_${'a1B2c3D4e5F6'.repeat(3)}`
  box.write('a.wirescope.yaml', `wirescope: 1\nsteps:\n  - read: tides://harbours?token=${token}\n`)
  const reports = ['--junit', 'r.xml', '--html', 'r.html']
  const { code, stdout } = await box.cli(['test', 'a.wirescope.yaml', ...reports, ...onTides()])
  expect([code, stdout]).toEqual([0, expect.stringContaining('tides://harbours')])
  expect(stdout + box.read('r.xml') + box.read('r.html')).not.toContain(token)
})

test('a list with no array fails its step, and gives no coverage', async ({ box }) => {
  box.write('a.wirescope.yaml', 'wirescope: 1\nsteps:\n  - list: tools\n')
  const { code, stdout } = await box.cli(['test', 'a.wirescope.yaml', ...onTides('empty', 'tools/list')])
  expect([code, stdout.split('\n')[0]]).toEqual([1, expect.stringContaining('has no "tools" array')])
  expect(stdout).toContain('Coverage: not known')
})

test('a list that breaks once, before the first step, is not forgotten', async ({ box }) => {
  box.write('a.wirescope.yaml', 'wirescope: 1\nsteps:\n  - list: tools\n')
  const { code, stdout } = await box.cli(['test', 'a.wirescope.yaml', ...onTides('error', 'tools/list', 'once')])
  expect([code, stdout.split('\n')[0]]).toEqual([1, expect.stringContaining('the tide table is broken')])
})

test('test runs the sessions of a folder that were saved as tests, and names the others', async ({ box }) => {
  box.write('tests/a.wirescope.yaml', 'wirescope: 1\nsteps:\n  - read: tides://harbours\n')
  const recorded = ['--record', 'tests/recording.jsonl', '--protocol', '2025-11-25']
  await box.cli(['prompt', 'plan', ...recorded, ...onTides()])
  await box.cli(['export', 'tests/recording.jsonl', 'tests/saved.jsonl', '--as-test'])

  const good = await box.cli(['test', 'tests', '--protocol', '2025-11-25', ...onTides()])
  expect([good.code, good.stdout]).toEqual([0, expect.stringContaining('2 of 2 tests passed')])
  expect(good.stderr).toContain('recording.jsonl was not run')
  const changed = await box.cli(['test', 'tests', '--protocol', '2025-11-25', ...onTides('error', 'prompts/get')])
  expect([changed.code, changed.stdout]).toEqual([1, expect.stringContaining('1 of 2 tests passed')])
})

test('an export that is interrupted exits with 130, and leaves no file', async ({ box }) => {
  const [header, line] = linesOf(await recordTides(box, 'small.jsonl', tides()))
  box.write('large.jsonl', `${header}\n${`${line}\n`.repeat(400_000)}`)
  const { child, done } = box.start(['export', 'large.jsonl', 'out.jsonl'])
  const written = () => readdirSync(box.dir).filter((name) => name.includes('out.jsonl'))
  await until(() => written().length > 0)
  child.kill('SIGINT')
  expect([(await done).code, written()]).toEqual([130, []])
})
