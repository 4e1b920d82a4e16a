/** What stands before a server, or guards it: checks of Host and Origin, firewalls, reverse proxies and limits. */
import { formatDuration } from '@shared/format'
import { headerIn } from '../../logs/http-exchange'
import { type Attempt, headerOf, isRpcRefusal, proxyOf, remoteCause } from '../attempt'
import { type Cause, clientOf } from '../cause'

const HOST_REFUSED =
  /(?:invalid|untrusted|disallowed|forbidden|bad|unknown)[ _](?:http_)?host|\bhost(?: header)?\b.{0,80}(?:not (?:allowed|permitted)|is invalid)|DNS.rebinding|only allowed at localhost/i
const ORIGIN_REFUSED =
  /(?:invalid|untrusted|disallowed|forbidden|missing)[ _]origin|\borigin\b.{0,80}(?:not (?:allowed|permitted)|required)|not allowed by CORS/i
const FIREWALL =
  /Just a moment|Attention Required|challenge-platform|error code: 10\d\d|Request blocked|Security Checkpoint|Incapsula|Web Application Firewall|captcha/i
const NO_BUFFERING =
  'Turn buffering and compression off for this path (in nginx, proxy_buffering off and gzip off), or have the server send X-Accel-Buffering: no.'
/** No proxy gives up on a stream sooner. */
const SHORTEST_IDLE_MS = 1000
const LONGER_WAIT = 'Raise the proxy’s read timeout (in nginx, proxy_read_timeout)'

const waitOf = ({ hop }: Attempt, until: number | undefined): string =>
  until === undefined ? '' : ` after ${formatDuration(until - hop.sentAt)}`

const named = (attempt: Attempt): string => (proxyOf(attempt) ? `The proxy (${proxyOf(attempt)})` : 'A proxy')

/** A date in Retry-After is held against the response's own, since a session may be read long after. */
function askedWait(attempt: Attempt): string | undefined {
  const asked = headerOf(attempt, 'retry-after') ?? ''
  const ms = /^\d+$/.test(asked)
    ? Number(asked) * 1000
    : Date.parse(asked) - Date.parse(headerOf(attempt, 'date') ?? '')
  return Number.isNaN(ms) ? undefined : formatDuration(Math.max(0, ms))
}

