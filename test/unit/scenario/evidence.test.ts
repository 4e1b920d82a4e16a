/** A scenario does not pass on evidence that was cut short, and no unit is guessed. */
import { expect } from 'vitest'
import { evaluate } from '@main/scenario/evals'
import { outlineOf } from '@main/scenario/outline'
import { test, verdictsOf } from './scenario'

const retried = (every) =>
  `steps:\n  - call: stock\n    expect: { outcome: error }\n    retry: { seconds: 0.3, every: ${every} }`

test('a pause whose unit is in doubt is refused before any call, and its file still opens', async ({
  box,
  run,
  calls,
}) => {
  await expect(run(retried(10))).rejects.toThrow(/:4: .*"every: 10ms".*"every: 10s"/)
  expect(calls()).toEqual([])
  expect(await outlineOf(box.path('a.wirescope.yaml'))).toMatchObject({ steps: [{ title: 'stock' }] })
})

test('a pause may name its unit', async ({ run, calls }) => {
  await run(retried('10s'))
  expect(calls().length).toBeLessThanOrEqual(3)
  const { steps } = await run(
    'steps: [{ call: job, retry: { seconds: 5, every: 10 ms }, expect: { path: $.text, equals: done } }]',
  )
  expect(steps).toMatchObject([{ verdict: 'same' }])
  await expect(run(retried('10min'))).rejects.toThrow('"every" should be')
})

test('notifications past the limit fail the expectations that look at them, and no others', async ({ box, run }) => {
  const server = box.write(
    'noisy.mjs',
    `import { createInterface } from 'node:readline'
    const line = (message) => JSON.stringify({ jsonrpc: '2.0', ...message }) + '\\n'
    const greeting = { protocolVersion: '2025-11-25', capabilities: {}, serverInfo: { name: 'noisy', version: '1' } }
    for await (const text of createInterface({ input: process.stdin })) {
      const { id, method } = JSON.parse(text)
      if (method === 'ping') process.stdout.write(line({ method: 'a' }).repeat(100_000) + line({ method: 'bad' }))
      if (method === 'server/discover') process.stdout.write(line({ id, error: { code: -32601, message: 'No' } }))
      else if (id !== undefined) process.stdout.write(line({ id, result: method === 'ping' ? {} : greeting }))
    }`,
  )
  const { steps, verdict } = await run(
    `steps:
  - request: ping
    expect:
      - { path: $.result, equals: {} }
      - { path: "$.notifications[?@.method=='bad']", exists: false }`,
    {},
    { command: process.execPath, args: [server] },
  )
  expect(steps).toMatchObject([{ verdict: 'failed', differences: [{ line: 5 }] }])
  expect(verdict.reason).toContain('more than the limit of 100,000 notifications')
})

test('an eval with a run that came to no end does not pass, whatever its pass rate', async () => {
  const attempts = [{}, { failure: 'The model could not be reached.' }, {}]
  const attempt = async () => ({ calls: [], text: '', ...attempts.shift() })
  const ending = await evaluate({ runs: 3, passRate: 0.5 }, [{ name: 'm' }], attempt, () => [])
  expect(ending).toMatchObject({ verdict: 'failed', reason: expect.stringContaining('could not be reached') })
})

test('a step that cannot run because another is skipped keeps the run from passing', async ({ run }) => {
  const scenario = (skip) => `steps:
  - { call: stock }
  - { call: open_ticket, skip: true, save: { id: $.json.id } }
  - { call: read_ticket, skip: ${skip}, args: { id: "\${id}" } }
finally: [{ call: close_ticket, args: { id: "\${id}" } }]`
  const report = await run(scenario(false))
  expect(verdictsOf(report)).toEqual(['same', 'skipped', 'skipped', 'skipped'])
  expect(report.verdict).toMatchObject({ status: 'inconclusive', reason: expect.stringContaining('Step 3') })
  expect(await run(scenario(true))).toMatchObject({ passed: true })
})

test('differences and remarks past their limits are counted', async ({ run }) => {
  const args = Object.fromEntries(Array.from({ length: 60 }, (_, at) => [`n${at}`, at]))
  const { steps, remarks } = await run(
    `steps: [{ call: echo, args: ${JSON.stringify(args)}, expect: { path: $.json.*, type: string } }]`,
  )
  expect([steps[0].differences.length, steps[0].moreDifferences]).toEqual([10, 50])
  expect([remarks.length, remarks.at(-1)]).toEqual([51, 'And 10 more remarks.'])
})
