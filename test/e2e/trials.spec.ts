import { fixture } from '../support'
import { expect, test } from './app'

test('a server that is not connected is tried as the host that it came from, and as any other', async ({
  app,
  box,
}) => {
  const entry = { command: process.execPath, args: [fixture('picky-server.mjs'), 'needs-variable=TIDE_REGION'] }
  const config = box.write(
    '.codex/config.toml',
    `[mcp_servers.harbour]\ncommand = ${JSON.stringify(entry.command)}\nargs = ${JSON.stringify(entry.args)}\n`,
  )
  await box.cli(['import', config])
  await app.launch({ env: { TIDE_REGION: 'north' } })
  await app.item('Servers', 'harbour').click()
  await app.button('Will it work in…').click()
  await expect(app.field('Host')).toHaveValue('codex')
  await expect(app.dialog.getByRole('alert')).toContainText(/does not work in Codex.*needs TIDE_REGION.*Fix: Set/s)
  await expect(app.dialog.getByRole('row', { name: /^environment/ })).toContainText(/carried out.*seen in a run/s)
  await app.shot('trial')

  await app.field('Host').selectOption('vscode')
  await expect(app.dialog).toContainText('It works in VS Code. It connects, and gets 1 tool.')
  await app.shot('trial-works')
  await app.button('Show the trial’s traffic').click()
  await expect(app.rows('initialize').first()).toBeVisible()
  await app.item('Servers', 'harbour').click()
  await app.connect('harbour')
  await app.shot('trial-button')
})
