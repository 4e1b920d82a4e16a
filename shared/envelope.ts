import {
  INVALID,
  OPEN_ARRAY,
  OPEN_OBJECT,
  QUOTE,
  skipSpace,
  skipValue,
  stringIn,
  textIn,
  walkArray,
  walkObject,
} from './json/bytes'
import { type JsonText, member, quote, stringAt } from './json/text'
import { MAX_LIST_ITEMS } from './limits'

const PARAMS_LINKS = [
  '_meta',
  'cursor',
  'requestState',
  'inputResponses',
  'task',
  'taskId',
  'progressToken',
  'progress',
  'requestId',
  'uri',
] as const
const RESULT_LINKS = ['nextCursor', 'resultType', 'requestState', 'task'] as const
const LINK_KEYS = { params: new Set<string>(PARAMS_LINKS), result: new Set<string>(RESULT_LINKS) }

/** The members of `params` or `result` that tie a message to others, so that no payload has to be read for them. */
export type Links = Partial<Record<(typeof PARAMS_LINKS | typeof RESULT_LINKS)[number], JsonText>>

/** What routing and indexing need to know of one JSON-RPC message, read without building its payload. */
export interface Envelope {
  /** The message is `bytes[start..end]`. */
  bytes: Uint8Array
  start: number
  end: number
  /** Exactly as written. */
  id: JsonText | undefined
  method: string | undefined
  /** `params.name`: the tool or prompt. */
  name: string | undefined
  hasVersion: boolean
  hasResult: boolean
  /** `null` is told apart because sloppy servers put `"error":null`, or an empty error, beside a result. */
  error: 'absent' | 'null' | 'present'
  /** A notification's null id, or an answer's empty method. It is taken for absent. */
  emptyMember: 'id' | 'method' | undefined
  /** The name of a member that JSON-RPC does not give this kind of message. */
  extraMember: string | undefined
  /** Its frame has marks around the JSON. */
  isMarked?: true
  /** `result.isError`. */
  isError: boolean
  /** `params`, or else `result`, is `bytes[bodyStart..bodyEnd]`. Both are 0 when there is neither. */
  bodyStart: number
  bodyEnd: number
  links: Links | undefined
}

export type MessageKind = 'request' | 'notification' | 'answer' | 'other'

export function kindOf({ method, id, hasResult, error }: Envelope): MessageKind {
  if (method !== undefined) return id === undefined ? 'notification' : 'request'
  return hasResult || error === 'present' ? 'answer' : 'other'
}

export const messageText = ({ bytes, start, end }: Envelope): JsonText => textIn(bytes, start, end)

/** The `params` of a request or a notification, or the `result` of an answer. */
export const bodyText = ({ bytes, bodyStart, bodyEnd }: Envelope): JsonText | undefined =>
  bodyEnd === 0 ? undefined : textIn(bytes, bodyStart, bodyEnd)

/** One spelling for each id, so that `"\u0061"` answers `"a"` and `1.0` answers `1`, but `"1"` does not. */
export function idKey(id: JsonText): string {
  if (id[0] === '"') return quote(stringAt(id) ?? '')
  return /[.eE]/.test(id) && Number.isSafeInteger(Number(id)) ? String(Number(id)) : id
}

/** The messages of a frame, several for a batch, or undefined if the frame is not JSON. */
export function envelopesOf(bytes: Uint8Array): Envelope[] | undefined {
  const found: Envelope[] = []
  const end = readEnvelopes(bytes, skipSpace(bytes, 0), found)
  return end !== INVALID && skipSpace(bytes, end) === bytes.length ? found : undefined
}

/** A byte order mark, a zero-width space, a control character, a terminal's escape sequence, or the guard `)]}'`. */
const MARKS = /^(?:[\s\u200b]|\p{Cc}(?:\[[\d;?]*[A-Za-z]|\]\d;\P{Cc}*)?|\)\]\}',?)*/u
const LONGEST_MARKS = 256

/** The message of a frame that has such marks around its JSON-RPC. */
export function markedEnvelopesOf(bytes: Uint8Array): Envelope[] | undefined {
  const start = bytes.subarray(0, LONGEST_MARKS).indexOf(OPEN_OBJECT)
  const areMarks = (from: number, to: number): boolean =>
    to - from <= LONGEST_MARKS && textIn(bytes, from, to).replace(MARKS, '') === ''
  if (start === -1 || !areMarks(0, start)) return undefined
  const found: Envelope[] = []
  const end = readEnvelopes(bytes, start, found)
  const [first] = found
  return end !== INVALID && first?.hasVersion && areMarks(end, bytes.length)
    ? [{ ...first, isMarked: true }]
    : undefined
}

