import { createServer } from 'node:http'
import { text } from 'node:stream/consumers'
import { OAuthError, requireBearerAuth } from '@modelcontextprotocol/server'
import { expect, vi } from 'vitest'
import { sdkServer } from '../../fixtures/sdk-server.mjs'
import { freePort } from '../../support'
import { test } from '../box'
import { JSON_TYPE, run } from './scripted-server'

/** The SDK's server and bearer check, with an authorization server whose answers `odd` changes. */
async function oddWorld(box, odd = {}) {
  vi.stubEnv('DBUS_SESSION_BUS_ADDRESS', box.env.DBUS_SESSION_BUS_ADDRESS)
  const listener = createServer()
  const origin = `http://127.0.0.1:${await box.listen(listener)}`
  const world = { origin, odd, token: 1, asked: [], server: { name: 'odd', transport: 'http', url: `${origin}/mcp` } }
  const verifyAccessToken = async (token) => {
    if (token !== `access-${world.token}`) throw new OAuthError('invalid_token', 'Not this one')
    return { token, clientId: 'desk', scopes: [], expiresAt: Date.now() / 1000 + 3600 }
  }
  const gate = requireBearerAuth({ verifier: { verifyAccessToken }, resourceMetadataUrl: `${origin}/about` })
  const { handle } = sdkServer()
  listener.on('request', async (request, response) => {
    const { pathname, searchParams } = new URL(request.url, origin)
    const json = (body, status = 200) => response.writeHead(status, JSON_TYPE).end(JSON.stringify(body))
    if (pathname === '/mcp') {
      const verdict = await gate(new Request(origin, { headers: request.headers }))
      if (!(verdict instanceof Response)) return handle(request, response)
      return response.writeHead(verdict.status, Object.fromEntries(verdict.headers)).end(await verdict.text())
    }
    const body = await text(request)
    if (pathname === '/about')
      return json({ resource: world.server.url, authorization_servers: [origin], ...odd.resource })
    if (pathname === '/register') return json({ ...JSON.parse(body), client_id: 'desk', ...odd.registration }, 201)
    if (pathname.startsWith('/.well-known/oauth-authorization-server')) {
      const endpoints = { authorization_endpoint: `${origin}/authorize`, token_endpoint: `${origin}/token` }
      return json({
        issuer: origin,
        ...endpoints,
        registration_endpoint: `${origin}/register`,
        response_types_supported: ['code'],
        ...odd.metadata,
      })
    }
    const parameters = pathname === '/token' ? new URLSearchParams(body) : searchParams
    world.asked.push(Object.fromEntries(parameters))
    const [refusal, status = 400] = odd.refuse?.(parameters) ?? []
    if (pathname === '/token') {
      const tokens = { access_token: `access-${world.token}`, refresh_token: 'refresh-token', token_type: 'Bearer' }
      return refusal ? json(refusal, status) : json({ ...tokens, ...odd.token })
    }
    const back = new URL(parameters.get('redirect_uri'))
    for (const pair of Object.entries({ ...(refusal ?? { code: 'the-code' }), state: parameters.get('state') }))
      back.searchParams.set(...pair)
    return response.writeHead(302, { Location: back.href }).end()
  })
  const browse = async (address) => {
    await fetch(address)
  }
  /** Connects and calls, signing in when it must. */
  world.use = async (settings, options = { browse }) => {
    let state
    const onAuth = (latest) => (state = latest)
    const done = await run(box, { ...world.server, ...settings }, ({ call }) => call('wait', { ms: 1 }), {
      ...options,
      onAuth,
    }).catch(({ message }) => ({ message }))
    return { ...done, ...state, said: done.value?.content[0].text }
  }
  return world
}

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
  expect(message).toMatch(/metadata"\. The answer lacks a valid token_endpoint\.$/)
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
