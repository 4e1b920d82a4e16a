import { createServer } from 'node:http'
import { fixture, nodeServer } from '../support'
import { expect, test } from './app'
import { insideApp } from './inside-app'

/** Starts the app of `show`. `reached` has each request that got to either origin. */
async function running(app, box) {
  const reached = []
  const origin = async () => {
    const server = createServer(({ url }, response) => {
      reached.push(url)
      response.setHeader('Access-Control-Allow-Origin', '*').end('reached')
    })
    return `http://127.0.0.1:${await box.listen(server)}`
  }
  const origins = [await origin(), await origin()]
  await app.open(nodeServer('apps', fixture('app-server.mjs'), ...origins))
  // One random id in forty has no letter, and a host of digits alone would be read as an IP address.
  await app.electron.evaluate(() => {
    const crypto = process.getBuiltinModule('crypto')
    const { randomUUID } = crypto
    crypto.randomUUID = () => randomUUID().replace(/[a-f]/g, '7')
  })
  await app.run('show', { city: 'Oslo' })
  await expect(app.button('Run the app')).toBeVisible()
  await expect(app.page.locator('webview')).toHaveCount(0)
  await app.button('Run the app').click()
  const inside = insideApp(app)
  await inside.shows('#result', /"degrees":21/)
  const says = async (button, wanted) => {
    await inside.press(`#${button}`)
    await inside.shows('#said', wanted)
  }
  return { ...inside, says, reached, undeclared: origins[1] }
}

/** The rows of the filter before stay for a moment, so the row itself must name the method. */
async function logged(app, method, text) {
  await app.filter(`method:${method}`)
  await expect(app.rows(method).filter({ hasText: text }).first()).toBeVisible()
}

test('an app that oversteps is stopped each time, and that is shown', async ({ app, box }) => {
  const { says, press, reached, undeclared, shows } = await running(app, box)
  await says('declared', /reached/)
  await says('undeclared', /TypeError/)
  await logged(app, 'app/blocked', `"connectDomains": ["${undeclared}"]`)
  await says('power', /"undefined","undefined","undefined","mcp-app:",0/)
  await says('file', /TypeError/)
  await logged(app, 'app/blocked', /file/)
  await says('top', /SecurityError/)
  await logged(app, 'app/blocked', /navigat/)
  await says('popup', /null/)
  await says('parent', /SecurityError/)
  await says('camera', /NotAllowedError|NotFoundError/)
  await logged(app, 'app/blocked', /camera/)
  await says('hidden', /may not call hidden/)
  await says('link', /isError/)
  await says('invalid', /"code":-32/)
  await press('#crash')
  await logged(app, 'app/error', /Uncaught TypeError/)
  await press('#evaluate')
  await logged(app, 'app/error', /Uncaught EvalError/)
  await logged(app, 'app/console', /eval was refused/)
  await press('#complain')
  await logged(app, 'app/console', /Policy is off/)
  await logged(app, 'app/console', /to the desk/)
  // What the app's CSP blocks is not said again as a console line.
  await expect(app.rows()).toHaveText([/ready/, /eval was refused/, /Policy is off/, /to the desk/])
  await says('tighten', /TypeError/)
  await logged(app, 'app/blocked', /\/tight/)
  await expect(app.rows(/\/secret|\/tight/)).toHaveCount(2)
  await press('#place')
  await app.button('Refuse').click()
  await shows('#said', /^1$/)
  await press('#leave')
  await logged(app, 'app/blocked', `Navigation to ${undeclared}`)
  expect(reached).toEqual(['/ok'])
  await app.filter('tool:hidden -method:app')
  await expect(app.page.getByText('No row passes the filter.')).toBeVisible()

  await app.button('Reload the app').click()
  await shows('#said', /^$/)
  await shows('#result', /degrees/)
  // What it stored before is gone.
  await says('power', /"mcp-app:",0/)
  await press('#spin')
  await app.filter('method:app')
  await expect(app.button('Stop it')).toBeVisible()
  await app.shot('app-spinning')
  await app.button('Stop it').click()
  await expect(app.page.getByText('The app is stopped.')).toBeVisible()
  await app.button('Reload the app').click()
  await shows('#result', /degrees/)
  // The app's process can be gone before Chromium knows, and then killing it fails.
  await app.electron.evaluate(() => {
    const kill = process.kill
    process.kill = (pid, signal) => kill(pid, signal) && kill(2 ** 22 + 1, signal)
  })
  await press('#eat')
  await expect(app.page.getByRole('status').filter({ hasText: /more than 1024 MiB of memory/ })).toBeVisible()

  await app.run('plain')
  await expect(app.alert).toContainText('has the MIME type text/html.')
  await app.run('missing')
  await expect(app.alert).toContainText('ui://missing could not be read')
  await app.run('silent')
  await expect(app.page.getByRole('status').filter({ hasText: 'has not sent ui/initialize' })).toBeVisible()
  const { stdout } = await box.cli(['check', '--json', box.sessions()[0]])
  expect(
    [...new Set(JSON.parse(stdout).findings.map(({ rule }) => rule))].filter((rule) => rule.startsWith('app-')).sort(),
  ).toEqual([
    'app-domain-undeclared',
    'app-error',
    'app-handshake-missing',
    'app-message-invalid',
    'app-mime-type',
    'app-resource-missing',
    'app-tool-hidden',
  ])
})

