import { utimesSync } from 'node:fs'
import { nodeServer, UNRULY } from '../support'
import { expect, test } from './app'

const LOOKS = ['light 1024x700', 'dark 1024x700', 'light 1920x1080', 'dark 1920x1080']

async function command(app, words) {
  await app.page.keyboard.press('ControlOrMeta+K')
  await app.page.keyboard.type(words)
  await expect(app.dialog.getByRole('option', { selected: true })).toContainText(words.split(' ')[0], {
    ignoreCase: true,
  })
  await app.page.keyboard.press('Enter')
  await expect(app.page.locator('.palette')).toBeHidden()
}

test('the main job is done from the palette, with no mouse', async ({ app, box }) => {
  box.save(nodeServer('unruly', UNRULY))
  const page = await app.launch()
  await expect(app.item('Servers', 'unruly')).toBeVisible()
  await command(app, 'connect unruly')
  await expect(app.item('Tools', 'flood')).toBeVisible()
  await command(app, 'flood')
  await expect(page.getByRole('heading', { name: 'flood' })).toBeVisible()
  await command(app, 'fill with a sample')
  await expect(app.field('count')).not.toHaveValue('')
  await command(app, 'run')
  await expect(app.result).toContainText('flood done')
  await command(app, 'json-rpc request')
  await expect.poll(app.clipboard).toContain('"name": "flood"')

  await page.keyboard.press('ControlOrMeta+F')
  await page.keyboard.type('tool:flood ')
  await expect(app.rows()).toHaveCount(1)
  await page.keyboard.press('Enter')
  await page.keyboard.press('ArrowDown')
  await expect(app.detail).toContainText('request')
  await command(app, 'break on tool:flood')
  await expect(app.button('Breakpoints 1')).toBeVisible()

  await command(app, 'info')
  await expect(page.getByRole('main')).toContainText('2025-11-25 over stdio')
  await command(app, 'disconnect')
  await expect(app.button('Connect')).toBeVisible()
  await command(app, 'replay')
  await expect(app.dialog).toContainText('flood')
})

test('settings set the theme, the timeout and what is kept, and outlast a restart', async ({ app, box }) => {
  const header = { wirescope: 1, startedAt: '2020-01-01T00:00:00Z', server: { name: 'ancient', transport: 'stdio' } }
  utimesSync(box.write('data/sessions/old.jsonl', `${JSON.stringify(header)}\n`), 1e9, 1e9)
  box.save({ ...nodeServer('unruly', UNRULY), startupSeconds: 60 })
  let page = await app.launch()
  await expect(app.item('Sessions', 'ancient')).toBeVisible()
  await page.keyboard.press('ControlOrMeta+,')
  await expect(app.dialog).toContainText('1 session on disk')
  await page.getByRole('combobox', { name: 'Theme' }).selectOption('dark')
  await app.field('Idle timeout, seconds').fill('2')
  await app.field('Delete after, days').fill('soon')
  await app.button('Save').click()
  await expect(app.dialog).toContainText('must be a number above zero, not "soon"')
  await app.shot('settings')
  await app.field('Delete after, days').fill('30')
  await app.button('Save').click()
  await expect(app.item('Sessions', 'ancient')).toBeHidden()
  await app.electron.evaluate(({ BrowserWindow }) => BrowserWindow.getAllWindows()[0].setSize(1100, 640))
  await expect.poll(() => page.evaluate(() => innerWidth)).toBe(1100)
  // On a slow disk, the end must wait for the window's size to be stored.
  await app.electron.evaluate(() => {
    const { promises } = process.getBuiltinModule('fs')
    const { rename } = promises
    promises.rename = (...paths) => new Promise((resolve) => setTimeout(resolve, 1000)).then(() => rename(...paths))
  })
  await app.quit()

  page = await app.launch()
  expect(await app.electron.evaluate(({ nativeTheme }) => nativeTheme.themeSource)).toBe('dark')
  const firstColor = ({ BrowserWindow }) => BrowserWindow.getAllWindows()[0].getBackgroundColor()
  expect(await app.electron.evaluate(firstColor)).toBe('#15171B')
  expect(await page.evaluate(() => innerWidth)).toBe(1100)
  await app.connect('unruly')
  await app.run('hang')
  await expect(app.result).toContainText('no answer or progress for 2.0 s')
})

test('Chinese text and long names push nothing out of the window @survey', async ({ app, box }) => {
  const name = '北京市朝阳区天气预报与空气质量查询服务（生产环境）-weather-and-air-quality-production'
  const tool = '查询城市未来十五天的天气预报_get_extended_forecast_with_hourly_breakdown_and_alerts'
  const script = box.write(
    'long.mjs',
    `import { createInterface } from 'node:readline'
     const words = '查询指定城市未来十五天的天气预报，包括温度、湿度、风力和空气质量指数。'
     const properties = { 城市名称_city_name_as_written_in_the_national_registry: { type: 'string', description: words }, 单位: { enum: ['摄氏度', '华氏度'] } }
     const results = {
       initialize: { protocolVersion: '2025-11-25', capabilities: { tools: {} }, serverInfo: { name: '${name}', version: '1' }, instructions: words },
       'tools/list': { tools: [{ name: '${tool}', description: words.repeat(3), inputSchema: { type: 'object', properties } }] },
       'tools/call': { content: [{ type: 'text', text: words.repeat(6) }] },
     }
     for await (const line of createInterface({ input: process.stdin })) {
       const { id, method } = JSON.parse(line)
       if (id) console.log(JSON.stringify({ jsonrpc: '2.0', id, ...(results[method] ? { result: results[method] } : { error: { code: -32601, message: '没有' } }) }))
     }`,
  )
  const page = await app.open(nodeServer(name, script), nodeServer(`${name}-2`, script))
  const check = async (screen) => {
    await app.electron.evaluate(({ BrowserWindow }) => BrowserWindow.getAllWindows()[0].setContentSize(1024, 700))
    const overflowing = () =>
      page.evaluate(() =>
        [...document.querySelectorAll('.bar, .dialog, .hub-page, .status-bar')]
          .filter((bar) => bar.scrollWidth > bar.clientWidth + 1)
          .map((bar) => bar.textContent.slice(0, 80)),
      )
    await expect.poll(overflowing, screen).toEqual([])
    await app.shot(`long-${screen}`, LOOKS)
  }
  await app.connect(`${name}-2`)
  await app.button('Run').click()
  await app.rows('tools/call').click()
  await expect(app.detail).toContainText('jsonrpc')
  await check('workbench')
  await app.tab('Checks')
  await check('checks')
  await app.button('All servers').click()
  for (const tab of ['Overview', 'Tools', 'Gateway', 'Audit']) {
    await app.tab(tab)
    await check(tab.toLowerCase())
  }
  await app.item('Sessions', `${name}-2`).click()
  await expect(app.button('Replay')).toBeEnabled()
  await check('session')
  await app.button('Replay').click()
  await expect(app.dialog).toContainText(tool)
  await check('replay')
})
