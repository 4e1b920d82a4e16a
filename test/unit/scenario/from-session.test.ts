import { readFileSync, writeFileSync } from 'node:fs'
import { expect } from 'vitest'
import { parse } from 'yaml'
import { exportSession, replay } from '@main/api'
import { changeNotes, notesPath } from '@main/session/notes'
import { scenarioText } from '@main/run/scenario-text'
import { stepsOfSession } from '@main/replay/to-scenario'
import { fixture, nodeServer } from '../../support'
import { onNode } from '../box'
import { record, recordShop } from '../replay/record'
import { stage } from '../replay/stage'
import { test, TICKETS, verdictsOf } from './scenario'

async function scenarioOf(path) {
  const { head, steps, comments } = await stepsOfSession(path)
  return scenarioText(head, steps, comments)
}

test('a session’s scenario passes and fails where its replay does', async ({ box, run }) => {
  const path = await recordShop(box)
  const text = await scenarioOf(path)
  expect(text).toMatch(/save: \{ id: \$\.json\.id \}.*args: \{ id: "\$\{id\}" \}.*equals: "Order \$\{id\} is open"/s)
  for (const change of ['none', 'json-in-text', 'wording', 'big-integer', 'order', 'error-code']) {
    const target = { command: process.execPath, args: [fixture('shop-server.mjs'), change] }
    const failing = ({ steps }) => steps.flatMap(({ step, verdict }) => (verdict === 'same' ? [] : step))
    const [written, replayed] = await Promise.all([run(text, {}, target), replay(path, target)])
    expect([failing(written), written.passed], change).toEqual([failing(replayed), change === 'none'])
  }
})

test('learned links become saved values, also from inside a sentence, and no secret is written', async ({
  box,
  run,
}) => {
  const path = await record(box, 'tickets.jsonl', nodeServer('tickets', TICKETS), async ({ call }) => {
    const id = Number(/\d+/.exec((await call('open_in_words', { title: 'Costs ${5}' })).content[0].text)[0])
    await call('read_ticket', { id })
    await call('read_ticket', { id: -1 })
    await call('echo', { password: 'hunter2-hunter2' })
  })
  await box.cli(['replay', path, '--learn', ...onNode(TICKETS)])
  const text = await scenarioOf(path)
  expect(text).toContain('equals: "Ticket #${id} was opened, with 2 watchers."')
  expect(text).not.toContain('hunter2')
  const report = await run(text.replaceAll('${env:PASSWORD}', 'another'))
  expect(
    report.steps.flatMap(({ differences = [] }) => differences),
    text,
  ).toEqual([])
  expect(report.counts.same).toBe(4)
})

const twins = (data, text = data) => ({
  content: [{ type: 'text', text: JSON.stringify(text) }],
  structuredContent: data,
})
const at = ({ server }) => ({ url: server.url, protocol: server.protocol })

async function deskOf(box, tools, work) {
  const desk = await stage(box, tools, work)
  desk.list = () => ({ tools: Object.keys(tools).map((name) => ({ name, inputSchema: { type: 'object' } })) })
  return desk
}

test('twins keep their link and are expected once, and a text that stops agreeing is caught', async ({ box, run }) => {
  let id = 116
  const tools = { open: () => twins({ id: ++id }), get: (given) => twins({ id: given.id, title: 'Fire', votes: 117 }) }
  const desk = await deskOf(box, tools, async (call) => call('get', await call('open')))
  const link = { step: 1, rule: 'link', value: '{integer}', to: [{ step: 2, path: '$.params.arguments.id' }] }
  const paths = ['$.result.content[0].text.id', '$.result.structuredContent.id']
  await changeNotes(desk.path, { addRules: paths.map((path) => ({ ...link, path })), learned: true })
  const text = await scenarioOf(desk.path)
  expect([text.match(/Fire/g), text.match(/117/g), text.match(/value:/g)]).toEqual([['Fire'], ['117'], ['value:']])
  expect(verdictsOf(await run(text, {}, at(desk)))).toEqual(['same', 'same'])
  tools.get = (given) => twins({ id: given.id, title: 'Fire', votes: 117 }, { id: 117, title: 'Fire', votes: 117 })
  expect(verdictsOf(await run(text, {}, at(desk)))).toEqual(['same', 'failed'])
})

