/**
 * Records and learns five servers, runs each once more, and then changes one stable thing at a time in what that run
 * answered. The session must catch each change, and so must the test and the scenario that are made of it.
 */
import { mkdirSync, rmSync } from 'node:fs'
import { expect } from 'vitest'
import { readBaseline } from '@main/replay/baseline'
import { Comparer } from '@main/replay/compare'
import { learnRules } from '@main/replay/learn'
import { Run } from '@main/replay/run'
import { changeNotes } from '@main/session/notes'
import { startSession } from '@main/session/start'
import { nodeServer, official } from '../../support'
import { test } from '../box'
import { closed, isInSecret, mutations, opened, secretMutations, withValue } from './mutations'
import { record } from './record'
import { asScenario, asTest } from './saved-forms'
import { seeded } from './seeded'
import { stage, useDataFolder } from './stage'

useDataFolder()

const IS_WHOLE = Boolean(process.env.SURVEY || process.env.FIGURES)
const UNCHANGED_RUNS = IS_WHOLE ? 100 : 20
const MOST_PER_STEP = 150
/** How many of a step's changes also go through the test and the scenario. Those of secrets all do. */
const SAVED_PER_STEP = IS_WHOLE ? Infinity : 8

function desk(random) {
  const hex = (length) => Array.from({ length }, () => random(16).toString(16)).join('')
  const uuid = () => [8, 4, 4, 4, 12].map(hex).join('-')
  const now = (ahead = 0) => new Date(Date.now() + ahead).toISOString()
  const [tickets, notes] = [new Map(), new Map()]
  let lastId = 6
  return {
    order: () => `Order #${10_000 + random(80_000)} placed: 2 items, total 42.50 EUR`,
    book: () => `Booked at ${now()}. Delivery on 2091-03-01 10:00 to 7 Elm Street`,
    cart: () => `Created cart cart_${hex(8)} with free shipping, in ${random(900_000) / 1000} ms`,
    hours: () => ({
      opens: '09:00:00',
      days: ['Mon', 'Tue', 'Fri'],
      since: '2001-05-04',
      asOf: Date.now(),
      isOpen: true,
    }),
    login: () => JSON.stringify({ session: uuid(), expires: now(3_600_000), scopes: ['read', 'write'], level: 3 }),
    me: ({ session }) => `Session ${session} is Ada's, with 12 credits`,
    create_ticket: ({ title }) => {
      tickets.set(++lastId, { title, at: now() })
      return { id: lastId, stars: 7, tags: ['new', 'hw'] }
    },
    get_ticket: ({ id }) => ({
      id,
      ...tickets.get(id),
      replies: [
        { by: 'Bo', votes: 7 },
        { by: 'Cy', votes: 1 },
      ],
    }),
    write_note: ({ body }) => {
      const id = `n_${hex(8)}`
      notes.set(id, body)
      return `Saved note ${id} in drawer 3`
    },
    read_note: ({ id }) => `Note ${id}: ${notes.get(id)}\nRevision 1 of 4`,
    add: ({ a, b }) => `Table ${a} has ${a + b} seats`,
    jobs: () => ({
      jobs: [1, 2, 3].map((n) => ({ name: `job ${n}`, trace: hex(32), code: 200 + n, log: `${now()} took 5 tries` })),
    }),
  }
}

async function useDesk(call) {
  for (const name of ['order', 'book', 'cart', 'hours', 'jobs']) await call(name)
  await call('me', { session: JSON.parse(await call('login')).session })
  await call('get_ticket', { id: (await call('create_ticket', { title: 'Printer on fire' })).id })
  await call('read_note', { id: /n_\w+/.exec(await call('write_note', { body: 'Buy 2 lamps' }))[0] })
  await call('add', { a: 7, b: 7 })
}

const PASSWORD = 'Tr0ub4dor-horse'
const DB_PASSWORD = 'p@ss/w0rd:of-db'
/** It is a secret only under the key `password`. */
const WEAK_PASSWORD = 'postgres'
const API_KEYS = ['k9Xv2mQ7pL4zR8tY1wB6', 'h3Nc5jD0sF7gK2aE9uM4']
const PIN = 48_213_377

