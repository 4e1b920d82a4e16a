import { appendFileSync } from 'node:fs'
import { BEGAN, claudeLine } from '../unit/logs/writers'
import { expect, test } from './app'

const DAY = 86_400_000
const shared = (name, words, time) =>
  `${claudeLine(words, { name, time }).replace(`[${name}] [info]`, `[info] [${name}]`)}\n`
const start = (name, time) =>
  shared(name, 'Initializing server...', time) +
  shared(name, 'Message from client: method="initialize" id=0 params', time + 20)
const welcome = (name, time) => shared(name, 'Message from server: id=0 result', time + 90)

test('each server of a shared log is a session with dates, its cause of death and a way to a tap', async ({
  app,
  box,
}) => {
  const later = BEGAN + 15 * DAY
  const days = [BEGAN, later].map((time) => start('orchard', time) + welcome('orchard', time))
  const log = box.write('mcp.log', days[0] + start('meadow', BEGAN + 100) + days[1])
  const config = box.write('.cursor/mcp.json', { mcpServers: { orchard: { command: 'orchard' } } })
  box.save({ name: 'orchard', transport: 'stdio', command: 'orchard', source: { path: config, name: 'orchard' } })
  box.write('.config/Cursor/logs/20260506T070809/mcp-server-user-pond.log', '[info] Handling CreateClient action\n')
  const record = { debug: 'Starting connection attempt', timestamp: new Date(BEGAN) }
  box.write('.cache/claude-cli-nodejs/-srv/mcp-logs-lake/2026-05-06.jsonl', `${JSON.stringify(record)}\n`)
  const page = await app.launch()
  await app.drop(log)
  await expect(page.getByRole('heading', { name: 'orchard in mcp.log' })).toBeVisible()
  await expect(app.rows('id=0 result')).toHaveText([/^2026-05-0\d /, /^2026-05-2\d /])
  await expect(page.getByText(/holds no messages/)).toHaveCount(1)
  await app.shot('log-of-summaries')
  await app.button('Tap it in its host…').click()
  await expect(app.dialog).toContainText('Tap orchard in its host')
  await page.keyboard.press('Escape')

  await app.item('Sessions', 'meadow in mcp.log').click()
  await expect(app.rows('initialize').last()).toContainText('pending')
  appendFileSync(log, shared('meadow', 'Server transport closed unexpectedly', BEGAN + 400))
  await expect(app.alert).toContainText('mcp-server-meadow.log')
  await app.rows('initialize').last().click()
  await app.shot('log-of-a-crash')
  await app.button('Find the server to tap…').click()
  await expect(app.button('Follow the log of pond in Cursor')).toBeVisible()
  await expect(app.button('Follow the log of lake in Claude Code')).toBeVisible()
})
