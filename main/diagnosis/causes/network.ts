/** A server with an address that is not reached: the connection, the name, TLS, and a forward proxy. */
import { formatDuration } from '@shared/format'
import { headerIn } from '../../logs/http-exchange'
import { type Attempt, bare, remoteCause, urlOf } from '../attempt'
import { type Cause, clientOf } from '../cause'
import { lineWith } from '../logged-http'
import type { Signs } from '../signs'

const REFUSED = /refused the connection|ECONNREFUSED|Connection ?refused/i
const CUT = /socket hang up|ECONNRESET|EPIPE|other side closed/i
const UNTRUSTED =
  /is not trusted|self.signed|unable to (?:verify|get (?:local )?issuer)|certificate (?:has expired|verify failed)|invalid peer certificate|ERR_CERT_|altnames/i
const LOOPBACK = /^(?:localhost|127\.|\[?::1|0\.0\.0\.0)/

/** Whether the same origin had answered before this attempt. */
const hadAnswered = ({ hop, url }: Attempt, { hops }: Signs): boolean =>
  hops.some(({ status, http, url: earlier }) => status && http < hop.http && urlOf(earlier)?.origin === url?.origin)

/** The port, if ::1 was the only address that was tried. */
const portOnIpv6 = (error: string): string | undefined =>
  error.includes('127.0.0.1') ? undefined : /ECONNREFUSED \[?::1\]?:(\d+)/.exec(error)?.[1]

function withScheme(url: URL | undefined, scheme: 'http' | 'https'): string {
  return url ? bare(url).replace(/^https?/, scheme) : `${scheme}:// in its address`
}

function certificateFix(error: string, signs: Signs): string {
  if (/expired/i.test(error)) return 'Renew the certificate. If it is still in date, set this machine’s clock.'
  if (/altnames|not valid for|COMMON_NAME|hostname mismatch/i.test(error))
    return 'Connect by a name that the certificate lists, or have it issued for this name too.'
  if (error.includes('exception was made for'))
    return 'If you expect a new certificate, make the exception again with its fingerprint (--trust).'
  const chain = /first certificate|leaf/i.test(error) ? 'Have the server send its intermediate certificates too. ' : ''
  if (signs.host || signs.hops.length === 0)
    return `${chain}For a private CA, add it to the system’s roots, and name its file in NODE_EXTRA_CA_CERTS for a client on Node.`
  return `${chain}Give the file of its CA (--ca FILE), or make an exception for this one certificate (--trust FINGERPRINT).`
}

export const NETWORK_CAUSES: Cause[] = [
  remoteCause('forward-proxy-failed', ({ hop, status, error }) => {
    const proxy = hop.proxy ? `The proxy ${urlOf(hop.proxy)?.host}` : 'The proxy'
    if (status === 407)
      return {
        cause: `${proxy} wants credentials${headerIn(hop.requestHeaders, 'proxy-authorization') ? ' other than those given' : ''}, so the request never reached the server.`,
        fix: 'Put them in the proxy’s address, as USER:PASSWORD@ before its host, or list the server in NO_PROXY.',
      }
    if (!hop.proxy || !(REFUSED.test(error) || error.includes(`${urlOf(hop.proxy)?.hostname} was not found`)))
      return undefined
    return {
      cause: `${error} The request never reached the server.`,
      fix: 'Correct the proxy in the server’s settings or in HTTPS_PROXY and HTTP_PROXY, or connect directly (--proxy none).',
    }
  }),
  remoteCause('bridge-refuses-http', ({ log = '', url }) => {
    const line = lineWith(log, /Non-HTTPS URLs are only allowed/)
    if (!line) return undefined
    return {
      cause: `The bridge refuses ${url ? bare(url) : 'the address'}, since it is plain http and not on localhost.`,
      fix: 'Use https. On a network that you trust, add --allow-http to the bridge’s arguments.',
      evidence: [line],
    }
  }),
  remoteCause('localhost-is-ipv6', ({ error }, signs) => {
    const port = portOnIpv6(error)
    if (!port) return undefined
    return {
      cause: `${clientOf(signs)} took localhost for ::1, where nothing listens on port ${port}. The server may listen on 127.0.0.1 alone.`,
      fix: 'See that the server runs, and write 127.0.0.1 in place of localhost in its address.',
    }
  }),
  remoteCause('connection-refused', (attempt, signs) => {
    const { error, url } = attempt
    if (!REFUSED.test(error) || portOnIpv6(error)) return undefined
    const place = url?.host ?? /ECONNREFUSED ([\w.:[\]]{1,100})/.exec(error)?.[1] ?? attempt.place
    if (hadAnswered(attempt, signs))
      return {
        cause: `${place} refused the connection, having answered before, so the server has stopped.`,
        fix: 'Look at the end of the server’s log for why it ended, and start it again.',
      }
    const nearby =
      'Start the server, and compare this port with the one that it prints. Publish the port of a container. For a server that listens on ::1 alone, write localhost.'
    const distant = 'See that the server runs on this port, and that it listens on 0.0.0.0 and not on 127.0.0.1 alone.'
    return {
      cause: `${place} refused the connection, so nothing listens there.`,
      fix: LOOPBACK.test(place) ? nearby : distant,
    }
  }),
  remoteCause('host-not-found', ({ error, url }) => {
    if (!/The host \S+ was not found|ENOTFOUND|EAI_AGAIN|dns error|Name or service not known/.test(error))
      return undefined
    const name = /(?:The host|ENOTFOUND|EAI_AGAIN) ([\w.-]{1,253})/.exec(error)?.[1] ?? url?.hostname ?? 'of the server'
    const isOfContainer = /^[\w-]+$|\.docker\.internal$|\.svc\b/.test(name)
    return {
      cause: `The host ${name} was not found in DNS.`,
      fix: isOfContainer
        ? 'The name of a container or a service is known only inside its network. From outside, use localhost and the published port.'
        : 'Check its spelling. An internal name needs the VPN, or the proxy, of its network.',
    }
  }),
  remoteCause(
    'https-to-plain-port',
    ({ error, place, url }) =>
      /does not speak TLS|wrong.version.number|packet length too long|ERR_SSL_PROTOCOL_ERROR/i.test(error) && {
        cause: `${place} does not speak TLS, and its address begins with https://.`,
        fix: `Use ${withScheme(url, 'http')}, or the port on which the server has TLS.`,
      },
  ),
  remoteCause(
    'http-to-tls-port',
    ({ status, body, place, url }) =>
      status === 400 &&
      /plain HTTP request was sent to HTTPS|HTTP request to an HTTPS server|plain HTTP to an SSL|requires TLS/i.test(
        body,
      ) && {
        cause: `${place} speaks TLS, and its address begins with http://.`,
        fix: `Use ${withScheme(url, 'https')}.`,
      },
  ),
  remoteCause(
    'client-certificate-wanted',
    ({ error, body, place }) =>
      /wants a client certificate|alert (?:certificate required|bad certificate|unknown ca)|No required SSL certificate|The SSL certificate error/i.test(
        error + body,
      ) && {
        cause: `${place} wants a client certificate that it trusts.`,
        fix: 'Give one that its CA has signed, in the server’s TLS settings (--cert FILE, --key FILE).',
      },
  ),
  remoteCause('certificate-not-trusted', ({ error, place, log }, signs) => {
    if (!UNTRUSTED.test(error)) return undefined
    const [reason = '', fingerprint] = error.split(/ (?=Its SHA-256)|(?= Give its CA file)/)
    const fix = certificateFix(error, signs)
    if (log === undefined) return { cause: reason, fix, evidence: [fingerprint], hidesHops: true }
    return { cause: `${clientOf(signs)} does not trust the certificate of ${place}.`, fix }
  }),
  remoteCause('closed-without-response', (attempt, signs, { kind }) => {
    const { error, status, place, url, subject } = attempt
    const isNotHttp = /Parse Error: Expected HTTP/.test(error)
    if (status !== 0 || !(CUT.test(error) || isNotHttp)) return undefined
    if (kind !== 'start' || hadAnswered(attempt, signs))
      return {
        cause: `${place} cut the connection during ${subject}, having answered before.`,
        fix: 'Look at the end of the server’s log: it has most likely crashed or been stopped. If it still runs, look at any proxy before it.',
      }
    const what = isNotHttp ? 'answered with something that is not HTTP' : 'closed the connection without a response'
    const inContainer =
      'In a container, have the server listen on 0.0.0.0, since a published port does not reach 127.0.0.1.'
    if (url?.protocol === 'https:')
      return {
        cause: `${place} ${what}.`,
        fix: `See that this port is the server’s, and that no firewall is in the way. ${inContainer}`,
      }
    return {
      cause: `${place} ${what}, as a port does that wants TLS, or that leads to no server.`,
      fix: `Try ${withScheme(url, 'https')}. ${inContainer}`,
      isGuess: true,
    }
  }),
  remoteCause('host-unreachable', ({ error, place, log }, signs, { kind, request }) => {
    const toCheck = 'the address, the VPN and any firewall. A network that allows only its proxy needs HTTPS_PROXY.'
    if (/ETIMEDOUT|EHOSTUNREACH|ENETUNREACH|Connect Timeout/i.test(error))
      return {
        cause: `No connection to ${place} could be made: the network does not lead there.`,
        fix: `Check ${toCheck}`,
      }
    const isSilent = log === undefined && signs.hops.every(({ status }) => status === undefined)
    if (kind !== 'start' || request?.ending !== 'timeout' || !isSilent) return undefined
    return {
      cause: `${place} sent no response at all in ${formatDuration(request.endedAt - request.sentAt)}. A firewall drops the request, or the server hangs on it.`,
      fix: `If the server’s log shows the request, see that its handler ends the response, and does not wait for a body that was already read. If not, check ${toCheck}`,
      isGuess: true,
    }
  }),
  remoteCause(
    'not-reached',
    ({ error, place, url, log }, signs) =>
      log !== undefined &&
      /fetch failed|error sending request|All connection attempts failed|Unable to connect/i.test(error) && {
        cause: `${clientOf(signs)} could not reach ${place}, and its log does not say why. Most often the server is not running, or its certificate is not trusted.`,
        fix: `Run wirescope check --url ${url ? bare(url) : 'ADDRESS'} on the same machine, which names the reason.`,
        isGuess: true,
      },
  ),
]
