import { bodyText, type Envelope, envelopesOf, idKey, kindOf, messageText } from '@shared/envelope'
import type { AbandonReason, Frame, SessionEvent } from '@shared/frame'
import { otherSide, type Side } from '@shared/intercept'
import { type JsonText, member, members, numberAt } from '@shared/json/text'
import { META } from '@shared/meta'
import { isFailure, type Outcome } from '@shared/outcome'
import { type Call, type Exchange, isHandshake, type Moment, type Placement, type Post } from './call'
import { Continuations } from './continuations'
import { OpenExchanges } from './open-exchanges'
import { logicalParams } from './params'
import { HEADER_MISMATCH, sequelOf, taskIn, taskOutcome } from './results'

/** After these statuses a client sends a request again, once it has signed in or begun a new session. */
const RETRIED_STATUSES = [401, 403, 404]
const UNRELATED: Placement = { role: 'other' }

/** Two starts of a server that are less than this apart may have run side by side. */
export const OVERLAP_MS = 60_000

export const ABANDONED: Record<AbandonReason, Outcome> = {
  cancelled: 'cancelled',
  timeout: 'timeout',
  closed: 'lost',
  undelivered: 'lost',
  refused: 'error',
}

type Origin = Pick<Frame, 't' | 'from' | 'http'>

/**
 * Turns one connection's frames and events into calls. It is told the same things live and from a file, so both agree.
 * It holds only what is still open.
 */
export class CallTracker {
  private order = 0
  private t = 0
  private readonly open = new OpenExchanges((exchange) => this.giveUp(exchange, 'lost'))
  private readonly continuations = new Continuations()
  /** Calls that wait for their client's next round or poll. */
  private readonly resting = new Set<Call>()
  /** What events have said of a request that is yet to come. */
  private readonly announced = { aside: new Set<JsonText>(), hop: new Map<JsonText, string>() }
  private refused: Exchange | undefined
  /** The transport is HTTP+SSE, whose POSTs are not answered in their responses. */
  isLegacySse = false
  /** The last two handshakes came close together. In a host's log, the lines of two processes may then be mixed. */
  mayOverlap = false
  private initializedAt = -Infinity

  /** `onChange` is told when an exchange, or through it its call, has got an outcome. */
  constructor(private readonly onChange: (exchange: Exchange) => void = () => {}) {}

  get now(): Moment {
    return { order: this.order, t: this.t }
  }

  /** The unanswered request of this side that has this id. */
  awaiting(from: Side, id: JsonText): Exchange | undefined {
    return this.open.byId[from].get(idKey(id))
  }

  /** The client's request that what the server says is about: the one it posted, or else its latest that is pending. */
  during(http: number | undefined): Exchange | undefined {
    return this.posted(http) ?? this.underWay.at(-1)
  }

  /** The client's own requests that are pending, oldest first. */
  get underWay(): Exchange[] {
    return [...this.open.all.keys()].filter(
      ({ call }) => call.from === 'client' && call.outcome === 'pending' && !call.isAside,
    )
  }

  /** The ids of the client's requests that have had no answer, also of those that it has given up. */
  get unansweredIds(): JsonText[] {
    return [...this.open.byId.client.keys()]
  }

  posted(http: number | undefined): Exchange | undefined {
    return this.open.posts.get(http)?.unanswered[0]
  }

  /** Takes one message of a frame, or with no envelope, a frame that holds none. */
  message(frame: Origin, envelope: Envelope | undefined): Placement {
    this.order++
    this.t = frame.t
    const { from, http } = frame
    if (from === 'stderr') return UNRELATED
    const kind = envelope && kindOf(envelope)
    if (envelope && kind === 'request') return this.request(from, envelope, http)
    if (envelope && kind === 'answer') return this.answer(from, envelope, http)
    if (envelope && kind === 'notification') return this.notification(from, envelope)
    const post = from === 'server' ? this.open.posts.get(http) : undefined
    if (post) post.hasOtherBody = true
    // It has the version and the id of an answer, and neither a result nor an error.
    const exchange = envelope?.hasVersion && envelope.id ? this.awaiting(otherSide(from), envelope.id) : undefined
    return exchange && this.giveUp(exchange, 'error') ? { role: 'other', exchange } : UNRELATED
  }

