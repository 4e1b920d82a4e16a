import type { SessionHeader } from './frame'

export interface SessionSummary {
  path: string
  name: string
  /** Milliseconds since the epoch. */
  startedAt: number
  size: number
  /** In Wirescope's data folder, rather than a file of the user's that was opened where it is. */
  isOwn: boolean
  server?: SessionHeader['server']
  kind?: string
  /** The client, when it was not Wirescope. */
  host?: string
  /** Why it cannot be opened. */
  problem?: string
}

/** What an export takes out. */
export interface Redaction {
  secrets: string[]
  /** Values that look like keys and tokens, or are held under such a name. */
  tokens: boolean
  /** JSONPaths into each message. */
  paths: string[]
}

export interface RedactedValue {
  mark: string
  /** Enough of it to know it by. */
  hint: string
  reason: string
  count: number
}
