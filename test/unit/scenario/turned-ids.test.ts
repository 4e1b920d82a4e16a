/** A scenario that is made from a session sends its own record's id, or holds the step back. */
import { expect } from 'vitest'
import { replay } from '@main/api'
import { stepsOfSession } from '@main/replay/to-scenario'
import { scenarioText } from '@main/run/scenario-text'
import { changeNotes } from '@main/session/notes'
import { stage } from '../replay/stage'
import { test } from './scenario'

const twins = (data) => ({ content: [{ type: 'text', text: JSON.stringify(data) }], structuredContent: data })
const sent = (step, key) => ({ step, path: `$.params.arguments.${key}` })
const given = (step, key) => ({ step, path: `$.result.structuredContent.${key}` })
const link = (from, ...to) => ({ rule: 'link', ...from, value: '{integer}', to })

/** Records the calls, each of which is a tool and the argument in which it takes the new part's id. */
async function stockOf(box, run, calls) {
  const stock = { last: 142, rows: [] }
  stock.add = (name) => stock.rows[stock.rows.push({ id: ++stock.last, name }) - 1]
  for (const name of ['Bolt', 'Nut', 'Washer']) stock.add(name)
  const tools = {
    create_part: ({ name }) => twins(stock.add(name)),
    create_order: ({ part_id }) => twins({ part_id }),
    list_parts: () => twins({ items: stock.rows.slice(-3).reverse() }),
    list_lines: () =>
      stock.rows
        .slice(-3)
        .map(({ id, name }) => `${id} | ${name}`)
        .reverse()
        .join('\n'),
    check_out: () => twins({ part_id: stock.last }),
    purge: () => 'Done',
    delete_part: () => 'Done',
  }
  const desk = await stage(box, tools, async (call) => {
    const { id } = await call('create_part', { name: 'Test widget' })
    for (const [name, key] of calls) await call(name, key ? { [key]: id } : {})
  })
  desk.list = () => ({ tools: Object.keys(tools).map((name) => ({ name, inputSchema: { type: 'object' } })) })
  const target = { url: desk.server.url, protocol: desk.server.protocol }
  const runScenario = async () => {
    const { head, steps, comments } = await stepsOfSession(desk.path)
    desk.calls = []
    const { passed } = await run(scenarioText(head, steps, comments), {}, target)
    return { passed, calls: desk.calls.slice(1) }
  }
  const learn = (...addRules) => changeNotes(desk.path, { addRules, learned: true })
  return { stock, tools, learn, runScenario, runReplay: () => replay(desk.path, target) }
}

test('a use that the id’s link does not name is held back, and is followed once a second link names it', async ({
  box,
  run,
}) => {
  const { learn, runScenario } = await stockOf(box, run, [
    ['purge', 'shelf_id'],
    ['delete_part', 'id'],
  ])
  await learn(link(given(1, 'id'), sent(3, 'id')))
  expect(await runScenario()).toEqual({ passed: false, calls: ['delete_part({"id":147})'] })
  await learn(link(given(1, 'id'), sent(2, 'shelf_id')))
  expect(await runScenario()).toEqual({ passed: true, calls: ['purge({"shelf_id":148})', 'delete_part({"id":148})'] })
})

test('a link that takes nothing does not leave the recorded id in the place that it names', async ({ box, run }) => {
  const { learn, runScenario } = await stockOf(box, run, [['delete_part', 'id']])
  await learn(link(given(1, 'misspelt'), sent(2, 'id')))
  expect((await runScenario()).calls).toEqual([])
})

test('an echoed id is expected, and is not saved anew even if a link takes it', async ({ box, run }) => {
  const { tools, learn, runScenario } = await stockOf(box, run, [
    ['create_order', 'part_id'],
    ['delete_part', 'id'],
  ])
  await learn(link(given(1, 'id'), sent(2, 'part_id')), link(given(2, 'part_id'), sent(3, 'id')))
  expect((await runScenario()).passed).toBe(true)
  tools.create_order = ({ part_id }) => twins({ part_id: part_id - 1 })
  expect(await runScenario()).toEqual({
    passed: false,
    calls: ['create_order({"part_id":148})', 'delete_part({"id":148})'],
  })
})

