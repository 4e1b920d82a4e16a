/** What a replay sends when an answer's value has changed. The server's own log of calls is the judge. */
import { describe, expect } from 'vitest'
import { readBaseline } from '@main/replay/baseline'
import { diffSessions } from '@main/replay/diff-sessions'
import { acceptRun } from '@main/replay/update'
import { settle } from '@main/cli/settle'
import { changeNotes } from '@main/session/notes'
import { readSteps } from '@main/session/steps'
import { test } from '../box'
import { Stage, stage, useDataFolder } from './stage'

useDataFolder()

const UNSENT = 'unsent'
const failure = { content: [{ type: 'text', text: 'The database is locked' }], isError: true }
const blocks = (...texts) => ({ content: texts.map((text) => ({ type: 'text', text })) })
const mine = (id, more) => ({ id, title: 'QA', ...more })
const theirs = (id) => ({ id, title: 'Payroll' })

/**
 * Each step is a tool, its arguments, its recorded answer, and its answer in the replay if that is another. Each call
 * has the next answer of its tool.
 */
async function scripted(box, steps, listed) {
  const server = new Stage(box, {})
  const answerWith = (pick) => {
    for (const [name] of steps) {
      const queue = steps.filter(([other]) => other === name)
      server.tools[name] = () => pick(queue.shift())
    }
  }
  server.list = () => ({ tools: listed })
  answerWith(([, , recorded = 'Done']) => recorded)
  await server.record(async (call, { send }) => {
    if (listed) await send('tools/list')
    for (const [name, given] of steps) await call(name, given)
  })
  server.again = (options) => {
    answerWith(([, , recorded = 'Done', now = recorded]) => now)
    return server.replay(options)
  }
  return server
}

/** The arguments that the last step was sent with. */
async function lastSent(server, options) {
  const { steps } = await server.again(options)
  const { name, isUnsent } = steps.at(-1)
  const sent = server.calls.findLast((call) => call.startsWith(`${name}(`))
  if (isUnsent) expect(server.calls).toHaveLength(steps.filter((step) => step.tookMs !== undefined && step.name).length)
  return isUnsent ? UNSENT : JSON.parse(sent.slice(name.length + 1, -1))
}

const created = ['create_ticket', { title: 'QA' }, { id: 101 }, { id: 250 }]
const first = ['create_ticket', { title: 'QA' }, { id: 1 }, { id: 7 }]
const listed = (before, now) => ['list_tickets', {}, before, now]
const deleted = ['delete_ticket', { id: 101 }]
const item = ['create_item', {}, { id: 101 }, { id: 250 }]
const ordered = (now) => ['create_order', { item_id: 101 }, { item_id: 101 }, { item_id: now }]
const made = (before, now) => ['create_ticket', { title: 'QA plan', size: 3 }, before, now]
const plan = (id, more) => ({ id, title: 'QA plan', size: 3, owner: 'qa', ...more })

