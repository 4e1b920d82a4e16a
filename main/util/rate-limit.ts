const MINUTE_MS = 60_000

/** Allows each key a number of calls in any minute. */
export class RateLimit {
  private readonly recent = new Map<string, number[]>()

  constructor(readonly callsPerMinute: number) {}

  /** Counts a call and returns 0, or returns how many seconds it would have to wait. */
  take(key: string): number {
    const now = performance.now()
    const times = this.recent.get(key) ?? []
    this.recent.set(key, times)
    while (now - (times[0] ?? now) >= MINUTE_MS) times.shift()
    if (times.length >= this.callsPerMinute) return Math.ceil((times[0]! + MINUTE_MS - now) / 1000)
    times.push(now)
    return 0
  }
}
