/** Finds where the frames of a response end, without changing or holding up its bytes. */
import { envelopesOf } from '@shared/envelope'
import type { Frame } from '@shared/frame'
import { MAX_FRAME_BYTES } from '@shared/limits'
import { LineSplitter } from '../transport/line-splitter'

const EVENT_END = /(?:\r\n|\r(?!\n)|\n){2}/
const ENDS_EVENT = new RegExp(`${EVENT_END.source}$`)
const LONGEST_END = 4

/** A stream of events in pieces. While `wantsWhole`, each is one event; otherwise each is what has come. */
export async function* eventPieces(
  body: AsyncIterable<Buffer>,
  wantsWhole: () => boolean,
): AsyncIterable<{ bytes: Buffer; isWhole: boolean }> {
  const held: Buffer[] = []
  let heldSize = 0
  /** The last bytes of the event in hand, in which its end may have begun. */
  let tail = ''
  for await (const chunk of body)
    for (let rest = chunk, text: string | undefined; rest.length > 0;) {
      const isSplit = wantsWhole() && heldSize <= MAX_FRAME_BYTES
      const from = chunk.length - rest.length
      if (isSplit) text ??= chunk.toString('latin1')
      const found = isSplit ? EVENT_END.exec(tail + text?.slice(from)) : null
      const piece = found ? rest.subarray(0, Math.max(1, found.index + found[0].length - tail.length)) : rest
      rest = rest.subarray(piece.length)
      tail = (tail + piece.toString('latin1', Math.max(0, piece.length - LONGEST_END))).slice(-LONGEST_END)
      const isWhole = found !== null || ENDS_EVENT.test(tail)
      if (isWhole) tail = ''
      held.push(piece)
      heldSize += piece.length
      if (isSplit && !isWhole) continue
      const pieces = held.splice(0)
      heldSize = 0
      yield { bytes: pieces.length === 1 ? piece : Buffer.concat(pieces), isWhole }
    }
  if (heldSize > 0) yield { bytes: Buffer.concat(held), isWhole: false }
}

/** A number stands for a frame of that size, which is past the limit. */
type Found = Pick<Frame, 'bytes' | 'eol'> | number

/**
 * A JSON body, chunk by chunk, with the frames that each chunk completes. The body is one frame, unless it has no
 * length and its first line is a whole message: some servers keep such a response open, and write a message to a line.
 */
export async function* jsonFrames(
  body: AsyncIterable<Buffer>,
  length: string | undefined,
): AsyncIterable<{ frames: Found[]; bytes: Buffer }> {
  const frames: Found[] = []
  const lines = new LineSplitter(MAX_FRAME_BYTES, {
    line: (bytes, eol) => bytes.length > 0 && frames.push({ bytes, eol: eol || undefined }),
    oversize: (size) => frames.push(size),
  })
  let form = length === undefined ? 'unknown' : 'whole'
  let held: Buffer[] = []
  let size = 0
  const finish = (): void => {
    if (size > 0) frames.push(size > MAX_FRAME_BYTES ? size : { bytes: Buffer.concat(held.splice(0)) })
    size = 0
  }
  for await (const bytes of body) {
    const feed = form === 'unknown' ? bytes.indexOf(0x0a) : -1
    if (feed !== -1) form = envelopesOf(Buffer.concat([...held, bytes.subarray(0, feed)])) ? 'lines' : 'whole'
    size = form === 'lines' ? 0 : size + bytes.length
    if (form === 'lines') for (const chunk of [...held.splice(0), bytes]) lines.push(chunk)
    else if (size > MAX_FRAME_BYTES) held = []
    else held.push(bytes)
    if (String(size) === length) finish()
    yield { frames: frames.splice(0), bytes }
  }
  lines.flush()
  finish()
  yield { frames, bytes: Buffer.alloc(0) }
}
