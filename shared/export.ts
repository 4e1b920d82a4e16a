import type { Exported } from './sessions'

export const EXPORT_FORMATS = ['session', 'har', 'otlp', 'scenario'] as const

export type ExportFormat = (typeof EXPORT_FORMATS)[number]

export interface ExportResult extends Exported {
  format: ExportFormat
  /** Of an export as OpenTelemetry spans. They are not whole when the session is damaged. */
  spans?: { count: number; isWhole: boolean }
  /** How many steps a scenario has. */
  steps?: number
}
