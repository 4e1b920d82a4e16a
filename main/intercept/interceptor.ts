import { setTimeout as sleep } from 'node:timers/promises'
import { type Envelope, envelopesOf, idKey, kindOf } from '@shared/envelope'
import { messageOf } from '@shared/errors'
import { compileFilter, type Filter } from '@shared/filter/compile'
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
import { CallTracker } from '../protocol/call-tracker'
import { withUnescaped } from '../session/rows'
import { SLOW_REGEX } from '../session/selection'
import type { SessionWriter } from '../session/writer'
import { bodyFields } from '../util/bytes'
import { withTimeLimit } from '../util/time-limit'
import { errorFor, withReplacement } from './faults'

/** Past these, frames go on untouched: a flood must neither bury the window nor fill the memory. */
const MOST_WAITING = { held: 100, all: 10_000 }
const LONGEST_HELD = 4 * 1024 * 1024

const REGEX_MS = 200

/** Where breakpoints come from, and who decides on a held frame. */
export interface BreakpointSource {
  readonly list: Breakpoint[]
  /** Aborts when these breakpoints end. What they are delaying then goes on. */
  readonly signal: AbortSignal
  hold(frame: HeldFrame, gone: AbortSignal): Promise<Decision>
}

/** The ways on for a frame that a breakpoint has stopped. Exactly one is taken. */
export interface Route<Result> {
  forward(bytes: Buffer, isEdited: boolean): Result
  /** For the frame's sender, in the other side's place. */
  reply(bytes: Buffer): Result
  cut(): Result
  drop(): Result
  /** Aborts when the sender has given the frame up by closing its HTTP exchange. */
  gone?: AbortSignal
}

const compiled = new WeakMap<Breakpoint, Filter>()

function filterOf(breakpoint: Breakpoint): Filter {
  if (!compiled.has(breakpoint)) compiled.set(breakpoint, compileFilter(breakpoint.filter))
  return compiled.get(breakpoint)!
}

/** Applies the breakpoints to one connection. A frame that waits does so alone: later ones overtake it. */
export class Interceptor {
  held = 0
  private readonly waiting = new Set<Promise<unknown>>()
  /** The requests among those, by sender and id. */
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
  intercept<Result>(from: Side, bytes: Buffer, route: Route<Result>): Promise<Awaited<Result>> | undefined {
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
    const key = only && kindOf(only) === 'request' ? `${from} ${idKey(only.id ?? '')}` : undefined
    const cancel = new AbortController()
    if (key !== undefined) this.cancels.set(key, cancel)
    const gone = key !== undefined && route.gone ? AbortSignal.any([cancel.signal, route.gone]) : cancel.signal
    const decided = this.decide(breakpoint, from, bytes, only, subject.method, { ...route, gone })
    this.waiting.add(decided)
    return decided.then((take) => {
      this.waiting.delete(decided)
      if (key !== undefined) this.cancels.delete(key)
      return take()
    }) as Promise<Awaited<Result>>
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
      const { test = () => true, hasRegex } = filterOf(breakpoint)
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
      this.session.event({
        event: 'note',
        message: `The breakpoint for "${breakpoint.filter}" is off here. ${messageOf(error)}`,
      })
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

  private async decide<Result>(
    breakpoint: Breakpoint,
    from: Side,
    bytes: Buffer,
    only: Envelope | undefined,
    method: string,
    route: Route<Result> & { gone: AbortSignal },
  ): Promise<() => Result> {
    const ending = AbortSignal.any([this.ending.signal, route.gone])
    const requestId = only && kindOf(only) === 'request' ? only.id : undefined
    const pass = (): Result => route.forward(bytes, false)
    const withhold = (
      reason: string,
      way: () => Result,
      more?: { isReplaced?: true; answeredId?: JsonText },
    ): (() => Result) => {
      this.session.event({ event: 'withheld', from, reason, isReplaced: false, ...more, ...bodyFields(bytes) })
      return way
    }
    const answer = (reason: string, text: JsonText): (() => Result) =>
      withhold(reason, () => route.reply(Buffer.from(text)), { answeredId: requestId })
    const swap = (reason: string, text: JsonText | undefined): (() => Result) =>
      text === undefined || text === textIn(bytes)
        ? pass
        : withhold(reason, () => route.forward(Buffer.from(text), true), { isReplaced: true })

    const cancelled = (): (() => Result) | false =>
      route.gone.aborted && withhold('cancelled while it waited', route.drop)

    if (breakpoint.action === 'delay' || breakpoint.action === 'hold')
      this.session.event({ event: 'delayed', id: from === 'client' ? requestId : undefined })
    switch (breakpoint.action) {
      case 'delay':
        await sleep(breakpoint.ms, undefined, {
          signal: AbortSignal.any([this.breakpoints.signal, ending]),
        }).catch(() => {})
        return cancelled() || pass
      case 'drop':
        return withhold('dropped by a breakpoint', route.drop)
      case 'cut':
        return withhold('the connection was cut by a breakpoint', route.cut)
      case 'replace':
        return swap(
          'changed by a breakpoint',
          this.orTurnedOff(breakpoint, () => withReplacement(textIn(bytes), breakpoint.path, breakpoint.value)),
        )
      case 'error':
        if (requestId) return answer('answered by a breakpoint', errorFor(requestId, breakpoint))
        return swap('replaced by a breakpoint', only?.id && errorFor(only.id, breakpoint))
      case 'hold': {
        if (this.held >= MOST_WAITING.held || bytes.length > LONGEST_HELD) {
          this.session.event({
            event: 'note',
            message: 'A breakpoint let a frame go: it holds 100 frames of up to 4 MiB.',
          })
          return pass
        }
        this.held++
        const decision = await this.breakpoints.hold(
          { server: this.server.name, from, method, text: textIn(bytes), requestId },
          ending,
        )
        this.held--
        const givenUp = cancelled()
        if (givenUp) return givenUp
        if (decision.verb === 'drop') return withhold('dropped at a breakpoint', route.drop)
        if (decision.verb === 'answer') return answer('answered at a breakpoint', decision.text)
        return swap('edited at a breakpoint', decision.text)
      }
    }
  }
}
