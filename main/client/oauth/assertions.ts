/** The grants that need no consent screen, and the signed assertions that they rest on. */
import { createPrivateKey, type KeyObject, randomUUID } from 'node:crypto'
import {
  buildDiscoveryUrls,
  requestJwtAuthorizationGrant,
  type FetchLike,
  type OAuthClientProvider,
} from '@modelcontextprotocol/client'
import { SignJWT } from 'jose'
import { UserError } from '@shared/errors'
import { stringAt } from '@shared/json/text'
import type { OAuthSettings } from '@shared/server'
import { readTextFile } from '../../util/text-file'
import { type Flow, tracedFetch } from './traced-fetch'

export const JWT_BEARER = 'urn:ietf:params:oauth:grant-type:jwt-bearer'

const ALGORITHMS: Record<string, string | undefined> = {
  rsa: 'RS256',
  prime256v1: 'ES256',
  secp384r1: 'ES384',
  secp521r1: 'ES512',
  ed25519: 'EdDSA',
}

async function keyIn(file: string): Promise<KeyObject> {
  const pem = await readTextFile(file)
  try {
    return createPrivateKey(pem)
  } catch {
    throw new UserError(`${file} holds no private key in PEM, or one that needs a passphrase.`)
  }
}

/** Authenticates a client that has a key by `private_key_jwt`. The SDK's version cannot send a key id. */
export function keyAuthenticationOf(settings: OAuthSettings = {}): OAuthClientProvider['addClientAuthentication'] {
  const { privateKeyFile, signingAlgorithm, keyId, clientId } = settings
  if (!privateKeyFile) return undefined
  return async (_headers, params, url, metadata) => {
    if (!clientId) throw new UserError('A private key needs the id of the client that it is registered for.')
    const key = await keyIn(privateKeyFile)
    const alg = signingAlgorithm ?? ALGORITHMS[key.asymmetricKeyDetails?.namedCurve ?? key.asymmetricKeyType ?? '']
    if (!alg) throw new UserError(`The key in ${privateKeyFile} is not RSA, P-256, P-384, P-521 or Ed25519.`)
    const claims = { iss: clientId, sub: clientId, aud: metadata?.issuer ?? String(url), jti: randomUUID() }
    const assertion = new SignJWT(claims)
      .setProtectedHeader({ alg, typ: 'JWT', kid: keyId })
      .setIssuedAt()
      .setExpirationTime('5m')
    const signed = await assertion.sign(key).catch(() => {
      throw new UserError(`The key in ${privateKeyFile} cannot sign with ${alg}. It is of another kind, or too short.`)
    })
    params.set('client_assertion', signed)
    params.set('client_assertion_type', 'urn:ietf:params:oauth:client-assertion-type:jwt-bearer')
  }
}

/** The SDK's own discovery wants all that OpenID requires, of which an exchange needs only this. */
async function tokenEndpointOf(issuer: string, fetchFn: FetchLike): Promise<string> {
  for (const { url } of buildDiscoveryUrls(issuer)) {
    const response = await fetchFn(url)
    const metadata = response.ok ? (await response.text()).trim() : undefined
    const named = stringAt(metadata, 'issuer')
    const endpoint = stringAt(metadata, 'token_endpoint')
    if (endpoint && named?.replace(/\/$/, '') === issuer.replace(/\/$/, '')) return endpoint
    if (endpoint) throw new UserError(`The identity provider at ${issuer} calls itself ${named}.`)
  }
  throw new UserError(`The identity provider at ${issuer} publishes no token endpoint.`)
}

/** What a workload or an enterprise user shows for a token. `audience` is the authorization server's issuer. */
export async function assertionOf(flow: Flow, audience: string, resource: string, scope?: string): Promise<string> {
  const { oauth: settings = {} } = flow.server
  if (settings.grant === 'jwt_bearer') {
    // The platform replaces the file before its token runs out, so it is read each time.
    const token = settings.workloadTokenFile ? await readTextFile(settings.workloadTokenFile) : settings.workloadToken
    if (!token?.trim()) throw new UserError('Workload identity needs the platform’s token, or the file that holds it.')
    return token.trim()
  }
  const { idpIssuer, idpClientId: clientId, idpClientSecret: clientSecret, idToken = flow.grants.idToken } = settings
  if (!idpIssuer || !clientId || !idToken) throw new UserError(NO_PROVIDER)
  const fetchFn = tracedFetch(flow, true)
  const tokenEndpoint = await tokenEndpointOf(idpIssuer, fetchFn)
  const exchange = { tokenEndpoint, audience, resource, scope, clientId, clientSecret, idToken, fetchFn }
  return (await requestJwtAuthorizationGrant(exchange)).jwtAuthGrant
}

export const NO_PROVIDER =
  'Enterprise-managed authorization needs the identity provider’s issuer, and the client’s id there.'
