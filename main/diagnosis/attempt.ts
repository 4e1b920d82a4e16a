/** The HTTP request that tells why a server with an address failed, and the making of a row that reads it. */
import { member } from '@shared/json/text'
import { headerIn } from '../logs/http-exchange'
import { isWebPage, serverWords } from '../util/http-words'
import { asSentence, type Cause, type Explanation, hopOf } from './cause'
import { type LoggedHop, loggedHttp } from './logged-http'
import { refusedNotification } from './notifications'
import type { Failure, HttpHop, Signs } from './signs'

/** The statuses with which a server turns down a transport, which say little of what else is wrong. */
const OTHER_TRANSPORT = [400, 404, 405, 406]
const PROXY_NAME = /nginx|openresty|cloudflare|cloudfront|envoy|caddy|apache|traefik|haproxy|awselb|kong|iis|frontend/i

export interface Attempt {
  hop: HttpHop
  /** A log may not give the address. */
  url: URL | undefined
  /** The host and port, or "the server" where those are not known. */
  place: string
  /** 0 when no response came. */
  status: number
  body: string
  /** The server's own words. */
  words: string
  error: string
  /** The redirects that led to this hop. */
  redirects: HttpHop[]
  /** The try with the other HTTP transport, if there was one. */
  other: HttpHop | undefined
  /** What a host or a bridge logged. Undefined when the hops themselves were recorded. */
  log: string | undefined
  /** The request's method and tool, or "the request". */
  subject: string
}

export const urlOf = (address: string | undefined, base?: string): URL | undefined =>
  address && URL.canParse(address, base || undefined) ? new URL(address, base || undefined) : undefined

/** An address without its query, which may hold a key or a session id. */
export const bare = ({ origin, pathname }: URL): string => origin + pathname

export const headerOf = ({ hop }: Attempt, name: string): string | undefined => headerIn(hop.headers, name)

export const isPage = (attempt: Attempt): boolean =>
  isWebPage(attempt.body) || (headerOf(attempt, 'content-type') ?? '').startsWith('text/html')

export const isRpcRefusal = ({ body = '' }: Pick<HttpHop, 'body'>): boolean => member(body, 'jsonrpc') !== undefined

/** The proxy that names itself in a response. */
export function proxyOf(attempt: Attempt): string | undefined {
  const signature = headerOf(attempt, 'server') ?? /<center>([a-z][^<]{0,40})<\/center>/.exec(attempt.body)?.[1] ?? ''
  return PROXY_NAME.test(signature) ? signature : headerOf(attempt, 'via')
}

/** Of a POST and the GET of HTTP+SSE that followed it, the GET tells only if it was more than turned down. */
function tellingOf(post: HttpHop | undefined, get: HttpHop | undefined): Array<HttpHop | undefined> {
  if (!post || !get) return [post ?? get]
  const isTurnedDown = OTHER_TRANSPORT.includes(get.status ?? 0) || isRpcRefusal(post)
  return isTurnedDown || !OTHER_TRANSPORT.includes(post.status ?? 0) ? [post, get] : [get, post]
}

function recordedHops(signs: Signs, { kind, request }: Failure): Array<HttpHop | undefined> {
  const { hops, endpoint } = signs
  if (kind === 'notification') return [refusedNotification(signs)]
  const stream = hops.findLast(({ method }) => method === 'GET')
  if (kind === 'crash' && endpoint !== undefined) return [stream]
  let own = kind === 'crash' ? undefined : hopOf(signs, request)
  if (kind === 'request' && request) return [own]
  // An older server turns the probe down in any case.
  if (own?.rpcMethod === 'server/discover' && OTHER_TRANSPORT.includes(own.status ?? 0))
    own = hops.findLast(({ rpcMethod }) => rpcMethod === 'initialize') ?? own
  const post = own ?? hops.findLast(({ method, status = 400, error }) => method === 'POST' && (status >= 300 || error))
  if (!post && kind !== 'start') return [hops.at(-1)]
  const isFallback = kind === 'start' && stream && stream.http > (post?.http ?? 0) && post?.status !== 200
  return tellingOf(post, isFallback ? stream : undefined)
}

function findAttempt(signs: Signs, failure: Failure): Attempt | undefined {
  const logged = signs.hops.length === 0 ? loggedHttp(signs, failure) : undefined
  const lastOf = (wanted: string): HttpHop | undefined => logged?.hops.findLast(({ method }) => method === wanted)
  const [hop, other] = logged ? tellingOf(lastOf('POST'), lastOf('GET')) : recordedHops(signs, failure)
  if (!hop) return undefined
  const { status = 0, error = '', http } = hop
  const body = hop.body ?? signs.strays.find((stray) => stray.http === http)?.text ?? ''
  const url = urlOf(hop.url)
  return {
    hop,
    url,
    place: url?.host ?? 'the server',
    status,
    body,
    words: serverWords(body, headerIn(hop.headers, 'www-authenticate')),
    error,
    redirects: signs.hops.filter((one) => one.http === http && one !== hop && headerIn(one.headers, 'location')),
    other,
    log: logged?.text,
    subject:
      (failure.kind === 'start' && hop.rpcMethod) || (failure.request?.subject ?? hop.rpcMethod ?? 'the request'),
  }
}

const attempts = new WeakMap<Failure, Attempt | undefined>()

function attemptOf(signs: Signs, failure: Failure): Attempt | undefined {
  if (!attempts.has(failure)) attempts.set(failure, findAttempt(signs, failure))
  return attempts.get(failure)
}

/** One hop as a line of evidence. It leaves out what the cause has said. */
function lineOf(hop: LoggedHop, cause: string): string {
  const { method, url, status, statusText = '', body = '', headers, error, heading } = hop
  const news = error && !cause.includes(error.replace(/\.$/, '')) ? error : ''
  if (status === undefined) return news
  const words = serverWords(body, headerIn(headers, 'www-authenticate'))
  const isNew = !cause.includes(words) && !`${status} ${statusText}`.toLowerCase().includes(words.toLowerCase())
  if (heading) return isNew ? `${heading} ${words}` : heading.replace(/:$/, '')
  const address = urlOf(url)
  const got = `${method} ${address ? bare(address) : url} got HTTP ${status}`
  return `${asSentence(isNew ? `${got}: ${words}` : `${got} ${statusText}`)} ${news}`
}

type Reading = Explanation & {
  /** The row's own evidence stands in place of the requests. */
  hidesHops?: boolean
}

/** A row for a server with an address. The requests lead its evidence, and stand for the client's symptom. */
export function remoteCause(
  name: string,
  read: (attempt: Attempt, signs: Signs, failure: Failure) => Reading | undefined | false,
): Cause {
  return {
    name,
    explains: ['start', 'crash', 'request', 'notification'],
    read(signs, failure) {
      const attempt = attemptOf(signs, failure)
      const reading = attempt && read(attempt, signs, failure)
      if (!attempt || !reading) return undefined
      const { hidesHops, evidence = [], ...explanation } = reading
      const cause = explanation.cause.replace(/^the /, 'The ')
      const { hop, other, redirects } = attempt
      const addsTo = other?.method === 'GET' && other.status !== 200 && other.body !== hop.body
      const tried = [...redirects.slice(0, 2), hop, ...(addsTo ? [other] : [])]
      const lines = hidesHops ? [] : tried.map((one) => lineOf(one, cause))
      return { ...explanation, cause, evidence: [...lines, ...evidence], hidesSymptom: true }
    },
  }
}
