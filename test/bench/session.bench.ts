import { existsSync, readdirSync, rmSync } from 'node:fs'
import { expect, test } from '../e2e/app'
import { until } from '../support'
import {
  clickUntil,
  floodSession,
  floor,
  median,
  note,
  ratio,
  recording,
  staysResponsive,
  watchStalls,
} from './measure'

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
    await until(
      () =>
        existsSync(box.path('data/cache')) && readdirSync(box.path('data/cache')).some((name) => !name.includes('.')),
    )
    await app.quit()
    await app.launch()
    rounds.at(-1).push((await open(app, 'million', 1_000_000))[1])
    await app.quit()
    rmSync(box.path('data/cache'), { recursive: true })
  }
  const [bare, first, all, field, text, again] = rounds[0].map((_, at) => median(rounds.map((round) => round[at])))
  ratio('first rows', first, 'floor', bare, 0.35)
  ratio('indexed', all, 'floor', bare, 3.7)
  ratio('opened again', again, 'floor', bare, 0.25)
  ratio('filter by field', field, 'floor', bare, 0.25)
  ratio('filter by text', text, 'floor', bare, 2.5)
})

test('a session of 500,000 calls can be exported and replayed at once', async ({ app, box }) => {
  box.write('data/sessions/calls.jsonl', box.read(recording(box, 500_000)))
  await app.launch()
  const start = performance.now()
  await app.item('Sessions', 'unruly').click()
  for (const name of ['Export', 'Replay']) await expect(app.button(name)).toBeEnabled()
  note('until both can be pressed', performance.now() - start)
})

test('scrolling reaches every row of ten million', async ({ app, box }) => {
  floodSession(box, 'million', 1_000_000)
  floodSession(box, 'ten', 10_000_000)
  const page = await app.launch()
  const [, small] = await open(app, 'million', 1_000_000)
  const stalls = await watchStalls(app)
  const [, large] = await open(app, 'ten', 10_000_000)
  ratio('indexed', large, 'one million', small, 14)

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
