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
import { type JsonText, quote, stringAt } from './json/text'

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
  /** `null` is told apart because sloppy servers put `"error":null` beside a result. */
  error: 'absent' | 'null' | 'present'
  /** `result.isError`. */
  isError: boolean
}

export type MessageKind = 'request' | 'notification' | 'answer' | 'other'

export function kindOf({ method, id, hasResult, error }: Envelope): MessageKind {
  if (method !== undefined) return id === undefined ? 'notification' : 'request'
  return hasResult || error === 'present' ? 'answer' : 'other'
}

export const messageText = ({ bytes, start, end }: Envelope): JsonText => textIn(bytes, start, end)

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
    isError: false,
  }
  envelope.end =
    bytes[start] === OPEN_OBJECT
      ? walkObject(bytes, start, (key, at) => readMember(envelope, key, at))
      : skipValue(bytes, start)
  // Of a list of data that a server printed, one entry is enough to show that it is no batch.
  const last = found.at(-1)
  if (last && kindOf(last) === 'other' && kindOf(envelope) === 'other') last.end = envelope.end
  else found.push(envelope)
  return envelope.end
}

function readMember(envelope: Envelope, key: string, at: number): number {
  const { bytes } = envelope
  if (key === 'result') envelope.hasResult = true
  if ((key === 'params' || key === 'result') && bytes[at] === OPEN_OBJECT) {
    return walkObject(bytes, at, (inner, innerAt) => {
      const end = skipValue(bytes, innerAt)
      if (key === 'result') envelope.isError ||= inner === 'isError' && bytes[innerAt] === 0x74
      else if (inner === 'name') envelope.name = stringOrNothing(bytes, innerAt, end)
      return end
    })
  }
  const end = skipValue(bytes, at)
  if (end === INVALID) return end
  if (key === 'jsonrpc') envelope.hasVersion = stringOrNothing(bytes, at, end) === '2.0'
  else if (key === 'method') envelope.method = stringOrNothing(bytes, at, end)
  else if (key === 'id') envelope.id = textIn(bytes, at, end)
  else if (key === 'error') envelope.error = bytes[at] === 0x6e ? 'null' : 'present'
  return end
}

function stringOrNothing(bytes: Uint8Array, start: number, end: number): string | undefined {
  return end !== INVALID && bytes[start] === QUOTE ? stringIn(bytes, start, end) : undefined
}
