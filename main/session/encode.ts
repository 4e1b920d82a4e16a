import { isUtf8 } from 'node:buffer'
import type { Frame, SessionEvent } from '@shared/frame'
import { OPEN_ARRAY, OPEN_OBJECT, skipValue } from '@shared/json/bytes'
import { bufferOf } from '../util/bytes'

const LINE_END = Buffer.from('}\n')

function isJsonOnOneLine(bytes: Uint8Array, isJson: boolean | undefined): boolean {
  return (
    (bytes[0] === OPEN_OBJECT || bytes[0] === OPEN_ARRAY) &&
    (isJson === undefined ? skipValue(bytes, 0) === bytes.length : isJson && bytes[bytes.length - 1]! > 0x20) &&
    !Buffer.prototype.includes.call(bytes, 0x0a) &&
    !Buffer.prototype.includes.call(bytes, 0x0d) &&
    isUtf8(bytes)
  )
}

function textOrBase64(bytes: Buffer): [key: string, value: Buffer] {
  try {
    if (isUtf8(bytes)) return ['text', Buffer.from(JSON.stringify(bytes.toString()))]
  } catch {
    // Escaped, it would pass the longest string that JavaScript can hold.
  }
  return ['base64', Buffer.from(`"${bytes.toString('base64')}"`)]
}

/** The frames of one read share their time and sender, and so the start of their lines. */
let lastStart = { t: NaN, from: '', key: '', bytes: Buffer.alloc(0) }

function lineStart(t: number, { from, eol, http, sse, edited, redacted, cut }: Frame, key: string): Buffer {
  const extras = { eol: eol === '\n' ? undefined : eol, http, sse, edited: edited || undefined, redacted, cut }
  const isPlain = extras.eol === undefined && http === undefined && sse === undefined && !edited && !redacted && !cut
  if (isPlain && lastStart.t === t && lastStart.from === from && lastStart.key === key) return lastStart.bytes
  const more = isPlain ? '' : `${JSON.stringify(extras).slice(1, -1)},`
  const bytes = Buffer.from(`{"t":${t.toFixed(2)},"from":"${from}",${more}"${key}":`)
  if (isPlain) lastStart = { t, from, key, bytes }
  return bytes
}

/** The pieces of a frame's line in a session file. A caller that has scanned the frame says whether it is JSON. */
export function encodeFrame(t: number, frame: Frame, isJson?: boolean): Uint8Array[] {
  if (isJsonOnOneLine(frame.bytes, isJson)) return [lineStart(t, frame, 'msg'), frame.bytes, LINE_END]
  const [key, payload] = textOrBase64(bufferOf(frame.bytes))
  return [lineStart(t, frame, key), payload, LINE_END]
}

export function encodeEvent(t: number, event: SessionEvent): Uint8Array[] {
  return [Buffer.from(`{"t":${t.toFixed(2)},${JSON.stringify(event).slice(1)}\n`)]
}
