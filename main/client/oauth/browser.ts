/** A user's visit to the browser: at the server's authorization server, or at their company's identity provider. */
import {
  type AuthorizationServerMetadata,
  discoverAuthorizationServerMetadata,
  exchangeAuthorization,
  OAuthError,
  startAuthorization,
  validateAuthorizationResponseIssuer,
} from '@modelcontextprotocol/client'
import { UserError } from '@shared/errors'
import type { OAuthSettings } from '@shared/server'
import { NO_PROVIDER } from './assertions'
import type { Callback } from './callback'
import { masked, type Tracer, tracedFetch } from './traced-fetch'

const BROWSER_WAIT_MS = 10 * 60_000

interface Visit extends Tracer {
  callback: Callback
  browse(url: string): Promise<void>
  signal: AbortSignal
}

export async function codeFromBrowser(
  { callback, browse, signal, report, masker }: Visit,
  step: string,
  target: URL | undefined,
  metadata: AuthorizationServerMetadata | undefined,
): Promise<{ authorizationCode: string; iss: string | undefined }> {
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
  report({ step, request: `GET ${target.href}`, response: masked(query.toString(), masker) })

  const authorizationCode = query.get('code')
  const iss = query.get('iss') ?? undefined
  if (authorizationCode) return { authorizationCode, iss }
  // An error is believed only of the issuer that we went to.
  const issParameterSupported = metadata?.authorization_response_iss_parameter_supported === true
  validateAuthorizationResponseIssuer({ iss, expectedIssuer: metadata?.issuer, issParameterSupported })
  const said = [query.get('error'), query.get('error_description')].filter(Boolean).join(': ')
  const message = said ? `The authorization server said ${said}` : 'The browser came back with no code.'
  throw new OAuthError(query.get('error') ?? '', message)
}

export async function idTokenFromBrowser(
  visit: Visit,
  { idpIssuer, idpClientId, idpClientSecret }: OAuthSettings,
): Promise<string> {
  if (!idpIssuer || !idpClientId) throw new UserError(NO_PROVIDER)
  const { url, state } = visit.callback
  const fetchFn = tracedFetch(visit, idpIssuer)
  const metadata = await discoverAuthorizationServerMetadata(idpIssuer, { fetchFn })
  const common = { metadata, clientInformation: { client_id: idpClientId, client_secret: idpClientSecret } }
  const request = { ...common, redirectUrl: url, scope: 'openid', state }
  const { authorizationUrl, codeVerifier } = await startAuthorization(idpIssuer, request)
  const code = await codeFromBrowser(visit, 'Sign in at the identity provider', authorizationUrl, metadata)
  const exchange = { ...common, ...code, codeVerifier, redirectUri: url, fetchFn }
  const { id_token: idToken } = await exchangeAuthorization(idpIssuer, exchange)
  if (!idToken) throw new UserError('The identity provider gave no ID token.')
  return idToken
}
