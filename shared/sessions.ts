import type { SessionHeader } from './frame'

export interface SessionSummary {
  path: string
  name: string
  /** Milliseconds since the epoch. */
  startedAt: number
  /** When its file was last written. */
  changedAt?: number
  size: number
  /** The user gave it its name. */
  isNamed?: boolean
  /** It has a name, notes or rules. */
  hasNotes?: boolean
  /** The path of the session that it is a replay of. */
  replayOf?: string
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
  /** JSONPaths into each message, and the `redact` of any place that a preview listed. */
  paths: string[]
}

/** A session that was saved into a project, and how to replay it there. */
export interface SavedTest {
  /** Where the command is run. */
  folder: string
  /** For a POSIX shell. */
  command: string
  /** The environment variables that it needs. */
  variables: Array<{ name: string; meaning: string }>
}

export interface Exported {
  /** What was taken out. It may be only the first of `count`. */
  values: RedactedValue[]
  count: number
  /** Of a dry run: where values stay that may be secrets. It may be only the first of `stayingCount` places. */
  staying?: StayingPlace[]
  stayingCount?: number
  /** What the user should know of it, in sentences. */
  remarks: string[]
  rulesFile?: string
  test?: SavedTest
}

export interface StayingPlace {
  /** Its values look random, or are ordinary words that are secrets somewhere else. */
  kind: 'random' | 'words'
  place: string
  /** Given as a path to redact, this takes the values out. */
  redact: string
  /** Enough of the first few values to know them by. */
  examples: string[]
  count: number
}

export interface RedactedValue {
  mark: string
  /** Enough of it to know it by. */
  hint: string
  reason: string
  count: number
}
