import { expect, test } from '../e2e/app'
import { clickUntil, floodSession, floor, median, ratio, staysResponsive, watchStalls } from './measure'

const COUNT = '[aria-label="Row count"]'
const ROWS = '[role=rowgroup]'
const shown = (count) => count.toLocaleString('en')

/** Gives the milliseconds until its first rows show, and until all are indexed. */
async function open(app, name, frames) {
  const item = app.item('Sessions', name)
  await item.waitFor()
  return Promise.all([clickUntil(item, { [ROWS]: 'event 0 ' }), clickUntil(item, { [COUNT]: `${shown(frames)} rows` })])
}

test('a session of a million frames', async ({ app, box }) => {
  const path = floodSession(box, 'million', 1_000_000)
  const rounds = []
  for (let round = 0; round < 3; round++) {
    const bare = await floor(box, 'read', path)
    await app.launch()
    const stalls = await watchStalls(app)
    const opened = await open(app, 'million', 1_000_000)
    await expect(app.page.getByText('Reading the session')).toBeHidden()
    const filter = (query, matches) =>
      clickUntil(app.field('Filter traffic'), { [COUNT]: `${shown(matches)} of` }, query)
    rounds.push([bare, ...opened, await filter('method:progress ', 1000), await filter('"event 999998 " ', 1)])
    await expect(app.rows('event 999998')).toBeVisible()
    if (round === 0) await staysResponsive(stalls)
    await app.quit()
  }
  const [bare, first, all, field, text] = rounds[0].map((_, at) => median(rounds.map((round) => round[at])))
  ratio('first rows', first, 'floor', bare, 1 / 4)
  ratio('indexed', all, 'floor', bare, 3)
  ratio('filter by field', field, 'floor', bare, 1 / 10)
  ratio('filter by text', text, 'floor', bare, 1)
})

test('scrolling reaches every row of ten million', async ({ app, box }) => {
  floodSession(box, 'million', 1_000_000)
  floodSession(box, 'ten', 10_000_000)
  const page = await app.launch()
  const [, small] = await open(app, 'million', 1_000_000)
  const stalls = await watchStalls(app)
  const [, large] = await open(app, 'ten', 10_000_000)
  ratio('indexed', large, 'one million', small, 12)

  const list = app.field('Rows')
  await list.evaluate((element) => element.scrollTo(0, element.scrollHeight))
  await expect(app.rows('event 9999998 ')).toBeInViewport()
  await list.evaluate((element) => element.scrollTo(0, element.scrollHeight / 2))
  await expect(app.rows(/event 50\d{5} /).first()).toBeVisible()
  const top = async () => Number(await app.rows('event').first().getAttribute('aria-rowindex'))
  const [before, { height }] = [await top(), await app.rows('event').nth(1).boundingBox()]
  await list.hover()
  await page.mouse.wheel(0, height)
  await expect.poll(top).toBe(before + 1)
  await staysResponsive(stalls)
})
