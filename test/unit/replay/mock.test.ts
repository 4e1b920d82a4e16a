import { request } from 'node:http'
import { expect } from 'vitest'
import { CLI, nodeServer, official } from '../../support'
import { sdkClient } from '../../sdk-client'
import { onNode, test } from '../box'
import { record, recordShop } from './record'

const CALLS = [
  { name: 'get-sum', arguments: { a: 1, b: 2 } },
  { name: 'get-structured-content', arguments: { location: 'Chicago' } },
  { name: 'trigger-long-running-operation', arguments: { duration: 0.1, steps: 2 } },
  { name: 'get-tiny-image', arguments: {} },
]

async function answersOf(client) {
  const answers = [(await client.listTools()).tools, (await client.getPrompt({ name: 'simple-prompt' })).messages]
  for (const call of CALLS) {
    const { content, structuredContent } = await client.callTool(call)
    answers.push({ content, structuredContent })
  }
  return answers
}

test('the official client gets the same answers from the mock as from the server, in either era', async ({ box }) => {
  const path = await record(box, 's.jsonl', nodeServer('everything', official('everything')), async ({ send }) => {
    await send('prompts/get', { name: 'simple-prompt' })
    await send('tools/list')
    for (const call of CALLS) await send('tools/call', call, { onProgress: () => {} })
  })
  const real = await answersOf(await sdkClient(box, [official('everything')]))
  const { url } = await box.serve([CLI, 'mock', path, '--port', '0'])
  for (const target of [url, [CLI, 'mock', path]]) {
    expect(await answersOf(await sdkClient(box, target))).toEqual(real)
    // The new era has no `execution` on a tool.
    expect((await answersOf(await sdkClient(box, target, { isModern: true }))).slice(1)).toEqual(real.slice(1))
  }
  expect((await box.cli(['call', CALLS[2].name, '--args', '{"steps":2,"duration":0.1}', '--url', url])).stderr).toBe(
    '[progress] 1 of 2\n[progress] 2 of 2\n',
  )
})

test('repeats come in recorded order, and a miss names the nearest call', async ({ box }) => {
  const toggle = { name: 'toggle-simulated-logging', arguments: {} }
  const path = await record(box, 's.jsonl', nodeServer('everything', official('everything')), async ({ send }) => {
    for (const call of [toggle, toggle, CALLS[0]]) await send('tools/call', call)
  })
  const client = await sdkClient(box, [CLI, 'mock', path])
  expect((await client.callTool(toggle)).content[0].text).toMatch(/^Started/)
  expect((await client.callTool(toggle)).content[0].text).toMatch(/^Stopped/)
  expect(await box.cli(['call', 'get-sum', '--args', '{"a":1,"b":3}', ...onNode(CLI, 'mock', path)])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('The nearest is step 3: tools/call get-sum {"a":1,"b":2}'),
  })
})

test('a listener refuses a foreign Host or Origin', async ({ box }) => {
  const { url } = await box.serve([CLI, 'mock', await recordShop(box), '--port', '0'])
  const statusWith = (headers) =>
    new Promise((resolve) =>
      request(url, { method: 'POST', headers }, (response) => resolve(response.resume().statusCode)).end(
        '{"jsonrpc":"2.0","id":1,"method":"ping"}',
      ),
    )
  expect(await Promise.all([{}, { Host: 'example.com' }, { Origin: 'https://example.com' }].map(statusWith))).toEqual([
    200, 403, 403,
  ])
})

test('each 2026-07-28 client of an HTTP mock gets the repeats from the first, in turn or at once', async ({ box }) => {
  const lines = [1, 2, 3].flatMap((id) => [
    { jsonrpc: '2.0', id, method: 'tools/call', params: { name: 'next', arguments: {} } },
    { jsonrpc: '2.0', id, result: { content: [{ type: 'text', text: String(id) }] } },
  ])
  const path = box.write('counter.log', lines.map((line) => JSON.stringify(line)).join('\n'))
  const { url } = await box.serve([CLI, 'mock', path, '--port', '0'])
  const count = async (times) => {
    const client = await sdkClient(box, url, { isModern: true })
    let said = ''
    while (said.length < times) said += (await client.callTool({ name: 'next', arguments: {} })).content[0].text
    return said
  }
  expect([await count(2), await count(4), await count(1)]).toEqual(['12', '1233', '1'])
  expect(await Promise.all([count(3), count(3), count(3)])).toEqual(['123', '123', '123'])
})

test('the mock of an export takes any value of a mark’s type, and answers with one', async ({ box }) => {
  const params = { name: 'login', arguments: { user: 'ann', password: 'hunter2', pin: 4821 } }
  const result = { content: [], structuredContent: { pin: 4821, next: { pin: 9977 } } }
  const lines = [{ method: 'tools/call', params }, { result }].map((line) => ({ jsonrpc: '2.0', id: 1, ...line }))
  box.write('login.log', lines.map((line) => JSON.stringify(line)).join('\n'))
  await box.cli(['export', 'login.log', 'login.jsonl', '--redact', '$..pin'])
  const client = await sdkClient(box, [CLI, 'mock', 'login.jsonl'])
  const login = (given) => client.callTool({ ...params, arguments: { ...params.arguments, ...given } })
  expect((await login({ password: 'another', pin: 1 })).structuredContent).toEqual({ pin: 1, next: { pin: 0 } })
  for (const given of [{ user: 'bob' }, { pin: '1' }]) await expect(login(given)).rejects.toThrow('The session has no')
})
