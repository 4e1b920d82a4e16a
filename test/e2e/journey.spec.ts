import { existsSync } from 'node:fs'
import { CLI, linesOf, nodeServer, official } from '../support'
import { expect, test } from './app'

test('a new user connects the example, drops a config, calls a tool, and replays it after a restart', async ({
  app,
  box,
}) => {
  box.write('shop/cart.py', 'def total(items):\n\n    return sum(items)  # TODO: add tax\n')
  box.write('shop/web/index.ts', 'export const price = 1\n')
  const config = box.write('claude_desktop_config.json', {
    mcpServers: {
      everything: { command: process.execPath, args: [official('everything'), 'stdio'] },
      tickets: { command: 'tickets-mcp', env: { TICKETS_API_KEY: 'hunter2hunter2', REGION: 'eu' } },
    },
  })
  let page = await app.launch()
  await app.shot('welcome')
  await page.getByRole('button', { name: 'Connect the example server' }).click()
  await expect(page.getByText('2026-07-28', { exact: true })).toBeVisible()
  await app.run('analyze_codebase', { path: 'shop' })
  await expect(app.result).toContainText('matches outputSchema')
  await expect(app.result).toContainText('Python')

  await app.drop(config)
  await expect(app.dialog.getByRole('group', { name: 'everything' })).toContainText('index.js stdio')
  await expect(app.dialog.getByRole('group', { name: 'tickets' })).toContainText('TICKETS_API_KEY=***')
  await expect(app.dialog).toContainText('no keychain')
  await app.shot('import')
  await app.button('Add 2 servers').click()
  await expect(app.item('Servers', 'tickets')).toBeVisible()
  expect(box.sessions()).toHaveLength(1)
  expect(box.read('data/servers.json')).not.toContain('hunter2')

  await app.connect('everything')
  await app.run('get-sum', { a: '2', b: '40' })
  await expect(app.result).toContainText('The sum of 2 and 40 is 42.')
  await app.rows('get-sum').click()
  await expect(app.detail.getByRole('group', { name: 'request' })).toContainText('"get-sum"')
  await expect(app.detail.getByRole('group', { name: 'response' })).toContainText('is 42.')

  await app.connect('tickets', { succeeds: false })
  await expect(app.alert).toContainText(/"tickets-mcp" was not found.*Looked in:/s)
  await app.shot('not-found')
  await app.item('Servers', 'repo-analyzer').click()
  await app.rows('analyze_codebase path').click()
  await expect(app.detail.getByRole('group', { name: 'response' })).toContainText('result')
  await app.shot('window')

  await app.quit()
  box.write('shop/cart.py', 'def total(items):\n\n    return sum(items) * 1.2\n')
  page = await app.launch()
  await app.item('Sessions', 'repo-analyzer').click()
  await expect(app.rows('analyze_codebase path=shop')).toBeVisible()
  await app.shot('playback')
  await app.button('Replay').click()
  await expect(app.dialog).toContainText('wirescope example repo-analyzer')
  await app.shot('replay-start')
  await app.button('Run 5 steps').click()
  await expect(page.getByText('5 steps: 4 same, 1 changed')).toBeVisible()
  await expect(page.getByRole('group', { name: /^\$\.result\.structuredContent.*todo/i }).first()).toContainText(
    '1 → 0',
  )
  await expect(page.getByRole('group', { name: 'Differences' })).toContainText('"todos"')
  await app.shot('replay')

  await app.item('Sessions', 'everything').click()
  await app.button('Replay').click()
  await page.getByRole('button', { name: /^Run \d+ steps$/ }).click()
  await expect(page.getByText(/(\d+) steps: \1 same/)).toBeVisible()
  await expect(page.getByText('PASS', { exact: true }).first()).toBeVisible()
  await app.shot('replay-passed')

  await app.item('Servers', 'repo-analyzer').click()
  await app.button('Connect').click()
  await expect(app.field('path')).toHaveValue('shop')
})

for (const [mode, transport] of [
  ['streamableHttp', 'http'],
  ['sse', 'sse'],
]) {
  test(
    `a pasted URL reaches server-everything over ${mode}, and shows the HTTP exchange`,
    { tag: '@survey' },
    async ({ app, box }) => {
      const { url } = await box.everything(mode)
      await app.launch()
      await app.button('Add a server').click()
      await app.field('Paste a command line or a URL').fill(url)
      await expect(app.field('URL')).toHaveValue(url)
      await app.field('Name').fill('remote')
      await app.dialog.getByLabel('Bearer token').fill('a-very-secret-token')
      await app.dialog.getByLabel(/^Store them/).check()
      await app.shot(`editor-${transport}`)
      await app.button('Add').click()
      await app.connect('remote')
      await expect(app.item('Servers', 'remote')).toContainText(transport)

      await app.run('echo', { message: '北京 🌧' })
      await expect(app.result).toContainText('Echo: 北京 🌧')
      await app.rows('echo message').click()
      await app.tab('HTTP')
      await expect(app.detail).toContainText(/POST http:.*AuthorizationBearer \*\*\*.*← 20[02]/s)
      await app.shot(`http-${transport}`)
      expect(box.read(box.sessions()[0])).not.toContain('a-very-secret-token')
    },
  )
}

