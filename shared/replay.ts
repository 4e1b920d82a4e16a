/** What a replay, or a comparison of two sessions, says. `wirescope replay --json` prints these shapes. */
import type { ToolChange } from './diff/tool-changes'
import type { JsonText } from './json/text'
import type { Coverage, EvalResult } from './scenario'
import type { Verdict } from './verdict'

export interface RuleScope {
  step?: number
  tool?: string
  method?: string
}

/** Where a linked value is used: in a step's request, under `$.params`, or in its answer. */
export interface Place {
  step: number
  path: string
  /** Which of its occurrences in a text, counted from 1. By default, all. */
  match?: number[]
}

export type Direction = 'rising' | 'falling'

/** How a list gains and loses items. With `by`, the list is a text. */
export interface ListSettings {
  /** Phrases are on one line, with commas between them. */
  by?: 'line' | 'paragraph' | 'phrase'
  /** How many lines at the start and at the end of the text are not items, and how many lines an item has. */
  head?: number
  tail?: number
  size?: number
  /** The end at which items are added. */
  newest?: 'first' | 'last'
  /** So many of the newest items are the run's own, and are compared by their place. */
  own?: number
  /** Recorded items may drop out of a list that has at least this many. By default, none may. */
  full?: number
  most?: number
  /** The recorded text says that there are no items. A text that has some has these words in it. */
  filled?: string
  /** How the items' ids, or their first times, run. A list in which most run the other way has turned round. */
  ids?: Direction
  times?: Direction
  anyOrder?: boolean
  /** New items need not have the shape of the recorded ones. */
  anyShape?: boolean
}

export type Rule = RuleScope & { note?: string } & (
    | { rule: 'ignore' | 'type' | 'optional' | 'grows' | 'padding'; path: string }
    | ({ rule: 'list'; path: string } & ListSettings)
    | { rule: 'unordered'; path: string; by?: 'line' }
    | { rule: 'keys'; path: string; template: string }
    | { rule: 'template'; path: string; template: string; match?: number[] }
    | { rule: 'link'; path: string; value?: string; template?: string; match?: number[]; to?: Place[] }
    /** The value at this place of a request is the client's own, whichever answer had the same. */
    | { rule: 'unrelated'; path: string; match?: number[] }
    | { rule: 'regex'; path: string; pattern: string }
    | { rule: 'tolerance'; path: string; within: number }
    | { rule: 'budget'; ms: number }
  )

export interface StepSetting {
  skip?: boolean
  note?: string
  /** Replaces the recorded arguments. Its strings may hold `${env:X}`. */
  arguments?: JsonText
}

/** A command that resets a server's state before each run. */
export interface Setup {
  /** Without `args`, a line for the shell. */
  command: string
  args?: string[]
  /** By default, the folder of the file that holds it. */
  cwd?: string
  /** In seconds. */
  timeout?: number
}

/** What a rules file or a scenario says that its test needs around it. */
export interface Surroundings {
  setup?: Setup
  /** By each folder that the test names, the one to use in its place. */
  folders?: Record<string, string>
}

/** By each mark of an export, the templates of which a value in its place must fit one. */
export type MarkShapes = Record<string, string[] | undefined>

/** The file beside a session. */
export interface SessionNotes extends Surroundings {
  name?: string
  notes?: string
  /** Learn has run, so an id that has changed and has no link is reported as a change. */
  learned?: boolean
  /** The server's notifications are compared too. */
  notifications?: boolean
  /** Why the file cannot be used. Only the window is given such notes; a replay refuses the file. */
  problem?: string
  marks?: MarkShapes
  rules: Rule[]
  steps: Record<number, StepSetting | undefined>
}

export type NotesChange =
  | { name: string }
  | { notes: string }
  | { notifications: boolean }
  /** Null takes it out. */
  | { setup: Setup | null }
  | { marks: MarkShapes }
  | { addRules: Rule[]; learned?: boolean }
  | { replaceRule: number; rule: Rule }
  | { removeRule: number }
  | { step: number; setting: StepSetting }

/** `uncompared` was sent or translated, but there was no answer to hold it against. */
export type StepVerdict = 'same' | 'changed' | 'failed' | 'skipped' | 'uncompared'

export interface ReportedDifference {
  /** `unexpected` is a scenario's: `before` says what was expected, and `after` what came. */
  kind: 'changed' | 'added' | 'removed' | 'reordered' | 'slow' | 'unexpected'
  /** In the scenario's file. */
  line?: number
  path: string
  /** JSON text, cut down to the part that differs when it is long. */
  before?: string
  after?: string
  /** What was due in place of `before`, when the answer has the recorded id and not the one that was linked. */
  expected?: string
  /** Why a rule did not excuse it, such as "outside 0.9 to 0.92". */
  note?: string
  /** The parts of those two texts that were excused, or are linked ids, each as its start and end. */
  excused?: { before: Array<[number, number]>; after: Array<[number, number]> }
}

/** A value is a string, number, boolean or null, an empty list or object, or a span that was excused in a text. */
export interface ValueCounts {
  compared: number
  /** By a rule, or because it was redacted. */
  excused: number
  /** It differed, and passed on a guess that no rule and no run of Learn backs. */
  trusted: number
}

export const noValues = (): ValueCounts => ({ compared: 0, excused: 0, trusted: 0 })

/** Values that were not compared. They are named by their place alone, since they may be secrets. */
export interface Unchecked {
  path: string
  count: number
  why: 'rule' | 'redaction' | 'trust'
  /** Its number in the rules file, from 1. */
  rule?: number
}

