import { existsSync } from 'node:fs'
import { fixture, official } from '../support'
import { expect, test } from './app'

test('a broken config is shown at its line, and changes nothing', async ({ app, box }) => {
  await app.launch()
  await app.drop(
    fixture('configs/broken-missing-comma/claude_desktop_config.json'),
    box.write('photo.png', Buffer.from([137, 80, 0, 0])),
    box.write('new.jsonl', '{"wirescope":2,"server":{}}\n'),
  )
  await expect(app.alert).toHaveText([/Line \d+, column \d+: .*comma/, /binary file/, /made by a newer Wirescope/])
  await expect(app.dialog.locator('mark')).toBeVisible()
  await app.shot('broken-config')
  await app.button('Close').click()
  expect(existsSync(box.path('data/servers.json'))).toBe(false)
})

test('the preview tells new, changed and duplicate apart, offers both readings, and skips a bad entry', async ({
  app,
  box,
}) => {
  box.save({ name: 'same', transport: 'stdio', command: 'a' }, { name: 'other', transport: 'stdio', command: 'old' })
  box.write('.cursor/mcp.json', {
    mcpServers: {
      same: { command: 'a' },
      other: { command: 'new' },
      whole: { command: 'npx -y some-server', disabledTools: ['drain'], timeout: 30, autoRun: true },
      bad: { args: ['x'] },
    },
  })
  const page = await app.launch()
  await page.getByRole('button', { name: 'Find my servers' }).click()
  const entry = (name) => app.dialog.getByRole('group', { name, exact: true })
  await expect(entry('same')).toContainText('already saved')
  await expect(entry('other')).toContainText('changed')
  await expect(entry('whole').locator('pre')).toHaveText([
    'npx -y some-server',
    'the gateway withholds drain',
    'a request times out after 30 s',
  ])
  await expect(entry('whole')).toContainText('Not used: "autoRun"')
  await expect(app.dialog).toContainText('“bad” was skipped')
  await app.shot('find')
  await app.field('Reading').selectOption({ index: 1 })
  await expect(entry('whole').locator('pre').first()).toHaveText("'npx -y some-server'")
  await app.field('What to do').selectOption('replace')
  await app.button('Add 2 servers').click()
  await app.item('Servers', 'whole').click()
  await app.menu('Server actions', 'Edit…')
  await app.dialog.getByText('Tools in the gateway').click()
  await expect(app.field('withheld tool 1')).toHaveValue('drain')
  await app.dialog.getByText('Offer only the tools').click()
  await app.field('offered tool 1').fill('tide')
  await app.shot('tool-filters')
  await app.button('Save').click()
  await expect
    .poll(() => JSON.parse(box.read('data/servers.json')).servers[2])
    .toMatchObject({ includeTools: ['tide'], excludeTools: ['drain'], timeoutSeconds: 30, startupSeconds: 60 })
  expect(JSON.parse(box.read('data/servers.json')).servers.map(({ command }) => command)).toEqual([
    'a',
    'new',
    'npx -y some-server',
  ])
})

test('a project folder imports, and its variables are asked for at connect time and can be remembered', async ({
  app,
  box,
}) => {
  box.write('project/.env', 'FROM_FILE=filed\n')
  const env = { KEY: '${input:key}', WHERE: '${workspaceFolder}', OUTER: '${env:OUTER_VALUE}' }
  box.write('project/.vscode/mcp.json', {
    inputs: [{ id: 'key', type: 'promptString', description: 'Your weather key', password: true }],
    servers: {
      weather: { command: process.execPath, args: [official('everything')], env, envFile: '${workspaceFolder}/.env' },
    },
  })
  await app.launch({ args: [box.path('project')], env: { OUTER_VALUE: 'outside' } })
  await app.button('Add 1 server').click()
  await app.button('Connect').click()
  await expect(app.dialog).toContainText('Your weather key')
  await app.dialog.getByLabel('input:key').fill('sesame-open')
  await app.field('Remember for this server').check()
  await app.dialog.getByLabel(/^Store them/).check()
  await app.shot('variables')
  await app.button('Continue').click()
  await app.run('get-env')
  await expect(app.result).toContainText('PATH')

  const { stdout } = await box.cli(['call', 'get-env', '--server', 'weather'], { env: { OUTER_VALUE: 'outside' } })
  expect(JSON.parse(JSON.parse(stdout).content[0].text)).toMatchObject({
    KEY: 'sesame-open',
    WHERE: box.path('project'),
    OUTER: 'outside',
    FROM_FILE: 'filed',
  })
})

test('text pasted on the window is previewed', async ({ app }) => {
  const page = await app.launch()
  await app.electron.evaluate(({ clipboard }) =>
    clipboard.writeText('claude mcp add --transport http docs http://127.0.0.1:9/mcp'),
  )
  await page.keyboard.press('ControlOrMeta+V')
  await expect(app.dialog.getByRole('group', { name: 'docs' })).toContainText('http://127.0.0.1:9/mcp')
})
