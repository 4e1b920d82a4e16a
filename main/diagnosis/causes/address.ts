/** Something answers at the address, and it is not the MCP endpoint: paths, transports and web pages. */
import { headerIn } from '../../logs/http-exchange'
import { isWebPage } from '../../util/http-words'
import { type Attempt, bare, isPage, isRpcRefusal, remoteCause, urlOf } from '../attempt'
import { type Cause, clientOf } from '../cause'
import { lineWith } from '../logged-http'
import type { Signs } from '../signs'
import { TRUST_PROXY } from './redirects'

const NOT_MCP_IN_LOG = /content[ -]type:? .{0,20}text\/html|Unexpected token '?<|Invalid content type, expected/i

const isAboutSession = ({ words }: Attempt): boolean => /session|no transport/i.test(words)

/** The address of the stream of HTTP+SSE, and the one that it named for messages. */
function endpointsOf(attempt: Attempt, { endpoint, hops }: Signs): { stream?: URL; messages?: URL } {
  if (attempt.log === undefined) {
    const stream = hops.findLast(({ method, status }) => method === 'GET' && status === 200)?.url
    if (stream === undefined) return {}
    return { stream: urlOf(stream), messages: urlOf(endpoint, stream) }
  }
  const named = /Endpoint origin does not match connection origin: (https?:\/\/[\w.:[\]-]+)/.exec(attempt.log)?.[1]
  const posted = /Cannot POST (\/[\w./-]*messages?\b\/?)/.exec(attempt.body)?.[1]
  return { stream: attempt.url, messages: urlOf(named ?? posted, attempt.hop.url || 'http://server') }
}

/** The folders of the stream's path that the endpoint's path does not begin with. */
function missingPrefix(stream: URL, messages: URL): string {
  const folders = stream.pathname.split('/').filter(Boolean).slice(0, -1)
  const shared = folders.indexOf(messages.pathname.split('/')[1] ?? '')
  return folders
    .slice(0, shared === -1 ? undefined : shared)
    .map((folder) => `/${folder}`)
    .join('')
}

function pathFix({ url, body, hop }: Attempt): string {
  const path = url?.pathname.replace(/\/$/, '') ?? '/mcp'
  const at = (other: string): string => (url?.origin ?? '') + other
  const last = 'Check the path against the one that the server prints, and against any proxy’s prefix.'
  if (path === '') return `Add the endpoint’s path, which is most often ${at('/mcp')}, or /sse for an older server.`
  if (path.endsWith('/mcp/mcp')) return `Try ${at(path.slice(0, -'/mcp'.length))}. ${last}`
  if (path.endsWith('/sse'))
    return `Many servers have left HTTP+SSE: try ${at(path.replace(/(?:\/mcp)?\/sse$/, '/mcp'))}. ${last}`
  const isStarlette = headerIn(hop.headers, 'server') === 'uvicorn' || body.includes('"detail"')
  if (isStarlette && path.endsWith('/mcp'))
    return `An app that is mounted at ${path} adds its own path: try ${at(`${path}/mcp`)}, or /sse for an older server. ${last}`
  return `${last} /mcp and /sse are usual.`
}

