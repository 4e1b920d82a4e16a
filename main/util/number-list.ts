const CHUNK_LENGTH = 1024

/** A list of numbers that lies outside the JavaScript heap, in chunks, so that growing never copies. */
export class NumberList {
  private readonly chunks: Float64Array[] = []

  /** Undefined where nothing was set. */
  get(index: number): number | undefined {
    const value = this.chunks[Math.floor(index / CHUNK_LENGTH)]?.[index % CHUNK_LENGTH]
    return Number.isNaN(value) ? undefined : value
  }

  set(index: number, value: number | undefined): void {
    const at = Math.floor(index / CHUNK_LENGTH)
    while (this.chunks.length <= at) this.chunks.push(new Float64Array(CHUNK_LENGTH).fill(NaN))
    this.chunks[at]![index % CHUNK_LENGTH] = value ?? NaN
  }
}
