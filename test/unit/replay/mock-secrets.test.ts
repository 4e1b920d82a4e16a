/** What a mock keeps to itself, and how the mock of an export stands in for its session's. */
import { expect } from 'vitest'
import { exportSession } from '@main/export/export'
import { perform } from '@main/operations'
import { sdkClient } from '../../sdk-client'
import { test } from '../box'
import { Stage, useDataFolder } from './stage'

useDataFolder()

const PASSWORD = 'Tr0ub4dor-horse'
const TOKEN = 'tk_9f86d081884c7d659a2feaa0c55ad015'
const ASIDE = { aside: 'For names.' }
const OUTPUT = {
  type: 'object',
  properties: {
    access_token: { type: 'string', pattern: '^tk_[a-f0-9]{32}$' },
    secret: { type: 'integer', minimum: 1000 },
  },
}

async function recordBank(box) {
  const names = ['login', 'issue', 'me']
  const server = new Stage(box, {
    login: ({ password }) => (password === PASSWORD ? `Welcome. You typed ${password}.` : 'Wrong password'),
    issue: () => {
      names.push('revoke')
      const structuredContent = { access_token: TOKEN, secret: 48_213_377 }
      return { content: [{ type: 'text', text: JSON.stringify(structuredContent) }], structuredContent }
    },
    me: () => 'Dana',
  })
  server.greeting.capabilities.prompts = {}
  server.list = () => ({
    tools: names.map((name) => ({
      name,
      inputSchema: { type: 'object' },
      outputSchema: name === 'issue' ? OUTPUT : undefined,
    })),
  })
  const answer = server.answer.bind(server)
  server.answer = (message) => (message.method === 'prompts/list' ? { prompts: [{ name: 'greet' }] } : answer(message))
  await server.record(async (call, { connection }) => {
    for (const list of ['tools', 'prompts']) await connection.lists.read(list, ASIDE)
    for (const password of ['gu3ss-one', PASSWORD]) await call('login', { user: 'dana', password })
    await call('me', { url: `https://bank.example/me?token=${(await call('issue')).access_token}` })
    await connection.lists.read('tools', ASIDE)
  })
  return server.path
}

async function clientOf(box, session, onMiss) {
  const served = await (await perform('mock', { session }, { onMiss })).listen(0)
  box.cleanups.push(() => served.close())
  return sdkClient(box, served.url)
}

/** All that a host sees on its way through the session. */
async function journey(client) {
  const toolNames = async () => (await client.listTools()).tools.map(({ name }) => name)
  const say = async (name, args) => (await client.callTool({ name, arguments: args })).content[0].text
  const seen = [await toolNames(), (await client.listPrompts()).prompts]
  for (const password of ['gu3ss-one', PASSWORD, 'gu3ss-one']) seen.push(await say('login', { user: 'dana', password }))
  const { content, structuredContent } = await client.callTool({ name: 'issue', arguments: {} })
  expect(JSON.parse(content[0].text)).toEqual(structuredContent)
  seen.push(await say('me', { url: `https://bank.example/me?token=${structuredContent.access_token}` }))
  return [...seen, await toolNames()]
}

test('lists that were read aside are served, and the mock of an export answers as its session’s does', async ({
  box,
}) => {
  const path = await recordBank(box)
  const target = box.path('export.jsonl')
  await exportSession({ path, target, format: 'session', redaction: { secrets: [], tokens: true, paths: [] } })
  expect(box.read('export.jsonl')).not.toMatch(/Tr0ub|gu3ss|tk_9f|48213377/)
  const own = await journey(await clientOf(box, path))
  expect([own[0], own[1], own.at(-1).at(-1)]).toEqual([['login', 'issue', 'me'], [{ name: 'greet' }], 'revoke'])
  expect(await journey(await clientOf(box, target))).toEqual(own)
})

test('a miss names the nearest call without its secrets, to the client and in the log', async ({ box }) => {
  const logged = []
  const client = await clientOf(box, await recordBank(box), (message) => logged.push(message))
  const calls = { login: { user: 'dana', password: 'my-0wn-secret' }, me: {}, tide: { user: 'dana' } }
  for (const [name, args] of Object.entries(calls))
    await expect(client.callTool({ name, arguments: args })).rejects.toSatisfy(({ message }) =>
      message.includes(logged.at(-1)),
    )
  expect(logged[0]).toMatch(/The nearest is step 1: tools\/call login \{"user":"dana","password":"\*\*\*\d\*\*\*"\}/)
  expect(logged[1]).toContain('https://bank.example/me?token=***')
  expect(logged.join()).not.toMatch(/Tr0ub|gu3ss|tk_9f|0wn/)
})
