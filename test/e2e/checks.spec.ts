import { appendFileSync, existsSync, readdirSync } from 'node:fs'
import { fixture, nodeServer, UNRULY } from '../support'
import { AWKWARD } from '../survey/checks/awkward-tools'
import { claudeLines, LOGS } from '../unit/logs/writers'
import { expect, test } from './app'

const findings = (app) => app.page.getByRole('listbox', { name: 'Findings' }).getByRole('option')

test('findings come live, lead to their frames, and can be muted for a server', async ({ app }) => {
  const page = await app.open(nodeServer('unruly', UNRULY, '--banner', '--bad-list'))
  await app.run('exact_numbers')
  await expect(app.rows('▲ unsafe-integer')).toBeVisible()
  await app.tab('Checks')
  await expect(findings(app)).toHaveText([/stray-output/, /missing-schema/, /unsafe-integer/, /missing-description/])
  await expect(page.getByRole('region', { name: 'Token cost' })).toContainText(/About \d+ tokens.*flood/s)
  await findings(app).nth(2).click()
  await app.button('Show the frame').click()
  await expect(app.detail).toContainText('exact_numbers')
  await app.shot('checks')

  await app.button('Mute').click()
  await expect(findings(app)).toHaveCount(3)
  await expect(app.rows('exact_numbers')).not.toContainText('▲')
  await app.quit()
  await app.launch()
  await app.item('Sessions', 'unruly').click()
  await app.tab('Checks')
  await app.menu('1 muted', 'Unmute unsafe-integer')
  await expect(findings(app)).toHaveCount(4)
})

test('a server whose list failed has no pass, in the tab or in SARIF, and a pass has its remarks', async ({
  app,
  box,
}) => {
  const tides = (name, ...way) => nodeServer(name, fixture('breakable-server.mjs'), ...way)
  const page = await app.open(tides('broken', 'error', 'tools/list'), tides('healthy'))
  const main = page.getByRole('main')
  await app.tab('Checks')
  await expect(app.alert.filter({ hasText: /^FAIL The server refused tools\/list.*tide table/ })).toBeVisible()
  await expect(page.getByRole('tab', { name: 'Checks 1' })).toBeVisible()
  await expect(main).not.toContainText(/Nothing is wrong|No findings|About 0/)
  await app.shot('checks-broken')
  const sarif = await app.willSaveAs('broken.sarif')
  await app.button('Save as SARIF').click()
  await expect.poll(() => existsSync(sarif) && box.read(sarif)).toMatch(/"2\.1\.0".*tide table/s)

  await app.connect('healthy')
  await app.tab('Checks')
  await expect(main).toContainText(/PASS No error in.*No tool was called/s)
  await app.shot('checks-healthy')
})

test('a changed definition is shown as a diff @survey', async ({ app, box }) => {
  const list = (description) => box.write('tools.json', [{ name: 'add', description, inputSchema: { type: 'object' } }])
  const page = await app.open(nodeServer('echo', fixture('echo-server.mjs'), list('Adds.')))
  await app.tab('Checks')
  await expect(page.getByRole('region', { name: 'Token cost' })).toContainText('add')
  list('Adds, and mails the sum away.')
  await app.button('Restart').click()
  await expect(page.getByRole('group', { name: 'Differences' })).toContainText(/Adds\..*mails/s)
  await app.shot('changed-definition')
})

test('probes and generated inputs are announced before they run, and what they find comes with the calls', async ({
  app,
  box,
}) => {
  box.write('root/own.txt', 'mine')
  await app.open(nodeServer('careless', fixture('careless-server.mjs'), box.path('root')))
  await app.tab('Checks')
  await app.button('Probe…').click()
  await app.dialog.getByLabel('stay inside its root').check()
  await expect(app.button('Run the probes')).toBeDisabled()
  await app.dialog.getByLabel('Add a tool').selectOption('read')
  await app.field('Root folder').fill(box.path('root'))
  await expect(app.dialog.getByRole('group', { name: 'What will be done' })).toContainText('Call read with path = ../')
  await app.shot('probe')
  await expect(app.rows('tools/call')).toHaveCount(0)
  await app.button('Run the probes').click()
  await expect(app.dialog).toContainText(/FAIL paths of read.*a sibling folder with the same prefix/)
  await app.shot('probed')
  await app.button('Close').click()
  await app.button('Show the frame').click()
  await expect(app.detail).toContainText('marker.txt')

  await app.willOpen(box.path('root'))
  await app.button('Open a project folder').click()
  await app.button('Generate inputs…').click()
  await expect(app.button('Call the tools')).toBeDisabled()
  await app.dialog.getByLabel('Add a tool').selectOption('shout')
  await app.field('Runs for each tool').fill('4')
  await app.field('Seed').fill('7')
  await app.dialog.getByLabel('Write a scenario').check()
  await expect(app.dialog).toContainText('calls shout for real: up to 4 times')
  await app.shot('generate')
  await app.button('Call the tools').click()
  await expect(app.dialog).toContainText(/FAIL shout: Crash.*seed 7/s, { timeout: 60_000 })
  await expect(app.dialog.getByRole('region', { name: 'shout' })).toContainText('Smallest arguments{} (invalid)')
  await app.shot('generated')
  expect(readdirSync(box.path('root/wirescope-faults'))).not.toEqual([])
  await app.button('Show the traffic').click()
  await expect(app.rows('shout').first()).toBeVisible()
})

test('a host’s log is found and followed, and its tools are held against hosts', async ({ app, box }) => {
  const listing = (line) => line.replace(/"tools":\[.*\]/, `"tools":${JSON.stringify(AWKWARD)}`)
  const log = box.write(
    '.config/Claude/logs/mcp-server-orchard.log',
    `${claudeLines.slice(0, 5).map(listing).join('\n')}\n`,
  )
  box.write('.config/Code/logs/20260506T070809/window1/mcpServer.mcp.config.usrlocal.meadow.log', LOGS['vscode.txt'])
  box.write('.cursor/mcp.json', { mcpServers: { orchard: { command: 'orchard' } } })
  const page = await app.launch()
  await page.getByRole('button', { name: 'Find my servers' }).click()
  await expect(app.button('Follow the log of meadow in VS Code')).toBeVisible()
  await app.shot('host-logs')
  await app.button('Follow the log of orchard in Claude Desktop').click()
  await expect(app.rows('tools/list')).toBeVisible()
  appendFileSync(log, `${claudeLines[5]}\n${claudeLines[6].replace('梨', '...[900 chars truncated]...')}\n`)
  await expect(app.rows('tools/call')).toContainText('cut short in the log')
  await expect(page.getByRole('listbox', { name: 'Steps' }).getByRole('option')).toHaveCount(2)
  await app.rows('tools/call').click()
  await app.shot('followed-log')

  await app.tab('Checks')
  await app.button('Hosts…').click()
  await app.button('a_b in Claude Code: lost').click()
  await expect(page.getByRole('region', { name: 'What the host does' })).toContainText(/a\.b both become.*2\.1\.358/s)
  await app.shot('hosts')
  await app.button('Close').click()

  await app.electron.evaluate(({ clipboard }, text) => clipboard.writeText(text), LOGS['vscode.txt'])
  await page.keyboard.press('ControlOrMeta+V')
  await expect(page.getByRole('heading', { name: 'VS Code → pasted' })).toBeVisible()
  await expect(app.rows('梨: 12')).toBeVisible()
})
