import { expect, test } from '../e2e/app'
import { nodeServer, UNRULY } from '../support'
import { atMost, clickUntil, floor, medians, note, ratio, staysResponsive, watchStalls } from './measure'
import { inPeer } from './peer'

/** A connection to the unruly server has this many rows once its tools are listed. */
const OPENING_ROWS = 5

const memoryOf = (app) =>
  app.electron.evaluate(({ app: electron }) =>
    electron.getAppMetrics().reduce((sum, { memory }) => sum + memory.workingSetSize / 1024, 0),
  )

for (const [count, most] of [
  [1000, Infinity],
  [1_000_000, 4],
]) {
  test(`a flood of ${count.toLocaleString('en')} notifications, with the traffic list open`, async ({ app, box }) => {
    await app.open(nodeServer('unruly', UNRULY))
    await app.choose('flood')
    await app.field('count').fill(String(count))
    const stalls = await watchStalls(app)
    const before = await memoryOf(app)
    let growth
    const inWindow = async () => {
      await expect(app.field('Row count')).toHaveText(`${OPENING_ROWS} rows`)
      const took = await clickUntil(app.button('Run'), {
        '[aria-label=Result]': `flood done ${count}`,
        '[role=rowgroup]': `event ${count - 1} `,
      })
      await expect(app.field('Row count')).toHaveText(`${(OPENING_ROWS + 1 + count).toLocaleString('en')} rows`)
      growth ??= (await memoryOf(app)) - before
      await app.button('Restart').click()
      await expect(app.field('Row count')).toHaveText(`${OPENING_ROWS} rows`)
      return took
    }
    const [ours, bare] = await medians(5, inWindow, () => floor(box, 'flood', count, UNRULY))
    ratio('until the result and the last row show', ours, 'floor', bare, most)
    await staysResponsive(stalls)
    atMost('more memory, all processes', growth, 300, 'MB')

    if (count === 1000) {
      const [theirs] = await medians(3, () =>
        inPeer(box, [UNRULY], (peer) => peer.run('flood', { count }, `flood done ${count}`)),
      )
      ratio('until the result shows', ours, 'peer, with its panes closed', theirs, 1 / 100)
    }

    await app.rows('initialize').first().click()
    await expect(app.detail).toContainText('protocolVersion')
    note('longest task of Monaco’s first load', (await stalls()).renderer)
    const { stdout } = await box.cli(['show', box.sessions()[0], '--filter', 'method:message', '--count'])
    expect(Number(stdout)).toBe(count)
  })
}
