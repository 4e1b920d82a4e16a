import { expect, test } from 'vitest'
import { Template } from '@shared/diff/template'
import { describeDifference } from '@shared/replay-words'
import { learnOneStep } from './one-step'
import { seeded } from './seeded'

function fractions(seed) {
  const below = seeded(seed)
  return () => below(1e9) / 1e9
}

const turns =
  (...values) =>
  () =>
    values.shift()

test.for([
  // The recorded value and those of the runs; values that must pass; values that must not.
  ['score', [0.9104, 0.9117, 0.9101, 0.9112], [0.912, 0.9095], [0, 91, -0.91, 0.8]],
  ['price', [108.2, 108.9, 108.4, 108.6], [108, 109.1], [-108.2, 0, 10820, 125]],
  ['balance', [-52.1, -52.4, -52.2, -52.3], [-52.6], [52.2, 0, -5220]],
  ['total', [7, 8, 9, 10], [11, 100_000], [0, 6, -11, 11.5]],
  ['remaining', [5000, 4999, 4998, 4997], [120], [0, -1, 9000]],
  ['took_ms', [3, 1, 2, 1], [0, 950], [-1, 1_930_000_000_000]],
  ['elapsed', [0, 0, 0, 0], [4], [-1]],
  ['id', [98, 99, 100, 101], [1, 1_000_000], [0, -102]],
  ['temperature', [1.5, 2.5, 0.5, 2], [-1], [300]],
])('the range of a %s holds what was seen, and no more', ([key, values, good, bad]) => {
  for (const say of [(value) => ({ [key]: value }), (value) => `Done, ${key} ${value}, 3 rows.`]) {
    const next = turns(...values)
    const { passes, why } = learnOneStep(() => say(next()))
    expect(
      [...values, ...good].filter((value) => !passes(say(value))),
      why,
    ).toEqual([])
    expect(
      bad.filter((value) => passes(say(value))),
      why,
    ).toEqual([])
  }
})

test('a total keeps its rule when it gains a comma, and so does the word that it counts', () => {
  const say = (count) =>
    `${count} ${count === 1 ? 'order' : 'orders'} worth $${(count * 200.25).toLocaleString('en-US', { minimumFractionDigits: 2 })}`
  const next = turns(1, 2, 3, 4)
  const { passes, why } = learnOneStep(() => say(next()))
  expect(
    [1, 5, 9000, 0].map((count) => passes(say(count))),
    why,
  ).toEqual([true, true, true, false])
})

test('a number that all runs have far from the recorded one gets no rule', () => {
  const next = turns(0.911, 91.04, 91.17, 91.01)
  expect(learnOneStep(() => ({ score: next() })).rules).toEqual([])
})

test('of noise that is even, normal or skewed, under 1% of further values fall outside the range', () => {
  const random = fractions(5)
  const normal = () => Math.sqrt(-2 * Math.log(1 - random())) * Math.cos(2 * Math.PI * random())
  const noises = [
    () => 50 + random(),
    () => 20 + normal(),
    () => 100 * Math.exp(normal() / 2),
    () => Math.floor(random() * 9),
  ]
  let outside = 0
  for (let trial = 0; trial < 200; trial++) {
    const tool = () => ({ level: Number(noises[trial % 4]().toFixed(3)) })
    const { passes } = learnOneStep(tool, { runs: 4 })
    for (let run = 0; run < 5; run++) outside += Number(!passes(tool()))
  }
  expect(outside).toBeLessThan(10)
})

test('many values with nearly one range share a rule', () => {
  const random = fractions(2)
  const tool = () => ({ cores: Array.from({ length: 64 }, () => ({ load: Number((40 + random()).toFixed(2)) })) })
  const { rules, passes, why } = learnOneStep(tool, { runs: 5 })
  expect([rules.length, passes(tool())], why).toEqual([1, true])
})

test('a value outside its range is reported with the range', () => {
  const next = turns(0.9104, 0.9117, 0.9101, 0.9112)
  const { differences } = learnOneStep(() => ({ score: next() })).judge({ score: 0 })
  expect(describeDifference(differences[0])).toMatch(/→ 0 \(its rule expects a number from 0\.89\d* to 0\.93\d*\)$/)
})

test.for([
  ['{number 2..1}', /has no range/],
  ['{integer many}', /has no range/],
  ['{hex 1..2}', /is no hole/],
  ['{date}', /needs a format/],
  ['{date yyyy-MM}', /needs a format/],
  ['{either one}', /needs two texts/],
])('the hole %s is refused', ([hole, message]) => {
  expect(() => new Template(hole)).toThrow(message)
})