  /** Returns the exchanges that the event began, ended or explained. */
  event(event: SessionEvent, t: number): Exchange[] {
    this.order++
    this.t = t
    switch (event.event) {
      case 'abandoned': {
        const exchange =
          this.awaiting('client', event.id) ??
          [...this.resting].findLast(({ latest }) => latest.id === idKey(event.id))?.latest
        if (exchange) this.giveUp(exchange, ABANDONED[event.reason])
        return exchange ? [exchange] : []
      }
      case 'withheld':
        return event.isReplaced ? [] : this.withheld(event.from === 'client' ? 'client' : 'server', event.text)
      case 'http-end':
        return this.endPost(event)
      case 'exit':
      case 'close':
        return this.end()
      case 'http-response':
        this.takeStatus(this.open.posts.get(event.http), event.status)
        break
      case 'sse':
        this.isLegacySse ||= event.name === 'endpoint'
        break
      case 'aside':
        this.announced.aside.add(idKey(event.id))
        break
      case 'hop': {
        const exchange = this.awaiting('client', event.id)
        if (exchange?.outcome !== 'pending') this.announced.hop.set(idKey(event.id), event.call)
        else exchange.call.hop = event.call
        return exchange?.outcome === 'pending' ? [exchange] : []
      }
    }
    return []
  }

  /** Nothing more can be answered. Returns the exchanges whose calls were lost by that. */
  end(): Exchange[] {
    const unfinished = [...this.open.clear(), ...Array.from(this.resting, ({ latest }) => latest)]
    return unfinished.filter((exchange) => this.giveUp(exchange, 'lost'))
  }

  private request(from: Side, envelope: Envelope, http: number | undefined, isWithheld = false): Placement {
    const { method = '', name, links } = envelope
    const id = idKey(envelope.id ?? '')
    const isAside = from === 'client' && this.announced.aside.delete(id)
    const isOwn = from === 'client' && !isWithheld
    const retryOf = isOwn && !isAside && !isHandshake(method) ? this.retried(envelope) : undefined
    const continued = isOwn && !retryOf ? this.continuations.take({ method, name, isAside }, envelope) : undefined
    // A new call gets its first and its latest exchange below.
    const call = continued?.call ?? ({ from, method, name, outcome: 'pending', isAside, isWithheld, retryOf } as Call)
    const exchange: Exchange = {
      call,
      id,
      method,
      part: continued?.part ?? 'first',
      links,
      meta: links?._meta === undefined ? undefined : new Map(members(links._meta)),
      sent: this.now,
      outcome: 'pending',
      isAnswered: false,
    }
    if (!continued) call.first = exchange
    if (!continued || carriesOn(exchange)) {
      this.resting.delete(call)
      call.latest = exchange
      call.outcome = 'pending'
      call.ended = undefined
    }
    if (isOwn && this.announced.hop.has(id)) call.hop = this.announced.hop.get(id)
    if (isOwn) this.announced.hop.delete(id)
    const post = from === 'client' && http !== undefined ? { http, params: bodyText(envelope) } : undefined
    if (isOwn && method === 'initialize') {
      this.mayOverlap = this.t - this.initializedAt < OVERLAP_MS
      this.initializedAt = this.t
    }
    const isIdInUse = this.open.add(exchange, post) && !this.mayOverlap
    if (method === 'tasks/cancel' && continued) this.settle(exchange, 'cancelled')
    return { role: 'request', exchange, isIdInUse }
  }

  private withheld(from: Side, text = ''): Exchange[] {
    const requests = envelopesOf(Buffer.from(text))?.filter((envelope) => kindOf(envelope) === 'request') ?? []
    return requests.flatMap((envelope) => this.request(from, envelope, undefined, true).exchange ?? [])
  }

  /** The refused call that this request, being the next, repeats. */
  private retried(envelope: Envelope): Call | undefined {
    const { refused } = this
    this.refused = undefined
    if (!refused || refused.method !== envelope.method) return undefined
    const before = logicalParams(refused.method, refused.post?.params)
    return before === logicalParams(refused.method, bodyText(envelope)) ? refused.call : undefined
  }

