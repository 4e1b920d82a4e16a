import type { Emit } from '@shared/ipc'
import type { Watch } from '@shared/ipc/jobs'

const REPORT_MS = 150

/** All long work. Each job says how far it is, unless it is over at once, and can be stopped by its name. */
export class Jobs {
  private readonly running = new Map<Promise<unknown>, { name: string; stop: AbortController }>()

  constructor(private readonly emit: Emit) {}

  /** Stops what runs under this name first, unless `isBeside`. */
  run<Result>(name: string, work: (watch: Required<Watch>) => Promise<Result>, isBeside = false): Promise<Result> {
    const stop = new AbortController()
    let share = 0
    const ticker = setInterval(() => this.emit('jobs.progress', { name, share }), REPORT_MS)
    const done: Promise<Result> = Promise.resolve(isBeside || this.stop(name))
      .then(() => work({ signal: stop.signal, onProgress: (now) => (share = now) }))
      .finally(() => {
        clearInterval(ticker)
        this.running.delete(done)
        this.emit('jobs.progress', { name })
      })
    this.running.set(done, { name, stop })
    return done
  }

  /** Resolves when they have ended. With no name, stops all. */
  async stop(name?: string): Promise<void> {
    const jobs = [...this.running].filter(([, job]) => job.name === (name ?? job.name))
    for (const [, { stop }] of jobs) stop.abort()
    await Promise.allSettled(jobs.map(([done]) => done))
  }
}
