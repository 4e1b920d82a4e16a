import type { JsonText } from '../json/text'
import type { Report, StepResult } from '../replay'
import type { ListItem } from './connections'

export interface Project {
  folder?: string
  /** `name` is the way from the folder, without the ending. */
  files: Array<{ path: string; name: string }>
  problem?: string
  /** Counts the changes to its files. */
  version: number
}

export interface StepOutline {
  number: number
  line: number
  title: string
  /** The whole step as it is written, to be edited. */
  json: JsonText
  isFinally: boolean
  rows?: number
  /** The variable whose list it runs through, and what it calls each item. */
  each?: { list: string; item: string }
  /** One for each entry of `expect`. */
  expectations: string[]
  saves: Array<{ name: string; path: string }>
  /** The variables that it uses before they have a value. The file cannot run while a step has one. */
  unknown: string[]
}

export interface Outline {
  text: string
  /** Why the file cannot be used. It has no steps then. */
  problem?: string
  name?: string
  /** The file's own. `asks` is what the user has yet to agree to, and `savedId` a saved server that is the same. */
  server?: { name: string; asks?: string[]; savedId?: string }
  serverProblem?: string
  /** The command that runs before the steps. */
  setup?: string
  /** The names under `vars`. */
  vars: string[]
  steps: StepOutline[]
}

export interface ScenarioRequest {
  path: string
  /** A saved server, in place of the file's own. */
  serverId?: string
  /** By default, all steps. Those that save what these need run too. */
  only?: number[]
  /** The run pauses before these steps. */
  breakpoints: number[]
  /** The `asks` that the user was shown and agreed to. */
  agreed?: string[]
}

/** A step's last call, or its first that failed. Each view is JSON. */
export type StepViews = Partial<Record<'json' | 'text' | 'result' | 'error', JsonText>>

/** All of a step's rows in one result: the first that failed, or else the last. */
export type StepSummary = StepResult & { rows: { passed: number; failed: number } }

export interface ScenarioProgress {
  path: string
  session: string
  steps: StepSummary[]
  waitingAt?: number
}

/** A step's number runs from 1, through `steps` and on through `finally`. */
export interface StepPlace {
  number: number
  isFinally: boolean
}

export type StepEdit =
  | { kind: 'add'; json: JsonText; to: StepPlace }
  | { kind: 'change'; step: number; json: JsonText; to?: StepPlace }
  | { kind: 'move'; step: number; to: StepPlace }
  | { kind: 'delete'; step: number }
  /** `session` is the run that the expected value came from. */
  | { kind: 'expect'; step: number; json: JsonText; session?: string }
  | { kind: 'save'; step: number; name: string; path: string }

export interface NewSteps {
  /** The scenario. With `isNew`, a name for one in the project. */
  file: string
  isNew: boolean
  /** The saved server that a new scenario names. */
  serverId?: string
  /** One step as JSON, or the calls in some rows of a session's traffic. */
  from: { step: JsonText } | { session: string; rows: number[] }
}

export interface AddedSteps {
  path: string
  count: number
  /** Tells of a secret that was kept out of the file. */
  remark?: string
}

/** What a step can be made of. */
export type Offer = Record<'tools' | 'prompts' | 'resources', ListItem[]> & { problem?: string }

export interface ScenarioCalls {
  'project.state'(): Project
  /** With no folder, closes it. */
  'project.open'(folder: string | undefined): void
  'scenarios.outline'(path: string): Outline
  /** `before` is the text that was edited, so that a change from elsewhere is not lost. */
  'scenarios.write'(path: string, before: string, text: string): void
  /** `remark` tells of a secret that was kept out of the file. */
  'scenarios.edit'(path: string, before: string, edit: StepEdit): Outline & { remark?: string }
  'scenarios.addSteps'(request: NewSteps): AddedSteps
  /** Starts the server, reads its lists and ends it. Without a path, it takes the saved server. */
  'scenarios.offer'(request: Partial<Pick<ScenarioRequest, 'path' | 'serverId' | 'agreed'>>): Offer
  'scenarios.fromSession'(session: string, name: string, serverId: string | undefined): string
  /** Its `steps` is empty. They come as progress. */
  'scenarios.run'(request: ScenarioRequest): Report
  'scenarios.resume'(path: string, how: 'step' | 'continue', breakpoints: number[]): void
  'scenarios.views'(path: string, step: number): StepViews
  /** Says that a value of the last run has been made a variable. `ranAs` is its step's number in that run. */
  'scenarios.noteSaved'(path: string, ranAs: number, name: string, from: string, subject: string): void
  /** An expectation of a step, or else a new last step, with a variable for each value that the last run saved. */
  'scenarios.withValues'(path: string, json: JsonText, of: { step: number; ranAs: number } | undefined): JsonText
  /** The row of a step's request in the run's traffic. */
  'scenarios.rowOf'(session: string, requestId: JsonText): number | undefined
  /** The calls of this server that are saved in the project, as steps. */
  'project.calls'(serverId: string): JsonText[]
  'project.saveCall'(serverId: string, step: JsonText): { path: string; remark?: string }
}

export interface ScenarioEvents {
  'project.changed': Project
  'scenarios.progress': ScenarioProgress
}
