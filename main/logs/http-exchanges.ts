/** Makes a session of captured HTTP exchanges, of which most may have nothing to do with MCP. */
import { envelopesOf, idKey, kindOf } from '@shared/envelope'
import { UserError } from '@shared/errors'
import { countOf } from '@shared/format'
import { append } from '../util/append'
import { bodyFields } from '../util/bytes'
import { type BodyPart, headerIn, type HttpExchange, partsOf, type StreamEvent, typeOf } from './http-exchange'
import type { LogSink } from './sink'

/** A client acts on an answer before its response has ended, and a capture's times are rounded. */
const OVERLAP_MS = 20

const messagesIn = (bytes: Uint8Array | undefined): NonNullable<ReturnType<typeof envelopesOf>> =>
  (bytes && envelopesOf(bytes)?.filter(({ hasVersion }) => hasVersion)) || []

function addressOf(url: string, base?: string): string {
  if (!URL.canParse(url, base)) return url
  const { origin, pathname } = new URL(url, base)
  return origin + pathname.replace(/\/$/, '')
}

/** Where an exchange sends its client on to: by a redirect, or by the `endpoint` event of HTTP+SSE. */
function onwardOf(exchange: HttpExchange): string | undefined {
  const { status, responseHeaders, method, url } = exchange
  const parts = method === 'GET' && typeOf(exchange) === 'text/event-stream' ? partsOf(exchange) : []
  const endpoint = parts.find((part): part is StreamEvent => 'name' in part && part.name === 'endpoint')?.data
  const onward = status >= 300 && status < 400 ? headerIn(responseHeaders, 'location') : endpoint
  return onward === undefined ? undefined : addressOf(onward, url)
}

/** A session is of one server: the one that was sent the most messages. */
function ofOneServer(all: HttpExchange[]): { own: HttpExchange[]; others: string[] } {
  const onward = new Map(all.filter(onwardOf).map((exchange) => [addressOf(exchange.url), onwardOf(exchange)]))
  const serverOf = ({ url }: HttpExchange): string => {
    let address = addressOf(url)
    for (let hops = 0; hops < 10; hops++) address = onward.get(address) ?? address
    return address
  }
  const counts = new Map<string, number>()
  for (const exchange of all.filter(({ requestBody }) => messagesIn(requestBody).length > 0))
    counts.set(serverOf(exchange), (counts.get(serverOf(exchange)) ?? 0) + 1)
  const [chosen, ...others] = [...counts].sort(([, a], [, b]) => b - a).map(([address]) => address)
  if (chosen === undefined)
    throw new UserError(`none of its ${countOf(all.length, 'HTTP request')} carries a JSON-RPC message.`)
  return { own: all.filter((exchange) => serverOf(exchange) === chosen && exchange.method !== 'OPTIONS'), others }
}

/** When the client posted each of its requests and answers, oldest first. */
function timesOfPosts(exchanges: HttpExchange[]): Map<string, number[]> {
  const times = new Map<string, number[]>()
  for (const { requestBody, started } of exchanges)
    for (const message of messagesIn(requestBody))
      append(times, `${kindOf(message)} ${idKey(message.id ?? '')}`, started)
  return times
}

/**
 * A capture has no time for each event of a stream. A POST's answer is put at its end. On a GET, an answer is put just
 * after its request, with what led up to it. Nothing is put before the client's reply to a request that came before it.
 */
function timesOfParts(exchange: HttpExchange, parts: BodyPart[], posts: Map<string, number[]>, end: number): number[] {
  const messages = parts.map((part) => ('bytes' in part ? messagesIn(part.bytes)[0] : undefined))
  const posted = (kind: string, id = ''): number | undefined =>
    posts.get(`${kind} ${idKey(id)}`)?.find((time) => time >= exchange.started)
  const isPost = exchange.method === 'POST'
  let due = exchange.responded
  const wanted = messages
    .toReversed()
    .map((message, fromEnd) => {
      const isAnswer = message !== undefined && kindOf(message) === 'answer'
      if (isPost) return isAnswer || (fromEnd === 0 && parts.length === 1) ? end : Math.min(due, end)
      if (isAnswer) due = posted('request', message.id) ?? due
      return message ? due : exchange.responded
    })
    .reverse()
  let floor = exchange.started
  return messages.map((message, at) => {
    const time = Math.max(floor, wanted[at] ?? floor)
    floor = Math.max(time, (message && kindOf(message) === 'request' && posted('answer', message.id)) || time)
    return time
  })
}

export function addHttpExchanges(session: LogSink, captured: HttpExchange[]): void {
  const { own, others } = ofOneServer(captured.toSorted((a, b) => a.started - b.started))
  const posts = timesOfPosts(own)
  const streams: Array<() => void> = []
  const url = own[0]?.url ?? ''
  const isLegacy = own.some((exchange) => exchange.status === 200 && onwardOf(exchange) !== undefined)
  Object.assign(session.server, { name: URL.parse(url)?.host, transport: isLegacy ? 'sse' : 'http', url })

  let http = 0
  own.forEach((exchange, at) => {
    const { line, started, method, requestBody, status, statusText, responseBody, error } = exchange
    const before = own[at - 1]
    const next = own[at + 1]?.started ?? Infinity
    const isRedirected =
      before?.method === method && before.status >= 300 && onwardOf(before) === addressOf(exchange.url)
    const number = isRedirected ? http : ++http
    const end = Math.min(exchange.ended, next > started && exchange.ended - next < OVERLAP_MS ? next : Infinity)
    const add = (time: number, write: () => void): void => session.schedule(time, line, write)

    add(started, () => {
      const headers = exchange.requestHeaders
      session.event({ event: 'http-request', http: number, method, url: exchange.url, headers })
      if (requestBody?.length && !isRedirected) session.frame('client', requestBody, { http: number })
      if (method === 'POST' && !requestBody && !isRedirected) session.unreadable('is a POST whose body was not kept')
    })
    if (status > 0)
      add(Math.min(exchange.responded, end), () =>
        session.event({ event: 'http-response', http: number, status, statusText, headers: exchange.responseHeaders }),
      )
    if (status >= 300 && onwardOf(exchange) === addressOf(own[at + 1]?.url ?? '')) return

    // HTTP+SSE acknowledges a POST in any words, and answers on the stream.
    const parts = isLegacy && method === 'POST' && status < 300 ? [] : partsOf(exchange)
    const times = timesOfParts(exchange, parts, posts, end)
    const addBody = (): void => {
      parts.forEach((part, index) =>
        add(times[index] ?? end, () =>
          'bytes' in part
            ? session.frame('server', part.bytes, { http: number, sse: part.sse })
            : session.event({ event: 'sse', http: number, ...part }),
        ),
      )
      add(Math.max(end, times.at(-1) ?? end), () => {
        const page = parts.length === 0 && responseBody?.length ? bodyFields(responseBody) : {}
        const failure = status === 0 ? (error ?? 'No response came.') : undefined
        session.event({ event: 'http-end', http: number, error: failure, ...page })
        if (status === 200 && responseBody === undefined && method !== 'DELETE')
          session.note(`The file does not hold the body of the response to this ${method}.`)
      })
    }
    // What a GET stream says must come after the requests that share its time.
    if (method === 'GET' && isLegacy) streams.push(addBody)
    else addBody()
  })
  for (const addBody of streams) addBody()
  session.writeScheduled()
  if (others.length > 0) session.note(`The file also holds messages to ${others.join(', ')}, which are left out.`)
}
