/** An exported session has marks where its secrets were, and its clients send and expect real values. */
import type { JsonText } from '@shared/json/text'
import { isJsonObject, type Json, printJson } from '@shared/json/value'
import { fitsMark, markedType, REDACTED } from '@shared/secrets'
import type { Reply } from '../protocol/reply'

function fitsText(recorded: string, text: string): boolean {
  const [first = '', ...rest] = recorded.split(REDACTED)
  const last = rest.pop()
  if (last === undefined) return recorded === text
  let from = text.startsWith(first) ? first.length : Infinity
  for (const piece of rest) from = text.includes(piece, from) ? text.indexOf(piece, from) + piece.length : Infinity
  return text.endsWith(last) && from <= text.length - last.length
}

/** Whether a value is the recorded one, but for what the marks in that stand for. */
export function fitsRecorded(recorded: Json | undefined, value: Json | undefined): boolean {
  if (recorded === undefined || value === undefined) return false
  if (markedType(recorded)) return fitsMark(recorded, value)
  if (typeof recorded === 'string') return typeof value === 'string' && fitsText(recorded, value)
  if (Array.isArray(recorded) && Array.isArray(value))
    return recorded.length === value.length && recorded.every((item, at) => fitsRecorded(item, value[at]))
  if (isJsonObject(recorded) && isJsonObject(value))
    return recorded.size === value.size && [...recorded].every(([key, item]) => fitsRecorded(item, value.get(key)))
  return printJson(recorded) === printJson(value)
}

const BLANKS: Record<string, JsonText> = { number: '0', boolean: 'false', array: '[]', object: '{}' }
const TYPED_MARK = new RegExp(`(?<=[:,[]\\s*)"${REDACTED.source}:(number|boolean|array|object)"`, 'g')

/** Puts a blank value of the right type for each mark that is not of a string, so that the answer fits its schema. */
export function withBlanks(reply: Reply): Reply {
  if (!('result' in reply)) return reply
  return { result: reply.result.replace(TYPED_MARK, (mark, type: string) => BLANKS[type] ?? mark) }
}
