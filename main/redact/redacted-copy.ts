/** A session's lines with their secrets taken out. */
import type { Watch } from '@shared/ipc/jobs'
import { textIn } from '@shared/json/bytes'
import { endOfString, member, withMembers } from '@shared/json/text'
import { decodeLine, type FrameLine, redactionIn, type SessionLine } from '../session/decode'
import { encodeFrame } from '../session/encode'
import { mayHaveNoted, notedIn } from '../secrets/noted-secrets'
import type { Place, SessionReader } from '../session/reader'
import { betweenBlocks, partOf } from '../util/watch'
import type { Redactor } from './redactor'
import { isJsonFrame, studySession } from './study'

export interface CopyOptions extends Watch {
  /** Where the lines that are wanted begin. By default all are. Damage is never left out. */
  offsets?: Set<number>
}

const NEWLINE = Buffer.from('\n')
/** The shortest line that is read as damaged. */
const DAMAGED = Buffer.from('{')

/** The header without secrets. It says how the session was redacted, so that `--update` and reports can do the same. */
export function redactedHeader(bytes: Uint8Array, redactor: Redactor): Uint8Array {
  const { tokens, paths } = redactor.redaction
  // A path or a process of this machine means nothing in a copy.
  if (member(textIn(bytes), 'replayOf') ?? member(textIn(bytes), 'pid'))
    bytes = Buffer.from(withMembers(textIn(bytes), { replayOf: undefined, pid: undefined }))
  if (redactor.isIdle) return bytes
  const all = [...new Set([...(redactionIn(textIn(bytes))?.paths ?? []), ...paths])]
  const header = Buffer.from(withMembers(textIn(bytes), { redaction: JSON.stringify({ tokens, paths: all }) }))
  return redactor.line(header) ?? header
}

/** The frame without its secrets, or undefined when it has none. */
export function redactedFrame(frame: FrameLine, redactor: Redactor): FrameLine | undefined {
  const bytes = redactor.frame(frame.bytes, isJsonFrame(frame))
  const fields = frame.sse && redactor.line(Buffer.from(JSON.stringify(frame.sse)))
  if (!bytes && !fields) return undefined
  const sse = fields ? (JSON.parse(textIn(fields)) as FrameLine['sse']) : frame.sse
  return { ...frame, bytes: bytes ?? frame.bytes, sse, redacted: true }
}

/**
 * Half a secret cannot be told from other text, so a string that the damage cut off is left out. Paths and noted
 * places cannot be followed in a damaged line, so then its whole payload is.
 */
function redactedDamage(bytes: Buffer, redactor: Redactor): Buffer {
  let text = bytes.toString('latin1')
  if (redactor.redaction.paths.length > 0 || mayHaveNoted(bytes))
    text = /^\{"t":[\d.]+,(?:"(?:from|event)":"[\w-]+",)?/.exec(text)?.[0] ?? '{'
  // The space makes a string that ends with the text differ from one that was cut off.
  const padded = `${text} `
  let open = padded.indexOf('"')
  while (open !== -1 && endOfString(padded, open) < padded.length) open = padded.indexOf('"', endOfString(padded, open))
  if (open !== -1) text = text.slice(0, open + 1)
  const kept = Buffer.from(text, 'latin1')
  const result = redactor.line(kept) ?? kept
  // A line that was not UTF-8 may have become so.
  return decodeLine(result).kind === 'damaged' ? result : Buffer.concat([result, DAMAGED])
}

/** A line that has been studied, as it is to be written, without its line ending. `bytes` is how it stands in its file. */
export function redactedLine(line: SessionLine, bytes: Buffer, redactor: Redactor): Uint8Array {
  if (line.kind === 'damaged') return redactedDamage(bytes, redactor)
  if (line.kind === 'frame') {
    // A frame is written anew without its noted places, which would point at a secret that had to stay.
    const frame = redactedFrame(line, redactor) ?? (notedIn(bytes).length > 0 ? line : undefined)
    return frame ? Buffer.concat(encodeFrame(frame.t, frame)).subarray(0, -1) : bytes
  }
  const redacted = redactor.line(bytes, line.kind === 'event' || undefined) ?? bytes
  return notedIn(redacted).length === 0 ? redacted : Buffer.from(withMembers(textIn(redacted), { secrets: undefined }))
}

/** A copy of a session, a block at a time. Without a redactor its lines stay as they are. */
export async function* redactedBytes(
  reader: SessionReader,
  redactor: Redactor | undefined,
  { offsets, ...watch }: CopyOptions,
): AsyncGenerator<Buffer> {
  await studySession(reader, redactor, partOf(watch, 0, 2))
  const header = reader.bytesAt(reader.headerPlace)
  yield Buffer.concat([redactor ? redactedHeader(header, redactor) : header, NEWLINE])
  const pieces: Uint8Array[] = []
  const take = (bytes: Buffer | undefined, { offset }: Place): void => {
    const isDamage = reader.omissionOffsets.has(offset)
    if (offsets?.has(offset) === false && !isDamage) return
    if (!bytes) pieces.push(DAMAGED, NEWLINE)
    else if (!redactor || (redactor.isIdle && !isDamage)) pieces.push(bytes, NEWLINE)
    else pieces.push(redactedLine(decodeLine(bytes), bytes, redactor), NEWLINE)
  }
  while (reader.readBytesOn(take)) {
    yield Buffer.concat(pieces.splice(0))
    await betweenBlocks(partOf(watch, 1, 2), reader.progress)
  }
  const torn = reader.tornBytes
  if (torn) yield redactor ? redactedDamage(torn, redactor) : torn
}
