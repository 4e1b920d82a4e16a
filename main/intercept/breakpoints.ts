import type { Breakpoint, Decision, HeldFrame } from '@shared/intercept'
import type { BreakpointSource } from './interceptor'

/** The breakpoints that are set, and the frames that wait at them for a decision. */
export class Breakpoints implements BreakpointSource {
  list: Breakpoint[] = []
  private ending = new AbortController()
  private readonly waiting = new Map<number, { frame: HeldFrame; settle(decision: Decision): void }>()
  private lastId = 0

  constructor(
    private readonly listener: {
      onList?(): void
      onHold?(id: number, frame: HeldFrame): void
      onRelease?(id: number): void
    },
  ) {}

  get signal(): AbortSignal {
    return this.ending.signal
  }

  get held(): Array<HeldFrame & { id: number }> {
    return Array.from(this.waiting, ([id, { frame }]) => ({ ...frame, id }))
  }

  set(list: Breakpoint[]): void {
    this.list = list
    this.ending.abort()
    this.ending = new AbortController()
    this.listener.onList?.()
  }

  hold(frame: HeldFrame, gone: AbortSignal): Promise<Decision> {
    const id = ++this.lastId
    return new Promise((resolve) => {
      const release = (): void => settle({ verb: 'continue' })
      const settle = (decision: Decision): void => {
        gone.removeEventListener('abort', release)
        this.waiting.delete(id)
        this.listener.onRelease?.(id)
        resolve(decision)
      }
      gone.addEventListener('abort', release)
      this.waiting.set(id, { frame, settle })
      this.listener.onHold?.(id, frame)
    })
  }

  decide(id: number, decision: Decision): void {
    this.waiting.get(id)?.settle(decision)
  }
}
