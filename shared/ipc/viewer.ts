/** What the window asks of the viewer thread, which holds the indexes and all that is large. */
import type { CheckReport, HostTable, TokenCosts } from '../checks'
import type { HeaderList, Sender, SessionHeader } from '../frame'
import type { JsonText } from '../json/text'
import type { Doc, LongDoc, Presented, Validation } from '../presented'
import type { TrafficRow } from '../traffic'

export interface RowKey {
  session: string
  index: number
}

export type ViewRow = TrafficRow &
  RowKey & {
    server: string
    /** It stands for all the lines of a stack trace. */
    isTrace?: boolean
  }

export interface ViewStatus {
  view: string
  /** Rows in all, and rows that pass the filter. */
  total: number
  matched: number
  errors: number
  flagged: number
  /** Below 1 while the files are being read or filtered. */
  progress: number
  /** Why a file cannot be read. */
  problem?: string
  filterProblem?: string
  /** The number of a last line that is cut short. */
  tornLine?: number
  /** For suggestions, by filter field. */
  seen: { method: string[]; tool: string[] }
}

export interface Page<Row> {
  first: number
  rows: Row[]
  total: number
}

export interface DetailPart {
  title: string
  from: Sender | undefined
  size: number | undefined
  doc: Doc
  /** Facts about its frame: a batch, a line ending, an SSE id. */
  remarks: string[]
}

export interface HttpHop {
  time: number
  /** The request line or the status line. */
  line: string
  isRequest: boolean
  headers: HeaderList
}

export interface HttpDetail {
  hops: HttpHop[]
  /** What followed the headers, other than frames. */
  events: Array<{ time: number; text: string }>
  moreEvents: number
  isOver: boolean
  /** A body that is no frame, such as an error page. */
  page?: Doc
}

export interface RowDetail {
  row: ViewRow
  parts: DetailPart[]
  http: HttpDetail[]
  /** What the client sent, when it is small enough to edit. */
  sent?: string
  /** Every round of a call that needed input, in order. */
  rounds: number[]
}

export interface StepSummary {
  number: number
  method: string
  name?: string
  /** Milliseconds since the session began. */
  sentAt: number
  endedAt?: number
  isError: boolean
  /** A breakpoint or a tap made the answer that the client got. */
  isAnswerMade?: boolean
  /** A call of a tool that does not say that it is harmless. */
  mayDestroy: boolean
  /** A call of a tool that does not say that it only reads. */
  mayChange: boolean
}

export interface StepList {
  header: SessionHeader
  revision?: string
  durationMs: number
  steps: StepSummary[]
  problems: string[]
}

export interface StepDetail {
  params?: Doc
  answer?: Presented
  isAnswerCut?: boolean
  /** Of a call of a tool that has an app. */
  appUri?: string
  /** Of a `tools/list`. */
  tools?: Array<{ name: string; description?: string }>
}

export interface ViewerCalls {
  'traffic.show'(view: string, sessions: string[], filter: string): void
  /** A negative `first` counts from the end. */
  'traffic.rows'(view: string, first: number, count: number): Page<ViewRow>
  /** Where a row is, or the last row at or before a time. */
  'traffic.find'(view: string, wanted: RowKey | { time: number }): number | undefined
  'traffic.detail'(key: RowKey): RowDetail
  /** The exact bytes of each of a row's frames, as a hex dump. */
  'traffic.bytes'(key: RowKey): Array<{ title: string; doc: LongDoc }>
  'docs.lines'(id: number, first: number, count: number): Page<string>
  /** The next line that holds the text, in any letter case, going round the end. */
  'docs.find'(id: number, text: string, from: number, direction: 1 | -1): number | undefined
  'steps.list'(path: string): StepList
  'steps.detail'(path: string, number: number): StepDetail
  'schema.validate'(schema: JsonText, value: JsonText): Validation
  /** Of a session that a view shows, as far as it has been read. */
  'checks.report'(path: string): CheckReport | undefined
  'checks.costs'(path: string): TokenCosts
  'checks.hosts'(path: string): HostTable | undefined
}

export interface ViewerEvents {
  'traffic.changed': ViewStatus
}
