import { randomBytes, randomInt, randomUUID } from 'node:crypto'
import { describe, expect } from 'vitest'
import { changeNotes } from '@main/session/notes'
import { test } from '../box'
import { stage, useDataFolder } from './stage'

useDataFolder()

const TEXT = '$.result.content[0].text'
const DATA = '$.result.structuredContent'
const HOUR = 3_600_000
const hex = (bytes) => randomBytes(bytes).toString('hex')
const iso = (ahead = 0) => new Date(Date.now() + ahead).toISOString()
const order = () => randomInt(10_000, 99_999)
const turns = (...values) => {
  let turn = 0
  return () => values[turn++ % values.length]
}
const counter =
  (from = 1) =>
  () =>
    from++

/** By name: what a tool answers, and real changes to that. */
const CASES = {
  'a number in a sentence': [
    () => `Order #${order()} placed: 2 items, total 42.50 EUR`,
    () => `Order #${order()} placed: 7 items, total 42.50 EUR`,
    () => `Order #${order()} placed: 2 items, total 0.00 EUR`,
    () => `Order #${order()} refused: 2 items, total 42.50 EUR`,
    () => 'Order #NaN placed: 2 items, total 42.50 EUR',
  ],
  'a clock beside a fixed date': [
    () => `Booked at ${iso()}. Delivery on 2031-03-01 10:00`,
    () => `Booked at ${iso()}. Delivery on 1970-01-01 00:00`,
    () => 'Booked at 1970-01-01T00:00:00.000Z. Delivery on 2031-03-01 10:00',
    () => `Booked at ${iso().slice(0, -1)}. Delivery on 2031-03-01 10:00`,
    () => `Booked at ${new Date().toUTCString()}. Delivery on 2031-03-01 10:00`,
  ],
  'a short id': [
    () => `Created cart cart_${hex(4)} with free shipping`,
    () => `Created cart cart_${hex(4)} with no shipping`,
    () => `Created cart bag_${hex(4)} with free shipping`,
    () => 'Created cart cart_undefined with free shipping',
    () => 'Created cart cart_ with free shipping',
  ],
  'a time ahead of the clock': [
    () => ({ expires: iso(HOUR), epoch: Math.floor(Date.now() / 1000) }),
    () => ({ expires: iso(24 * HOUR), epoch: Math.floor(Date.now() / 1000) }),
    () => ({ expires: iso(HOUR), epoch: Date.now() }),
    () => ({ expires: iso(HOUR), epoch: 0 }),
    () => ({ expires: iso(HOUR), epoch: String(Math.floor(Date.now() / 1000)) }),
  ],
  'clocks as people write them': [
    () =>
      `${new Date()} | ${new Date().toLocaleString('en-US')} | ${new Date().toLocaleString('de-DE')} | open 09:00:00`,
    () =>
      `${new Date()} | ${new Date().toLocaleString('en-US')} | ${new Date().toLocaleString('de-DE')} | open 17:00:00`,
  ],
  'tokens with separators in ever new places': [
    () => ({
      nano: `tok_${randomBytes(16).toString('base64url')}`,
      b64: randomBytes(20).toString('base64'),
      id: randomUUID(),
    }),
    () => ({ nano: 'tok_', b64: randomBytes(20).toString('base64'), id: randomUUID() }),
    () => ({ nano: `tok_${randomBytes(16).toString('base64url')}`, b64: 'error', id: randomUUID() }),
    () => ({
      nano: `tok_${randomBytes(16).toString('base64url')}`,
      b64: randomBytes(20).toString('base64'),
      id: '00000000-0000-0000-0000-000000000000',
    }),
  ],
  'a duration, and text with no spaces': [
    () => `订单${order()}已创建，共3件 (${order() / 7}ms)`,
    () => `订单${order()}已创建，共4件 (${order() / 7}ms)`,
    () => `订单${order()}已创建，共3件 (${order() / 7}s)`,
  ],
  'two items of a list': [
    () => ({ rows: [{ n: order() }, { n: order() }, { n: 5 }] }),
    () => ({ rows: [{ n: order() }, { n: order() }, { n: 6 }] }),
  ],
  'an id that is given twice': [
    () => ((id) => ({ id, url: `https://shop.test/orders/${id}` }))(randomUUID()),
    () => ({ id: randomUUID(), url: `https://shop.test/orders/${randomUUID()}` }),
  ],
  'a log': [
    () => Array.from({ length: 30 }, (_, at) => `${iso()} job ${at} done`).join('\n'),
    () => Array.from({ length: 30 }, (_, at) => `${iso()} job ${at === 17 ? 71 : at} done`).join('\n'),
  ],
}
const quote = turns('Fortune favours the bold', 'Be kind', 'All things pass in time', 'Never give up hope', 'Look up')
CASES['a random sentence'] = [() => `Quote: ${quote()}\nCost: 3 credits`, () => `Quote: ${quote()}\nCost: 4 credits`]
const shuffle = turns([0, 1, 2], [2, 0, 1], [1, 2, 0], [2, 1, 0])
const people = (age) => ({
  rows: shuffle().map((at) => ({ name: ['Ada', 'Bo', 'Cy'][at], age: [age, 20, 30][at], seen: at ? iso() : 'never' })),
})
CASES['a list in any order'] = [() => people(10), () => people(11)]
const lines = (last) =>
  shuffle()
    .map((at) => ['a.txt', 'b.txt', last][at])
    .join('\n')
