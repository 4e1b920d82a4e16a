import { renameSync } from 'node:fs'
import { expect } from 'vitest'
import { sdkClient } from '../../sdk-client'
import { CLI, fixture, freePort, isAlive, until } from '../../support'
import { onNode, test } from '../box'

const TAP = [CLI, 'tap', '--watch', '**/*.json*', '--record', 'tap.jsonl', ...onNode(fixture('edited-server.mjs'))]

async function watchedHost(box, options = {}) {
  box.write('edited.json', { says: 'one' })
  const heard = []
  const host = await sdkClient(box, TAP, options)
  host.fallbackNotificationHandler = async (notification) => heard.push(notification)
  const call = async (name) => (await host.callTool({ name })).content[0].text
  const recorded = (text) => until(() => box.read('tap.jsonl').includes(text))
  const count = (text) => box.read('tap.jsonl').split(text).length - 1
  const edit = async (content) => {
    const before = count('so the server is restarted')
    // In one step, so that a slow machine cannot make two saves of it.
    renameSync(box.write('next', content), box.path('edited.json'))
    await until(() => count('so the server is restarted') > before)
  }
  const changes = () => heard.map(({ method }) => method).filter((method) => method.endsWith('list_changed'))
  return { host, heard, call, edit, recorded, changes }
}

test('the official client keeps its connection, level and subscriptions through restarts', async ({ box }) => {
  const { host, heard, call, edit, recorded, changes } = await watchedHost(box)
  expect(host.getServerCapabilities().tools).toEqual({ listChanged: true })
  await host.setLoggingLevel('warning')
  await host.subscribeResource({ uri: 'note://a' })
  expect(await call('say')).toBe('one')

  const hanging = call('hang').catch((error) => error.message)
  await recorded('hanging')
  await edit({ says: 'two', tools: ['added'] })
  expect(await hanging).toContain(`restarted before it answered, because ${box.path('edited.json')} changed`)
  expect(await call('log')).toBe('note://a')
  expect(heard.flatMap(({ params }) => params?.data ?? [])).toEqual(['error of two'])
  await until(() => changes().length > 0)
  expect((await host.listTools()).tools.map(({ name }) => name)).toContain('added')
  expect(changes()).toEqual(['notifications/tools/list_changed'])

  await edit('{ broken')
  for (const tries of [1, 2])
    await expect(call('say'), `${tries}`).rejects.toThrow(/does not start.*code 1.*SyntaxError/s)
  await host.ping()
  await edit({ says: 'three', tools: ['added'] })
  expect(await call('say')).toBe('three')

  await expect(call('crash')).rejects.toThrow(/code 3.*last words/s)
  expect(await call('say')).toBe('three')
  expect(changes()).toHaveLength(1)

  await host.close()
  await recorded('"event":"close"')
  const pids = [...box.read('tap.jsonl').matchAll(/"spawn","pid":(\d+)/g)].map(([, pid]) => Number(pid))
  expect(pids.filter(isAlive)).toEqual([])
  const { findings } = JSON.parse((await box.cli(['check', 'tap.jsonl', '--json'])).stdout)
  const errors = findings.filter(({ severity }) => severity === 'error')
  expect(new Set(errors.map(({ rule }) => rule))).toEqual(new Set(['connection-lost']))
})

test('on 2026-07-28 a subscription outlasts a restart, and carries the change of a list', async ({ box }) => {
  const { host, heard, call, edit, changes } = await watchedHost(box, { isModern: true })
  const filter = { toolsListChanged: true, promptsListChanged: true, resourceSubscriptions: ['note://a'] }
  expect((await host.listen(filter)).honoredFilter).toEqual(filter)
  await call('say')
  await edit({ says: 'two', tools: ['added'] })
  expect(await call('say')).toBe('two')
  await until(() => changes().length > 0)
  await call('touch')
  await until(() => heard.some(({ params }) => params.uri === 'note://a'))
  expect(heard.map(({ method }) => method)).toEqual([
    'notifications/tools/list_changed',
    'notifications/resources/updated',
  ])
})

test('the files that a second tap makes of the same recording restart nothing', async ({ box }) => {
  const { call, recorded } = await watchedHost(box)
  await call('say')
  for (const name of ['edited.json', 'tap.jsonl.earlier', 'tap.jsonl.partial']) box.write(name, { says: 'two' })
  await recorded('so the server is restarted')
  expect(box.read('tap.jsonl')).toContain('edited.json changed')
  expect(box.read('tap.jsonl')).not.toMatch(/(?:earlier|partial) changed/)
})

test('a host’s late answer to an ended server does not reach the next one', async ({ box }) => {
  const asked = []
  const { call, edit } = await watchedHost(box, {
    capabilities: { sampling: {} },
    prepare: (client) =>
      client.setRequestHandler('sampling/createMessage', () => new Promise((answer) => asked.push(answer))),
  })
  const first = call('ask').catch((error) => error.message)
  await until(() => asked.length === 1)
  await edit({ says: 'two' })
  expect(await first).toContain('restarted')
  const second = call('ask')
  await until(() => asked.length === 2)
  for (const [at, answer] of asked.entries())
    answer({ role: 'assistant', model: 'm', content: { type: 'text', text: `answer ${at + 1}` } })
  expect(await second).toBe('answer 2')
})

test('--watch is refused for a URL', async ({ box }) => {
  expect(await box.cli(['tap', '--watch', 'src', '--url', `http://127.0.0.1:${await freePort()}/mcp`])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('a server that is a command'),
  })
})
