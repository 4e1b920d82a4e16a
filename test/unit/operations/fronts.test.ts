/** Each operation goes through every front that offers it, on a good and on a broken server, and they must agree. */
import { readFileSync } from 'node:fs'
import { expect } from 'vitest'
import * as library from '@main/api'
import { serveChecks } from '@main/app/handlers/checks'
import { dispatch } from '@main/app/ipc'
import { headlineOf, presentVerdict } from '@shared/verdict'
import { linesOf, until } from '../../support'
import { recordTides, SCENARIO, test, tides } from './tides'

const SERVERS = { good: tides(), broken: tides('error', 'tools/list') }
const TARGET = { server: 'tides' }
const FLAGS = ['--server', 'tides']

async function setUp(box, kind) {
  box.save(SERVERS[kind])
  return {
    server: { id: 'tides', ...SERVERS[kind] },
    session: await recordTides(box, 'baseline.jsonl', tides()),
    other: await recordTides(box, 'other.jsonl', SERVERS[kind]),
    scenario: box.write('tides.wirescope.yaml', SCENARIO),
  }
}

function pageCall(workspace, name, ...args) {
  serveChecks(workspace)
  return dispatch(name, args)
}

async function windowCheck(workspace) {
  await workspace.connections.open('tides')
  const { state, lists } = workspace.connections.live.get('tides')
  await until(() => lists.size === 4)
  await workspace.connections.close('tides')
  await workspace.viewer.ask('traffic.show', ['view', [state.session], 'is:error'])
  return until(async () => {
    const { total } = await workspace.viewer.ask('traffic.rows', ['view', 0, 1])
    const report = await workspace.viewer.ask('checks.report', [state.session])
    return (total > 0 || report?.verdict.status === 'passed') && report
  })
}

/** For each operation that judges: the command's words, the library's call, and the window's. */
const JUDGING = {
  check: () => ({
    words: ['check', ...FLAGS],
    library: () => library.check(TARGET),
    window: windowCheck,
  }),
  probes: () => ({
    words: ['check', '--probe', 'arguments', '--tool', 'tide', ...FLAGS],
    library: () => library.check(TARGET, { probes: ['arguments'], tools: ['tide'] }),
  }),
  generate: () => ({
    words: ['test', '--generate', 'tide', '--runs', '5', '--seed', '1', ...FLAGS],
    library: () => library.generate(TARGET, ['tide'], { runs: 5, seed: 1 }),
    window: (workspace) => pageCall(workspace, 'generate.run', 'tides', { tools: ['tide'], runs: 5, seed: 1 }),
  }),
  replay: ({ session, server }) => ({
    words: ['replay', session, ...FLAGS],
    library: () => library.replay(session, TARGET),
    window: (workspace) => workspace.replays.run({ path: session, server, pace: 'at once' }),
  }),
  diff: ({ session, other }) => ({
    words: ['diff', session, other],
    library: () => library.diff(session, other),
    window: (workspace) => workspace.replays.compare(session, other),
  }),
  test: ({ scenario }) => ({
    words: ['test', scenario, ...FLAGS],
    library: () => library.runScenario(scenario, TARGET),
    window: (workspace) => workspace.scenarios.run({ path: scenario, serverId: 'tides', breakpoints: [] }),
  }),
}

const CASES = Object.keys(JUDGING).flatMap((name) => Object.keys(SERVERS).map((kind) => [name, kind]))

test.for(CASES)('%s gives one verdict on a %s server', async ([name, kind], { box, workspace }) => {
  const fronts = JUDGING[name](await setUp(box, kind))
  const { verdict } = await fronts.library()
  const { passed, exitCode } = presentVerdict(verdict)
  expect(passed).toBe(kind === 'good')
  if (!passed) expect(verdict.reason).toContain('the tide table is broken')

  const same = { status: verdict.status, ...(verdict.reason && { reason: verdict.reason }) }
  const [text, json] = await Promise.all([box.cli(fronts.words), box.cli([...fronts.words, '--json'])])
  expect([text.code, json.code]).toEqual([exitCode, exitCode])
  expect(JSON.parse(json.stdout)).toMatchObject({ passed, verdict: same })
  if (!passed) expect(text.stdout.split('\n')[0]).toBe(headlineOf(verdict))
  if (fronts.window) expect((await fronts.window(workspace)).verdict).toMatchObject(same)
})

test.for(['good', 'dying'])('learn and update end alike on a %s server', async (kind, { box, workspace }) => {
  const server = { id: 'tides', ...(kind === 'good' ? tides() : tides('exit', 'tools/call')) }
  box.save(server)
  const session = await recordTides(box, 'baseline.jsonl', tides())
  const recorded = readFileSync(session, 'utf8')
  const request = { path: session, server, pace: 'at once' }
  const ending = (promise) =>
    promise.then(
      (result) => result?.verdict?.reason ?? 'fine',
      ({ message }) => message,
    )
  const command = async (flag) => {
    const { code, stderr } = await box.cli(['replay', session, flag, ...FLAGS])
    return code === 0 ? 'fine' : stderr.trim().split('\n').at(-1)
  }

  const learned = [
    await ending(library.learn(session, TARGET)),
    await ending(workspace.replays.learn(request)),
    await command('--learn'),
  ]
  const updated = [
    await ending(library.update(session, TARGET)),
    await ending(workspace.replays.run(request).then(() => workspace.sessions.accept(session))),
    await command('--update'),
  ]
  for (const [first, ...others] of [learned, updated]) {
    expect(first).toMatch(kind === 'good' ? /^fine$/ : /exited with code 3/)
    expect(others).toEqual([first, first])
  }
  expect(readFileSync(session, 'utf8')).toBe(recorded)
})

