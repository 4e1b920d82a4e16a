/** What a host, or a bridge such as mcp-remote, has logged of its HTTP requests, in the form of hops. */
import type { HeaderList } from '@shared/frame'
import type { Failure, HttpHop, Signs } from './signs'

const LONGEST_TEXT = 40_000
const LONGEST_BODY = 4000

/** A bridge that runs writes these. Before them, an error of the network is that of npx or uvx, which fetch the bridge. */
const BRIDGE =
  /Connecting to remote server|Non-HTTPS URLs are only allowed|Discovering OAuth server|\[supergateway\]|mcp_proxy[./\\]|mcp-remote[/\\]dist/
/** Only a client of MCP over HTTP writes these. Any server may log "fetch failed" about a request of its own. */
const HTTP_CLIENT =
  /Error POSTing to endpoint|SSE error|Streamable ?HTTP ?error|SSE stream disconnected|status (?:sending message|connecting) to http|Error sending message to http/i
const CONNECTED = /Connected to remote server|Proxy established successfully/g
const ADDRESS =
  /(?:remote server:|message to|connecting to|for url|"url\\{0,3}":)[ ('\\"]{0,6}(https?:\/\/[^\s'"\\)]{1,500})/i

/** Each has the status as its first group, where the client gives one. The response's body follows it. */
const REFUSALS: Array<[method: string, pattern: RegExp]> = [
  ['POST', /Error POSTing to endpoint(?: \(HTTP (\d{3})\))?:? ?/g],
  ['GET', /Non-200 status code ?\((\d{3})\)/g],
  ['POST', /\b(\d{3}) status sending message to \S{1,500} ?/g],
  ['GET', /\b(\d{3}) status connecting to \S{1,500}(?: as SSE:)? ?/g],
  ['POST', /(?:(?:client|server) error|redirect response) ['(](\d{3}) [^')]{0,60}[')] for url \S{1,500}/gi],
]
const BARE_STATUS = /\b(?:HTTP|status(?: code)?):? \(?([345]\d\d)\b[:)]? ?/gi
/** The newer SDKs leave the status out of their message. */
const STATUS_IN_BODY = /\bcode"?: ?([345]\d\d)\b|<title>([345]\d\d) /
const STATUS_BY_WORDS: Array<[RegExp, number]> = [
  [/^Redirect\b/, 307],
  [/Cannot POST \/|\bNot Found\b/i, 404],
  [/Method Not Allowed/i, 405],
  [/Not Acceptable/i, 406],
  [/Unsupported Media Type/i, 415],
  [/invalid_token|Unauthorized/i, 401],
  [/insufficient_scope|Forbidden|Invalid (?:Host|Origin)|Just a moment/i, 403],
  [/Too Many Requests/i, 429],
  [/Bad Gateway/i, 502],
  [/Internal Server Error/i, 500],
]
const NETWORK_ERRORS = [
  /\bE(?:CONNREFUSED|NOTFOUND|AI_AGAIN|TIMEDOUT|HOSTUNREACH|NETUNREACH|CONNRESET|PROTO)\b|Connection ?refused|certificate|wrong.version.number|Connect Timeout|dns error|Name or service not known/i,
  /other side closed|socket hang up|stream disconnected|TypeError: terminated|Body Timeout/i,
  /fetch failed|error sending request|All connection attempts failed|Unable to connect/i,
]

/** `heading` is the client's own words for a refusal, which come before the response's body. */
export type LoggedHop = HttpHop & { heading?: string }

export interface LoggedHttp {
  /** All that was logged about the failure. */
  text: string
  /** The latest comes last. The address is empty where the log does not give it. */
  hops: LoggedHop[]
}

/** The last line of a text that holds a pattern. Node prints an error's code once more, on a line that says less. */
export const lineWith = (text: string, pattern: RegExp): string | undefined =>
  text
    .split('\n')
    .findLast((line) => pattern.test(line) && !/^\s{0,20}code: '/.test(line))
    ?.trim()

function textAbout({ server, stderr, hostErrors }: Signs, { kind, symptom, request }: Failure): string | undefined {
  // A server's own error may quote a request that the server made.
  const said = request?.ending === 'error' && !HTTP_CLIENT.test(symptom) ? [] : [symptom]
  const errors = kind === 'start' || kind === 'crash' ? hostErrors : []
  const isBridge = stderr.some((line) => BRIDGE.test(line))
  const text = [...new Set([...errors, ...said])].concat(isBridge ? stderr : []).join('\n')
  const hasProcess = server.command !== undefined || stderr.length > 0
  const isRemote =
    isBridge || server.url !== undefined || HTTP_CLIENT.test(text) || (!hasProcess && server.transport !== 'stdio')
  return isRemote ? text.slice(-LONGEST_TEXT) : undefined
}

function addressIn({ server }: Signs, text: string): string {
  const given = server.url ?? ADDRESS.exec(text)?.[1] ?? server.args?.find((word) => /^https?:\/\//.test(word))
  return given?.replace(/[:,.]$/, '') ?? ''
}

function statusOf(given: string | undefined, rest: string, body: string): number {
  const [, code, inTitle] = STATUS_IN_BODY.exec(rest) ?? []
  const [, byWords = 400] = STATUS_BY_WORDS.find(([pattern]) => pattern.test(body)) ?? []
  return Number(given ?? code ?? inTitle ?? byWords)
}

/** The official client names the address with https where the redirect had plain http. */
function redirectIn(rest: string): string | undefined {
  const secured = /^Redirect to plain http not followed; try (\S{1,500})/.exec(rest)?.[1]
  return secured?.replace('https', 'http') ?? /Redirect (?:to|location:) '?(http[^\s']{1,500})/.exec(rest)?.[1]
}

function refusalsIn(text: string, patterns: typeof REFUSALS): Array<Partial<LoggedHop>> {
  const found = patterns.flatMap(([method, pattern]) => [...text.matchAll(pattern)].map((match) => ({ method, match })))
  found.sort((a, b) => a.match.index - b.match.index)
  return found.slice(-20).map(({ method, match }, at, all) => {
    const start = match.index + match[0].length
    const rest = text.slice(start, Math.min(start + LONGEST_BODY, all[at + 1]?.match.index ?? Infinity))
    const [body = ''] = rest.startsWith('<') ? rest.split(/<\/html>|\n\s{0,20}at /) : rest.split('\n')
    const location = redirectIn(rest)
    const headers: HeaderList = location ? [['location', location]] : []
    const status = statusOf(match[1], rest, body)
    return { method, status, headers, heading: match[0].trim(), body: /^["',]/.test(body) ? '' : body }
  })
}

export function loggedHttp(signs: Signs, failure: Failure): LoggedHttp | undefined {
  const whole = textAbout(signs, failure)
  if (whole === undefined) return undefined
  // A bridge logs the refusals that it went past on its way to a connection.
  const text = whole.slice([...whole.matchAll(CONNECTED)].at(-1)?.index ?? 0)
  const blank = { http: 0, method: 'POST', url: addressIn(signs, whole), requestHeaders: [], headers: [], sentAt: 0 }
  const refusals = refusalsIn(text, REFUSALS)
  if (refusals.length > 0) return { text, hops: refusals.map((refusal) => ({ ...blank, ...refusal })) }
  const error = NETWORK_ERRORS.map((pattern) => lineWith(text, pattern)).find(Boolean)
  if (error) return { text, hops: [{ ...blank, error }] }
  const bare = refusalsIn(text, [['POST', BARE_STATUS]]).at(-1)
  return { text, hops: [{ ...blank, ...bare }] }
}
