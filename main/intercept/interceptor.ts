import { setTimeout as sleep } from 'node:timers/promises'
import { type Envelope, envelopesOf, idKey, kindOf } from '@shared/envelope'
import { messageOf } from '@shared/errors'
import { compileFilter } from '@shared/filter/compile'
import type { Subject } from '@shared/filter/fields'
import {
  type Breakpoint,
  type Decision,
  type HeldFrame,
  isFor,
  otherSide,
  type Side,
  type Target,
} from '@shared/intercept'
import { textIn } from '@shared/json/bytes'
import type { JsonText } from '@shared/json/text'
import { parseJson, printJson, tryParseJson } from '@shared/json/value'
import { CallTracker } from '../protocol/call-tracker'
import { answerText } from '../protocol/messages'
import { errorReply } from '../protocol/reply'
import { withUnescaped } from '../session/rows'
import { SLOW_REGEX } from '../session/selection'
import type { SessionWriter } from '../session/writer'
import { bodyFields } from '../util/bytes'
import { withTimeLimit } from '../util/time-limit'
import { timedFinder } from '../util/timed-finder'
import type { Breakpoints } from './breakpoints'

/** Past these, frames go on untouched: a flood must neither bury the window nor fill the memory. */
const MOST_WAITING = { held: 100, all: 10_000 }
const LONGEST_HELD = 4 * 1024 * 1024

const REGEX_MS = 200

/** Where breakpoints come from, and who decides on a held frame. */
export type BreakpointSource = Pick<Breakpoints, 'list' | 'signal' | 'hold'>

/** What can be done with a frame that a breakpoint has stopped. Exactly one of these is called. */
export interface Route<Result> {
  forward(bytes: Buffer, isEdited: boolean): Result
  /** Answers the frame's sender in the other side's place. */
  reply(bytes: Buffer): unknown
  cut(): unknown
  drop?(): Awaited<Result>
  /** Aborts when the sender has given the frame up by closing its HTTP exchange. */
  gone?: AbortSignal
}

/** What becomes of a frame. `reason` goes in the session, unless the frame goes on as it came. */
type Fate = (Decision | { verb: 'cut' }) & { reason: string }

const PASS: Fate = { verb: 'continue', reason: '' }

/** Applies the breakpoints to one connection. A frame that waits does so alone: later ones overtake it. */
export class Interceptor {
  held = 0
  private readonly waiting = new Set<Promise<unknown>>()
  /** Cancels a request that is waiting, by its sender and id. */
  private readonly cancels = new Map<string, AbortController>()
  private readonly calls = new CallTracker()
  private readonly broken = new WeakSet<Breakpoint>()
  private readonly ending = new AbortController()

  constructor(
    private readonly breakpoints: BreakpointSource,
    private readonly server: Target,
    private readonly session: Pick<SessionWriter, 'event'>,
    /** Stands before each method, as it does in the rows of these frames. */
    private readonly prefix = '',
  ) {}

  get isActive(): boolean {
    return this.waiting.size > 0 || this.breakpoints.list.some((breakpoint) => this.isFor(breakpoint))
  }

  /** Sends a frame along one of the route's ways. Undefined when no breakpoint applies, and the caller sends it on. */
  intercept<Result>(from: Side, bytes: Buffer, route: Route<Result>): Promise<Awaited<Result> | undefined> | undefined {
    if (!this.isActive) return undefined
    const envelopes = envelopesOf(bytes) ?? []
    for (const { method, links } of envelopes)
      if (method === 'notifications/cancelled') this.cancels.get(`${from} ${idKey(links?.requestId ?? '')}`)?.abort()
    const subject = this.subjectOf(from, bytes, envelopes)
    const breakpoint = this.breakpoints.list.find(
      (known) => this.isFor(known) && known.from !== otherSide(from) && this.passes(known, subject),
    )
    if (!breakpoint || this.waiting.size >= MOST_WAITING.all) return undefined
    const only = envelopes.length === 1 ? envelopes[0] : undefined
    const requestId = only && kindOf(only) === 'request' ? only.id : undefined
    const key = `${from} ${idKey(requestId ?? '')}`
    const cancel = new AbortController()
    if (requestId) this.cancels.set(key, cancel)
    const gone = requestId && route.gone ? AbortSignal.any([cancel.signal, route.gone]) : cancel.signal
    const frame = { server: this.server.name, from, method: subject.method, text: textIn(bytes), requestId }
    const decided = this.decide(breakpoint, frame, only?.id, gone)
    this.waiting.add(decided)
    return decided.then(async (fate): Promise<Awaited<Result> | undefined> => {
      this.waiting.delete(decided)
      this.cancels.delete(key)
      const isUnchanged = fate.verb === 'continue' && (fate.text ?? frame.text) === frame.text
      if (isUnchanged) return await route.forward(bytes, false)
      const isReplaced = fate.verb === 'continue'
      const answeredId = fate.verb === 'answer' ? requestId : undefined
      this.session.event({ event: 'withheld', from, reason: fate.reason, isReplaced, answeredId, ...bodyFields(bytes) })
      if (fate.verb === 'continue') return await route.forward(Buffer.from(fate.text ?? ''), true)
      if (fate.verb === 'drop') return route.drop?.()
      if (fate.verb === 'answer') route.reply(Buffer.from(fate.text))
      else route.cut()
      return undefined
    })
  }

