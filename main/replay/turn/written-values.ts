/** Writes a value for a scenario, with a variable in each place that has a value which the scenario knows. */
import type { Span } from '@shared/diff/template'
import { isJsonNumber, isJsonObject, type Json, kindOfJson, printJson } from '@shared/json/value'
import { isSameThing, type SavedThing } from './same-thing'
import { asLiteral, literal } from '@shared/scenario'
import { markedType } from '@shared/secrets'

/** `type` is that of JSON, or `part` for a part of a text, which is typed by where it is used. */
type Hole = Span & { variable: { name: string; type: string; value: string } }

/** Another such value may be all digits, and so be taken for a number. */
const MAY_BE_NUMBER = /^-?[\da-f.]+$/i

function conversionOf({ name, type, value }: Hole['variable'], wanted: string): string {
  if (/^(?:env|secret):/.test(name)) return ''
  if (wanted === 'number') return type === 'string' ? ':number' : ''
  const mayDiffer = type === 'part' ? MAY_BE_NUMBER.test(value) : type !== 'string'
  return wanted === 'string' && mayDiffer ? ':text' : ''
}

/** The holes are in order and apart. A value that is all one variable keeps its own type. */
export function withVariablesAt(value: Json, holes: Hole[]): Json {
  const [first] = holes
  if (!first) return asLiteral(value)
  const text = typeof value === 'string' ? value : printJson(value)
  if (first.end - first.start === text.length)
    return `\${${first.variable.name}${conversionOf(first.variable, markedType(value) ?? kindOfJson(value))}}`
  // A variable cannot be a part of a number.
  if (typeof value !== 'string') return value
  const pieces = holes.map(({ start, variable }, at) => {
    const lead = literal(text.slice(holes[at - 1]?.end ?? 0, start)).replace(/\$+$/, (signs) =>
      '${$}'.repeat(signs.length),
    )
    return `${lead}\${${variable.name}}`
  })
  return pieces.join('') + literal(text.slice(holes.at(-1)?.end))
}

/** A variable, with the value that it had in the scenario's last run. */
export interface KnownValue extends SavedThing {
  name: string
  type: string
  /** The step whose answer is being written had sent it. */
  wasSent?: boolean
}

/** Digits in a decimal, a time or a date, and letters in a word, are no value of their own. */
function standsApart(text: string, start: number, end: number): boolean {
  const lead = text.slice(Math.max(0, start - 2), start + 1)
  const trail = text.slice(end - 1, end + 2)
  return (
    !/[\p{sc=Latin}\d]{2}$|\d[.,:-]\d$/u.test(lead.slice(start === 0 ? 1 : 0)) &&
    !/^[\p{sc=Latin}\d]{2}|^\d[.,:-]\d/u.test(trail)
  )
}

function holesIn(text: string, keys: string[], subject: string, known: KnownValue[]): Hole[] {
  const holes: Hole[] = []
  for (const variable of known) {
    const { value, wasSent = false } = variable
    for (let start = text.indexOf(value); start !== -1; start = text.indexOf(value, start + value.length)) {
      const end = start + value.length
      if (!standsApart(text, start, end) || !isSameThing(variable, { text, start, end, keys, subject }, wasSent))
        continue
      if (!holes.some((hole) => hole.start < end && start < hole.end)) holes.push({ start, end, variable })
    }
  }
  return holes.sort((a, b) => a.start - b.start)
}

/**
 * `written` is in a scenario's spelling, and the variables that it has already stay. `keys` lead to it in its call.
 * Of two variables with one value, the one that the step has sent is preferred, and then the later in the list.
 */
export function withKnownValues(written: Json, keys: string[], subject: string, all: KnownValue[]): Json {
  const known = all
    .filter(({ value }) => value !== '')
    .toReversed()
    .sort((a, b) => b.value.length - a.value.length || Number(b.wasSent ?? false) - Number(a.wasSent ?? false))
  const visit = (value: Json, path: string[]): Json => {
    if (Array.isArray(value)) return value.map((item) => visit(item, path))
    if (isJsonObject(value))
      return new Map(
        Array.from(value, ([key, item]) => [String(visit(key, [...path, 'id'])), visit(item, [...path, key])]),
      )
    if (isJsonNumber(value)) return withVariablesAt(value, holesIn(value.number, path, subject, known))
    if (typeof value !== 'string' || /(?<!\$)\$\{/.test(value)) return value
    const text = value.replaceAll('$${', () => '${')
    return withVariablesAt(text, holesIn(text, path, subject, known))
  }
  return visit(written, keys)
}
