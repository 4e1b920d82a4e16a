/** A row as a filter sees it. */
import type { Subject } from '@shared/filter/fields'
import { MALFORMED_BITS, type RowRecord } from './row-table'
import { textAt, trafficRow, withUnescaped } from './rows'
import type { SessionIndex } from './session-index'

const SPLICED = /^\{"t":[\d.]+,"from":"\w+",(?:"http":\d+,)?"msg":/

/** A line whose message is spliced in holds that message's text as it is, so it can be searched unparsed. */
function rawTextsOf({ reader }: SessionIndex, { kind, place, ending }: RowRecord): string[] | undefined {
  if (kind !== 'notification' && kind !== 'request') return undefined
  const line = reader.bytesAt(place).toString()
  const lines = ending ? [line, reader.bytesAt(ending).toString()] : [line]
  if (!lines.every((text) => SPLICED.test(text))) return undefined
  return lines.some((text) => text.includes('\\')) ? lines.flatMap(withUnescaped) : lines
}

/** What to say in place of the row's own sender, caller, server or tool. */
type Overrides = Partial<Pick<Subject, 'from' | 'caller' | 'server' | 'tool'>>

/** A filter asks little of each of millions of rows, so nothing is read until it is asked for. */
class RowSubject implements Subject {
  private record: RowRecord | undefined
  private read: string[] | undefined

  constructor(
    private readonly index: SessionIndex,
    private readonly number: number,
    private readonly overrides?: Overrides,
  ) {}

  private get row(): RowRecord {
    return (this.record ??= this.index.rows.get(this.number))
  }

  get method(): string {
    return this.index.rows.methodOf(this.number)
  }

  get tool(): string | undefined {
    return this.overrides?.tool ?? this.row.tool
  }

  get from(): RowRecord['from'] {
    return this.overrides?.from ?? this.row.from
  }

  get caller(): string | undefined {
    return this.overrides?.caller ?? this.index.reader.header.host
  }

  get tookMs(): number | undefined {
    return this.row.tookMs
  }

  get size(): number | undefined {
    return this.row.size
  }

  get server(): string {
    return this.overrides?.server ?? this.index.reader.header.server.name
  }

  get isError(): boolean {
    return this.row.isError
  }

  get isAside(): boolean {
    return this.row.isAside
  }

  get isPending(): boolean {
    return this.row.kind !== 'http' && this.row.state === 'pending'
  }

  get isMalformed(): boolean {
    return (this.row.flawBits & MALFORMED_BITS) !== 0
  }

  get isFlagged(): boolean {
    return this.row.flawBits !== 0 || this.row.rule !== undefined
  }

  rawTexts(): string[] | undefined {
    return rawTextsOf(this.index, this.row)
  }

  summary(): string {
    return trafficRow(this.index, this.number).summary
  }

  texts(): string[] {
    const { place, ending } = this.row
    return (this.read ??= (ending ? [place, ending] : [place]).flatMap((at) => withUnescaped(textAt(this.index, at))))
  }
}

export const subjectOf = (index: SessionIndex, number: number, overrides?: Overrides): Subject =>
  new RowSubject(index, number, overrides)