test('nothing is changed with an id from a create that answered with another record', async ({ box, run }) => {
  const { stock, tools, learn, runScenario } = await stockOf(box, run, [['delete_part', 'id']])
  tools.create_part = () => twins(stock.rows[0])
  expect(await runScenario()).toEqual({ passed: false, calls: [] })
  await learn(link(given(1, 'id'), sent(2, 'id')))
  expect(await runScenario()).toEqual({ passed: false, calls: [] })
})

test('a colleague’s record just after ours passes as in a replay, and a list without ours fails', async ({
  box,
  run,
}) => {
  const { stock, tools, learn, runScenario, runReplay } = await stockOf(box, run, [['list_parts'], ['list_lines']])
  const lines = { step: 3, path: '$.result.content[0].text' }
  const list = { rule: 'list', newest: 'first', own: 1, full: 3 }
  await learn(
    link(given(1, 'id'), given(2, 'items[0].id'), lines),
    { ...list, ...given(2, 'items') },
    { ...list, ...lines, by: 'line' },
  )
  for (const [others, passed] of [
    [['Hinge'], true],
    [['Test widget'], true],
    [['Pin', 'Cog'], false],
  ]) {
    tools.create_part = ({ name }) => twins([name, ...others].map(stock.add)[0])
    expect([(await runReplay()).passed, (await runScenario()).passed], others.join()).toEqual([passed, passed])
  }
})

test('a value in our row of a list is found by our id, also behind a colleague’s new row', async ({ box, run }) => {
  const rows = []
  const add = (name) => rows.unshift({ id: 500 + rows.length, name, lock_id: 7000 + rows.length }) && rows[0].id
  for (const name of ['Bolt', 'Nut']) add(name)
  const tools = {
    create_part: ({ name }) => twins({ id: add(name) }),
    list_parts: () => twins({ parts: rows }),
    release_lock: () => 'Done',
  }
  const desk = await stage(box, tools, async (call) => {
    await call('create_part', { name: 'Test widget' })
    await call('release_lock', { lock_id: (await call('list_parts')).parts[0].lock_id })
  })
  desk.list = () => ({ tools: Object.keys(tools).map((name) => ({ name, inputSchema: { type: 'object' } })) })
  const addRules = [
    link(given(1, 'id'), given(2, 'parts[0].id')),
    link(given(2, 'parts[0].lock_id'), sent(3, 'lock_id')),
    { rule: 'list', ...given(2, 'parts'), newest: 'first', own: 1 },
  ]
  await changeNotes(desk.path, { addRules, learned: true })
  tools.create_part = ({ name }) => twins({ id: [name, 'Hinge'].map(add)[0] })
  const { head, steps } = await stepsOfSession(desk.path)
  const { passed } = await run(
    scenarioText(head, steps, []),
    {},
    { url: desk.server.url, protocol: desk.server.protocol },
  )
  expect([passed, desk.calls.at(-1)]).toEqual([true, 'release_lock({"lock_id":7003})'])
})

test.for([false, true])(
  'an answer that names our record without being sent its id is no source, linked: %s',
  async (isLinked, { box, run }) => {
    const { tools, learn, runScenario } = await stockOf(box, run, [
      ['check_out'],
      ['purge', 'part_id'],
      ['delete_part', 'id'],
    ])
    if (isLinked) await learn(link(given(1, 'id'), sent(4, 'id')), link(given(2, 'part_id'), sent(3, 'part_id')))
    expect((await runScenario()).passed).toBe(true)
    tools.check_out = () => twins({ part_id: 143 })
    expect(await runScenario()).toEqual({
      passed: false,
      calls: ['check_out({})', 'purge({"part_id":148})', 'delete_part({"id":148})'],
    })
  },
)

test('an id is a variable in each place that its link names in its own answer', async ({ box }) => {
  let id = 6
  const tools = { create_part: () => twins({ id: ++id, shelf: `row ${id}` }), delete_part: () => 'Done' }
  const desk = await stage(box, tools, async (call) => call('delete_part', { id: (await call('create_part')).id }))
  desk.list = () => ({ tools: Object.keys(tools).map((name) => ({ name, inputSchema: { type: 'object' } })) })
  await changeNotes(desk.path, { addRules: [link(given(1, 'id'), given(1, 'shelf'), sent(2, 'id'))], learned: true })
  const { head, steps } = await stepsOfSession(desk.path)
  expect(scenarioText(head, steps, [])).toContain('shelf: "row ${id}"')
})
