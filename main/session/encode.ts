import { isUtf8 } from 'node:buffer'
import type { Frame, SessionEvent } from '@shared/frame'
import { OPEN_ARRAY, OPEN_OBJECT, skipValue } from '@shared/json/bytes'
import type { ByteSpan } from '../secrets/noted-secrets'
import { bufferOf } from '../util/bytes'

const LINE_END = Buffer.from('}\n')

function isJsonOnOneLine(bytes: Buffer, isJson: boolean | undefined): boolean {
  if (bytes[0] !== OPEN_OBJECT && bytes[0] !== OPEN_ARRAY) return false
  const isBareJson = isJson === undefined ? skipValue(bytes, 0) === bytes.length : isJson && bytes.at(-1)! > 0x20
  return isBareJson && !bytes.includes(0x0a) && !bytes.includes(0x0d) && isUtf8(bytes)
}

function textOrBase64(bytes: Buffer): [key: string, value: Buffer] {
  try {
    if (isUtf8(bytes)) return ['text', Buffer.from(JSON.stringify(bytes.toString()))]
  } catch {
    // Escaped, it would pass the longest string that JavaScript can hold.
  }
  return ['base64', Buffer.from(`"${bytes.toString('base64')}"`)]
}

/** The pieces of a frame's line in a session file. A caller that has scanned the frame says whether it is JSON. */
export function encodeFrame(t: number, frame: Frame, isJson?: boolean, secrets?: ByteSpan[]): Uint8Array[] {
  const { from, eol, http, sse, edited, redacted, cut } = frame
  const bytes = bufferOf(frame.bytes)
  const [key, payload] = isJsonOnOneLine(bytes, isJson) ? ['msg', bytes] : textOrBase64(bytes)
  const fields = {
    from,
    eol: eol === '\n' ? undefined : eol,
    http,
    sse,
    edited: edited || undefined,
    redacted,
    cut,
    secrets,
  }
  return [Buffer.from(`{"t":${t.toFixed(2)},${JSON.stringify(fields).slice(1, -1)},"${key}":`), payload, LINE_END]
}

export function encodeEvent(t: number, event: SessionEvent & { secrets?: ByteSpan[] }): Buffer {
  return Buffer.from(`{"t":${t.toFixed(2)},${JSON.stringify(event).slice(1)}\n`)
}
