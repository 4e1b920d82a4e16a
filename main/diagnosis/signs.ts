/** What the table of causes reads. Times are milliseconds on one clock, and only their differences have a meaning. */
import type { AbandonReason, HeaderList, SessionEvent, SessionHeader } from '@shared/frame'
import type { JsonText } from '@shared/json/text'
import type { OAuthStep } from '@shared/oauth'

export type EventNamed<Name> = Extract<SessionEvent, { event: Name }>

/** A request of the client's that got no result. */
export interface FailedRequest {
  id: JsonText
  method: string
  /** The method, and the tool or the prompt that it names. */
  subject: string
  /** `error` is the server's JSON-RPC error. Otherwise the client, or the host, stopped waiting. */
  ending: 'error' | AbandonReason
  /** The message of the server's error, or else the client's words for why it stopped waiting. */
  message: string
  error?: JsonText
  /** The number of the HTTP exchange that carried it. */
  http?: number
  sentAt: number
  endedAt: number
  /** When an answer came after all, once the client had stopped waiting. */
  answeredAt?: number
}

/** Something from the server that no client can use. */
export interface StrayOutput {
  /** `text` is not a JSON-RPC message, and `answer` is an answer for which no request waited. */
  kind: 'text' | 'answer'
  text: string
  t: number
  /** Of an answer, exactly as it was written. */
  id?: JsonText
  /** The method of the notification that the client had last sent. */
  afterNotification?: string
  http?: number
  /** Its row in the traffic, when a file is read. */
  row?: number
}

/** One HTTP request and its response. A redirect, or a retry with a new token, is a further hop with the same number. */
export interface HttpHop {
  http: number
  method: string
  url: string
  proxy?: string
  requestHeaders: HeaderList
  /** The JSON-RPC method that it carried. */
  rpcMethod?: string
  /** The row of that message in the traffic, when a file is read. */
  row?: number
  status?: number
  statusText?: string
  headers: HeaderList
  /** The start of the body of a response that refused, or that held no message. */
  body?: string
  error?: string
  sentAt: number
  respondedAt?: number
  endedAt?: number
}

/**
 * The evidence of one start of a server. Each list keeps its first and its last entries. Credentials may stand as `***`,
 * so no cause may depend on their values.
 */
export interface Signs {
  server: SessionHeader['server']
  /** The host whose log or tap this is. Undefined when Wirescope was the client. */
  host: string | undefined
  /** This was read from another program's log, which may leave out messages, the command and the exit code. */
  isLog: boolean
  launch?: EventNamed<'spawn'>
  files?: EventNamed<'files'>
  ports?: number[]
  exit?: EventNamed<'exit'> & { t: number }
  /** The lines that bear on the failure, without terminal codes. For a failed start, that is all of them. */
  stderr: string[]
  strays: StrayOutput[]
  /** The entries in which a host's log reports an error. One may have several lines. */
  hostErrors: string[]
  failedRequests: FailedRequest[]
  /** How many answers came that a request was waiting for. */
  answers: number
  /** The method of the notification that the client last sent. */
  lastNotification?: string
  /** When the latest answer came that a request was waiting for. */
  lastAnswerAt?: number
  hops: HttpHop[]
  /** Where an HTTP+SSE server has asked for messages to be sent. */
  endpoint?: string
  oauth: OAuthStep[]
  /** What Wirescope's own client went past, or noticed. */
  quirks: Array<EventNamed<'note'>>
  experiments: Array<EventNamed<'experiment'>>
}

/**
 * - `start`: the handshake was never completed.
 * - `crash`: the server ended, or the connection was lost, after the handshake.
 * - `request`: a later request timed out, was not delivered, or was refused by the server.
 * - `refusal`: a host refused a message of the server's.
 * - `notification`: the server answered or refused a notification.
 */
export type FailureKind = 'start' | 'crash' | 'request' | 'refusal' | 'notification'

export interface Failure {
  kind: FailureKind
  /** What the client saw, in its own words. */
  symptom: string
  /** The request that failed. For a failed start it is the last handshake, and for a crash a call that was under way. */
  request?: FailedRequest
}
