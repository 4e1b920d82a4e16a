import { stripVTControlCharacters } from 'node:util'
import { countOf } from '@shared/format'

/** A failed start says why at the top of its output, and a later crash near the end. */
const FIRST_LINES = 30
const LAST_LINES = 170
/** Node prints the line that threw, which in a bundle may be the whole program. */
const LONGEST_LINE = 600

/** Keeps as much of a server's stderr as explains its exit. It says what it leaves out. */
export class StderrExcerpt {
  private readonly first: Buffer[] = []
  private readonly last: Buffer[] = []
  private count = 0

  add(line: Buffer): void {
    const kept = line.length > LONGEST_LINE ? Buffer.concat([line.subarray(0, LONGEST_LINE), Buffer.from('…')]) : line
    this.count++
    if (this.first.length < FIRST_LINES) this.first.push(kept)
    else this.last.push(kept)
    if (this.last.length > LAST_LINES) this.last.shift()
  }

  get text(): string | undefined {
    const missing = this.count - this.first.length - this.last.length
    const gap = missing > 0 ? [`… ${countOf(missing, 'line')} left out here. The session has them all. …`] : []
    const lines = [...this.first, ...gap, ...this.last].map((line) => stripVTControlCharacters(line.toString()))
    return lines.join('\n').trimEnd() || undefined
  }
}
