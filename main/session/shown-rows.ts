/** The rows of a session as a person reads them in a terminal: one row stands for all that the probe caused. */
import type { TrafficRow } from '@shared/traffic'
import { trafficRow } from './rows'
import { matchingRows } from './selection'
import type { SessionIndex } from './session-index'

/** A filter asks for rows, so it gets each one. */
export function rowsToShow(index: SessionIndex, filter: string): number[] {
  const rows = matchingRows(index, filter)
  const { folds } = index
  return filter === '' ? rows.filter((row) => !(folds.isProbeNoise(row) && folds.isFolded(row))) : rows
}

export function foldedRow(index: SessionIndex, number: number): TrafficRow {
  const row = trafficRow(index, number)
  const fold = index.folds.isProbeNoise(number) ? index.folds.of(number) : undefined
  return fold ? { ...row, size: undefined, summary: `${fold.summary} To read them, add --filter method:stderr` } : row
}
