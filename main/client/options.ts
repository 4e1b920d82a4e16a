import type { DebuggerState, DebugMode } from '@shared/debug'
import type { Diagnosis } from '@shared/diagnosis'
import type { Frame } from '@shared/frame'
import type { JsonText } from '@shared/json/text'
import type { AuthState } from '@shared/oauth'
import type { Server } from '@shared/server'
import type { Exchange } from '../protocol/call'
import type { Era, Identity, ServerInfo } from '../protocol/era'
import type { Reply } from '../protocol/reply'
import type { Loss, Transport, Wire } from '../transport/transport'
import type { Pace } from '../util/pace'

/** Keeps named secrets for each owner. */
export interface SecretStore {
  read(owner: string): Promise<Record<string, string>>
  write(owner: string, secrets: Record<string, string>): Promise<void>
  forget(owner: string): Promise<void>
  /** Differs after any process has written. It is cheap enough to ask before each request. */
  version(): string
  /** Runs `work` while no other that is given this owner runs, in any process. */
  exclusively<Result>(owner: string, work: () => Promise<Result>): Promise<Result>
}

/** What a connection needs of the user's saved settings. */
export interface ServerStore {
  /** Fills in a server's variables, and names the values that are secret. */
  resolve(server: Server): Promise<{ server: Server; secrets: string[] }>
  secrets: SecretStore
}

/** Stands between a connection and its transport. */
export interface Interception {
  /** For the transport. */
  wire: Wire
  around(transport: Transport): Transport
  /** Whether a frame stands at a breakpoint. */
  readonly isHolding: boolean
  close(): void
}

export interface ConnectionOptions {
  /** What the client declares that it can do, unless the server's settings say. By default, nothing but their roots. */
  capabilities?: JsonText
  /** In place of Wirescope's own way to find a revision. */
  negotiate?(): Promise<{ era: Era; greeting: ServerInfo }>
  /** The id of the first request. By default, 1. */
  firstId?: number
  /** The client that this connection stands in for. Its revision is tried first, so that nothing need be translated. */
  onBehalfOf?: { revision: string; identityIn(revision: string): Identity }
  /** Says when whoever takes the server's frames is too far behind for more to be read. */
  pace?: Pace
  /**
   * Answers a request from the server. Those it passes over get "Method not found". `about` is the id of our request
   * that it belongs to, where that is known.
   */
  onRequest?(
    method: string,
    params: JsonText | undefined,
    signal: AbortSignal,
    about?: JsonText,
  ): Promise<Reply | undefined>
  /** Told when an exchange, or through it its call, has got an outcome. */
  onOutcome?(exchange: Exchange): void
  onNotification?(method: string, params: () => JsonText | undefined, about?: JsonText): void
  /** A log message of the server's, as one line without the secrets that the server was given. */
  onLog?(line: string): void
  /** The handshake is slow, and there are signs of why. It is still waited for. */
  onSlowStart?(diagnosis: Diagnosis): void
  /** The server went away after the connection was made. */
  onLost?(loss: Loss): void
  /** The server's process has ended, also when the connection was closed first. A signal gives no code. */
  onExit?(code: number | null): void
  /** A line on stderr, or something from the server that is no message. */
  onOutput?(frame: Frame): void
  onFrame?(frame: Frame): void
  onWarning?(message: string): void
  /** Opens an address in the browser. With it, the user is signed in when the server wants that. */
  browse?(url: string): Promise<void>
  /** Puts breakpoints between the client and its transport. */
  interpose?(wire: Wire): Interception
  onAuth?(state: AuthState): void
  /** Starts the server under a debugger, where nothing times out. `port` is the one that it had before a restart. */
  debug?: { mode: DebugMode; port?: number }
  /** Told of the server's debugger, also when its own command line asked for one. */
  onDebugger?(state: DebuggerState): void
}

export interface CallOptions {
  signal?: AbortSignal
  /** Asks the server for progress. Each report restarts the timeout. */
  onProgress?(params: JsonText): void
  /** Told the id of each request that is sent. */
  onId?(id: JsonText): void
  /** For a request that opens a stream: told of the server's agreement. Such a request never times out. */
  onAcknowledged?(id: JsonText, params: JsonText): void
  /** In place of the server's own. */
  timeoutMs?: number
  /** In place of the server's overall limit. */
  maxMs?: number
  /** On 2026-07-28, who this one request says that it is from. */
  identity?: Identity
  /** More HTTP headers for this request. */
  headers?: Record<string, string>
  /** Why Wirescope sends this of its own accord. Replay passes such a request over. */
  aside?: string
  /** Names the gateway's call that this is a hop of. */
  hop?: string
}
