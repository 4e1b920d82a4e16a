import { type CallStats, type Latency, latencyOf } from '@shared/hub'
import { isFailure } from '@shared/outcome'
import type { Call, Exchange } from '../protocol/call'
import { append } from '../util/append'

/** The chart divides the time from the first call to the last into this many spans. */
const SPANS = 40
/** The figures cover the last calls, up to this many. */
const MOST_CALLS = 100_000

interface Ended {
  tool: string
  /** Milliseconds since the epoch. */
  time: number
  hasFailed: boolean
  tookMs?: number
}

const latencyIn = (calls: Ended[]): Latency =>
  latencyOf(
    calls.flatMap(({ tookMs }) => tookMs ?? []),
    calls.length,
    calls.filter(({ hasFailed }) => hasFailed).length,
  )

function grouped<Key>(calls: Ended[], keyOf: (call: Ended) => Key): Map<Key, Ended[]> {
  const groups = new Map<Key, Ended[]>()
  for (const call of calls) append(groups, keyOf(call), call)
  return groups
}

/** Counts one server's tool calls as they end, over any number of connections. */
export class CallFigures {
  private ended: Ended[] = []
  private readonly counted = new WeakSet<Call>()
  private known: CallStats | undefined

  /** For a connection's `onOutcome`. */
  readonly take = ({ call }: Exchange): void => {
    const { from, method, name = '', outcome, first, latest, ended } = call
    if (from !== 'client' || method !== 'tools/call' || !ended || this.counted.has(call)) return
    this.counted.add(call)
    this.add(name, isFailure(outcome), latest.isAnswered ? ended.t - first.sent.t : undefined)
  }

  add(tool: string, hasFailed: boolean, tookMs?: number): void {
    this.ended.push({ tool, time: Date.now(), hasFailed, tookMs })
    if (this.ended.length > MOST_CALLS * 1.1) this.ended = this.ended.slice(-MOST_CALLS)
    this.known = undefined
  }

  get stats(): CallStats {
    if (this.known) return this.known
    const calls = this.ended.slice(-MOST_CALLS)
    const first = calls[0]?.time ?? 0
    const span = Math.max(100, ((calls.at(-1)?.time ?? 0) - first + 1) / SPANS)
    const byTool = grouped(calls, ({ tool }) => tool)
    const bySpan = grouped(calls, ({ time }) => Math.floor((time - first) / span))
    const tools = Array.from(byTool, ([name, own]) => ({ name, ...latencyIn(own) })).sort((a, b) => b.calls - a.calls)
    const series = Array.from(bySpan, ([at, own]) => ({ time: first + at * span, ...latencyIn(own) }))
    this.known = { ...latencyIn(calls), tools, series }
    return this.known
  }
}
