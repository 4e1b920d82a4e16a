import type { Address } from '@shared/diff/path'
import type { JsonText } from '@shared/json/text'
import { printJson, tryParseJson } from '@shared/json/value'
import { Cell, typesAt } from '../scenario/file/cells'

/** What a person typed for a place in a schema, as JSON. It is read as a CSV cell is, with a few shorthands. */
export function typedValue(typed: string, schema: JsonText | undefined, address: Address = []): JsonText {
  const types = typesAt(tryParseJson(schema ?? '{}') ?? null, address)
  if (typed === 'null' && types.includes('null')) return typed
  if (types.length === 0) return printJson(tryParseJson(typed) ?? typed)
  if (types.includes('string')) return printJson(typed)
  if (types.includes('boolean') && /^(?:y|yes|n|no)$/i.test(typed)) return String(/^y/i.test(typed))
  const value = new Cell(typed).as(types)
  if (typeof value !== 'string' || !types.includes('array') || types.includes(`"${typed}"`)) return printJson(value)
  const items = typed
    .split(',')
    .map((item) => item.trim())
    .filter(Boolean)
  return `[${items.map((item, at) => typedValue(item, schema, [...address, at])).join(',')}]`
}
