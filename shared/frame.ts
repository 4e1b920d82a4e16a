import type { AppNote } from './apps'
import type { OAuthStep } from './oauth'

export type Sender = 'client' | 'server' | 'stderr'

export type LineEnd = '\n' | '\r\n' | ''

/** One thing that crossed the wire. */
export interface Frame {
  /** Milliseconds on a monotonic clock; in a session file, since the session began. */
  t: number
  from: Sender
  bytes: Uint8Array
  /** A line feed if absent. */
  eol?: LineEnd
  /** The number of its HTTP exchange. */
  http?: number
  sse?: { event?: string; id?: string }
  /** A breakpoint or a bridge changed or made it. */
  edited?: boolean
  /** A line in an event stream that is no field of an event. It is not kept in a session file. */
  isStray?: boolean
  /** Secrets were taken out on export. */
  redacted?: boolean
  /** Another tool's log kept only these bytes of it. This is JSON: what is known of its `id`, `method` and kind. */
  cut?: string
}

/** Headers as they were on the wire: in order, with their case and their repeats. */
export type HeaderList = Array<[name: string, value: string]>

/** `refused` is for an answer that cannot be used, or that asks for what cannot be given. */
export type AbandonReason = 'cancelled' | 'timeout' | 'closed' | 'undelivered' | 'refused'

export const QUIRKS = [
  'content-coding',
  'content-type',
  'unfinished-event',
  'discover-refused',
  'dropped-subscription',
  'empty-oauth-value',
  'fixed-authorization',
  'malformed-token',
  'expired-token',
  'foreign-token',
  'token-claims',
] as const

export type Quirk = (typeof QUIRKS)[number]

/** Something that happened to a connection, other than a frame. */
export type SessionEvent =
  | { event: 'spawn'; pid: number; command: string; args: string[]; cwd: string; env: Record<string, string> }
  | { event: 'exit'; code: number | null; signal?: string }
  | { event: 'http-request'; http: number; method: string; url: string; proxy?: string; headers: HeaderList }
  | { event: 'http-response'; http: number; status: number; statusText: string; headers: HeaderList }
  | { event: 'http-end'; http: number; error?: string; text?: string; base64?: string }
  | { event: 'sse'; http: number; name?: string; id?: string; data?: string; comment?: string; retry?: number }
  /** `id` is the request's id as JSON text. */
  | { event: 'abandoned'; id: string; reason: AbandonReason; message: string }
  | { event: 'oversize'; from: Sender; bytes: number; limit: number; http?: number }
  /** A replay passed over this call, or sent something else for it. `params` is JSON text. */
  | { event: 'unsent'; method: string; params?: string; reason: string }
  /** The request with this id is Wirescope's own doing, and no step of the session. */
  | { event: 'aside'; id: string; reason: string }
  | ({ event: 'oauth' } & OAuthStep)
  /** A frame that did not go on as it was. `answeredId` is set when it was answered in the other side's place. */
  | {
      event: 'withheld'
      from: Sender
      reason: string
      isReplaced?: boolean
      answeredId?: string
      text?: string
      base64?: string
    }
  /** The request with this id is one hop of a call through the gateway. All hops of a call have the same `call`. */
  | { event: 'hop'; id: string; call: string }
  /** What a probe found, through the request with this id. */
  | { event: 'probe'; rule: string; subject: string; id: string; message: string }
  /** A tool's definition, as JSON text, when this server was last connected. It differs from the one just listed. */
  | { event: 'seen-before'; tool: string; definition: string }
  /** A breakpoint makes a frame wait. `id` is set when that is a request of the client's. */
  | { event: 'delayed'; id?: string }
  /** A message between an app, which is the client here, and Wirescope. `app` names one run of it. */
  | { event: 'app'; app: string; from: 'client' | 'server'; text: string; edited?: true }
  | ({ event: 'app-note'; app: string } & AppNote)
  | { event: 'gap'; lines: number }
  /**
   * With `quirk`, it tells of a server's fault that the client went past, and that no frame shows. With `meaning`, it is
   * a line of a host's log in which the host reports an error, or that it has connected.
   */
  | { event: 'note'; message: string; quirk?: Quirk; meaning?: 'error' | 'connected' }
  /** Which of the paths that a server's arguments may stand for were there, when it failed to start. */
  | { event: 'files'; present: string[]; absent: string[] }
  /** The TCP ports that a server's processes listened on, when it failed to start. */
  | { event: 'ports'; ports: number[] }
  /** What `check` tried after a failure, to tell one cause from another. `worked` says that the server answered then. */
  | { event: 'experiment'; name: string; worked: boolean; message: string }
  | { event: 'close'; error?: string }

export const SESSION_FORMAT = 1

export interface SessionHeader {
  wirescope: number
  startedAt: string
  server: { name: string; transport: string; command?: string; args?: string[]; cwd?: string; url?: string }
  /** How it came about, when not by connecting: `replay`, `tap`, `gateway`, `imported`. */
  kind?: string
  /** Who was the client, when it was not Wirescope. */
  host?: string
  /** The path of the session that it is a replay of. Only in the data folder. */
  replayOf?: string
  /** How an export redacted it. The first release did not say, and its marks name no type. */
  redaction?: { tokens: boolean; paths: string[] }
  /** The process that writes it. */
  pid?: number
}
