import { expect, vi } from 'vitest'
import { perform } from '@main/operations'
import { Workspace } from '@main/workspace/workspace'
import { fixture, nodeServer } from '../../support'
import { test } from '../box'
import { record } from '../replay/record'

test('a secret is asked for once, by connections, replays and scenarios together, until it is forgotten', async ({
  box,
}) => {
  for (const name of ['WIRESCOPE_HOME', 'DBUS_SESSION_BUS_ADDRESS']) vi.stubEnv(name, box.env[name])
  const server = { ...nodeServer('tickets', fixture('ticket-server.mjs')), env: { KEY: '${secret:key}' } }
  box.save(server)
  const asked = []
  const emit = (name, prompts) => {
    for (const { id, questions } of name === 'prompts.changed' ? prompts : []) {
      asked.push(...questions.map(({ variable }) => variable))
      workspace.prompts.answer(id, {
        values: Object.fromEntries(questions.map(({ variable }) => [variable, 'sesame-open'])),
      })
    }
  }
  const workspace = new Workspace({ emit, browse: async () => {} })
  box.cleanups.push(() => workspace.close().finally(() => vi.unstubAllEnvs()))
  const scenario = (name) => {
    const path = box.write(`${name}.wirescope.yaml`, {
      server: 'tickets',
      steps: [{ call: 'echo', args: { text: '${secret:pin}' } }],
    })
    return workspace.scenarios.run({ path, breakpoints: [] })
  }

  const reports = await Promise.all([scenario('a'), scenario('b')])
  expect(reports.map(({ passed }) => passed)).toEqual([true, true])
  await workspace.connections.open('tickets')
  const request = { path: reports[0].run, pace: 'at once' }
  await workspace.replays.run({ ...request, server: { ...server, id: 'tickets' } })
  expect(asked).toEqual(['secret:pin', 'secret:key'])

  await workspace.replays.run({ ...request, server: { ...server, id: 'tickets', args: [...server.args, 'elsewhere'] } })
  workspace.prompts.secrets.forget()
  await workspace.connections.open('tickets')
  expect(asked.slice(2)).toEqual(['secret:key', 'secret:key'])

  // The mark of an export stands in two steps. Its name means another secret in another export.
  const recorded = await record(box, 'login.jsonl', nodeServer('tickets', ...server.args), async ({ call }) => {
    for (const id of [1, 2]) await call('close_ticket', { id, password: 'hunter2-hunter2' })
  })
  for (const name of ['a.jsonl', 'b.jsonl']) await perform('export', { session: recorded, file: box.path(name) }, {})
  const replay = (name) =>
    workspace.replays.run({ path: box.path(name), pace: 'at once', server: { ...server, id: 'tickets' } })
  for (const name of ['a.jsonl', 'a.jsonl', 'b.jsonl']) expect((await replay(name)).passed).toBe(true)
  expect(asked.slice(4)).toEqual(['env:WIRESCOPE_SECRET_1', 'env:WIRESCOPE_SECRET_1'])
})
