/** The loop that a server's author runs: edit, see the new result, read the trace, debug. */
import { appendFileSync, chmodSync, existsSync } from 'node:fs'
import { editableEverything } from '../editable'
import { until } from '../support'
import { expect, test } from './app'

test('a save brings the new result and what changed, a trace opens the editor, and DevTools attach', async ({
  app,
  box,
}) => {
  const { server, file, edit } = editableEverything(box)
  const editor = box.write(
    'editor',
    `#!/bin/sh\necho "$@" > ${box.path('new')}; mv ${box.path('new')} ${box.path('opened')}`,
  )
  chmodSync(editor, 0o755)
  box.write('data/settings.json', { wirescope: 1, editor: `${editor} {file} +{line}` })
  const page = await app.open({ ...server, environments: { dev: { STAGE: 'dev' } }, environment: 'dev' })
  await app.menu('Server actions', 'Edit…')
  await app.button('Add an environment').click()
  await app.field('Environment 2').getByPlaceholder('value').fill('staging')
  await app.field('Name of the environment').last().fill('预发布 staging, with a long name')
  await app.shot('loop-editor')
  await app.button('Save').click()
  await app.choose('echo')
  await app.field('Again on restart').check()
  await app.run('echo', { message: '北京' })
  await expect(app.result).toContainText('Echo: 北京')

  edit('Heard', 'console.error(new TypeError("no such 订单"));')
  await expect(app.field('What changed').locator('del')).toHaveText('Echo')
  await expect(app.field('What changed').locator('ins')).toHaveText('Heard')
  await expect(app.field('What changed')).toContainText('since echo.js was saved')
  await app
    .field('Output')
    .getByText(/TypeError: no such 订单 · echo\.js:\d+/)
    .click()
  await expect(app.rows(/stderr.*(TypeError|  at )/)).toHaveCount(1)
  await app.filter('executeToolHandler')
  await expect(app.rows()).toHaveText([/TypeError: no such 订单/])
  await app.rows().click()
  await expect(app.detail.getByRole('link', { name: /echo\.js/ })).toBeVisible()
  await app.filter('')
  await app.shot('loop')
  await app
    .field('Output')
    .getByRole('link', { name: /echo\.js/ })
    .click()
  await until(() => existsSync(box.path('opened')))
  const line =
    box
      .read(file)
      .split('\n')
      .findIndex((text) => text.includes('TypeError')) + 1
  expect(box.read('opened')).toBe(`${file} +${line}\n`)

  appendFileSync(file, 'notDefined()')
  await expect(app.alert.first().getByRole('link', { name: /echo\.js:\d+/ })).toBeVisible()
  await expect(app.result).toContainText('This result is from before echo.js changed.')
  await app.shot('loop-broken')
  edit('In ${process.env.STAGE}')
  await expect(app.result).toContainText('In dev: 北京')

  await app.menu('Debug', 'attach at any time')
  await expect(app.result).toContainText('No change since the restart.')
  await expect(page.getByText(/Attach a debugger at 127\.0\.0\.1:\d+/)).toBeVisible()
  await app.button('Open DevTools').click()
  await expect(page.getByText('A debugger is attached')).toBeVisible()
  await app.shot('loop-debug')

  await app.field('Environment in use').selectOption({ index: 2 })
  await expect(app.result).toContainText('This result is from an earlier connection.')
  await expect(page.getByText('A debugger is attached')).toBeVisible()
  await expect(app.button('Restart')).toBeVisible()
  await expect(app.result).toContainText('In dev: 北京')
  await app.button('Run').click()
  await expect(app.result).toContainText('In staging: 北京')
})
