/** The edit-and-run loop on the engine. */
import { chmodSync, existsSync } from 'node:fs'
import { pathToFileURL } from 'node:url'
import { expect, vi } from 'vitest'
import { importFile } from '@main/config/import'
import { listServers } from '@main/config/servers'
import { openInEditor } from '@main/workspace/editor'
import { Workspace } from '@main/workspace/workspace'
import { underDebugger } from '@shared/debug'
import { fixture, isListening, nodeServer, UNRULY, until } from '../../support'
import { test as withBox } from '../box'

const test = withBox.extend({
  workspace: async ({ box }, use) => {
    for (const name of ['WIRESCOPE_HOME', 'DBUS_SESSION_BUS_ADDRESS']) vi.stubEnv(name, box.env[name])
    const workspace = new Workspace({ emit: () => {}, browse: async () => {} })
    await use(workspace)
    await workspace.close()
    vi.unstubAllEnvs()
  },
})

const EDITED = nodeServer('s', fixture('edited-server.mjs'))
const stateOf = (workspace) => workspace.connections.live.get('s').state
const call = (workspace, name) =>
  workspace.calls.run({ serverId: 's', key: name, method: 'tools/call', params: JSON.stringify({ name }) })
const said = async (workspace) => (await call(workspace, 'say')).blocks[0].doc.text

test('an imported dev.watch and the env file restart a server, which keeps its answers and its log level', async ({
  box,
  workspace,
}) => {
  box.write('app/run/edited.json', { says: 'one' })
  box.write('app/stage.env', 'STAGE=dev')
  const entry = {
    ...{ command: EDITED.command, args: [...EDITED.args, '${input:who}'], cwd: 'run' },
    envFile: '${workspaceFolder}/stage.env',
    dev: { watch: 'run/*.json', debug: { type: 'node' } },
  }
  const { servers } = await importFile(box.write('app/.vscode/mcp.json', { servers: { s: entry } }))
  const { server } = servers[0].readings[0]
  expect(server).toMatchObject({ watch: ['${workspaceFolder}/run/*.json'], debug: { type: 'node' } })
  box.save(server)
  const opened = workspace.connections.open('s')
  workspace.prompts.answer((await until(() => workspace.prompts.list[0])).id, { values: { 'input:who': 'me' } })
  await opened
  await workspace.connections.connected('s').setLogLevel('error')

  const after = async (file, content) => {
    const path = box.write(file, content)
    await until(() => stateOf(workspace).restartedBy === path && stateOf(workspace).phase === 'connected')
    return said(workspace)
  }
  expect(await after('app/run/edited.json', { says: 'two' })).toBe('two in dev')
  expect(await after('app/stage.env', 'STAGE=test')).toBe('two in test')
  const { lines } = (await call(workspace, 'throw')).output
  expect(lines).toContainEqual({ source: 'log', level: 'error', text: 'about to fail' })
  expect(lines).toContainEqual({ source: 'stderr', text: 'TypeError: no such 订单' })
  expect((await call(workspace, 'say')).output).toBeUndefined()
})

test('after a restart, a result is held against the tool’s new schema', async ({ box, workspace }) => {
  const tools = (type) => {
    const outputSchema = { type: 'object', properties: { n: { type } } }
    return [
      {
        name: 't',
        inputSchema: { type: 'object' },
        outputSchema,
        result: { content: [], structuredContent: { n: 1 } },
      },
    ]
  }
  box.save({
    ...nodeServer('s', fixture('echo-server.mjs'), box.write('tools.json', tools('string'))),
    watch: [box.path('tools.json')],
  })
  await workspace.connections.open('s')
  const outputSchema = JSON.stringify(tools('string')[0].outputSchema)
  const problems = async () => {
    const request = { serverId: 's', key: 'k', method: 'tools/call', params: '{"name":"t"}', outputSchema }
    return (await workspace.calls.run(request)).validation.problems.length
  }
  expect(await problems()).toBe(1)
  box.write('tools.json', tools('number'))
  await until(() => stateOf(workspace).restartedBy && stateOf(workspace).phase === 'connected')
  expect(await problems()).toBe(0)
})

test('a noisy server is spared the probe after an edit, and gets it at a restart by hand', async ({
  box,
  workspace,
}) => {
  const script = box.write('server.mjs', box.read(fixture('noisy-server.mjs')))
  box.save({ ...nodeServer('s', script), watch: [script] })
  const isProbed = () => box.read(stateOf(workspace).session).includes('"method":"server/discover"')
  await workspace.connections.open('s')
  await until(isProbed)
  box.write('server.mjs', `${box.read(script)}\n`)
  await until(() => stateOf(workspace).restartedBy && stateOf(workspace).phase === 'connected')
  await until(() => box.read(stateOf(workspace).session).includes('"initialize"'))
  expect(isProbed()).toBe(false)
  await workspace.connections.open('s')
  await until(isProbed)
})

