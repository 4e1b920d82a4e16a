import { fixture, nodeServer } from '../support'
import { expect, test } from './app'

test('restarts and replays fold away, and a session is saved into a project as a test', async ({ app, box }) => {
  box.write('package.json', {})
  box.write('qa/.keep', '')
  const page = await app.open(nodeServer('shop', fixture('shop-server.mjs')))
  const rows = page.getByRole('listbox', { name: 'Sessions' }).getByRole('option')
  const reconnect = async (count) => {
    await app.button('Disconnect').click()
    await app.connect('shop')
    await expect(rows.getByRole('img', { name: `Show ${count}` })).toBeVisible()
  }
  await app.run('create_order', { item: 'DB_PASSWORD=hunter2' })
  await expect(app.result).toContainText('createdAt')
  await reconnect('1 earlier session')
  await reconnect('2 earlier sessions')
  await app.button('Disconnect').click()
  await expect(rows).toHaveCount(1)

  await rows.first().click()
  await page.keyboard.press('ArrowRight')
  await rows.nth(2).click()
  await app.menu('Session actions', 'Rename…')
  await app.field('Name').fill('Ordering tea')
  await page.keyboard.press('Enter')
  await expect(rows.first()).toContainText('Ordering tea')
  await app.button('Replay').click()
  await app.dialog.getByRole('button', { name: /^Run \d/ }).click()
  await page.getByRole('group', { name: '$.result.content[0].text.createdAt' }).click({ button: 'right' })
  await page.getByRole('menuitem', { name: 'Compare only its type' }).click()
  await rows.first().getByRole('img', { name: 'Show 1 replay' }).click()
  await expect(rows.nth(1).getByRole('img', { name: 'a replay of' })).toBeVisible()
  await app.shot('session-groups')

  await app.willSaveAs('qa/tea.jsonl')
  await app.menu('Session actions', 'Save as a test…')
  await expect(app.dialog).toContainText('held in "DB_PASSWORD"')
  await app.shot('save-as-a-test')
  await app.button('Save…').click()
  await expect(app.dialog).toContainText('wirescope replay qa/tea.jsonl -- ')
  await expect(app.dialog).toContainText('WIRESCOPE_SECRET_1')
  await app.shot('saved-as-a-test')
  expect(box.read('qa/tea.jsonl') + box.read('qa/tea.wirescope.json')).not.toContain('hunter2')
  expect(JSON.parse(box.read('qa/tea.wirescope.json'))).toMatchObject({
    name: 'Ordering tea',
    rules: [{ rule: 'type' }],
  })

  await app.button('Close').click()
  const spans = await app.willSaveAs('spans.json')
  await app.button('Export').click()
  await app.dialog.getByLabel('Format').selectOption('otlp')
  await expect(app.dialog).toContainText(/\d spans will be written/)
  await expect(app.dialog.getByRole('combobox')).toHaveCount(1)
  await app.dialog.getByLabel('arguments and results').check()
  await app.shot('export-spans')
  await app.button('Export…').click()
  await expect(page.getByText(`Exported to ${spans}`)).toBeVisible()
  expect(box.read(spans)).toMatch(/resourceSpans.*DB_PASSWORD/s)
  expect(box.read(spans)).not.toContain('hunter2')
})
