/** A setup command, mapped folders, and answers that a breakpoint made. */
import { existsSync, mkdirSync, readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { fileURLToPath, pathToFileURL } from 'node:url'
import { describe, expect } from 'vitest'
import { interposer } from '@main/intercept/intercepted-wire'
import { perform } from '@main/operations'
import { folderPair, Folders } from '@main/run/folders'
import { test } from '../box'
import { record } from './record'
import { changesIn, Stage, stage, useDataFolder } from './stage'

useDataFolder()

const run = (name, { path, server }, input = {}, context = {}) =>
  perform(name, { session: path, target: { definition: server }, ...input }, context)
const runFiles = ({ server }, paths, input = {}) =>
  perform('test', { paths, target: { definition: server }, ...input }, {})
const node = (script) => ({ command: process.execPath, args: ['-e', script] })

describe('setup', () => {
  /** Its one tool works only once, until the file `taken` is gone. */
  function signUp(box) {
    const tools = {
      sign_up() {
        if (existsSync(box.path('taken'))) return 'Already exists'
        box.write('taken', '')
        return 'Welcome'
      },
    }
    return stage(box, tools, (call) => call('sign_up'))
  }
  const RESET = node(`fs.rmSync('taken', { force: true }); fs.appendFileSync('resets', 'x')`)

  test('runs before a replay and before each run of Learn, and only with consent', async ({ box }) => {
    const server = await signUp(box)
    expect((await run('replay', server)).passed).toBe(false)
    box.write('session.wirescope.json', { setup: RESET })
    server.calls = []
    await expect(run('replay', server)).rejects.toThrow(/not run unasked[^]*rmSync/)
    await expect(run('learn', server, {}, { agreesToSetup: async () => false })).rejects.toThrow('not run unasked')
    expect([server.calls, existsSync(box.path('resets'))]).toEqual([[], false])

    const { runs } = await run('learn', server, {}, { agreesToSetup: async () => true })
    expect((await run('replay', server)).passed).toBe(true)
    expect(box.read('resets')).toHaveLength(runs + 1)
    box.write('session.wirescope.json', { setup: node(`fs.writeFileSync('other', '')`) })
    await expect(run('replay', server)).rejects.toThrow('not run unasked')
  })

  test('that fails or hangs stops the run before any call, and shows no secret', async ({ box }) => {
    const server = await signUp(box)
    server.calls = []
    const failing = node(`console.error('no database, password=' + 'Zq81x' + 'Lm04vB'); process.exit(3)`)
    box.write('session.wirescope.json', { setup: failing })
    const error = await run('replay', server, { allowCommands: true }).catch((thrown) => thrown)
    expect(error.message).toMatch(/ended with code 3, so no call was made[^]*no database/)
    expect(error.message).not.toContain('Zq81xLm04vB')
    box.write('session.wirescope.json', { setup: { ...node('setInterval(() => {}, 1000)'), timeout: 0.05 } })
    await expect(run('replay', server, { allowCommands: true })).rejects.toThrow('did not end within')
    box.write('session.wirescope.json', { setup: ['a', 'b'] })
    await expect(run('replay', server)).rejects.toThrow('"setup" should be one command')
    expect(server.calls).toEqual([])
  })

  test('of a scenario needs consent even with a target, and no file runs beside it', async ({ box }) => {
    const server = await signUp(box)
    const scenario = { setup: RESET, steps: [{ call: 'sign_up', expect: [{ path: '$.text', equals: 'Welcome' }] }] }
    const paths = ['a', 'b'].map((name) => box.write(`${name}.wirescope.yaml`, scenario))
    server.list = () => ({ tools: [{ name: 'sign_up', inputSchema: { type: 'object' } }] })
    expect((await runFiles(server, paths)).verdict).toMatchObject({ status: 'not-begun' })
    expect((await runFiles(server, paths, { allowCommands: true, jobs: 2 })).verdict.reason).toBeUndefined()
    expect(box.read('resets')).toBe('xx')
  })

  test('on the command line is a line for the shell, and --yes agrees to the file’s', async ({ box }) => {
    const { path, server } = await signUp(box)
    const replay = (...flags) => box.cli(['replay', path, '--url', server.url, '--protocol', server.protocol, ...flags])
    box.write('session.wirescope.json', { setup: 'exit 4' })
    expect(await replay()).toMatchObject({ code: 2, stderr: expect.stringContaining('add --yes') })
    expect(await replay('--yes')).toMatchObject({ code: 2, stderr: expect.stringContaining('code 4') })
    expect(await replay('--setup', `"${process.execPath}" -e "fs.rmSync('taken')"`)).toMatchObject({ code: 0 })
  })
})

describe('folders', () => {
  const mapped = (from, to, value) => {
    const folders = new Folders([folderPair(from, to, '.')])
    const sent = folders.toServer(JSON.stringify(value))
    expect(JSON.parse(folders.toTest(sent))).toEqual(value)
    return JSON.parse(sent)
  }

  test.for([
    ['/home/ann/qa/', '/ci', '/home/ann/qa', '/ci'],
    ['/home/ann/qa', '/ci', 'Moved /home/ann/qa/a to /home/ann/qa.', 'Moved /ci/a to /ci.'],
    ['/qa', '/ci', '/qa2 /qa-old /qa.bak /mnt/qa ./qa', '/qa2 /qa-old /qa.bak /mnt/qa ./qa'],
    ['/ci/qa', '/ci', '/ci/qa/qa/a', '/ci/qa/a'],
    ['/my qa', '/c"i', { '/my qa/a': 'file:///my%20qa/a' }, { '/c"i/a': 'file:///c%22i/a' }],
    ['C:\\qa', '/ci', 'C:\\qa\\my files\\a.txt', '/ci/my files/a.txt'],
    ['C:\\qa', '/ci', 'Read C:\\qa\\b\\a and/or file:///C:/qa/a', 'Read /ci/b/a and/or file:///ci/a'],
    ['/ci', 'C:\\qa', JSON.stringify({ path: '/ci/a' }), JSON.stringify({ path: 'C:\\qa\\a' })],
  ])('%s to %s maps %j, and back', ([from, to, value, expected]) => {
    expect(mapped(from, to, [value])).toEqual([expected])
  })

  test('a mapping that would change every path is refused', () => {
    expect(() => folderPair('/', '/ci', '.')).toThrow('root of all folders')
    expect(() => folderPair('data', '/ci', '.')).toThrow('whole path')
  })

  test('a session and a scenario from one folder run in another, and an update keeps to the first', async ({ box }) => {
    const [mine, theirs] = ['my files', 'ci'].map((name) => box.path(name))
    for (const folder of [mine, theirs]) mkdirSync(folder)
    for (const folder of ['my files', 'ci']) box.write(`${folder}/a.txt`, 'one')
    const tools = {
      list: ({ folder }) => JSON.stringify(readdirSync(folder).map((name) => pathToFileURL(join(folder, name)).href)),
      read: ({ uri }) => `${fileURLToPath(uri)} says ${readFileSync(fileURLToPath(uri), 'utf8')}`,
    }
    const server = await stage(box, tools, async (call) => {
      await call('read', { uri: JSON.parse(await call('list', { folder: mine }))[0] })
    })
    const folders = { [mine]: theirs }
    box.write('my files/a.txt', 'only here')
    expect((await run('replay', server, { folders })).verdict.reason).toBeUndefined()

    box.write('session.wirescope.json', { folders: { [mine]: '${env:QA_NOT_SET:-ci}' } })
    box.write('ci/a.txt', 'two')
    expect(changesIn(await run('replay', server))).toEqual(['2 $.result.content[0].text'])
    expect(await run('update', server)).toMatchObject({ changed: true })
    expect(box.read('session.jsonl')).not.toContain(JSON.stringify(theirs).slice(1, -1))
    const { passed, run: other } = await run('replay', server)
    expect(passed).toBe(true)
    expect((await perform('diff', { before: server.path, after: other }, {})).verdict.reason).toBeUndefined()

    const uri = pathToFileURL(join(mine, 'a.txt')).href
    const steps = [
      { call: 'read', args: { uri }, expect: [{ path: '$.text', equals: `${join(mine, 'a.txt')} says two` }] },
    ]
    server.list = () => ({ tools: [{ name: 'read', inputSchema: { type: 'object' } }] })
    const scenario = box.write('a.wirescope.yaml', { folders: { [mine]: 'ci' }, steps })
    expect((await runFiles(server, [scenario])).verdict.reason).toBeUndefined()
  })
})

describe('an answer that a breakpoint made', () => {
  async function recordUnder(box, breakpoint) {
    const server = new Stage(box, { price: () => ({ cents: 5 }), drop_all: () => 'Gone' })
    await server.listen()
    const list = [{ isOn: true, ...breakpoint }]
    const interpose = interposer({ list, signal: new AbortController().signal }, { name: 'stage' })
    const work = async ({ call }) => [await call('price'), await call('drop_all')]
    server.path = await record(box, 'session.jsonl', server.server, work, { interpose })
    return server
  }
  const price = { filter: 'tool:price', from: 'server' }

  test.for([
    { ...price, action: 'replace', path: '$..cents', value: '999' },
    { ...price, action: 'error', code: -32000, message: 'Broken on purpose' },
  ])('by $action is not expected, and the server’s own is', async (breakpoint, { box }) => {
    const server = await recordUnder(box, breakpoint)
    const report = await server.replay()
    expect(report).toMatchObject({ passed: true, counts: { same: 2 } })
    expect(report.remarks.join()).toContain('A breakpoint changed the answer of step 1')
    server.tools.price = () => ({ cents: 999 })
    expect(await server.changes()).toEqual(['1 $.result.structuredContent.cents'])
    await server.update()
    expect(await server.changes()).toEqual([])
  })

  test('is not compared when the session lacks the server’s own', async ({ box }) => {
    const server = await recordUnder(box, { ...price, action: 'replace', path: '$..cents', value: '999' })
    box.write('session.jsonl', box.read('session.jsonl').replace(/^.*"withheld".*\n/m, ''))
    const { steps, verdict } = await server.replay()
    expect([steps[0].verdict, verdict.status]).toEqual(['uncompared', 'inconclusive'])
    expect(verdict.reason).toContain('made by a breakpoint')
  })

  test('in the server’s place keeps that call from the server in a replay too', async ({ box }) => {
    const breakpoint = { filter: 'tool:drop_all', from: 'client', action: 'error', code: -32000, message: 'No' }
    const server = await recordUnder(box, breakpoint)
    const { passed, remarks } = await server.replay()
    expect([passed, server.calls]).toEqual([true, ['price({})']])
    expect(remarks.join()).toContain('1 call that a breakpoint kept from the server')
  })
})
