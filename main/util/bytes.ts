import { isUtf8 } from 'node:buffer'

export const bufferOf = (bytes: Uint8Array): Buffer => Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length)

/** How an event holds bytes. */
export const bodyFields = (bytes: Buffer): { text?: string; base64?: string } =>
  isUtf8(bytes) ? { text: bytes.toString() } : { base64: bytes.toString('base64') }

/** All of a stream, or its start once that has passed `limit`. The caller tells which by the length. */
export async function readUpTo(
  stream: AsyncIterable<Uint8Array> | Iterable<Uint8Array>,
  limit: number,
): Promise<Buffer> {
  const chunks: Uint8Array[] = []
  let size = 0
  for await (const chunk of stream) {
    chunks.push(chunk)
    if ((size += chunk.length) > limit) break
  }
  return Buffer.concat(chunks)
}
