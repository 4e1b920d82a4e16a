/**
 * Replay and Learn against generated servers with state. The servers' own logs say what was harmed.
 *
 * `SEEDS=7` or `SEEDS=1-40,52` chooses the survey's seeds. `SHOW=1` prints each one's recording, rules and runs that
 * went wrong, and `SHOW=all` prints every run.
 */
import { afterAll, expect, test } from 'vitest'
import { Sandbox } from '../../../support'
import { useDataFolder } from '../stage'
import { useClocks } from './clock'
import { faultsOf, figuresOf, storyOf, summaryOf } from './findings'
import { chosenSeeds } from './seeds'
import { runTrial } from './trial'

/** Learn waits between its runs, so several trials go on at once. */
const AT_ONCE = 8

const box = new Sandbox()
afterAll(() => box.close())
useDataFolder()
useClocks()

async function runTrials(seeds) {
  const trials = []
  const waiting = seeds.entries()
  const work = async () => {
    for (const [index, seed] of waiting) trials[index] = await runTrial(box, seed)
  }
  await Promise.all(Array.from({ length: AT_ONCE }, work))
  return trials
}

/** Among them are a noisy score, a date in an id, a text that grows and a page that fills up. */
const SAMPLE = [4, 14, 43]

test('on a few generated servers, replays do no harm, stay green and catch changes', { timeout: 300_000 }, async () => {
  const trials = await runTrials(SAMPLE)
  expect(trials.flatMap(faultsOf)).toEqual([])
  expect(figuresOf(trials).green).toBe(SAMPLE.length)
  for (const { plants } of trials) expect(plants.length).toBeGreaterThan(5)
})

test(
  'on generated servers, replays do no harm, stay green and catch changes @survey',
  { timeout: 3_600_000 },
  async () => {
    const { SHOW } = process.env
    const trials = await runTrials(chosenSeeds('1-100'))
    const stories = SHOW ? trials.map((trial) => storyOf(trial, SHOW === 'all')) : []
    process.stdout.write(`${[...stories, summaryOf(trials)].join('\n\n')}\n`)
    expect(trials.flatMap(faultsOf).length, 'broken promises').toBe(0)
    expect(figuresOf(trials).green / trials.length, 'the share of green servers').toBeGreaterThanOrEqual(0.95)
  },
)
