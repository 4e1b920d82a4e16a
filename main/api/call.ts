import { UserError } from '@shared/errors'
import { syntaxProblem } from '@shared/form/draft'
import { compactJson } from '@shared/json/format'
import { isObjectText, type JsonText, member, stringAt } from '@shared/json/text'
import { listNameOf, LISTS } from '@shared/lists'
import type { Outcome } from '@shared/outcome'
import { jsonView, textView } from '../protocol/call-views'
import { nameOf } from '../protocol/params'
import type { Reply } from '../protocol/reply'
import type { Arguments, Call } from './types'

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

/** Arguments as the JSON text that is sent. */
export function argumentsText(args: Arguments): JsonText {
  const mark = `bigint ${Math.random()} `
  const text =
    typeof args === 'string'
      ? args
      : JSON.stringify(args, (_key, value: unknown) => (typeof value === 'bigint' ? mark + value : value))?.replace(
          new RegExp(`"${mark}(-?\\d+)"`, 'g'),
          '$1',
        )
  const problem = syntaxProblem(text ?? '') ?? (isObjectText(text) ? undefined : 'They must be a JSON object.')
  if (problem) throw new UserError(`The arguments cannot be sent. ${problem}`)
  return compactJson(text)
}
