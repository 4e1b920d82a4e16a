/** Whether hosts can sign in with what the server and its authorization server answer. */
import type { SessionEvent } from '@shared/frame'
import { elements, type JsonText, member, stringAt } from '@shared/json/text'
import { tryParseJson } from '@shared/json/value'
import { NEWEST_LEGACY_REVISION } from '@shared/revisions'
import { MASK } from '@shared/secrets'
import type { Check, Hit } from '../check'
import { hostsOn, OFFICIAL_CLIENTS } from '../official-clients'
import type { SessionState } from '../session-state'
import { misfitOf, type Shape } from '../shapes/shape'
import { oauthMetadata, openIdMetadata, registration, resourceMetadata, tokens } from '../shapes/sign-in'

const CANNOT_SIGN_IN = 'cannot sign in'
const SERVER_METADATA = /\/\.well-known\/(?:oauth-authorization-server|openid-configuration)/
/** The 2.x client sends secrets without TLS only to these hosts. */
const OWN_MACHINE = /^(?:(?:.*\.)?localhost|127\.0\.0\.1|\[::1\])$/

interface Answer {
  /** What it is, in words. */
  what: string
  shape: Shape
  url: URL
  json: JsonText
}

function kindOfAnswer(method: string, { pathname }: URL, body: string): Pick<Answer, 'what' | 'shape'> | undefined {
  if (method === 'GET') {
    if (!SERVER_METADATA.test(pathname)) return { what: 'the resource’s metadata', shape: resourceMetadata }
    const shape = pathname.includes('openid-configuration') ? openIdMetadata : oauthMetadata
    return { what: 'the authorization server’s metadata', shape }
  }
  if (body[0] === '{') return { what: 'the answer to the registration', shape: registration }
  const grant = new URLSearchParams(body).get('grant_type')
  return grant && !grant.endsWith('token-exchange') ? { what: 'the token’s answer', shape: tokens } : undefined
}

/** A successful step of a sign-in. A company's identity provider is not the server's, and is not judged. */
function answerIn(event: SessionEvent): Answer | undefined {
  if (event.event !== 'oauth' || event.step.includes('identity provider')) return undefined
  const { request = '', status = 0, response } = event
  const [line = '', body = ''] = request.split('\n')
  const [method = '', address = ''] = line.split(' ')
  if (status < 200 || status >= 300 || response === undefined || !URL.canParse(address)) return undefined
  const url = new URL(address)
  const kind = kindOfAnswer(method, url, body)
  return kind && { ...kind, url, json: response.trim() }
}

const isServerMetadata = ({ shape }: Answer): boolean => shape === oauthMetadata || shape === openIdMetadata

/** The strings of a list, or undefined if it is not a list. */
function listed(json: JsonText, key: string): Array<string | undefined> | undefined {
  const value = member(json, key)
  return value?.[0] === '[' ? elements(value).map((item) => stringAt(item)) : undefined
}

/** Whether it offers the sign-in in a browser, as it does when it lists no grants. */
const hasBrowserGrant = (json: JsonText): boolean =>
  listed(json, 'grant_types_supported')?.includes('authorization_code') ?? true

function shapeHit({ what, shape, json }: Answer): Hit {
  const isJson = tryParseJson(json) !== undefined
  // A long answer is cut short in the session, and some servers send an OAuth error with the status 200.
  if ((!isJson && json[0] === '{') || (shape === tokens && member(json, 'error') && !member(json, 'access_token')))
    return undefined
  const misfit = misfitOf(shape, isJson ? json : JSON.stringify(json), NEWEST_LEGACY_REVISION, OFFICIAL_CLIENTS)
  if (!misfit) return undefined
  const { problem, refusedBy } = misfit
  const seen = problem[0] === '.' ? `In ${what}, ${problem.slice(1)}.` : `What came as ${what} is not a JSON object.`
  if (shape !== resourceMetadata) return { subject: what, message: seen + hostsOn(refusedBy, CANNOT_SIGN_IN) }
  const effect = 'pass over all of it, and look for the authorization server at the server’s own origin'
  return { subject: what, severity: 'warning', message: seen + hostsOn(refusedBy, effect) }
}

const withSlash = (path: string): string => (path.endsWith('/') ? path : `${path}/`)

function resourceProblem({ json }: Answer, address = ''): string | undefined {
  const named = stringAt(json, 'resource') ?? ''
  if (!URL.canParse(named) || !URL.canParse(address) || (named + address).includes(MASK)) return undefined
  const own = new URL(address)
  const { origin, pathname } = new URL(named)
  // The clients take a path above the server's, but not its own path with a slash more.
  const isAbove = pathname.length <= own.pathname.length && withSlash(own.pathname).startsWith(withSlash(pathname))
  if (origin === own.origin && isAbove) return undefined
  const seen = `The resource’s metadata names ${named}, and the server is at ${own.origin}${own.pathname}.`
  return seen + hostsOn(OFFICIAL_CLIENTS, CANNOT_SIGN_IN)
}

