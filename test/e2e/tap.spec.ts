import { parse } from 'smol-toml'
import { sdkClient } from '../sdk-client'
import { CLI, fixture, nodeServer, official, UNRULY } from '../support'
import { expect, test } from './app'

const everything = ['--', process.execPath, official('everything')]
const echo = async (host, message) => (await host.callTool({ name: 'echo', arguments: { message } })).content[0].text
const card = (app) => app.page.getByRole('dialog', { name: 'Breakpoint', exact: true })

async function addBreakpoint(app, action, values = {}) {
  await app.button(/^Breakpoints/).click()
  for (const button of await app.dialog.getByRole('button', { name: 'Remove breakpoint' }).all()) await button.click()
  await app.dialog.getByLabel(/^Do/).selectOption(action)
  for (const [label, value] of Object.entries(values))
    await (label === 'Going' ? app.dialog.getByLabel(label).selectOption(value) : app.field(label).fill(value))
  await app.button('Add the breakpoint').click()
  await expect(app.dialog.getByRole('listitem')).toHaveCount(1)
  if (action === 'replace') await app.shot('break-breakpoints')
  await app.button('Close').click()
}

async function editHeld(app, change) {
  const { held } = (await app.page.evaluate(() => window.wirescope.invoke('taps.state', []))).value
  await app.write('Held frame', change(held[0].text))
  await app.button('Continue with the edit').click()
}

const TAPS = {
  stdio: async () => [CLI, 'tap', '--name', 'real', ...everything],
  'a stdio bridge': async (box) => [
    CLI,
    'tap',
    '--name',
    'real',
    '--url',
    (await box.everything('streamableHttp')).url,
  ],
  'an HTTP bridge': async (box) => (await box.serve([CLI, 'tap', '--name', 'real', '--port', '0', ...everything])).url,
  'the proxy': async (box) =>
    (
      await box.serve([
        CLI,
        'tap',
        '--name',
        'real',
        '--port',
        '0',
        '--url',
        (await box.everything('streamableHttp')).url,
      ])
    ).url,
  'the proxy, on HTTP+SSE': async (box) =>
    (await box.serve([CLI, 'tap', '--name', 'real', '--port', '0', '--url', (await box.everything('sse')).url])).url,
}

for (const [kind, tapOf] of Object.entries(TAPS)) {
  const tag = kind === 'stdio' ? undefined : '@survey'
  test(
    `through ${kind}, a host's call is shown, edited and answered, and outlives the app`,
    { tag },
    async ({ app, box }) => {
      const host = await sdkClient(box, await tapOf(box))
      expect(await echo(host, 'before')).toBe('Echo: before')
      await app.launch()
      await app.item('Taps', 'test-host → real').click()
      await app.rows('echo message=before').click({ button: 'right' })
      await app.page.getByRole('menuitem', { name: 'Break on tool:echo' }).click()
      await expect(app.button('Breakpoints 1')).toBeVisible()

      let answer = echo(host, 'typed')
      await expect(card(app)).toContainText('typed')
      if (kind === 'stdio') await app.shot('held')
      await editHeld(app, (text) => text.replace('typed', 'changed'))
      expect(await answer).toBe('Echo: changed')
      await expect(app.rows('edited at a breakpoint')).toBeVisible()
      await expect(app.rows('✎ edited echo message=changed')).toBeVisible()

      answer = echo(host, 'again')
      await app.button('Answer it myself…').click()
      await app.button('Send the answer').click()
      expect(await answer).toBe('')

      await addBreakpoint(app, 'replace')
      expect(await echo(host, 'real')).toBe('changed')

      await addBreakpoint(app, 'hold', { Going: 'server' })
      answer = echo(host, 'last')
      await expect(card(app)).toContainText('Echo: last')
      process.kill(app.pid, 'SIGKILL')
      expect(await answer).toBe('Echo: last')
      expect(await echo(host, 'after')).toBe('Echo: after')
    },
  )
}

test('breakpoints apply to the window’s own connections', async ({ app }) => {
  await app.open({ ...nodeServer('unruly', UNRULY), timeoutSeconds: 4, startupSeconds: 60 })
  for (const [action, values, shown] of [
    ['error', { Code: '-32000' }, 'error -32000: Injected fault'],
    ['delay', { Going: 'server', Milliseconds: '1200' }, /\d\.\d s.*sloppy but readable/],
    ['drop', {}, 'Timed out'],
    ['cut', {}, 'A breakpoint cut the connection.'],
  ]) {
    await addBreakpoint(app, action, values)
    await app.run('sloppy')
    await expect(app.result).toContainText(shown)
  }
  await expect(app.rows('withheld')).toHaveText([
    /answered by a breakpoint.*-32000/,
    /dropped by a breakpoint/,
    /was cut/,
  ])
})

