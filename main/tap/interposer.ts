import type { Frame } from '@shared/frame'
import { BodyHeaders } from '../client/body-headers'
import { bufferOf } from '../log/encode'
import type { Delivery, SendOptions, Transport, Wire } from '../transport/transport'
import type { Interceptor, Verdict } from './interceptor'

const CUT = { message: 'A fault rule cut the connection.', label: 'cut' }

/** Puts an interceptor between a transport and whoever uses it: our own client, or a bridge. */
export class Interposer {
  /** For the transport. */
  readonly wire: Wire
  /** Knows the tools' `x-mcp-header` marks, from the lists that have passed. */
  readonly bodyHeaders = new BodyHeaders()
  /** HTTP exchanges whose end says nothing of their answer, because a rule has taken one of their frames. */
  private readonly taken = new Set<number | undefined>()
  /** Answers a request of the server's, past the rules. */
  private answer: ((reply: Buffer) => void) | undefined

  constructor(
    readonly interceptor: Interceptor,
    private readonly inner: Wire,
  ) {
    this.wire = { ...inner, frames: (frames) => this.receive(frames) }
  }

  around(transport: Transport): Transport {
    const send = transport.send.bind(transport)
    return Object.assign(transport, {
      send: (frame: string | Buffer, options: SendOptions = {}) => this.send(send, frame, options),
    })
  }

  private receive(frames: Frame[]): void {
    for (const { from, bytes, http } of frames)
      if (from === 'server' && http !== undefined) this.bodyHeaders.overhear(bufferOf(bytes))
    if (!this.interceptor.isActive) return this.inner.frames(frames)
    for (const frame of frames) {
      const pending = frame.from === 'server' ? this.interceptor.judge('server', bufferOf(frame.bytes)) : undefined
      if (!pending) this.inner.frames([frame])
      else if (frame.http !== undefined) this.taken.add(frame.http)
      void pending?.then(({ forward, isEdited, reply, isCut }) => {
        if (forward) this.inner.frames([{ ...frame, t: performance.now(), bytes: forward, edited: isEdited }])
        if (reply) this.answer?.(reply)
        if (isCut) this.inner.lost(CUT)
      })
    }
  }

  private async send(
    send: Transport['send'],
    frame: string | Buffer,
    options: SendOptions,
  ): Promise<Delivery | undefined> {
    const version = options.headers?.['MCP-Protocol-Version']
    this.answer = (reply) =>
      void send(reply, { headers: version ? { 'MCP-Protocol-Version': version } : {}, isEdited: true }).catch(() => {})
    const pending = this.interceptor.isActive ? this.interceptor.judge('client', Buffer.from(frame)) : undefined
    const { forward, isEdited, reply, isCut }: Omit<Verdict, 'forward'> & { forward?: string | Buffer } = pending
      ? await pending
      : { forward: frame }
    if (reply) this.inner.frames([{ t: performance.now(), from: 'server', bytes: reply, edited: true }])
    if (isCut) this.inner.lost(CUT)
    if (forward === undefined) return undefined

    let exchange: number | undefined
    const headers = isEdited ? this.bodyHeaders.refreshed(options.headers ?? {}, forward.toString()) : options.headers
    const delivery = await send(forward, {
      ...options,
      headers,
      isEdited,
      onExchange: (http) => ((exchange = http), options.onExchange?.(http)),
    })
    return this.taken.delete(exchange) ? undefined : delivery
  }
}
