import { writeFileSync } from 'node:fs'
import fc from 'fast-check'
import { expect } from 'vitest'
import { UntakenSteps } from '@main/replay/untaken-steps'
import { readSteps } from '@main/session/steps'
import { test } from '../box'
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
