/** One run of the SDK's `auth()`: a refresh, a token for the client itself, or a sign-in in the browser. */
import {
  auth,
  computeScopeUnion,
  extractWWWAuthenticateParams,
  type OAuthClientProvider,
  validateAuthorizationResponseIssuer,
} from '@modelcontextprotocol/client'
import { UserError } from '@shared/errors'
import type { OAuthStep } from '@shared/oauth'
import type { RemoteServer } from '@shared/server'
import type { Masker } from '../../session/mask'
import type { Network } from '../../transport/network'
import { type Callback, openCallback } from './callback'
import { type Grant, grantInUse, type Grants } from './grants'
import { masked, tracedFetch } from './traced-fetch'

const BROWSER_WAIT_MS = 10 * 60_000
const QUIET = { warn: () => {} }

export interface Flow {
  server: RemoteServer
  /** Changed in place. */
  grants: Grants
  network: Network
  masker: Masker
  report(step: OAuthStep): void
  /** The `WWW-Authenticate` that led to this. */
  challenge?: string
}

function readChallenge(challenge = ''): ReturnType<typeof extractWWWAuthenticateParams> {
  return extractWWWAuthenticateParams(new Response(null, { headers: { 'WWW-Authenticate': challenge } }))
}

/** A client that registered itself is held to the address and the scopes that it gave then. */
function isRegisteredFor(client: Grant['client'], { url }: Callback, scope = ''): boolean {
  if (!client || !('redirect_uris' in client)) return true
  const allowed = client.scope?.split(' ')
  return (
    client.redirect_uris.includes(url) &&
    scope.split(' ').every((wanted) => !wanted || !allowed || allowed.includes(wanted))
  )
}

function providerOf(
  { server, grants }: Flow,
  scope: string | undefined,
  callback?: Callback,
): OAuthClientProvider & { target?: URL } {
  const { clientId, clientSecret, metadataUrl, grant: kind } = server.oauth ?? {}
  const isMachine = kind === 'client_credentials'
  let issuer = ''
  let verifier = ''
  const grant = (): Grant => (grants.byIssuer[issuer] ??= {})
  const saveClientInformation: OAuthClientProvider['saveClientInformation'] = (client) => void (grant().client = client)
  const provider: ReturnType<typeof providerOf> = {
    sdkLogger: QUIET,
    redirectUrl: isMachine ? undefined : (callback?.url ?? 'http://127.0.0.1/'),
    clientMetadataUrl: metadataUrl,
    clientMetadata: {
      client_name: 'Wirescope',
      redirect_uris: callback ? [callback.url] : [],
      grant_types: isMachine ? ['client_credentials'] : ['authorization_code', 'refresh_token'],
      response_types: ['code'],
      token_endpoint_auth_method: 'none',
    },
    state: () => callback?.state ?? '',
    saveAuthorizationServerUrl: (found) => void (issuer = found),
    clientInformation: () => {
      if (clientId) {
        grant().client = { client_id: clientId }
        return { client_id: clientId, client_secret: clientSecret, issuer: (grants.clientIssuer ??= issuer) }
      }
      const { client, tokens } = grant()
      if (!callback && !tokens?.refresh_token) throw new UserError(`We have not signed in at ${issuer}.`)
      return callback && !isRegisteredFor(client, callback, scope) ? undefined : client
    },
    // Without it, the SDK refuses to show a pre-registered client to another issuer.
    saveClientInformation: clientId ? undefined : saveClientInformation,
    tokens: () => grant().tokens,
    saveTokens: (tokens) => {
      const expiresAt = tokens.expires_in === undefined ? undefined : Date.now() + tokens.expires_in * 1000
      Object.assign(grant(), {
        tokens,
        expiresAt,
        scope: provider.target?.searchParams.get('scope') ?? grant().scope ?? scope,
      })
      grants.issuer = issuer
    },
    redirectToAuthorization: (url) => void (provider.target = url),
    saveCodeVerifier: (made) => void (verifier = made),
    codeVerifier: () => verifier,
    discoveryState: () => grants.discovery,
    saveDiscoveryState: (state) => void (grants.discovery = state),
    invalidateCredentials: (what) => {
      if (what === 'all' || what === 'client') delete grant().client
      if (what === 'all' || what === 'tokens') delete grant().tokens
      if (what === 'all' || what === 'discovery') delete grants.discovery
    },
    prepareTokenRequest: isMachine
      ? (wanted) => new URLSearchParams({ grant_type: 'client_credentials', ...(wanted && { scope: wanted }) })
      : undefined,
  }
  return provider
}