test('an environment is switched in one step, keeps its secrets out of the file, and is no restart', async ({
  box,
  workspace,
}) => {
  box.write('edited.json', { says: 'hi' })
  const environments = {
    dev: { STAGE: 'dev', DIR: box.dir },
    staging: { STAGE: 'st', DIR: box.dir, API_KEY: 'hunter2hunter2' },
  }
  await workspace.connections.save(
    { ...EDITED, cwd: '${env:DIR}', env: { STAGE: 'own' }, environments, environment: 'dev' },
    's',
  )
  expect(box.read('data/servers.json')).not.toContain('hunter2')
  await workspace.connections.open('s')
  expect(await said(workspace)).toBe('hi in dev')
  await workspace.connections.useEnvironment('s', 'staging')
  expect([await said(workspace), stateOf(workspace).isRestart]).toEqual(['hi in st', false])
  await expect(workspace.connections.useEnvironment('s', 'prod')).rejects.toThrow('It has: dev, staging.')
  expect((await listServers())[0].environment).toBe('staging')
})

test('under a debugger nothing times out, and a restart keeps the port', async ({ box, workspace }) => {
  box.save({ ...nodeServer('s', UNRULY), timeoutSeconds: 0.001, maxSeconds: 0.001 })
  await workspace.connections.open('s', { debugMode: 'attach' })
  const { address } = stateOf(workspace).debugger
  expect(await isListening(Number(address.split(':')[1]))).toBe(true)
  await workspace.connections.open('s')
  expect(stateOf(workspace)).toMatchObject({ phase: 'connected', isRestart: true, debugger: { address } })
  await workspace.connections.open('s', { debugMode: 'off' })
  expect(stateOf(workspace).loss.message).toContain('Timed out')
})

test('a server whose own command line has --inspect-brk is waited for', async ({ box, workspace }) => {
  box.save({ ...nodeServer('s', '--inspect-brk=127.0.0.1:0', UNRULY), timeoutSeconds: 0.001 })
  void workspace.connections.open('s')
  await until(() => workspace.connections.live.get('s')?.state.debugger?.endpoint)
  expect(stateOf(workspace).phase).toBe('connecting')
  expect(box.read(box.sessions()[0])).not.toContain('Timed out')
})

const INSPECT = '--inspect=127.0.0.1:7 --enable-source-maps'
const DEBUGPY = '-m debugpy --listen 127.0.0.1:7'

test.for([
  ['node', 'node --inspect-brk=9 s.js', `node ${INSPECT} s.js`],
  ['node', 'npx tsx watch s.ts', `npx tsx watch ${INSPECT} s.ts`],
  ['debugpy', '.venv/bin/python3.12 -u -X dev s.py -v', `.venv/bin/python3.12 -u -X dev ${DEBUGPY} s.py -v`],
  ['debugpy', 'poetry run python -m shop', `poetry run python ${DEBUGPY} -m shop`],
  ['debugpy', 'uv run --python python3.12 s.py', `uv run --python python3.12 python ${DEBUGPY} s.py`],
])('%s: %s', ([type, given, wanted]) => {
  const [command, ...args] = given.split(' ')
  const launch = underDebugger({ command, args }, type, 7, 'attach')
  expect([launch.command, ...launch.args].join(' ')).toBe(wanted)
})

test.skipIf(process.platform === 'win32')(
  'a place opens in the editor, if it is a file here',
  async ({ box, workspace }) => {
    const editor = box.write(
      'my editor/code',
      `#!/bin/sh\nprintf '%s\\n' "$@" > ${box.path('new')}; mv ${box.path('new')} ${box.path('opened')}`,
    )
    chmodSync(editor, 0o755)
    await workspace.changeSettings({ editor: `"${editor}"` })
    const file = box.write('订单 $(x)/a.js', '')
    await openInEditor({ file: pathToFileURL(file).href, line: 3, column: 9 })
    await until(() => existsSync(box.path('opened')))
    expect(box.read('opened')).toBe(`--goto\n${file}:3:9\n`)
    await expect(openInEditor({ file: '--help.js', line: 1 }, box.dir)).rejects.toThrow('There is no file')
    await expect(openInEditor({ file: 'a.js', line: 1 })).rejects.toThrow('relative path')
  },
)

test.for(['2025-11-25', '2026-07-28'])(
  'on %s, a subscription is made again after a restart, and one that was ended is not',
  async (protocol, { box, workspace }) => {
    box.write('edited.json', { says: 'one' })
    box.save({ ...EDITED, cwd: box.dir, protocol })
    await workspace.connections.open('s')
    const first = workspace.connections.connected('s')
    await first.setLogLevel('error')
    for (const uri of ['note://a', 'note://b']) await first.subscribe(uri, true)
    await first.subscribe('note://b', false)
    await workspace.connections.open('s')
    await until(() => 'note://a' in stateOf(workspace).subscriptions)
    await call(workspace, 'touch')
    await until(() => stateOf(workspace).subscriptions['note://a'] === 1)
    expect(stateOf(workspace)).toMatchObject({ logLevel: 'error', warnings: [] })
    expect(box.read(stateOf(workspace).session)).not.toContain('note://b')
  },
)
