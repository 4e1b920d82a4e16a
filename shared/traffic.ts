import { formatDuration } from './format'
import type { Sender } from './frame'
import { OUTCOMES } from './outcome'

export const ROW_KINDS = ['request', 'notification', 'answer', 'stderr', 'stray', 'event', 'http', 'damaged'] as const

/** `request` is a whole exchange; `answer` is one that no request awaited; `http` is a GET or DELETE. */
export type RowKind = (typeof ROW_KINDS)[number]

/** A request's row has the outcome of its call. */
export const ROW_STATES = ['none', ...OUTCOMES] as const

export type RowState = (typeof ROW_STATES)[number]

/** The ways in which a frame breaks the protocol. `malformed` ones are not well-formed JSON-RPC at all. */
export const FLAWS = {
  notJson: {
    malformed: true,
    title: 'Not JSON',
    detail: 'Only MCP messages may travel here, and many hosts fail on anything else. On stdio, log to stderr instead.',
  },
  blank: {
    malformed: true,
    title: 'Blank line',
    detail: 'Only MCP messages may travel here. Look for a stray print, or a doubled line feed.',
  },
  brokenJson: {
    malformed: true,
    title: 'Broken JSON',
    detail: 'It begins like JSON and is cut off or invalid. On stdio a message must be whole on one line.',
  },
  notUtf8: {
    malformed: true,
    title: 'Not UTF-8',
    detail: "Messages must be UTF-8. Something wrote in another encoding, often the console's own. See Bytes.",
  },
  notRpc: {
    malformed: true,
    title: 'Not JSON-RPC',
    detail: 'It is JSON, but has no "method", "result" or "error". Look for a logger that writes to stdout.',
  },
  noVersion: {
    malformed: true,
    title: 'No "jsonrpc":"2.0"',
    detail: 'Every message must carry it. Wirescope read it anyway; strict hosts drop it and time out.',
  },
  resultAndError: {
    malformed: true,
    title: 'Both "result" and "error"',
    detail: 'An answer has one or the other, and leaves the unused one out, even when it is null.',
  },
  unknownId: {
    malformed: false,
    title: 'Answer to no request',
    detail: 'No request with this id was waiting. The id must come back unchanged: 1 and "1" differ.',
  },
  answeredTwice: {
    malformed: false,
    title: 'Answered twice',
    detail: 'This request already had its answer. Hosts keep the first one.',
  },
  reusedId: {
    malformed: false,
    title: 'Id in use',
    detail: 'An earlier request from the same side, with the same id, was still waiting.',
  },
  oversize: {
    malformed: false,
    title: 'Frame too large',
    detail: 'Its bytes were not kept. Send large content in pages, or as a resource link.',
  },
} as const

export type Flaw = keyof typeof FLAWS

/** One line of the traffic view. */
export interface TrafficRow {
  /** Its number within its session. */
  index: number
  /** Milliseconds since the epoch. */
  time: number
  from: Sender | undefined
  kind: RowKind
  /** The JSON-RPC method, or a word for what else the row is: `stdout`, `stderr`, `process`, `http`… */
  method: string
  tool: string | undefined
  summary: string
  /** Of a log message. */
  level?: string
  state: RowState
  tookMs: number | undefined
  /** Bytes on the wire, request and answer together. */
  size: number | undefined
  isError: boolean
  isEdited: boolean
  /** Wirescope's own doing: a health check, a probe, a list read again. */
  isAside: boolean
  flaws: Flaw[]
  /** The first check that it failed. */
  rule: string | undefined
}

const STATE_WORDS: Record<RowState, string> = {
  none: '',
  ok: '',
  'tool-error': '',
  error: 'failed',
  pending: 'pending',
  cancelled: 'cancelled',
  timeout: 'timed out',
  lost: 'no answer',
}

/** How long a row took, or why it has no duration. */
export function tookWords({ method, state, tookMs }: TrafficRow): string {
  // A stream of notifications is a request that is meant to stay unanswered.
  if (method === 'subscriptions/listen' && (state === 'pending' || state === 'lost'))
    return state === 'pending' ? 'open' : 'closed'
  const showsDuration = state === 'error' || STATE_WORDS[state] === ''
  return showsDuration && tookMs !== undefined ? formatDuration(tookMs) : STATE_WORDS[state]
}

export function arrowOf(from: Sender | undefined): string {
  if (from === 'client') return '→'
  return from === 'server' ? '←' : '·'
}

/** Why a row is flagged. A flaw's own title says more than the name of the check that it fails. */
export const marksOf = ({ flaws, rule }: TrafficRow): string[] =>
  flaws.length > 0 || !rule ? flaws.map((flaw) => FLAWS[flaw].title) : [rule]