function optionsOf({ server, grants, network, masker, report, challenge }: Flow): Parameters<typeof auth>[1] {
  const { resourceMetadataUrl, scope, error } = readChallenge(challenge)
  // The server may have moved to another authorization server.
  if (challenge !== undefined) delete grants.discovery
  const held = error === 'insufficient_scope' ? [grantInUse(grants)?.scope, grantInUse(grants)?.tokens?.scope] : []
  return {
    serverUrl: server.url,
    resourceMetadataUrl,
    scope: held.length > 0 ? computeScopeUnion(server.oauth?.scope, ...held, scope) : (server.oauth?.scope ?? scope),
    fetchFn: tracedFetch(network, masker, report),
  }
}

/** Gets a new token if that takes no user. Resolves with whether it did. */
export async function renew(flow: Flow): Promise<boolean> {
  const options = optionsOf(flow)
  return (await auth(providerOf(flow, options.scope), options)) === 'AUTHORIZED'
}

export async function signIn(flow: Flow, browse: (url: string) => Promise<void>, signal: AbortSignal): Promise<void> {
  const { server, grants, masker, report } = flow
  const callback = await openCallback(server.oauth?.callbackPort)
  try {
    const options = { ...optionsOf(flow), forceReauthorization: true }
    const provider = providerOf(flow, options.scope, callback)
    await auth(provider, options)
    const { target } = provider
    if (!target || !/^https?:$/.test(target.protocol))
      throw new UserError('The address to sign in at is not http or https.')
    await browse(target.href)

    const ended = AbortSignal.any([signal, AbortSignal.timeout(BROWSER_WAIT_MS)])
    const query = await new Promise<URLSearchParams>((resolve, reject) => {
      const giveUp = (): void =>
        reject(new UserError(signal.aborted ? 'It was cancelled.' : 'The browser did not come back in 10 minutes.'))
      if (ended.aborted) giveUp()
      ended.addEventListener('abort', giveUp)
      void callback.outcome.then(resolve)
    })
    report({
      step: 'Authorize in the browser',
      request: `GET ${target.href}`,
      response: masked(query.toString(), masker),
    })

    const [authorizationCode, iss] = [query.get('code'), query.get('iss') ?? undefined]
    if (authorizationCode) return void (await auth(provider, { ...options, authorizationCode, iss }))
    // An error is believed only of the issuer that we went to.
    const metadata = grants.discovery?.authorizationServerMetadata
    const issParameterSupported = metadata?.authorization_response_iss_parameter_supported === true
    validateAuthorizationResponseIssuer({ iss, expectedIssuer: metadata?.issuer, issParameterSupported })
    throw new UserError(
      `The authorization server said ${[query.get('error'), query.get('error_description')].filter(Boolean).join(': ')}`,
    )
  } finally {
    await callback.close()
  }
}

/** Asks the authorization server to forget the token, if it offers that. */
export async function revoke({ server, grants, network, masker, report }: Flow): Promise<void> {
  const { tokens, client } = grantInUse(grants) ?? {}
  const metadata = grants.discovery?.authorizationServerMetadata
  const endpoint = metadata && 'revocation_endpoint' in metadata ? metadata.revocation_endpoint : undefined
  if (!tokens || !client || typeof endpoint !== 'string' || metadata?.issuer !== grants.issuer) return
  const secret = server.oauth?.clientSecret ?? client.client_secret
  const basic = secret && Buffer.from([client.client_id, secret].map(encodeURIComponent).join(':')).toString('base64')
  await tracedFetch(
    network,
    masker,
    report,
  )(endpoint, {
    method: 'POST',
    headers: { 'Content-Type': 'application/x-www-form-urlencoded', ...(basic && { Authorization: `Basic ${basic}` }) },
    body: new URLSearchParams({
      token: tokens.refresh_token ?? tokens.access_token,
      ...(!basic && { client_id: client.client_id }),
    }),
  })
}
