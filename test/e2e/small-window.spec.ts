import { fixture, nodeServer } from '../support'
import { expect, test } from './app'

const SERVER = fixture('long-names-server.mjs')
const NAME = '华北地区仓库库存管理服务 (staging, read-only replica)'
const TOOL = 'read_multiple_inventory_records_by_warehouse'
const LOOKS = ['light 1440x900', 'dark 1440x900', 'light 900x560', 'dark 900x560']

test('in the smallest window, with long and Chinese names, all is found, in reach and kept', async ({ app, box }) => {
  if (process.env.SCREENSHOTS) test.setTimeout(600_000)
  // The other tests check these screens with axe.
  const shot = (name) => process.env.SCREENSHOTS && app.shot(name, LOOKS)
  const page = await app.open(nodeServer(NAME, SERVER), nodeServer('损坏的服务', SERVER, 'crash'))
  await app.electron.evaluate(({ BrowserWindow }) => BrowserWindow.getAllWindows()[0].setContentSize(900, 560))
  await page.waitForFunction(() => innerHeight === 560)
  const goTo = async (words, hint) => {
    await page.keyboard.press('ControlOrMeta+K')
    await page.keyboard.insertText(words)
    await app.dialog.getByRole('option').filter({ hasText: hint }).click()
  }

  await test.step('the form has room, and the filter finds what a row shows', async () => {
    await app.field('sku').fill('A-1')
    await app.button('Add to exclude').click()
    await app.button('Run').click()
    await expect(app.result).toContainText('{"sku":"A-1","仓库所在的城市名称":"北京","exclude":[""]}')
    await expect.poll(async () => (await page.locator('.form').boundingBox()).height).toBeGreaterThan(190)
    expect((await app.item('Tools', TOOL).getByText(TOOL).boundingBox()).width).toBeGreaterThan(110)
    await app.filter('sku=A-1')
    await expect(app.rows()).toHaveText([/sku=A-1/])
    await shot('form')
  })

  await test.step('a running call is not sent again, and Cancel stops all that run', async () => {
    await app.filter('sku=Z-')
    for (const sku of ['Z-0', 'Z-0', 'Z-1']) {
      await app.field('sku').fill(sku)
      await app.button('Run').click()
    }
    await expect(app.rows()).toHaveText([/Z-0/, /Z-1/])
    await app.button('Cancel').click()
    await app.filter('method:cancelled')
    await expect(app.rows('…/cancelled')).toHaveCount(2)
    await app.field('sku').fill('A-1')
    await app.filter('sku=A-1')
    await expect(app.rows()).toHaveText([/sku=A-1/])
  })

  await test.step('a held frame leaves the Breakpoints button free', async () => {
    await app.rows().click({ button: 'right' })
    await page.getByRole('menuitem', { name: /^Break on/ }).click()
    await app.filter('')
    await app.button('Run').click()
    await expect(app.dialog).toContainText('sku')
    await page.getByRole('button', { name: /^Breakpoints/ }).click({ trial: true })
    await shot('held')
    await app.button('Continue').click()
  })

  await test.step('a sampling answer keeps what was typed in either view', async () => {
    await app.run('ask')
    await app.button('JSON').click()
    const answer = app.dialog.getByRole('textbox')
    await answer.fill('{"role":"assistant","content":{"type":"text","text":"七"},"model":"mine"}')
    await app.button('JSON').click()
    await expect(answer).toHaveValue('七')
    await answer.fill('七件')
    await shot('sampling')
    await app.button('Answer').click()
    await expect(app.result).toContainText('"text":"七件"},"model":"mine"')
  })

  await test.step('the palette knows names and templates, a charset is honoured, and line breaks stay', async () => {
    await goTo('单品', 'template of')
    await expect(page.getByRole('heading', { name: 'stock://{sku}' })).toBeVisible()
    await goTo('季度', 'resource of')
    await app.button('Read').click()
    await expect(app.result).toContainText('北京仓库')
    await goTo('summary', 'prompt of')
    await app.field('notes').click()
    await expect(page.locator('datalist option')).toHaveCount(2)
    await shot('completion')
    await page.keyboard.press('ArrowDown')
    await page.keyboard.press('Enter')
    await page.keyboard.press('Enter')
    await page.keyboard.insertText('二\n三')
    await app.button('Get').click()
    await expect(app.result).toContainText('{"notes":"第一行\\n二\\n三"}')
  })

  await test.step('a failure shows the top of its error, and says what it leaves out', async () => {
    await app.connect('损坏的服务', { succeeds: false })
    await expect(app.alert.getByText('Error: 找不到配置文件 config.toml').first()).toBeInViewport()
    await expect(app.alert).toContainText('61 lines left out')
    await shot('failure')
  })

  await test.step('secrets are masked where they stand, and can be marked, changed and forgotten', async () => {
    await app.button('Add a server').click()
    await app.field('Name').fill('数据库')
    await app
      .field('Paste a command line or a URL')
      .fill('DB_PASSWORD=abc12 TENANT=acme npx server-postgres postgres://me:postgres@db/postgres')
    await expect(app.button('Keep argument 2 secret')).toHaveAttribute('aria-pressed', 'true')
    await app.button('Keep variable 2 secret').click()
    await page.getByLabel('Store them unencrypted').check()
    await app.button('Add').click()
    await expect(page.getByRole('heading', { name: '数据库', exact: true })).toBeVisible()
    await expect(page.locator('.server-page')).toContainText('npx server-postgres')
    await expect(page.locator('.server-page')).toContainText('postgres://me:***@db/postgres')
    expect(box.read('data/servers.json')).not.toMatch(/abc12|acme/)

    await app.button('Edit…').click()
    await app.button('Keep variable 2 secret').click()
    await expect(app.field('variable 2 value')).toHaveValue('acme')
    await app.button('Change secret:DB_PASSWORD').click()
    await page.keyboard.insertText('second')
    await app.button('Forget secret:argument 2').click()
    await shot('secrets')
    await app.button('Save').click()
    await expect(app.dialog).toHaveCount(0)
    await expect(page.locator('.server-page')).toContainText('TENANT=acme')
    expect(Object.values(JSON.parse(box.read('data/secrets.json')).owners)).toEqual([
      { 'secret:DB_PASSWORD': { plain: 'second' } },
    ])
  })

  await test.step('a call of a saved session says what it waits for', async () => {
    await app.quit()
    await app.launch()
    await app.item('Sessions', NAME).click()
    await app.filter('sku=A-1')
    await app.rows('sku=A-1').first().click()
    await app.button('Edit and resend').click()
    await expect(app.page.getByText('Connect, and the call opens')).toBeVisible()
    await app.button('Connect').click()
    await app.button('Send').click()
    await expect(app.result).toContainText('"sku":"A-1"')
  })
})
