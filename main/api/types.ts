/** The library's types. They are published, so they import only from `shared`, and by relative paths. */
import type { CheckReport, HostName, HostVerdict, Severity, TokenCosts } from '../../shared/checks'
import type { Outcome } from '../../shared/outcome'
import type { Revision } from '../../shared/revisions'

export type { Finding } from '../../shared/checks'
export type { Report as ReplayReport, StepResult, ValueCounts } from '../../shared/replay'
export type { Outcome }

interface TargetOptions {
  /** Pins the revision. By default, the newest that both sides speak. */
  protocol?: Revision
  /** How long a request may go with neither an answer nor progress. By default, 60. */
  timeoutSeconds?: number
  /** A file for the session. By default it goes to the data folder. */
  record?: string
  /** The values of the `${…}` in a config, by name. */
  inputs?: Record<string, string>
}

/** A command, an address, or a server that is saved or in a host's config. */
export type Target = TargetOptions &
  (
    | { command: string; args?: string[]; env?: Record<string, string | undefined>; cwd?: string }
    | { url: string; headers?: Record<string, string>; transport?: 'auto' | 'http' | 'sse' }
    | { server: string; config?: string; environment?: string }
  )

/** An object, in which a bigint is sent with all its digits, or JSON text, which is sent as it is. */
export type Arguments = object | string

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
  /** The tool's own, when its result has `structuredContent`. */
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

export interface ScenarioOptions extends Stoppable {
  /** In place of the file's. */
  vars?: object
  /** Only the steps with this in their name, and those that they need. */
  grep?: string
  /** Lets the server that the file names run, when no target is given. */
  allowCommands?: boolean
  /** For steps with `ask`. By default, the one that was chosen in the window. */
  models?: Array<{ name: string; url: string; provider?: 'openai-compatible' | 'anthropic'; key?: string }>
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

export interface ReplayOptions extends Stoppable {
  /** Only these steps, counted from 1. */
  steps?: number[]
  /** Keeps the recorded gaps between calls. */
  timing?: boolean
  /** Fails if any value is taken on trust. The report's `values` counts them. */
  strict?: boolean
  /** Compares the server's notifications too. */
  notifications?: boolean
}

export interface MockOptions {
  /** By default, a free one. */
  port?: number
  /** Takes as long as the server did. */
  delays?: boolean
}

export interface MockServer extends AsyncDisposable {
  url: string
  /** One message for each call that the session has no answer to. */
  misses: string[]
  close(): Promise<void>
}

export interface CheckOptions extends Stoppable {
  /** The names of checks to leave out. */
  mute?: string[]
  /** Also finds what these would do to the tools. */
  hosts?: Array<HostName | 'all'>
}

export interface CheckResult extends CheckReport {
  /** For each host that was asked about. */
  hosts?: HostVerdict[]
  /** No finding is an error, and there is no problem. */
  passed: boolean
  /** Why a part could not be checked. */
  problems: string[]
  tokens: TokenCosts
}
