/** A user's visit to the browser: at the server's authorization server, or at their company's identity provider. */
import { randomUUID } from 'node:crypto'
import { EventEmitter, once } from 'node:events'
import type { RequestListener } from 'node:http'
import {
  type AuthorizationServerMetadata,
  discoverAuthorizationServerMetadata,
  exchangeAuthorization,
  OAuthError,
  startAuthorization,
  validateAuthorizationResponseIssuer,
} from '@modelcontextprotocol/client'
import { UserError } from '@shared/errors'
import { isLoopbackRedirect, redirectUriOf } from '@shared/oauth'
import { DEFAULT_CALLBACK_PORT, type OAuthSettings } from '@shared/server'
import { isWebUrl } from '@shared/url'
import { oauthWords } from '../../util/http-words'
import { type Listener, listenOnLoopback } from '../../transport/loopback'
import { NO_PROVIDER } from './assertions'
import { type Flow, masked, tracedFetch } from './traced-fetch'

const BROWSER_WAIT_MS = 10 * 60_000

export type Browse = (url: string) => Promise<void>
type Code = { authorizationCode: string; iss: string | undefined }

/** The loopback address to which the browser brings the outcome of one sign-in. */
export interface Callback extends Listener {
  state: string
  /** Sends the browser to `target`, and waits for it to come back with a code. */
  authorize(step: string, target: URL | undefined, metadata: AuthorizationServerMetadata | undefined): Promise<Code>
}

/** A port that the user has set is registered somewhere, so no other will do. */
async function listenForRedirect(settings: OAuthSettings, handle: RequestListener): Promise<Listener> {
  const wanted = redirectUriOf(settings)
  if (!isLoopbackRedirect(wanted))
    throw new UserError(
      `Wirescope cannot listen at the redirect URI ${wanted}. Register one that begins http://localhost or http://127.0.0.1.`,
    )
  const { hostname, port } = new URL(wanted)
  const listen = (at: number): Promise<Listener> => listenOnLoopback(at, handle, hostname === '[::1]')
  const isFixed =
    settings.callbackPort !== undefined || /^http:\/\/[^/]*:\d+(?:[/?]|$)/i.test(settings.redirectUri ?? '')
  const listening = isFixed ? listen(Number(port || 80)) : listen(DEFAULT_CALLBACK_PORT).catch(() => listen(0))
  const { url, close } = await listening
  return { url: redirectUriOf({ ...settings, callbackPort: Number(new URL(url).port || 80) }), close }
}

export async function openCallback(flow: Flow, browse: Browse, signal: AbortSignal): Promise<Callback> {
  const state = randomUUID()
  const visits = new EventEmitter()
  const listener: Listener = await listenForRedirect(flow.server.oauth ?? {}, ({ url = '' }, response) => {
    const visited = URL.canParse(url, listener.url) ? new URL(url, listener.url) : undefined
    const isOurs = visited?.pathname === new URL(listener.url).pathname && visited.searchParams.get('state') === state
    response.writeHead(isOurs ? 200 : 400, { 'Content-Type': 'text/plain; charset=utf-8', Connection: 'close' })
    if (!isOurs) response.end('This is not the sign-in that Wirescope is waiting for.')
    else response.end('Wirescope has the answer. You can close this tab.', () => visits.emit('visit', visited))
  })

  const authorize: Callback['authorize'] = async (step, target, metadata) => {
    if (!target || !isWebUrl(target.href)) throw new UserError('The address to sign in at is not http or https.')
    const ended = AbortSignal.any([signal, AbortSignal.timeout(BROWSER_WAIT_MS)])
    const back = once(visits, 'visit', { signal: ended }).catch(() => {
      if (signal.aborted) throw new UserError('It was cancelled.')
      throw new UserError(`The browser did not come back to ${listener.url} in 10 minutes.`)
    })
    const [[visited]] = await Promise.all([back, browse(target.href)])
    const query = (visited as URL).searchParams
    flow.report({ step, request: `GET ${target.href}`, response: masked(query.toString(), flow.session.masker) })
    return codeIn(query, metadata)
  }
  return { ...listener, state, authorize }
}

function codeIn(query: URLSearchParams, metadata: AuthorizationServerMetadata | undefined): Code {
  const authorizationCode = query.get('code')
  const iss = query.get('iss') ?? undefined
  if (authorizationCode) return { authorizationCode, iss }
  // An error is believed only of the issuer that we went to.
  const issParameterSupported = metadata?.authorization_response_iss_parameter_supported === true
  validateAuthorizationResponseIssuer({ iss, expectedIssuer: metadata?.issuer, issParameterSupported })
  const said = oauthWords(query.get('error'), query.get('error_description'))
  const message = said ? `The authorization server said ${said}` : 'The browser came back with no code.'
  throw new OAuthError(query.get('error') ?? '', message)
}

export async function idTokenFromBrowser(flow: Flow, { url, state, authorize }: Callback): Promise<string> {
  const { idpIssuer, idpClientId, idpClientSecret } = flow.server.oauth ?? {}
  if (!idpIssuer || !idpClientId) throw new UserError(NO_PROVIDER)
  const fetchFn = tracedFetch(flow, true)
  const metadata = await discoverAuthorizationServerMetadata(idpIssuer, { fetchFn })
  const common = { metadata, clientInformation: { client_id: idpClientId, client_secret: idpClientSecret } }
  const request = { ...common, redirectUrl: url, scope: 'openid', state }
  const { authorizationUrl, codeVerifier } = await startAuthorization(idpIssuer, request)
  const code = await authorize('Sign in at the identity provider', authorizationUrl, metadata)
  const exchange = { ...common, ...code, codeVerifier, redirectUri: url, fetchFn }
  const { id_token: idToken } = await exchangeAuthorization(idpIssuer, exchange)
  if (!idToken) throw new UserError('The identity provider gave no ID token.')
  return idToken
}
