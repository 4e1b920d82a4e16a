import { expect } from 'vitest'
import { freePort } from '../../support'
import { test } from '../box'
import { oddWorld } from './odd-world'

test.for(['http://localhost:PORT/oauth/done?app=desk', 'http://127.0.0.1:PORT'])(
  'the redirect URI %s is used as it is spelt',
  async (form, { box }) => {
    const world = await oddWorld(box)
    const redirectUri = form.replace('PORT', await freePort())
    expect((await world.use({ oauth: { clientId: 'desk', redirectUri } })).said).toBe('waited 1')
    expect(world.asked.map((asked) => asked.redirect_uri)).toEqual([redirectUri, redirectUri])
  },
)

test('a redirect URI that is not on loopback is refused with its cause', async ({ box }) => {
  const { message } = await (await oddWorld(box)).use({ oauth: { redirectUri: 'desk://callback' } })
  expect(message).toContain('cannot listen at the redirect URI desk://callback')
})

test('a refused resource parameter is left out only by choice, and then also in a refresh', async ({ box }) => {
  const world = await oddWorld(box, {
    refuse: (asked) => (asked.has('resource') && [{ error: 'invalid_target' }]) || undefined,
  })
  const { choice, message } = await world.use()
  expect({ choice, message }).toMatchObject({
    choice: { setting: 'resource', value: 'none' },
    message: expect.stringContaining('invalid_target'),
  })
  expect(await world.use({ oauth: { resource: choice.value } })).toMatchObject({
    said: 'waited 1',
    token: { resource: 'none' },
  })
  world.token++
  expect((await world.use({}, {})).said).toBe('waited 1')
  expect(world.asked.at(-1).grant_type).toBe('refresh_token')
})

test('a resource that is not the server’s own address is asked for only by choice', async ({ box }) => {
  const world = await oddWorld(box, { resource: { resource: 'https://api.example' } })
  const { choice } = await world.use()
  expect([choice.value, world.asked]).toEqual(['https://api.example', []])
  expect((await world.use({ oauth: { resource: choice.value } })).said).toBe('waited 1')
  expect(world.asked.at(-1).resource).toBe('https://api.example')
})

test('an issuer that differs is accepted by name, at one address alone', async ({ box }) => {
  const issuer = 'https://login.example/{tenant}'
  const world = await oddWorld(box, { metadata: { issuer } })
  const { choice, message } = await world.use()
  expect(choice).toMatchObject({ setting: 'issuer', value: issuer })
  for (const side of [issuer, world.origin]) expect(message).toContain(side)
  expect((await world.use({ oauth: { issuer: 'https://other.example' } })).choice.value).toBe(issuer)
  expect(world.asked).toEqual([])
  expect(await world.use({ oauth: { issuer } })).toMatchObject({
    said: 'waited 1',
    token: { issuerAddress: world.origin },
  })

  world.token++
  world.asked.length = 0
  world.odd.resource = { authorization_servers: [`${world.origin}/elsewhere`] }
  expect((await world.use({ oauth: { issuer } })).message).toContain('is now claimed by')
  expect(world.asked).toEqual([])
})

test('null and empty members in each answer are taken for absent, with a finding', async ({ box }) => {
  const world = await oddWorld(box, {
    resource: { scopes_supported: null, resource_documentation: '' },
    metadata: { revocation_endpoint: '', scopes_supported: null },
    registration: { client_secret: '', redirect_uris: null, logo_uri: null },
    token: { token_type: '', expires_in: null, scope: null, refresh_token: '' },
  })
  const { said, token, findings } = await world.use({ headers: { Authorization: 'Bearer ' } })
  expect({ said, token }).toMatchObject({ said: 'waited 1', token: { canRefresh: false, expiresAt: undefined } })
  expect(findings.filter(({ rule }) => rule === 'empty-for-absent')).toHaveLength(4)
})

test('an answer that cannot be used names what it lacks', async ({ box }) => {
  const { message } = await (await oddWorld(box, { metadata: { token_endpoint: null } })).use()
  expect(message).toMatch(/metadata"\. The answer lacks a valid token_endpoint\.\nFix: /)
})

test('a refresh that fails for a while says so, and keeps the sign-in', async ({ box }) => {
  const world = await oddWorld(box)
  await world.use()
  world.token++
  world.odd.refuse = () => [{ down: true }, 503]
  expect((await world.use({}, {})).message).toMatch(/could not be refreshed.*HTTP 503/)
  world.odd.refuse = undefined
  expect((await world.use({}, {})).said).toBe('waited 1')
})