/** Adds the messages of the JSON value at `start` to `found`, and returns where the value ends. */
export function readEnvelopes(bytes: Uint8Array, start: number, found: Envelope[]): number {
  const isBatch = bytes[start] === OPEN_ARRAY && bytes[skipSpace(bytes, start + 1)] === OPEN_OBJECT
  return isBatch ? walkArray(bytes, start, (at) => readOne(bytes, at, found)) : readOne(bytes, start, found)
}

function readOne(bytes: Uint8Array, start: number, found: Envelope[]): number {
  const envelope: Envelope = {
    bytes,
    start,
    end: start,
    id: undefined,
    method: undefined,
    name: undefined,
    hasVersion: false,
    hasResult: false,
    error: 'absent',
    emptyMember: undefined,
    extraMember: undefined,
    isError: false,
    bodyStart: 0,
    bodyEnd: 0,
    links: undefined,
  }
  // The rest of an endless batch becomes one entry that is not a message.
  const isRead = bytes[start] === OPEN_OBJECT && found.length < MAX_LIST_ITEMS
  envelope.end = isRead ? walkObject(bytes, start, (key, at) => readMember(envelope, key, at)) : skipValue(bytes, start)
  if (envelope.end !== INVALID) {
    dropEmptyMembers(envelope)
    envelope.extraMember ??= memberOfOtherKind(envelope)
  }
  // Of a list of data that a server printed, one entry is enough to show that it is no batch.
  const last = found.at(-1)
  if (last && kindOf(last) === 'other' && kindOf(envelope) === 'other') last.end = envelope.end
  else found.push(envelope)
  return envelope.end
}

const EMPTY_ERROR = /^(?:""|false|\[\]|\{(?:"(?:code|message|data)":(?:0|""|null),?)*\})$/

export const isEmptyError = (error: JsonText): boolean => EMPTY_ERROR.test(error.replace(/\s/g, ''))

/** Some serialisers write every field of one struct for all kinds of message. */
function dropEmptyMembers(envelope: Envelope): void {
  const { id, method, hasResult, error } = envelope
  if (id === 'null' && method?.startsWith('notifications/'))
    Object.assign(envelope, { id: undefined, emptyMember: 'id' })
  if (method === '' && (hasResult || error === 'present'))
    Object.assign(envelope, { method: undefined, emptyMember: 'method' })
  if (!hasResult || error !== 'present' || bodyText(envelope) === 'null') return
  if (isEmptyError(member(messageText(envelope), 'error') ?? '')) envelope.error = 'null'
}

/** A member that belongs to an answer in a request, or the other way round. */
function memberOfOtherKind({ method, hasResult, error, bodyEnd }: Envelope): string | undefined {
  if (method === undefined) return !hasResult && bodyEnd !== 0 ? 'params' : undefined
  if (hasResult) return 'result'
  return error === 'absent' ? undefined : 'error'
}

function readMember(envelope: Envelope, key: string, at: number): number {
  const { bytes } = envelope
  if (key === 'params' || key === 'result') return readBody(envelope, key, at)
  const end = skipValue(bytes, at)
  if (end === INVALID) return end
  if (key === 'jsonrpc') envelope.hasVersion = stringOrNothing(bytes, at, end) === '2.0'
  else if (key === 'method') {
    envelope.method = stringOrNothing(bytes, at, end)
    if (envelope.method === undefined) envelope.extraMember ??= key
  } else if (key === 'id') envelope.id = textIn(bytes, at, end)
  else if (key === 'error') envelope.error = bytes[at] === 0x6e ? 'null' : 'present'
  else envelope.extraMember ??= key
  return end
}

function readBody(envelope: Envelope, key: 'params' | 'result', at: number): number {
  const { bytes } = envelope
  const wanted = LINK_KEYS[key]
  const readInner = (inner: string, innerAt: number): number => {
    const end = skipValue(bytes, innerAt)
    if (key === 'result' && inner === 'isError') envelope.isError ||= bytes[innerAt] === 0x74
    else if (key === 'params' && inner === 'name') envelope.name = stringOrNothing(bytes, innerAt, end)
    else if (end !== INVALID && wanted.has(inner)) {
      envelope.links ??= {}
      envelope.links[inner as keyof Links] = textIn(bytes, innerAt, end)
    }
    return end
  }
  const end = bytes[at] === OPEN_OBJECT ? walkObject(bytes, at, readInner) : skipValue(bytes, at)
  if (envelope.bodyEnd !== 0 && (key === 'result') !== envelope.hasResult) envelope.extraMember ??= 'params'
  // A server that echoes the params in its answer has not changed its result by that.
  if (key === 'result' || !envelope.hasResult) {
    envelope.bodyStart = at
    envelope.bodyEnd = end
  }
  envelope.hasResult ||= key === 'result'
  return end
}

function stringOrNothing(bytes: Uint8Array, start: number, end: number): string | undefined {
  return end !== INVALID && bytes[start] === QUOTE ? stringIn(bytes, start, end) : undefined
}
