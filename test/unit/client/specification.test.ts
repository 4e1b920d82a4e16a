import { createServer } from 'node:http'
import { json } from 'node:stream/consumers'
import { expect, vi } from 'vitest'
import { modelOf } from '@main/agent/model'
import { sampleWith } from '@main/agent/sampling'
import { makeCall } from '@main/client/call'
import { outcomeOf } from '@main/client/peer'
import { setLogLevel, subscribe } from '@main/client/subscriptions'
import { until } from '../../support'
import { test } from '../box'
import { FINE, MODERN, rpc, run, scripted, STREAM } from './scripted-server'

const event = (members) => `data: ${rpc(members)}\n\n`
const hold = ({ response }) => (response.isHeld = true)
const AS_TASK = '{"name":"tide","task":{}}'

test('progress under the first request’s token keeps a 2025-11-25 task from timing out', async ({ box }) => {
  let waiting
  const { server, asked } = await scripted(box, {
    'tools/call': ({ result }) => result({ task: { taskId: 't', status: 'input_required' } }),
    'tasks/result': ({ id, response }) => (waiting = { id, response: response.writeHead(200, STREAM) }),
  })
  // Each restart of a timer is counted, so that the test does not race one.
  const timers = Object.getPrototypeOf(setTimeout(() => {}))
  const { refresh } = timers
  let restarts = 0
  const spy = vi.spyOn(timers, 'refresh').mockImplementation(function () {
    if (this._idleTimeout === 77_000) restarts++
    return refresh.call(this)
  })
  box.cleanups.push(() => spy.mockRestore())
  const { value } = await run(box, { ...server, timeoutSeconds: 77 }, async ({ connection }) => {
    const reports = []
    const ended = makeCall(connection, 'tools/call', AS_TASK, {
      onProgress: (json) => reports.push(JSON.parse(json).progress),
    })
    const { id, response } = await until(() => waiting)
    const { progressToken } = asked('tools/call')[0].params._meta
    response.write(event({ method: 'notifications/progress', params: { progressToken, progress: 1 } }))
    response.write(event({ method: 'notifications/tasks/status', params: { taskId: 't', status: 'working' } }))
    response.end(event({ id, result: FINE }))
    return { json: (await ended).json, reports }
  })
  expect(value).toEqual({ json: JSON.stringify(FINE), reports: [1] })
  expect(restarts).toBe(2)
})

test.for([
  ['tasks/result', 'input_required'],
  ['tasks/get', 'working'],
])('a task whose %s times out is cancelled, and the call is a timeout', async ([method, status], { box }) => {
  const { server, asked } = await scripted(box, {
    'tools/call': ({ result }) => result({ task: { taskId: 't', status, pollInterval: 1 } }),
    [method]: hold,
    'tasks/cancel': ({ result }) => result({ taskId: 't', status: 'cancelled' }),
  })
  const { value } = await run(box, server, async ({ connection }) => {
    const onTask = () => (connection.timeoutMs = 100)
    return outcomeOf(await makeCall(connection, 'tools/call', AS_TASK, { onTask }))
  })
  expect(value).toBe('timeout')
  expect(asked('tasks/cancel').map(({ params }) => params)).toEqual([{ taskId: 't' }])
})

test('a working task with "error": null is followed to its result', async ({ box }) => {
  const { server } = await scripted(box, {
    ...MODERN,
    'tools/call': ({ result }) =>
      result({ resultType: 'task', taskId: 't', status: 'working', pollIntervalMs: 1, error: null, result: null }),
    'tasks/get': ({ result }) => result({ taskId: 't', status: 'completed', error: null, result: FINE }),
  })
  const { value, rules } = await run(box, server, ({ call }) => call('tide'))
  expect(value).toEqual(FINE)
  expect(rules).toContain('empty-for-absent')
})

test.for(['a request', 'the standing stream'])(
  'when %s meets a 404, the new session gets the log level and the subscriptions',
  async (finder, { box }) => {
    let [session, stream] = [0, undefined]
    const inSession = ({ request, response }) =>
      request.headers['mcp-session-id'] === String(session) || !response.writeHead(404).end()
    const { server, requests } = await scripted(box, {
      initialize: ({ response }) => response.setHeader('Mcp-Session-Id', String(++session)),
      GET: (asked) => inSession(asked) && (stream = asked.response.writeHead(200, STREAM)).write('retry: 1\n\n'),
      '*': inSession,
    })
    const restored = () =>
      requests
        .filter(({ method, headers }) => headers['mcp-session-id'] === '3' && /subscribe|Level|call/.test(method))
        .map(({ method, params }) => `${method} ${params.uri ?? params.level ?? params.name}`)
    await run(box, { ...server, protocol: '2025-11-25' }, async ({ connection, call }) => {
      await setLogLevel(connection, 'info')
      await setLogLevel(connection, 'debug')
      await subscribe(connection, 'a:kept')
      await (await subscribe(connection, 'a:ended')).end()
      await until(() => stream)
      session++
      if (finder === 'the standing stream') {
        stream.end()
        await until(() => restored().length === 2)
      }
      await call('tide')
    })
    expect(restored()).toEqual(['logging/setLevel debug', 'resources/subscribe a:kept', 'tools/call tide'])
  },
)

