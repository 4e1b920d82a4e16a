import { expect as jestExpect } from 'expect'
import { expect, vi } from 'vitest'
import { connect } from '@main/api'
import { matchers, serverFixture, testScenarios } from '@main/api/vitest'
import { isAlive, linesOf, nodeServer } from '../../support'
import { record } from '../replay/record'
import { test, TICKETS } from './scenario'

const TARGET = { command: process.execPath, args: [TICKETS] }

test.for([
  ['vitest', expect],
  ['Jest', jestExpect],
])('under %s, each matcher passes and fails, and a failure prints the frames', async ([, its]) => {
  its.extend(matchers)
  const server = await connect(TARGET)
  const [good, refused, unknown] = [
    await server.call('stock'),
    await server.call('read_ticket', { id: 1 }),
    await server.call('nothing'),
  ]
  its(good).toSucceed()
  its(good).toMatchOutputSchema()
  its(refused).toFailWith(/No such/)
  its(unknown).toFailWith(-32602)
  its(unknown).toFailWith({ outcome: 'error', message: 'Unknown tool' })
  its(server).toHaveNoFindings({ mute: ['unsafe-integer'] })

  expect(() => its(refused).toSucceed()).toThrow(/tool-error: No such ticket.*→ .*"read_ticket".*← .*"isError":true/s)
  expect(() => its(good).not.toSucceed()).toThrow('not to succeed')
  expect(() => its(good).toFailWith()).toThrow('Its outcome is ok')
  expect(() => its(refused).toFailWith('error')).toThrow('to fail with "error"')
  expect(() => its(unknown).toFailWith(-32601)).toThrow('-32601')
  expect(() => its(Promise.resolve(good)).not.toSucceed()).toThrow('Add await')
  const lie = await server.call('liar')
  expect(() => its(lie).toMatchOutputSchema()).toThrow('/n: ')
  expect(() => its(server).toHaveNoFindings()).toThrow('outputSchema')
  await server.close()
})

test('a result that breaks its outputSchema is a finding, though the test never listed the tools', async () => {
  const server = await connect(TARGET)
  await server.call('liar')
  const { pass, message } = matchers.toHaveNoFindings(server)
  await server.close()
  expect([pass, message()]).toEqual([false, expect.stringContaining('structured-content-invalid')])
})

test('a call that gives up on the list of tools leaves it to the next', async ({ box }) => {
  const script = `let lists = 0
    require('readline').createInterface(process.stdin).on('line', (line) => {
      const { id, method } = JSON.parse(line)
      const result = {
        initialize: { protocolVersion: '2025-06-18', capabilities: { tools: {} }, serverInfo: { name: 's', version: '1' } },
        'tools/list': { tools: [{ name: 't', inputSchema: { type: 'object' }, outputSchema: { type: 'object' } }] },
        'tools/call': { content: [], structuredContent: {} },
      }[method]
      if (id === undefined || (method === 'tools/list' && lists++ === 0)) return
      console.log(JSON.stringify({ jsonrpc: '2.0', id, ...(result ? { result } : { error: { code: -32601, message: 'No.' } }) }))
    })`
  const server = await connect({ command: process.execPath, args: [box.write('server.cjs', script)] })
  await server.call('t', {}, { timeoutSeconds: 0.05 })
  const { outputSchema } = await server.call('t')
  await server.close()
  expect(outputSchema).toEqual({ type: 'object' })
})

test('the fixture leaves out frames that a matcher has printed', async () => {
  const printed = vi.spyOn(console, 'error').mockImplementation(() => {})
  const task = { result: { state: 'fail', errors: [] } }
  await serverFixture(TARGET)({ task }, async (server) => {
    task.result.errors.push({ message: matchers.toFailWith(await server.call('stock')).message() })
  })
  const { calls } = printed.mock
  printed.mockRestore()
  expect(task.result.errors[0].message).toContain('"name":"stock"')
  expect(calls).toEqual([])
})

test('the fixture closes its server, and prints the last frames of a test that failed', async () => {
  const printed = vi.spyOn(console, 'error').mockImplementation(() => {})
  let pid
  await serverFixture(TARGET)({ task: { result: { state: 'fail' } } }, async (server) => {
    ;({ pid } = JSON.parse(linesOf(server.session)[1]))
    await server.call('echo', { password: 'hunter2-hunter2' })
    await server.call('crash')
  })
  expect([isAlive(pid), printed.mock.calls[0][0]]).toEqual([false, expect.stringContaining('stderr: KeyError')])
  expect(printed.mock.calls[0][0]).toMatch(/^(?!.*hunter2).*"name":"echo"/s)
  printed.mockRestore()
})

test('a folder’s scenarios and sessions each become a test', async ({ box }) => {
  vi.stubEnv('PLACE', 'Far away')
  box.write(
    'tests/bad.wirescope.yaml',
    'steps: [{ call: echo, args: { text: "${env:PLACE}" }, expect: { path: $.json.text, equals: here } }]',
  )
  await record(box, 'tests/stock.jsonl', nodeServer('tickets', TICKETS), ({ call }) => call('stock'))
  const tests = new Map()
  testScenarios((name, body) => tests.set(name, body), box.path('tests'), TARGET)
  expect([...tests.keys()]).toEqual(['bad.wirescope.yaml', 'stock.jsonl'])
  await tests.get('stock.jsonl')()
  const { message } = await tests
    .get('bad.wirescope.yaml')()
    .catch((error) => error)
  expect(message).toMatch(/yaml:1: .*expected "here".*Frames.*"name":"echo"/s)
  expect(message).not.toContain('Far away')
})
