import type { ExportFormat, ExportResult } from '../export'
import type { NotesChange, SessionNotes } from '../replay'
import type { SessionSummary } from '../sessions'

export interface ExportRequest {
  path: string
  format: Exclude<ExportFormat, 'scenario'>
  /** By default, all rows. */
  rows?: { filter: string } | { indexes: number[] }
  redactTokens: boolean
  /** JSONPaths into each message. */
  redactPaths: string[]
  /** Gives spans the tools' arguments and results. */
  payloads?: boolean
  /** Saves it as a test of this name. */
  testName?: string
}

export interface SessionCalls {
  'sessions.list'(): SessionSummary[]
  'sessions.remove'(path: string): void
  'sessions.notes'(path: string): SessionNotes
  'sessions.change'(path: string, change: NotesChange): SessionNotes & { remark?: string }
  'sessions.previewExport'(request: ExportRequest): ExportResult
  /** Asks where. Resolves with what was written, unless the user cancels. */
  'sessions.export'(request: ExportRequest, name: string): (ExportResult & { target: string }) | undefined
}

export interface SessionEvents {
  'sessions.changed': undefined
}