  private answer(from: Side, envelope: Envelope, http: number | undefined): Placement {
    const asker = otherSide(from)
    const id = idKey(envelope.id ?? 'null')
    const isError = envelope.error === 'present'
    const posted = (from === 'server' && this.open.posts.get(http)?.unanswered) || []
    // An HTTP server may refuse a POST with an error that has no id of ours. It answers what was posted.
    const refusal = isError ? posted.find(({ outcome }) => outcome === 'pending' || outcome === 'error') : undefined
    const exchange =
      posted.find((other) => other.id === id) ??
      (id === 'null' ? refusal : undefined) ??
      this.open.byId[asker].get(id) ??
      refusal
    if (!exchange) return { role: 'unmatched', isRepeat: this.open.wasAnswered(asker, id) }
    if (!isError && asker === 'client' && exchange.part !== 'task')
      exchange.sequel = sequelOf(exchange.links, envelope.links)
    exchange.isAnswered = true
    this.open.remove(exchange)
    if (exchange.outcome === 'pending') {
      const resultOutcome = envelope.isError ? 'tool-error' : 'ok'
      exchange.outcome = isError ? 'error' : resultOutcome
      if (!isError && asker === 'client') this.continuations.expect(exchange, envelope, this.order)
      if (isError && exchange.post && numberAt(messageText(envelope), 'error', 'code') === HEADER_MISMATCH)
        this.refuse(exchange)
      this.settle(exchange, callOutcome(exchange, envelope))
    }
    return { role: 'answer', exchange }
  }

  private notification(from: Side, { method, links }: Envelope): Placement {
    if (!links) return UNRELATED
    let exchange: Exchange | undefined
    if (method === 'notifications/progress') exchange = this.open.withToken(otherSide(from), links.progressToken)
    else if (method === 'notifications/cancelled') {
      exchange = this.awaiting(from, links.requestId ?? 'null')
      if (exchange) this.giveUp(exchange, 'cancelled')
    } else if (method === 'notifications/subscriptions/acknowledged') {
      // A stream of notifications has its answer in this, and its request stays open.
      exchange = this.awaiting('client', member(links._meta, `${META}subscriptionId`) ?? 'null')
      if (exchange) this.settle(exchange, 'ok')
    }
    return exchange ? { role: 'other', exchange } : UNRELATED
  }

  private takeStatus(post: Post | undefined, status: number): void {
    const exchange = post?.unanswered.at(-1)
    if (!post || !exchange) return
    post.status = status
    if (RETRIED_STATUSES.includes(status)) this.refuse(exchange)
    else if (this.refused === exchange) this.refused = undefined
  }

  private refuse(exchange: Exchange): void {
    if (!exchange.call.isAside && !isHandshake(exchange.method)) this.refused = exchange
  }

  /** A stream that merely ends may be resumed, so it leaves its requests pending. */
  private endPost({ http, error, text, base64 }: Extract<SessionEvent, { event: 'http-end' }>): Exchange[] {
    const post = this.open.posts.get(http)
    if (!post) return []
    const { status = 0, hasOtherBody = (text ?? base64) !== undefined } = post
    post.isBrokenOff = error !== undefined
    const isRefused = status >= 300 || (status === 200 && hasOtherBody && !this.isLegacySse)
    const isLost = status === 0 && post.isBrokenOff
    if (!isRefused && !isLost) return []
    return post.unanswered.filter((exchange) => this.giveUp(exchange, isRefused ? 'error' : 'lost'))
  }

  /** Ends an exchange that has no answer, or a call that rests after one. Returns whether anything was pending. */
  private giveUp(exchange: Exchange, outcome: Outcome): boolean {
    if (exchange.outcome === 'pending') exchange.outcome = outcome
    else if (!this.resting.has(exchange.call)) return false
    this.settle(exchange, outcome)
    return true
  }

  /** The first outcome stands. A call that its answer leaves pending rests until its client goes on. */
  private settle(exchange: Exchange, outcome: Outcome): void {
    const { call } = exchange
    const isOpen = call.outcome === 'pending'
    if (isOpen && outcome === 'pending' && call.latest === exchange) this.resting.add(call)
    if (isOpen && outcome !== 'pending' && (call.latest === exchange || exchange.part === 'task')) {
      this.resting.delete(call)
      call.outcome = outcome
      call.ended = this.now
    }
    this.onChange(exchange)
  }
}

/** A task that has ended may still be asked about, to no effect on its call. A poll that failed may be repeated. */
function carriesOn({ call, part, method }: Exchange): boolean {
  if (part !== 'task' || call.outcome === 'pending') return true
  return method !== 'tasks/cancel' && call.latest.method === 'tasks/get' && isFailure(call.latest.outcome)
}

/** What an exchange's answer makes of its call. */
function callOutcome({ part, sequel, method, outcome }: Exchange, answer: Envelope): Outcome {
  if (sequel === 'round') return 'pending'
  if (sequel === 'task') return taskOutcome(taskIn(bodyText(answer) ?? '{}'))
  if (part !== 'task' || method === 'tasks/result' || outcome === 'error') return outcome
  return method === 'tasks/get' ? taskOutcome(bodyText(answer) ?? '{}') : 'pending'
}