/** The authorization server that the resource's metadata named last, spelt as it was there. */
const namedServers = new WeakMap<SessionState, string | undefined>()

function serverProblem({ json, url }: Answer, named = ''): string | undefined {
  const issuer = stringAt(json, 'issuer')
  const asked = withSlash(url.origin + url.pathname.replace(SERVER_METADATA, ''))
  const address = URL.canParse(named) && withSlash(new URL(named).href) === asked ? named : asked
  // The two are compared as text, and only the address may have a slash more.
  if (issuer !== undefined && ![issuer, `${issuer}/`].includes(address) && !issuer.includes(MASK)) {
    const seen = `The authorization server "${address.slice(0, 120)}" gives its issuer as "${issuer.slice(0, 120)}".`
    return seen + hostsOn(['client'], CANNOT_SIGN_IN)
  }
  const endpoint = stringAt(json, 'token_endpoint') ?? ''
  const token = URL.canParse(endpoint) ? new URL(endpoint) : undefined
  if (token && token.protocol !== 'https:' && !OWN_MACHINE.test(token.hostname))
    return `The token_endpoint ${endpoint.slice(0, 120)} has no TLS.${hostsOn(['client'], CANNOT_SIGN_IN)}`
  if (hasBrowserGrant(json) && listed(json, 'response_types_supported')?.includes('code') === false)
    return `The authorization server’s response_types_supported lacks "code".${hostsOn(OFFICIAL_CLIENTS, CANNOT_SIGN_IN)}`
  return undefined
}

export const SIGN_IN_CHECKS: Check[] = [
  {
    name: 'sign-in-shape',
    severity: 'error',
    section: 'authorization',
    consequence: 'The official clients refuse the whole answer for one member, and the user sees a failed sign-in.',
    fix: 'Give the answer each member that its RFC requires, in the right type, and leave unused ones out rather than null.',
    event: (event) => {
      const answer = answerIn(event)
      return answer && shapeHit(answer)
    },
  },
  {
    name: 'sign-in-refused',
    severity: 'error',
    section: 'authorization',
    consequence: 'The official clients stop the sign-in, and most hosts have no setting that gets past this.',
    fix: 'Publish the addresses that hosts really use: the server’s own as the resource, the authorization server’s own as the issuer, and a token_endpoint with HTTPS. List "code" as a response type.',
    event: (event, state) => {
      const answer = answerIn(event)
      if (!answer) return undefined
      if (answer.shape === resourceMetadata) namedServers.set(state, listed(answer.json, 'authorization_servers')?.[0])
      const message =
        answer.shape === resourceMetadata
          ? resourceProblem(answer, state.header.server.url)
          : isServerMetadata(answer) && serverProblem(answer, namedServers.get(state))
      return message && { subject: answer.what, message }
    },
  },
  {
    name: 'pkce-missing',
    severity: 'warning',
    mayBeError: true,
    section: 'authorization',
    consequence:
      'From 2025-11-25, a host must refuse to sign in where the metadata does not show that PKCE is supported.',
    fix: 'Support PKCE, and put "code_challenge_methods_supported":["S256"] in the authorization server’s metadata.',
    event: (event) => {
      const answer = answerIn(event)
      if (!answer || !isServerMetadata(answer) || !hasBrowserGrant(answer.json)) return undefined
      const methods = listed(answer.json, 'code_challenge_methods_supported')
      if (methods?.includes('S256') || tryParseJson(answer.json) === undefined) return undefined
      if (methods === undefined)
        return 'The authorization server’s metadata lists no code_challenge_methods_supported, so it does not offer PKCE. The official TypeScript clients go on, and hosts that follow the specification cannot sign in.'
      const seen = 'The authorization server does not offer PKCE with S256.'
      return { severity: 'error', message: seen + hostsOn(OFFICIAL_CLIENTS, CANNOT_SIGN_IN) }
    },
  },
  {
    name: 'no-registration',
    severity: 'warning',
    section: 'authorization',
    consequence: 'Each user has to register a client by hand, and some hosts have no field for its id.',
    fix: 'Support client ID metadata documents, or offer a registration_endpoint.',
    event: (event) => {
      const answer = answerIn(event)
      if (!answer || !isServerMetadata(answer) || !hasBrowserGrant(answer.json)) return undefined
      const { json } = answer
      if (member(json, 'registration_endpoint') || member(json, 'client_id_metadata_document_supported') === 'true')
        return undefined
      const seen = 'The authorization server has no way for a host to register.'
      return tryParseJson(json) !== undefined && seen + hostsOn(OFFICIAL_CLIENTS, 'cannot sign in without a client id')
    },
  },
]
