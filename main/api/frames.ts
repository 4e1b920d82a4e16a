/** The frames that a failed test prints. */
import { formatClock, oneLine } from '@shared/format'
import { idKey } from '@shared/envelope'
import { arrowOf } from '@shared/traffic'
import { Redactor } from '../redact/redactor'
import { studyLine } from '../redact/study'
import { decodeLine } from '../session/decode'
import { SessionReader } from '../session/reader'
import { requestAt } from '../session/rows'
import { SessionIndex } from '../session/session-index'

const MOST_LINES = 16
const LONGEST_LINE = 600

/** Reading is synchronous here, because a matcher cannot be awaited. */
export function withIndex<Result>(path: string, read: (index: SessionIndex) => Result): Result {
  const index = new SessionIndex(path)
  try {
    return read(index)
  } finally {
    index.reader.close()
  }
}

/** Takes a session's secrets out of any text. A matcher's message cannot be awaited. */
export function redactionFor(path: string): (text: string) => string {
  const redactor = Redactor.withoutKnownKinds({ secrets: [], tokens: true, paths: [] })
  const reader = new SessionReader(path)
  try {
    while (reader.readBytesOn((bytes) => bytes && studyLine(redactor, decodeLine(bytes), bytes)));
  } finally {
    reader.close()
  }
  return (text) => redactor.text(text)
}

export const framesHeading = (path: string): string => `Frames, from ${path}:`

/** A call's request, what the server sent or wrote until the next call, and its answer. With no id, the last few. */
export function framesOf(path: string, requestId?: string, redact = redactionFor(path)): string {
  return withIndex(path, (index) => {
    while (index.readOn());
    const { rows } = index
    const isAsked = (row: number): boolean => rows.get(row).kind === 'request' && rows.get(row).from === 'client'
    let first = rows.length - 1
    if (requestId === undefined) first = Math.max(0, rows.length - MOST_LINES / 2)
    else
      while (first > 0 && !(isAsked(first) && idKey(requestAt(index, rows.get(first).place)?.id ?? '') === requestId))
        first--
    let last = first + 1
    while (last < rows.length && last - first < MOST_LINES && (requestId === undefined || !isAsked(last))) last++
    const places = Array.from({ length: last - first }, (_, at) => rows.get(first + at)).flatMap(({ place, ending }) =>
      ending ? [place, ending] : [place],
    )
    const lines = places
      .sort((a, b) => a.offset - b.offset)
      .filter(({ offset }, at) => offset !== places[at - 1]?.offset)
      .flatMap((place) => {
        const line = index.reader.lineAt(place)
        if (line.kind !== 'frame') return []
        const mark = line.from === 'stderr' ? 'stderr:' : arrowOf(line.from)
        return `  ${formatClock(index.startedAt + line.t)} ${mark} ${oneLine(redact(Buffer.from(line.bytes).toString('utf8', 0, 100 * LONGEST_LINE)), LONGEST_LINE)}`
      })
    return [framesHeading(path), ...lines].join('\n')
  })
}
