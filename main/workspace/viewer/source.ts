import { type FSWatcher, statSync, watch } from 'node:fs'
import { messageOf } from '@shared/errors'
import { Checker } from '../../check/checker'
import { SessionIndex } from '../../session/session-index'

/** One session file, indexed as it grows. A file that cannot be read yet is tried again. */
export class Source {
  index: SessionIndex | undefined
  checker: Checker | undefined
  problem: string | undefined
  /** False while there is more in the file than in the index. */
  isCaughtUp = false
  readonly listeners = new Set<(row: number) => void>()
  private watcher: FSWatcher | undefined
  private version: number | undefined

  constructor(
    readonly path: string,
    private readonly wake: () => void,
    private readonly mutedFor: (server: string) => string[],
  ) {}

  get length(): number {
    return this.index?.rows.length ?? 0
  }

  /** Whether another file has taken this one's name, as when a run is accepted. */
  get isReplaced(): boolean {
    return this.index !== undefined && this.versionOf(this.index) !== this.version
  }

  timeOf(row: number): number {
    return this.index ? this.index.startedAt + this.index.rows.timeOf(row) : 0
  }

  /** Indexes one more block. Returns false when there was nothing new. */
  readOn(): boolean {
    const before = this.problem
    try {
      this.isCaughtUp = !(this.index ??= this.open()).readOn()
      this.problem = undefined
    } catch (error) {
      this.isCaughtUp = true
      this.problem = messageOf(error)
    }
    return !this.isCaughtUp || this.problem !== before
  }

  close(): void {
    this.watcher?.close()
    this.index?.reader.close()
  }

  /** Another tool's document is read whole, so any change to it makes another file of it. */
  private versionOf({ reader }: SessionIndex): number | undefined {
    return statSync(this.path, { throwIfNoEntry: false })?.[reader.isReadWhole ? 'mtimeMs' : 'ino']
  }

  private open(): SessionIndex {
    const index = new SessionIndex(this.path)
    index.observer = this.checker = new Checker(index, this.mutedFor(index.reader.header.server.name))
    this.version = this.versionOf(index)
    index.onChange = (row) => this.listeners.forEach((listener) => listener(row))
    try {
      this.watcher = watch(this.path, this.wake).on('error', () => {})
    } catch {
      // `Views` also looks on a timer.
    }
    return index
  }
}
