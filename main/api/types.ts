/** The library's types. They are published, so they import only from `shared`, and by relative paths. */
import type { Severity } from '../../shared/checks'
import type { ExportFormat } from '../../shared/export'
import type { Outcome } from '../../shared/outcome'
import type { Arguments, Target } from '../../shared/target'

export type { AuditResult } from '../../shared/audit'
export type { Finding } from '../../shared/checks'
export type { ExportResult } from '../../shared/export'
export type { Learned, Report as ReplayReport, StepResult, TestResult, Updated, ValueCounts } from '../../shared/replay'
export type { SavedServer } from '../../shared/server'
export type { SessionSummary } from '../../shared/sessions'
export type { Verdict } from '../../shared/verdict'
export type { Arguments, Outcome, Target }

export interface ConnectOptions {
  /** How to answer what the server asks, as in a scenario. A list is given in order. */
  answers?: { sampling?: unknown; elicitation?: unknown; roots?: unknown }
}

export interface CallOptions {
  /** Cancels the call. */
  signal?: AbortSignal
  /** In place of the target's. */
  timeoutSeconds?: number
  onProgress?(progress: { progress: number; total?: number; message?: string }): void
}

export interface Call {
  method: string
  /** The tool, prompt or resource. */
  name: string | undefined
  outcome: Outcome
  /** The text blocks, joined by line feeds. */
  text: string
  /** `structuredContent`, or else the text read as JSON. Its numbers are JavaScript's; `raw` has the exact digits. */
  json: unknown
  /** The whole result. */
  result: unknown
  error: { code: number; message: string; data?: unknown } | undefined
  /** The result or the error, as the server spelt it. Empty when there was no answer. */
  raw: string
  /** What went wrong, in words, unless the outcome is `ok` or `tool-error`. */
  message: string | undefined
  /** Until the answer, or until a live call was given up. In a session, 0 for a call with no answer. */
  ms: number
  /** The tool's own, if it declares one. */
  outputSchema?: unknown
  /** Of a live call: the session that has its frames, and its request's id there, as JSON. */
  session?: string
  requestId?: string
}

/** An outcome, a JSON-RPC code, a part of the message, or several of these. */
export type Failure =
  string | number | RegExp | { outcome?: Outcome; code?: number; message?: string | RegExp; data?: unknown }

export interface FindingOptions {
  /** The least that counts. By default, `warning`. */
  severity?: Severity
  /** The names of checks to leave out. */
  mute?: string[]
}

export interface SurroundingsOptions {
  /** A command that resets the server before each run, in place of the file's. */
  setup?: string
  /** By each folder that the test names, the one to use in its place. */
  folders?: Record<string, string>
  /** Lets the file's setup command run, and also its server, when no target is given. */
  allowCommands?: boolean
}

export interface ScenarioOptions extends Stoppable, SurroundingsOptions {
  /** In place of the file's. */
  vars?: object
  /** Only the steps with this in their name, and those that they need. */
  grep?: string
  /** Makes the `${random}` values of an earlier run again. */
  seed?: number
  /** For steps with `ask`. By default, the one that was chosen in the window. */
  models?: Array<{ name: string; url: string; provider?: 'openai-compatible' | 'anthropic'; key?: string }>
}

export interface TestOptions extends ScenarioOptions {
  /** How many files to run side by side. By default, one. */
  jobs?: number
  /** Fails if less of a server is used, in percent. */
  minCoverage?: number
}

export interface FolderOptions extends Omit<ScenarioOptions, 'signal' | 'grep'> {
  /** For each file. By default, two minutes. */
  timeoutMs?: number
}

/** Its calls resolve for every outcome. They reject only for arguments that cannot be sent. */
export interface ConnectedServer extends AsyncDisposable {
  info: { name?: string; version?: string; revision: string; instructions?: string; capabilities: unknown }
  /** The path of the session that records this connection. */
  session: string
  call(tool: string, args?: Arguments, options?: CallOptions): Promise<Call>
  read(uri: string, options?: CallOptions): Promise<Call>
  prompt(name: string, args?: Arguments, options?: CallOptions): Promise<Call>
  /** All pages, as one call. Its `json` is the array of items. */
  list(what?: 'tools' | 'resources' | 'templates' | 'prompts', options?: CallOptions): Promise<Call>
  request(method: string, params?: Arguments, options?: CallOptions): Promise<Call>
  /** Resolves when no process of the server is left. */
  close(): Promise<void>
}

export interface Session {
  path: string
  server: string
  revision: string | undefined
  startedAt: Date
  /** What the client asked for. `step` is the number that reports and rules give it, and `params` is JSON text. */
  calls: Array<Call & { step: number; params: string | undefined }>
  /** Lines that are damaged or missing. */
  problems: string[]
}

export interface Stoppable {
  signal?: AbortSignal
}

export interface UpdateOptions extends Stoppable, SurroundingsOptions {
  /** Keeps the recorded gaps between calls. */
  timing?: boolean
  /** Compares the server's notifications too. */
  notifications?: boolean
}

export interface ReplayOptions extends UpdateOptions {
  /** Only these steps, counted from 1. */
  steps?: number[]
  /** Makes the `${random}` values of an earlier run again. */
  seed?: number
  /** @deprecated It has no effect: a run that takes a value on trust never passes. */
  strict?: boolean
}

export interface LearnOptions extends UpdateOptions {
  /** Makes the calls and proposes the rules, but saves none. */
  dryRun?: boolean
}

export type DiffOptions = Pick<ReplayOptions, 'strict' | 'notifications' | 'folders' | 'signal'>

export interface AuditOptions extends Stoppable {
  /** As in the window, such as `caller:cursor is:error`. */
  filter?: string
}

export interface ExportOptions extends Stoppable {
  /** By default, the file's ending decides. With `otlp`, the file may be a collector's address. */
  format?: ExportFormat
  /** Only the rows that match. */
  filter?: string
  /** JSONPaths to redact in every message too. */
  redact?: string[]
  /** Leaves values that only look like tokens. */
  keepTokens?: boolean
  /** Writes nothing. */
  dryRun?: boolean
  /** Makes it ready for CI, and gives the command that replays it. */
  asTest?: boolean
  /** Gives spans the tools' arguments and results, redacted. */
  payloads?: boolean
  /** The saved server that a scenario is to name. */
  server?: string
}

export interface MockOptions extends Stoppable {
  /** By default, a free one. */
  port?: number
  /** Takes as long as the server did. */
  delays?: boolean
}

export interface MockServer extends AsyncDisposable {
  url: string
  /** One message for each call that the session has no answer to. */
  misses: string[]
  /** What the mock cannot do as the server did, such as answer from a damaged line. */
  warnings: string[]
  close(): Promise<void>
}
