/** How long a session is kept whose client has neither a request nor a stream open. */
const IDLE_MS = 30 * 60_000

/** Ends what has been idle for too long, and what has been idle longest when there is too much of it. */
export class IdleExpiry<Item> {
  /** The oldest comes first. */
  private readonly idle = new Map<Item, number>()
  private timer: NodeJS.Timeout | undefined

  constructor(
    private readonly most: number,
    private readonly end: (item: Item) => void,
  ) {}

  /** Takes an item off the idle list, because it is in use or has ended. */
  wake(item: Item): void {
    this.idle.delete(item)
  }

  rest(item: Item): void {
    this.wake(item)
    this.idle.set(item, performance.now())
    this.timer ??= setInterval(() => this.sweep(), IDLE_MS / 30).unref()
    this.sweep()
  }

  close(): void {
    clearInterval(this.timer)
  }

  private sweep(): void {
    for (const [item, since] of this.idle) {
      if (this.idle.size <= this.most && performance.now() - since < IDLE_MS) return
      this.idle.delete(item)
      this.end(item)
    }
  }
}
