import { envelopesOf } from '@shared/envelope'
import { GATEWAY_SERVER } from '@shared/hub'
import { otherSide, type Side } from '@shared/intercept'
import type { JsonText } from '@shared/json/text'
import { type BreakpointSource, Interceptor } from '../intercept/interceptor'
import { onOneLine } from '../protocol/messages'
import type { Behaviour } from '../server/behaviour'
import { Responder } from '../server/responder'
import type { ClientLink, Service } from '../server/service'
import type { SessionWriter } from '../session/writer'

/** A responder for one session of one client, whose frames are recorded and pass the breakpoints both ways. */
export function clientSession(
  link: ClientLink,
  session: SessionWriter,
  breakpoints: BreakpointSource,
  behaviour: Behaviour,
): Service & { responder: Responder } {
  const interceptor = new Interceptor(breakpoints, GATEWAY_SERVER, session)
  const responder = new Responder((bytes, about) => pass('server', bytes, about), behaviour)

  function pass(from: Side, bytes: Buffer, about?: JsonText): void {
    const forward = (frame: Buffer, edited: boolean): void => deliver(from, frame, about, edited)
    const reply = (frame: Buffer): void => deliver(otherSide(from), frame, undefined, true)
    if (!interceptor.intercept(from, bytes, { forward, reply, cut: link.hangUp })) deliver(from, bytes, about)
  }

  function deliver(from: Side, bytes: Buffer, about: JsonText | undefined, edited?: boolean): void {
    const isJson = (from === 'server' && !edited) || envelopesOf(bytes) !== undefined
    session.frame({ t: performance.now(), from, bytes, edited }, isJson)
    if (from === 'client') return responder.receive(isJson ? onOneLine(bytes) : bytes)
    session.commit()
    link.send(bytes, about)
  }

  async function close(patience?: AbortSignal): Promise<void> {
    await responder.close(patience)
    interceptor.close()
    session.event({ event: 'close' })
    session.close()
  }

  return { responder, receive: (bytes) => pass('client', bytes), close }
}
