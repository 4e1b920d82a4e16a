/** Shows what a server writes beside its messages, as it comes, with one line in place of the probe's noise. */
import { commandLine } from '@shared/command-line'
import { oneLine } from '@shared/format'
import type { Frame } from '@shared/frame'
import { textIn } from '@shared/json/bytes'
import type { ConnectOptions } from '../config/connect'
import { describeNoise, describeSuspects, PROBE, ProbeNoise } from '../util/probe-noise'

/** No line waits longer than this for the server's next answer to show what it is. */
const LONGEST_HOLD_MS = 1000

const outputLine = ({ from, bytes }: Frame): string =>
  `${from === 'stderr' ? '[stderr]' : '[not MCP]'} ${oneLine(textIn(bytes, 0, 8000), 2000)}`

interface Line {
  number: number
  frame: Frame
}

export class ServerOutput implements Pick<ConnectOptions, 'onFrame' | 'onOutput' | 'onExit'> {
  private readonly noise = new ProbeNoise()
  private frames = 0
  private isNearProbe = false
  private readonly held: Line[] = []
  private folded: Line[] = []
  private hasEndedAtProbe = false
  private timer: NodeJS.Timeout | undefined

  constructor(
    private readonly show: (line: string) => void,
    private readonly session: string,
  ) {}

  readonly onFrame = (frame: Frame): void => {
    // A later probe is the user's own request.
    if (frame.from === 'client' && this.noise.probe !== undefined) return
    this.isNearProbe = this.noise.take(frame, ++this.frames)
    // The lines of one write come together, and are judged together.
    if (this.isNearProbe && frame.from === 'server') queueMicrotask(() => this.showDecided())
  }

  /** Told of a frame just after `onFrame`. */
  readonly onOutput = (frame: Frame): void => {
    if (!this.isNearProbe && this.held.length === 0) return this.show(outputLine(frame))
    this.held.push({ number: this.frames, frame })
    queueMicrotask(() => this.showDecided())
  }

  readonly onExit = (code: number | null): void => {
    this.noise.exited(code, performance.now())
    this.hasEndedAtProbe = this.noise.isQuoted
    const harmless = new Set(this.noise.lines)
    this.held.unshift(...this.folded.filter(({ number }) => !harmless.has(number)))
    this.folded = []
    this.showBefore(Infinity)
  }

  /** For a server that is now connected, says which of the lines that had to be shown are the probe's doing. */
  explain(): void {
    this.showDecided()
    if (this.hasEndedAtProbe)
      this.show(`The server ended with that error at the ${PROBE} probe, and was started again.`)
    else if (this.noise.suspects > 0) this.show(describeSuspects(this.noise.suspects))
  }

  private showDecided(): void {
    this.showBefore(this.noise.firstUndecided ?? Infinity)
    if (this.held.length > 0) this.timer ??= setTimeout(() => this.showBefore(Infinity), LONGEST_HOLD_MS)
  }

  private showBefore(end: number): void {
    const lines = this.held.splice(0, this.held.findLastIndex(({ number }) => number < end) + 1)
    if (this.held.length === 0) {
      clearTimeout(this.timer)
      this.timer = undefined
    }
    const noise = new Set(lines.length > 0 ? this.noise.folded : [])
    const folded = lines.filter(({ number }) => noise.has(number))
    this.folded.push(...folded)
    for (const line of lines) {
      if (!noise.has(line.number)) this.show(outputLine(line.frame))
      else if (line === folded[0]) {
        const command = commandLine(['wirescope', 'show', this.session, '--filter', 'method:stderr'])
        this.show(`[folded] ${describeNoise(folded.length)} To read them: ${command}`)
      }
    }
  }
}
