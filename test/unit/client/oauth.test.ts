import { expect } from 'vitest'
import { MACHINE, oauthWorld } from '../../oauth-world'
import { until } from '../../support'
import { test } from '../box'

async function inBrowser(box, world, words, user) {
  const started = box.start([...words, '--no-browser'], { input: '' })
  const address = await until(
    () =>
      /Sign in at: (\S+)\n/.exec(started.stderr())?.[1] ??
      (started.child.exitCode !== null && Promise.reject(new Error(started.stderr()))),
  )
  const callback = new URL(address).searchParams.get('redirect_uri')
  expect((await fetch(`${callback}?code=forged&state=other`)).status).toBe(400)
  await world.browse(address, user)
  return { ...(await started.done), address: new URL(address) }
}

const wait = ['call', 'wait', '--args', '{"ms":1}']

test('login, refresh, step-up and logout, with no token in any session', async ({ box }) => {
  const world = await oauthWorld(box)
  const target = ['--url', world.url, '--ca', world.caFile]
  expect(await box.cli([...wait, ...target])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('wirescope login'),
  })
  expect((await box.cli(['login', ...target])).stderr).toContain('no keychain')

  const login = await inBrowser(box, world, ['login', '--secrets', 'file', ...target])
  expect(Object.fromEntries(login.address.searchParams)).toMatchObject({
    code_challenge_method: 'S256',
    resource: world.url,
  })
  expect(login).toMatchObject({ code: 0, stdout: expect.stringContaining('"sub": "tester"') })
  expect(await box.cli([...wait, ...target])).toMatchObject({ code: 0, stderr: '' })

  for (const round of [2, 3]) {
    world.expireTokens()
    expect(await box.cli([...wait, ...target])).toMatchObject({
      code: 0,
      stderr: expect.stringContaining('Refresh the token'),
    })
    expect(world.seen.size).toBe(round)
  }

  const regional = ['call', 'regional', '--args', '{"region":"eu"}', ...target]
  expect(await box.cli(regional)).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/lacks the scope "deploy".*HTTP 403.*the scope "read"/s),
  })
  const stepUp = await inBrowser(box, world, [...regional, '--sign-in'])
  expect(stepUp.address.searchParams.get('scope').split(' ')).toEqual(expect.arrayContaining(['read', 'deploy']))
  expect(stepUp.stdout).toContain('in eu')

  const [{ grants }] = Object.values(JSON.parse(box.read('data/secrets.json')).owners)
  const { refresh_token: refreshToken } = JSON.parse(grants.plain).byIssuer[world.issuer].tokens
  const recorded = box.sessions().map(box.read).join()
  for (const token of [...world.seen, refreshToken]) expect(recorded).not.toContain(token)
  expect(recorded).toMatch(/code=\*\*\*.*code_verifier=\*\*\*/)

  // A server may repeat the token in a result. The session keeps that, and an export does not.
  const echoed = JSON.stringify({ t: 1, from: 'stderr', text: `got ${refreshToken}` })
  box.write('echo.jsonl', `${box.read(box.sessions()[0])}${echoed}\n`)
  await box.cli(['export', 'echo.jsonl', 'out.jsonl', '--keep-tokens'])
  expect(box.read('out.jsonl')).toContain('got ***1***')

  expect((await box.cli(['logout', ...target])).stderr).toMatch(/Revoke the token.* 200/)
  expect((await box.cli([...wait, ...target])).code).toBe(2)
})

test('a client signs in as itself, and a wrong secret names the step', async ({ box }) => {
  const { url, caFile } = await oauthWorld(box)
  const words = [...wait, '--url', url, '--ca', caFile, '--client-credentials', '--client-id', MACHINE.client_id]
  const withSecret = (secret) => box.cli([...words, '--client-secret', '${env:ROBOT}'], { env: { ROBOT: secret } })
  expect((await withSecret(MACHINE.client_secret)).stdout).toContain('waited 1')
  expect(await withSecret('wrong-password')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('refuses the client: invalid_client: client authentication failed'),
  })
  expect(box.sessions().map(box.read).join()).not.toContain('-password')
})

test('a refusal in the browser, and a server with no registration, are explained', async ({ box }) => {
  const world = await oauthWorld(box)
  expect(
    await inBrowser(box, world, ['list', '--sign-in', '--url', world.url, '--ca', world.caFile], 'declines'),
  ).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('said access_denied: No.'),
  })
  const closed = await oauthWorld(box, { hasRegistration: false })
  const { stderr } = await box.cli(['list', '--sign-in', '--no-browser', '--url', closed.url, '--ca', closed.caFile])
  expect(stderr).toContain('Register Wirescope there by hand')
})
