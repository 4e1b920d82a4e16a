/** How the server uses HTTP. */
import type { HeaderList } from '@shared/frame'
import { headerIn } from '../../logs/http-exchange'
import { isLoopback } from '../../transport/network'
import type { Check } from '../check'
import { hostsOn, OFFICIAL_CLIENTS } from '../official-clients'
import { isEventStream, type SessionState } from '../session-state'

function remoteUrl({ header: { server } }: SessionState): URL | undefined {
  const url = URL.canParse(server.url ?? '') ? new URL(server.url ?? '') : undefined
  return url && !isLoopback(url) ? url : undefined
}

/** A header as `fetch` gives it to the official clients, with its repeats joined. */
function joinedHeader(headers: HeaderList, wanted: string): string | undefined {
  const values = headers.filter(([name]) => name.toLowerCase() === wanted).map(([, value]) => value)
  return values.length > 0 ? values.join(', ') : undefined
}

/** The official clients follow a redirect only within the origin, or from HTTP to HTTPS on the usual ports. */
const isWithinOrigin = (from: URL, to: URL): boolean =>
  from.origin === to.origin ||
  (from.protocol === 'http:' && to.protocol === 'https:' && from.hostname === to.hostname && !from.port && !to.port)

export const HTTP_CHECKS: Check[] = [
  {
    name: 'http-status',
    severity: 'error',
    section: 'http',
    consequence: 'Hosts take another status for a failure, or wait for a body that never comes.',
    fix: 'Answer a request with 200 and a body, and a notification or a response with 202 and none.',
    event: (event, { posts, calls: { isLegacySse } }) => {
      if (event.event !== 'http-response' || event.status >= 300 || isLegacySse) return undefined
      const post = posts.get(event.http)
      if (!post) return undefined
      const isRight = post.isRequest ? event.status !== 202 && event.status !== 204 : event.status === 202
      const what = post.isRequest ? 'A request' : 'A notification or a response'
      return !isRight && { subject: what, row: post.row, message: `${what} was answered with HTTP ${event.status}.` }
    },
  },
  {
    name: 'http-headers',
    severity: 'error',
    section: 'http',
    consequence: 'Hosts refuse the response, or cannot send the session id back.',
    fix: 'Send Content-Type application/json or text/event-stream, and a session id of visible ASCII alone.',
    event: (event, { posts, calls: { isLegacySse } }) => {
      if (event.event !== 'http-response' || event.status !== 200 || isLegacySse) return undefined
      const { row, isRequest } = posts.get(event.http) ?? {}
      const type = joinedHeader(event.headers, 'content-type') ?? 'absent'
      const session = joinedHeader(event.headers, 'mcp-session-id')
      if (session !== undefined && !/^[!-~]+$/.test(session))
        return {
          row,
          subject: 'session',
          message: 'The session id holds a character that is not visible ASCII, or is sent twice.',
        }
      const isOneType = /^(?:application\/json|text\/event-stream)\s*(?:;|$)/i.test(type) && !/^[^"]*,/.test(type)
      if (!isRequest || isOneType) return undefined
      return { row, message: `An answer's Content-Type is ${type}.${hostsOn(OFFICIAL_CLIENTS, 'fail the request')}` }
    },
  },
  {
    name: 'redirect-refused',
    severity: 'error',
    section: 'http',
    consequence: 'The host does not connect, and reports the redirect as an HTTP error.',
    fix: 'Give hosts the final address. Behind a proxy, have the server build its redirects from the public scheme and host.',
    event: (event, { urls, posts }) => {
      if (event.event !== 'http-response' || ![301, 302, 303, 307, 308].includes(event.status)) return undefined
      const address = urls.get(event.http) ?? ''
      const location = headerIn(event.headers, 'location')
      const post = posts.get(event.http)
      if (!post || location === undefined || !URL.canParse(address) || !URL.canParse(location, address))
        return undefined
      const from = new URL(address)
      const to = new URL(location, from)
      if (event.status >= 307 && isWithinOrigin(from, to)) return undefined
      const why = event.status >= 307 ? 'another origin' : `with HTTP ${event.status}, which turns it into a GET`
      const seen = `A POST to ${from.origin}${from.pathname} was redirected to ${to.origin}${to.pathname}, ${why}.`
      return { row: post.row, message: seen + hostsOn(OFFICIAL_CLIENTS, 'do not follow it') }
    },
  },
  {
    name: 'get-without-stream',
    severity: 'error',
    section: 'listening',
    consequence: 'Hosts take it for a stream that broke, and report an error or open it again and again.',
    fix: 'Answer a GET on the MCP endpoint with an event stream, or with 405. Put a health check on another path.',
    event: (event, { gets, revision, isModern }) => {
      if (event.event !== 'http-response' || revision === undefined || isModern) return undefined
      const get = gets.get(event.http)
      if (!get) return undefined
      const { row, hasSession } = get
      const { status, headers } = event
      const type = headerIn(headers, 'content-type') ?? 'no Content-Type'
      const seen = `The GET for the server's stream was answered with HTTP ${status}`
      if (status < 300 && !isEventStream(headers)) return { row, message: `${seen} and ${type}.` }
      // With a session id, 404 rightly says that the session has ended.
      if (status !== 404 || hasSession) return undefined
      return { row, subject: '404', severity: 'warning', message: `${seen}, where 405 says that there is none.` }
    },
  },
  {
    name: 'plain-http',
    severity: 'warning',
    section: 'httpSecurity',
    consequence: 'Anyone on the network between can read and change the calls, and take the token.',
    fix: 'Serve it over HTTPS, or bind it to 127.0.0.1.',
    answer: ({ request }, state) =>
      /^(?:initialize|server\/discover)$/.test(request.method) &&
      remoteUrl(state)?.protocol === 'http:' &&
      `The server is at ${remoteUrl(state)?.origin}, with no TLS.`,
  },
  {
    name: 'no-authentication',
    severity: 'warning',
    section: 'httpSecurity',
    consequence: 'Anyone who can reach the address can use its tools.',
    fix: 'Require a token, or mute this check if the server is meant to be public.',
    answer: ({ request, isSuccess }, state) =>
      request.method.startsWith('tools/') &&
      isSuccess &&
      !state.hasSentCredentials &&
      // Browsers and recorders leave credentials out of what they save.
      state.header.kind !== 'imported' &&
      remoteUrl(state) &&
      `${remoteUrl(state)?.host} answered ${request.method} with no credentials.`,
  },
]
