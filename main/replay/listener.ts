/** Takes what a server says unasked during a run, keeps it with the step that it is about, and answers from the session. */
import { setTimeout as sleep } from 'node:timers/promises'
import { canonical } from '@shared/diff/diff'
import { type JsonText, objectText, quote } from '@shared/json/text'
import { errorReply, type Reply } from '../protocol/reply'
import type { Ask, SessionSteps, Step } from '../session/step'
import { askedParams, comparedNotifications, isBookkeeping, type Seen } from './document'

/** How long a step waits for the notifications that the session has after its answer. */
const LATE_MS = 1000
const POLL_MS = 5

type Heard = Required<Pick<Seen, 'asks' | 'notifications'>>

export class Listener {
  /** How many notifications came, kept or not. */
  notified = 0
  /** A sentence for each kind of message that was to be compared, and came when no step was under way. */
  readonly unexamined: string[] = []
  private readonly lateMethods = new Set<string>()
  private readonly running = new Map<Step, Heard>()
  private readonly usedAsks = new Set<Ask>()
  private lastBegun: Step | undefined

  constructor(
    private readonly recording: SessionSteps,
    private readonly keepsNotifications: boolean,
  ) {}

  begin(step: Step): Heard {
    const heard = { asks: [], notifications: [] }
    this.running.set(step, heard)
    this.lastBegun = step
    return heard
  }

  /** Resolves when the step has as many notifications as the session has for it, or is unlikely to get more. */
  async waitForLate(step: Step, isOpen: () => boolean): Promise<void> {
    const isDue = (): boolean =>
      comparedNotifications(this.running.get(step) ?? step).length < comparedNotifications(step).length
    const deadline = performance.now() + LATE_MS
    while (isDue() && isOpen() && performance.now() < deadline) await sleep(POLL_MS)
  }

  end(step: Step): void {
    this.running.delete(step)
  }

  notify(method: string, params: () => JsonText | undefined, step?: Step): void {
    this.notified++
    if (!this.keepsNotifications || isBookkeeping(method)) return
    this.heardFor(method, step)?.notifications.push({ text: objectText({ method: quote(method), params: params() }) })
  }

  /** The roots that the client gave last before the session's next step. */
  roots(): Reply | undefined {
    const { rootAsks, steps } = this.recording
    const next = steps.find(({ sent }) => sent.order > (this.lastBegun?.sent.order ?? 0))?.sent.order ?? Infinity
    return (rootAsks.findLast(({ order }) => order < next) ?? rootAsks[0])?.reply
  }

  answer(method: string, params: JsonText | undefined): Reply {
    const open = [...this.running.keys()].flatMap((step) =>
      step.asks.filter((ask) => ask.method === method && !this.usedAsks.has(ask)).map((ask) => ({ step, ask })),
    )
    const wording = canonical(askedParams(params))
    const match = open.find(({ ask }) => canonical(askedParams(ask.params)) === wording) ?? open[0]
    this.heardFor(method, match?.step)?.asks.push({ method, params, order: 0 })
    if (match) this.usedAsks.add(match.ask)
    return match?.ask.reply ?? errorReply(-32603, `The session has no answer to this ${method}.`)
  }

  /** A message that names no step belongs to the latest that is under way. A session keeps none from before its first. */
  private heardFor(method: string, step: Step | undefined): Heard | undefined {
    const heard = step ? this.running.get(step) : [...this.running.values()].at(-1)
    if (!heard && this.lastBegun && !this.lateMethods.has(method)) {
      this.lateMethods.add(method)
      const { number } = step ?? this.lastBegun
      this.unexamined.push(`The server sent ${method} after step ${number} had been judged, so it was not compared.`)
    }
    return heard
  }
}
