/** An SDK's HTTP transport that is set up wrongly, or that turns the client's requests down. */
import { headerIn } from '../../logs/http-exchange'
import { type Attempt, headerOf, isRpcRefusal, remoteCause } from '../attempt'
import { asSentence, type Cause, clientOf } from '../cause'
import type { HttpHop } from '../signs'

const RUN_LIFESPAN =
  'give the outer app the MCP app’s lifespan, as in FastAPI(lifespan=mcp_app.lifespan), or enter mcp.session_manager.run() in its own.'
const ONE_EACH = 'make a new server and a new transport for each session, or for each request if it is stateless.'
const UNKNOWN_SESSION =
  /session.{0,60}(?:not found|unknown|expired|invalid|terminated)|(?:no valid|invalid|unknown|could not find|no transport found for|no active).{0,20}session|Server not initialized|SSE connection not established/i

const sentHeader = ({ hop }: Attempt, name: string): string | undefined => headerIn(hop.requestHeaders, name)

/** Whether a request had been served in the session that this hop belongs to. */
function wasServedBefore(hop: HttpHop, hops: HttpHop[]): boolean {
  const earlier = hops.filter(({ http }) => http < hop.http)
  const inSession = earlier.slice(earlier.findLastIndex(({ rpcMethod }) => rpcMethod === 'initialize') + 1)
  return inSession.some(
    ({ method, status, requestHeaders }) =>
      method === 'POST' && status === 200 && headerIn(requestHeaders, 'mcp-session-id'),
  )
}

export const HTTP_SETUP_CAUSES: Cause[] = [
  remoteCause(
    'lifespan-not-run',
    ({ body }) =>
      /task group (?:is|was) not initialized/i.test(body) && {
        cause:
          'The server’s session manager is not running, as happens when its app is mounted in another without its lifespan.',
        fix: `To run it, ${RUN_LIFESPAN}`,
      },
  ),
  remoteCause(
    'transport-shared',
    ({ body }) =>
      /Already connected to a transport|Server already initialized|transport cannot be reused|Transport already started/i.test(
        body,
      ) && {
        cause: 'The server uses one server object or one transport for all its clients, so only the first can connect.',
        fix: `In the route’s handler, ${ONE_EACH}`,
      },
  ),
  remoteCause('body-already-read', ({ status, body, words, hop }) => {
    const isUnread =
      /stream is not readable|body (?:is unusable|has already been (?:read|consumed)|(?:is )?already (?:read|used|consumed))|Response body object should not be disturbed/i.test(
        body,
      )
    // A client's own greeting is valid JSON, so a server that cannot parse it has been given none of it.
    const isEmpty =
      status === 400 &&
      hop.rpcMethod === 'initialize' &&
      /^Parse error(?:: Invalid JSON)?\.?$|Unexpected end of JSON/.test(words)
    return (
      (isUnread || isEmpty) && {
        cause: 'Something in the server, such as express.json(), reads the request’s body before the transport can.',
        fix: 'Hand the parsed body on, as in handleRequest(req, res, req.body) or handlePostMessage(req, res, req.body).',
        isGuess: !isUnread,
      }
    )
  }),
  remoteCause(
    'initialize-not-recognised',
    ({ status, words, hop }, { endpoint }) =>
      status === 400 &&
      hop.rpcMethod === 'initialize' &&
      endpoint === undefined &&
      /session/i.test(words) && {
        cause: 'The server wants a session id with initialize, which is the request that gets one.',
        fix: 'Parse the body before testing it for initialize (in Express, app.use(express.json())). If this is the messages path of HTTP+SSE, use the address of its stream.',
      },
  ),
  remoteCause('session-lost', ({ status, words, hop, log }, { hops, endpoint }, { kind }) => {
    const hadWorked = wasServedBefore(hop, hops)
    const isUnknown = UNKNOWN_SESSION.test(words) || (status === 404 && hadWorked && words === '')
    if (status < 400 || [401, 403].includes(status) || hop.method !== 'POST' || !isUnknown) return undefined
    if (!hadWorked && endpoint === undefined && log === undefined) return undefined
    const toRenew =
      status === 404 || endpoint !== undefined
        ? ''
        : ' Answer an unknown session with 404, on which a client starts a new one.'
    return {
      cause:
        'The server no longer knows the session. It has restarted or ended the session, or the request reached another of its workers.',
      fix: `With several workers, run stateless, or route each session to one worker. After a restart, connect again.${toRenew}`,
      isGuess: log !== undefined && kind === 'start' && status === 400,
    }
  }),
  remoteCause('media-type-refused', (attempt, signs) => {
    if (![406, 415].includes(attempt.status) || attempt.hop.method !== 'POST') return undefined
    const isAccept = attempt.status === 406
    const name = isAccept ? 'Accept' : 'Content-Type'
    const wanted = isAccept ? 'application/json, text/event-stream' : 'application/json'
    const sent = sentHeader(attempt, name.toLowerCase())
    if (sent === wanted)
      return {
        cause: `The server refuses the ${name} header, although ${clientOf(signs)} sent "${sent}", as MCP requires.`,
        fix: `See that no proxy or middleware replaces ${name}, and that this route is the MCP endpoint.`,
      }
    return {
      cause: `The server wants "${name}: ${wanted}", and ${sent ? `the request had "${sent}"` : 'did not get that'}.`,
      fix: `Take any ${name} header out of the server’s settings, and see that the client’s transport is Streamable HTTP and that no proxy replaces the header.`,
    }
  }),
  remoteCause('server-error', (attempt, _signs, { kind }) => {
    const { status, words, subject } = attempt
    // An error in JSON-RPC is the server's answer to a call, and is shown as such.
    if (status !== 500 || (kind !== 'start' && isRpcRefusal(attempt))) return undefined
    if (attempt.hop.rpcMethod?.startsWith('notifications/')) return undefined
    const toLook = 'Read the exception in the server’s log.'
    if (words !== '' && !/^(?:500 )?Internal (?:Server )?Error\.?$/i.test(words))
      return {
        cause: `The server failed on ${subject} with HTTP 500: ${asSentence(words)}`,
        fix: `${toLook} Mend what it reports.`,
      }
    const isPython = headerOf(attempt, 'server') === 'uvicorn'
    const usual = isPython
      ? `"Task group is not initialized", ${RUN_LIFESPAN}`
      : `that a transport is already connected, or cannot be reused, ${ONE_EACH}`
    return {
      cause: `The server failed on ${subject} with HTTP 500, and gave no reason.`,
      fix: `${toLook} If it says ${usual}`,
    }
  }),
]