test('the example speaks 2026-07-28 over HTTP, and a call copies as curl and as a command that both work @survey', async ({
  app,
  box,
}) => {
  const { url } = await box.serve([CLI, 'example', 'repo-analyzer', '--port', '0'])
  box.write("it's $HOME/package.json", { dependencies: { left: '^1.2.3' } })
  await app.open({ name: 'my analyzer', transport: 'auto', url })
  await expect(app.page.getByText('2026-07-28', { exact: true })).toBeVisible()
  await app.run('find_dependencies', { path: "it's $HOME" })
  await expect(app.result).toContainText('^1.2.3')

  for (const form of ['curl', 'wirescope command']) {
    await app.menu('Copy as', form)
    await expect.poll(app.clipboard).toMatch(new RegExp(`^${form.split(' ')[0]}`))
    const script = `wirescope() { "${process.execPath}" "${CLI}" "$@"; }\n${await app.clipboard()}`
    expect((await box.spawn('sh', ['-c', script]).done).stdout).toContain('^1.2.3')
  }
})

test('servers are edited, duplicated, copied as config and removed, and the command line shares the list', async ({
  app,
  box,
}) => {
  await app.launch()
  await app.button('Add a server').click()
  await app.field('Paste a command line or a URL').fill('DEBUG=1 node "my server.js" --flag')
  await expect(app.field('argument 1')).toHaveValue('my server.js')
  await expect(app.field('variable 1 name')).toHaveValue('DEBUG')
  await app.shot('editor')
  await app.button('Add').click()
  await app.menu('Server actions', 'Duplicate')
  await expect(app.page.getByRole('heading', { name: 'my server (2)' })).toBeVisible()
  await app.menu('Server actions', 'Edit…')
  await app.field('Name').fill('my server')
  await app.button('Save').click()
  await expect(app.dialog.getByRole('alert')).toContainText('already a server named')
  await app.field('Name').fill('second')
  await app.button('Save').click()

  await app.menu('Server actions', 'Copy as config…')
  await app.tab('VS Code')
  await expect(app.dialog).toContainText('"servers"')
  await app.button('Copy').click()
  await expect.poll(app.clipboard).toContain('"second"')
  expect(JSON.parse(await app.clipboard()).servers.second).toEqual({
    type: 'stdio',
    command: 'node',
    args: ['my server.js', '--flag'],
    env: { DEBUG: '1' },
  })

  await box.cli(['import', '-'], { input: '{"mcpServers":{"third":{"command":"x"}}}' })
  await expect(app.item('Servers', 'third')).toBeVisible()
  await app.menu('Server actions', 'Remove…')
  await app.button('Remove').click()
  await expect(app.page.getByRole('listbox', { name: 'Servers' }).getByRole('option')).toHaveText([
    /my server/,
    /third/,
  ])
})

test('a session is named, exported, deleted and dropped in again', async ({ app, box }) => {
  await app.open(nodeServer('everything', official('everything'), 'stdio'))
  await app.run('echo', { message: 'key ghp_abcdefghijklmnopqrstuvwxyz0123456789' })
  await expect(app.result).toContainText('Echo: key')
  await app.button('Disconnect').click()
  await expect(app.rows('disconnected')).toBeVisible()
  const [recorded] = box.sessions()

  await app.item('Sessions', 'everything').click()
  await app.menu('Session actions', 'Rename…')
  await app.field('Name').fill('checkout flow')
  await app.page.keyboard.press('Enter')
  await expect(app.item('Sessions', 'checkout flow')).toBeVisible()

  const exported = await app.willSaveAs('shared.jsonl')
  await app.button('Export').click()
  await expect(app.dialog).toContainText('1 value will be redacted')
  await app.shot('export')
  await app.button('Export…').click()
  await expect(app.page.getByText('Exported to')).toBeVisible()
  expect(linesOf(exported)).toHaveLength(linesOf(recorded).length)
  expect(box.read(exported)).not.toContain('ghp_abc')

  const part = await app.willSaveAs('part.jsonl')
  await app.rows('echo message').click({ button: 'right' })
  await app.page.getByRole('menuitem', { name: 'Export the selected rows…' }).click()
  await app.button('Export…').click()
  await expect.poll(() => existsSync(part)).toBe(true)
  expect(box.read(part)).toContain('"echo"')
  expect(box.read(part)).not.toContain('tools/list')

  await app.menu('Session actions', 'Delete…')
  await app.button('Delete').click()
  // A drop is lost if the element under the pointer goes away as it lands.
  await expect(app.dialog).toBeHidden()
  expect(existsSync(recorded)).toBe(false)
  await app.drop(exported)
  await app.filter('tool:echo')
  await expect(app.rows('echo message=key ***1***')).toBeVisible()
})
