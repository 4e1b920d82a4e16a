import { formatDuration } from '@shared/format'
import { readBody } from './http-body'
import type { HttpDialer } from './http-dialer'
import { type Delivery, LOSS_LABELS, NoEventStream, type SendOptions, type Transport, Unreachable } from './transport'

const NO_ENDPOINT = 'The stream named no endpoint to post to, as HTTP+SSE requires.'
/** A server that has answered before is awake, and the endpoint is the first thing that it sends on a stream. */
const ENDPOINT_WAIT_MS = 5000
const LABELS: Record<number, string | undefined> = { 200: 'no endpoint', 401: LOSS_LABELS.signIn }

function refusal(status: number, problem = NO_ENDPOINT): Unreachable {
  const label = LABELS[status] ?? `HTTP ${status}`
  return [200, 400, 404, 405, 406].includes(status)
    ? new NoEventStream(problem, label)
    : new Unreachable(problem, label)
}

/** The transport of 2024-11-05: one GET stream carries all that the server says, and names where to POST. */
export class HttpSseTransport implements Transport {
  readonly kind = 'sse'
  private endpoint: URL | undefined

  constructor(
    private readonly dialer: HttpDialer,
    private readonly timeoutMs: number,
  ) {}

  async start(): Promise<void> {
    const { dialer } = this
    const abort = new AbortController()
    const timers = [setTimeout(() => abort.abort(), this.timeoutMs)]
    try {
      const { signal } = abort
      const incoming = await dialer.open({ method: 'GET', headers: { Accept: 'text/event-stream' }, signal })
      if (incoming.http > 1) timers.push(setTimeout(() => abort.abort(), ENDPOINT_WAIT_MS))
      const address = await new Promise<string>((onEndpoint, reject) => {
        void readBody(dialer, incoming, { signal, onEndpoint, isLenient: true }).then((problem) => {
          reject(refusal(incoming.status, problem))
          if (this.endpoint && !dialer.isClosed)
            dialer.wire.lost({ message: problem ?? 'The server closed its event stream.', label: 'closed' })
        })
      })
      const endpoint = URL.canParse(address, incoming.url.href) ? new URL(address, incoming.url) : undefined
      const elsewhere = `The server asked for messages to go to "${address}", which is not on its own origin.`
      if (endpoint?.origin !== incoming.url.origin) throw new Unreachable(elsewhere, 'bad endpoint')
      this.endpoint = endpoint
    } catch (error) {
      if (!abort.signal.aborted || error instanceof NoEventStream) throw error
      throw new Unreachable(
        `The GET for the event stream got no response in ${formatDuration(this.timeoutMs)}.`,
        'failed',
      )
    } finally {
      timers.forEach(clearTimeout)
    }
  }

  async send(body: string | Buffer, options: SendOptions = {}): Promise<Delivery> {
    const incoming = await this.dialer.open({ ...options, method: 'POST', url: this.endpoint, body })
    options.onStatus?.(incoming.status)
    // The answer comes on the stream, so a plain "Accepted" here is not a frame, whatever the status.
    const acknowledgement = incoming.status === 200 ? { ...incoming, status: 202 } : incoming
    return { problem: await readBody(this.dialer, acknowledgement, options), isFinal: false }
  }

  async close(): Promise<void> {
    this.dialer.close()
  }
}