  /** Resolves when no frame waits, and those that did have been sent. */
  async settled(): Promise<void> {
    while (this.waiting.size > 0) await Promise.all(this.waiting)
  }

  close(): void {
    this.ending.abort()
  }

  private isFor(breakpoint: Breakpoint): boolean {
    return breakpoint.isOn && isFor(breakpoint, this.server) && !this.broken.has(breakpoint)
  }

  private passes(breakpoint: Breakpoint, subject: Subject): boolean {
    const passes = this.orTurnedOff(breakpoint, () => {
      const { test = () => true, hasRegex } = compileFilter(breakpoint.filter)
      return hasRegex ? withTimeLimit(REGEX_MS, SLOW_REGEX, () => test(subject)) : test(subject)
    })
    return passes ?? false
  }

  /** A breakpoint that cannot do its work lets this frame and all later ones go on. */
  private orTurnedOff<Result>(breakpoint: Breakpoint, work: () => Result): Result | undefined {
    try {
      return work()
    } catch (error) {
      this.broken.add(breakpoint)
      const message = `The breakpoint for "${breakpoint.filter}" is off here. ${messageOf(error)}`
      this.session.event({ event: 'note', message })
      return undefined
    }
  }

  private subjectOf(from: Side, bytes: Buffer, [first]: Envelope[]): Subject {
    const kind = first ? kindOf(first) : 'other'
    const t = performance.now()
    const { exchange } = this.calls.message({ t, from }, first)
    const asked = kind === 'answer' ? exchange : undefined
    const method = asked?.method ?? first?.method ?? kind
    const isMalformed = kind === 'other' || !first?.hasVersion
    return {
      method: this.prefix + method,
      server: this.server.name,
      tool: method === 'tools/call' ? (asked?.call.name ?? first?.name) : undefined,
      from,
      tookMs: asked && t - asked.sent.t,
      size: bytes.length,
      isError: first?.error === 'present' || first?.isError === true,
      isPending: kind === 'request',
      isMalformed,
      isFlagged: isMalformed,
      texts: () => withUnescaped(textIn(bytes)),
    }
  }

  /** `id` is that of the frame's message, whether a request or an answer. `gone` says that its sender has given up. */
  private async decide(
    breakpoint: Breakpoint,
    frame: HeldFrame,
    id: JsonText | undefined,
    gone: AbortSignal,
  ): Promise<Fate> {
    switch (breakpoint.action) {
      case 'drop':
        return { verb: 'drop', reason: 'dropped by a breakpoint' }
      case 'cut':
        return { verb: 'cut', reason: 'the connection was cut by a breakpoint' }
      case 'replace': {
        const text = this.orTurnedOff(breakpoint, () => withReplacement(frame.text, breakpoint.path, breakpoint.value))
        return { verb: 'continue', text, reason: 'changed by a breakpoint' }
      }
      case 'error': {
        if (id === undefined) return PASS
        const text = answerText(id, errorReply(breakpoint.code, breakpoint.message))
        if (frame.requestId) return { verb: 'answer', text, reason: 'answered by a breakpoint' }
        return { verb: 'continue', text, reason: 'replaced by a breakpoint' }
      }
      default: {
        this.session.event({ event: 'delayed', id: frame.from === 'client' ? frame.requestId : undefined })
        const ending = AbortSignal.any([this.ending.signal, gone])
        const fate = await (breakpoint.action === 'delay'
          ? this.delay(breakpoint.ms, ending)
          : this.hold(frame, ending))
        return gone.aborted ? { verb: 'drop', reason: 'cancelled while it waited' } : fate
      }
    }
  }

  private delay(ms: number, ending: AbortSignal): Promise<Fate> {
    return sleep(ms, PASS, { signal: AbortSignal.any([this.breakpoints.signal, ending]) }).catch(() => PASS)
  }

  private async hold(frame: HeldFrame, ending: AbortSignal): Promise<Fate> {
    if (this.held >= MOST_WAITING.held || Buffer.byteLength(frame.text) > LONGEST_HELD) {
      this.session.event({ event: 'note', message: 'A breakpoint let a frame go: it holds 100 frames of up to 4 MiB.' })
      return PASS
    }
    this.held++
    const decision = await this.breakpoints.hold(frame, ending)
    this.held--
    const done = { continue: 'edited', drop: 'dropped', answer: 'answered' }[decision.verb]
    return { ...decision, reason: `${done} at a breakpoint` }
  }
}

/** Undefined when the message has nothing at that path. */
function withReplacement(text: string, path: string, value: JsonText): JsonText | undefined {
  const message = tryParseJson(text) ?? null
  const slots = timedFinder(message, text.length)(path)
  for (const { set } of slots) set(parseJson(value))
  return slots.length > 0 ? printJson(message) : undefined
}
