import { stripVTControlCharacters } from 'node:util'
import { countOf } from '@shared/format'

/** A failed start says why at the top of its output, and a later crash near the end. */
const FIRST_LINES = 30
const LAST_LINES = 170
/** Node prints the line that threw, which in a bundle may be the whole program. */
const LONGEST_LINE = 600

/** Keeps as much of a server's stderr as explains its exit. It says what it leaves out. */
export class StderrExcerpt {
  private readonly lines: Buffer[] = []
  private leftOut = 0

  add(line: Buffer): void {
    const kept = line.length > LONGEST_LINE ? Buffer.concat([line.subarray(0, LONGEST_LINE), Buffer.from('…')]) : line
    this.lines.push(kept)
    if (this.lines.length > FIRST_LINES + LAST_LINES) this.leftOut += this.lines.splice(FIRST_LINES, 1).length
  }

  get text(): string | undefined {
    const lines = this.lines.map((line) => stripVTControlCharacters(line.toString()))
    const gap = `… ${countOf(this.leftOut, 'line')} left out here. The session has them all. …`
    return (this.leftOut > 0 ? lines.toSpliced(FIRST_LINES, 0, gap) : lines).join('\n').trimEnd() || undefined
  }
}
