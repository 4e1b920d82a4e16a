/** The gateway's sessions are its audit, so it may not lose them in silence. */
import { expect, vi } from 'vitest'
import { readSettings } from '@main/config/settings'
import { Workspace } from '@main/workspace/workspace'
import { sdkClient } from '../../sdk-client'
import { CLI, nodeServer, UNRULY, until } from '../../support'
import { test } from '../box'
import { hostOf } from '../middle/host'

/** The disk, as far as sessions go. It is full for those whose names match, until the file "room" exists. */
const fullDisk = (pattern) => `
  const fs = require('node:fs')
  const { openSync } = fs
  fs.openSync = (path, ...rest) => {
    if (!${pattern}.test(path) || fs.existsSync('room')) return openSync(path, ...rest)
    throw Object.assign(new Error('ENOSPC'), { code: 'ENOSPC' })
  }`

function gatewayOn(box, pattern) {
  const config = box.write('gateway.json', {
    mcpServers: { unruly: { command: process.execPath, args: [UNRULY] } },
    gateway: { clients: { host: { token: 'sesame' } } },
  })
  return ['--require', box.write('disk.cjs', fullDisk(pattern)), CLI, 'gateway', '--config', config]
}

const SIDES = [
  ['a client', /-gateway-\w+\.jsonl$/],
  ['a server', /-unruly-\w+\.jsonl$/],
]

test.for(SIDES)('on stdio, losing the session of %s is said at once, and fails', async ([, pattern], { box }) => {
  const host = await hostOf(box, gatewayOn(box, pattern), '2025-11-25')
  expect((await host.call('unruly__echo_raw')).result.isError).toBeUndefined()
  await until(() => /Cannot record to .*the disk is full/.test(host.stderr()))
  expect(await host.close()).toMatchObject({ code: 2, stderr: expect.stringContaining('is not whole') })
})

test.for(SIDES)('on HTTP, losing the session of %s is said at once, and fails', async ([, pattern], { box }) => {
  const gateway = await box.serve([...gatewayOn(box, pattern), '--port', '0'])
  await sdkClient(box, gateway.url, { headers: { Authorization: 'Bearer sesame' } })
  await until(() => /Cannot record to .*the disk is full/.test(gateway.stderr()))
  gateway.child.kill('SIGTERM')
  expect((await gateway.done).code).toBe(2)
})

test('a recording that catches up is whole', async ({ box }) => {
  const host = await hostOf(box, gatewayOn(box, /\.jsonl$/), '2025-11-25')
  await host.call('unruly__echo_raw')
  box.write('room', '')
  expect((await host.close()).code).toBe(0)
  expect((await box.cli(['audit', '--json'])).stdout).toContain('echo_raw')
})

async function windowGateway(box, settings = {}) {
  for (const name of ['WIRESCOPE_HOME', 'DBUS_SESSION_BUS_ADDRESS']) vi.stubEnv(name, box.env[name])
  const told = []
  const emit = (name, state) => name === 'gateway.changed' && told.push(state)
  const workspace = new Workspace({ emit, browse: async () => {} })
  box.cleanups.push(() => workspace.close().then(vi.unstubAllEnvs))
  const token = await workspace.gateway.addClient('host')
  await workspace.changeSettings({ ...settings, gateway: { ...(await readSettings()).gateway, port: 0 } })
  await workspace.gateway.start()
  const connect = () => sdkClient(box, workspace.gateway.state.url, { headers: { Authorization: `Bearer ${token}` } })
  return { workspace, told, connect }
}

test('the window is told of sessions that are not where the audit reads, also after a stop', async ({ box }) => {
  box.save(nodeServer('unruly', UNRULY))
  box.write('data/sessions', 'A file is in the way.')
  const { workspace, told, connect } = await windowGateway(box)
  await connect()
  await until(() => told.at(-1)?.recordingProblems?.length > 0)
  await workspace.gateway.stop()
  expect(workspace.gateway.state.recordingProblems.join()).toMatch(/Cannot record to|cannot be written/)
})

test('the window’s gateway takes a server’s own timeout, and else the one in Settings', async ({ box }) => {
  box.save(nodeServer('usual', UNRULY), { ...nodeServer('own', UNRULY), timeoutSeconds: 41 })
  const { workspace, connect } = await windowGateway(box, { timeoutSeconds: 37 })
  await connect()
  const timeouts = workspace.gateway.running.upstreams.map(({ server, connection }) => [
    server.name,
    connection.timeoutMs,
  ])
  expect(Object.fromEntries(timeouts)).toEqual({ usual: 37_000, own: 41_000 })
})
