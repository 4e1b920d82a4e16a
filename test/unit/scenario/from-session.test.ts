import { expect } from 'vitest'
import { replay } from '@main/api'
import { scenarioText } from '@main/run/scenario-text'
import { stepsOfSession } from '@main/replay/to-scenario'
import { fixture, nodeServer } from '../../support'
import { onNode } from '../box'
import { record, recordShop } from '../replay/record'
import { test, TICKETS } from './scenario'

async function scenarioOf(path) {
  const { steps, comments } = await stepsOfSession(path)
  return scenarioText(new Map(), steps, comments)
}

test('a session’s scenario passes and fails where its replay does', async ({ box, run }) => {
  const path = await recordShop(box)
  const text = await scenarioOf(path)
  expect(text).toMatch(/save: \{ id: \$\.json\.id \}.*args: \{ id: "\$\{id\}" \}.*equals: "Order \$\{id\} is open"/s)
  for (const change of ['none', 'json-in-text', 'wording', 'big-integer', 'order', 'error-code']) {
    const target = { command: process.execPath, args: [fixture('shop-server.mjs'), change] }
    const failing = ({ steps }) => steps.flatMap(({ step, verdict }) => (verdict === 'same' ? [] : step))
    const [written, replayed] = await Promise.all([run(text, {}, target), replay(path, target)])
    expect([failing(written), written.passed], change).toEqual([failing(replayed), change === 'none'])
  }
})

test('learned links become saved values, also from inside a sentence, and no secret is written', async ({
  box,
  run,
}) => {
  const path = await record(box, 'tickets.jsonl', nodeServer('tickets', TICKETS), async ({ call }) => {
    const id = Number(/\d+/.exec((await call('open_in_words', { title: 'Costs ${5}' })).content[0].text)[0])
    await call('read_ticket', { id })
    await call('read_ticket', { id: -1 })
    await call('echo', { password: 'hunter2-hunter2' })
  })
  await box.cli(['replay', path, '--learn', ...onNode(TICKETS)])
  const text = await scenarioOf(path)
  expect(text).toContain('Ticket #(\\\\d+) was opened, with 2 watchers')
  expect(text).not.toContain('hunter2')
  const report = await run(text.replace('${env:PASSWORD}', 'another'))
  expect(
    report.steps.flatMap(({ differences = [] }) => differences),
    text,
  ).toEqual([])
  expect(report.counts.same).toBe(4)
})
