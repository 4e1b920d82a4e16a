import { renameSync, writeFileSync } from 'node:fs'
import fc from 'fast-check'
import { expect } from 'vitest'
import { perform } from '@main/operations'
import { readBaseline } from '@main/replay/baseline'
import { diffSessions } from '@main/replay/diff-sessions'
import { UntakenSteps } from '@main/replay/untaken-steps'
import { REPORT_FORMATS } from '@main/report/replay-formats'
import { textReport } from '@main/report/replay-text'
import { readSteps } from '@main/session/steps'
import { nodeServer } from '../../support'
import { test } from '../box'
import { record } from './record'
import { callLines, sessionOf } from './sessions'

const calls = (count, textOf) => Array.from({ length: count }, (_, at) => callLines(at, textOf(at)))

test('steps are plain data to those who copy them, and do not follow a change to their file', async ({ box }) => {
  const path = sessionOf(
    box,
    'a',
    calls(600, (at) => `answer ${at}`),
  )
  const { steps } = await readSteps(path)
  writeFileSync(path, box.read('a.jsonl').replaceAll('answer', 'ANSWER'))
  for (const at of [599, 0, 300]) {
    expect({ ...steps[at] }).toEqual({
      number: at + 1,
      method: 'tools/call',
      name: 'echo',
      params: `{"name":"echo","arguments":{"n":${at}}}`,
      answer: { result: `{"content":[{"type":"text","text":"answer ${at}"}]}` },
      outcome: 'ok',
      asks: [],
      sent: { order: 2 * at + 1, t: at },
      ended: { order: 2 * at + 2, t: at + 0.5 },
      tookMs: 0.5,
    })
  }
})

test('a step is taken as a search from the top would take it', () => {
  const key = fc.string({ unit: fc.constantFrom('a', 'b'), maxLength: 2 })
  const kind = fc.constantFrom('method', 'name')
  const property = fc.property(fc.array(fc.tuple(key, key)), fc.array(fc.tuple(kind, key)), (keys, asked) => {
    const left = keys.map(([method, name], at) => ({ number: at + 1, method, name }))
    const untaken = new UntakenSteps([...left])
    const take = { method: untaken.by(({ method }) => method), name: untaken.by(({ name }) => name) }
    for (const [by, wanted] of asked) {
      const at = left.findIndex((step) => step[by] === wanted)
      expect(take[by](wanted)).toBe(at === -1 ? undefined : left.splice(at, 1)[0])
    }
    expect(untaken.rest).toEqual(left)
  })
  fc.assert(property, { seed: 1, numRuns: 300 })
})

test('past its limit a report says so, and keeps every verdict, every count and the first of another tool', async ({
  box,
}) => {
  const [before, after] = ['a', 'b'].map((name) =>
    sessionOf(box, name, [...calls(1003, () => name), callLines(1003, name).replace('"echo"', '"other"')]),
  )
  const report = await perform('diff', { before, after }, {})
  const whole = await perform('diff', { before, after }, { onJudged() {} })
  const outline = ({ steps, counts, values }) => [counts, values, steps.map((step) => [step.verdict, step.values])]
  expect(outline(report)).toEqual(outline(whole))
  expect(report.verdict.failures).toEqual(whole.verdict.failures)
  expect(whole.steps.every(({ differences }) => differences.length === 1)).toBe(true)
  const unlisted = report.steps.filter(({ differences }) => !differences?.length)
  expect(unlisted).toMatchObject([1001, 1002, 1003].map((step) => ({ step, moreDifferences: 1 })))
  for (const format of Object.values(REPORT_FORMATS))
    expect([...format([report])].join('')).toMatch(/first 1,000 changed steps.* For 3 other steps/)
  expect(textReport(report)).toContain('For 3 other steps')
})

const ECHO = `
require('readline').createInterface({ input: process.stdin }).on('line', (line) => {
  const { id, method } = JSON.parse(line)
  const greeting = { protocolVersion: '2025-11-25', capabilities: {}, serverInfo: { name: 's', version: '1' } }
  const result = method === 'initialize' ? greeting : { content: [{ type: 'text', text: process.argv[2] }] }
  const reply = method === 'server/discover' ? { error: { code: -32601, message: 'no' } } : { result }
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: '2.0', id, ...reply }))
})`

test('an update takes every changed answer, also past the limit of a report', async ({ box }) => {
  const script = box.write('server.cjs', ECHO)
  const path = await record(box, 'a.jsonl', nodeServer('s', script, 'old answer'), async ({ call }) => {
    for (let n = 0; n < 1003; n++) await call('echo')
  })
  const { code } = await box.cli(['replay', path, '--update', '--', process.execPath, script, 'new answer'])
  const { steps } = await readSteps(path)
  expect([code, steps.filter(({ answer }) => answer.result.includes('new answer')).length]).toEqual([0, 1003])
})

test.for(['before', 'after'])(
  'a protocol error is not lost when the file %s is replaced meanwhile',
  async (which, { box }) => {
    const clean = calls(2, () => 'hello')
    const faulty = [...clean, '{"t":9,"from":"server","text":"starting up"}\n']
    const baseline = await readBaseline(sessionOf(box, 'before', clean))
    const after = await readSteps(sessionOf(box, 'after', faulty))
    expect((await diffSessions(baseline, after)).report.verdict.status).toBe('failed')
    renameSync(sessionOf(box, 'new', which === 'before' ? faulty : clean), box.path(`${which}.jsonl`))
    expect((await diffSessions(baseline, after)).report.verdict).toMatchObject({
      status: 'inconclusive',
      reason: expect.stringContaining(`${which}.jsonl was changed or removed during the run`),
    })
  },
)
