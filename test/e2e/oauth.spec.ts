import { oauthWorld } from '../oauth-world'
import { until } from '../support'
import { expect, test } from './app'

test('a remote server is allowed its helper, trusted by exception, signed in to, refreshed, stepped up and signed out of', async ({
  app,
  box,
}) => {
  const world = await oauthWorld(box, { isMisnamed: true })
  const headersHelper = { command: `"${process.execPath}" -p "JSON.stringify({})"` }
  box.save({ name: 'team', transport: 'auto', url: world.url, headersHelper })
  const page = await app.launch()
  // The system's browser cannot be driven, so the test takes its place.
  await app.electron.evaluate(({ shell }) => {
    globalThis.opened = []
    shell.openExternal = async (url) => {
      globalThis.opened.push(url)
    }
  })
  const opened = () => until(() => app.electron.evaluate(() => globalThis.opened.shift()))
  /** The banner is awaited first, or its absence would be taken for the end of the sign-in. */
  const signInInBrowser = async () => {
    const banner = page.getByText('waiting for it to come back')
    await expect(banner).toBeVisible()
    await world.browse(await opened())
    await expect(banner).toHaveCount(0)
  }
  const steps = page.getByRole('list', { name: 'Sign-in steps' })

  await app.connect('team', { succeeds: false })
  await app.button('Review the command…').click()
  await expect(app.dialog).toContainText(headersHelper.command)
  await app.shot('helper')
  await app.button('Allow it').click()
  await expect(app.alert).toContainText(world.fingerprint)
  await app.button('Make an exception…').click()
  await app.button('Trust it').click()
  await expect(app.item('Servers', 'team')).toContainText('sign in')
  await expect(page.getByText(/wants (?:a|you to) sign.in/)).toHaveCount(1)
  await app.shot('sign-in')

  await app.button('Sign in').click()
  await app.button('Continue').click()
  await expect(app.alert).toContainText(`whose metadata calls it ${world.issuer}`)
  await app.shot('issuer')
  await app.button('Accept this issuer…').click()
  await app.button('Accept this issuer').click()
  await world.browse(await opened(), 'declines')
  await expect(steps).toContainText('The authorization server said access_denied')
  await app.shot('sign-in-failed')

  await app.button('Sign in').click()
  await signInInBrowser()
  await app.run('wait', { ms: '1' })
  await expect(app.result).toContainText('waited 1')
  world.expireTokens()
  await app.run('wait', { ms: '2' })
  await expect(app.result).toContainText('waited 2')
  await expect(app.rows('Refresh the token')).toBeVisible()

  await app.run('regional', { region: 'eu' })
  await expect(app.result).toContainText('HTTP 403')
  await app.shot('step-up')
  await app.button('Ask for the scope').click()
  await signInInBrowser()
  await app.button('Run').click()
  await expect(app.result).toContainText('in eu')

  await app.tab('Auth')
  await expect(page.getByRole('main')).toContainText(/Scope.*deploy.*Expiry.*in 60 min.*sub: "tester"/s)
  await expect(steps).toContainText(/resource’s metadata.*Authorize in the browser.*Exchange the code/s)
  await app.shot('auth')
  for (const token of world.seen)
    expect(box.sessions().map(box.read).join() + (await page.content())).not.toContain(token)
  await app.button('Sign in again').click()
  await signInInBrowser()
  await app.button('Sign out').click()
  await expect(page.getByRole('heading', { name: 'Not signed in' })).toBeVisible()

  await app.menu('Server actions', 'Edit…')
  for (const section of ['OAuth client', 'Proxy and TLS']) await app.dialog.getByText(section).click()
  await expect(app.field('Exception for one certificate')).toHaveValue(world.fingerprint)
  await expect(app.field('Exception for one issuer')).toHaveValue(world.issuer)
  await app.field('Redirect URI').scrollIntoViewIfNeeded()
  await app.shot('remote-editor')
})
