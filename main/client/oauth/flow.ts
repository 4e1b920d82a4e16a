/** One run of the SDK's `auth()`: a refresh, a token for the client itself, or a sign-in in the browser. */
import {
  auth,
  computeScopeUnion,
  extractWWWAuthenticateParams,
  IssuerMismatchError,
  type OAuthClientProvider,
} from '@modelcontextprotocol/client'
import { messageOf, UserError } from '@shared/errors'
import type { AuthChoice, OAuthStep } from '@shared/oauth'
import { refusedStep, wordsOfStep } from '../../protocol/oauth-refusal'
import { assertionOf, JWT_BEARER, keyAuthenticationOf } from './assertions'
import { type Browse, type Callback, idTokenFromBrowser, openCallback } from './browser'
import { choiceAfter, chosenResource, requireKnownIssuer } from './choices'
import { dpopSessionOf, newDpopKey } from './dpop'
import { type Grant, grantInUse } from './grants'
import { type Flow, tracedFetch } from './traced-fetch'

class NotSignedIn extends Error {}
/** The SDK asks again after a refusal, and the same assertion would be refused again. */
class AssertionRefused extends Error {}

/** A client that registered itself is held to the address and the scopes that it gave then. */
function isRegisteredFor(client: Grant['client'], { url }: Callback, scope = ''): boolean {
  if (!client || !('redirect_uris' in client)) return true
  const allowed = client.scope?.split(' ')
  return (
    client.redirect_uris.includes(url) &&
    scope.split(' ').every((wanted) => !wanted || !allowed || allowed.includes(wanted))
  )
}

function providerOf(flow: Flow, scope?: string, callback?: Callback): OAuthClientProvider & { target?: URL } {
  const { server, grants } = flow
  const { oauth: settings = {} } = server
  const { clientId, clientSecret, metadataUrl, grant: kind } = settings
  const isMachine = kind !== undefined
  // A refresh keeps what the user chose when signing in, and a new sign-in chooses anew.
  const earlier = callback ? undefined : grants.choices
  const resource = settings.resource ?? earlier?.resource
  const choices = { resource, issuer: settings.issuer ?? earlier?.issuer }
  let issuer = ''
  let verifier = ''
  let namedResource = server.url
  let hasAsserted = false
  let dpop: ReturnType<typeof dpopSessionOf> | undefined
  const grant = (): Grant => (grants.byIssuer[issuer] ??= {})
  function saveClient(client: Grant['client']): void {
    grant().client = client
  }
  const machineGrant = kind === 'client_credentials' ? kind : JWT_BEARER
  async function prepareTokenRequest(wanted?: string): Promise<URLSearchParams> {
    if (hasAsserted) throw new AssertionRefused()
    hasAsserted = machineGrant === JWT_BEARER
    const params = new URLSearchParams({ grant_type: machineGrant })
    if (hasAsserted) params.set('assertion', await assertionOf(flow, issuer, namedResource, wanted))
    if (wanted) params.set('scope', wanted)
    return params
  }
  const provider: ReturnType<typeof providerOf> = {
    sdkLogger: { warn: () => {} },
    redirectUrl: isMachine ? undefined : (callback?.url ?? 'http://127.0.0.1/'),
    clientMetadataUrl: metadataUrl,
    clientMetadata: {
      client_name: 'Wirescope',
      redirect_uris: callback ? [callback.url] : [],
      grant_types: isMachine ? [machineGrant] : ['authorization_code', 'refresh_token'],
      response_types: ['code'],
      token_endpoint_auth_method: 'none',
    },
    addClientAuthentication: keyAuthenticationOf(settings),
    dpop: () => {
      const isWanted = settings.dpop || grants.discovery?.resourceMetadata?.dpop_bound_access_tokens_required === true
      if (!isWanted) return undefined
      grants.dpopKey ??= newDpopKey()
      dpop ??= dpopSessionOf(grants.dpopKey)
      return dpop
    },
    saveResourceUrl: (found) => {
      namedResource = found
    },
    state: () => callback?.state ?? '',
    saveAuthorizationServerUrl: (found) => {
      issuer = found
    },
    clientInformation: () => {
      if (!callback && !isMachine && !grant().tokens?.refresh_token) throw new NotSignedIn()
      if (clientId) {
        grant().client = { client_id: clientId }
        grants.clientIssuer ??= issuer
        return { client_id: clientId, client_secret: clientSecret, issuer: grants.clientIssuer }
      }
      if (kind === 'client_credentials') throw new UserError('Client credentials need a client id.')
      if (isMachine) throw new UserError('This kind of sign-in needs a client id.')
      const { client } = grant()
      return callback && !isRegisteredFor(client, callback, scope) ? undefined : client
    },
    // Without this callback, the SDK refuses to show a pre-registered client to another issuer.
    saveClientInformation: clientId ? undefined : saveClient,
    tokens: () => grant().tokens,
    saveTokens: (tokens) => {
      const expiresAt = tokens.expires_in === undefined ? undefined : Date.now() + tokens.expires_in * 1000
      const askedScope = provider.target?.searchParams.get('scope') ?? grant().scope ?? scope
      Object.assign(grant(), { tokens, expiresAt, scope: askedScope })
      Object.assign(grants, { issuer, choices })
    },
    redirectToAuthorization: (url) => {
      provider.target = url
    },
    saveCodeVerifier: (made) => {
      verifier = made
    },
    codeVerifier: () => verifier,
    discoveryState: () => grants.discovery,
    saveDiscoveryState: (state) => {
      requireKnownIssuer(state, choices, grants)
      grants.discovery = state
    },
    validateResourceURL: resource ? async (_own, named) => chosenResource(server, resource, named) : undefined,
    invalidateCredentials: (what) => {
      if (what === 'all' || what === 'client') delete grant().client
      if (what === 'all' || what === 'tokens') delete grant().tokens
      if (what === 'all' || what === 'discovery') delete grants.discovery
    },
    prepareTokenRequest: isMachine ? prepareTokenRequest : undefined,
  }
  return provider
}