/** A request has a value that an earlier answer gave and no longer gives. Are the two the same thing? */
export interface Question {
  /** As the session has it. */
  value: string
  /** Where the answer had it. */
  from: Place
  /** What that answer has in its place now, if that can be told. */
  now?: string
  /** Where the request has it. */
  place: Place
  /** The change that says yes: the new value is to be sent. It is absent when there is no new value. */
  link?: { addRules: Rule[] }
  /** The change that says no: the value is to be sent as it was recorded. */
  unrelated: { addRules: Rule[] }
}

/** What came of holding an answer against what was expected of it. */
export interface Judgement {
  verdict: StepVerdict
  /** Why it failed, was skipped or was not compared. */
  reason?: string
  /** It was to be compared, and the session has no whole answer to hold it against. The run cannot pass. */
  lacksBaseline?: boolean
  /** It failed without being sent, because it might have changed a record that is not the session's own. */
  isUnsent?: boolean
  /** What the user can settle, so that it is sent. An unsent step that only waits for an earlier one has none. */
  questions?: Question[]
  differences?: ReportedDifference[]
  /** How many more there were than are listed. */
  moreDifferences?: number
  toolChanges?: ToolChange[]
  values?: ValueCounts
  /** At most 100. `values` counts them all. */
  unchecked?: Unchecked[]
}

export interface StepResult extends Judgement {
  step: number
  method: string
  /** The tool, prompt or resource. */
  name?: string
  /** From the rules file. */
  note?: string
  tookMs?: number
  /** Of a scenario's step: its own name, its line, and which of its rows this is, from 1. */
  title?: string
  line?: number
  row?: number
  evals?: EvalResult[]
  /** In the run's session. */
  requestId?: JsonText
}

/** A value that an answer gave, and that was followed under its new spelling. */
export interface Mapping {
  step: number
  path: string
  from: string
  to: string
  /** It was followed on evidence alone. No link says that it varies, so the run does not pass. */
  isTrusted: boolean
  /** The requests that it was put in. */
  usedAt: Place[]
}

/** What a rule did in a run. */
export interface RuleUse {
  /** Its number in the rules file, from 1. */
  rule: number
  description: string
  /** How many places it applied to. */
  matched: number
  excused: number
  /** How many of the excused values were the same anyway. Many of these are the sign of a rule that is too broad. */
  unchanged: number
}

export interface Report {
  /** The file that was run: a session, or a scenario. */
  session: string
  /** The name of the scenario, if it is one. */
  scenario?: string
  coverage?: Coverage
  /** The server, or the session that it was compared with. */
  target: string
  passed: boolean
  verdict: Verdict
  /** What went wrong outside any step. Each of these keeps the run from passing. */
  problems: string[]
  counts: Record<StepVerdict, number>
  revisions: { recorded?: string; replayed?: string }
  /** The session that recorded this run. */
  run?: string
  tookMs: number
  mappings: Mapping[]
  steps: StepResult[]
  /** The handshake and the checks' new findings, as step 0. `counts` leaves it out. */
  connection?: StepResult
  /** Over all steps, and the connection. */
  values: ValueCounts
  /** The rules that were in force for a step that was compared, or that fit no step at all. */
  rules: RuleUse[]
  /** What was not looked at, and what changed without failing the run. */
  remarks: string[]
  /** The session was brought up to date with this run. */
  updated?: boolean
}

/** What came of taking a run as its session's new baseline. */
export interface Updated {
  /** The run was whole, and the session now agrees with it. */
  passed: boolean
  verdict: Verdict
  /** The session's file was written. */
  changed: boolean
  /** The run, held against the session as it was. */
  report: Report
}

/** What came of running several files. */
export interface TestResult {
  passed: boolean
  verdict: Verdict
  /** One for each scenario or session. If any file cannot be used, nothing was run, and these are of such files. */
  sessions: Report[]
  /** For each server, over all its scenarios. */
  coverage: Array<{ target: string; used: Coverage }>
}

/** Learn makes at least and at most this many real runs of a session. */
export const LEARN_RUNS = { least: 3, most: 8 }

/** A rule that Learn offers, as it is shown to a person. It holds no secret. */
export interface RuleExplanation {
  /** The first step that the rule is for, and its method and tool. */
  step: number
  title: string
  /** How many steps the rule is for. */
  steps: number
  /** What the rule allows, such as "score may be a number from 0.9 to 0.92." */
  sentence: string
  /** The value in the recorded answer, with a little of what stands before and after it. */
  excerpt: { before: string; value: string; after: string }
  /** What the runs had in its place. For a list, these are its lengths. It is empty for a secret. */
  seen: string[]
  /** The kinds of damage that the rule was tried on and did not catch, such as "other words". */
  misses: string[]
}

/** A step that no rule makes both stable and sharp. */
export interface Caveat {
  step: number
  /** An `unstable` step still differs, a `loose` one passes damaged answers, and one that `expires` will differ soon. */
  kind: 'unstable' | 'loose' | 'expires'
  /** Whole sentences, which do not name the step. They hold no secret. */
  message: string
}

/** What Learn found. */
export interface Learned {
  rules: Rule[]
  /** One for each rule, in the same order. */
  explanations: RuleExplanation[]
  caveats: Caveat[]
  /** How often the session was run. */
  runs: number
  /** The steps that differ under these rules too. */
  changed: number[]
  /** Requests that have a value which an earlier answer gave and which varies, but that nothing speaks for linking. */
  unlinked: Array<{ from: number; place: Place }>
  /** What the user has to settle before these steps can be sent. Learn again afterwards. */
  questions: Question[]
  /** The steps that were not sent, so that nothing was learned of them. */
  unsent: number[]
}

export const CONNECTION_STEP = 0

/** The connection, and then each step. */
export const resultsOf = ({ connection, steps }: Pick<Report, 'connection' | 'steps'>): StepResult[] =>
  connection ? [connection].concat(steps) : steps
