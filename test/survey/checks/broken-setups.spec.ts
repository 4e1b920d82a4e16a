/** Holds what `check --host` predicts of a setup, that it works or not, against what the real host does with it. */
import { expect, test } from '../../e2e/app'
import { CLI } from '../../support'
import { SETUPS } from './setups.mjs'
import { outcomeOf, predictionOf } from './try-setup.mjs'

const PROGRAMS: Record<string, string> = JSON.parse(process.env.REAL_HOSTS ?? '{}')

test.describe.configure({ timeout: 3_600_000 })

for (const [host, program] of Object.entries(PROGRAMS))
  test(`a setup works in ${host} when check --host says so`, async ({ box }) => {
    const rows = []
    for (const [at, setup] of SETUPS.entries()) {
      const [outcome, prediction] = await Promise.all([
        outcomeOf(setup, { host, program, home: box.path(`host-${at}`) }),
        predictionOf(setup, { host, cli: CLI, home: box.path(`check-${at}`) }),
      ])
      rows.push({ setup: setup.name, outcome, prediction })
    }
    const working = rows.filter(({ outcome }) => outcome.works).map(({ setup }) => setup)
    const wrong = rows.filter(({ outcome, prediction }) => outcome.works !== prediction.works)
    console.log(
      `    ${host}: ${working.length} of ${rows.length} setups worked; ${rows.length - wrong.length} were predicted correctly.`,
    )
    // If the host cannot run here at all, every failure would be predicted for the wrong reason.
    expect(working).toEqual(expect.arrayContaining(['stdio: sound', 'HTTP: sound']))
    expect(wrong).toEqual([])
  })