/** A server with secrets, and with harmless values under names like theirs. `fresh` gets each secret that it makes. */
function bank(random, fresh) {
  const secret = (prefix) => {
    fresh.push(prefix + Array.from({ length: 32 }, () => random(16).toString(16)).join(''))
    return fresh.at(-1)
  }
  const now = () => new Date().toISOString()
  let turn = 0
  return {
    login: ({ user }) => ({ user, access_token: secret('tk_'), refresh_token: secret('rt_'), token_type: 'bearer' }),
    whoami: ({ token }) => `Token ${token} is Dana's, with 3 scopes`,
    invite: () => `Invite #${10_000 + random(80_000)} made at ${now()}: token=${secret('')} for 2 guests`,
    accept: ({ token }) => JSON.stringify({ accepted: true, token, seats: 2 }),
    reset: () => `Open https://bank.example/reset?token=${secret('')}&lang=en within 15 minutes`,
    charge: () => ({ authorization: 'approved', cents: 1250, key: 'invoice', max_tokens: 4096 }),
    order: () => ({ id: 7, status: 'approved', engine: 'postgres', note: 'runs on postgres 16' }),
    settings: () => ({
      password: WEAK_PASSWORD,
      db_password: DB_PASSWORD,
      url: `postgres://app:${encodeURIComponent(DB_PASSWORD)}@db.example:5432/shop`,
      card: { secret: PIN, last4: 4242 },
    }),
    keys: () => {
      const keys = API_KEYS.map((key, at) => ({ name: `key ${at}`, api_key: key }))
      return { keys: turn++ % 2 === 0 ? keys : keys.toReversed() }
    },
    audit: ({ password }) => `Changed the password ${password} at ${now()}, with ${API_KEYS[0]} (2 tries)`,
  }
}

async function useBank(call) {
  await call('whoami', { token: (await call('login', { user: 'dana', password: PASSWORD })).access_token })
  await call('accept', { token: /token=(\w+)/.exec(await call('invite'))[1] })
  for (const name of ['reset', 'charge', 'order', 'settings', 'keys']) await call(name)
  await call('audit', { password: PASSWORD })
}

const tally = {}
/** For each form: how many of the changes that the session caught were tried, and how many it caught. */
const savedTally = { test: { tried: 0, caught: 0 }, scenario: { tried: 0, caught: 0 } }
const total = () => Object.values(tally).reduce((sum, count) => sum + count, 0)

/**
 * `reset` puts a server's files back before each run. `fixed` and `fresh` are its secrets, and `shuffled` is a tool
 * whose list comes in any order.
 */
async function mutate(path, server, { reset = () => {}, fixed = [], fresh = [], shuffled } = {}) {
  const options = { keepsAnswers: true, beforeStep: async (step) => step === 1 && reset() }
  const { rules } = await learnRules(await readBaseline(path), server, options)
  await changeNotes(path, { addRules: rules, learned: true })
  const { recording, notes } = await readBaseline(path)
  const run = new Run(recording, notes, server, startSession(server), { ...options, isStrict: true })
  expect(await run.start()).toMatchObject({ passed: true })

  const random = seeded(13)
  const missed = []
  /** The changes that the saved forms must catch too. */
  const changes = []
  const texts = Array.from(run.answers.values(), ({ answer }) => answer.result).join()
  const repeated = [...fixed, ...fresh].filter((secret) => /\d/.test(secret) && texts.split(secret).length > 2)
  for (const step of recording.steps) {
    const seen = run.answers.get(step.number)
    const result = opened(seen.answer.result)
    const isShuffled = shuffled !== undefined && step.name === shuffled
    const all = [...mutations(result, opened(step.answer.result))].filter(
      ([kind]) => !isShuffled || kind !== 'list order',
    )
    while (all.length > MOST_PER_STEP) all.splice(random(all.length), 1)
    const changeOf = ([kind, at, next]) => ({
      number: step.number,
      seen: { ...seen, answer: { result: closed(withValue(result, at, next)) } },
      words: `step ${step.number} ${step.name ?? step.method}, ${kind} at ${at.join('.')}: ${JSON.stringify(next)}`,
    })
    const outside = all.filter(
      ([, at, next]) =>
        !isInSecret(
          at.reduce((value, key) => value?.[key], result),
          next,
          at.at(-1) === 'password' ? [WEAK_PASSWORD] : fixed,
        ),
    )
    while (outside.length > SAVED_PER_STEP) outside.splice(random(outside.length), 1)
    const ofSecrets = [...secretMutations(result, { fresh, repeated })]
    changes.push(...[...outside, ...ofSecrets].map(changeOf))

    for (const [kind, at, next] of [...all, ...ofSecrets]) {
      const change = changeOf([kind, at, next])
      const comparer = new Comparer(recording, notes, recording.revision)
      // Earlier steps matter only for the ids that they hand out.
      for (const { step: number } of run.comparer.links.mappings)
        if (number < step.number) comparer.judge(recording.steps[number - 1], run.answers.get(number))
      const { verdict } = comparer.judge(step, change.seen)
      tally[kind] = (tally[kind] ?? 0) + 1
      // An id that is changed where it is handed out shows in the later step that repeats it.
      const later = recording.steps.slice(step.number)
      if (
        kind === 'agreement' &&
        later.some((one) => comparer.judge(one, run.answers.get(one.number)).verdict !== 'same')
      )
        continue
      const places = comparer.comparisons
        .get(step.number)
        ?.differences.map(({ beforeAt, afterAt }) => (beforeAt ?? afterAt).slice(1))
      // An item that has lost its name is another item.
      const depth = step.method.endsWith('/list') ? Math.min(at.length, 2) : at.length
      const isThere = (place) =>
        at.slice(0, depth).every((key, nth) => place[nth] === key || (step.method.endsWith('/list') && nth === 1))
      if (verdict !== 'changed' || !(isShuffled || places.some(isThere))) missed.push(change.words)
    }
  }
  expect(missed).toEqual([])

  for (const [form, save] of Object.entries({ test: asTest, scenario: asScenario })) {
    const { text, failures } = await save(path, run)
    const told = [...fixed, ...fresh].filter((secret) => /\d/.test(secret) && text.includes(secret))
    expect.soft(told, `the secrets in the ${form}`).toEqual([])
    expect.soft(failures(), `the ${form}, on the unchanged answers`).toEqual([])
    const passed = changes.filter((change) => failures(change).length === 0).map(({ words }) => words)
    expect.soft(passed.join('\n'), `what the ${form} misses`).toBe('')
    savedTally[form].tried += changes.length
    savedTally[form].caught += changes.length - passed.length
  }
}

