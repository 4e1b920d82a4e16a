/** An exported session has marks where its secrets were, and its clients send and expect real values. */
import { endOfString, type JsonText, quote } from '@shared/json/text'
import { asString, isJsonObject, type Json, printJson } from '@shared/json/value'
import { fitsMark, markedType, REDACTED } from '@shared/secrets'
import { isJsonText } from '../redact/json-walk'
import { marksIn } from '../redact/marks'
import type { Span } from '../secrets/encodings'
import { replaceSpans } from '../secrets/secret-set'

/** By each mark, without its type, the value that a client has sent in its place. */
export type Sent = Map<string, Json>

function sentInText(recorded: string, text: string, sent: Sent): boolean {
  const marks = marksIn(recorded)
  let start = marks[0]?.start
  if (start === undefined) return recorded === text
  if (!text.startsWith(recorded.slice(0, start))) return false
  for (const [at, { mark, ...own }] of marks.entries()) {
    const piece = recorded.slice(own.end, marks[at + 1]?.start)
    const end: number = at === marks.length - 1 ? text.length - piece.length : text.indexOf(piece, start)
    if (end < start || !text.startsWith(piece, end)) return false
    if (!sent.has(mark)) sent.set(mark, text.slice(start, end))
    start = end + piece.length
  }
  return true
}

function fits(recorded: Json | undefined, value: Json | undefined, sent: Sent): boolean {
  if (recorded === undefined || value === undefined) return false
  if (typeof recorded === 'string' && markedType(recorded)) {
    sent.set(recorded.replace(/:\w+$/, ''), value)
    return fitsMark(recorded, value)
  }
  if (typeof recorded === 'string') return typeof value === 'string' && sentInText(recorded, value, sent)
  if (Array.isArray(recorded) && Array.isArray(value))
    return recorded.length === value.length && recorded.every((item, at) => fits(item, value[at], sent))
  if (!isJsonObject(recorded) || !isJsonObject(value)) return printJson(recorded) === printJson(value)
  const otherKeys = [...value.keys()].filter((key) => !recorded.has(key))
  const fitsMember = ([key, item]: [string, Json]): boolean => {
    const other = value.has(key) ? key : otherKeys.shift()
    return other !== undefined && sentInText(key, other, sent) && fits(item, value.get(other), sent)
  }
  return recorded.size === value.size && [...recorded].every(fitsMember)
}

/** What a value has in the place of each mark, if it is the recorded one but for those. */
export function sentFor(recorded: Json | undefined, value: Json | undefined): Sent | undefined {
  const sent: Sent = new Map()
  return fits(recorded, value, sent) ? sent : undefined
}

/**
 * How much a call's secrets go against those that its client sent before. A session may have a right and a wrong
 * password, which its export tells apart only by their marks. So each mark keeps the value that it first got.
 */
export function conflictsOf(sent: Sent, before: Sent, standIns: Sent): number {
  const taken = new Set(Array.from(before.values(), printJson))
  const handedOut = new Set(standIns.values())
  let conflicts = 0
  for (const [mark, value] of sent) {
    const known = before.get(mark)
    if (value === standIns.get(mark)) continue
    // A mark or a stand-in that the mock gave out comes back as it is.
    if ((markedType(value) && value !== mark) || handedOut.has(value)) conflicts += 2
    else if (known === undefined) conflicts += taken.has(printJson(value)) ? 2 : 1
    else if (printJson(known) !== printJson(value)) conflicts += 2
  }
  return conflicts
}

const BLANKS: Record<string, JsonText> = { number: '0', boolean: 'false', array: '[]', object: '{}' }

/**
 * A message with the client's own value, or a stand-in, for each mark that has one. Any other mark that is not of a string
 * becomes a blank value of its type, so that the answer fits its schema.
 */
export function withValues(json: JsonText, sent: Sent): JsonText {
  if (!REDACTED.test(json)) return json
  const strings: Array<Span<string>> = []
  for (let start = json.indexOf('"'); start !== -1;) {
    const end = endOfString(json, start)
    if (REDACTED.test(json.slice(start, end))) strings.push({ start, end, found: json.slice(start, end) })
    start = json.indexOf('"', end)
  }
  return replaceSpans(json, strings, (written) => {
    const text = JSON.parse(written) as string
    const type = markedType(text)
    const own = type && sent.get(text.replace(/:\w+$/, ''))
    if (own !== undefined && fitsMark(text, own)) return printJson(own)
    if (type === 'number' && typeof own === 'string' && /^[1-9]\d*$/.test(own)) return own
    if (type) return BLANKS[type] ?? written
    if (isJsonText(text)) return quote(withValues(text, sent))
    const spans = marksIn(text).map((span) => ({ ...span, found: span }))
    return quote(
      replaceSpans(text, spans, ({ mark, start, end }) => {
        const value = sent.get(mark)
        return value === undefined ? text.slice(start, end) : (asString(value) ?? printJson(value))
      }),
    )
  })
}
