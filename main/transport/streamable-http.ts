import { setTimeout as sleep } from 'node:timers/promises'
import { formatDuration } from '@shared/format'
import { backOffMs } from '../util/back-off'
import { type Cursor, readBody } from './http-body'
import type { HttpDialer, Outgoing } from './http-dialer'
import { type Delivery, type SendOptions, timeout, type Transport } from './transport'

/** How long a disconnect waits for the server to acknowledge the end of its session. */
const GOODBYE_MS = 1000
/** How long to wait before opening a stream again, unless the server has said. It doubles while that fails. */
const REOPEN_MS = { least: 20, usual: 1000, most: 30_000 }

type Ending = Delivery & { status: number; isStream: boolean }

/** Each frame is a POST, answered by one JSON body or by a stream of events. */
export class StreamableHttpTransport implements Transport {
  readonly kind = 'http'
  private sessionId: string | undefined
  /** These are set once a handshake has shown that this is a revision whose streams are opened, and resumed, by GET. */
  private listenHeaders: Record<string, string> | undefined
  private listening = new AbortController()

  constructor(private readonly dialer: HttpDialer) {}

  async start(): Promise<void> {}

  async send(body: string | Buffer, options: SendOptions = {}): Promise<Delivery> {
    const { answered, signal } = options
    const cursor: Cursor = {}
    const headers = { Accept: 'application/json, text/event-stream', ...options.headers }
    const delivery = await this.exchange({ ...options, method: 'POST', body, headers }, cursor)
    if (!this.listenHeaders || cursor.id === undefined || !answered || answered.aborted) return delivery
    return (await this.keepOpen(cursor, signal ? AbortSignal.any([signal, answered]) : answered)) ?? delivery
  }

  listen(headers: Record<string, string>, onSessionLost?: () => void): void {
    this.listenHeaders = headers
    this.listening.abort()
    this.listening = new AbortController()
    const { signal } = this.listening
    const cursor: Cursor = {}
    // The stream is optional, and its failure is in the session.
    this.get(cursor, signal)
      .then(({ isStream }) => (isStream ? this.keepOpen(cursor, signal) : undefined))
      .then((refusal) => refusal?.status === 404 && !signal.aborted && onSessionLost?.())
      .catch(() => {})
  }

  stopListening(): void {
    this.listening.abort()
  }

  sessionHeaders(): Record<string, string> {
    return this.sessionId === undefined ? {} : { 'Mcp-Session-Id': this.sessionId }
  }

  forgetSession(): boolean {
    const hadOne = this.sessionId !== undefined
    this.sessionId = undefined
    this.listening.abort()
    return hadOne
  }

  async close(): Promise<void> {
    this.listening.abort()
    if (this.sessionId !== undefined) {
      const goodbye = this.exchange({ method: 'DELETE', headers: this.listenHeaders }).catch(() => {})
      await Promise.race([goodbye, timeout(GOODBYE_MS, undefined)])
    }
    this.dialer.close()
  }

  /** Opens a stream that has ended again, and again, until it is no longer wanted or the server refuses. */
  private async keepOpen(cursor: Cursor, signal: AbortSignal): Promise<Ending | undefined> {
    let failures = 0
    while (!signal.aborted && !this.dialer.isClosed) {
      const asked = Math.max(cursor.retryMs ?? REOPEN_MS.usual, REOPEN_MS.least)
      const wait = backOffMs(failures, { least: asked, most: REOPEN_MS.most })
      const from = cursor.id === undefined ? '' : `, after event ${cursor.id}`
      const message = `An event stream ended. Opening it again in ${formatDuration(wait)}${from}.`
      this.dialer.wire.event({ event: 'note', message })
      await sleep(Math.min(wait, 2 ** 31 - 1), undefined, { signal, ref: false }).catch(() => {})
      if (signal.aborted) break
      const idBefore = cursor.id
      const openedAt = performance.now()
      const outcome = await this.get(cursor, signal).catch(() => undefined)
      if (outcome?.isStream === false) return outcome
      failures = cursor.id !== idBefore || performance.now() - openedAt > REOPEN_MS.most ? 0 : failures + 1
    }
    return undefined
  }

  private get(cursor: Cursor, signal: AbortSignal): Promise<Ending> {
    const resuming = cursor.id && { 'Last-Event-ID': Buffer.from(cursor.id).toString('latin1') }
    const headers = { Accept: 'text/event-stream', ...this.listenHeaders, ...resuming }
    return this.exchange({ method: 'GET', headers, signal }, cursor)
  }

  private async exchange(outgoing: Outgoing, cursor?: Cursor): Promise<Ending> {
    const incoming = await this.dialer.open({ ...outgoing, headers: { ...outgoing.headers, ...this.sessionHeaders() } })
    const { status, response, type } = incoming
    if (status < 300) this.sessionId ??= response.headersDistinct['mcp-session-id']?.[0] || undefined
    outgoing.onStatus?.(status)
    const problem = await readBody(this.dialer, incoming, { signal: outgoing.signal, cursor, isLenient: true })
    return { problem, status, isFinal: status !== 202, isStream: status === 200 && type === 'text/event-stream' }
  }
}