const acknowledged = (id, notifications) =>
  event({
    method: 'notifications/subscriptions/acknowledged',
    params: { _meta: { 'io.modelcontextprotocol/subscriptionId': id }, notifications },
  })

async function listening(box, write, work) {
  const { server, asked } = await scripted(box, {
    ...MODERN,
    'subscriptions/listen': ({ id, params, response }) =>
      response.writeHead(200, STREAM).end(write(id, params.notifications)),
  })
  const warnings = []
  const listens = () => asked('subscriptions/listen').length
  const done = await run(box, server, ({ connection }) => work(connection, listens), {
    onWarning: (warning) => warnings.push(warning),
  })
  return { ...done, warnings, listens: listens() }
}

test.for([
  ['its closing result', (id) => ({ id, result: { resultType: 'complete' } })],
  ['a cancellation', (id) => ({ method: 'notifications/cancelled', params: { requestId: id } })],
])('a subscription that the server ends with %s is reported, and not asked for again', async ([, ending], { box }) => {
  const { warnings, listens } = await listening(
    box,
    (id, wanted) => acknowledged(id, wanted) + event(ending(id)),
    (connection) => new Promise((onEnded) => subscribe(connection, 'a:b', { onEnded })),
  )
  expect({ warnings, listens }).toEqual({
    warnings: [expect.stringMatching(/has ended the subscription.*a:b/)],
    listens: 1,
  })
})

test('a subscription that breaks off is asked for again, with a finding', async ({ box }) => {
  const { rules } = await listening(box, acknowledged, async (connection, listens) => {
    await subscribe(connection, 'a:b')
    await until(() => listens() === 2)
  })
  expect(rules).toContain('dropped-subscription')
})

test('a subscription that is closed unacknowledged fails, and one that is left out draws a warning', async ({
  box,
}) => {
  const work = (connection) => subscribe(connection, 'a:b')
  const closed = await listening(box, (id) => event({ id, result: {} }), work)
  expect(closed.value.outcome).toMatchObject({ status: 'failed', message: expect.stringContaining('acknowledged') })
  expect((await listening(box, (id) => acknowledged(id, {}), work)).warnings[0]).toContain('leaves out a:b')
})

test('the first call carries its Mcp-Param headers, for one listing', async ({ box }) => {
  const inputSchema = { type: 'object', properties: { region: { type: 'string', 'x-mcp-header': 'Region' } } }
  const { server, asked } = await scripted(box, {
    ...MODERN,
    'tools/list': ({ result }) => result({ tools: [{ name: 'tide', inputSchema }] }),
  })
  await run(box, server, ({ call }) => Promise.all([call('tide', { region: 'eu' }), call('unlisted', { a: 1 })]))
  const { headers } = asked('tools/call').find(({ params }) => params.name === 'tide')
  expect([headers['mcp-param-region'], asked('tools/list').length]).toEqual(['eu', 1])
})

test.for([
  ['openai', { tool_choice: 'required', temperature: 0, stop: ['END'] }],
  ['anthropic', { tool_choice: { type: 'any' }, temperature: 0, stop_sequences: ['END'] }],
])('a drafted sampling answer asks %s for what the server wants', async ([provider, expected], { box }) => {
  let body
  const port = await box.listen(
    createServer(async (request, response) => {
      body = await json(request)
      response.writeHead(400).end('{}')
    }),
  )
  const params = {
    messages: [{ role: 'user', content: { type: 'text', text: 'Hello' } }],
    tools: [{ name: 'tide', inputSchema: { type: 'object' } }],
    toolChoice: { mode: 'required' },
    temperature: 0,
    stopSequences: ['END'],
  }
  const model = modelOf({ provider, url: `http://127.0.0.1:${port}/v1`, name: 'm' }, 'key')
  await expect(sampleWith(model, 'm', JSON.stringify(params))).rejects.toThrow('HTTP 400')
  expect(body).toMatchObject(expected)
})
