import { type JsonText, member, stringAt } from '@shared/json/text'
import { listNameOf, LISTS } from '@shared/lists'
import type { Outcome } from '@shared/outcome'
import { jsonView, textView } from '../protocol/call-views'
import { nameOf } from '../protocol/params'
import type { Reply } from '../protocol/reply'
import type { Call } from './types'

const parsed = (json: JsonText | undefined): unknown => json && JSON.parse(json)

export function callOf(
  method: string,
  params: JsonText | undefined,
  outcome: Outcome,
  reply: Reply | undefined,
  ms: number,
  message?: string,
): Call {
  const { result, error }: { result?: JsonText; error?: JsonText } = reply ?? {}
  const list = listNameOf(method)
  return {
    method,
    name: nameOf(method, params),
    outcome,
    text: result === undefined ? '' : textView(result),
    json: parsed(result && (list ? member(result, LISTS[list].key) : jsonView(result))),
    result: parsed(result),
    error: parsed(error) as Call['error'],
    raw: result ?? error ?? '',
    message:
      outcome === 'ok' || outcome === 'tool-error'
        ? undefined
        : (message ?? stringAt(error, 'message') ?? 'There was no answer.'),
    ms,
  }
}
