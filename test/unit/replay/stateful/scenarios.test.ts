/**
 * Turn into a scenario, against generated servers with state. The oracle is the session's own replay, from the same
 * database. `SEEDS=7` or `SEEDS=1-40` chooses the survey's seeds, and `SHOW=1` prints the scenario of each fault.
 */
import { readFileSync } from 'node:fs'
import { afterAll, expect, test } from 'vitest'
import { perform } from '@main/operations'
import { Sandbox } from '../../../support'
import { useDataFolder } from '../stage'
import { DAY, MINUTE, useClocks, withClock } from './clock'
import { designOf } from './design'
import { chosenSeeds } from './seeds'
import { PLANTS } from './service'
import { Trial } from './trial'

const box = new Sandbox()
afterAll(() => box.close())
useDataFolder()
useClocks()

async function turned(trial, name) {
  const file = box.path(`${trial.design.seed}-${name}.wirescope.yaml`)
  await perform('export', { session: trial.path, file, format: 'scenario' }, {})
  const run = (phase) => {
    trial.phase = `scenario, ${name}, ${phase}`
    return perform('test', { paths: [file], target: { definition: trial.server } }, { timeoutSeconds: 600 })
  }
  return { file, run }
}

async function conduct(trial) {
  const faults = []
  const counts = { green: 0, red: 0 }
  await trial.recordJourney()
  trial.clock.now += trial.design.waitBeforeLearn
  const plain = await turned(trial, 'unlearned')
  await trial.aside(() => plain.run('unchanged'))
  await trial.aside(() => plain.run('create fails'), 'create fails')
  await trial.perform('learn', 'Learn')
  const learned = await turned(trial, 'learned')

  const compare = async (phase, plant) => {
    const replayed = await trial.aside(() => trial.perform('replay', phase), plant)
    const written = await trial.aside(() => learned.run(phase), plant)
    counts[replayed.passed ? 'green' : 'red']++
    if (replayed.passed !== written.passed)
      faults.push(
        `${replayed.passed ? 'false alarm' : 'miss'}, ${phase}: ${written.verdict.reason ?? replayed.verdict.reason}`,
      )
    return replayed.passed
  }
  for (const wait of [7 * MINUTE, 32 * DAY]) {
    await trial.perform('replay', 'a replay between')
    trial.clock.now += wait
    if (wait > DAY) trial.store.letOthersWork(8, 15)
    if ((await compare(`after ${wait / MINUTE} minutes`)) && wait < DAY)
      for (const plant of PLANTS) await compare(plant, plant)
  }
  for (const { run, harm } of trial.harms)
    if (run.phase.startsWith('scenario')) faults.push(`harm, ${run.phase}: ${harm}`)
  if (process.env.SHOW && faults.length > 0)
    process.stdout.write([plain, learned].map(({ file }) => readFileSync(file, 'utf8')).join('\n'))
  return { counts, faults: faults.map((fault) => `seed ${trial.design.seed}: ${fault}`) }
}

test(
  'a session’s scenario does no harm, and passes and fails as its replay does @survey',
  { timeout: 3_600_000 },
  async () => {
    const seeds = chosenSeeds('1-40')
    const results = []
    for (const seed of seeds) {
      const trial = new Trial(box, designOf(seed))
      results.push(await withClock(trial.clock, () => conduct(trial)))
    }
    const total = (colour) => results.reduce((sum, { counts }) => sum + counts[colour], 0)
    const faults = results.flatMap((result) => result.faults)
    process.stdout.write(
      `${faults.join('\n')}\n${total('green')} green and ${total('red')} red replays, ${faults.length} faults\n`,
    )
    expect(faults.length).toBe(0)
  },
)
