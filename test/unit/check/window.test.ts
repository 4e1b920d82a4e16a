/** What the window's engine serves of checks and generated inputs. */
import { existsSync } from 'node:fs'
import { expect } from 'vitest'
import { connect } from '@main/api'
import { serveChecks } from '@main/app/handlers/checks'
import { dispatch } from '@main/app/ipc'
import { Workspace } from '@main/workspace/workspace'
import { fixture, nodeServer, UNRULY } from '../../support'
import { test } from '../operations/tides'

test('generated inputs run as a job on a saved server, and write files only when asked to', async ({ box }) => {
  box.save(nodeServer('faulty', fixture('faulty-server.mjs')))
  const workspace = new Workspace({ emit: () => {} })
  // A job tells the window of its progress on a timer, which a short one may not outlast.
  const shares = []
  const runJob = workspace.jobs.run.bind(workspace.jobs)
  workspace.jobs.run = (name, work) =>
    runJob(name, (watch) => work({ ...watch, onProgress: (share) => name === 'generate' && shares.push(share) }))
  box.cleanups.push(() => workspace.close())
  serveChecks(workspace)
  const request = { tools: ['lax'], seed: 1, runs: 20 }
  const result = structuredClone(await dispatch('generate.run', ['faulty', request]))
  expect(result).toMatchObject({ passed: false, seed: 1, tools: [{ faults: [{ kind: 'invalid-accepted' }] }] })
  expect(shares.some((share) => share > 0)).toBe(true)
  expect(existsSync('wirescope-faults')).toBe(false)
  const { tools } = await dispatch('generate.run', ['faulty', { ...request, out: box.path('out') }])
  expect(box.read(tools[0].faults[0].scenario)).toContain('name: faulty')
})

test('the report of a live session passes while a call is under way, and its SARIF says when it is cut off', async ({
  box,
  workspace,
}) => {
  serveChecks(workspace)
  const record = box.path('s.jsonl')
  const server = await connect({ command: process.execPath, args: [UNRULY], record })
  const call = server.call('hang')
  await expect.poll(() => box.read(record)).toContain('"tools/call"')
  await workspace.viewer.ask('traffic.show', ['traffic', [record], ''])
  const verdict = async () => (await workspace.viewer.ask('checks.report', [record]))?.verdict
  await expect.poll(verdict, { timeout: 20_000 }).toMatchObject({ status: 'passed' })
  await server.close()
  await call
  await expect
    .poll(verdict, { timeout: 20_000 })
    .toMatchObject({ reason: expect.stringContaining('hang got no answer') })
  const [invocation] = JSON.parse(await dispatch('checks.sarif', [record])).runs[0].invocations
  expect(invocation.executionSuccessful).toBe(false)
  expect(invocation.toolExecutionNotifications[0].message.text).toBe((await verdict()).reason)
})