export const ADDRESS_CAUSES: Cause[] = [
  remoteCause('endpoint-on-other-origin', (attempt, signs, { kind }) => {
    const { stream, messages } = endpointsOf(attempt, signs)
    const isNamed = attempt.log === undefined || attempt.log.includes('Endpoint origin does not match')
    if (kind !== 'start' || !isNamed || !messages || messages.origin === stream?.origin) return undefined
    const own = stream ? `is on ${stream.origin}` : 'is on another origin'
    return {
      cause: `The event stream ${own}, and names ${messages.origin} for messages. Clients refuse an endpoint on another origin.`,
      fix: `Have the server name its endpoint by a path alone, such as ${messages.pathname.replace(/^\/$/, '/messages')}. Or set its public address, or ${TRUST_PROXY}.`,
      evidence: [attempt.log ? lineWith(attempt.log, /Endpoint origin/) : `The endpoint event names ${bare(messages)}`],
      hidesHops: true,
    }
  }),
  remoteCause('endpoint-lacks-prefix', (attempt, signs) => {
    const { stream, messages } = endpointsOf(attempt, signs)
    const isMissed =
      [404, 405].includes(attempt.status) || (attempt.status >= 200 && attempt.status < 300 && isWebPage(attempt.body))
    if (!stream || !messages || attempt.hop.method !== 'POST' || !isMissed || isAboutSession(attempt)) return undefined
    const prefix = missingPrefix(stream, messages)
    const named = `The event stream at ${stream.pathname} names ${messages.pathname} for messages`
    if (!prefix)
      return {
        cause: `${named}, and nothing takes a POST there.`,
        fix: 'Give the SSE transport the same path as the route that takes its messages, and have any proxy pass that path on.',
      }
    return {
      cause: `${named}, without the prefix ${prefix} that a proxy or a mount has added.`,
      fix: `Have the server name ${prefix}${messages.pathname} (for uvicorn, --root-path ${prefix}), or have the proxy pass on ${messages.pathname} too. Streamable HTTP has one address, and avoids this.`,
    }
  }),
  remoteCause('web-page', (attempt) => {
    const { status, url, log } = attempt
    const logged = log && lineWith(log, NOT_MCP_IN_LOG)
    if (!logged && !(status === 200 && isPage(attempt))) return undefined
    return {
      cause: `${url ? bare(url) : 'The address'} is a web page, not an MCP endpoint.`,
      fix: `Use the endpoint’s own address, which most often ends in /mcp. If this is it, have the proxy or the web app pass that path to the server.`,
      evidence: [logged],
      isGuess: Boolean(logged && logged.includes('Invalid content type')),
    }
  }),
  remoteCause('wrong-transport', (attempt, signs, { kind }) => {
    const { hop, status, url, other, words } = attempt
    if (kind !== 'start' || other) return undefined
    const isSsePath = /\/sse\/?$/.test(url?.pathname ?? '')
    const where =
      signs.host || attempt.log ? 'in the host’s config' : 'in its settings ("type" in a config, or --transport)'
    if (signs.endpoint !== undefined)
      return (
        signs.hops.every(({ method }) => method === 'POST') && {
          cause: `${clientOf(signs)} spoke Streamable HTTP, and the server answered with the endpoint event of the older HTTP+SSE.`,
          fix: `Set the server’s transport to sse ${where}, and have the server answer a POST to this path with 405.`,
        }
      )
    if (hop.method === 'GET' && [202, 400, 405, 406].includes(status))
      return {
        cause: `${clientOf(signs)} spoke the older HTTP+SSE, and the server refuses its GET as a Streamable HTTP server does.`,
        fix: `Set the server’s transport to http ${where}.`,
        isGuess: status !== 405 && !/session|initiali|POST/i.test(words),
      }
    const isTurnedDown = status === 405 || (status === 404 && isSsePath)
    if (hop.method !== 'POST' || !isTurnedDown || (status === 404 && isRpcRefusal(attempt))) return undefined
    return {
      cause: `${clientOf(signs)} spoke Streamable HTTP, and the address takes no POST, as with a server of the older HTTP+SSE.`,
      fix: `Set the server’s transport to sse ${where}, or use its Streamable HTTP address, which most often ends in /mcp.`,
      isGuess: !isSsePath || status === 404,
    }
  }),
  remoteCause('wrong-path', (attempt, signs, { kind }) => {
    const { status, url, other, place, hop } = attempt
    const isMissing = status === 404 || (status === 405 && other !== undefined)
    if (kind !== 'start' || !isMissing || isRpcRefusal(attempt) || isAboutSession(attempt)) return undefined
    if (!other && hop.method === 'POST' && /\/sse\/?$/.test(url?.pathname ?? '')) return undefined
    if (signs.hops.some(({ rpcMethod, status: given }) => rpcMethod === 'initialize' && given === 200)) return undefined
    return {
      cause: `${place} answers, but has no MCP endpoint at ${url?.pathname ?? 'this path'}.`,
      fix: pathFix(attempt),
    }
  }),
  remoteCause('not-an-mcp-answer', (attempt, { endpoint }, { kind, request }) => {
    const { hop, status, body, url, error } = attempt
    const isWhole = hop.endedAt !== undefined && !error && request?.answeredAt === undefined
    if (kind !== 'start' || hop.rpcMethod !== 'initialize' || endpoint !== undefined || !isWhole) return undefined
    const address = url ? bare(url) : 'The address'
    if (status === 202 || status === 204)
      return {
        cause: `${address} accepts initialize with HTTP ${status}, and never answers it.`,
        fix: 'Send the answer in the response to the POST. Only a notification gets 202. If this is the messages path of HTTP+SSE, use the address of its stream.',
      }
    if (status !== 200 || body === '' || /jsonrpc|protocolVersion/.test(body)) return undefined
    return {
      cause: `${address} answers initialize with something that is not JSON-RPC, so it is no MCP endpoint.`,
      fix: 'Use the endpoint’s own address, which most often ends in /mcp, and not that of a REST API or a health check.',
    }
  }),
]
