import { countOf } from './format'
import type { Exported, StayingPlace } from './sessions'

export const EXPORT_FORMATS = ['session', 'har', 'otlp', 'scenario'] as const

export type ExportFormat = (typeof EXPORT_FORMATS)[number]

/** No list of what was found can say that nothing was missed. */
export const MAY_MISS = 'A secret that has no label and does not look random is neither redacted nor listed.'

/** What stays at a place, in a few words. */
export function describeStaying({ kind, examples, count }: StayingPlace): string {
  const what = kind === 'words' ? 'a word that is a secret elsewhere: ' : ''
  return `${what}${examples.join(', ')}, ${countOf(count, 'time')}`
}

export interface ExportResult extends Exported {
  format: ExportFormat
  /** Of an export as OpenTelemetry spans. They are not whole when the session is damaged. */
  spans?: { count: number; isWhole: boolean }
  /** How many steps a scenario has. */
  steps?: number
}
