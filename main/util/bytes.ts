import { isUtf8 } from 'node:buffer'

export const bufferOf = (bytes: Uint8Array): Buffer => Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length)

/** How an event holds bytes. */
export const bodyFields = (bytes: Buffer): { text?: string; base64?: string } =>
  isUtf8(bytes) ? { text: bytes.toString() } : { base64: bytes.toString('base64') }

const MOST_LOOSE = 4096

/** Bytes that come in pieces. Small ones are joined as they come, so that `size` is what is really held. */
export class Pieces {
  size = 0
  private readonly blocks: Buffer[] = []
  private loose: Uint8Array[] = []

  push(piece: Uint8Array): void {
    this.size += piece.length
    if (this.loose.push(piece) < MOST_LOOSE) return
    this.blocks.push(Buffer.concat(this.loose))
    this.loose = []
  }

  joined(): Buffer {
    return Buffer.concat(this.blocks.length > 0 ? [...this.blocks, ...this.loose] : this.loose, this.size)
  }
}

/** All of a stream, or its start once that has passed `limit`. The caller tells which by the length. */
export async function readUpTo(
  stream: AsyncIterable<Uint8Array> | Iterable<Uint8Array>,
  limit: number,
): Promise<Buffer> {
  const chunks = new Pieces()
  for await (const chunk of stream) {
    chunks.push(chunk)
    if (chunks.size > limit) break
  }
  return chunks.joined()
}
