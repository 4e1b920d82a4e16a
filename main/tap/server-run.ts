import { envelopesOf, idKey } from '@shared/envelope'
import type { Frame, SessionEvent } from '@shared/frame'
import { type JsonText, quote } from '@shared/json/text'
import { DEFAULT_TIMEOUT_SECONDS, type StdioServer } from '@shared/server'
import { DebuggerWatch } from '../client/debugger'
import { Peer, type RequestResult } from '../client/peer'
import { InterceptedWire } from '../intercept/intercepted-wire'
import { requestText } from '../protocol/messages'
import { StdioTransport } from '../transport/stdio'
import type { Loss, Transport } from '../transport/transport'
import type { Pace } from '../util/pace'
import type { TapSession } from './tap-session'

/** No host is likely to choose such an id. */
const OWN_ID = 'wirescope-reload-'
let ownIds = 0

export const ownId = (): JsonText => quote(`${OWN_ID}${++ownIds}`)

interface RunEvents {
  /** What is for the host, after the breakpoints. It has not been recorded. */
  onFrame(frame: Frame): void
  onLost(loss: Loss): void
  pace: Pace
}

/** One process of a server that a tap restarts. The tap's own requests to it are recorded, and kept from the host. */
export class ServerRun {
  /** What is sent on this passes the breakpoints. */
  readonly transport: Transport
  private readonly own: Peer
  private readonly ownIds = new Set<JsonText>()
  private readonly debugger = new DebuggerWatch()
  /** Sends past the breakpoints. */
  private readonly direct: Pick<Transport, 'kind' | 'send'>
  private exit: SessionEvent | undefined
  isOver = false

  constructor(
    private readonly server: StdioServer,
    private readonly tap: TapSession,
    private readonly events: RunEvents,
  ) {
    const intercepted = new InterceptedWire(tap.interceptor, {
      frames: (frames) => frames.forEach((frame) => this.take(frame)),
      event: (event) => this.record(event),
      lost: (loss) => this.lose(loss),
      pace: events.pace,
    })
    const transport = new StdioTransport(server, {
      ...intercepted.wire,
      frames: (frames) => frames.forEach((frame) => this.takeOwn(frame) || intercepted.wire.frames([frame])),
    })
    this.direct = { kind: transport.kind, send: transport.send.bind(transport) }
    this.transport = intercepted.around(transport)
    this.own = new Peer({
      transport: () => this.direct,
      isHeld: () => this.debugger.mayHold,
      write: (event) => tap.session.event(event),
    })
  }

  /** Sends a frame of the host's that an earlier process has had. */
  repeat(frame: string): void {
    void this.direct.send(frame, { isEdited: true })
  }

  request(method: string, params: JsonText | undefined, aside: string): Promise<RequestResult> {
    const id = ownId()
    if (this.isOver)
      return Promise.resolve({ status: 'failed', id, reason: 'closed', message: 'The server has ended.' })
    this.ownIds.add(id)
    const text = requestText(id, method, params)
    const timeoutMs = (this.server.timeoutSeconds ?? DEFAULT_TIMEOUT_SECONDS) * 1000
    return this.own.request({ method, verbatim: { id, text } }, { timeoutMs, aside })
  }

  async close(isHurried = false): Promise<void> {
    this.isOver = true
    this.own.abandonAll('cancelled', 'The server was stopped.')
    await this.transport.close(isHurried)
    if (this.exit) this.tap.session.event(this.exit)
    this.exit = undefined
  }

  private takeOwn(frame: Frame): boolean {
    this.debugger.frame(frame)
    const envelopes = frame.from !== 'stderr' && this.ownIds.size > 0 ? envelopesOf(frame.bytes) : undefined
    const id = idKey(envelopes?.[0]?.id ?? '')
    if (!this.ownIds.has(id)) return false
    if (frame.from === 'server') this.ownIds.delete(id)
    this.tap.record(frame)
    this.own.take(frame, envelopes)
    return true
  }

  private take(frame: Frame): void {
    if (frame.from === 'server') this.events.onFrame(frame)
    else this.tap.recordAndEcho(frame)
  }

  private record(event: SessionEvent): void {
    this.debugger.event(event)
    // An exit ends every open call, so it is written after the errors that the host gets for them.
    if (event.event === 'exit') this.exit = event
    else this.tap.session.event(event)
  }

  private lose(loss: Loss): void {
    if (this.isOver) return
    this.own.abandonAll('closed', loss.message)
    this.events.onLost(loss)
    void this.close()
  }
}