export const PROXY_CAUSES: Cause[] = [
  remoteCause('host-refused', (attempt) => {
    const { status, words, hop, url } = attempt
    if (status !== 421 && !([400, 403].includes(status) && HOST_REFUSED.test(words))) return undefined
    const sent = headerIn(hop.requestHeaders, 'host') ?? url?.host
    const seen = /Invalid Host(?: header)?: ([\w.:[\]-]{1,260})/i.exec(words)?.[1]
    const isRewritten = seen !== undefined && sent !== undefined && !sent.startsWith(seen)
    const host = isRewritten ? seen : (sent ?? seen)
    const why = 'Its protection against DNS rebinding allows only the names on its list.'
    const list =
      'the server’s allowed hosts (allowedHosts in TypeScript, allowed_hosts of TransportSecuritySettings in Python)'
    if (!seen && proxyOf(attempt))
      return {
        cause: `The server refuses the Host header that the proxy (${proxyOf(attempt)}) sends it for ${sent ?? 'this address'}. ${why}`,
        fix: `Add that name, which is the public one or the upstream’s, to ${list}.`,
      }
    const replaced = isRewritten ? `, which a proxy has put in place of ${sent}` : ''
    return {
      cause: `The server refuses the Host header${host ? ` ${host}` : ''}${replaced}. ${why}`,
      fix: `Add ${host ?? 'the name in its address'} to ${list}.${seen ? '' : ' Behind a proxy, add the name that the proxy sends.'}`,
    }
  }),
  remoteCause('origin-refused', ({ status, words, hop, log }) => {
    if (status < 400 || !ORIGIN_REFUSED.test(words)) return undefined
    const origin = headerIn(hop.requestHeaders, 'origin') ?? /https?:\/\/[\w.:[\]-]{1,260}/.exec(words)?.[0]
    if (!origin && log === undefined)
      return {
        cause: 'The server refuses a request that has no Origin header, and only browsers send one.',
        fix: 'Have the server check Origin only where it is present, and see that no proxy adds one.',
      }
    return {
      cause: `The server refuses the Origin header${origin ? ` ${origin}` : ''}, which is not on its list.`,
      fix: `Add ${origin ?? 'the client’s origin'} to the server’s allowed origins (allowedOrigins in TypeScript, allowed_origins in Python).`,
    }
  }),
  remoteCause('firewall-challenge', (attempt) => {
    const { status, body, place } = attempt
    const isMarked =
      headerOf(attempt, 'cf-mitigated') ??
      headerOf(attempt, 'x-amzn-waf-action') ??
      headerOf(attempt, 'x-vercel-mitigated')
    const isShown = [403, 429, 503].includes(status) && !body.startsWith('{') && FIREWALL.test(body)
    if (!isMarked && !isShown) return undefined
    return {
      cause: `A firewall before ${place} takes the client for a bot, so the request never reached the server.`,
      fix: 'Exempt the MCP path and /.well-known/ from the firewall’s bot rules. No MCP client can pass a challenge for browsers.',
    }
  }),
  remoteCause('rate-limited', (attempt) => {
    if (attempt.status !== 429) return undefined
    const wait = askedWait(attempt)
    return {
      cause: `The server is limiting requests${wait ? `, and asks for a wait of ${wait}` : ''}.`,
      fix: 'Wait, and try again. Many servers allow more to a client that has signed in, or that sends a key.',
    }
  }),
  remoteCause('request-too-large', ({ status, subject, hop }) => {
    const length = headerIn(hop.requestHeaders, 'content-length')
    return (
      status === 413 && {
        cause: `The body of ${subject}${length ? `, ${length} bytes,` : ''} is over the limit of the server or of its proxy.`,
        fix: 'Raise the limit (client_max_body_size in nginx, limit of express.json), or send a link in place of the content.',
      }
    )
  }),
  remoteCause(
    'proxy-timeout',
    (attempt) =>
      [504, 524].includes(attempt.status) && {
        cause: `${named(attempt)} stopped waiting for the server’s answer to ${attempt.subject}${waitOf(attempt, attempt.hop.respondedAt)}.`,
        fix: `${LONGER_WAIT}, or have the server answer on an event stream and report progress. If nothing ever answers, see that the proxy can reach the server.`,
      },
  ),
  remoteCause('server-down-behind-proxy', (attempt) => {
    const { status, place, words } = attempt
    const isOffline = /ERR_NGROK_(?:3200|8012)/.test(`${headerOf(attempt, 'ngrok-error-code')} ${attempt.body}`)
    if (!isOffline && ![502, 503, 520, 521, 522, 523, 530].includes(status)) return undefined
    if (isRpcRefusal(attempt) || /session/i.test(words)) return undefined
    const wait = askedWait(attempt)
    return {
      cause:
        status === 503 && !proxyOf(attempt)
          ? `${place} is out of service: the server is starting or overloaded, or a proxy has no server to pass requests to.`
          : `${named(attempt)} at ${place} gets no answer from the server behind it.`,
      fix: 'See that the server runs, on the host and port that the proxy passes requests to. In a container it must listen on 0.0.0.0.',
      evidence: [wait && `It asks for a wait of ${wait}.`],
    }
  }),
  remoteCause('stream-cut', (attempt, signs, { kind, symptom, request }) => {
    const { hop, status, error, subject, log } = attempt
    if (log !== undefined)
      return (
        /stream disconnected|TypeError: terminated|Body Timeout/i.test(error) && {
          cause: `The event stream to ${clientOf(signs)} was cut. A proxy or the client ends a stream that is idle, or the server has restarted.`,
          fix: `Have the server send a comment on the stream every 15 to 30 seconds. ${LONGER_WAIT}.`,
          isGuess: true,
        }
      )
    const hasEnded =
      (kind === 'crash' && hop.method === 'GET') ||
      (request?.ending === 'undelivered' && symptom.includes('ended without an answer'))
    const isStream = headerOf(attempt, 'content-type')?.startsWith('text/event-stream')
    const isBroken = /broke off: (?:aborted|read ECONNRESET|socket)/.test(error)
    if (status !== 200 || !(isBroken || (hasEnded && isStream && !error))) return undefined
    const what = hop.method === 'GET' ? 'The event stream' : `The response to ${subject}`
    const ended = `${what} ${isBroken ? 'was cut' : 'ended'}${waitOf(attempt, hop.endedAt)}${hop.method === 'GET' ? '' : ', before its answer'}.`
    if (proxyOf(attempt) && (hop.endedAt ?? 0) - hop.sentAt >= SHORTEST_IDLE_MS)
      return {
        cause: `${ended} ${named(attempt)} ends a stream that is idle.`,
        fix: `${LONGER_WAIT}, or have the server send progress or a comment more often. If the time differs from run to run, look for a crash in the server’s log.`,
        isGuess: true,
      }
    return {
      cause: ended,
      fix: isBroken
        ? 'Look at the end of the server’s log: it has most likely crashed or been stopped.'
        : 'Keep the response open, and its transport too, until the answer is written. A serverless platform ends it at its time limit.',
    }
  }),
  remoteCause('stream-buffered', (attempt, signs, { kind, request }) => {
    const { hop, status, error, other, log, subject } = attempt
    if (log !== undefined || error) return undefined
    const isStream = status === 200 && headerOf(attempt, 'content-type')?.startsWith('text/event-stream')
    const coding = headerOf(attempt, 'content-encoding')
    const evidence = [
      proxyOf(attempt) && `It came through ${proxyOf(attempt)}.`,
      coding && `It is compressed with ${coding}.`,
    ]
    if (kind === 'start' && hop.method === 'GET' && signs.endpoint === undefined && (isStream || status === 0)) {
      const seen = isStream
        ? 'The event stream opened, and its first event never came'
        : 'The GET for the event stream got no response'
      if (isStream && !other && !evidence.some(Boolean))
        return {
          cause: `${seen}. A Streamable HTTP server does that to a client of the older HTTP+SSE.`,
          fix: 'Set the server’s transport to http (--transport). If it does speak HTTP+SSE, have it send and flush the endpoint event first.',
          isGuess: true,
        }
      return { cause: `${seen}. A proxy holds it in a buffer.`, fix: NO_BUFFERING, evidence, isGuess: true }
    }
    // A tool may simply be slow.
    if (request?.ending !== 'timeout' || request.answeredAt !== undefined || request.method === 'tools/call')
      return undefined
    const isAccepted = signs.endpoint !== undefined && status === 202
    if (!(isAccepted || isStream) || !evidence.some(Boolean)) return undefined
    return {
      cause: `The server took ${subject}, and its answer never came on the event stream. A proxy holds it in a buffer.`,
      fix: NO_BUFFERING,
      evidence,
      isGuess: true,
    }
  }),
]
