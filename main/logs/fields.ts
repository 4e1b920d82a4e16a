/** Values as other tools write them. */
import { stripVTControlCharacters } from 'node:util'
import { envelopesOf } from '@shared/envelope'
import type { HeaderList } from '@shared/frame'
import { elements, type JsonText, member, members, numberAt, stringAt } from '@shared/json/text'

/** A member, unless it is null, which many of these tools write for "absent". */
export function given(text: JsonText | undefined, ...path: string[]): JsonText | undefined {
  const found = member(text, ...path)
  return found === 'null' ? undefined : found
}

/** A number, also one that was saved as text. */
export function numberIn(text: JsonText | undefined, ...path: string[]): number | undefined {
  const number = parseFloat(stringAt(text, ...path) ?? member(text, ...path) ?? '')
  return Number.isNaN(number) ? undefined : number
}

/** An HTTP method, which `fetch` takes in any case. */
export const methodIn = (request: JsonText | undefined): string => (stringAt(request, 'method') ?? 'GET').toUpperCase()

/** Milliseconds since the epoch, from a number of them or a date. A date with no zone is taken as local. */
export function timeAt(text: JsonText | undefined, ...path: string[]): number | undefined {
  const found = member(text, ...path)
  const time = numberAt(found) ?? Date.parse(stringAt(found) ?? '')
  return Number.isNaN(time) ? undefined : time
}

/** A line as its host wrote it, when a terminal has coloured it or a web page has changed its spaces. */
export const asLogged = (line: string): string =>
  line[0] === '\x1b' || /^\S{0,30}\u00a0/.test(line) ? stripVTControlCharacters(line).replaceAll('\u00a0', ' ') : line

export const isWholeRecord = (line: string): boolean => envelopesOf(Buffer.from(line)) !== undefined

export const stringsIn = (list: JsonText | undefined): string[] => elements(list).map((item) => stringAt(item) ?? item)

/** From a list of `{ name, value }`, or from an object whose values are strings or lists of them. */
export function headersIn(text: JsonText | undefined): HeaderList {
  const listed = elements(text).map((pair): [string, string] => [
    stringAt(pair, 'name') ?? '',
    stringAt(pair, 'value') ?? '',
  ])
  const keyed = members(text).flatMap(([name, value]) =>
    (value[0] === '[' ? stringsIn(value) : [stringAt(value) ?? value]).map((one): [string, string] => [name, one]),
  )
  // HTTP/2's :method and :path are not headers.
  return [...listed, ...keyed].filter(([name]) => !name.startsWith(':'))
}
