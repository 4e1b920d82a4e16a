import { expect, test } from '../e2e/app'
import { nodeServer, UNRULY } from '../support'
import { atMost, clickUntil, floor, medians, note, ratio, staysResponsive, watchStalls } from './measure'

const COUNT = 1_000_000
/** A connection to the unruly server has this many rows once its tools are listed. */
const OPENING_ROWS = 5

const memoryOf = (app) =>
  app.electron.evaluate(({ app: electron }) =>
    electron.getAppMetrics().reduce((sum, { memory }) => sum + memory.workingSetSize / 1024, 0),
  )

test('a million notifications, with the traffic list open', async ({ app, box }) => {
  await app.open(nodeServer('unruly', UNRULY))
  await app.choose('flood')
  await app.field('count').fill(String(COUNT))
  const stalls = await watchStalls(app)
  const before = await memoryOf(app)
  let growth
  const inWindow = async () => {
    await expect(app.field('Row count')).toHaveText(`${OPENING_ROWS} rows`)
    const took = await clickUntil(app.button('Run'), {
      '[aria-label=Result]': `flood done ${COUNT}`,
      '[role=rowgroup]': `event ${COUNT - 1} `,
    })
    await expect(app.field('Row count')).toHaveText(`${(OPENING_ROWS + 1 + COUNT).toLocaleString('en')} rows`)
    growth ??= (await memoryOf(app)) - before
    await app.button('Restart').click()
    await expect(app.field('Row count')).toHaveText(`${OPENING_ROWS} rows`)
    return took
  }
  const [ours, bare] = await medians(3, inWindow, () => floor(box, 'flood', COUNT, UNRULY))
  ratio('until the result and the last row show', ours, 'floor', bare, 5.5)
  await staysResponsive(stalls)
  atMost('more memory, all processes', growth, 300, 'MB')

  await app.rows('initialize').first().click()
  await expect(app.detail).toContainText('protocolVersion')
  note('longest task of Monaco’s first load', (await stalls()).renderer)
  const { stdout } = await box.cli(['show', box.sessions()[0], '--filter', 'method:message', '--count'])
  expect(Number(stdout)).toBe(COUNT)
})
