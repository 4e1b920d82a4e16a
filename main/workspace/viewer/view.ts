import { messageOf } from '@shared/errors'
import { compileFilter, type Filter } from '@shared/filter/compile'
import type { Page, RowKey, ViewRow, ViewStatus } from '@shared/ipc/viewer'
import { trafficRow } from '../../session/rows'
import { runFiltering } from '../../session/selection'
import type { SessionIndex } from '../../session/session-index'
import { subjectOf } from '../../session/subject'
import { bisect } from '../../util/bisect'
import type { Source } from './source'

const REGEX_MS = 1500
const MOST_SEEN = 300

export function viewRow(index: SessionIndex, row: number): ViewRow {
  const fold = index.folds.of(row)
  const folded = fold && {
    summary: fold.summary,
    size: fold.rows.reduce((sum, line) => sum + (index.rows.get(line).size ?? 0), 0),
    ...(fold.kind === 'stack trace'
      ? { isTrace: true }
      : { isAside: true, summary: `${fold.summary} Select to read them.` }),
  }
  return { ...trafficRow(index, row), ...folded, session: index.reader.path, server: index.reader.header.server.name }
}

/**
 * The rows of some sessions, merged by time and filtered. A *place* counts all rows in merged order, and a *position*
 * counts those that pass the filter. A fold, such as a stack trace, has one position: that of its first row.
 */
export class View {
  private filter: Filter = compileFilter('')
  private filterProblem: string | undefined
  /** With several sources, this has `row * sources.length + source` at each place. */
  private readonly merged: number[] = []
  /** With several sources, this has the place of each row of each source. */
  private readonly places: number[][]
  private hasFolds = false
  /** With a filter or a fold, not every place is shown. These are the shown ones, of the first `tested`. */
  private matches: number[] = []
  private tested = 0
  private readonly changed = new Set<number>()

  constructor(
    readonly sources: Source[],
    query: string,
  ) {
    try {
      this.filter = compileFilter(query)
    } catch (error) {
      this.filterProblem = messageOf(error)
    }
    this.places = sources.map(() => [])
  }

  /** A row that has been tested may pass or fail the filter now, as when its answer has come. */
  retest(source: Source, row: number): void {
    const place = this.placeOf(this.sources.indexOf(source), row)
    if (place !== undefined && place < this.tested) this.changed.add(place)
  }

  /** Takes in what the sources have indexed. Returns false when there was nothing to do. */
  advance(deadline: number): boolean {
    const hasMerged = this.sources.length > 1 && this.merge()
    this.hasFolds ||= this.folded > 0
    if (!this.isFiltered || (this.tested === this.total && this.changed.size === 0)) return hasMerged
    try {
      runFiltering(this.filter, () => this.applyFilter(deadline), REGEX_MS)
    } catch (error) {
      this.filter = compileFilter('')
      this.filterProblem = messageOf(error)
      this.matches = []
      this.tested = 0
    }
    return true
  }

  status(): Omit<ViewStatus, 'view'> {
    const indexes = this.sources.map(({ index }) => index).filter((index) => index !== undefined)
    const sum = (read: (index: SessionIndex) => number): number => indexes.reduce((all, index) => all + read(index), 0)
    const shares = this.sources.map(({ isCaughtUp, index }) => (isCaughtUp ? 1 : (index?.reader.progress ?? 0)))
    return {
      total: this.filter.test ? Math.max(this.length, this.total - this.folded) : this.length,
      matched: this.length,
      errors: sum(({ counts }) => counts.errors),
      flagged: sum(({ counts }) => counts.flagged),
      progress: Math.min(1, ...shares) * (this.isFiltered && this.total > 0 ? this.tested / this.total : 1),
      problem: this.sources.find(({ problem }) => problem)?.problem,
      filterProblem: this.filterProblem,
      tornLine: indexes.length === 1 ? indexes[0]?.reader.tornLine : undefined,
      seen: {
        method: [...new Set(indexes.flatMap(({ rows }) => rows.seen('method', MOST_SEEN)))],
        tool: [...new Set(indexes.flatMap(({ rows }) => rows.seen('tool', MOST_SEEN)))],
      },
    }
  }