test('with no Learn, an id is never sent as it was recorded, also if it came from a list', async ({ box, run }) => {
  let tickets = [{ id: 100, title: 'Theirs' }]
  let id = 100
  const tools = {
    create_ticket: ({ title }) => `Created ticket #${tickets[tickets.push({ id: ++id, title }) - 1].id}`,
    import_ticket: ({ title }) => `Imported ${tickets.push({ id: ++id, title }) && title}`,
    list_tickets: () => ({ tickets }),
    delete_ticket: (given) => {
      tickets = tickets.filter((ticket) => ticket.id !== given.id)
      return `Deleted ticket ${given.id}`
    },
  }
  const desk = await deskOf(box, tools, async (call) => {
    await call('create_ticket', { title: 'Mine' })
    await call('import_ticket', { title: 'Also mine' })
    await call('list_tickets')
    for (const own of [101, 102]) await call('delete_ticket', { id: own })
  })
  const text = await scenarioOf(desk.path)
  expect((await run(text, {}, at(desk))).verdict.reason, text).toBeUndefined()
  const theirs = [100, 101, 102].map((other) => ({ id: other, title: `Theirs ${other}` }))
  tickets = [...theirs]
  await run(text, {}, at(desk))
  expect(tickets).toEqual(theirs)
})

test('a step is not sent where it is unclear whether it means an id that has changed', async ({ box, run }) => {
  let id = 6
  const tools = { create_ticket: () => ({ id: ++id }), purge: () => 'Done' }
  const desk = await deskOf(box, tools, async (call) => call('purge', { shelf: (await call('create_ticket')).id }))
  desk.calls = []
  const { passed } = await run(await scenarioOf(desk.path), {}, at(desk))
  expect([passed, desk.calls]).toEqual([false, ['create_ticket({})']])
})

test('a rules file’s setup, folders and arguments go along, with folders from the new place', async ({ box }) => {
  const desk = await deskOf(box, { note: () => 'Done' }, (call) => call('note', { text: 'a' }))
  const steps = { 1: { arguments: { text: '${uuid} ${env:WHO} ${other}' } } }
  const notes = { setup: { command: 'make reset', cwd: 'db' }, folders: { '/home/ann': 'files' }, steps }
  writeFileSync(notesPath(desk.path), JSON.stringify(notes))
  const file = box.path('tests/a.wirescope.yaml')
  await exportSession(desk.path, file)
  expect(parse(readFileSync(file, 'utf8'))).toMatchObject({
    setup: { command: 'make reset', cwd: '../db' },
    folders: { '/home/ann': '../files' },
    steps: [{ args: { text: '${uuid} ${env:WHO} $${other}' } }],
  })
})

test('an id that was read is not sent on if the answer was of another record', async ({ box, run }) => {
  let latest = { id: 4101, title: 'Mine' }
  const tools = { get_latest_ticket: () => latest, delete_ticket: () => 'Done' }
  const desk = await deskOf(box, tools, async (call) =>
    call('delete_ticket', { id: (await call('get_latest_ticket')).id }),
  )
  const text = await scenarioOf(desk.path)
  desk.calls = []
  for (const next of [
    { id: 4102, title: 'Mine' },
    { id: 4103, title: 'Theirs' },
  ]) {
    latest = next
    await run(text, {}, at(desk))
  }
  expect(desk.calls.filter((call) => call.startsWith('delete'))).toEqual(['delete_ticket({"id":4102})'])
})

test('a fresh argument of the rules file is one variable, and an answer too long for a file is named', async ({
  box,
  run,
}) => {
  const tools = {
    create_user: ({ login }) => `Made ${login}`,
    delete_user: () => 'Done',
    photo: () => '~'.repeat(2 ** 21),
  }
  const desk = await deskOf(box, tools, async (call) => {
    for (const name of Object.keys(tools)) await call(name, { login: 'ada-lovelace' })
  })
  await changeNotes(desk.path, { step: 1, setting: { arguments: '{"login":"qa-${uuid}"}' } })
  const text = await scenarioOf(desk.path)
  expect(text).toMatch(/^# The answer to step 3 is too long/)
  expect(text).not.toContain('lovelace')
  expect((await run(text, {}, at(desk))).passed).toBe(true)
})

test('an id that is sent as a key is followed, and one in another spelling is not sent once it has changed', async ({
  box,
  run,
}) => {
  let count = 100
  const tools = { create_order: () => ({ id: `ORD-${++count}` }), void_order: () => 'Done', delete_order: () => 'Done' }
  const desk = await deskOf(box, tools, async (call) => {
    const { id } = await call('create_order')
    await call('void_order', { orders: { [id]: true } })
    await call('delete_order', { id: id.toLowerCase() })
  })
  desk.calls = []
  const { passed } = await run(await scenarioOf(desk.path), {}, at(desk))
  expect([passed, desk.calls]).toEqual([false, ['create_order({})', 'void_order({"orders":{"ORD-102":true}})']])
})
