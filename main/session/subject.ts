import type { Subject } from '@shared/filter/fields'
import { FLAWS } from '@shared/traffic'
import { flawsIn } from './row-table'
import { textAt, trafficRow, withUnescaped } from './rows'
import type { SessionIndex } from './session-index'

/** A row as a filter sees it. Its text is read from the file only if the filter asks for it. */
export function subjectOf(index: SessionIndex, number: number, overrides?: Partial<Subject>): Subject {
  const row = index.rows.get(number)
  const { host, server } = index.reader.header
  let texts: string[] | undefined
  return {
    method: row.method,
    tool: row.tool,
    from: row.from,
    tookMs: row.tookMs,
    size: row.size,
    server: server.name,
    caller: host,
    isError: row.isError,
    isAside: row.isAside,
    isPending: row.kind !== 'http' && row.state === 'pending',
    isMalformed: row.flawBits !== 0 && flawsIn(row.flawBits).some((flaw) => FLAWS[flaw].malformed),
    isFlagged: row.flawBits !== 0 || row.rule !== undefined,
    summary: () => trafficRow(index, number).summary,
    texts() {
      texts ??= (row.ending ? [row.place, row.ending] : [row.place]).flatMap((at) => withUnescaped(textAt(index, at)))
      return texts
    },
    ...overrides,
  }
}
