/** The frames that a failed test prints. Reading is synchronous here, because a matcher cannot be awaited. */
import { formatClock, oneLine } from '@shared/format'
import { idKey } from '@shared/envelope'
import { arrowOf } from '@shared/traffic'
import { Redactor } from '../redact/redactor'
import { studyLine } from '../redact/study'
import { decodeLine } from '../session/decode'
import { type Place, SessionReader } from '../session/reader'
import { requestAt } from '../session/rows'
import { SessionIndex } from '../session/session-index'

const MOST_LINES = 16
const LONGEST_LINE = 600

/** Takes a session's secrets out of any text. */
export function redactionFor(path: string): (text: string) => string {
  const redactor = Redactor.withoutKnownKinds({ secrets: [], tokens: true, paths: [] })
  using reader = new SessionReader(path)
  while (reader.readBytesOn((bytes) => bytes && studyLine(redactor, decodeLine(bytes), bytes)));
  return (text) => redactor.text(text)
}

export const framesHeading = (path: string): string => `Frames, from ${path}:`

/** A call's request, what the server sent or wrote until the next call, and its answer. With no id, the last few. */
export function framesOf(path: string, requestId?: string, redact = redactionFor(path)): string {
  using index = new SessionIndex(path)
  while (index.readOn());
  const { rows } = index
  const isAsked = (row: number): boolean => rows.get(row).kind === 'request' && rows.get(row).from === 'client'
  const isWanted = (row: number): boolean =>
    isAsked(row) && idKey(requestAt(index, rows.get(row).place)?.id ?? '') === requestId
  let first = Math.max(0, rows.length - (requestId === undefined ? MOST_LINES / 2 : 1))
  while (requestId !== undefined && first > 0 && !isWanted(first)) first--
  const places = new Map<number, Place>()
  for (let row = first; row < Math.min(rows.length, first + MOST_LINES); row++) {
    if (requestId !== undefined && row > first && isAsked(row)) break
    const { place, ending = place } = rows.get(row)
    places.set(place.offset, place).set(ending.offset, ending)
  }
  const lines = [framesHeading(path)]
  for (const place of [...places.values()].sort((a, b) => a.offset - b.offset)) {
    const line = index.reader.lineAt(place)
    if (line.kind !== 'frame') continue
    const mark = line.from === 'stderr' ? 'stderr:' : arrowOf(line.from)
    const text = redact(Buffer.from(line.bytes).toString('utf8', 0, 100 * LONGEST_LINE))
    lines.push(`  ${formatClock(index.startedAt + line.t)} ${mark} ${oneLine(text, LONGEST_LINE)}`)
  }
  return lines.join('\n')
}
