/** Where the secrets that are known while recording stand in a frame. The file keeps the places, and so needs no copy. */
import { textIn } from '@shared/json/bytes'
import { elements, member } from '@shared/json/text'
import { bufferOf } from '../util/bytes'
import { encodingOf } from './encodings'
import type { SecretSet } from './secret-set'

/**
 * The offset counts from the start of a frame's payload, or of an event's line. The checksum finds the secret again in
 * a line that another tool has rewritten, as `jq -S` does.
 */
export type ByteSpan = [offset: number, length: number, checksum: number]

const checksumOf = (bytes: Uint8Array): number => bytes.reduce((sum, byte) => (Math.imul(sum, 257) + byte) >>> 0, 0)

/** The secret that was noted in these bytes, if it is still there. */
export function notedBytes(bytes: Uint8Array, [offset, length, checksum]: ByteSpan): Uint8Array | undefined {
  const noted = bytes.subarray(offset, offset + length)
  if (checksumOf(noted) === checksum) return noted
  // The line was rewritten, so a rolling checksum looks for the secret everywhere in it.
  let sum = 0
  let power = 1
  for (let at = 0; at < bytes.length; at++) {
    sum = (Math.imul(sum, 257) + bytes[at]! - (at < length ? 0 : Math.imul(bytes[at - length]!, power))) >>> 0
    if (at < length) power = Math.imul(power, 257)
    if (sum === checksum && at + 1 >= length) return bytes.subarray(at + 1 - length, at + 1)
  }
  return undefined
}

export const mayHaveNoted = (line: Buffer): boolean => line.includes('"secrets"')

export function notedIn(line: Buffer): ByteSpan[] {
  const spans = mayHaveNoted(line) ? elements(member(textIn(line), 'secrets')) : []
  return spans
    .map((span) => elements(span).map(Number))
    .map(([offset = 0, length = 0, checksum = 0]) => [offset, length, checksum])
}

/** The places to note for a frame or a line, if it holds a secret. One place for each spelling is enough. */
export function placesToNote(bytes: Uint8Array, secrets: SecretSet<unknown>): ByteSpan[] | undefined {
  if (secrets.size === 0) return undefined
  const encoding = encodingOf(bytes)
  const text = bufferOf(bytes).toString(encoding)
  const startBySpelling = new Map(secrets.find(text).map(({ start, end }) => [text.slice(start, end), start]))
  const places: ByteSpan[] = []
  let counted = 0
  let offset = 0
  for (const [spelling, start] of [...startBySpelling].sort((a, b) => a[1] - b[1])) {
    offset += Buffer.byteLength(text.slice(counted, start), encoding)
    counted = start
    const secret = Buffer.from(spelling, encoding)
    places.push([offset, secret.length, checksumOf(secret)])
  }
  return places.length > 0 ? places : undefined
}
