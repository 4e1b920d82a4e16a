/** What one command records, the next one can use. */
import { expect } from 'vitest'
import * as library from '@main/api'
import { linesOf } from '../../support'
import { onNode } from '../box'
import { test, tides } from './tides'

const onTides = (...broken) => ['--protocol', '2025-11-25', ...onNode(...tides(...broken).args)]
const targetOf = (...broken) => ({ definition: tides(...broken) })

async function recordCall(box, ...broken) {
  await box.cli(['call', 'tide', '--args', '{"harbour":"Bergen"}', '--record', 'call.jsonl', ...onTides(...broken)])
  return box.path('call.jsonl')
}

test('the session of one call has the tools, for check, replay and a mock', async ({ box }) => {
  const session = await recordCall(box)
  expect((await library.check(session)).verdict).toMatchObject({ status: 'passed', remarks: [] })
  expect((await library.replay(session, targetOf())).counts.same).toBe(1)
  const broken = await library.replay(session, targetOf('error', 'tools/list'))
  expect(broken.verdict.reason).toMatch(/^The tools could not be listed.*the tide table is broken/)

  const mocked = await library.mock(session)
  const server = await library.connect({ url: mocked.url })
  const { json } = await server.list('tools').finally(() => server.close().then(mocked.close))
  expect(json).toMatchObject([{ name: 'tide' }])
})

test('a recording that is cut between two lines does not pass, until it is exported', async ({ box }) => {
  const lines = linesOf(await recordCall(box))
  const cut = box.write('cut.jsonl', `${lines.filter((line) => !/"event":"(?:exit|close)"/.test(line)).join('\n')}\n`)
  for (const { verdict } of [await library.check(cut), await library.replay(cut, targetOf())])
    expect(verdict).toMatchObject({ status: 'inconclusive', reason: expect.stringContaining('has no end') })
  await library.exportSession(cut, box.path('kept.jsonl'))
  expect((await library.replay(box.path('kept.jsonl'), targetOf())).passed).toBe(true)
})

test('a session that is still being recorded can be replayed', async () => {
  const server = await library.connect(targetOf())
  await server.call('tide', { harbour: 'Bergen' })
  const { verdict } = await library.replay(server.session, targetOf()).finally(() => server.close())
  expect(verdict.reason).toBeUndefined()
})

test('a server that exits with 1 after its last answer is remarked on', async ({ box }) => {
  const session = await recordCall(box, 'late', 'tools/call')
  const scenario = box.write(
    'a.wirescope.yaml',
    'wirescope: 1\nsteps:\n  - call: tide\n    args: { harbour: Bergen }\n',
  )
  const target = targetOf('late', 'tools/call')
  const results = [library.check(session), library.replay(session, target), library.runScenario(scenario, target)]
  for (const { verdict } of await Promise.all(results))
    expect(verdict).toMatchObject({ status: 'passed', remarks: [expect.stringContaining('exited with code 1')] })
})

test.for(['initialize', 'tools/call'])(
  'a throw at %s is on the first line, without its stack',
  async (method, { box }) => {
    const { verdict } = await library.replay(await recordCall(box), targetOf('throw', method))
    expect(verdict.reason).toMatch(/^[^\n]*DATABASE_URL[^\n]*$/)
  },
)

test('a learned id that is in a JSON text and in structuredContent is saved by the scenario', async ({ box }) => {
  const target = targetOf('twin', 'tools/call')
  const server = await library.connect({ ...target, record: box.path('twin.jsonl') })
  const { json } = await server.call('tide', { harbour: 'Bergen' })
  await server.read(`tides://tickets/${json.ticket}`).finally(() => server.close())
  await library.learn(server.session, target)
  await library.exportSession(server.session, box.path('twin.wirescope.yaml'))
  expect(box.read('twin.wirescope.yaml')).not.toContain(json.ticket)
  expect((await library.runScenario(box.path('twin.wirescope.yaml'), target)).verdict.reason).toBeUndefined()
})
