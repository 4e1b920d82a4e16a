import * as http from 'node:http'
import * as https from 'node:https'
import { codeOf, messageOf } from '@shared/errors'
import type { HeaderList } from '@shared/frame'
import type { RemoteServer } from '@shared/server'
import { type SendOptions, Unreachable, type Wire } from './transport'

const MOST_REDIRECTS = 10

export interface Outgoing extends SendOptions {
  method: 'GET' | 'POST' | 'DELETE'
  url?: URL
  /** Logged as a frame from the client. */
  body?: string
}

export interface Incoming {
  /** The number of the exchange, which all its redirects share. */
  http: number
  url: URL
  status: number
  /** The media type alone, in lower case. */
  type: string
  response: http.IncomingMessage
}

/** Makes one connection's HTTP requests, and logs each as it goes out. `fetch` would rewrite headers and bodies. */
export class HttpDialer {
  readonly url: URL
  private readonly agents = {
    'http:': new http.Agent({ keepAlive: true }),
    'https:': new https.Agent({ keepAlive: true }),
  }
  private exchanges = 0
  private isClosed = false

  constructor(
    private readonly server: RemoteServer,
    readonly wire: Wire,
  ) {
    if (!/^https?:\/\//i.test(server.url) || !URL.canParse(server.url)) {
      throw new Unreachable(
        `"${server.url}" is not an address. It should look like http://localhost:3000/mcp.`,
        'bad URL',
      )
    }
    this.url = new URL(server.url)
    for (const [name, value] of Object.entries(server.headers ?? {})) {
      try {
        http.validateHeaderName(name)
        http.validateHeaderValue(name, value)
      } catch {
        throw new Unreachable(`The header "${name}" holds a character that HTTP does not allow.`, 'bad header')
      }
    }
  }

  /** Resolves when the final answer's headers are in. */
  async open(outgoing: Outgoing): Promise<Incoming> {
    const number = ++this.exchanges
    outgoing.onExchange?.(number)
    let url = outgoing.url ?? this.url
    try {
      for (let hop = 0; ; hop++) {
        const response = await this.request(number, url, outgoing, hop === 0)
        const { statusCode: status = 0, statusMessage: statusText = '', headers } = response
        this.wire.event({
          event: 'http-response',
          http: number,
          status,
          statusText,
          headers: pairs(response.rawHeaders),
        })
        const keepsMethod =
          status === 307 || status === 308 || ((status === 301 || status === 302) && outgoing.method === 'GET')
        if (!keepsMethod || headers.location === undefined) {
          return {
            http: number,
            url,
            status,
            type: headers['content-type']?.split(';')[0]?.trim().toLowerCase() ?? '',
            response,
          }
        }
        response.destroy()
        if (hop === MOST_REDIRECTS) throw new Error(`more than ${MOST_REDIRECTS} redirects`)
        url = new URL(headers.location, url)
      }
    } catch (error) {
      const failure = unreachable(url, error)
      this.wire.event({
        event: 'http-end',
        http: number,
        error: this.wasCutByUs(outgoing.signal) ? undefined : failure.message,
      })
      throw failure
    }
  }

  /** Cuts every exchange that is still open. */
  close(): void {
    this.isClosed = true
    for (const agent of Object.values(this.agents)) agent.destroy()
  }

  wasCutByUs(signal: AbortSignal | undefined): boolean {
    return this.isClosed || signal?.aborted === true
  }

  private request(number: number, url: URL, outgoing: Outgoing, isFirstHop: boolean): Promise<http.IncomingMessage> {
    if (this.isClosed) throw new Error('the connection was closed')
    const { method, signal } = outgoing
    const body = outgoing.body === undefined ? undefined : Buffer.from(outgoing.body)
    const isHome = url.origin === this.url.origin
    const headers = {
      Connection: 'keep-alive',
      'User-Agent': 'wirescope',
      ...(body && { 'Content-Type': 'application/json', 'Content-Length': String(body.length) }),
      ...outgoing.headers,
      // The user's headers may be credentials, and so go to the origin that they were given for alone.
      ...(isHome && this.server.headers),
    }
    const isSecure = url.protocol === 'https:'
    const agent = this.agents[isSecure ? 'https:' : 'http:']
    return new Promise((resolve, reject) => {
      const request = (isSecure ? https : http).request(url, { method, headers, agent, signal }, resolve)
      request.on('error', reject)
      if (!isHome) request.removeHeader('Mcp-Session-Id')
      const sent: HeaderList = request.getRawHeaderNames().map((name) => [name, String(request.getHeader(name))])
      this.wire.event({ event: 'http-request', http: number, method, url: url.href, headers: sent })
      if (body && isFirstHop) this.wire.frames([{ t: performance.now(), from: 'client', bytes: body, http: number }])
      request.end(body)
    })
  }
}

function pairs(raw: string[]): HeaderList {
  return raw.flatMap((name, at): HeaderList => (at % 2 === 0 ? [[name, raw[at + 1] ?? '']] : []))
}

function unreachable(url: URL, error: unknown): Unreachable {
  const code = codeOf(error) ?? ''
  if (code === 'ECONNREFUSED') {
    return new Unreachable(`${url.host} refused the connection. Is the server running, on this port?`, 'refused')
  }
  if (code === 'ENOTFOUND' || code === 'EAI_AGAIN') {
    return new Unreachable(`The host ${url.hostname} was not found. Check the address and the network.`, 'no host')
  }
  if (code === 'EPROTO') return new Unreachable(`${url.host} does not speak TLS. Try http:// instead.`, 'no TLS')
  return new Unreachable(`The request to ${url.host} failed: ${messageOf(error) || code}.`, 'failed')
}
