import type { LogSink } from './sink'

/** For a log that keeps a request with its answer: puts what happened back in the order of time. */
export class Timeline {
  private readonly moments: Array<{ time: number; line: number; write(): void }> = []

  constructor(private readonly session: LogSink) {}

  add(time: number, line: number, write: () => void): void {
    this.moments.push({ time, line, write })
  }

  /** Moments with the same time keep the order in which they were added. */
  finish(): void {
    for (const { time, line, write } of this.moments.sort((a, b) => a.time - b.time)) {
      this.session.line = line
      this.session.at(time)
      write()
    }
  }
}
