import { setTimeout as sleep } from 'node:timers/promises'
import { type Envelope, envelopesOf, idKey, kindOf } from '@shared/envelope'
import { messageOf } from '@shared/errors'
import { compileFilter, type Filter } from '@shared/filter/compile'
import type { Subject } from '@shared/filter/fields'
import type { Decision, HeldFrame, InterceptRule, Side } from '@shared/intercept'
import { textIn } from '@shared/json/bytes'
import type { JsonText } from '@shared/json/text'
import { bodyFields } from '../log/encode'
import { withUnescaped } from '../log/rows'
import { SLOW_REGEX } from '../log/selection'
import type { SessionWriter } from '../log/writer'
import { withTimeLimit } from '../time-limit'
import { errorFor, withReplacement } from './faults'

/** Past these, frames go on untouched: a flood must neither bury the window nor fill the memory. */
const MOST_WAITING = { held: 100, all: 10_000 }
const LONGEST_HELD = 4 * 1024 * 1024
const MOST_REQUESTS = 10_000
const REGEX_MS = 200

/** Where rules come from, and who decides on a held frame. */
export interface Console {
  readonly rules: InterceptRule[]
  /** Aborts when these rules end. What they are delaying then goes on. */
  readonly signal: AbortSignal
  hold(frame: HeldFrame, gone: AbortSignal): Promise<Decision>
}

/** With nothing set, the frame goes nowhere. */
export interface Verdict {
  forward?: Buffer
  isEdited?: boolean
  /** For the frame's sender, in the other side's place. */
  reply?: Buffer
  isCut?: boolean
}

const compiled = new WeakMap<InterceptRule, Filter>()

function filterOf(rule: InterceptRule): Filter {
  if (!compiled.has(rule)) compiled.set(rule, compileFilter(rule.filter))
  return compiled.get(rule)!
}

/** Applies the rules to one connection. A frame that waits does so alone: later ones overtake it. */
export class Interceptor {
  held = 0
  private readonly waiting = new Set<Promise<unknown>>()
  private readonly requests = new Map<string, Pick<Subject, 'method' | 'tool'> & { t: number }>()
  private readonly broken = new WeakSet<InterceptRule>()
  private readonly ending = new AbortController()

  constructor(
    private readonly console: Console,
    private readonly server: string,
    private readonly log: Pick<SessionWriter, 'event'>,
  ) {}

  get isActive(): boolean {
    return this.console.rules.some((rule) => this.isFor(rule))
  }

  /** Undefined when no rule applies, and the frame is to go on at once. */
  judge(from: Side, bytes: Buffer): Promise<Verdict> | undefined {
    if (!this.isActive) return undefined
    const envelopes = envelopesOf(bytes) ?? []
    const subject = this.subjectOf(from, bytes, envelopes)
    const rule = this.console.rules.find(
      (known) => this.isFor(known) && known.from !== otherSide(from) && this.passes(known, subject),
    )
    if (!rule || this.waiting.size >= MOST_WAITING.all) return undefined
    const verdict = this.apply(rule, from, bytes, envelopes, subject.method).finally(() => this.waiting.delete(verdict))
    this.waiting.add(verdict)
    return verdict
  }

  /** Resolves when no frame waits, and those that did have been sent. */
  async settled(): Promise<void> {
    while (this.waiting.size > 0) await Promise.all(this.waiting)
  }

  close(): void {
    this.ending.abort()
  }

  private isFor(rule: InterceptRule): boolean {
    return rule.isOn && (rule.server ?? this.server) === this.server && !this.broken.has(rule)
  }

  private passes(rule: InterceptRule, subject: Subject): boolean {
    try {
      const { test = () => true, hasRegex } = filterOf(rule)
      return hasRegex ? withTimeLimit(REGEX_MS, SLOW_REGEX, () => test(subject)) : test(subject)
    } catch (error) {
      this.broken.add(rule)
      this.log.event({ event: 'note', message: `The rule for "${rule.filter}" is off here. ${messageOf(error)}` })
      return false
    }
  }

  private subjectOf(from: Side, bytes: Buffer, [first]: Envelope[]): Subject {
    const kind = first ? kindOf(first) : 'other'
    const key = `${kind === 'answer' ? otherSide(from) : from} ${idKey(first?.id ?? 'null')}`
    const own = {
      method: first?.method ?? kind,
      tool: first?.method === 'tools/call' ? first.name : undefined,
      t: performance.now(),
    }
    const asked = kind === 'answer' ? this.requests.get(key) : undefined
    if (asked) this.requests.delete(key)
    else if (kind === 'request' && this.requests.size < MOST_REQUESTS) this.requests.set(key, own)
    const isMalformed = kind === 'other' || !first?.hasVersion
    return {
      ...(asked ?? own),
      from,
      tookMs: asked && own.t - asked.t,
      size: bytes.length,
      isError: first?.error === 'present' || first?.isError === true,
      isPending: kind === 'request',
      isMalformed,
      isFlagged: isMalformed,
      texts: () => withUnescaped(textIn(bytes)),
    }
  }

  private async apply(
    rule: InterceptRule,
    from: Side,
    bytes: Buffer,
    envelopes: Envelope[],
    method: string,
  ): Promise<Verdict> {
    const only = envelopes.length === 1 ? envelopes[0] : undefined
    const requestId = only && kindOf(only) === 'request' ? only.id : undefined
    const withhold = (reason: string, verdict: Verdict): Verdict => {
      this.log.event({ event: 'withheld', from, reason, answeredId: verdict.reply && requestId, ...bodyFields(bytes) })
      return verdict
    }
    const swap = (reason: string, text: JsonText | undefined): Verdict =>
      text === undefined || text === textIn(bytes)
        ? { forward: bytes }
        : withhold(reason, { forward: Buffer.from(text), isEdited: true })

    switch (rule.action) {
      case 'delay':
        await sleep(rule.ms, undefined, { signal: AbortSignal.any([this.console.signal, this.ending.signal]) }).catch(
          () => {},
        )
        return { forward: bytes }
      case 'drop':
        return withhold('dropped by a rule', {})
      case 'cut':
        return withhold('the connection was cut by a rule', { isCut: true })
      case 'replace':
        return swap('changed by a rule', withReplacement(textIn(bytes), rule.path, rule.value))
      case 'error':
        if (requestId) return withhold('answered by a rule', { reply: Buffer.from(errorFor(requestId, rule)) })
        return swap('replaced by a rule', only?.id && errorFor(only.id, rule))
      case 'hold': {
        if (this.held >= MOST_WAITING.held || bytes.length > LONGEST_HELD) {
          this.log.event({ event: 'note', message: 'A breakpoint let a frame go: it holds 100 frames of up to 4 MiB.' })
          return { forward: bytes }
        }
        this.held++
        const decision = await this.console.hold(
          { server: this.server, from, method, text: textIn(bytes), requestId },
          this.ending.signal,
        )
        this.held--
        if (decision.verb === 'drop') return withhold('dropped at a breakpoint', {})
        if (decision.verb === 'answer')
          return withhold('answered at a breakpoint', { reply: Buffer.from(decision.text) })
        return swap('edited at a breakpoint', decision.text)
      }
    }
  }
}

const otherSide = (side: Side): Side => (side === 'client' ? 'server' : 'client')
