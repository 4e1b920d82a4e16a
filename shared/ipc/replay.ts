import type { Learned, Report, StepResult, Unchecked } from '../replay'
import type { Server } from '../server'

export const PACES = ['at once', 'recorded timing', 'step by step'] as const

export interface RunRequest {
  path: string
  /** A saved server brings its id, and so its secrets. */
  server: Server & { id?: string }
  /** By default, all steps. */
  only?: number[]
  pace: (typeof PACES)[number]
}

interface RunProgress {
  path: string
  /** Those that have come since the last report. */
  results: StepResult[]
  /** The step that is held until the user says. */
  waitingAt?: number
  /** The session that records the run. */
  run: string
}

export interface DiffPiece {
  text: string
  /** `link` is a repeat of a linked value, which was compared with the new one. */
  mark?: Unchecked['why'] | 'link' | 'changed'
  /** The number of the rule that marked it. */
  rule?: number
}

/** A line of the recorded answer beside its line of the new one, or in place of so many rows that are `folded`. */
export interface DiffRow {
  before?: { depth: number; pieces: DiffPiece[] }
  after?: { depth: number; pieces: DiffPiece[] }
  isChanged?: boolean
  folded?: number
}

export interface Mock {
  path: string
  url: string
  warning: string | undefined
  misses: string[]
}

export interface ReplayCalls {
  'replay.run'(request: RunRequest): Report
  'replay.learn'(request: RunRequest): Learned
  'replay.resume'(path: string, how: 'step' | 'finish' | 'stop'): void
  'replay.compare'(path: string, other: string): Report
  /** Holds the last run or comparison against the rules as they are now. */
  'replay.rejudge'(path: string): Report | undefined
  'replay.rows'(path: string, step: number): DiffRow[] | undefined
  'replay.accept'(path: string): void
  'replay.report'(path: string, format: 'html' | 'junit' | 'json'): string
  'mocks.list'(): Mock[]
  'mocks.start'(path: string, port: number, withDelays: boolean): void
  'mocks.stop'(path: string): void
}

export interface ReplayEvents {
  'replay.progress': RunProgress
  /** Learn has come to this step of this run. Both are counted from 1. */
  'replay.learning': { path: string; run: number; step: number }
  'mocks.changed': Mock[]
}
