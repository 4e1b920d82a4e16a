/** A trial starts and greets a server as one host does. `wirescope check --json` prints these shapes. */
import type { Diagnosis } from './diagnosis'
import type { HostName, LimitSource } from './hosts'

export const TRIAL_CHECKS = {
  'host-config': 'The host does not read the entry as it is meant.',
  'host-start': 'The server does not start there as it does from a terminal.',
  'host-handshake': 'The host does not get the server’s tools.',
  'host-ping': 'A host that pings takes the server for dead.',
} as const

export type TrialCheck = keyof typeof TRIAL_CHECKS

export const isTrialCheck = (rule: string): rule is TrialCheck => Object.hasOwn(TRIAL_CHECKS, rule)

/** Something that the host trips over. */
export interface Obstacle extends Diagnosis {
  rule: TrialCheck | 'host-list-refused' | 'host-tool-lost'
  /** It keeps the host from getting the tools. */
  isFatal: boolean
  /** Of the fact about the host that it rests on. */
  source: LimitSource
}

export interface HostFact {
  topic: string
  says: string
  /** `run`: the trial did this. `judged`: the file or the answers were held against it. `unused`: it does not apply. */
  use: 'run' | 'judged' | 'unused'
  /** Only a source whose `how` is `observed` comes from a run of the real host. */
  source: LimitSource
}

export interface Trial {
  host: HostName
  /** The prediction that the host connects and gets the tools. It is false also where that could not be tried. */
  works: boolean
  outcome: 'works' | 'fails' | 'unknown'
  /** Why it fails, or why that is not known. */
  cause?: string
  fix?: string
  /** The failure rests on something that differs between versions, computers or runs. */
  isGuess?: boolean
  /** What else must hold for it to work, or what it does not get. */
  proviso?: string
  /** The fatal ones come first. There are none where the server fails under Wirescope in the same way. */
  obstacles: Obstacle[]
  revision?: string
  tools?: number
  /** Absent if the server was not started. */
  session?: string
  facts: HostFact[]
}

/** The answer for one host, as the predicate of a sentence. */
export function answerOf({ outcome, isGuess }: Pick<Trial, 'outcome' | 'isGuess'>): string {
  if (outcome === 'unknown') return 'may or may not work'
  if (outcome === 'works') return 'works'
  return isGuess ? 'probably does not work' : 'does not work'
}

/** Where the config file's place says whose it is. */
const PLACES: Array<[HostName, RegExp]> = [
  ['claude-desktop', /\/claude_desktop_config\.json$/],
  ['claude-code', /\/\.(?:mcp|claude)\.json$/],
  ['codex', /\/\.codex\/config\.toml$/],
  ['gemini-cli', /\/\.gemini\/settings\.json$/],
  ['cursor', /\/\.cursor\/mcp\.json$/],
  ['vscode', /\/(?:\.vscode|code(?: - insiders)?\/user)\/(?:mcp|settings)\.json$/],
]

export function hostOfConfig(path: string | undefined): HostName | undefined {
  const plain = `/${path ?? ''}`.replaceAll('\\', '/').toLowerCase()
  return PLACES.find(([, place]) => place.test(plain))?.[0]
}
