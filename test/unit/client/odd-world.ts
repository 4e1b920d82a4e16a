import { createServer } from 'node:http'
import { text } from 'node:stream/consumers'
import { OAuthError, requireBearerAuth } from '@modelcontextprotocol/server'
import { vi } from 'vitest'
import { sdkServer } from '../../fixtures/sdk-server.mjs'
import { JSON_TYPE, run } from './scripted-server'

/** The SDK's server and bearer check, with an authorization server whose answers `odd` changes. */
export async function oddWorld(box, odd = {}) {
  vi.stubEnv('DBUS_SESSION_BUS_ADDRESS', box.env.DBUS_SESSION_BUS_ADDRESS)
  const listener = createServer()
  const origin = `http://127.0.0.1:${await box.listen(listener)}`
  const world = { origin, odd, token: 1, asked: [], server: { name: 'odd', transport: 'http', url: `${origin}/mcp` } }
  const verifyAccessToken = async (token) => {
    if (odd.refusesTokens || token !== `access-${world.token}`) throw new OAuthError('invalid_token', 'Not this one')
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
    if (pathname === '/register' && odd.refuseRegistration) return json(odd.refuseRegistration, 400)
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
  world.browse = browse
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
