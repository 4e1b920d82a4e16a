import type { Diagnosis } from '@shared/diagnosis'
import { UserError } from '@shared/errors'
import type { Frame, SessionEvent } from '@shared/frame'
import type { Pace } from '../util/pace'

/** Where a transport puts everything that crosses the wire, in both directions. */
export interface Wire {
  /** The frames of one read or write. */
  frames(frames: Frame[]): void
  event(event: SessionEvent): void
  /** The other end is gone for good. This is not called after `close`. */
  lost(loss: Loss): void
  /** The transport asks this after each read, and waits if it is told to. */
  pace?: Pace
}

export interface Loss {
  message: string
  /** Two or three words for a list: `exit 3`, `not found`. */
  label: string
  /** The last lines of the server's stderr. */
  stderr?: string
  /** The fingerprint of a certificate that was not trusted. */
  fingerprint?: string
  diagnosis?: Diagnosis
}

/** The labels that a caller may act on. */
export const LOSS_LABELS = { signIn: 'sign in', untrusted: 'untrusted', cut: 'cut off', helper: 'not allowed' } as const

/** The server was never reached: no such command, connection refused, not signed in. */
export class Unreachable extends UserError {
  constructor(
    message: string,
    readonly label: string,
    readonly fingerprint?: string,
  ) {
    super(message)
  }
}

/** The address does not serve HTTP+SSE. */
export class NoEventStream extends Unreachable {}

/** All that `spawn` needs. */
export interface Launch {
  file: string
  args: string[]
  cwd: string
  env: NodeJS.ProcessEnv
  /** A command that ends what is outside the process tree, as a container is. */
  cleanup?: string[]
}

export interface SendOptions {
  /** Only HTTP uses these. */
  headers?: Record<string, string>
  isEdited?: boolean
  /** Closes the frame's HTTP exchange. */
  signal?: AbortSignal
  /** This is called with the exchange's number before anything is sent. */
  onExchange?: (http: number) => void
  /** This is called with the response's status, before any of its frames. */
  onStatus?: (status: number) => void
  /** Aborts once the frame needs no more answer. Until then, a stream that breaks off is resumed. */
  answered?: AbortSignal
}

/** How the HTTP exchange that carried a frame ended. */
export interface Delivery {
  /** Why it could not carry an answer, such as a refusal; undefined when it was accepted. */
  problem: string | undefined
  /** No answer can come but those already given. */
  isFinal: boolean
}

/** Turns bytes into frames and back, and knows no MCP. */
export interface Transport {
  readonly kind: 'stdio' | 'http' | 'sse'
  start(): Promise<void>
  /** Says when the server is too far behind with its reading to be sent more. */
  pace?: Pace
  /** Over HTTP, settles when the frame's exchange is over, and rejects if the server was not reached. */
  send(frame: string | Buffer, options?: SendOptions): Promise<Delivery | undefined>
  /** Opens the stream on which the server may speak unasked, where that takes a request. */
  listen?(headers: Record<string, string>, onSessionLost?: () => void): void
  /** Closes the stream that `listen` opened. */
  stopListening?(): void
  /** What ties a request to the server's session. */
  sessionHeaders?(): Record<string, string>
  /** Drops the server's session id. Returns whether there was one. */
  forgetSession?(): boolean
  /** Why an answer might be missing, if the transport can see a cause. */
  explainSilence?(): string | undefined
  /**
   * Works at any moment, also before `start` has finished, and never rejects. With `isHurried`, a process gets SIGTERM
   * along with the end of its input, as under any tool that restarts on a save.
   */
  close(isHurried?: boolean): Promise<void>
}

export function timeout<Value>(ms: number, value: Value): Promise<Value> {
  return new Promise((resolve) => setTimeout(resolve, ms, value).unref())
}
