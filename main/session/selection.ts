/** A filter applied to a whole session at once, for `show` and for exports. */
import { compileFilter } from '@shared/filter/compile'
import type { Subject } from '@shared/filter/fields'
import { withTimeLimit } from '../util/time-limit'
import { SessionIndex } from './session-index'
import { subjectOf } from './subject'

const ROWS_PER_TURN = 2000
const REGEX_MS = 3000
export const SLOW_REGEX = 'The regular expression takes too long. Make it simpler.'

/** The numbers of the rows that match. `subjects` may offer a row in several forms, of which one must match. */
export function matchingRows(
  index: SessionIndex,
  query: string,
  subjects = (row: number): Subject[] => [subjectOf(index, row)],
): number[] {
  const { test, hasRegex } = compileFilter(query)
  const rows: number[] = []
  for (let first = 0; first < index.rows.length; first += ROWS_PER_TURN) {
    const turn = (): void => {
      for (let row = first; row < Math.min(first + ROWS_PER_TURN, index.rows.length); row++)
        if (!test || subjects(row).some(test)) rows.push(row)
    }
    if (hasRegex) withTimeLimit(REGEX_MS, SLOW_REGEX, turn)
    else turn()
  }
  return rows
}

/** The offsets of the lines that belong to these rows. The handshake comes too, so that the part can be replayed and mocked. */
function linesOfRows(index: SessionIndex, rows: Iterable<number>): Set<number> {
  const offsets = new Set<number>()
  const add = (row: number): void => {
    const { place, ending } = index.rows.get(row)
    for (const at of ending ? [place, ending] : [place]) {
      const line = index.reader.lineAt(at)
      const http =
        line.kind === 'frame' ? line.http : line.kind === 'event' && 'http' in line.event ? line.event.http : undefined
      for (const { offset } of [at, ...(http === undefined ? [] : index.httpEvents(http))]) offsets.add(offset)
    }
  }
  for (const row of rows) for (const round of index.extras.get(row)?.rounds ?? [row]) add(round)
  for (let row = 0; row < Math.min(index.rows.length, 100); row++) {
    if (/^(?:initialize|server\/discover|notifications\/initialized)$/.test(index.rows.get(row).method)) add(row)
  }
  return offsets
}

export type RowChoice = { filter: string } | { indexes: number[] } | { from: number; until: number }

export function linesToKeep(index: SessionIndex, rows: RowChoice): Set<number> {
  if ('filter' in rows) return linesOfRows(index, matchingRows(index, rows.filter))
  if ('indexes' in rows)
    return linesOfRows(
      index,
      rows.indexes.filter((row) => row < index.rows.length).flatMap((row) => index.traces.of(row)?.lines ?? row),
    )
  const later = Array.from({ length: index.rows.length - rows.from }, (_, at) => rows.from + at)
  return linesOfRows(
    index,
    later.filter((row) => index.startedAt + index.rows.timeOf(row) <= rows.until && !index.rows.get(row).isAside),
  )
}
