/** A session's lines with their secrets taken out. */
import type { Watch } from '@shared/ipc/jobs'
import { textIn } from '@shared/json/bytes'
import { elements, endOfString, member, objectText, stringAt, withMembers } from '@shared/json/text'
import type { Redaction } from '@shared/sessions'
import { decodeLine, type FrameLine, type SessionLine } from '../session/decode'
import { encodeFrame } from '../session/encode'
import { mayHaveNoted, notedIn } from '../session/noted-secrets'
import { type LineVisitor, SessionReader } from '../session/reader'
import { betweenBlocks, partOf } from '../util/watch'
import type { Redactor } from './redactor'

export interface CopyOptions extends Watch {
  /** Where the lines that are wanted begin. By default all are. Damage is never left out. */
  offsets?: Set<number>
  /** Told of each line that is damaged or cut short, in words. */
  onDamage?(damage: string): void
}

const NEWLINE = Buffer.from('\n')

const isJsonFrame = (frame: FrameLine): boolean | undefined => (frame.envelopes?.length ? true : undefined)

function studyLine(redactor: Redactor, line: SessionLine, raw: Buffer): void {
  if (line.kind === 'frame' || line.kind === 'event') redactor.studyNoted(line.bytes, notedIn(raw))
  if (line.kind === 'frame') return redactor.studyFrame(line.bytes, isJsonFrame(line))
  redactor.studyText(textIn(raw), line.kind === 'event' || undefined)
  if (line.kind !== 'event') return
  const { event } = line
  // These hold what would have been a frame, and so paths lead into them.
  if (event.event === 'withheld') redactor.studyFrame(Buffer.from(event.text ?? ''))
  if (event.event === 'unsent') redactor.studyFrame(Buffer.from(objectText({ params: event.params })))
}

/** Shows the redactor the whole of a session. `visit` sees each line on the way. */
export async function studySession(
  path: string,
  redactor: Redactor,
  { onDamage, ...watch }: CopyOptions = {},
  visit?: LineVisitor,
): Promise<void> {
  const reader = new SessionReader(path)
  try {
    redactor.studyText(textIn(reader.bytesAt(reader.headerPlace)))
    const study: LineVisitor = (line, place, number) => {
      studyLine(redactor, line, reader.bytesAt(place))
      if (line.kind === 'damaged') onDamage?.(`Line ${number} is damaged: ${line.reason}.`)
      if (line.kind === 'event' && line.event.event === 'gap') onDamage?.(`Lines are missing at line ${number}.`)
      visit?.(line, place, number)
    }
    while (reader.readOn(study)) await betweenBlocks(watch, reader.progress)
    if (reader.tornLine) onDamage?.(`Line ${reader.tornLine} is cut short.`)
    redactor.studyText(textIn(reader.tornBytes))
  } finally {
    reader.close()
  }
}

/** How a session was redacted, if it is an export that says so. */
export function redactionIn(header: Uint8Array): Omit<Redaction, 'secrets'> {
  const redaction = member(textIn(header), 'redaction')
  const paths = elements(member(redaction, 'paths')).flatMap((path) => stringAt(path) ?? [])
  return { tokens: member(redaction, 'tokens') !== 'false', paths }
}

/** The header without secrets. It says how the session was redacted, so that `--update` and reports can do the same. */
export function redactedHeader(bytes: Uint8Array, redactor: Redactor): Uint8Array {
  const { tokens, paths } = redactor.redaction
  if (!redactor.hasFound && paths.length === 0) return bytes
  const all = [...new Set([...redactionIn(bytes).paths, ...paths])]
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
  for (let open = text.indexOf('"'); open !== -1; open = text.indexOf('"', endOfString(text, open)))
    if (endOfString(`${text} `, open) > text.length) text = text.slice(0, open + 1)
  const kept = Buffer.from(text, 'latin1')
  const result = redactor.line(kept) ?? kept
  // A line that was too long has no bytes, and one that was not UTF-8 may have become so.
  return decodeLine(result).kind === 'damaged' ? result : Buffer.concat([result, Buffer.from('{')])
}

/** A line that has been studied, as it is to be written, without its line ending. `bytes` is how it stands in its file. */
export function redactedLine(line: SessionLine, bytes: Buffer, redactor: Redactor): Uint8Array {
  if (line.kind === 'damaged') return redactedDamage(bytes, redactor)
  if (line.kind === 'frame') {
    const frame = redactedFrame(line, redactor)
    return frame ? Buffer.concat(encodeFrame(frame.t, frame)).subarray(0, -1) : bytes
  }
  const redacted = redactor.line(bytes, line.kind === 'event' || undefined)
  if (!redacted || notedIn(redacted).length === 0) return redacted ?? bytes
  return Buffer.from(withMembers(textIn(redacted), { secrets: undefined }))
}

/** A copy of a session, a block at a time. Without a redactor its lines stay as they are. */
export async function* redactedBytes(
  path: string,
  redactor: Redactor | undefined,
  { offsets, ...options }: CopyOptions = {},
): AsyncGenerator<Buffer> {
  if (redactor) await studySession(path, redactor, { ...options, ...partOf(options, 0, 2) })
  const reader = new SessionReader(path)
  try {
    const header = reader.bytesAt(reader.headerPlace)
    yield Buffer.concat([redactor ? redactedHeader(header, redactor) : header, NEWLINE])
    for (let hasMore = true; hasMore; await betweenBlocks(partOf(options, 1, 2), reader.progress)) {
      const pieces: Uint8Array[] = []
      hasMore = reader.readOn((line, place) => {
        const isDamage = line.kind === 'damaged' || (line.kind === 'event' && line.event.event === 'gap')
        if (offsets?.has(place.offset) === false && !isDamage) return
        const bytes = reader.bytesAt(place)
        pieces.push(redactor ? redactedLine(line, bytes, redactor) : bytes, NEWLINE)
      })
      yield Buffer.concat(pieces)
    }
    if (reader.tornLine) yield redactor ? redactedDamage(reader.tornBytes, redactor) : reader.tornBytes
  } finally {
    reader.close()
  }
}
