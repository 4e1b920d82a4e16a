/** The engine as the window uses it, with no window. */
import { existsSync } from 'node:fs'
import { expect, vi } from 'vitest'
import { readSettings } from '@main/config/settings'
import { Workspace } from '@main/workspace/workspace'
import { modelEndpoint } from '../../model-endpoint'
import { sdkClient } from '../../sdk-client'
import { CLI, isAlive, isListening, linesOf, nodeServer, UNRULY, until } from '../../support'
import { test as withBox } from '../box'
import { record } from '../replay/record'

const SERVER = nodeServer('unruly', UNRULY)

const test = withBox.extend({
  events: async ({}, use) => use([]),
  workspace: async ({ box, events }, use) => {
    for (const name of ['WIRESCOPE_HOME', 'DBUS_SESSION_BUS_ADDRESS']) vi.stubEnv(name, box.env[name])
    box.save(SERVER)
    const workspace = new Workspace({ emit: (name, payload) => events.push({ name, payload }), browse: async () => {} })
    await workspace.start()
    await use(workspace)
    await workspace.close()
    vi.unstubAllEnvs()
  },
})

const call = (workspace, name) =>
  workspace.calls.run({ serverId: 'unruly', key: name, method: 'tools/call', params: JSON.stringify({ name }) })
const audit = async (box) => (await box.cli(['audit', '--json'])).stdout.trim().split('\n').map(JSON.parse)

async function gatewayHost(box, workspace) {
  const token = await workspace.gateway.addClient('host')
  await workspace.changeSettings({ gateway: { ...(await readSettings()).gateway, port: 0 } })
  await workspace.gateway.start()
  return sdkClient(box, workspace.gateway.state.url, { headers: { Authorization: `Bearer ${token}` } })
}

test('a load run and the agent need no window, and their calls are counted', async ({ box, workspace }) => {
  await workspace.connections.open('unruly')
  const params = '{"name":"echo_raw"}'
  const load = await workspace.calls.load('unruly', { method: 'tools/call', params, count: 20, concurrency: 4 })
  expect(load).toMatchObject({ errors: 0, latencies: { length: 20 } })

  const { url } = await modelEndpoint(box, ({ tools, results }) =>
    results.length > 0
      ? { text: `It said ${results[0]}` }
      : { calls: [[tools.find((name) => /sloppy/.test(name)), '{}']] },
  )
  await workspace.changeSettings({ model: { provider: 'openai-compatible', url, name: 'scripted' } })
  await workspace.agent.run({ task: 'Try it.', mode: 'all tools', mostSteps: 3, isAllowed: true })
  expect(workspace.agent.last.nodes.at(-1).text).toBe('It said sloppy but readable')
  expect(workspace.figures().unruly).toMatchObject({ calls: 21, errors: 0 })
})

test('a long job reports its progress, and stops when told', async ({ workspace, events }) => {
  await workspace.connections.open('unruly')
  const run = { method: 'tools/call', params: '{"name":"hang"}', count: 1000, concurrency: 2 }
  const load = workspace.calls.load('unruly', run)
  const reports = () => events.filter(({ name }) => name === 'jobs.progress').map(({ payload }) => payload)
  await until(() => reports().length > 0)
  await workspace.jobs.stop('load')
  expect((await load).latencies.length).toBeLessThan(3)
  expect([reports()[0], reports().at(-1)]).toEqual([{ name: 'load', share: 0 }, { name: 'load' }])
})

test('the overview keeps a gateway server’s calls when it restarts', async ({ box, workspace }) => {
  const host = await gatewayHost(box, workspace)
  const named = async (tool) => (await host.listTools()).tools.find(({ name }) => name.endsWith(tool)).name
  const [echo, crash] = [await named('echo_raw'), await named('crash')]
  for (const name of [echo, echo, crash]) await host.callTool({ name, arguments: {} }).catch(() => {})
  await until(() => workspace.gateway.state.upstreams.some(({ restarts, phase }) => restarts > 0 && phase === 'up'))
  await host.callTool({ name: echo, arguments: {} })
  expect(workspace.figures()['host unruly']).toMatchObject({ calls: 4, errors: 1 })
})

test('the audit lists the calls that a breakpoint answered or dropped', async ({ box, workspace }) => {
  await workspace.connections.open('unruly')
  const on = (tool, action) => ({ isOn: true, from: 'client', filter: `tool:${tool}`, ...action })
  workspace.taps.breakpoints.set([
    on('sloppy', { action: 'error', code: -32000, message: 'Not today.' }),
    on('noise', { action: 'drop' }),
  ])
  await call(workspace, 'echo_raw')
  await call(workspace, 'sloppy')
  const dropped = call(workspace, 'noise')
  await until(() => box.read(box.sessions()[0]).includes('noise\\"'))
  await Promise.all([dropped, workspace.connections.close('unruly')])
  expect((await audit(box)).map(({ tool, outcome, withheld }) => [tool, outcome, withheld])).toEqual([
    ['echo_raw', 'ok', undefined],
    ['sloppy', 'error', true],
    ['noise', 'no answer', true],
  ])
})

test('a breakpoint whose path takes too long is turned off, and the frame goes on', async ({ box, workspace }) => {
  await workspace.connections.open('unruly')
  const path = "$.params[?match(@, '(a+)+b')]"
  workspace.taps.breakpoints.set([{ isOn: true, from: 'client', filter: '', action: 'replace', path, value: '1' }])
  for (const last of 'xy') await call(workspace, 'a'.repeat(50) + last)
  await workspace.connections.close('unruly')
  expect((await audit(box)).map(({ outcome }) => outcome)).toEqual(['error', 'error'])
  expect(box.read(box.sessions()[0]).match(/is off here.*takes too long/g)).toHaveLength(1)
})

test('a session that a gateway still writes cannot be deleted, in this process or another', async ({
  box,
  workspace,
}) => {
  for (const host of [await gatewayHost(box, workspace), await sdkClient(box, [CLI, 'gateway'])]) await host.listTools()
  expect(box.sessions()).toHaveLength(4)
  for (const path of box.sessions())
    await expect(workspace.sessions.remove(path)).rejects.toThrow('still being recorded')
  const [own] = workspace.gateway.state.sessions
  await workspace.gateway.stop()
  await workspace.sessions.remove(own)
  expect(existsSync(own)).toBe(false)
})

test('deleting a session stops its mock and its replay’s server', async ({ box, workspace, events }) => {
  const path = await record(box, 'data/sessions/mine.jsonl', SERVER, ({ call: send }) => send('echo_raw'))
  await workspace.mocks.start(path, 0, false)
  const port = Number(new URL(workspace.mocks.list[0].url).port)
  const replay = workspace.replays.run({ path, server: SERVER, pace: 'step by step' }).catch(() => {})
  const { payload } = await until(() =>
    events.find((event) => event.name === 'replay.progress' && event.payload.waitingAt),
  )
  const { pid } = await until(() =>
    linesOf(payload.run)
      .map((line) => JSON.parse(line))
      .find(({ event }) => event === 'spawn'),
  )
  expect([await isListening(port), isAlive(pid)]).toEqual([true, true])
  await workspace.sessions.remove(path)
  expect([await isListening(port), isAlive(pid), existsSync(path)]).toEqual([false, false, false])
  await replay
})