  page(wanted: number, count: number): Page<ViewRow> {
    const total = this.length
    const first = Math.max(0, wanted < 0 ? total + wanted : wanted)
    const rows: ViewRow[] = []
    for (let position = first; position < Math.min(total, first + count); position++) {
      const [{ index }, row] = this.rowAt(this.placeAt(position))
      if (index) rows.push(viewRow(index, row))
    }
    return { first, rows, total }
  }

  find(wanted: RowKey | { time: number }): number | undefined {
    if ('time' in wanted) {
      const after = bisect(this.length, (position) => {
        const [source, row] = this.rowAt(this.placeAt(position))
        return source.timeOf(row) > wanted.time
      })
      return after > 0 ? after - 1 : undefined
    }
    const source = this.sources.findIndex(({ path }) => path === wanted.session)
    const row = this.sources[source]?.index?.folds.rowsOf(wanted.index)[0] ?? wanted.index
    const place = this.placeOf(source, row)
    if (place === undefined || !this.isFiltered) return place
    const position = this.positionFor(place)
    return this.matches[position] === place ? position : undefined
  }

  private get folded(): number {
    return this.sources.reduce((sum, { index }) => sum + (index?.folds.count ?? 0), 0)
  }

  private get isFiltered(): boolean {
    return this.hasFolds || this.filter.test !== undefined
  }

  private get total(): number {
    return this.sources.length === 1 ? (this.sources[0]?.length ?? 0) : this.merged.length
  }

  private get length(): number {
    return this.isFiltered ? this.matches.length : this.total
  }

  private placeAt(position: number): number {
    return this.isFiltered ? this.matches[position]! : position
  }

  private placeOf(source: number, row: number): number | undefined {
    return this.sources.length === 1 && source === 0 ? row : this.places[source]?.[row]
  }

  private positionFor(place: number): number {
    return bisect(this.matches.length, (at) => this.matches[at]! >= place)
  }

  private rowAt(place: number): [Source, number] {
    const { length } = this.sources
    const packed = length === 1 ? place : this.merged[place]!
    return [this.sources[packed % length]!, Math.floor(packed / length)]
  }

  /** It stops at a source that has no row ready and is still being read, since its next row may be the earliest. */
  private merge(): boolean {
    for (let hasMerged = false; ; hasMerged = true) {
      let earliest = -1
      let time = Infinity
      for (const [at, source] of this.sources.entries()) {
        const next = this.places[at]!.length
        if (next === source.length && !source.isCaughtUp) return hasMerged
        if (next === source.length || source.timeOf(next) >= time) continue
        earliest = at
        time = source.timeOf(next)
      }
      const places = this.places[earliest]
      if (!places) return hasMerged
      this.unmergeAfter(time, this.sources[earliest])
      this.merged.push(places.length * this.sources.length + earliest)
      places.push(this.merged.length - 1)
    }
  }

  /** A file can grow just after it was read, so its row may come after later rows of other files. Those give way. */
  private unmergeAfter(time: number, late: Source | undefined): void {
    const { merged, matches } = this
    while (merged.length > 0) {
      const [source, row] = this.rowAt(merged.length - 1)
      if (source === late || source.timeOf(row) <= time) return
      this.places[merged.pop()! % this.sources.length]!.pop()
      if (matches.at(-1) === merged.length) matches.pop()
      this.changed.delete(merged.length)
      this.tested = Math.min(this.tested, merged.length)
    }
  }

  private applyFilter(deadline: number): void {
    const passes = (place: number): boolean => {
      const [{ index }, row] = this.rowAt(place)
      const { test } = this.filter
      if (!index || index.folds.isFolded(row)) return false
      return !test || index.folds.rowsOf(row).some((line) => test(subjectOf(index, line)))
    }
    for (const place of this.changed) {
      const position = this.positionFor(place)
      const wasIn = this.matches[position] === place
      if (passes(place) === wasIn) continue
      if (wasIn) this.matches.splice(position, 1)
      else this.matches.splice(position, 0, place)
    }
    this.changed.clear()
    while (this.tested < this.total) {
      if (passes(this.tested)) this.matches.push(this.tested)
      if (++this.tested % 256 === 0 && performance.now() > deadline) return
    }
  }
}
