import { registryStandIn } from '../registry-stand-in'
import { fixture, nodeServer } from '../support'
import { expect, test } from './app'

test('a registry is asked only on a search, and skills are read only on a click @survey', async ({ app, box }) => {
  const { url, asked } = await registryStandIn(box)
  await app.launch()
  await app.shot('welcome')
  await app.page.getByRole('button', { name: /Search a registry/ }).click()
  await app.field('Registry').fill(url)
  await app.field('Part of a server’s name').fill('weather')
  expect(asked).toEqual([])
  await app.page.keyboard.press('Enter')
  await expect(app.button('More')).toBeAttached()
  await app.shot('registry')
  await app.button('More').click()
  await app.button('Preview…', app.page.getByRole('group', { name: 'com.example/weather-119' })).click()
  await expect(app.dialog).toContainText('@example/server-119@1.0.2')
  await app.dialog.getByRole('button', { name: /^(?:Add|Import|Save)/ }).click()
  await expect(app.item('Servers', 'com.example/weather-119')).toBeVisible()

  box.save(nodeServer('skills', fixture('skills-server.mjs')))
  await app.connect('skills')
  await app.tab('Skills')
  await app.item('Skills', 'swapped').click()
  await expect(app.rows('skills/list').first()).toBeVisible()
  await expect(app.button('Verify')).toBeVisible()
  await expect(app.rows(/resources\/read/)).toHaveCount(0)
  await app.button('Verify').click()
  await expect(app.alert).toContainText('references/form.md: Its digest is')
  await app.item('Files', 'SKILL.md').click()
  await expect(app.result).toContainText('Read the form.')
  await app.shot('skills')
})
