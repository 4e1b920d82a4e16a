import { appendFileSync, copyFileSync, readdirSync } from 'node:fs'
import { expect, vi } from 'vitest'
import { connect } from '@main/api/connect'
import { SessionIndex } from '@main/session/session-index'
import { fixture } from '../../support'
import { onNode, test } from '../box'

const NOISY = fixture('noisy-server.mjs')
const NOISE = /Request\.method|route\.js/

function inProcess(box, script = NOISY) {
  vi.stubEnv('WIRESCOPE_HOME', box.home)
  const target = { command: process.execPath, args: [script], cwd: box.dir }
  /** Connects to the server with these settings, and says what happened. */
  return async (settings = {}) => {
    box.write('noisy.json', settings)
    const server = await connect(target)
    const { text } = await server.call('id')
    await server.close()
    const session = box.read(server.session)
    return { text, session, path: server.session, isProbed: session.includes('"method":"server/discover"') }
  }
}

test.for([
  [{ noise: 'python' }, 241],
  [{ noise: 'rich' }, 25],
  [{ noise: 'trace' }, 9],
  [{ noise: 'python', isLate: true }, 241],
])('the noise of %j is one row, and every other line has its own', async ([settings, count], { box }) => {
  using index = await new SessionIndex((await inProcess(box)(settings)).path).readAll()
  const rows = Array.from({ length: index.rows.length }, (_, row) => row)
  const stderr = rows.filter((row) => index.rows.get(row).kind === 'stderr')
  const shown = stderr.filter((row) => !index.folds.isFolded(row))
  expect(shown.map((row) => index.folds.rowsOf(row).length)).toEqual([...Array(12).fill(1), count, 1])
  expect(index.folds.count).toBe(stderr.length - shown.length)
})

test('a command and show print one line for the noise, and that line says how to read it', async ({ box }) => {
  const { stderr } = await box.cli(['list', ...onNode(NOISY)])
  const shown = await box.cli(['show', 'last'])
  for (const output of [stderr, shown.stdout]) {
    expect(output).not.toMatch(NOISE)
    expect(output).toContain('lines about the server/discover probe')
    expect(output.match(/start-up line|Processing/g)).toHaveLength(13)
  }
  const command = /To read them: wirescope (.*)/.exec(stderr)[1].split(' ')
  expect((await box.cli(command)).stdout.match(/Request\.method/g)).toHaveLength(120)
})

test('complaints that do not name the probe are shown, with a guess', async ({ box }) => {
  box.write('noisy.json', { noise: 'unnamed' })
  const { stderr } = await box.cli(['list', ...onNode(NOISY)])
  expect(stderr.match(/breaks rule/g)).toHaveLength(20)
  expect(stderr).toContain('probe, which may have caused them')
  box.write('noisy.json', { noise: 'none' })
  expect((await box.cli(['list', '--protocol', 'auto', ...onNode(NOISY)])).stderr).not.toContain('probe')
})

test('a crash just after the noise is in the excerpt, with the start-up lines', async ({ box }) => {
  const { message } = await inProcess(box)({ crashesOn: 'initialize' }).catch((error) => error)
  expect(message).toMatch(
    /start-up line 11\n… 241 lines about the server\/discover probe.*\nTraceback[^]*the real cause/,
  )
})

test.for(['server/discover', 'initialize', 'tools/list'])(
  'a stack trace that names the probe is not hidden if the server dies at %s',
  async (crashesOn, { box }) => {
    box.write('noisy.json', { noise: 'trace', crashesOn })
    const { stderr } = await box.cli(['list', ...onNode(NOISY)])
    expect(stderr.match(/^\[stderr\].*route\.js/gm)).toHaveLength(8)
    expect(stderr).toContain('the real cause')
    expect(stderr.includes('probe, and was started again')).toBe(crashesOn === 'server/discover')
  },
)

test('a noisy server is probed once, the session says why, and its calls keep their ids', async ({ box }) => {
  const run = inProcess(box)
  const first = await run()
  const second = await run()
  expect([first.isProbed, second.isProbed, second.text]).toEqual([true, false, first.text])
  expect(second.session).toContain('No server/discover is sent')
  expect((await box.cli(['list', ...onNode(NOISY)])).stderr).not.toContain('probe')
  expect((await box.cli(['replay', second.path, ...onNode(NOISY)])).code).toBe(0)
})

test('a server that refuses the probe quietly is asked each time', async ({ box }) => {
  const run = inProcess(box)
  await run({ noise: 'none' })
  expect((await run({ eras: ['legacy', 'modern'] })).text).toContain('modern')
})

test.for([{ eras: ['legacy', 'modern'], version: '2' }, { eras: ['modern'] }])(
  'a remembered server that has become %j is noticed at once',
  async (settings, { box }) => {
    const run = inProcess(box)
    await run()
    expect((await run(settings)).text).toContain('modern')
    expect(readdirSync(box.path('data/revisions'))).toEqual([])
    expect((await run()).text).toContain('legacy')
  },
)

test('an edited script, a changed lock file, a day, and a damaged memory each bring the probe back', async ({
  box,
}) => {
  copyFileSync(NOISY, box.path('server.mjs'))
  const run = inProcess(box, 'server.mjs')
  await run()
  const entry = `data/revisions/${readdirSync(box.path('data/revisions'))[0]}`
  for (const change of [
    () => appendFileSync(box.path('server.mjs'), '\n'),
    () => box.write('uv.lock', 'mcp 2'),
    () => box.write(entry, { ...JSON.parse(box.read(entry)), probedAt: Date.now() - 25 * 3_600_000 }),
    () => box.write(entry, '{"probedAt'),
  ]) {
    change()
    expect((await run()).isProbed).toBe(true)
  }
  expect((await run()).isProbed).toBe(false)
})

test.for([['check'], ['list', '--protocol', 'auto']].map((args) => [args]))(
  '%j asks again, and later runs go by what it found',
  async ([args], { box }) => {
    const run = inProcess(box)
    const gained = { eras: ['legacy', 'modern'] }
    await run()
    box.write('noisy.json', gained)
    await box.cli([...args, ...onNode(NOISY)])
    expect((await run(gained)).text).toContain('modern')
  },
)

test('a memory that cannot be written is no error', async ({ box }) => {
  box.write('data/revisions', 'This is a file.')
  const run = inProcess(box)
  expect([(await run()).isProbed, (await run()).isProbed]).toEqual([true, true])
})
