/** A real authorization server and an MCP server behind the SDK's own bearer check, both over TLS under a CA of their own. */
import { createPublicKey, generateKeyPairSync, verify } from 'node:crypto'
import { once } from 'node:events'
import { createServer, request } from 'node:https'
import { text } from 'node:stream/consumers'
import { OAuthError, requireBearerAuth } from '@modelcontextprotocol/server'
import Provider, { errors } from 'oidc-provider'
import { sdkServer } from './fixtures/sdk-server.mjs'
import { certificate } from './tls'

export const MACHINE = { client_id: 'robot', client_secret: 'robot-password' }

export const SIGNER = generateKeyPairSync('ec', { namedCurve: 'P-256' })
const EXCHANGE = 'urn:ietf:params:oauth:grant-type:token-exchange'
const JWT_BEARER = 'urn:ietf:params:oauth:grant-type:jwt-bearer'
const NO_BROWSER = { redirect_uris: [], response_types: [] }
const CLIENTS = [
  { ...MACHINE, ...NO_BROWSER, grant_types: ['client_credentials', JWT_BEARER] },
  {
    client_id: 'signer',
    ...NO_BROWSER,
    grant_types: ['client_credentials'],
    token_endpoint_auth_method: 'private_key_jwt',
    jwks: { keys: [SIGNER.publicKey.export({ format: 'jwk' })] },
  },
  {
    client_id: 'named-signer',
    ...NO_BROWSER,
    grant_types: ['client_credentials'],
    token_endpoint_auth_method: 'private_key_jwt',
    jwks: { keys: [{ ...SIGNER.publicKey.export({ format: 'jwk' }), kid: 'autumn' }] },
  },
  {
    client_id: 'staff',
    application_type: 'native',
    token_endpoint_auth_method: 'none',
    redirect_uris: ['http://127.0.0.1/callback'],
    grant_types: ['authorization_code', EXCHANGE],
  },
]

/** The provider plays the company's identity provider too. */
function allowExchange(provider, resource) {
  provider.registerGrantType(
    EXCHANGE,
    async (context) => {
      const { subject_token: idToken, audience } = context.oidc.params
      const { payload } = await provider.IdToken.validate(idToken, context.oidc.client)
      const access_token = `grant-of-${payload.sub}-for-${audience}`
      context.body = { access_token, token_type: 'N_A', issued_token_type: 'urn:ietf:params:oauth:token-type:id-jag' }
    },
    ['subject_token', 'audience'],
  )
  provider.registerGrantType(
    JWT_BEARER,
    async (context) => {
      if (context.oidc.params.assertion !== `grant-of-tester-for-${provider.issuer}`) throw new errors.InvalidGrant()
      const token = new provider.ClientCredentials({ client: context.oidc.client, scope: 'read' })
      token.resourceServer = new provider.ResourceServer(resource, {
        scope: 'read',
        audience: resource,
        accessTokenFormat: 'jwt',
      })
      context.body = { access_token: await token.save(), token_type: 'Bearer' }
    },
    ['assertion'],
  )
}

function authorizationServer(issuer, resource, key, hasRegistration) {
  const provider = new Provider(issuer, {
    jwks: { keys: [key.export({ format: 'jwk' })] },
    clients: CLIENTS,
    scopes: ['openid', 'offline_access', 'read', 'deploy'],
    cookies: { keys: ['cookie-key'] },
    findAccount: (_context, accountId) => ({ accountId, claims: () => ({ sub: accountId }) }),
    interactions: { url: (_context, { uid }) => `/interaction/${uid}` },
    renderError: (context, error) => {
      context.body = error
    },
    rotateRefreshToken: true,
    ttl: Object.fromEntries(
      ['AccessToken', 'ClientCredentials', 'Grant', 'IdToken', 'Interaction', 'RefreshToken', 'Session'].map((kind) => [
        kind,
        3600,
      ]),
    ),
    features: {
      devInteractions: { enabled: false },
      registration: { enabled: hasRegistration },
      revocation: { enabled: true },
      clientCredentials: { enabled: true },
      resourceIndicators: {
        enabled: true,
        getResourceServerInfo: () => ({ scope: 'read deploy', audience: resource, accessTokenFormat: 'jwt' }),
      },
    },
  })
  allowExchange(provider, resource)
  const callback = provider.callback()
  return async (incoming, response) => {
    if (!incoming.url.startsWith('/interaction/')) return callback(incoming, response)
    const { params } = await provider.interactionDetails(incoming, response)
    if (incoming.headers['x-user'] === 'declines')
      return provider.interactionFinished(incoming, response, { error: 'access_denied', error_description: 'No.' })
    const grant = new provider.Grant({ accountId: 'tester', clientId: params.client_id })
    grant.addOIDCScope(params.scope)
    grant.addResourceScope(resource, params.scope)
    const result = { login: { accountId: 'tester' }, consent: { grantId: await grant.save() } }
    return provider.interactionFinished(incoming, response, result)
  }
}

