/**
 * Records and learns four servers, runs each once more, and then changes one stable thing at a time in what that run
 * answered. What is stable is decided here, without the rules: it is the same in the session and in the run, and is no
 * part of a date of these days or of a time of day that goes with none.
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
import { record } from './record'
import { seeded } from './seeded'
import { stage, useDataFolder } from './stage'

useDataFolder()

const UNCHANGED_RUNS = 100
const MOST_PER_STEP = 150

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

const isJsonText = (key, value) => key === 'text' && typeof value === 'string' && /^[{[]\s*["{]/.test(value)
const opened = (json) => JSON.parse(json, (key, value) => (isJsonText(key, value) ? JSON.parse(value) : value))
const closed = (result) =>
  JSON.stringify(result, (key, value) =>
    key === 'text' && typeof value === 'object' && value ? JSON.stringify(value) : value,
  )

const YEAR = new Date().getFullYear()
const THESE_DAYS = new RegExp(
  String.raw`(?:${YEAR}|${YEAR + 1})-\d\d-\d\dT\S+|\w{3} \w{3} \d\d ${YEAR} [^\n]*|\d\d?:\d\d:\d\d\s[AP]M`,
  'g',
)
const words = (text) => text.replace(THESE_DAYS, (time) => '\0'.repeat(time.length)).split(/(\s+)/)

function* textMutations(text, recorded) {
  const [own, olds] = [words(text), words(recorded)]
  let start = 0
  for (const [at, word] of own.entries()) {
    const put = (other) => text.slice(0, start) + other + text.slice(start + word.length)
    if (word === olds[at] && /^[^\0]*\w[^\0]*$/.test(word)) {
      if (/\d/.test(word)) yield ['digit', put(word.replace(/\d(?=\D*$)/, (digit) => (+digit + 1) % 10))]
      if (/^\d{4}-\d\d-\d\d/.test(word)) yield ['date', put(`1970-01-01${word.slice(10)}`)]
      if (/[a-z]/i.test(word)) yield ['word', put(word.replace(/[a-z]+/i, 'zebra'))]
      yield ['word', put('')]
    }
    start += word.length
  }
  yield ['word', `${text} (stale)`]
}

/** Each as its kind, the keys that lead to what is changed, the new value there, and the keys of where it must show. */
function* mutations(value, recorded, at = []) {
  const isSame = JSON.stringify(value) === JSON.stringify(recorded)
  if (at.length > 0) yield ['type', at, value === null ? 0 : null]
  if (typeof value === 'string') for (const [kind, text] of textMutations(value, recorded)) yield [kind, at, text]
  else if (typeof value === 'number')
    yield* [['type', at, String(value)], ...(isSame ? [['digit', at, value + 1]] : [])]
  else if (typeof value === 'boolean') yield ['word', at, !value]
  else if (Array.isArray(value)) {
    yield ['list item', at, [...value, 'extra']]
    if (value.length > 0) yield ['list item', at, value.slice(1)]
    if (JSON.stringify(value) !== JSON.stringify(value.toReversed())) yield ['list order', at, value.toReversed()]
    for (const [index, item] of value.entries()) yield* mutations(item, recorded[index], [...at, index])
  } else if (value) {
    yield ['key', [...at, 'extra'], 1]
    if (at.length === 0) yield ['isError', ['isError'], !value.isError]
    for (const [key, item] of Object.entries(value)) {
      yield ['key', [...at, key], undefined]
      yield* mutations(item, recorded[key], [...at, key])
    }
  }
}

const withValue = (value, [key, ...rest], next) =>
  key === undefined
    ? next
    : Object.assign(Array.isArray(value) ? [...value] : { ...value }, { [key]: withValue(value[key], rest, next) })

const tally = {}
const total = () => Object.values(tally).reduce((sum, count) => sum + count, 0)

/** `reset` puts a server's files back before each run. */
async function mutate(path, server, reset = () => {}) {
  const options = { keepsAnswers: true, beforeStep: async (step) => step === 1 && reset() }
  const { rules } = await learnRules(await readBaseline(path), server, options)
  await changeNotes(path, { addRules: rules, learned: true })
  const { recording, notes } = await readBaseline(path)
  const run = new Run(recording, notes, server, startSession(server), { ...options, isStrict: true })
  expect(await run.start()).toMatchObject({ passed: true })

  const random = seeded(13)
  const missed = []
  for (const step of recording.steps) {
    const seen = run.answers.get(step.number)
    const result = opened(seen.answer.result)
    const all = [...mutations(result, opened(step.answer.result))]
    while (all.length > MOST_PER_STEP) all.splice(random(all.length), 1)
    for (const [kind, at, next] of all) {
      const comparer = new Comparer(recording, notes, recording.revision)
      // Earlier steps matter only for the ids that they hand out.
      for (const { step: number } of run.comparer.links.mappings)
        if (number < step.number) comparer.judge(recording.steps[number - 1], run.answers.get(number))
      const { verdict } = comparer.judge(step, { ...seen, answer: { result: closed(withValue(result, at, next)) } })
      const places = comparer.comparisons
        .get(step.number)
        ?.differences.map(({ beforeAt, afterAt }) => (beforeAt ?? afterAt).slice(1))
      // An item that has lost its name is another item.
      const depth = step.method.endsWith('/list') ? Math.min(at.length, 2) : at.length
      const isThere = (place) =>
        at.slice(0, depth).every((key, nth) => place[nth] === key || (step.method.endsWith('/list') && nth === 1))
      if (verdict !== 'changed' || !places.some(isThere))
        missed.push(`step ${step.number}, ${kind} at ${at.join('.')}: ${JSON.stringify(next)}`)
      tally[kind] = (tally[kind] ?? 0) + 1
    }
  }
  expect(missed).toEqual([])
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
  await mutate(path, server, () => rmSync(env.MEMORY_FILE_PATH))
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
  if (process.env.FIGURES) console.log(total(), tally)
  expect(total()).toBeGreaterThan(1000)
  expect(Object.keys(tally).sort().join()).toBe('date,digit,envelope,isError,key,list item,list order,type,word')
})
