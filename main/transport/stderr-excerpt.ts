import { stripVTControlCharacters } from 'node:util'
import { countOf } from '@shared/format'
import type { Frame } from '@shared/frame'
import { describeNoise, ProbeNoise } from '../util/probe-noise'

/** A failed start says why at the top of its output, and a later crash near the end. */
const FIRST_LINES = 30
const LAST_LINES = 170
/** Node prints the line that threw, which in a bundle may be the whole program. */
const LONGEST_LINE = 600

/** Keeps as much of a server's stderr as explains its exit. It says what it leaves out. */
export class StderrExcerpt {
  private readonly noise = new ProbeNoise()
  /** Each line that came while the probe was fresh. Its noise is folded first, so that it crowds out no other line. */
  private readonly early: Uint8Array[] = []
  private readonly later: Uint8Array[] = []
  private leftOut = 0

  /** Takes every frame of the process, in either direction. */
  add(frame: Frame): void {
    // A later probe is the user's own request, or a health check.
    if (frame.from === 'client' && (this.noise.probe !== undefined || this.later.length > 0)) return
    const isEarly = this.noise.take(frame, this.early.length)
    if (frame.from !== 'stderr') return
    const { bytes } = frame
    const kept =
      bytes.length > LONGEST_LINE ? Buffer.concat([bytes.subarray(0, LONGEST_LINE), Buffer.from('…')]) : bytes
    if (isEarly) this.early.push(kept)
    else if (this.later.push(kept) > FIRST_LINES + LAST_LINES) this.leftOut += this.later.splice(FIRST_LINES, 1).length
  }

  textAtExit(code: number | null): string | undefined {
    this.noise.exited(code, performance.now())
    const { folded } = this.noise
    const lines = [...this.early, ...this.later].flatMap((line, at) => {
      if (at === folded[0]) return `… ${describeNoise(folded.length)} The session has them. …`
      return folded.includes(at) ? [] : stripVTControlCharacters(Buffer.from(line).toString())
    })
    const leftOut = this.leftOut + lines.splice(FIRST_LINES, lines.length - FIRST_LINES - LAST_LINES).length
    const gap = `… ${countOf(leftOut, 'line')} left out here. The session has them all. …`
    return (leftOut > 0 ? lines.toSpliced(FIRST_LINES, 0, gap) : lines).join('\n').trimEnd() || undefined
  }
}
