import type { Emit } from '@shared/ipc'
import type { Watch } from '@shared/ipc/jobs'

const REPORT_MS = 150

interface Job {
  name: string
  stop: AbortController
  done?: Promise<unknown>
}

/** All long work. Each job says how far it is, unless it is over at once, and can be stopped by its name. */
export class Jobs {
  private readonly running = new Set<Job>()

  constructor(private readonly emit: Emit) {}

  /** Stops what runs under this name first, unless `isBeside`. */
  run<Result>(name: string, work: (watch: Required<Watch>) => Promise<Result>, isBeside = false): Promise<Result> {
    const job: Job = { name, stop: new AbortController() }
    let share = 0
    const ticker = setInterval(() => this.emit('jobs.progress', { name, share }), REPORT_MS)
    const done = Promise.resolve(isBeside || this.stop(name))
      .then(() => work({ signal: job.stop.signal, onProgress: (now) => (share = now) }))
      .finally(() => {
        clearInterval(ticker)
        this.running.delete(job)
        this.emit('jobs.progress', { name })
      })
    this.running.add(Object.assign(job, { done }))
    return done
  }

  /** Resolves when they have ended. With no name, stops all. */
  async stop(name?: string): Promise<void> {
    const jobs = [...this.running].filter((job) => job.name === (name ?? job.name))
    for (const { stop } of jobs) stop.abort()
    await Promise.allSettled(jobs.map(({ done }) => done))
  }
}