CASES['lines in any order'] = [() => lines('c.txt'), () => lines('d.txt')]
const stamped = (last) => lines(last).replaceAll('.txt', () => `.txt ${order()}`)
CASES['lines in any order, each with a random number'] = [() => stamped('c.txt'), () => stamped('d.txt')]
CASES['keys that are ids'] = [
  () => ({ byId: { [randomUUID()]: { name: 'Ada', at: iso() } } }),
  () => ({ byId: { [randomUUID()]: { name: 'Bo', at: iso() } } }),
  () => ({ byId: { [randomUUID()]: { name: 'Ada', at: iso() }, [randomUUID()]: {} } }),
]
const size = counter()
const notes = (first) => [first, ...Array.from({ length: size() - 1 }, () => 'milk'), 'The end'].join('\n')
CASES['a text that grows'] = [() => notes('eggs'), () => notes('ham')]
const isCached = turns(true, false)
const cached = (n) => ({ n, ...(isCached() ? { cached: true } : {}) })
CASES['a key that comes and goes'] = [() => cached(1), () => cached(2), () => ({ n: 1, cached: 'yes' })]

describe.concurrent('after Learn', () => {
  test.for(Object.keys(CASES))('%s passes as it is, and fails with any other change', async (name, { box }) => {
    const [usual, ...changed] = CASES[name]
    const server = await stage(box, { tool: usual }, (call) => call('tool'))
    const { rules, changed: unexplained } = await server.learn()
    const why = JSON.stringify(rules)
    expect(unexplained, why).toEqual([])
    expect(await server.changes(), why).toEqual([])
    for (const tool of changed) {
      server.tools.tool = tool
      expect(await server.changes(), `${tool} under ${why}`).toEqual([expect.stringMatching(/^1 \$\.result\./)])
    }
  })

  test.for([
    ['a fixed time of day', () => ({ opens: '09:00:00' }), () => ({ opens: '17:00:00' })],
    ['a fixed date', () => 'Due 2031-03-01', () => `Due ${iso().slice(0, 10)}`],
    ['a number beside a random one', () => `Order ${order()}: 2 items`, () => `Order ${order()}: 7 items`],
    ['the words around an id', () => `Order ${order()}`, () => `Purchase no. ${order()}`],
    ['the kind of an id', () => ({ id: randomUUID() }), () => ({ id: String(order()) })],
    ['the prefix of an id', () => `ORD${order()}`, () => `INV${order()}`],
    ['how long a token lasts', () => ({ expires: iso(HOUR) }), () => ({ expires: iso(24 * HOUR) })],
  ])('a change of %s that was there while it ran is still a change', async ([, usual, changed], { box }) => {
    const server = await stage(box, { tool: usual }, (call) => call('tool'))
    server.tools.tool = changed
    const { rules, changed: unexplained } = await server.learn()
    expect([unexplained, (await server.changes()).length], JSON.stringify(rules)).toEqual([[1], 1])
  })

  test('today’s date is a clock although the request has it inside an id', async ({ box }) => {
    const today = new Date().toISOString().slice(0, 10)
    const server = await stage(box, { read: () => ({ on: today }) }, (call) => call('read', { id: `INV-${today}-1` }))
    expect((await server.learn()).rules).toMatchObject([{ path: '$.result.structuredContent.on' }])
  })

  test('today’s date is a clock, unless the request gave it', async ({ box }) => {
    const server = await stage(box, { clock: () => iso().slice(0, 10), echo: ({ day }) => day }, async (call) => {
      await call('clock')
      await call('echo', { day: `${iso().slice(0, 10)} at noon` })
    })
    expect((await server.learn()).rules).toMatchObject([{ template: '{now}', tool: 'clock' }])
  })

  test('a call that fails now and then gets no rule', async ({ box }) => {
    const tool = turns('Fine', { content: [{ type: 'text', text: 'Busy' }], isError: true })
    expect(await (await stage(box, { tool }, (call) => call('tool'))).learn()).toMatchObject({
      rules: [],
      changed: [1],
    })
  })

  test.for([
    ['a counter', counter(7), (id) => ({ id }), ({ id }) => id],
    ['a short id', () => `n_${hex(4)}`, (id) => ({ id }), ({ id }) => id],
    ['a counter in a sentence', counter(7), (id) => `Opened ticket ${id}, 7 days left`, (text) => +/\d+/.exec(text)],
    [
      'a URI',
      (
        (next) => () =>
          `desk://tickets/${next()}`
      )(counter(7)),
      (id) => ({ id }),
      ({ id }) => id,
    ],
    ['a UUID in JSON text', randomUUID, (id) => JSON.stringify({ id }), (text) => JSON.parse(text).id],
  ])('%s is linked, so a ticket that is not saved is missed', async ([, nextId, say, idIn], { box }) => {
    const tickets = new Map()
    const tools = {
      create_ticket: ({ title }) => {
        const id = nextId()
        tickets.set(id, title)
        return say(id)
      },
      get_ticket: ({ id }) => (tickets.has(id) ? `Ticket ${id}: ${tickets.get(id)}, 7 replies` : 'No such ticket'),
      list_tickets: () => ({ tickets: Array.from(tickets, ([id, title]) => ({ id, title })) }),
    }
    const server = await stage(box, { ...tools }, async (call) => {
      await call('get_ticket', { id: idIn(await call('create_ticket', { title: 'Printer' })) })
      await call('list_tickets')
    })
    const { rules } = await server.learn()
    const report = await server.replay()
    expect(report, JSON.stringify(rules)).toMatchObject({ passed: true, values: { trusted: 0 } })
    expect(report.mappings).toMatchObject([{ isTrusted: false, usedAt: [{ step: 2, path: '$.params.arguments.id' }] }])

    server.tools.get_ticket = () => tools.get_ticket({ id: [...tickets.keys()][0] })
    expect(await server.changes()).toEqual([`2 ${TEXT}`])
    Object.assign(server.tools, tools, { create_ticket: () => say(nextId()) })
    expect(await server.changes()).toEqual([`2 ${TEXT}`, expect.stringContaining(`3 ${DATA}.tickets[`)])
  })

  test('an id goes only where it belongs, among other values that are equal to it', async ({ box }) => {
    const [ticketId, userId] = [counter(), counter()]
    const tools = {
      create_user: () => ({ id: (userId() - 1) * 10 + 1 }),
      create_ticket: () => ({ id: ticketId(), stars: 1 }),
      add: ({ a, b }) => `Sum ${a + b}`,
      book: ({ table }) => `Table ${table}`,
      assign: (given) => given,
      list_tickets: ({ page }) => `Page ${page}`,
      get_room: ({ id }) => `Room ${id}`,
    }
    const server = await stage(box, tools, async (call) => {
      for (const name of ['create_user', 'create_ticket']) await call(name)
      await call('add', { a: 1, b: 1 })
      await call('book', { table: 1 })
      await call('assign', { ticket_id: 1, userId: 1, stars: 1, note: 'Table 1, see ticket 1' })
      await call('list_tickets', { page: 1 })
      await call('get_room', { id: 1 })
    })
    const asked = await server.learn()
    expect(asked.questions).toMatchObject([{ place: { step: 4, path: '$.params.arguments.table' } }])
    await changeNotes(server.path, asked.questions[0].unrelated)
    const { runs, unlinked } = asked
    expect(unlinked).toContainEqual(expect.objectContaining({ place: { step: 7, path: '$.params.arguments.id' } }))
    expect(await server.changes()).toEqual([])
    const [ticket, user] = [runs + 2, (runs + 1) * 10 + 1]
    expect(server.calls.slice(2)).toEqual([
      'add({"a":1,"b":1})',
      'book({"table":1})',
      `assign({"ticket_id":${ticket},"userId":${user},"stars":1,"note":"Table 1, see ticket ${ticket}"})`,
      'list_tickets({"page":1})',
      'get_room({"id":1})',
    ])
  })

  test('where no name tells, the user does, also along a chain of links', async ({ box }) => {
    const [next, open] = [counter(3), new Set()]
    const take = (n, then) => (open.delete(n) ? then() : 'That is gone')
    const give = () => {
      const n = next()
      open.add(n)
      return { n }
    }
    const tools = { draw: give, swap: ({ old }) => take(old, give), cash: ({ chip }) => take(chip, () => 'Paid') }
    const server = await stage(box, tools, async (call) =>
      call('cash', { chip: (await call('swap', { old: (await call('draw')).n })).n }),
    )
    for (const step of [2, 3]) {
      const { questions } = await server.learn()
      expect(questions[0]).toMatchObject({ from: { step: step - 1 }, place: { step } })
      await changeNotes(server.path, questions[0].link)
    }
    expect(await server.changes()).toEqual([])
  })

  test('a hash is taken on trust before Learn, which does not pass, and is a change after', async ({ box }) => {
    const tools = { checksum: () => '2cf24dba5fb0a30e26e83b2ac5b9e29e', verify: () => 'ok' }
    const server = await stage(box, tools, async (call) => call('verify', { hash: await call('checksum') }))
    const right = tools.checksum
    tools.checksum = () => 'e3b0c44298fc1c149afbf4c8996fb924'
    expect(await server.replay()).toMatchObject({
      passed: false,
      values: { trusted: 1 },
      mappings: [{ isTrusted: true }],
    })
    const wrong = tools.checksum
    tools.checksum = right
    expect((await server.learn()).rules).toEqual([])
    tools.checksum = wrong
    expect(await server.changes()).toEqual([`1 ${TEXT}`])
  })

  test('an id that an older rule only hid is linked too', async ({ box }) => {
    const next = counter(7)
    const server = await stage(
      box,
      { create_ticket: () => ({ id: next() }), get_issue: () => 'Printer' },
      async (call) => call('get_issue', await call('create_ticket')),
    )
    box.write('session.wirescope.json', { rules: [{ rule: 'type', path: `${DATA}.id` }] })
    expect((await server.learn()).rules).toMatchObject([{ rule: 'link', to: [{ step: 2 }] }])
    expect((await server.learn()).rules).toEqual([])
  })

  test('two ids that have become one are a change', async ({ box }) => {
    const server = await stage(box, { make: () => ({ id: randomUUID() }), use: () => 'ok' }, async (call) => {
      for (const { id } of [await call('make'), await call('make')]) await call('use', { id })
    })
    await server.learn()
    const id = randomUUID()
    server.tools.make = () => ({ id })
    expect(await server.changes()).toEqual([`2 ${DATA}.id`])
  })
})
