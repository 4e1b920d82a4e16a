/** Rows of stderr that are shown as one: a stack trace, or what the server wrote about the probe. */
import { oneLine } from '@shared/format'
import type { Frame } from '@shared/frame'
import { describeTrace, StackTraces } from '@shared/stack-traces'
import { describeNoise, plainText, ProbeNoise } from '../util/probe-noise'

export interface Fold {
  kind: 'stack trace' | 'probe output'
  /** The first of these rows stands for them all. */
  rows: number[]
  summary: string
}

export class Folds {
  private readonly traces = new StackTraces()
  private readonly noise = new ProbeNoise()
  /** The rows that are folded under each probe, by the probe's row. */
  private rowsByProbe = new Map<number, number[]>()
  private probeByRow = new Map<number, number>()

  constructor(private readonly onChange: (row: number) => void) {}

  take(frame: Frame, row: number): void {
    if (frame.from === 'stderr')
      for (const changed of this.traces.take(row, plainText(frame.bytes), frame.t)) this.onChange(changed)
    if (this.noise.take(frame, row)) this.foldNoise()
  }

  exited(code: number | null, t: number): void {
    this.noise.exited(code, t)
    this.foldNoise()
  }

  of(row: number): Fold | undefined {
    const rows = this.noiseAt(row)
    if (rows) return { kind: 'probe output', rows, summary: describeNoise(rows.length) }
    const trace = this.traces.of(row)
    if (!trace) return undefined
    const lines = trace.lines.filter((line) => !this.isProbeNoise(line))
    return { kind: 'stack trace', rows: lines, summary: oneLine(describeTrace({ ...trace, lines }), 400) }
  }

  /** The rows that a row stands for. */
  rowsOf(row: number): number[] {
    return this.of(row)?.rows ?? [row]
  }

  /** Whether an earlier row stands for this one. */
  isFolded(row: number): boolean {
    const first = this.noiseAt(row)?.[0] ?? this.traces.of(row)?.lines.find((line) => !this.isProbeNoise(line))
    return first !== undefined && first !== row
  }

  isProbeNoise(row: number): boolean {
    return this.probeByRow.has(row)
  }

  /** How many rows are folded into an earlier one. */
  get count(): number {
    const noise = [...this.probeByRow.keys()]
    let count = this.traces.folded + noise.filter((row) => this.isFolded(row)).length
    // A stack trace may be part of the probe's output, and its rows then count once.
    for (const trace of new Set(noise.map((row) => this.traces.of(row)))) {
      const shared = trace?.lines.filter((row) => this.isProbeNoise(row)).length ?? 0
      count -= shared === trace?.lines.length ? shared - 1 : shared
    }
    return count
  }

  get saved(): { traces: object; rowsByProbe: Folds['rowsByProbe']; probeByRow: Folds['probeByRow'] } {
    return { traces: { ...this.traces }, rowsByProbe: this.rowsByProbe, probeByRow: this.probeByRow }
  }

  restore({ traces, rowsByProbe, probeByRow }: Folds['saved']): void {
    Object.assign(this.traces, traces)
    this.rowsByProbe = rowsByProbe
    this.probeByRow = probeByRow
  }

  private noiseAt(row: number): number[] | undefined {
    return this.rowsByProbe.get(this.probeByRow.get(row) ?? -1)
  }

  private foldNoise(): void {
    const { probe, folded } = this.noise
    if (probe === undefined) return
    const before = this.rowsByProbe.get(probe) ?? []
    if (before.length === folded.length) return
    for (const row of before) this.probeByRow.delete(row)
    for (const row of folded) this.probeByRow.set(row, probe)
    this.rowsByProbe.set(probe, folded)
    for (const row of new Set([...before, ...folded])) this.onChange(row)
  }
}
