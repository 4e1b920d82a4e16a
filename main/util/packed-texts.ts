import { constants, deflateRawSync, inflateRawSync } from 'node:zlib'
import { NumberList } from './number-list'

/** A block is the least that has to be unpacked to read one text. */
const BLOCK_BYTES = 16 * 1024
/** A longer text stays a string, since each reading of it would make a large copy. */
const LONGEST_PACKED = 64 * 1024
const MOST_UNPACKED = 16

/**
 * Many texts by their indexes, compressed in blocks outside the JavaScript heap. Texts that were set one after another
 * share a block, so it is cheapest to read them in that order.
 */
export class PackedTexts {
  private readonly blocks: Uint8Array[] = []
  /** The blocks that were read last. The buffers are used again in turn, or they would pile up until a full collection. */
  private readonly unpacked: Array<{ at: number; bytes: Buffer }> = []
  private unpackedCount = 0
  /** The block that is being filled. */
  private readonly open = Buffer.allocUnsafeSlow(BLOCK_BYTES)
  private filled = 0
  /** Each text's block times `BLOCK_BYTES`, plus its start in that block. */
  private readonly starts = new NumberList()
  private readonly lengths = new NumberList()
  private readonly plain = new Map<number, string>()

  get(index: number): string | undefined {
    const place = this.starts.get(index)
    if (place === undefined) return this.plain.get(index)
    const start = place % BLOCK_BYTES
    return this.blockAt(Math.floor(place / BLOCK_BYTES)).toString('utf8', start, start + this.lengths.get(index)!)
  }

  set(index: number, text: string | undefined): void {
    this.starts.set(index, undefined)
    this.plain.delete(index)
    if (text === undefined) return
    // UTF-8 cannot hold half of a surrogate pair.
    if (text.length > LONGEST_PACKED || /\p{Cs}/u.test(text)) {
      this.plain.set(index, text)
      return
    }
    const length = Buffer.byteLength(text)
    if (this.filled + length >= BLOCK_BYTES && this.filled > 0) this.closeBlock(this.open.subarray(0, this.filled))
    this.starts.set(index, this.blocks.length * BLOCK_BYTES + this.filled)
    this.lengths.set(index, length)
    if (length < BLOCK_BYTES) this.filled += this.open.write(text, this.filled)
    else this.closeBlock(Buffer.from(text))
  }

  private closeBlock(bytes: Buffer): void {
    // The result is a part of a larger buffer, which a copy lets go.
    this.blocks.push(new Uint8Array(deflateRawSync(bytes, { level: constants.Z_BEST_SPEED })))
    this.filled = 0
  }

  private blockAt(at: number): Buffer {
    const packed = this.blocks[at]
    if (!packed) return this.open
    const known = this.unpacked.find((block) => block.at === at)
    if (known) return known.bytes
    const bytes = inflateRawSync(packed)
    const slot = this.unpackedCount++ % MOST_UNPACKED
    const spare = this.unpacked[slot]?.bytes
    const room =
      spare && spare.length >= bytes.length ? spare : Buffer.allocUnsafeSlow(Math.max(bytes.length, BLOCK_BYTES))
    bytes.copy(room)
    this.unpacked[slot] = { at, bytes: room }
    return room
  }
}
