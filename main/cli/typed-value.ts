import { compactJson } from '@shared/json/format'
import { elements, type JsonText, member, quote, stringAt } from '@shared/json/text'
import { tryParseJson } from '@shared/json/value'

function typesOf(schema: JsonText | undefined): string[] {
  const variants = elements(member(schema, 'anyOf') ?? member(schema, 'oneOf'))
  return [schema, ...variants].flatMap((one) => {
    const type = member(one, 'type')
    return (type?.[0] === '[' ? elements(type) : [type]).flatMap((name) => stringAt(name) ?? [])
  })
}

/** What a person typed, as JSON. It stays text where the schema takes text, so that `007` and `true` can be names. */
export function typedValue(typed: string, schema: JsonText | undefined): JsonText {
  const types = typesOf(schema)
  if (types.includes('string')) return quote(typed)
  if (types.includes('boolean') && /^(?:y|yes|n|no)$/i.test(typed)) return String(/^y/i.test(typed))
  if (types.includes('array') && !typed.startsWith('[')) {
    const items = typed.split(',').map((item) => item.trim())
    return `[${items.flatMap((item) => (item ? typedValue(item, member(schema, 'items')) : [])).join(',')}]`
  }
  return tryParseJson(typed) === undefined ? quote(typed) : compactJson(typed)
}
