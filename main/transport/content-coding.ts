/** Unpacks a response's body by what its bytes are, since servers and proxies get `Content-Encoding` wrong. */
import type { IncomingMessage } from 'node:http'
import { pipeline, type Transform } from 'node:stream'
import * as zlib from 'node:zlib'
import { messageOf } from '@shared/errors'

type Chunks = AsyncIterable<Buffer>
type Coding = 'gzip' | 'deflate' | 'raw deflate' | 'br' | 'zstd'

const MOST_LAYERS = 3
/** This many bytes are enough to tell text from packed bytes. */
const HEAD_BYTES = 16
/** A few bytes of zstd can stand for 128 KiB, and its decoder gives out at once all that it can. */
const ZSTD_SLICE = 256

interface Peeked {
  head: Buffer
  /** The whole stream, the head included. */
  chunks: Chunks
}

/** Reads the first bytes. A short line is enough, so that a quiet stream of events is not held up. */
export async function peek(source: Chunks): Promise<Peeked> {
  const iterator = source[Symbol.asyncIterator]()
  let head: Buffer = Buffer.alloc(0)
  while (head.length < HEAD_BYTES && !(head.at(-1) === 0x0a && isText(head))) {
    const next = await iterator.next()
    if (next.done) break
    head = head.length === 0 ? next.value : Buffer.concat([head, next.value])
  }
  async function* whole(): Chunks {
    try {
      if (head.length > 0) yield head
      yield* { [Symbol.asyncIterator]: () => iterator }
    } finally {
      await iterator.return?.()
    }
  }
  return { head, chunks: whole() }
}

export function isText(head: Buffer): boolean {
  const text = new TextDecoder().decode(head.subarray(0, 4 * HEAD_BYTES), { stream: true })
  return !/[^\P{Cc}\t\n\r]|\ufffd/u.test(text)
}

/** Brotli and raw deflate have no mark of their own, so there the label decides. */
function codingOf(head: Buffer, label: string | undefined): Coding | undefined {
  const start = head.toString('hex', 0, 4)
  if (start.startsWith('1f8b08')) return 'gzip'
  if (start === '28b52ffd') return 'zstd'
  if (head.length < 2 || isText(head)) return undefined
  const isZlib = (head.readUInt8() & 0x8f) === 8 && head.readUInt16BE() % 31 === 0
  if (label === 'br') return 'br'
  if (isZlib) return 'deflate'
  return label === 'deflate' ? 'raw deflate' : undefined
}

async function* unzstd(packed: Chunks): Chunks {
  const blocks: Buffer[] = []
  const decoder = new (await import('fzstd')).Decompress((block) => blocks.push(Buffer.from(block)))
  for await (const chunk of packed)
    for (let at = 0; at < chunk.length; at += ZSTD_SLICE) {
      decoder.push(chunk.subarray(at, at + ZSTD_SLICE))
      yield* blocks.splice(0)
    }
  decoder.push(new Uint8Array(), true)
  yield* blocks
}

// A stream of events may be closed at any flush.
const FLUSH = { finishFlush: zlib.constants.Z_SYNC_FLUSH }
const DECODERS: Record<Exclude<Coding, 'zstd'>, () => Transform> = {
  gzip: () => zlib.createGunzip(FLUSH),
  deflate: () => zlib.createInflate(FLUSH),
  'raw deflate': () => zlib.createInflateRaw(FLUSH),
  br: () => zlib.createBrotliDecompress({ finishFlush: zlib.constants.BROTLI_OPERATION_FLUSH }),
}

async function* decode(packed: Chunks, coding: Coding, response: IncomingMessage, isCopy: boolean): Chunks {
  try {
    yield* coding === 'zstd' ? unzstd(packed) : pipeline(packed, DECODERS[coding](), () => {})
  } catch (error) {
    if (error === response.errored) throw error
    throw new Error(`it cannot be unpacked as ${coding} (${messageOf(error)})`, { cause: error })
  } finally {
    if (!isCopy) response.destroy()
  }
}

export const canDecode = (header: string): boolean => /^(?:[\s,]|(?:x-)?gzip|deflate|br|zstd|identity)*$/i.test(header)

/** Bytes in an unknown coding come as they are. With `copy`, that is read, and the response is left to its owner. */
export async function* decodedBody(
  response: IncomingMessage,
  onMismatch?: (message: string) => void,
  copy?: Chunks,
): Chunks {
  const header = response.headers['content-encoding'] ?? ''
  // The coding that was applied last comes first.
  const labels = (header.toLowerCase().match(/[^\s,]+/g) ?? [])
    .filter((label) => label !== 'identity')
    .map((label) => label.replace(/^x-gzip$/, 'gzip'))
    .reverse()
  const found: Coding[] = []
  let body = await peek(copy ?? response)
  while (found.length < MOST_LAYERS) {
    const coding = codingOf(body.head, labels[found.length])
    if (!coding) break
    found.push(coding)
    body = await peek(decode(body.chunks, coding, response, copy !== undefined))
  }
  const { head, chunks } = body
  if (head.length > 0 && found.join() !== labels.join()) {
    const bytes = found.toReversed().join(', ') || (isText(head) ? 'not packed' : 'in no coding that Wirescope knows')
    onMismatch?.(`The response's Content-Encoding is ${header ? `"${header}"` : 'absent'}, and its body is ${bytes}.`)
  }
  yield* chunks
}
