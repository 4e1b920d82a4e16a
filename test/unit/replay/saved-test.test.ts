/** A saved test against a live server: what its marks take, follow and refuse. */
import { randomBytes } from 'node:crypto'
import { afterEach, expect, vi } from 'vitest'
import { exportSession } from '@main/export/export'
import { perform } from '@main/operations'
import { changeNotes, readNotes } from '@main/session/notes'
import { changeTypedNotes } from '@main/workspace/typed-arguments'
import { test } from '../box'
import { stage, useDataFolder } from './stage'

useDataFolder()
afterEach(() => {
  for (const name of Object.keys(process.env)) if (name.startsWith('WIRESCOPE_SECRET_')) delete process.env[name]
})

const hex = (bytes) => randomBytes(bytes).toString('hex')

/** From here on, the stage replays the test in the place of its session. */
async function saveAsTest(box, server, rules, paths = []) {
  await changeNotes(server.path, { addRules: rules, learned: true })
  const target = box.path('qa/test.jsonl')
  const redaction = { secrets: [], tokens: true, paths }
  const exported = await exportSession({
    path: server.path,
    target,
    format: 'session',
    redaction,
    test: { servers: [] },
  })
  server.path = target
  return { ...exported, text: box.read('qa/test.jsonl') + box.read('qa/test.wirescope.json') }
}

const TEXT = '$.result.content[0].text'

test('a token in a sentence that varies is followed, and must keep its shape', async ({ box }) => {
  let makeToken = () => `tk_${hex(16)}`
  let token
  let count = 100
  const tools = {
    login: () => `Login ${count++}: token=${(token = makeToken())} until noon`,
    me: ({ auth }) => (auth === `Bearer ${token}` ? 'Dana' : 'Nobody'),
  }
  const server = await stage(box, tools, async (call) => {
    await call('me', { auth: `Bearer ${/token=(\S+)/.exec(await call('login'))[1]}` })
  })
  const session = server.path
  const { test: saved } = await saveAsTest(box, server, [
    { rule: 'template', path: TEXT, template: 'Login {integer}:…', step: 1 },
    { rule: 'link', path: TEXT, template: '…token={value}…', value: 'tk_{hex:32}', step: 1 },
  ])
  expect(saved.variables).toEqual([])
  expect(await perform('diff', { before: server.path, after: session }, {})).toMatchObject({ passed: true })
  expect(await server.changes()).toEqual([])

  makeToken = () => `v2.${hex(20)}`
  const report = await server.replay()
  expect(report.steps.map(({ verdict }) => verdict)).toEqual(['changed', 'failed'])
  expect(report.steps[0].reason).toBe('The value in the place of ***1*** does not have its shape, tk_{hex:32}.')
  expect(JSON.stringify(await server.run.publish(report))).not.toContain(token.slice(3, 15))
  expect(server.calls).toHaveLength(1)
})

test('what CI gives for a secret is sent in any type and place, and an answer must repeat just that', async ({
  box,
}) => {
  let echo = (password) => password
  const tools = { login: ({ password, pin }) => ({ said: `Hello ${echo(password)}, welcome`, pin }) }
  const server = await stage(box, tools, (call) => call('login', { password: 'Tr0ub4dor-horse', pin: 4821 }))
  const { test: saved } = await saveAsTest(box, server, [], ['$..pin'])
  expect((await server.replay()).steps[0].reason).toContain('WIRESCOPE_SECRET_')

  for (const { name, meaning } of saved.variables) vi.stubEnv(name, meaning.includes('pin') ? '77' : 'a "long" phrase')
  expect(await server.changes()).toEqual([])
  expect(server.calls).toEqual(['login({"password":"a \\"long\\" phrase","pin":77})'])
  echo = () => 'Tr0ub4dor-horse'
  expect(await server.changes()).toEqual(['1 $.result.structuredContent.said'])
})

test('two secrets may not become one, and a fixed one may change but not turn into an error', async ({ box }) => {
  const keys = { api_key: `a1${hex(15)}`, signing_key: `b2${hex(15)}` }
  const server = await stage(box, { keys: () => ({ ...keys }) }, (call) => call('keys'))
  await saveAsTest(box, server, [])
  keys.api_key = `c3${hex(20)}`
  expect(await server.changes()).toEqual([])
  for (const wrong of [keys.api_key, 'could not read the key', 'unavailable']) {
    keys.signing_key = wrong
    expect(await server.changes(), wrong).toEqual(['1 $.result.structuredContent.signing_key'])
  }
  expect(await server.update()).toBe(true)
  expect(await server.changes()).toEqual([])
})

