/** The gateway's side towards one session of one client: recorded, under the breakpoints, and answered by a router. */
import { envelopesOf } from '@shared/envelope'
import { GATEWAY_SERVER } from '@shared/hub'
import type { JsonText } from '@shared/json/text'
import { isModern } from '@shared/revisions'
import { type BreakpointSource, Interceptor } from '../intercept/interceptor'
import type { Caller, IncomingCall } from '../server/behaviour'
import { onOneLine } from '../protocol/messages'
import { Responder } from '../server/responder'
import type { ClientLink, Service } from '../server/service'
import type { SessionWriter } from '../session/writer'
import { infoOf } from './greeting'
import type { Host, RoutedCall } from './host'
import type { Router } from './router'

interface ClientSessionOptions {
  breakpoints: BreakpointSource
  nextHop(): string
  join(host: Host, caller: Caller): Router
  leave(host: Host, router: Router): void
  onClose(): void
}

export class ClientSession implements Service {
  private readonly interceptor: Interceptor
  private readonly responder: Responder
  private readonly host: Host
  /** A client on stdio may probe for 2026-07-28, and then go on with a handshake after all. */
  private joined: { router: Router; isModern: boolean } | undefined

  constructor(
    private readonly link: ClientLink,
    private readonly session: SessionWriter,
    private readonly options: ClientSessionOptions,
  ) {
    this.interceptor = new Interceptor(options.breakpoints, GATEWAY_SERVER, session)
    this.responder = new Responder((message, about) => this.send(message, about), {
      info: () => infoOf(this.joined?.router.routes ?? []),
      greeting: (caller) => this.routerFor(caller).greeting(),
      handle: (call) => this.routerFor(call).handle(this.routed(call)),
      listen: (uris, call) => this.routerFor(call).listen(uris, call.signal),
      onNotification: (method, params) => this.joined?.router.notify(method, params),
      close: async () => this.end(),
    })
    this.host = { responder: this.responder, pace: link.pace }
  }

  receive(bytes: Buffer): void {
    const forward = (frame: Buffer, edited: boolean): void => this.take(frame, edited)
    const reply = (frame: Buffer): void => this.deliver(frame, undefined, true)
    if (!this.interceptor.intercept('client', bytes, { forward, reply, cut: this.link.hangUp })) this.take(bytes)
  }

  close(patience?: AbortSignal): Promise<void> {
    return this.responder.close(patience)
  }

  private send(bytes: Buffer, about: JsonText | undefined): void {
    const forward = (frame: Buffer, edited: boolean): void => this.deliver(frame, about, edited)
    const reply = (frame: Buffer): void => this.take(frame, true)
    if (!this.interceptor.intercept('server', bytes, { forward, reply, cut: this.link.hangUp }))
      this.deliver(bytes, about)
  }

  private take(bytes: Buffer, edited?: boolean): void {
    const messages = envelopesOf(bytes)
    this.session.frame({ t: performance.now(), from: 'client', bytes, edited }, messages !== undefined)
    const line = messages ? onOneLine(bytes) : bytes
    this.responder.receive(line, line === bytes ? messages : undefined)
  }

  private deliver(bytes: Buffer, about: JsonText | undefined, edited?: boolean): void {
    this.session.frame({ t: performance.now(), from: 'server', bytes, edited }, edited ? undefined : true)
    this.session.commit()
    this.link.send(bytes, about)
  }

  private routed(call: IncomingCall): RoutedCall {
    const hop = call.method === 'tools/call' ? this.options.nextHop() : undefined
    if (hop) this.session.event({ event: 'hop', id: call.id, call: hop })
    return Object.assign(call, { hop, host: this.host })
  }

  private routerFor(caller: Caller): Router {
    const isNewer = isModern(caller.revision)
    if (this.joined?.isModern === isNewer) return this.joined.router
    this.leave()
    this.joined = { router: this.options.join(this.host, caller), isModern: isNewer }
    return this.joined.router
  }

  private leave(): void {
    if (this.joined) this.options.leave(this.host, this.joined.router)
  }

  private end(): void {
    this.leave()
    this.interceptor.close()
    this.session.event({ event: 'close' })
    this.session.close()
    this.options.onClose()
  }
}
