import type { JsonText } from '@shared/json/text'
import type { Outcome } from '@shared/outcome'
import { textView } from '../protocol/call-views'
import type { Reply } from '../protocol/reply'
import { describeOutcome, outcomeOf, type RequestResult } from './peer'

/** One thing that the client asked for, however many requests it took. The rest is how the last of them ended. */
export type Call = RequestResult & {
  outcome: Outcome
  /** The server's answer. A list has all its pages as one result. */
  reply?: Reply
  /** Why there is no usable result. A tool's own error is a result, and no problem of the call. */
  problem?: string
  /** From the first request to the end. */
  ms: number
  /** The definition of the tool that was called, if the connection knew it. */
  tool?: JsonText
  /** A list was given up before its last page. */
  isCutShort?: boolean
}

export function callOf(last: RequestResult, ms: number): Call {
  const outcome = outcomeOf(last)
  if (last.status === 'result') return { ...last, outcome, ms, reply: { result: last.json } }
  const reply = last.status === 'error' ? { error: last.json } : undefined
  return { ...last, outcome, ms, reply, problem: describeOutcome(last) }
}

/** Why a call did not succeed, in the words of the client or of the tool. */
export function failureOf(call: Call): string | undefined {
  if (call.outcome === 'ok') return undefined
  return call.problem ?? (call.status === 'result' ? textView(call.json) : undefined)
}