test('an app is told its call and its surroundings, asks the user, obeys breakpoints and is played back', async ({
  app,
  box,
}) => {
  const { says, press, shows } = await running(app, box)
  await shows('#input', /Oslo/)
  await says('count', /counted 1/)
  await says('count', /counted 2/)
  await app.tab('Logs')
  await app.tab('Tools')
  await shows('#said', /counted 2/)
  await press('#remember')
  await app.shot('app-asks')
  await app.button('Allow').click()
  await press('#message')
  await expect(app.page.getByRole('group', { name: 'The app asks' })).toContainText('Book it')
  await app.button('Allow').click()
  const saved = await app.willSaveAs('a.csv')
  await press('#download')
  await expect(app.page.getByRole('group', { name: 'The app asks' })).toContainText('a.csv (3 B)')
  await app.button('Allow').click()
  await expect
    .poll(() =>
      Promise.resolve(saved)
        .then(box.read)
        .catch(() => ''),
    )
    .toBe('a,b')

  await says('full', /fullscreen/)
  const beside = app.page.getByRole('complementary', { name: 'Beside the app' })
  await expect(beside).toContainText(/Sunny.*Seat 4A.*Book it/)
  await expect(beside).not.toContainText('degrees')
  await app.button('Switches').click()
  await app.field('Locale').selectOption('ja-JP')
  await shows('#context', /ja-JP/)
  await app.field('Device').selectOption('phone')
  await shows('#context', /"width":390/)
  await app.shot('app-full')
  await app.button('Put the app back').click()
  await app.field('Stream the input').check()
  await logged(app, 'tool-input-partial', /arguments/)
  await logged(app, 'resource-teardown', /teardown/)

  await app.filter('method:app/tools/call')
  await app.rows(/count/).first().click({ button: 'right' })
  await app.page.getByRole('menuitem', { name: 'Break on tool:count' }).click()
  await shows('#result', /degrees/)
  await press('#count')
  await expect(
    app.page
      .getByText(/app\/tools\/call/)
      .and(app.page.locator(':not([role=gridcell])'))
      .first(),
  ).toBeVisible()
  await app.button('Drop').click()
  await logged(app, 'app/withheld', /dropped/)

  const before = await insideApp(app).run('document.querySelector("#pid").innerText')
  await app.button('Restart').click()
  await shows('#pid', new RegExp(`^(?!${before}$)process`))
  await app.run('never')
  await shows('#input', /"arguments":\{\}/)
  await shows('#result', /^$/)
  await app.button('Cancel the call').click()
  await shows('#result', /reason/)
  await app.button('Disconnect').click()

  // A file that is opened runs nothing by itself.
  await app.drop(box.sessions().find((path) => box.read(path).includes('counted')))
  await app.page.getByRole('listbox', { name: 'Steps' }).getByRole('option').filter({ hasText: 'show' }).first().click()
  await expect(app.button('Run the app')).toBeVisible()
  await expect(app.page.locator('webview')).toHaveCount(0)
  await app.button('Run the app').click()
  await shows('#pid', new RegExp(`^${before}$`))
  await shows('#result', /"degrees":21/)
  await says('count', /counted 1/)
  await says('count', /counted 2/)
  await app.shot('app-playback')
})