test.for([
  ['copy.jsonl', 'session'],
  ['spans.jsonl', 'otlp'],
  ['copy.wirescope.yaml', 'scenario'],
])('every front exports the same %s', async ([name, format], { box, workspace }) => {
  const session = await recordTides(box, 'baseline.jsonl', tides())
  const [byLibrary, byWindow, byCommand] = ['library', 'window', 'command'].map(
    (front) => box.write(`${front}/keep`, '') && box.path(front, name),
  )
  await library.exportSession(session, byLibrary, format === 'otlp' ? { format } : {})
  await workspace.sessions.export({ path: session, format, redactTokens: true, redactPaths: [] }, byWindow)
  const { code } = await box.cli(['export', session, ...(format === 'otlp' ? ['--otlp'] : []), byCommand])
  expect(code).toBe(0)
  expect(box.read(byLibrary)).toContain('tide')
  expect([box.read(byWindow), box.read(byCommand)]).toEqual([box.read(byLibrary), box.read(byLibrary)])
})

test.for(['whole', 'torn'])('the audit and the mock of a %s session agree', async (kind, { box, workspace }) => {
  const whole = await recordTides(box, 'baseline.jsonl', tides())
  const session = box.write('data/sessions/one.jsonl', box.read(whole).slice(0, kind === 'torn' ? -15 : undefined))

  const { passed, entries, problems } = await library.audit()
  expect([passed, entries.length]).toEqual([kind === 'whole', 1])
  const command = await box.cli(['audit', '--json'])
  expect([command.code, JSON.parse(command.stdout).tool, command.stderr.trim()]).toEqual([
    passed ? 0 : 1,
    'tide',
    problems.join('\n'),
  ])
  expect(await workspace.viewer.ask('readAudit', [''])).toMatchObject({ entries, problems })

  const mocked = await library.mock(session)
  await mocked.close()
  expect(mocked.warnings.length).toBe(kind === 'whole' ? 0 : 1)
  await workspace.mocks.start(session, 0, false)
  expect(workspace.mocks.list[0].warning).toBe(mocked.warnings[0])
  const { stderr } = await box.cli(['mock', session])
  expect(stderr.trim()).toBe(mocked.warnings.map((warning) => `Warning: ${session}: ${warning}`).join())
})

test('sessions, servers and "last" are the same for a command and a program', async ({ box }) => {
  box.save(tides(), { ...tides(), name: 'spare' })
  expect((await box.cli(['show', 'last'])).stderr).toContain('none has been recorded')
  await box.cli(['list', ...FLAGS])
  await box.cli(['call', 'tide', 'harbour=1', ...FLAGS])
  const json = async (...words) => JSON.parse((await box.cli([...words, '--json'])).stdout)

  const paths = (await library.sessions()).map(({ path }) => path)
  expect((await json('sessions')).map(({ path }) => path)).toEqual(paths)
  expect(linesOf(paths[0]).join()).toContain('"arguments":{"harbour":"1"}')
  expect((await library.openSession('last')).path).toBe(paths[0])
  const rows = (await box.cli(['show', 'last', '--json'])).stdout
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line))
  const call = rows.find(({ method }) => method === 'tools/call')
  expect(call).toMatchObject({ name: 'tide', outcome: 'ok', ms: expect.any(Number), spans: [] })
  const { countTokens } = await import('gpt-tokenizer/encoding/o200k_base')
  expect(call.tokens).toBe(countTokens((await library.openSession('last')).calls[0].raw))
  expect(JSON.parse((await box.cli(['list', 'tools', 'tide', ...FLAGS])).stdout).outputSchema.required).toEqual(['cm'])

  expect(await json('servers')).toEqual(await library.servers())
  expect((await box.cli(['servers', 'remove', 'spare'])).code).toBe(0)
  expect((await library.servers()).map(({ name }) => name)).toEqual(['tides'])
  expect((await box.cli(['servers', 'remove', 'spare'])).code).toBe(2)
})

test.for([
  ['replay', (options) => library.replay('a.jsonl', TARGET, options)],
  ['learn', (options) => library.learn('a.jsonl', TARGET, options)],
  ['update', (options) => library.update('a.jsonl', TARGET, options)],
  ['diff', (options) => library.diff('a.jsonl', 'b.jsonl', options)],
  ['test', (options) => library.test('tests', TARGET, options)],
  ['check', (options) => library.check('a.jsonl', options)],
  ['generate', (options) => library.generate(TARGET, ['tide'], options)],
  ['audit', (options) => library.audit('a.jsonl', options)],
  ['exportSession', (options) => library.exportSession('a.jsonl', 'b.jsonl', options)],
  ['mock', (options) => library.mock('a.jsonl', options)],
  ['openSession', (options) => library.openSession('a.jsonl', options)],
  ['connect', (options) => library.connect(TARGET, options)],
])('%s refuses an option that it does not have', async ([, run]) => {
  await expect(run({ stirct: true })).rejects.toThrow('There is no option "stirct"')
})
