import type { Breakpoint, Decision, HeldFrame } from '@shared/intercept'
import { Pending } from '../util/pending'

/** The breakpoints that are set, and the frames that wait at them for a decision. */
export class Breakpoints {
  list: Breakpoint[] = []
  private ending = new AbortController()
  private readonly waiting = new Pending<number, HeldFrame, Decision>((id, frame) => this.listener.onHeld?.(id, frame))
  private lastId = 0

  /** `onHeld` is told of each frame that is held, and is told its id alone when it is released. */
  constructor(private readonly listener: { onList?(): void; onHeld?(id: number, frame?: HeldFrame): void }) {}

  /** Aborts when these breakpoints are replaced. The frames that they are delaying then go on. */
  get signal(): AbortSignal {
    return this.ending.signal
  }

  get held(): Array<HeldFrame & { id: number }> {
    return this.waiting.entries.map(([id, frame]) => ({ ...frame, id }))
  }

  set(list: Breakpoint[]): void {
    this.list = list
    this.ending.abort()
    this.ending = new AbortController()
    this.listener.onList?.()
  }

  hold(frame: HeldFrame, gone: AbortSignal): Promise<Decision> {
    return this.waiting.wait(++this.lastId, frame, gone, () => ({ verb: 'continue' }))
  }

  decide(id: number, decision: Decision): void {
    this.waiting.answer(id, decision)
  }
}