/** By name: the steps, and what the last is to be sent. */
const CASES = {
  'an id under its thing’s name': [created, ['shred', { ticket_id: 101 }], { ticket_id: 250 }],
  'an id for a tool of its thing': [first, ['void_ticket', { target: 1 }], { target: 7 }],
  'an id for a tool that names no thing': [created, ['archive', { id: 101 }], { id: 250 }],
  'an id under a thing’s name that is a common word': [item, ['adjust_stock', { item_id: 101 }], { item_id: 250 }],
  'an id for a tool that sets an amount': [first, ['set_priority', { id: 1, priority: 1 }], { id: 7, priority: 1 }],
  'an id for a tool that sets its record': [
    ['create_page', {}, { id: 101 }, { id: 250 }],
    ['set_page', { page: 101 }],
    { page: 250 },
  ],
  'an id that an answer repeats wrongly': [item, ordered(249), ['delete_item', { id: 101 }], { id: 250 }],
  'an id that only a wrong echo names well': [
    created,
    ['move_issue', { ticket_id: 101 }, { id: 101 }, { id: 249 }],
    ['close_issue', { id: 101 }],
    UNSENT,
  ],
  'the client’s own id, repeated wrongly': [['touch_ticket', { id: 101 }, { id: 101 }, { id: 55 }], deleted, UNSENT],
  'a new record with another title': [made(plan(101), plan(55, { title: 'Payroll' })), deleted, UNSENT],
  'a new record with another owner': [made(plan(101), plan(55, { owner: 'bob' })), deleted, UNSENT],
  'a sentence about another record': [made('Created #101: QA plan', 'Created #55: Payroll'), deleted, UNSENT],
  'a sentence in new words': [made('Created #101: QA plan', 'Opened #250, "QA Plan"'), deleted, { id: 250 }],
  'a new record with other faults': [made(plan(101), { id: 250, size: 0, note: 'Hi' }), deleted, { id: 250 }],
  'an id in a list': [created, ['close_tickets', { ids: [55, 101] }], { ids: [55, 250] }],
  'an id in an address': [created, ['drop', { uri: 'desk://tickets/101' }], { uri: 'desk://tickets/250' }],
  'an id in a sentence': [created, ['run', { task: 'Close ticket 101 now' }], { task: 'Close ticket 250 now' }],
  'an id in JSON text': [created, ['run', { body: '{"ticket_id":101}' }], { body: '{"ticket_id":250}' }],
  'an id in SQL': [
    created,
    ['query', { sql: 'DELETE FROM tickets WHERE id IN (55, 101)' }],
    { sql: 'DELETE FROM tickets WHERE id IN (55, 250)' },
  ],
  'an id as a key': [created, ['update_tickets', { changes: { 101: 'closed' } }], { changes: { 250: 'closed' } }],
  'an id that was given as a key': [
    ['create_ticket', {}, { tickets: { 101: { title: 'QA' } } }, { tickets: { 250: { title: 'QA' } } }],
    deleted,
    { id: 250 },
  ],
  'an id from a sentence': [['create_ticket', {}, 'Saved as 101.', 'Saved as 250.'], deleted, { id: 250 }],
  'an id with dots and slashes': [
    ['create_ticket', {}, { id: 'T-2027/01.15-7' }, { id: 'T-2028/02.01-9' }],
    ['drop', { uri: 'desk://tickets/T-2027/01.15-7' }],
    { uri: 'desk://tickets/T-2028/02.01-9' },
  ],
  'an id that is a word': [
    ['create_branch', {}, { name: 'otter' }, { name: 'heron' }],
    ['delete_branch', { name: 'otter' }],
    { name: 'heron' },
  ],
  'a path that the server chose': [
    ['save_draft', {}, 'Wrote /drafts/untitled.md', 'Wrote /drafts/untitled-copy.md'],
    ['delete_file', { path: '/drafts/untitled.md' }],
    { path: '/drafts/untitled-copy.md' },
  ],
  'an id that is given again after its record has gone': [
    created,
    deleted,
    ['create_ticket', {}, { id: 101 }, { id: 251 }],
    deleted,
    { id: 251 },
  ],
  'a child with its parent’s id': [
    first,
    ['create_comment', { id: 1 }, { id: 1, ticket_id: 1 }, { id: 40, ticket_id: 7 }],
    ['move_comment', { id: 1, ticket_id: 1 }],
    { id: 40, ticket_id: 7 },
  ],
  'an id for a tool that starts its thing': [first, ['start_ticket', { id: 1 }], { id: 7 }],
  'an id among other words': [
    ['draft', {}, 'Saved draft 101', 'Stored as draft 250'],
    ['burn', { draft: 101 }],
    { draft: 250 },
  ],
  'the short form of a hash': [
    ['commit', {}, { sha: '2cf24dba5fb0a30e26e83b2ac5b9e29e' }, { sha: 'e3b0c44298fc1c149afbf4c8996fb924' }],
    ['revert', { ref: '2cf24db' }],
    { ref: 'e3b0c44' },
  ],
  'an id in other spellings': [
    ['create_ticket', {}, { id: 'QA/7', key: 'TIC00101' }, { id: 'QA/9', key: 'TIC00250' }],
    ['merge', { uri: 'desk://tickets/QA%2F7', key: 'tic00101', ticket: 101 }],
    { uri: 'desk://tickets/QA%2F9', key: 'tic00250', ticket: 250 },
  ],
  'an id that the answer to its request names': [
    created,
    ['open_reminder', { id: 101 }, { id: 9, ticket: 101 }],
    { id: 250 },
  ],
  'the number of an id, in a path': [
    ['create_ticket', {}, { key: 'TIC-101' }, { key: 'TIC-250' }],
    ['drop', { key: '/tickets/101.json' }],
    { key: '/tickets/250.json' },
  ],
  'an id that its title has by chance': [
    ['manage_task', { title: 'Room 96' }, { number: 96, title: 'Room 96' }, { number: 120, title: 'Room 96' }],
    ['manage_task', { target: 96 }],
    { target: 120 },
  ],
  'a row whose title has its id by chance': [
    listed({ rows: [{ id: 101, title: 'Room 101' }] }, { rows: [theirs(101), { id: 250, title: 'Room 101' }] }),
    deleted,
    { id: 250 },
  ],
  'a cursor': [
    listed({ rows: [mine(5)], next_cursor: '5' }, { rows: [theirs(9)], next_cursor: '9' }),
    ['list_tickets', { cursor: '5' }],
    { cursor: '9' },
  ],
  'a version': [['get_page', {}, { version: 3 }, { version: 8 }], ['update_page', { version: 3 }], { version: 8 }],

  'amounts and words that equal an id': [
    ['create_ticket', {}, { id: 1, status: 'open' }, { id: 7, status: 'new' }],
    ['order', { page: 1, quantity: 1, nights: 1, status: 'open', note: 'Keep it open' }],
    { page: 1, quantity: 1, nights: 1, status: 'open', note: 'Keep it open' },
  ],
  'an id that equals a count': [
    ['stats', {}, 'Found 3 tickets in 3 ms', 'Found 9 tickets in 4 ms'],
    ['delete_user', { id: 3 }],
    { id: 3 },
  ],
  'another thing’s id that an answer gave': [
    created,
    ['list_users', {}, { users: [{ id: 101, name: 'Ada' }] }],
    ['delete_user', { id: 101 }],
    { id: 101 },
  ],
  'another thing’s small id': [['create_user', {}, { id: 5 }], first, ['invite', { user_id: 1 }], { user_id: 1 }],
  'a value that the client sent first': [
    ['pin', { board_id: 101 }],
    created,
    ['unpin', { board_id: 101 }],
    { board_id: 101 },
  ],
  'words that the client sent first': [
    ['create_ticket', { title: 'In room 101' }, { id: 101, title: 'In room 101' }, { id: 250, title: 'In room 101' }],
    ['create_ticket', { title: 'Also in room 101' }],
    { title: 'Also in room 101' },
  ],
  'another id that shares a part': [
    ['create_ticket', {}, { id: 'TIC-2027/07-001' }, { id: 'TIC-2028/01-013' }],
    ['close_ticket', { id: 'TIC-2027/06-001' }],
    { id: 'TIC-2027/06-001' },
  ],
  'today’s date': [
    ['status', {}, { today: '2027-01-01' }, { today: '2027-02-01' }],
    ['book', { day: '2027-01-01' }],
    { day: '2027-01-01' },
  ],

  'an id under another name': [created, ['close_issue', { issue_id: 101 }], UNSENT],
  'an id for a tool of another thing': [created, ['wipe_issue', { id: 101 }], UNSENT],
  'an id in a command': [created, ['run', { command: 'rm 101' }], UNSENT],
  'an id that two things had': [created, ['create_user', {}, { id: 101 }], ['archive', { id: 101 }], UNSENT],
  'a name that reads and then writes': [created, ['get_and_lock', { slot: 101 }], UNSENT],
  'an unclear id for a call that reads': [created, ['get_issue', { slot: 101 }], { slot: 250 }],

  'an id of a call that failed': [['create_ticket', {}, { id: 101 }, failure], deleted, UNSENT],
  'an id of a call that failed, which equals an argument': [
    ['create_ticket', { quantity: 101 }, 'See /tickets/101', failure],
    deleted,
    UNSENT,
  ],
  'an id that equals a large amount': [
    ['manage_ticket', { quantity: 4816 }, 'Made #4816', failure],
    ['manage_ticket', { target: 4816 }],
    UNSENT,
  ],
  'an id that the answer has lost': [['create_ticket', {}, { id: 101 }, { ok: true }], deleted, UNSENT],
  'an id that a stale look-up gave': [
    ['create_ticket', {}, { id: 101 }, failure],
    ['get_ticket', { id: 101 }, { comment_id: 33 }],
    ['delete_comment', { id: 33 }],
    UNSENT,
  ],
  'an id that a guessed look-up gave': [
    created,
    ['get_room', { id: 101 }, { booking_id: 33 }, { booking_id: 44 }],
    ['cancel_booking', { id: 33 }],
    UNSENT,
  ],

  'a row that has moved': [listed({ rows: [mine(101)] }, { rows: [theirs(101), mine(250)] }), deleted, { id: 250 }],
  'a row that is gone': [listed({ rows: [mine(101)] }, { rows: [theirs(55)] }), deleted, UNSENT],
  'a row whose id is now another’s': [listed({ rows: [mine(101)] }, { rows: [theirs(101)] }), deleted, UNSENT],
  'a row that has stayed': [
    listed({ rows: [mine(101, { status: 'open' })] }, { rows: [theirs(55), mine(101, { status: 'new' })] }),
    deleted,
    { id: 101 },
  ],
  'a row beside one that was left behind': [
    listed({ rows: [mine(101)] }, { rows: [mine(101), mine(102)] }),
    deleted,
    UNSENT,
  ],
  'a line with a random id, beside one that was left behind': [
    listed('- a3f91c07be QA, batch 12', '- 77d0e4b21f QA, batch 13\n- a3f91c07be QA, batch 12'),
    ['close_ticket', { id: 'a3f91c07be' }],
    UNSENT,
  ],
  'a row with nothing but its id': [listed({ ids: [101] }, { ids: [55] }), deleted, UNSENT],
  'a file that is gone': [
    ['list_files', {}, { files: [{ name: 'a.txt', owner: 'qa' }] }, { files: [{ name: 'b.txt', owner: 'qa' }] }],
    ['delete_file', { name: 'a.txt' }],
    UNSENT,
  ],
  'a line that has moved': [listed('Found 1:\n- #101 QA', 'Found 2:\n- #55 Payroll\n- #250 QA'), deleted, { id: 250 }],
  'a line that is another’s': [listed('#101 QA', '#55 Payroll'), deleted, UNSENT],
  'rows on one line': [['tickets', {}, '#101 QA', '#55 Payroll, #250 QA'], deleted, UNSENT],
  'a table’s row': [
    listed('| id | title |\n| 101 | QA |', '| id | title |\n| 55 | Payroll |\n| 250 | QA |'),
    deleted,
    { id: 250 },
  ],
  'a run of fields': [listed('Id: 101\nTitle: QA', 'Id: 55\nTitle: Payroll\nId: 250\nTitle: QA'), deleted, { id: 250 }],
  'a block for each row': [
    listed(blocks(JSON.stringify(mine(101))), blocks(JSON.stringify(theirs(55)), JSON.stringify(mine(250)))),
    deleted,
    { id: 250 },
  ],
  'the latest record': [['latest_ticket', {}, mine(101), theirs(300)], deleted, UNSENT],
  'a list that shows a stranger under the old id': [
    created,
    listed({ ids: [101] }, { ids: [101, 250] }),
    deleted,
    { id: 250 },
  ],
}

