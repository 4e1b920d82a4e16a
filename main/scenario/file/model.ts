/** A scenario file, once it has been read and found usable. */
import type { Json, JsonObject } from '@shared/json/value'
import type { Surroundings } from '@shared/replay'
import type { ReportedDifference } from '@shared/replay'
import type { Server } from '@shared/server'
import type { MatcherName } from './matchers'
import type { Rows } from './rows'

/** One test of one thing. An entry of `expect` with several keys makes several. */
export type Expectation = { line: number; operand: Json; isNegated: boolean } & (
  | { kind: MatcherName | 'exists'; path: string; except?: Json[] }
  | { kind: 'outcome' | 'within' | 'order' }
  | { kind: 'called'; args: Json | undefined }
)

export type PathExpectation = Extract<Expectation, { path: string }>

/** Where an expectation did not hold, what it wanted there, and what came. */
export type Miss = Pick<ReportedDifference, 'path' | 'before' | 'after'>

export const ACTIONS = ['call', 'read', 'prompt', 'list', 'request', 'ask'] as const

export interface ValueToSave {
  name: string
  path: string
  line: number
  matches: string | undefined
  /** The form of the value and the words around it, as a replay's link rule gives them. */
  part: { value?: string; template?: string; match?: number } | undefined
  /** It is saved only if all of the step's expectations hold. */
  ifPassed: boolean
  /** A later step runs for each of its items. */
  isForEach?: boolean
}

export interface WrittenStep {
  /** From 1, through `steps` and on through `finally`. */
  number: number
  line: number
  title: string | undefined
  isFinally: boolean
  action: (typeof ACTIONS)[number]
  /** The tool, URI, prompt, list, method or task. */
  subject: string
  args: Json | undefined
  rows: Rows | undefined
  /** Rows that are written in place may hold variables. The rows of a file mean what they say. */
  hasRowsInPlace: boolean
  /** The column of its rows that each of its variables stands for. */
  columns: Map<string, string>
  /** The variable whose list gives the rows, and what each row calls its item. */
  each: { list: string; item: string } | undefined
  save: ValueToSave[]
  /** The variables that it is the first to save, and that its own expectations use. */
  expectsOwn: Set<string>
  /** The earlier step that saves each of its variables. */
  needs: Map<string, number>
  expectations: Expectation[]
  /** The names that the step sends on purpose, though the server does not list them. `true` stands for all. */
  unlisted: string[] | true
  answers: JsonObject | undefined
  retry: { seconds: number; pauseSeconds: number } | undefined
  /** Why a run that takes this step is refused. Its file can still be shown and edited. */
  refusal: { line: number; reason: string } | undefined
  timeoutSeconds: number | undefined
  /** The reason, when it is skipped. */
  skip: string | undefined
  runs: number
  passRate: number
}

export interface ScenarioFile extends Surroundings {
  path: string
  name: string
  /** A server by its name, or one that the file describes itself. */
  server: { name: string | undefined; config: string | undefined; protocol?: Server['protocol'] } | Server | undefined
  vars: JsonObject
  /** Every variable that is used or declared, with the first line that does so. */
  variables: Map<string, number>
  answers: JsonObject | undefined
  logLevel: string | undefined
  steps: WrittenStep[]
  /** The files of its rows. */
  dataFiles: string[]
}
