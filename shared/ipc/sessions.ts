import type { NotesChange, SessionNotes } from '../replay'
import type { Exported, SessionSummary } from '../sessions'

export interface ExportRequest {
  path: string
  format: 'session' | 'har'
  /** By default, all rows. */
  rows?: { filter: string } | { indexes: number[] }
  redactTokens: boolean
  /** JSONPaths into each message. */
  redactPaths: string[]
  /** Saves it as a test of this name. */
  testName?: string
}

export type ExportResult = Exported & { target: string }

export interface SessionCalls {
  'sessions.list'(): SessionSummary[]
  'sessions.remove'(path: string): void
  'sessions.notes'(path: string): SessionNotes
  'sessions.change'(path: string, change: NotesChange): SessionNotes
  'sessions.previewExport'(request: ExportRequest): Exported
  /** Asks where. Resolves with what was written, unless the user cancels. */
  'sessions.export'(request: ExportRequest, name: string): ExportResult | undefined
}

export interface SessionEvents {
  'sessions.changed': undefined
}
