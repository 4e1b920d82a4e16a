/** Asking a 2026-07-28 client: its call is answered with the questions, and it sends the call again with the answers. */
import { randomUUID } from 'node:crypto'
import { isObjectText, type JsonText, member, objectText, quote, stringAt } from '@shared/json/text'
import { errorReply, type Reply } from '../protocol/reply'
import { Pending } from '../util/pending'

const STATE_PREFIX = 'wirescope-round-'
const ROUND_WAIT_MS = 10 * 60_000
const MOST_SUSPENDED = 1000

/** The request that carries a call at present. */
export interface Carrier {
  id: JsonText
  params: JsonText | undefined
  /** Sends a message that belongs with it. */
  send(text: JsonText): void
  respond(reply: Reply): void
}

/** The calls whose clients have their questions, by `requestState`. The next round may come on another connection. */
const suspended = new Map<string, Rounds>()

/** The call that a request continues, or `expired` if its state was ours and is no longer known. */
export function roundsOf(requestState: JsonText | undefined): Rounds | 'expired' | undefined {
  const state = stringAt(requestState)
  return state?.includes(STATE_PREFIX) ? (suspended.get(state) ?? 'expired') : undefined
}

/** One call, which may outlive the request that began it. */
export class Rounds {
  readonly stop = new AbortController()
  private readonly questions = new Pending<string, JsonText, Reply>()
  private asked = 0
  /** Set while the client has the questions. */
  private suspension: { state: string; timer: NodeJS.Timeout } | undefined
  private reply: Reply | undefined

  constructor(public carrier: Carrier) {}

  send(text: JsonText): void {
    if (!this.suspension) this.carrier.send(text)
  }

  /** Questions that are put together go out in one round. */
  ask(method: string, params: JsonText | undefined, given?: string, signal?: AbortSignal): Promise<Reply> {
    const key = given ?? (this.asked++ === 0 ? 'input' : `input${this.asked}`)
    // A server that gave no state lets a client answer before it is asked.
    const ready = given === undefined || this.asked++ > 0 ? undefined : this.answerTo(key)
    if (ready) return Promise.resolve({ result: ready })
    setImmediate(() => this.proceed())
    const ending = signal ? AbortSignal.any([signal, this.stop.signal]) : this.stop.signal
    const request = objectText({ method: quote(method), params })
    return this.questions.wait(key, request, ending, () => errorReply(-32603, 'The client gave no answer.'))
  }

  /** A call that ends while the client has its questions is answered when the client comes back. */
  finish(reply: Reply): void {
    this.reply = reply
    this.proceed()
  }

  resume(carrier: Carrier): void {
    this.endSuspension()
    this.carrier = carrier
    for (const [key] of this.questions.entries) {
      const result = this.answerTo(key)
      if (result) this.questions.answer(key, { result })
    }
    this.proceed()
  }

  private answerTo(key: string): JsonText | undefined {
    const result = member(this.carrier.params, 'inputResponses', key)
    return isObjectText(result) ? result : undefined
  }

  private endSuspension(): void {
    const { state = '', timer } = this.suspension ?? {}
    this.suspension = undefined
    clearTimeout(timer)
    suspended.delete(state)
  }

  private expire(): void {
    this.endSuspension()
    this.stop.abort()
  }

  /** On stdio a server's question may have been taken for this call's and be another's, so it is put in any case. */
  private proceed(): void {
    const { reply } = this
    if (this.suspension) return
    if (this.questions.size === 0) {
      this.reply = undefined
      if (reply) this.carrier.respond(reply)
      return
    }
    const state = STATE_PREFIX + randomUUID()
    this.suspension = { state, timer: setTimeout(() => this.expire(), ROUND_WAIT_MS).unref() }
    const [oldest] = suspended.set(state, this).values()
    if (suspended.size > MOST_SUSPENDED) oldest?.expire()
    const inputRequests = objectText(Object.fromEntries(this.questions.entries))
    this.carrier.respond({
      result: objectText({ resultType: quote('input_required'), inputRequests, requestState: quote(state) }),
    })
  }
}
