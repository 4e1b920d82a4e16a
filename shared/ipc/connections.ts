import type { Diagnosis } from '../diagnosis'
import type { DebuggerState, DebugMode } from '../debug'
import type { Health } from '../hub'
import type { JsonText } from '../json/text'
import type { ListName } from '../lists'
import type { AuthState } from '../oauth'
import type { CallOutput, Presented } from '../presented'
import type { Answers, Question } from '../server'
import type { SourcePlace } from '../source-places'

export interface ConnectionState {
  serverId: string
  phase: 'connecting' | 'connected' | 'closed' | 'failed'
  /** The file that records it. */
  session: string
  transport?: string
  connectedAt?: number
  /** Absent while it is not checked. */
  health?: Health
  greeting?: {
    revision: string
    name?: string
    version?: string
    instructions?: string
    capabilities: JsonText
    json: JsonText
  }
  loss?: { message: string; label: string; stderr?: string; fingerprint?: string; diagnosis?: Diagnosis }
  /** The likely cause, while a handshake is slow. */
  slowStart?: Diagnosis
  auth?: AuthState
  /** Why frames are not reaching the file. */
  trouble?: string
  warnings: string[]
  logLevel?: string
  /** By URI: how many updates the server has announced. */
  subscriptions: Record<string, number>
  /** The file whose change led to this connection. */
  restartedBy?: string
  /** It stands in for the connection before it, in the same environment, so that one's last call may run again. */
  isRestart?: boolean
  /** A change to its files starts it again, also after it has failed. */
  isWatched?: boolean
  environment?: string
  /** Set by a Debug launch. */
  debugMode?: DebugMode
  debugger?: DebuggerState
}

export interface ListItem {
  /** Its name, URI or template. */
  id: string
  title?: string
  description?: string
  /** Of a tool: whether it says that it changes nothing, or may destroy. */
  effect?: 'read-only' | 'destructive'
  problem?: string
  json: JsonText
}

export interface Listed {
  serverId: string
  name: ListName
  items: ListItem[]
  problem?: string
}

export type CallRequest = {
  serverId: string
  /** Chosen by the window, to follow and cancel the call by. */
  key: string
} & ({ method: string; params?: JsonText; outputSchema?: JsonText } | { verbatim: string })

export interface CallProgress {
  key: string
  /** The params of the last progress notification. */
  progress?: JsonText
  task?: JsonText
  output?: CallOutput
}

/** Something that waits for the user. */
export type Prompt = { id: number; serverId: string | undefined; serverName: string } & (
  | { kind: 'request'; method: string; params: JsonText | undefined }
  | { kind: 'variables'; questions: Question[] }
  | { kind: 'setup'; lines: string[] }
)

export type PromptAnswer = { result: JsonText } | { error: JsonText } | Answers | { agrees: true } | undefined

export type CopyForm = 'wirescope' | 'curl' | 'json'

export interface ConnectionCalls {
  'connections.list'(): { states: ConnectionState[]; lists: Listed[]; prompts: Prompt[] }
  /** Ends the server's present connection first, if it has one. */
  'connections.open'(serverId: string): void
  /** The same, under a debugger, or with no mode, without one. Restarts keep to it. */
  'connections.debug'(serverId: string, mode: DebugMode | undefined): void
  /** Saves the choice, and connects again if the server is connected. */
  'connections.environment'(serverId: string, name: string | undefined): void
  'connections.close'(serverId: string): void
  /** In the browser. A server that is not connected is connected too. */
  'connections.signIn'(serverId: string): void
  'connections.cancelSignIn'(serverId: string): void
  'connections.signOut'(serverId: string): void
  'connections.refresh'(serverId: string, name: ListName): void
  'connections.logLevel'(serverId: string, level: string): void
  'connections.subscribe'(serverId: string, uri: string, isOn: boolean): void
  'connections.complete'(serverId: string, params: JsonText): string[]
  /** A whole request as the connection would send it. */
  'connections.draft'(serverId: string, method: string, params: JsonText | undefined): JsonText
  'connections.copy'(serverId: string, form: CopyForm, method: string, params: JsonText): string
  /** Undefined for a frame that awaits no answer. */
  'calls.run'(request: CallRequest): Presented | undefined
  'calls.cancel'(key: string): void
  /** A relative path is taken from the folder in which the session's server ran. */
  'editor.open'(place: SourcePlace, session: string | undefined): void
  'prompts.answer'(id: number, answer: PromptAnswer): void
  /** How many typed secrets are held until Wirescope quits. */
  'prompts.held'(): number
  'prompts.forget'(): void
}

export interface ConnectionEvents {
  'connections.changed': ConnectionState
  /** A `Listed`. Thousands of objects cross into the page far faster as text. */
  'connections.listed': JsonText
  'calls.progress': CallProgress
  'prompts.changed': Prompt[]
  'prompts.held': number
}
