/** An address that sends the client elsewhere. */
import { headerIn } from '../../logs/http-exchange'
import { bare, isPage, remoteCause, urlOf } from '../attempt'
import type { Cause } from '../cause'
import type { HttpHop } from '../signs'

const LOGIN = /log-?[io]n|sign-?_? ?in|\bsso\b|\bsaml|authorize|oauth2?\/|cloudflareaccess|type="?password/i
export const TRUST_PROXY =
  'have the proxy send Host and X-Forwarded-Proto, and the server trust them (for uvicorn, --forwarded-allow-ips)'

const targetOf = ({ headers, url }: HttpHop): URL | undefined => urlOf(headerIn(headers, 'location'), url)

export const REDIRECT_CAUSES: Cause[] = [
  remoteCause('login-wall', (attempt) => {
    const { status, hop, place, body } = attempt
    const target = status >= 300 && status < 400 ? targetOf(hop) : undefined
    const isSent = target !== undefined && LOGIN.test(bare(target))
    const isShown =
      status === 200 && isPage(attempt) && LOGIN.test(`${attempt.words} ${/type="?password/.exec(body)?.[0]}`)
    if (!isSent && !isShown) return undefined
    return {
      cause: `${place} ${isSent ? `redirects to a login page, ${bare(target)}` : 'answers with a login page'}, which only a browser can use.`,
      fix: 'Exempt the MCP path from that login, or send the gateway’s service token in a header. A server that wants a sign-in must answer 401 with a WWW-Authenticate header.',
    }
  }),
  remoteCause(
    'redirect-loop',
    ({ error, redirects, place }) =>
      /more than \d+ redirects/.test(error) && {
        cause: `${place} redirects in a circle: ${[...new Set(redirects.map(({ url }) => url))].join(' → ')} and back.`,
        fix: `Let only one of the proxy and the server add or remove the slash. If the circle is about https, ${TRUST_PROXY}.`,
        hidesHops: true,
      },
  ),
  remoteCause('redirect-changes-origin', ({ hop, redirects, status, error }) => {
    const redirect = [...redirects, hop].find(
      (one) => targetOf(one) && targetOf(one)?.origin !== urlOf(one.url)?.origin,
    )
    const from = urlOf(redirect?.url)
    const to = redirect && targetOf(redirect)
    if (!from || !to || (status > 0 && status < 300 && !error)) return undefined
    const isAboutSlash =
      from.pathname !== to.pathname && from.pathname.replace(/\/$/, '') === to.pathname.replace(/\/$/, '')
    const isDowngrade = from.protocol === 'https:' && to.protocol === 'http:'
    if (isAboutSlash || isDowngrade)
      return {
        cause: `${bare(from)} redirects to ${bare(to)}, which has another ${from.protocol === to.protocol ? 'host or port' : 'scheme'}: the server does not know the address of its proxy.`,
        fix: `Use ${from.origin}${to.pathname}, which needs no redirect. To mend the redirect, ${TRUST_PROXY}.`,
      }
    const isUnsigned = status === 401 && redirects[0] && headerIn(redirects[0].requestHeaders, 'authorization')
    if (!isUnsigned) return undefined
    return {
      cause: `${bare(from)} redirects to ${bare(to)}, and credentials do not follow a redirect to another origin.`,
      fix: `If that is the same server, use ${bare(to)} as its address.`,
    }
  }),
  remoteCause('redirect-not-followed', ({ hop, status, url }) => {
    if (status < 300 || status >= 400) return undefined
    const target = targetOf(hop)
    const moved = `${url ? bare(url) : 'The address'} has moved${target ? ` to ${bare(target)}` : ''}`
    const why =
      status <= 303
        ? `a client that follows HTTP ${status} turns its POST into a GET`
        : 'the client does not follow the redirect'
    return {
      cause: `${moved}, and ${why}.`,
      fix: target
        ? `Use ${bare(target)} as the address, or have the server redirect with 307 or 308.`
        : 'Use the address that the redirect names. Most often it differs by a slash at the end, or by https.',
    }
  }),
]