export async function oauthWorld(box, { hasRegistration = true, isMisnamed = false } = {}) {
  const ca = certificate(box, 'ca').cert
  const identity = certificate(box, 'server', 'ca')
  const [authServer, mcpServer] = [createServer(identity), createServer(identity)]
  const issuer = `https://127.0.0.1:${await box.listen(authServer)}`
  const url = `https://127.0.0.1:${await box.listen(mcpServer)}/team/mcp`
  /** Where the resource's metadata says that the issuer is. */
  const address = isMisnamed ? `${issuer}/?tenant=1` : issuer
  const { privateKey } = generateKeyPairSync('rsa', { modulusLength: 2048 })
  const tokenRequests = []
  authServer.on('request', ({ url: path }) => path === '/token' && tokenRequests.push(path))
  authServer.on('request', authorizationServer(issuer, url, privateKey, hasRegistration))

  const [seen, expired] = [new Set(), new Set()]
  const claimsOf = (token = '') => {
    const [header, payload, signature = ''] = token.split('.')
    const isSigned = verify(
      'sha256',
      Buffer.from(`${header}.${payload}`),
      createPublicKey(privateKey),
      Buffer.from(signature, 'base64url'),
    )
    const claims = isSigned && !expired.has(token) && JSON.parse(Buffer.from(payload, 'base64url'))
    return claims?.aud === url && seen.add(token) ? claims : undefined
  }
  const { handle } = sdkServer()
  const verifier = {
    verifyAccessToken: async (token) => {
      const claims = claimsOf(token)
      if (!claims) throw new OAuthError('invalid_token', 'The token is not good here')
      return { token, clientId: claims.client_id, scopes: claims.scope?.split(' ') ?? [], expiresAt: claims.exp }
    },
  }
  mcpServer.on('request', async (incoming, response) => {
    if (incoming.url === '/team/about') {
      const metadata = { resource: url, authorization_servers: [address], scopes_supported: ['read'] }
      return response.setHeader('Content-Type', 'application/json').end(JSON.stringify(metadata))
    }
    const requiredScopes = incoming.headers['mcp-name'] === 'regional' ? ['deploy'] : []
    const gate = requireBearerAuth({ verifier, requiredScopes, resourceMetadataUrl: new URL('about', url).href })
    const verdict = await gate(new Request(url, { headers: incoming.headers }))
    if (!(verdict instanceof Response)) return handle(incoming, response)
    return response.writeHead(verdict.status, Object.fromEntries(verdict.headers)).end(await verdict.text())
  })

  /** What a browser does: follows redirects, with cookies, until it is back on loopback. */
  async function browse(address, user = 'agrees') {
    const cookies = new Map()
    while (address.startsWith('https:')) {
      const headers = { Cookie: [...cookies.values()].join('; '), 'X-User': user }
      const [response] = await once(request(address, { ca, headers }).end(), 'response')
      for (const cookie of response.headers['set-cookie'] ?? []) cookies.set(cookie.split('=')[0], cookie.split(';')[0])
      const body = await text(response)
      if (!response.headers.location) throw new Error(body)
      address = new URL(response.headers.location, address).href
    }
    return (await fetch(address)).text()
  }
  const expireTokens = () => seen.forEach((token) => expired.add(token))
  return {
    url,
    issuer,
    caFile: box.path('ca.pem'),
    fingerprint: identity.fingerprint,
    seen,
    tokenRequests,
    browse,
    expireTokens,
  }
}
