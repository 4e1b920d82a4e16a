/** Credentials that are refused, and sign-ins that fail: each with the server's own words, and both sides of a mismatch. */
import { expect } from 'vitest'
import { oauthWorld } from '../../oauth-world'
import { test } from '../box'
import { oddWorld } from '../client/odd-world'
import { diagnosed } from './diagnosed'
import { at } from './remote-servers'

const jwt = (claims) =>
  ['{"alg":"none"}', JSON.stringify(claims), 'signature']
    .map((part) => Buffer.from(part).toString('base64url'))
    .join('.')
const refusing = (isRefused, error, description) => ({
  refuse: (asked) => (isRefused(asked) ? [{ error, error_description: description }] : undefined),
})
const inBrowser = (asked) => asked.has('response_type')
const atExchange = (asked) => asked.has('code')

test.for([
  [
    'a JWT that has expired',
    `Bearer ${jwt({ exp: 1_700_000_000, iss: 'https://id.example' })}`,
    /The token expired at 2023-11-14T22:13:20Z\./,
  ],
  [
    'a JWT for another server',
    `Bearer ${jwt({ aud: ['https://api.example'] })}`,
    /meant for https:\/\/api\.example, and the server is at http:\S+\/mcp\./,
  ],
  ['an opaque token', 'Bearer harbour-secret', /It says: invalid_token: Not this one\./],
  ['a variable’s name', 'Bearer $TIDES_TOKEN', /the name of a variable/],
  ['a placeholder', 'Bearer <your token>', /a placeholder/],
  ['no scheme', 'harbour-secret', /no scheme/],
  ['the scheme twice', 'Bearer Bearer harbour-secret', /Bearer twice/],
])('a fixed Authorization header with %s is named', async ([, header, cause], { box }) => {
  const { server } = await oddWorld(box)
  const found = await diagnosed(box, { ...server, headers: { Authorization: header } })
  expect(found).toMatchObject({ name: 'fixed-header-refused', cause: expect.stringMatching(cause) })
  expect(found.fix).toContain('take the header out and sign in')
  expect(found.fromSession).toMatchObject({ cause: found.cause, evidence: found.evidence })
  expect(found.said + found.session).not.toContain(header.split(' ').at(-1))
})

test.for([
  [
    'resource-mismatch',
    { resource: { resource: 'https://api.example' } },
    /resource https:\/\/api\.example, and the server was reached at http:\S+\/mcp\./,
  ],
  [
    'issuer-mismatch',
    { metadata: { issuer: 'https://id.example' } },
    /server http:\/\/127\S+ whose metadata calls it https:\/\/id\.example\./,
  ],
  ['no-dynamic-registration', { metadata: { registration_endpoint: undefined } }, /does not let clients register/],
  [
    'registration-refused',
    { refuseRegistration: { error: 'invalid_client_metadata', error_description: 'Partners only' } },
    /Partners only/,
  ],
  [
    'redirect-uri-refused',
    { refuseRegistration: { error: 'invalid_redirect_uri', error_description: 'Use https' } },
    /URI http:\/\/127\.0\.0\.1:\d+\/callback: .*Use https/,
  ],
  [
    'scope-refused',
    {
      resource: { scopes_supported: ['tides'] },
      metadata: { scopes_supported: ['read'] },
      ...refusing(inBrowser, 'invalid_scope', 'No such scope'),
    },
    /scope "tides": .*No such scope.*offers the scopes \["read"\]/s,
  ],
  [
    'resource-refused',
    refusing(inBrowser, 'invalid_target', 'Unknown API'),
    /resource http:\S+\/mcp: .*Unknown API.*--no-resource/s,
  ],
  [
    'client-refused',
    refusing(atExchange, 'invalid_client', 'A secret is required'),
    /client desk: .*A secret is required/,
  ],
  [
    'sign-in-failed',
    refusing(atExchange, 'invalid_grant', 'PKCE failed'),
    /Exchange the code.*invalid_grant: PKCE failed/,
  ],
  ['sign-in-failed', refusing(inBrowser, 'access_denied', 'Not in the group'), /access_denied: Not in the group/],
  ['new-token-refused', { refusesTokens: true }, /^The sign-in worked.*Not this one/],
  [
    'new-token-refused',
    { token: { access_token: jwt({ aud: 'https://api.example' }) } },
    /meant for https:\/\/api\.example, and the server is at/,
  ],
])('a sign-in that fails is named %s (%#)', async ([name, odd, said], { box }) => {
  const { server, browse } = await oddWorld(box, odd)
  const found = await diagnosed(box, server, undefined, { browse })
  expect(found).toMatchObject({ name, said: expect.stringMatching(said), fromSession: { name, cause: found.cause } })
})

test('a refresh that is refused gives the authorization server’s words', async ({ box }) => {
  const world = await oddWorld(box)
  await world.use()
  world.token++
  Object.assign(
    world.odd,
    refusing((asked) => asked.has('refresh_token'), 'invalid_grant', 'The token was used before'),
  )
  const { name, cause, fromSession } = await diagnosed(box, world.server)
  expect(cause).toMatch(/could not be refreshed: invalid_grant: The token was used before\.$/)
  expect([name, fromSession.name]).toEqual(['refresh-failed', 'refresh-failed'])
})

test('a command leads with the cause, and login gives it too', async ({ box }) => {
  const { server } = await oddWorld(box, { metadata: { issuer: 'https://id.example' } })
  expect(await box.cli(['list', '--url', server.url])).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(/^The server wants a sign-in.*\nFix: Sign in \(wirescope login/m),
  })
  const { code, stderr } = await box.cli(['login', '--secrets', 'file', '--no-browser', '--url', server.url])
  expect([code, stderr.match(/--issuer https:\/\/id\.example/g)]).toEqual([2, ['--issuer https://id.example']])
})

test('a server with a 401 and no metadata names each address that was tried', async ({ box }) => {
  const url = await at(box, (request, response) => response.writeHead(request.url === '/mcp' ? 401 : 404).end())
  const { name, evidence } = await diagnosed(box, { url }, undefined, { browse: async () => {} })
  expect(name).toBe('no-oauth-metadata')
  expect(evidence[0]).toContain('/.well-known/oauth-protected-resource/mcp got HTTP 404')
})

test('a real authorization server’s refusal of a secret is given in its words', async ({ box }) => {
  const { url, caFile, browse } = await oauthWorld(box)
  const oauth = { clientId: 'robot', clientSecret: 'wrong-password', grant: 'client_credentials' }
  const { said } = await diagnosed(box, { url, tls: { caFile }, oauth }, undefined, { browse })
  expect(said).toMatch(/^The authorization server refuses the client.*invalid_client: client authentication failed/)
})
