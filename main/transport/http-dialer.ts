import { type IncomingMessage, validateHeaderName, validateHeaderValue } from 'node:http'
import { messageOf } from '@shared/errors'
import { isEmptyAuthorization } from '@shared/oauth'
import type { RemoteServer } from '@shared/server'
import { decodedBody } from './content-coding'
import { Cookies } from './cookies'
import { headerList, Network } from './network'
import { notesOnRefusedToken } from './refused-token'
import { type SendOptions, Unreachable, type Wire } from './transport'

const MOST_HOPS = 10
const MOST_NONCES = 2

export interface Outgoing extends SendOptions {
  method: 'GET' | 'POST' | 'DELETE'
  url?: URL
  /** The body is logged as a frame from the client. */
  body?: string | Buffer
}

export interface Incoming {
  /** The number of the exchange, which all its hops share. */
  http: number
  url: URL
  status: number
  /** The media type alone, in lower case. */
  type: string
  response: IncomingMessage
  body: AsyncIterable<Buffer>
  /** How the body's bytes differ from their label. This is known once the body is being read. */
  mislabelling?: string
}

export const mediaTypeOf = ({ headers }: IncomingMessage): string =>
  headers['content-type']?.split(';')[0]?.trim().toLowerCase() ?? ''

/** Why there is another token to try: we have renewed it, or someone else had replaced it. */
export type Remedy = 'renewed' | 'replaced' | undefined

/** Supplies a token, and hears when the server refuses it. */
export interface Credentials {
  authorization(): Promise<string | undefined>
  /** The DPoP proof for one request, when the token needs one. */
  proof(method: string, url: URL, authorization: string): Promise<string | undefined>
  /** Returns true when the request must be sent again, with the nonce that this response gave. */
  wantsNonce(response: IncomingMessage): boolean
  onRefusal(response: IncomingMessage, sent: string | undefined, mayRenew: boolean): Promise<Remedy>
}

/** Makes one connection's HTTP requests, and logs each as it goes out. `fetch` would rewrite headers and bodies. */
export class HttpDialer extends Network {
  private readonly headers: Record<string, string>
  private readonly cookies = new Cookies()
  private exchanges = 0

  constructor(
    server: RemoteServer,
    readonly wire: Wire,
    private readonly credentials?: Credentials,
  ) {
    super(server)
    const given = Object.entries(server.headers ?? {}).filter(([name, value]) => !isEmptyAuthorization(name, value))
    this.headers = Object.fromEntries(given)
    for (const [name, value] of given) {
      try {
        validateHeaderName(name)
        validateHeaderValue(name, value)
      } catch {
        throw new Unreachable(`The header "${name}" holds a character that HTTP does not allow.`, 'bad header')
      }
    }
  }

  /** Resolves when the final answer's headers are in. A redirect, or a retry with a new token, is one more hop. */
  async open(outgoing: Outgoing): Promise<Incoming> {
    const http = ++this.exchanges
    outgoing.onExchange?.(http)
    let url = outgoing.url ?? this.url
    let mayRenew = true
    let nonces = 0
    try {
      for (let hop = 0; hop <= MOST_HOPS; hop++) {
        const credentials = url.origin === this.url.origin ? this.credentials : undefined
        const authorization = await credentials?.authorization()
        const proof = authorization && (await credentials?.proof(outgoing.method, url, authorization))
        const authHeaders = { ...(authorization && { Authorization: authorization }), ...(proof && { DPoP: proof }) }
        const response = await this.sendHop(http, url, outgoing, authHeaders, hop === 0)
        const { statusCode: status = 0, statusMessage: statusText = '', headers, rawHeaders } = response
        this.wire.event({ event: 'http-response', http, status, statusText, headers: headerList(rawHeaders) })
        await this.cookies.take(url, headers['set-cookie'])

        const keepsMethod = [307, 308].includes(status) || ([301, 302].includes(status) && outgoing.method === 'GET')
        if (keepsMethod && headers.location !== undefined) url = new URL(headers.location, url)
        else if (proof && credentials?.wantsNonce(response) && nonces < MOST_NONCES) nonces++
        else {
          const isRefused = status === 401 || status === 403
          const remedy: Remedy = isRefused ? await credentials?.onRefusal(response, authorization, mayRenew) : undefined
          if (isRefused && !remedy && url.origin === this.url.origin) this.noteRefusedToken(authorization)
          if (!remedy) return this.withBody({ http, url, status, response })
          if (remedy === 'renewed') mayRenew = false
        }
        response.destroy()
      }
      throw new Error(`more than ${MOST_HOPS} redirects`)
    } catch (error) {
      const message = `The request to ${url.host} failed: ${messageOf(error)}.`
      const failure = error instanceof Unreachable ? error : new Unreachable(message, 'failed')
      const isCut = this.wasCutByUs(outgoing.signal)
      this.wire.event({ event: 'http-end', http, error: isCut ? undefined : failure.message })
      throw failure
    }
  }

  wasCutByUs(signal: AbortSignal | undefined): boolean {
    return this.isClosed || signal?.aborted === true
  }

  private noteRefusedToken(fromSignIn: string | undefined): void {
    const [, fixed] = Object.entries(this.headers).find(([name]) => name.toLowerCase() === 'authorization') ?? []
    const sent = fixed ?? fromSignIn
    const notes = sent === undefined ? [] : notesOnRefusedToken(sent, this.url, fixed !== undefined)
    for (const note of notes) this.wire.event({ event: 'note', ...note })
  }

  private withBody(head: Omit<Incoming, 'type' | 'body'>): Incoming {
    const body = decodedBody(head.response, (message) => {
      incoming.mislabelling = message
      this.wire.event({ event: 'note', message, quirk: 'content-coding' })
    })
    const incoming: Incoming = { ...head, type: mediaTypeOf(head.response), body }
    return incoming
  }

  private async sendHop(
    http: number,
    url: URL,
    { method, signal, body: given, headers: own, isEdited: edited }: Outgoing,
    credentials: Record<string, string>,
    isFirstHop: boolean,
  ): Promise<IncomingMessage> {
    const body = typeof given === 'string' ? Buffer.from(given) : given
    const isHome = url.origin === this.url.origin
    const headers: Record<string, string> = {
      Connection: 'keep-alive',
      'User-Agent': 'wirescope',
      'Accept-Encoding': 'gzip, deflate, br',
      ...(body && { 'Content-Type': 'application/json', 'Content-Length': String(body.length) }),
      ...own,
      ...credentials,
      // The user's headers may be credentials, and so go to the origin that they were given for alone.
      ...(isHome && this.headers),
    }
    if (!isHome) delete headers['Mcp-Session-Id']
    return this.request(url, {
      method,
      headers: await this.cookies.addTo(headers, url),
      body,
      signal,
      onSend: (sent, proxy) => {
        this.wire.event({ event: 'http-request', http, method, url: url.href, proxy, headers: sent })
        if (body && isFirstHop) this.wire.frames([{ t: performance.now(), from: 'client', bytes: body, http, edited }])
      },
    })
  }
}