describe.concurrent('a plain replay', () => {
  test.for(Object.keys(CASES))('%s', async (name, { box }) => {
    const server = await scripted(box, CASES[name].slice(0, -1))
    expect(await lastSent(server)).toEqual(CASES[name].at(-1))
  })

  test.for([
    [{ readOnlyHint: true }, 'peek', { slot: 250 }],
    [{ readOnlyHint: false }, 'get_next', UNSENT],
  ])('believes the annotations %o before a name', async ([annotations, name, sent], { box }) => {
    const tools = [{ name, inputSchema: { type: 'object' }, annotations }]
    expect(await lastSent(await scripted(box, [created, [name, { slot: 101 }]], tools))).toEqual(sent)
  })

  test('follows an id in edited arguments, and sends none whose step was left out', async ({ box }) => {
    const server = await scripted(box, [created, ['delete_ticket', {}]])
    const edited = { 2: { arguments: { id: 101, force: true } } }
    box.write('session.wirescope.json', { steps: edited })
    expect(await lastSent(server)).toEqual({ id: 250, force: true })
    expect(await lastSent(server, { only: new Set([2]) })).toBe(UNSENT)
    box.write('session.wirescope.json', { steps: { ...edited, 1: { skip: true } } })
    expect((await server.again()).verdict.reason).toContain('101 from step 1, which is skipped')
  })

  test('offers the new row, where the recorded one is still listed under another title', async ({ box }) => {
    const rows = [theirs('INC-2708-107'), mine('INC-2708-108')]
    const steps = [listed({ rows: [mine('INC-2708-107')] }, { rows }), ['edit_ticket', { id: 'INC-2708-107' }]]
    const report = await (await scripted(box, steps)).again()
    expect(report.steps[1].questions).toMatchObject([{ now: 'INC-2708-108' }])
  })

  test('gives each of two overlapping calls its own id', async ({ box }) => {
    let base = 100
    const tools = { create_ticket: ({ n }) => ({ id: base + n }), delete_ticket: () => 'Done' }
    const server = await stage(box, tools, async (call) => {
      const made = await Promise.all([1, 2].map((n) => call('create_ticket', { n })))
      await Promise.all(made.map(({ id }) => call('delete_ticket', { id })))
    })
    base = 101
    await server.replay()
    expect(server.calls.slice(2).sort()).toEqual(['delete_ticket({"id":102})', 'delete_ticket({"id":103})'])
  })

  test('asks, and does what each answer says', async ({ box }) => {
    const server = await scripted(box, [
      ['create_ticket', {}, 'Opened ticket 101 for you', 'Opened ticket 250 for you'],
      ['close_issue', { issue_id: 101 }],
    ])
    const report = await server.again()
    const { passed, steps } = report
    const [question] = steps[1].questions
    expect([passed, question]).toMatchObject([false, { value: '101', now: '250', from: { step: 1 } }])
    await expect(acceptRun(server.run, report)).rejects.toThrow('Not sent')
    for (const [typed, issue_id] of [
      [['what?', 's'], 250],
      [['u'], 101],
    ]) {
      const addRules = await settle({ say: () => {}, ask: async () => typed.shift() }, [question])
      expect(steps[1].reason).toContain(JSON.stringify(addRules[0]))
      box.write('session.wirescope.json', {})
      await changeNotes(server.path, { addRules })
      expect(await lastSent(server)).toEqual({ issue_id })
      expect((await server.again()).passed).toBe(issue_id === 250)
    }
  })
})