function optionsOf(flow: Flow): Parameters<typeof auth>[1] {
  const { server, grants, challenge } = flow
  const refusal = new Response(null, { headers: { 'WWW-Authenticate': challenge ?? '' } })
  const { resourceMetadataUrl, scope, error } = extractWWWAuthenticateParams(refusal)
  // The server may have moved to another authorization server.
  if (challenge !== undefined) delete grants.discovery
  const held = error === 'insufficient_scope' ? [grantInUse(grants)?.scope, grantInUse(grants)?.tokens?.scope] : []
  return {
    serverUrl: server.url,
    resourceMetadataUrl,
    scope: held.length > 0 ? computeScopeUnion(server.oauth?.scope, ...held, scope) : (server.oauth?.scope ?? scope),
    fetchFn: tracedFetch(flow),
    // `requireKnownIssuer` validates the issuer instead, since it knows the user's exception.
    skipIssuerMetadataValidation: true,
  }
}

/** Gets a new token if that takes no user. Resolves with false when the sign-in is over, and rejects when it may not be. */
export async function renew(flow: Flow): Promise<boolean> {
  let last: OAuthStep | undefined
  function report(step: OAuthStep): void {
    last = step
    flow.report(step)
  }
  const options = optionsOf({ ...flow, report })
  try {
    if ((await auth(providerOf(flow, options.scope), options)) === 'AUTHORIZED') return true
  } catch (error) {
    if (error instanceof NotSignedIn) return false
    throw error
  }
  // The SDK turns to the browser on any failure of a refresh, also one that will pass.
  const cause = last?.error ?? (last && wordsOfStep(last))
  throw new UserError(`The token could not be refreshed, and was kept for the next try. ${cause}`)
}

function describeError(error: unknown): string {
  const { issues } = Object(error) as { issues?: Array<{ path: unknown[] }> }
  if (Array.isArray(issues))
    return `The answer lacks a valid ${[...new Set(issues.map(({ path }) => path[0] ?? 'JSON object'))].join(', ')}`
  if (error instanceof SyntaxError) return 'The answer is not JSON'
  return messageOf(error).replace(/Invalid OAuth error response: [^]*?\. Raw body:/, 'The answer is no OAuth error:')
}

/** Says why a flow failed, in the authorization server's words if it refused, and offers a setting that would get past it. */
export function whyStopped(error: unknown, flow: Flow, taken: OAuthStep[]): { reason: string; choice?: AuthChoice } {
  const refused = refusedStep(taken)
  const isOwn = error instanceof UserError || error instanceof IssuerMismatchError
  const said = refused && !isOwn ? `The authorization server said ${wordsOfStep(refused)}` : describeError(error)
  return { reason: said.slice(0, 600).replace(/\.?$/, '.'), choice: choiceAfter(error, flow.server, flow.grants) }
}

export async function signIn(flow: Flow, browse: Browse, signal: AbortSignal): Promise<void> {
  const { server, grants } = flow
  const callback = await openCallback(flow, browse, signal)
  try {
    if (server.oauth?.grant === 'enterprise') {
      grants.idToken = await idTokenFromBrowser(flow, callback)
      await renew(flow)
      return
    }
    const options = { ...optionsOf(flow), forceReauthorization: true }
    const provider = providerOf(flow, options.scope, callback)
    await auth(provider, options)
    const metadata = grants.discovery?.authorizationServerMetadata
    const code = await callback.authorize('Authorize in the browser', provider.target, metadata)
    await auth(provider, { ...options, ...code })
  } finally {
    await callback.close()
  }
}

/** Asks the authorization server to forget the token, if it offers that. */
export async function revoke(flow: Flow): Promise<void> {
  const { server, grants } = flow
  const { tokens, client } = grantInUse(grants) ?? {}
  const metadata = grants.discovery?.authorizationServerMetadata
  const endpoint = metadata && 'revocation_endpoint' in metadata ? metadata.revocation_endpoint : undefined
  if (!tokens || !client || typeof endpoint !== 'string' || metadata?.issuer !== grants.issuer) return
  const secret = server.oauth?.clientSecret ?? client.client_secret
  const headers = new Headers({ 'Content-Type': 'application/x-www-form-urlencoded' })
  const body = new URLSearchParams({ token: tokens.refresh_token ?? tokens.access_token })
  if (secret)
    headers.set('Authorization', `Basic ${btoa([client.client_id, secret].map(encodeURIComponent).join(':'))}`)
  else body.set('client_id', client.client_id)
  await keyAuthenticationOf(server.oauth)?.(headers, body, endpoint, metadata)
  await tracedFetch(flow)(endpoint, { method: 'POST', headers, body })
}
