import { type FSWatcher, statSync, watch } from 'node:fs'
import { messageOf } from '@shared/errors'
import { Checker } from '../../check/checker'
import { validateApart } from '../../schema/validate-apart'
import { isBeingRecorded } from '../../session/being-recorded'
import { fileOf } from '../../session/log-address'
import { SessionIndex } from '../../session/session-index'
import { keepIndex, LEAST_CACHED_ROWS, restoreIndex, stampOf } from './index-cache'

/** Saving an index waits this long, so that the last rows are drawn first. */
const KEEP_AFTER_MS = 300

/** One session file, indexed as it grows. A file that cannot be read yet is tried again. */
export class Source {
  index: SessionIndex | undefined
  checker: Checker | undefined
  problem: string | undefined
  /** False while there is more in the file than in the index. */
  isCaughtUp = false
  onChange: (row: number) => void = () => {}
  private watcher: FSWatcher | undefined
  private version: number | undefined
  /** What the file was when it was opened. */
  private stamp = ''
  private cache: 'none' | 'restored' | 'kept' = 'none'
  /** A check that answered late has changed a row. */
  private hasLateFinding = false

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
    if (this.cache === 'restored') return this.stampNow !== this.stamp
    return this.index !== undefined && this.versionOf(this.index) !== this.version
  }

  timeOf(row: number): number {
    return this.index ? this.index.startedAt + this.index.rows.timeOf(row) : 0
  }

  /** Indexes one more block. Returns false when there was nothing new. */
  readOn(): boolean {
    const { problem: before, hasLateFinding } = this
    this.hasLateFinding = false
    try {
      this.index ??= this.open()
      const { index } = this
      this.isCaughtUp = this.cache === 'restored' || !index.readOn()
      if (this.isCaughtUp && this.cache === 'none' && index.rows.length >= LEAST_CACHED_ROWS) this.keep(index)
      this.problem = undefined
    } catch (error) {
      this.isCaughtUp = true
      this.problem = messageOf(error)
    }
    return hasLateFinding || !this.isCaughtUp || this.problem !== before
  }

  close(): void {
    this.watcher?.close()
    this.index?.reader.close()
  }

  /** Another tool's document is read whole, so any change to it makes another file of it. */
  private versionOf({ reader }: SessionIndex): number | undefined {
    return statSync(fileOf(this.path), { throwIfNoEntry: false })?.[reader.isReadWhole ? 'mtimeMs' : 'ino']
  }

  private get stampNow(): string {
    return stampOf(this.path, this.mutedFor(this.index?.reader.header.server.name ?? ''))
  }

  /** Only a file that has not changed since it was opened has surely ended. */
  private keep(index: SessionIndex): void {
    const { checker, stamp, path } = this
    if (!checker || checker.awaited > 0) return
    this.cache = 'kept'
    const { isForeign, tornLine } = index.reader
    const isSettled = this.stampNow === stamp && !isForeign && tornLine === undefined && !isBeingRecorded(path)
    if (isSettled) setTimeout(() => keepIndex(stamp, index, checker).catch(() => {}), KEEP_AFTER_MS)
  }

  private open(): SessionIndex {
    const index = new SessionIndex(this.path)
    const muted = this.mutedFor(index.reader.header.server.name)
    const checker = new Checker(index, muted, (schema, value) => {
      const validation = validateApart(schema, value)
      if (validation instanceof Promise)
        void validation.then(() => {
          this.hasLateFinding = true
          this.wake()
        })
      return validation
    })
    this.checker = checker
    index.observer = checker
    this.stamp = stampOf(this.path, muted)
    if (restoreIndex(this.stamp, index, checker)) this.cache = 'restored'
    this.version = this.versionOf(index)
    index.onChange = (row) => this.onChange(row)
    try {
      this.watcher = watch(fileOf(this.path), this.wake).on('error', () => {})
    } catch {
      // `Views` also looks on a timer.
    }
    return index
  }
}
