/** The rows of `show --json`. */
import { bodyText } from '@shared/envelope'
import type { TrafficRow } from '@shared/traffic'
import { nameOf } from '../protocol/params'
import { replyIn } from '../protocol/reply'
import { requestAt, trafficRow } from '../session/rows'
import type { SessionIndex } from '../session/session-index'

function commonOf({ index, time, from, kind, method, summary, size, flaws, isAside }: TrafficRow): object {
  return {
    row: index,
    time: new Date(time).toISOString(),
    from,
    kind,
    method,
    summary,
    bytes: size,
    flaws,
    aside: isAside,
  }
}

/**
 * `tokens` estimates what the whole result would cost a model. No span is recorded inside a call, so `spans` is empty.
 * `server` is given for a log that several share.
 */
export function rowJson(
  index: SessionIndex,
  number: number,
  countTokens: (text: string) => number,
  server?: string,
): string {
  const row = trafficRow(index, number)
  if (row.kind !== 'request') return JSON.stringify({ server, ...commonOf(row) })
  const { place, ending } = index.rows.get(number)
  const request = requestAt(index, place)
  const answer = ending && requestAt(index, ending)
  const reply = answer && replyIn(answer)
  return JSON.stringify({
    server,
    ...commonOf(row),
    name: nameOf(row.method, request && bodyText(request)) ?? null,
    outcome: row.state,
    ms: row.tookMs ?? null,
    tokens: reply && 'result' in reply ? countTokens(reply.result) : null,
    spans: [],
  })
}
