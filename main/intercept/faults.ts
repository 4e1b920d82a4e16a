import { type JsonText, objectText, quote } from '@shared/json/text'
import { parseJson, printJson, tryParseJson } from '@shared/json/value'
import { timedFinder } from '../util/timed-finder'

export const errorFor = (id: JsonText, { code, message }: { code: number; message: string }): JsonText =>
  objectText({ jsonrpc: quote('2.0'), id, error: JSON.stringify({ code, message }) })

/** Undefined when the message has nothing at that path. */
export function withReplacement(text: string, path: string, value: JsonText): JsonText | undefined {
  const message = tryParseJson(text) ?? null
  const slots = timedFinder(message, text.length)(path)
  for (const { set } of slots) set(parseJson(value))
  return slots.length > 0 ? printJson(message) : undefined
}
