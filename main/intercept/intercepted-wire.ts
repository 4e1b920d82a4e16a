import type { Frame } from '@shared/frame'
import type { Target } from '@shared/intercept'
import type { Interception } from '../client/options'
import { BodyHeaders } from '../protocol/body-headers'
import type { Delivery, SendOptions, Transport, Wire } from '../transport/transport'
import { bufferOf } from '../util/bytes'
import { type BreakpointSource, Interceptor } from './interceptor'

const CUT = { message: 'A breakpoint cut the connection.', label: 'cut' }

/** Gives the `interpose` option that puts a connection under these breakpoints. */
export function interposer(breakpoints: BreakpointSource, server: Target): (wire: Wire) => Interception {
  return (wire) => new InterceptedWire(new Interceptor(breakpoints, server, wire), wire)
}

/** Puts an interceptor between a transport and whoever uses it: our own client, or a bridge. */
export class InterceptedWire implements Interception {
  /** For the transport. */
  readonly wire: Wire
  /** Knows the tools' `x-mcp-header` marks, from the lists that have passed. */
  readonly bodyHeaders = new BodyHeaders()
  /** HTTP exchanges whose end says nothing of their answer, because a breakpoint has taken one of their frames. */
  private readonly taken = new Set<number | undefined>()
  /** Answers a request of the server's, past the breakpoints. */
  private answer: ((reply: Buffer) => void) | undefined

  constructor(
    readonly interceptor: Interceptor,
    private readonly inner: Wire,
  ) {
    this.wire = { ...inner, frames: (frames) => this.receive(frames) }
  }

  get isHolding(): boolean {
    return this.interceptor.held > 0
  }

  close(): void {
    this.interceptor.close()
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
      const pending =
        frame.from === 'server' &&
        this.interceptor.intercept('server', bufferOf(frame.bytes), {
          forward: (bytes, edited) => this.inner.frames([{ ...frame, t: performance.now(), bytes, edited }]),
          reply: (bytes) => this.answer?.(bytes),
          cut: () => this.inner.lost(CUT),
        })
      if (!pending) this.inner.frames([frame])
      else if (frame.http !== undefined) this.taken.add(frame.http)
    }
  }

  private async send(
    send: Transport['send'],
    frame: string | Buffer,
    options: SendOptions,
  ): Promise<Delivery | undefined> {
    const version = options.headers?.['MCP-Protocol-Version']
    const answerHeaders: Record<string, string> = version ? { 'MCP-Protocol-Version': version } : {}
    this.answer = (reply) => send(reply, { headers: answerHeaders, isEdited: true }).catch(() => {})
    const forward = async (bytes: string | Buffer, isEdited: boolean): Promise<Delivery | undefined> => {
      let exchange: number | undefined
      const headers = isEdited ? this.bodyHeaders.refreshed(options.headers ?? {}, bytes.toString()) : options.headers
      const delivery = await send(bytes, { ...options, headers, isEdited, onExchange: (http) => (exchange = http) })
      return this.taken.delete(exchange) ? undefined : delivery
    }
    if (!this.interceptor.isActive) return forward(frame, false)
    const pending = this.interceptor.intercept('client', Buffer.from(frame), {
      forward,
      reply: (bytes) => this.inner.frames([{ t: performance.now(), from: 'server', bytes, edited: true }]),
      cut: () => this.inner.lost(CUT),
      gone: options.signal,
    })
    return pending ?? forward(frame, false)
  }
}
