/** The `fetch` that the SDK signs in with: through the server's own proxy and trust, and with each request reported. */
import type { FetchLike } from '@modelcontextprotocol/client'
import { truncate } from '@shared/content'
import { messageOf } from '@shared/errors'
import { member, members, withMembers } from '@shared/json/text'
import { isJsonObject, tryParseJson } from '@shared/json/value'
import { GRANT_STEPS, NONCE_STEP, type OAuthStep, REGISTER_STEP } from '@shared/oauth'
import { MASK } from '@shared/secrets'
import type { RemoteServer } from '@shared/server'
import { claimsOf } from '../../util/jwt'
import type { Masker } from '../../secrets/mask'
import type { SessionWriter } from '../../session/writer'
import { fetchOnce } from '../../transport/fetch-once'
import { headerList } from '../../transport/network'
import type { Grants } from './grants'

const MAX_ANSWER_MIB = 1
const SHOWN_LENGTH = 20_000
const WAIT_MS = 30_000
const SECRET = String.raw`(?:\w{1,40}_)?token|client_secret|code(?:_verifier)?|(?:client_)?assertion`
const SECRET_VALUE = new RegExp(String.raw`("(?:${SECRET})"\s*:\s*"|(?:^|[?&])(?:${SECRET})=)((?:[^"&\\]|\\.)+)`, 'g')

function stepOf(url: URL, method: string, body: string, isProvider: boolean): string {
  if (method === 'GET' && isProvider) return 'Read the identity provider’s metadata'
  if (method === 'GET' && /oauth-authorization-server|openid-configuration/.test(url.pathname))
    return 'Read the authorization server’s metadata'
  if (method === 'GET') return 'Read the resource’s metadata'
  if (body[0] === '{') return REGISTER_STEP
  return GRANT_STEPS[new URLSearchParams(body).get('grant_type') ?? ''] ?? 'Revoke the token'
}

/** Masks the secrets of a query, a form or JSON, and has the session's masker remember them. */
export function masked(text: string, masker: Masker): string {
  const plain = text.replace(SECRET_VALUE, (_whole, name: string, secret: string) => {
    masker.learn([secret])
    return name + MASK
  })
  return truncate(masker.known(plain), SHOWN_LENGTH)
}

/** One refresh, sign-in or sign-out. */
export interface Flow {
  server: RemoteServer
  /** The flow changes these in place. */
  grants: Grants
  /** The `WWW-Authenticate` that led to this. */
  challenge?: string
  session: Pick<SessionWriter, 'event' | 'masker'>
  report(step: OAuthStep): void
}

/** The SDK refuses a whole answer for one member that is null or empty. Such a member is taken for absent. */
function withoutEmptyValues(answer: string, asked: string, onEmpty: (names: string[]) => void): string {
  if (!isJsonObject(tryParseJson(answer))) return answer
  const empty = members(answer)
    .filter(([, value]) => value === 'null' || value === '""')
    .map(([name]) => name)
  if (empty.length === 0) return answer
  onEmpty(empty)
  // These two are required, and can only mean one thing.
  const implied = new Map([
    ['token_type', '"Bearer"'],
    ['redirect_uris', member(asked, 'redirect_uris')],
  ])
  return withMembers(answer, Object.fromEntries(empty.map((name) => [name, implied.get(name)])))
}

/** What was signed is of use in finding a fault, and without its signature it is no credential. */
function signedClaimsIn(body: string, headers: Headers): string[] {
  const form = new URLSearchParams(body)
  const signed = {
    DPoP: headers.get('dpop'),
    client_assertion: form.get('client_assertion'),
    assertion: form.get('assertion'),
  }
  return Object.entries(signed)
    .filter(([, jwt]) => isJsonObject(tryParseJson(claimsOf(jwt ?? ''))))
    .map(([name, jwt]) => `${name} claims: ${claimsOf(jwt ?? '')}`)
}

/** `isProvider` is set for the requests to a company's identity provider. */
export function tracedFetch({ server, session, report }: Flow, isProvider = false): FetchLike {
  const { masker } = session
  return async (address, { method = 'GET', headers, body: given } = {}) => {
    const url = new URL(address)
    const body = given?.toString() ?? ''
    const lines = [`${method} ${url.href}`, masked(body, masker), ...signedClaimsIn(body, new Headers(headers))]
    const sent = { step: stepOf(url, method, body, isProvider), request: lines.join('\n').trim() }
    const request = { method, headers: Object.fromEntries(new Headers(headers)), body: body || undefined, server }
    try {
      const { status, rawHeaders, body: bytes } = await fetchOnce(url.href, request, WAIT_MS, MAX_ANSWER_MIB)
      const text = new TextDecoder().decode(bytes)
      const step = status === 400 && text.includes('use_dpop_nonce') ? NONCE_STEP : sent.step
      report({ ...sent, step, status, response: masked(text, masker) })
      const tidy = withoutEmptyValues(text, body, (names) => {
        const message = `The answer of ${url.origin}${url.pathname} has null or "" for ${names.join(', ')}.`
        session.event({ event: 'note', message, quirk: 'empty-oauth-value' })
      })
      return new Response(tidy || null, { status, headers: headerList(rawHeaders) })
    } catch (error) {
      report({ ...sent, error: messageOf(error) })
      // The SDK takes a TypeError for a network failure, and any other for a reason to guess further.
      throw new TypeError(messageOf(error), { cause: error })
    }
  }
}