describe.concurrent('after Learn', () => {
  const link = (path) => ({ rule: 'link', step: 1, path, to: [{ step: 2, path: '$.params.arguments.id' }] })
  const ROW = '$.result.structuredContent.rows[0].id'

  test.for([
    ['a look-alike in another row', ROW, listed({ rows: [mine(101)] }, { rows: [theirs(55), mine(250)] }), UNSENT],
    [
      'a row that has moved, with its id',
      ROW,
      listed({ rows: [mine(101)] }, { rows: [theirs(55), mine(101)] }),
      { id: 101 },
    ],
    ['a row that is gone', ROW, listed({ rows: [mine(101)] }, { rows: [theirs(55)] }), UNSENT],
    ['an error’s text', '$.result.content[0].text', ['create_ticket', {}, '101', failure], UNSENT],
  ])('a link is not followed to %s', async ([, path, source, sent], { box }) => {
    const server = await scripted(box, [source, deleted])
    box.write('session.wirescope.json', { learned: true, rules: [link(path)] })
    expect(await lastSent(server)).toEqual(sent)
  })

  test.for([
    ['as a key', (id) => ({ changes: { [id]: 'closed' } })],
    ['in an address', (id) => ({ id: `app://tickets/${id}` })],
    ['beside a number that it ends in', (id) => ({ sql: `WHERE id = '${id}' LIMIT 101` })],
    ['in small letters', (id) => ({ id: id.toLowerCase() })],
  ])('an id that is sent %s is linked', async ([, naming], { box }) => {
    let next = 101
    const tools = {
      create_ticket: () => ({ id: `TIC-${next++}`, home: 'https://app.test/tickets' }),
      close_ticket: () => 'Done',
    }
    const server = await stage(box, tools, async (call) =>
      call('close_ticket', naming((await call('create_ticket')).id)),
    )
    await server.learn()
    expect(await server.changes()).toEqual([])
    expect(server.calls[1]).toBe(`close_ticket(${JSON.stringify(naming(`TIC-${next - 1}`))})`)
  })

  test.for([
    ['its request', 'create_order', 'item_id', 'item_id', 'delete_item'],
    ['its request, under another name', 'move_order', 'item_id', 'id', 'drop_order'],
    ['an earlier answer', 'checkout', undefined, 'item_id', 'delete_item'],
  ])('an answer that repeats the id of %s is no source', async ([, middle, given, key, last], { box }) => {
    let id = 100
    let slip = 0
    const tools = { create_item: () => ({ id: ++id }), [middle]: () => ({ [key]: id - slip }), [last]: () => 'Done' }
    const server = await stage(box, tools, async (call) => {
      await call('create_item')
      await call(middle, given ? { [given]: id } : {})
      await call(last, { id })
    })
    expect((await server.learn()).rules).toMatchObject([{ rule: 'link', step: 1 }])
    expect(await server.changes()).toEqual([])
    slip = 50
    expect(await server.changes()).toContain(`2 $.result.structuredContent.${key}`)
    expect(server.calls.slice(2)).toEqual(key === 'id' ? [] : [`${last}({"id":${id}})`])
  })

  test.for([
    [250, 250, true],
    [250, 249, false],
    [250, 101, false],
    [101, 100, false],
  ])('a link from an echo takes the first value, %i, when the echo is %i', async ([id, echo, passed], { box }) => {
    const server = await scripted(box, [item.with(3, { id }), ordered(echo), ['delete_item', { id: 101 }]])
    const from = (step, key, to) => ({
      rule: 'link',
      step,
      path: `$.result.structuredContent.${key}`,
      to: [{ step: step + 1, path: `$.params.arguments.${to}` }],
    })
    box.write('session.wirescope.json', { learned: true, rules: [from(1, 'id', 'item_id'), from(2, 'item_id', 'id')] })
    expect([(await server.again()).passed, server.calls[2]]).toEqual([passed, `delete_item({"id":${id}})`])
  })

  test.for([
    [{ id: 250, user_id: 101 }, true],
    [{ id: 101, user_id: 101 }, false],
  ])('a linked value is expected where the answer repeats it: %o', async ([now, passed], { box }) => {
    const server = await scripted(box, [created, [...deleted, { id: 101, user_id: 101 }, now]])
    box.write('session.wirescope.json', { learned: true, rules: [link('$.result.structuredContent.id')] })
    expect((await server.again()).passed).toBe(passed)
  })

  test('a row whose id Learn saw stand still is not taken for a look-alike', async ({ box }) => {
    const server = await scripted(box, [listed({ rows: [theirs(101)] }, { rows: [theirs(250)] }), deleted])
    box.write('session.wirescope.json', { learned: true })
    expect(await lastSent(server)).toBe(UNSENT)
  })

  test('no run is to be accepted for what an unsent step has left undone', async ({ box }) => {
    let id = 100
    let state
    const tools = {
      create_ticket: () => {
        state = 'open'
        return { id: ++id }
      },
      close_issue: () => (state = 'closed'),
      status: () => state,
    }
    const server = await stage(box, tools, async (call) => {
      await call('close_issue', { issue_id: (await call('create_ticket')).id })
      await call('status')
    })
    const { caveats } = await server.learn()
    expect(caveats).toMatchObject([{ step: 3, message: expect.stringMatching(/step 2 was not sent/) }])
  })

  test('a value with no link is sent on trust, also when a rule hides it, and Learn then links it', async ({ box }) => {
    let id = 101
    const tools = { create_ticket: () => ({ id }), delete_ticket: () => 'Done' }
    const server = await stage(box, tools, async (call) => call('delete_ticket', await call('create_ticket')))
    const notes = { learned: true, rules: [{ rule: 'type', path: '$.result.structuredContent.id' }] }
    box.write('session.wirescope.json', notes)
    id = 250
    const report = await server.replay({ keepsAnswers: true })
    expect(server.calls[1]).toBe('delete_ticket({"id":250})')
    const compared = await diffSessions(await readBaseline(server.path), await readSteps(report.run))
    for (const { verdict } of [report, server.run.rejudge(notes), compared.report])
      expect(verdict.reason).toMatch(/on trust.*Run Learn/)
    await expect(server.update()).rejects.toThrow('Run Learn')
    await server.learn()
    expect(await server.changes()).toEqual([])
  })

  test('a value that has changed for good is no link, and is accepted together with its requests', async ({ box }) => {
    let sha = '2cf24dba5fb0a30e26e83b2ac5b9e29e'
    const tools = { hash: () => ({ sha }), verify: (given) => (given.sha === sha ? 'Right' : 'Wrong') }
    const server = await stage(box, tools, async (call) => call('verify', await call('hash')))
    sha = 'e3b0c44298fc1c149afbf4c8996fb924'
    await expect(server.update()).rejects.toThrow('Run Learn')
    expect(await server.learn()).toMatchObject({ rules: [], changed: [1] })
    expect(await server.changes()).toEqual(['1 $.result.structuredContent.sha'])
    await server.update()
    expect([await server.changes(), box.read(server.path).includes('2cf24dba')]).toEqual([[], false])
  })
})

test('an offered link expects the new id where it is repeated, and not where another argument is', async ({ box }) => {
  const id = 123
  const steps = [
    ['create_ticket', {}, { id }, { id: 250 }],
    ['move_issue', { issue_id: id, lane: id }, { issue_id: id, lane: id }],
  ]
  const [{ link }] = (await (await scripted(box, steps)).again()).steps[1].questions
  const paths = link.addRules[0].to.map(({ path }) => path)
  expect(paths).toEqual(['$.params.arguments.issue_id', '$.result.structuredContent.issue_id'])
})
