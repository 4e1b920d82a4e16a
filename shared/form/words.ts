/** What a field says of itself. All of it is read from the field's part of the request. */
import { countOf, oneLine } from '../format'
import { type JsonText, stringAt } from '../json/text'
import { printJson, tryParseJson } from '../json/value'
import type { Field } from './field'

const LONGEST = 60
const EMPTY = new Set(['""', '[]', '{}'])

/** A string loses its quotes, unless it could then be taken for another value. */
export function briefly(json: JsonText): string {
  const text = stringAt(json)
  const isPlain = text !== undefined && text !== '' && text === text.trim() && tryParseJson(text) === undefined
  return oneLine(isPlain ? text : json, LONGEST)
}

/** Shown wherever the control has no text of its own to show. */
export function wordsFor(field: Field): string {
  const { sent, isPreset, shape, need } = field
  const fallback = shape.keywords.get('default')
  if (sent === undefined) {
    if (need === 'always') return 'needs a value'
    return fallback === undefined ? 'not sent' : `not sent · default ${briefly(printJson(fallback))}`
  }
  if (isPreset && fallback !== undefined) return `${briefly(sent)} · default`
  if (EMPTY.has(sent)) return `${sent} (empty)`
  if (sent === 'null') return sent
  if (field.control === 'list') return countOf(field.items.length, 'item')
  if (field.control === 'object') return countOf(field.rows.filter((row) => row.field.sent !== undefined).length, 'key')
  return briefly(sent.slice(0, LONGEST * 8))
}
