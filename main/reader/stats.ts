import { type CallStats, type Latency, latencyOf } from '@shared/hub'
import { idKey } from '@shared/envelope'
import { type JsonText, member } from '@shared/json/text'
import type { RowRecord } from '../log/row-table'
import { textAt } from '../log/rows'
import type { SessionIndex } from '../log/session-index'

const SPANS = 40
/** The figures are of this many last calls. */
const MOST_CALLS = 100_000

function latencyIn(calls: RowRecord[]): Latency {
  const errors = calls.filter(({ isError, state }) => isError || state === 'closed').length
  return latencyOf(
    calls.flatMap(({ tookMs }) => tookMs ?? []),
    calls.length,
    errors,
  )
}

function grouped<Key>(calls: RowRecord[], keyOf: (call: RowRecord) => Key): Map<Key, RowRecord[]> {
  const groups = new Map<Key, RowRecord[]>()
  for (const call of calls) (groups.get(keyOf(call)) ?? groups.set(keyOf(call), []).get(keyOf(call)))?.push(call)
  return groups
}

export function statsOf({ toolCalls, rows, startedAt }: SessionIndex): CallStats {
  const calls = toolCalls.slice(-MOST_CALLS).map((row) => rows.get(row))
  const first = calls[0]?.t ?? 0
  const span = Math.max(100, ((calls.at(-1)?.t ?? 0) - first + 1) / SPANS)
  return {
    ...latencyIn(calls),
    tools: Array.from(
      grouped(calls, ({ tool }) => tool ?? ''),
      ([name, own]) => ({ name, ...latencyIn(own) }),
    ).sort((a, b) => b.calls - a.calls),
    series: Array.from(
      grouped(calls, ({ t }) => Math.floor((t - first) / span)),
      ([at, own]) => ({ time: startedAt + first + at * span, ...latencyIn(own) }),
    ),
  }
}

/** The row of our tool call with this id. */
export function rowOfCall(index: SessionIndex, id: JsonText): number | undefined {
  return index.toolCalls.findLast((row) => idKey(member(textAt(index, index.rows.get(row).place), 'id') ?? '') === id)
}
