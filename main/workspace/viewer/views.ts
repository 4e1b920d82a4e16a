import { UserError } from '@shared/errors'
import type { ViewStatus } from '@shared/ipc/viewer'
import type { Checker } from '../../check/checker'
import type { SessionIndex } from '../../session/session-index'
import { Source } from './source'
import { View } from './view'

/** Work is cut into turns this long, so that a request for rows never waits longer. */
const TURN_MS = 12
const REPORT_MS = 16
/** While the index is behind its file, the window is told less often: drawing would take the processor from reading. */
const BUSY_REPORT_MS = 100
/** The window is told even less often while rows come faster than anyone can read, until they pause. */
const FLOOD = { rows: 2000, reportMs: 400, pauseMs: 40 }
/** Some file systems announce no changes. */
const POLL_MS = 500
/** Indexes of sessions that are out of view are kept up to this many, and up to this many rows in all. */
const KEPT = { sessions: 12, rows: 3_000_000 }

/** Keeps every view up to date with its files. */
export class Views {
  /** The source that was shown most recently comes last. */
  private readonly sources = new Map<string, Source>()
  private readonly views = new Map<string, View>()
  private readonly unreported = new Set<string>()
  private reportedAt = 0
  private rowsAtReport = 0
  private grewAt = 0
  private isAwake = false
  private mutedFor: (server: string) => string[] = () => []

  constructor(private readonly report: (status: ViewStatus) => void) {
    setInterval(() => this.wake(), POLL_MS)
  }

  show(name: string, paths: string[], filter: string): void {
    const sources = paths.map((path) => this.source(path))
    this.views.set(name, new View(sources, filter))
    this.unreported.add(name)
    this.dropUnused()
    this.reportedAt = 0
    this.turn()
  }

  view(name: string): View | undefined {
    return this.views.get(name)
  }

  indexOf(path: string): SessionIndex {
    const index = this.sources.get(path)?.index
    if (!index) throw new UserError('That session is no longer open.')
    return index
  }

  checkerOf(path: string): Checker | undefined {
    return this.sources.get(path)?.checker
  }

  /** Rows are flagged as they are indexed, so every session is read anew. */
  setMutes(mutedFor: (server: string) => string[]): void {
    this.mutedFor = mutedFor
    for (const source of this.sources.values()) this.drop(source)
  }

  /** Lets go of a session that is deleted. */
  forget(path: string): void {
    const source = this.sources.get(path)
    if (source && !this.shown().has(source)) this.drop(source)
  }

  private source(path: string): Source {
    const known = this.sources.get(path)
    const source = known && !known.isReplaced ? known : new Source(path, () => this.wake(), this.mutedFor)
    if (known !== source && known) this.drop(known)
    source.onChange = (row) => this.views.forEach((view) => view.retest(source, row))
    this.sources.delete(path)
    this.sources.set(path, source)
    return source
  }

  private drop(source: Source): void {
    for (const [name, view] of this.views) if (view.sources.includes(source)) this.views.delete(name)
    this.sources.delete(source.path)
    source.close()
  }

  private shown(): Set<Source> {
    return new Set([...this.views.values()].flatMap(({ sources }) => sources))
  }

  private dropUnused(): void {
    const shown = this.shown()
    let rows = 0
    const unused = [...this.sources.values()].filter((source) => !shown.has(source)).reverse()
    for (const [age, source] of unused.entries()) {
      rows += source.length
      if (age >= KEPT.sessions || rows > KEPT.rows) this.drop(source)
    }
  }

  private wake(delay?: number): void {
    if (this.isAwake) return
    this.isAwake = true
    const run = (): void => {
      this.isAwake = false
      this.turn()
    }
    if (delay === undefined) setImmediate(run)
    else setTimeout(run, delay)
  }

  private turn(): void {
    const deadline = performance.now() + TURN_MS
    let isBusy = true
    while (isBusy && performance.now() < deadline) {
      const grown = [...this.shown()].filter((source) => source.readOn())
      isBusy = grown.length > 0
      if (isBusy) this.grewAt = performance.now()
      for (const [name, view] of this.views) {
        const hasWorked = view.advance(deadline)
        if (hasWorked || grown.some((source) => view.sources.includes(source))) this.unreported.add(name)
        isBusy ||= hasWorked
      }
    }

    const now = performance.now()
    const rows = [...this.shown()].reduce((sum, { length }) => sum + length, 0)
    const isFlood = rows - this.rowsAtReport > FLOOD.rows && now - this.grewAt < FLOOD.pauseMs
    const usualMs = isBusy ? BUSY_REPORT_MS : REPORT_MS
    const wait = this.reportedAt + (isFlood ? FLOOD.reportMs : usualMs) - now
    if (wait <= 0 && this.unreported.size > 0) {
      for (const [name, view] of this.views)
        if (this.unreported.has(name)) this.report({ view: name, ...view.status() })
      this.reportedAt = performance.now()
      this.rowsAtReport = rows
      // A busy turn may have done the last of the work, which only the next one can tell.
      if (!isBusy) this.unreported.clear()
    }
    if (isBusy) this.wake()
    else if (this.unreported.size > 0) this.wake(Math.min(wait, REPORT_MS))
  }
}
