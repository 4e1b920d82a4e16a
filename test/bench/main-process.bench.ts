/** The window's main process paints menus and moves the window, so none of this work may happen in it. */
import { expect, test } from '../e2e/app'
import { atMost, floodSession, note, timed, watchStalls } from './measure'

/** One call, whose answer is about 4 MB of rows. */
function answerOf(box, name, price) {
  const rows = Array.from({ length: 60_000 }, (_, n) => ({
    sku: `A-${n}`,
    title: `Item number ${n} of the list`,
    price,
  }))
  const lines = [
    { wirescope: 1, startedAt: '2026-01-01T00:00:00Z', server: { name, transport: 'stdio' } },
    { t: 1, from: 'client', msg: { jsonrpc: '2.0', id: 1, method: 'tools/call', params: { name: 'stock' } } },
    { t: 2, from: 'server', msg: { jsonrpc: '2.0', id: 1, result: { content: [], structuredContent: { rows } } } },
  ]
  box.write(`data/sessions/${name}.jsonl`, lines.map((line) => `${JSON.stringify(line)}\n`).join(''))
}

test('comparing two answers of 4 MB that differ in every row', async ({ app, box }) => {
  answerOf(box, 'before', 1)
  answerOf(box, 'after', 2)
  await app.launch()
  await app.item('Sessions', 'before').click()
  await expect(app.button('Compare')).toBeEnabled()
  const stalls = await watchStalls(app)
  const compare = async () => {
    await app.menu('Compare', 'after')
    await expect(app.page.getByText('1 changed').first()).toBeVisible()
  }
  note('until the verdict shows', await timed(compare))
  atMost('longest wait in the main process', (await stalls()).main, 50)
})

test('exporting a million frames', async ({ app, box }) => {
  floodSession(box, 'million', 1_000_000)
  await app.launch()
  await app.item('Sessions', 'million').click()
  const path = await app.willSaveAs('copy.jsonl')
  await expect(app.button('Export')).toBeEnabled({ timeout: 120_000 })
  const stalls = await watchStalls(app)
  const exportAll = async () => {
    await app.button('Export').click()
    await app.button('Export…').click({ timeout: 120_000 })
    await expect(app.page.getByText(path)).toBeVisible({ timeout: 120_000 })
  }
  note('previewed and written', await timed(exportAll))
  atMost('longest wait in the main process', (await stalls()).main, 50)
})
