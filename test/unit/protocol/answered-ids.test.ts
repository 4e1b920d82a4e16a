import fc from 'fast-check'
import { expect, test } from 'vitest'
import { AnsweredIds } from '@main/protocol/answered-ids'

const IDS = ['0', '1', '2', '3', '4', '5', '6', '-1', '02', '1.5', '"1"', '"a"', 'null', '9007199254740993']

test('the answered ids are those that a Set would hold', () => {
  const property = fc.property(fc.array(fc.constantFrom(...IDS)), (added) => {
    const answered = new AnsweredIds()
    for (const id of added) answered.add(id)
    expect(IDS.filter((id) => answered.has(id))).toEqual(IDS.filter((id) => added.includes(id)))
  })
  fc.assert(property, { seed: 1, numRuns: 500 })
})

test('the latest ids are known long after one was never answered', () => {
  const answered = new AnsweredIds()
  for (let id = 1; id <= 25_000; id++) if (id !== 5) answered.add(String(id))
  const forgotten = Array.from({ length: 10_000 }, (_, back) => String(25_000 - back)).filter((id) => !answered.has(id))
  expect([forgotten, answered.has('5'), answered.has('25001')]).toEqual([[], false, false])
})
