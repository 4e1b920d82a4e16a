import { readBody } from './http-body'
import type { HttpDialer, Outgoing } from './http-dialer'
import { type Delivery, type SendOptions, timeout, type Transport } from './transport'

/** How long a disconnect waits for the server to acknowledge the end of its session. */
const GOODBYE_MS = 1000

/** Each frame is a POST, answered by one JSON body or by a stream of events. */
export class StreamableHttpTransport implements Transport {
  readonly kind = 'http'
  private sessionId: string | undefined
  private listenHeaders: Record<string, string> = {}

  constructor(private readonly dialer: HttpDialer) {}

  async start(): Promise<void> {}

  send(body: string, options: SendOptions = {}): Promise<Delivery> {
    const headers = { Accept: 'application/json, text/event-stream', ...options.headers }
    return this.exchange({ ...options, method: 'POST', body, headers })
  }

  listen(headers: Record<string, string>): void {
    this.listenHeaders = headers
    // The stream is optional, and its failure is in the log.
    this.exchange({ method: 'GET', headers: { Accept: 'text/event-stream', ...headers } }).catch(() => {})
  }

  sessionHeaders(): Record<string, string> {
    return this.sessionId === undefined ? {} : { 'Mcp-Session-Id': this.sessionId }
  }

  forgetSession(): boolean {
    const hadOne = this.sessionId !== undefined
    this.sessionId = undefined
    return hadOne
  }

  async close(): Promise<void> {
    if (this.sessionId !== undefined) {
      const goodbye = this.exchange({ method: 'DELETE', headers: this.listenHeaders }).catch(() => {})
      await Promise.race([goodbye, timeout(GOODBYE_MS, undefined)])
    }
    this.dialer.close()
  }

  private async exchange(outgoing: Outgoing): Promise<Delivery> {
    const incoming = await this.dialer.open({ ...outgoing, headers: { ...outgoing.headers, ...this.sessionHeaders() } })
    const { status, response } = incoming
    if (status < 300) this.sessionId ??= response.headersDistinct['mcp-session-id']?.[0]
    outgoing.onStatus?.(status)
    return { problem: await readBody(this.dialer, incoming, outgoing), isFinal: status !== 202 }
  }
}
