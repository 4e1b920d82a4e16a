/** Where the secrets that are known while recording stand in a frame. The file keeps the places, and so needs no copy. */
import { textIn } from '@shared/json/bytes'
import { elements, member } from '@shared/json/text'
import { bufferOf } from '../util/bytes'
import { encodingOf, findInAnyEncoding } from './encodings'
import { SecretSet, type Span } from './secret-set'

/** The checksum finds the secret again in a line that another tool has rewritten, as `jq -S` does. */
export type ByteSpan = [offset: number, length: number, checksum: number]

const checksumOf = (bytes: Uint8Array): number => bytes.reduce((sum, byte) => (Math.imul(sum, 257) + byte) >>> 0, 0)

/** The secret that was noted in these bytes, if it is still there. */
export function notedBytes(bytes: Uint8Array, [offset, length, checksum]: ByteSpan): Uint8Array | undefined {
  const noted = bytes.subarray(offset, offset + length)
  if (checksumOf(noted) === checksum) return noted
  let [sum, power] = [0, 1]
  for (let at = 0; at < bytes.length; at++) {
    sum = (Math.imul(sum, 257) + bytes[at]! - (at < length ? 0 : Math.imul(bytes[at - length]!, power))) >>> 0
    if (at < length) power = Math.imul(power, 257)
    if (sum === checksum && at + 1 >= length) return bytes.subarray(at + 1 - length, at + 1)
  }
  return undefined
}

const MEMBER = Buffer.from('"secrets"')

/** A line's pieces with the member `secrets`. In a frame's line it comes before the payload, which the offsets count in. */
export function withNotedInFrame([start, ...rest]: Uint8Array[], spans: ByteSpan[]): Uint8Array[] {
  const text = textIn(start!)
  const at = text.lastIndexOf(',') + 1
  return [Buffer.from(`${text.slice(0, at)}"secrets":${JSON.stringify(spans)},${text.slice(at)}`), ...rest]
}

/** In an event's line it comes last, and the offsets count in the line. */
export const withNotedInEvent = (line: Uint8Array, spans: ByteSpan[]): Uint8Array[] => [
  line.subarray(0, -'}\n'.length),
  Buffer.from(`,"secrets":${JSON.stringify(spans)}}\n`),
]

export const mayHaveNoted = (line: Buffer): boolean => line.includes(MEMBER)

export function notedIn(line: Buffer): ByteSpan[] {
  const spans = mayHaveNoted(line) ? elements(member(textIn(line), 'secrets')) : []
  return spans
    .map((span) => elements(span).map(Number))
    .map(([offset = 0, length = 0, checksum = 0]) => [offset, length, checksum])
}

/** The forms of a secret that no unescaping leads back from. */
export function spellingsOf(secret: string): string[] {
  if (/^[!-~]*$/.test(secret)) return [secret]
  // A form sends a space as a plus, a frame that is not UTF-8 is read as Latin-1, and stderr comes a line at a time.
  const lines = secret.includes('\n') ? secret.split('\n').map((line) => line.trim()) : []
  const own = lines.filter((line) => /[\w+/]{16}|^[\w+/]{6,15}==?$/.test(line))
  return [secret, secret.replaceAll(' ', '+'), Buffer.from(secret).toString('latin1'), ...own]
}

/** Runs of letters and digits, of which one is in any text that holds the secret, escaped or in base64. */
function tracesOf(secret: string): string[] {
  const longestRun = (text: string): string =>
    text.split(/[^A-Za-z0-9]/).reduce((best, run) => (run.length > best.length ? run : best))
  const bytes = Buffer.from(secret)
  const encoded = [0, 1, 2].map((skip) => bytes.subarray(skip, skip + Math.floor((bytes.length - skip) / 3) * 3))
  const traces = encoded.map((part) => longestRun(part.toString('base64'))).filter((run) => run.length >= 3)
  return [longestRun(secret), ...traces].map((run) => run.slice(-16))
}

export class KnownSecrets {
  private set: SecretSet<true> | undefined
  private readonly traces = new Set<string>()
  /** Nearly every frame fails this one quick test. */
  private anyTrace: RegExp | undefined

  add(secret: string): void {
    for (const form of spellingsOf(secret)) {
      ;(this.set ??= new SecretSet()).add(form, true)
      for (const trace of tracesOf(form)) this.traces.add(trace)
    }
    this.anyTrace = undefined
  }

  inText(text: string): Array<Span<true>> {
    const { set } = this
    if (!set || !(this.anyTrace ??= new RegExp([...this.traces].join('|'))).test(text)) return []
    return findInAnyEncoding(text, (reading) => set.find(reading))
  }

  /** One place for each spelling is enough to tell what the secret is. */
  inBytes(bytes: Uint8Array): ByteSpan[] | undefined {
    if (!this.set) return undefined
    const encoding = encodingOf(bytes)
    const text = bufferOf(bytes).toString(encoding)
    const spans = this.inText(text)
    if (spans.length === 0) return undefined
    const starts = new Map(spans.map(({ start, end }) => [text.slice(start, end), start]))
    let [at, offset] = [0, 0]
    return [...starts]
      .sort((a, b) => a[1] - b[1])
      .map(([spelling, start]) => {
        offset += Buffer.byteLength(text.slice(at, start), encoding)
        at = start
        const secret = Buffer.from(spelling, encoding)
        return [offset, secret.length, checksumOf(secret)]
      })
  }
}
