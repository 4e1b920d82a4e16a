/**
 * Roots from a host of 2026-07-28 for an older server. The server asks when it likes, most often as it starts, and the
 * host can be asked only during a call. So the question waits for the next call, and is put again before each later
 * one, since such a host has no way to say that its roots have changed.
 */
import { type JsonText, member } from '@shared/json/text'
import { NEWEST_LEGACY_REVISION } from '@shared/revisions'
import type { Connection } from '../client/connection'
import { errorReply, type Reply } from '../protocol/reply'
import type { IncomingCall } from '../server/behaviour'
import { timeout } from '../transport/transport'
import { Pending } from '../util/pending'

/** A server that lists nothing until it has its roots would never be called. */
const BLOCKED_MS = 2000
/** How long a server has to ask again, once it is told of a change. */
const ASK_AGAIN_MS = 1000
/** Nothing says when a server has taken up new roots. `server-filesystem` looks at each folder first. */
const TAKE_UP_MS = 250

const QUESTION = { method: 'roots/list', params: undefined, revision: NEWEST_LEGACY_REVISION }

export class RootsRelay {
  private known: JsonText | undefined
  private isWanted = false
  private readonly held = new Pending<symbol, undefined, Reply>()
  private onAsked: (() => void) | undefined
  private takingUp: Promise<unknown> | undefined

  constructor(private readonly isListing: () => boolean) {}

  async answer(call: IncomingCall | undefined, signal: AbortSignal): Promise<Reply> {
    this.isWanted = true
    this.onAsked?.()
    if (this.known !== undefined) return { result: this.known }
    if (call) {
      const reply = await call.ask({ ...QUESTION, signal })
      if ('result' in reply) this.known = reply.result
      return reply
    }
    const question = Symbol()
    const refusal = errorReply(-32603, 'The host can be asked for its roots only during a call.')
    setTimeout(() => this.isListing() && this.held.answer(question, refusal), BLOCKED_MS).unref()
    return this.held.wait(question, undefined, signal, () => refusal)
  }

  /** Resolves when the server has the roots that this call's host has now. */
  async beforeCall(call: IncomingCall, connection: Connection): Promise<void> {
    if (!this.isWanted || !call.canAsk || member(call.capabilities, 'roots') === undefined) return
    const reply = await call.ask(QUESTION)
    if ('result' in reply && reply.result !== this.known) {
      this.known = reply.result
      this.takingUp = this.handOver(reply, connection)
    }
    await this.takingUp
  }

  private async handOver(reply: Reply, connection: Connection): Promise<void> {
    if (this.held.size > 0) this.held.answerAll(reply)
    else {
      const asked = new Promise<void>((resolve) => (this.onAsked = resolve))
      void connection.notify('notifications/roots/list_changed')
      await Promise.race([asked, timeout(ASK_AGAIN_MS, undefined)])
    }
    await timeout(TAKE_UP_MS, undefined)
  }
}