test('an edit on 2026-07-28 brings the headers along, on our own connection and in the proxy @survey', async ({
  app,
  box,
}) => {
  const { url } = await box.serve([fixture('sdk-server.mjs'), '--http'])
  await app.open({ name: 'sdk', transport: 'http', url })
  await addBreakpoint(app, 'hold')
  await app.run('regional', { region: 'eu' })
  await expect(card(app)).toContainText('regional')
  await editHeld(app, (text) => text.replace('"eu"', '"Zürich"'))
  await expect(app.result).toContainText('in Zürich')

  const proxy = await box.serve([CLI, 'tap', '--port', '0', '--url', url])
  const host = await sdkClient(box, proxy.url, { isModern: true })
  await host.listTools()
  const answer = host.callTool({ name: 'wait', arguments: { ms: 1 } })
  await expect(card(app)).toContainText('wait')
  await editHeld(app, (text) => text.replace('"wait"', '"regional"').replace('"ms":1', '"region":"us"'))
  expect((await answer).content[0].text).toBe('in us')
})

test('one click taps a host’s server, whose calls then open in the form, and one restores it', async ({ app, box }) => {
  const original = `{\n  // mine\n  "mcpServers": {\n    "every": {\n      "command": "${process.execPath}",\n      "args": ["${official('everything')}"]\n    }\n  }\n}\n`
  const config = box.write('.cursor/mcp.json', original)
  await app.launch({ args: [config] })
  await app.button('Add 1 server').click()
  await app.button('Tap in its host…').click()
  await expect(app.dialog.getByRole('group', { name: 'Differences' })).toContainText('"tap"')
  await app.shot('tap-config')
  await app.button('Tap it').click()
  await expect(app.page.getByText('Tapped.')).toBeVisible()

  const { command, args } = JSON.parse(box.read(config).replace('// mine', '')).mcpServers.every
  const host = await sdkClient(box, args, { command, env: { PATH: '/nonexistent' } })
  await echo(host, 'from the host')
  await app.item('Taps', 'Cursor → every').click()
  await app.rows('echo message').click()
  await expect(app.result).toContainText('Echo: from the host')
  await app.shot('tap')
  await app.button('Open in form').click()
  await app.button('Connect').click()
  await expect(app.field('message')).toHaveValue('from the host')

  await host.close()
  await expect(app.item('Sessions', 'Cursor → every')).toBeVisible()
  await app.menu('Server actions', 'Tap or restore in its host…')
  await app.button('Restore it').click()
  await expect.poll(() => box.read(config)).toBe(original)
})

test('a renamed server’s tap stops at its breakpoint, the card sends what it shows, and Remove restores the config @survey', async ({
  app,
  box,
}) => {
  const original = `# mine\n[mcp_servers.every]\ncommand = "${process.execPath}"\nargs = ["${official('everything')}"]\n`
  const config = box.write('.codex/config.toml', original)
  box.save({ ...nodeServer('renamed', official('everything')), source: { path: config, name: 'every' } })
  await app.launch()
  await app.item('Servers', 'renamed').click()
  await app.button('Tap in its host…').click()
  await app.button('Tap it').click()
  await expect(app.item('Servers', 'renamed').getByRole('img', { name: 'tapped in its host' })).toBeVisible()
  const { command, args } = parse(box.read(config)).mcp_servers.every
  const host = await sdkClient(box, args, { command })
  await app.item('Taps', 'Codex → every').click()
  await app.button('Breakpoints').click()
  await app.dialog.getByLabel(/^Of/).selectOption('renamed')
  await app.button('Add the breakpoint').click()
  await expect(app.dialog.getByRole('listitem')).toHaveCount(1)
  await app.button('Close').click()

  const answers = ['one', 'two', 'three'].map((message) => echo(host, message))
  await expect(card(app)).toContainText('2 more')
  await app.button('Continue').dblclick({ delay: 100 })
  await expect(card(app)).toContainText('1 more')
  const { held } = (await app.page.evaluate(() => window.wirescope.invoke('taps.state', []))).value
  await app.write('Held frame', held[0].text.replace('two', 'edited'))
  await app.shot('held-edited')
  await app.button('Let all go, with the edit').click()
  expect(await Promise.all(answers)).toEqual(['Echo: one', 'Echo: edited', 'Echo: three'])

  await app.item('Servers', 'renamed').click()
  await app.menu('Server actions', 'Remove…')
  await expect(app.dialog.getByRole('checkbox')).toBeChecked()
  await app.shot('remove-tapped')
  await app.button('Remove', app.dialog).click()
  await expect.poll(() => box.read(config)).toBe(original)
})
