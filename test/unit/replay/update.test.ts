import { randomUUID } from 'node:crypto'
import { expect } from 'vitest'
import { readSteps } from '@main/session/steps'
import { linesOf } from '../../support'
import { test } from '../box'
import { recordShop, replay, shop } from './record'
import { Stage, stage, useDataFolder } from './stage'

useDataFolder()

/** The lines that `work` changes in a file, which must keep its length. */
async function changedBy(path, work) {
  const before = linesOf(path)
  await work()
  const after = linesOf(path)
  expect(after).toHaveLength(before.length)
  return before.flatMap((line, at) => (line === after[at] ? [] : [[line, after[at]]]))
}

test('one changed word changes one word of the session, and is not called a failure', async ({ box }) => {
  const path = await recordShop(box)
  const update = async () => {
    const { code, stdout } = await box.cli(['replay', path, '--update', ...shop('wording')])
    expect([code, stdout]).toEqual([0, expect.stringMatching(/^UPDATED {2}5 steps: 4 same, 1 changed/m)])
  }
  const [[before, after], ...others] = await changedBy(path, update)
  expect([after, others]).toEqual([before.replace('is open', 'is closed'), []])
  expect((await replay(box, [path, ...shop('wording')])).code).toBe(0)
})

test('links and templates still hold after the words beside them have changed', async ({ box }) => {
  let [next, word] = [7, 'opened']
  const known = new Set()
  const tools = {
    open_ticket: () => {
      known.add(next)
      return `Ticket ${next++} ${word} ${new Date().toISOString()} as ${randomUUID()}`
    },
    close_ticket: ({ id }) => JSON.stringify({ id, wasOpen: known.delete(id), word }, null, 2),
  }
  const server = await stage(box, tools, async (call) =>
    call('close_ticket', { id: +/\d+/.exec(await call('open_ticket')) }),
  )
  await server.learn()
  word = 'filed'
  const changed = await changedBy(server.path, () => server.update())
  expect(changed.map(([, after]) => after)).toEqual(changed.map(([before]) => before.replace('opened', 'filed')))
  expect(changed).toHaveLength(2)
  const { passed, rules } = await server.replay()
  expect([passed, rules.filter(({ matched }) => matched === 0)]).toEqual([true, []])
})

test.for([
  ['an answer', (server) => (server.tools.b = () => 'new')],
  ['the instructions', (server) => (server.greeting = { ...server.greeting, instructions: 'New.' })],
  ['the revision', (server) => (server.server.protocol = '2025-06-18')],
  ['the protocol', (server) => (server.tamper = (message) => ({ ...message, jsonrpc: undefined }))],
])('a skipped step keeps its answer when a change of %s is accepted', async ([, change], { box }) => {
  const server = await stage(box, { a: () => 'kept', b: () => 'old' }, async (call) => {
    for (const name of ['b', 'a', 'b']) await call(name)
  })
  box.write('session.wirescope.json', { steps: { 2: { skip: true } } })
  change(server)
  expect(await server.update()).toBe(true)
  expect([await server.changes(), await server.update()]).toEqual([[], false])
  box.write('session.wirescope.json', {})
  server.tools.a = () => 'lost'
  expect(await server.changes()).toContain('2 $.result.content[0].text')
})

test('a list that has more pages now takes the place of the old one', async ({ box }) => {
  const server = new Stage(box, { a: () => 'fine' })
  const paged = (names) => (params) => {
    const at = Number(params?.cursor ?? 0)
    return { tools: [{ name: names[at], inputSchema: { type: 'object' } }], nextCursor: names[at + 1] && `${at + 1}` }
  }
  server.list = paged(['a'])
  await server.record(async (call, { send }) => [await call('a'), await send('tools/list'), await call('a')])
  const before = linesOf(server.path)
  server.list = paged(['a', 'b', 'c'])
  await server.update()
  expect(await server.changes()).toEqual([])
  const { steps, problems } = await readSteps(server.path)
  expect([steps.map(({ pages }) => pages?.length), problems]).toEqual([[undefined, 3, undefined], []])
  expect(linesOf(server.path)).toEqual(expect.arrayContaining(before.filter((line) => /tools\/call|fine/.test(line))))
})
