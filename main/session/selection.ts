/** A filter applied to a whole session at once, for `show` and for exports. */
import { compileFilter, type Filter } from '@shared/filter/compile'
import type { Subject } from '@shared/filter/fields'
import { isHandshake } from '../protocol/call'
import { withTimeLimit } from '../util/time-limit'
import { httpNumberOf } from './decode'
import type { SessionIndex } from './session-index'
import { subjectOf } from './subject'

const ROWS_PER_TURN = 2000
const HANDSHAKE_ROWS = 100
const REGEX_MS = 3000
export const SLOW_REGEX = 'The regular expression takes too long. Make it simpler.'

/** Runs work that applies a filter. A user's regular expression might never end, so it gets a time limit. */
export function runFiltering<Result>({ hasRegex }: Filter, work: () => Result, limitMs = REGEX_MS): Result {
  return hasRegex ? withTimeLimit(limitMs, SLOW_REGEX, work) : work()
}

/** The numbers of the rows that match. `subjects` may offer a row in several forms, of which one must match. */
export function matchingRows(
  index: SessionIndex,
  query: string,
  subjects = (row: number): Subject[] => [subjectOf(index, row)],
): number[] {
  const filter = compileFilter(query)
  const rows: number[] = []
  for (let first = 0; first < index.rows.length; first += ROWS_PER_TURN)
    runFiltering(filter, () => {
      for (let row = first; row < Math.min(first + ROWS_PER_TURN, index.rows.length); row++)
        if (!filter.test || subjects(row).some(filter.test)) rows.push(row)
    })
  return rows
}

export type RowChoice = { filter: string } | { indexes: number[] } | { from: number; until: number }

function chosenRows(index: SessionIndex, choice: RowChoice): number[] {
  const { rows, folds, startedAt } = index
  if ('filter' in choice) return matchingRows(index, choice.filter)
  if ('indexes' in choice) return choice.indexes.filter((row) => row < rows.length).flatMap((row) => folds.rowsOf(row))
  const later = Array.from({ length: rows.length - choice.from }, (_, at) => choice.from + at)
  return later.filter((row) => startedAt + rows.timeOf(row) <= choice.until && !rows.get(row).isAside)
}

/**
 * The offsets of the lines that make up the chosen rows, each with the whole of its call. The handshake comes too, so
 * that the part can be replayed and mocked, and so does any line that says that something is missing.
 */
export function linesToKeep(index: SessionIndex, choice: RowChoice): Set<number> {
  const kept = new Set(chosenRows(index, choice))
  for (const extras of new Set(Array.from(kept, (row) => index.extras.get(row))))
    if (extras) for (const row of [extras.firstRow, ...(extras.laterRows ?? [])]) kept.add(row)

  const offsets = new Set(index.reader.omissionOffsets)
  for (let row = 0; row < Math.min(index.rows.length, HANDSHAKE_ROWS); row++)
    if (isHandshake(index.rows.get(row).method)) kept.add(row)
  for (const row of kept) {
    const { place, ending } = index.rows.get(row)
    for (const at of ending ? [place, ending] : [place]) {
      const http = httpNumberOf(index.reader.lineAt(at))
      for (const { offset } of [at, ...(http === undefined ? [] : index.httpEvents(http))]) offsets.add(offset)
    }
  }
  return offsets
}