test('a rule that quotes a part of a secret, or has one in its path, loses that and still holds', async ({ box }) => {
  const [master, key] = [`m4st3r${hex(8)}`, `ghp_${hex(18)}`]
  let password = 'Tr0ub4dor-horse'
  let tries = 1
  const tools = {
    audit: () => `password: ${password} ${tries++} tries, of 900`,
    sign: () => ({ access_token: `${master}.${hex(8)}`, uses: { [key]: tries++ } }),
  }
  const server = await stage(box, tools, async (call) => [await call('audit'), await call('sign')])
  const { text } = await saveAsTest(box, server, [
    { rule: 'template', path: TEXT, template: '…horse {integer}…', step: 1 },
    { rule: 'template', path: '$.result.structuredContent.access_token', template: `${master}.{hex:16}` },
    { rule: 'type', path: `$.result.structuredContent.uses.${key}` },
  ])
  expect(text).not.toMatch(/horse|m4st3r|ghp_/)
  password = 'an0ther!one'
  expect(await server.changes()).toEqual([])
  tools.audit = () => `password: ${password} 5 tries, of 901`
  tools.sign = () => ({ access_token: `${master}.short`, uses: { [key]: 'many' } })
  expect(await server.changes()).toHaveLength(3)
})

test('a value typed for a mark, or any other secret, goes to the store and not into the rules file', async ({
  box,
}) => {
  const server = await stage(box, { login: () => 'ok' }, (call) =>
    call('login', { who: 'ann@example.com', pin: 4821, url: 'postgres://app:s3cr3t-pw@db/shop' }),
  )
  await saveAsTest(box, server, [], ['$..who', '$..pin'])
  const typed = { who: 'bob@example.com', pin: 7733, url: 'postgres://app:0th3r-pw@db/shop', api_key: 'k3y-of-mine' }
  for (const who of ['bob@exmaple.com', typed.who]) {
    const setting = { arguments: JSON.stringify({ ...typed, who }) }
    const { remark } = await changeTypedNotes(server.path, { step: 1, setting })
    expect(remark).toMatch(/In CI.*WIRESCOPE_SECRET_1.* and API_KEY in the environment/)
  }
  expect(box.read('qa/test.wirescope.json')).not.toMatch(/bob|7733|0th3r|k3y/)
  expect(await server.changes()).toEqual([])
  expect(server.calls).toEqual([`login(${JSON.stringify(typed)})`])
})

test('the folders of a rules file lead to the same places from its copy', async ({ box }) => {
  const server = await stage(box, { ping: () => 'pong' }, (call) => call('ping'))
  box.write('session.wirescope.json', { setup: { command: 'reset', cwd: box.path('db') }, folders: { '/old': 'data' } })
  await saveAsTest(box, server, [])
  expect(await readNotes(server.path)).toMatchObject({ setup: { cwd: '../db' }, folders: { '/old': '../data' } })
})

const KEY_LISTS = {
  JSON: (keys) => ({ keys }),
  lines: (keys) => ['Keys:', ...keys.map(({ id, name, api_key }) => `#${id} ${name}, api_key=${api_key}`)].join('\n'),
}

test.for(Object.keys(KEY_LISTS))(
  'the latest keys, as %s, may roll on in a test as in its session',
  async (form, { box }) => {
    const keys = []
    const create = ({ name }) => {
      keys.unshift({ id: 700 + keys.length, name, api_key: `ak_${hex(16)}` })
      return keys[0]
    }
    for (const name of ['ann', 'bob']) create({ name })
    let spoil = (latest) => latest
    const tools = { create, list: () => KEY_LISTS[form](spoil(keys.slice(0, 4))) }
    const server = await stage(box, tools, async (call) => [await call('create', { name: 'mine' }), await call('list')])
    await server.learn()
    const session = server.path
    expect((await saveAsTest(box, server, [])).text).not.toMatch(/ak_[\da-f]{8}/)
    const passes = async () => {
      const results = []
      for (const path of [session, box.path('qa/test.jsonl')])
        results.push((await Object.assign(server, { path }).changes()).length === 0)
      return results
    }
    expect(await passes()).toEqual([true, true])
    for (const [at, api_key] of [
      [0, `ak_${hex(16)}`],
      [2, 'unavailable'],
    ]) {
      spoil = (latest) => latest.with(at, { ...latest[at], api_key })
      const [bySession, byTest] = await passes()
      expect(byTest, `${at} ${api_key}`).toBe(bySession)
    }
  },
)
