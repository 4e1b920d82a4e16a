import type { AuditEntry } from './hub'
import type { Verdict } from './verdict'

export interface AuditResult {
  /** No call can be missing from the list. */
  passed: boolean
  verdict: Verdict
  /** Oldest first. */
  entries: AuditEntry[]
  /** The files that could not be read, or not wholly. */
  problems: string[]
}