test('a server of stable and varying values: each change is caught, and no unchanged run fails', async ({ box }) => {
  const server = await stage(box, desk(seeded(1)), useDesk)
  await mutate(server.path, server.server)
  for (let run = 0; run < UNCHANGED_RUNS; run++) expect(await server.changes({ isStrict: true })).toEqual([])

  for (const [check, tamper] of [
    ['malformed-message', (message) => ({ ...message, jsonrpc: undefined })],
    ['malformed-message', (message) => ({ ...message, jsonrpc: '1.0' })],
    ['malformed-message', (message) => ({ ...message, error: null })],
  ]) {
    for (let id = 1; id <= 13; id += 4) {
      server.tamper = (message) => (message.id === id ? tamper(message) : message)
      expect(await server.changes()).toEqual([`0 $.findings['${check}']`])
      tally.envelope = (tally.envelope ?? 0) + 1
    }
  }
}, 180_000)

test('a server with secrets: each change outside them is caught, and each keeps its shape and its places', async ({
  box,
}) => {
  const fresh = []
  const server = await stage(box, bank(seeded(2), fresh), useBank)
  await mutate(server.path, server.server, {
    fresh,
    shuffled: 'keys',
    fixed: [PASSWORD, DB_PASSWORD, encodeURIComponent(DB_PASSWORD), String(PIN), ...API_KEYS],
  })
})

test('server-everything: each change is caught', async ({ box }) => {
  const server = nodeServer('everything', official('everything'))
  const path = await record(box, 'everything.jsonl', server, async ({ send, call }) => {
    await call('echo', { message: 'Room 12 is free' })
    await call('get-sum', { a: 2, b: 40 })
    await call('get-structured-content', { location: 'Chicago' })
    await call('get-annotated-message', { messageType: 'error' })
    await call('get-resource-reference', { resourceType: 'Text', resourceId: 3 })
    await call('get-resource-links', { count: 2 })
    await send('resources/read', { uri: 'demo://resource/dynamic/text/1' })
    await send('prompts/get', { name: 'args-prompt', arguments: { city: 'Oslo' } })
    await send('prompts/list')
  })
  await mutate(path, server)
})

test('server-memory: each change is caught', async ({ box }) => {
  const env = { MEMORY_FILE_PATH: box.path('memory.json') }
  const server = { ...nodeServer('memory', official('memory')), env }
  const city = (name, ...observations) => ({ name, entityType: 'city', observations })
  const path = await record(box, 'memory.jsonl', server, async ({ call }) => {
    await call('create_entities', { entities: [city('Oslo', 'rainy', 'founded 1040'), city('Rome', '7 hills')] })
    await call('create_relations', { relations: [{ from: 'Oslo', to: 'Rome', relationType: 'flies to' }] })
    await call('search_nodes', { query: 'rain' })
    await call('read_graph')
  })
  await mutate(path, server, { reset: () => rmSync(env.MEMORY_FILE_PATH) })
})

test('server-filesystem: each change is caught', async ({ box }) => {
  mkdirSync(box.path('files'))
  box.write('files/given.txt', 'Paid 30 EUR on 2019-04-01')
  const server = nodeServer('fs', official('filesystem'), box.path('files'))
  const path = await record(box, 'fs.jsonl', server, async ({ send, call }) => {
    await call('write_file', { path: box.path('files/a.txt'), content: 'hello' })
    await call('get_file_info', { path: box.path('files/a.txt') })
    await call('read_text_file', { path: box.path('files/given.txt') })
    await call('directory_tree', { path: box.path('files') })
    await call('read_text_file', { path: box.path('outside.txt') })
    await send('tools/list')
  })
  await mutate(path, server)
})

test('that was more than a thousand changes, of every kind', () => {
  if (process.env.FIGURES) console.log(total(), tally, savedTally)
  expect(total()).toBeGreaterThan(1000)
  expect(Object.keys(tally).sort().join()).toBe(
    'agreement,date,digit,envelope,isError,key,list item,list order,shape,type,word',
  )
})
