/** A CSV cell, or a value from the command line, is text until an argument's schema says what it is. */
import { type Address, valueAt } from '@shared/diff/path'
import {
  asArray,
  asObject,
  asString,
  isJsonObject,
  type Json,
  type JsonObject,
  kindOfJson,
  tryParseJson,
} from '@shared/json/value'
import { isJsonNumberText } from './numbers'
import { wholeVariable } from './variables'

export class Cell {
  constructor(
    readonly text: string,
    /** Its file has semicolons, as spreadsheets write where 1,5 is a number. */
    readonly hasDecimalComma = false,
  ) {}

  /** `types` are those that the schema allows. With none, it is what it would be in JSON, or else text. */
  as(types: string[] = []): Json {
    const { text } = this
    if (types.includes('string')) return text
    const word = text.trim()
    if (types.length > 0 && word === '' && types.includes('null')) return null
    const spelt = types.length === 0 ? text : this.hasDecimalComma ? word.replace(',', '.') : word
    if (isJsonNumberText(spelt)) return { number: spelt }
    // A spreadsheet writes TRUE.
    const keyword = types.length === 0 ? text : word.toLowerCase()
    if (keyword === 'true' || keyword === 'false' || keyword === 'null') return JSON.parse(keyword) as Json
    const parsed = types.includes('array') || types.includes('object') ? tryParseJson(text) : undefined
    return parsed !== undefined && types.includes(kindOfJson(parsed)) ? parsed : text
  }
}

/** A schema, with all that it refers to or chooses among. */
function alternatives(schema: Json | undefined, root: Json, found = new Set<JsonObject>()): Set<JsonObject> {
  if (!isJsonObject(schema) || found.has(schema)) return found
  found.add(schema)
  const pointer = asString(schema.get('$ref'))?.split('/').slice(1)
  if (pointer)
    alternatives(
      valueAt(
        root,
        pointer.map((step) => step.replaceAll('~1', '/').replaceAll('~0', '~')),
      ),
      root,
      found,
    )
  for (const keyword of ['anyOf', 'oneOf', 'allOf'])
    for (const other of asArray(schema.get(keyword))) alternatives(other, root, found)
  return found
}

function childOf(schema: JsonObject, key: string | number): Json | undefined {
  if (typeof key === 'string') return asObject(schema.get('properties')).get(key) ?? schema.get('additionalProperties')
  return asArray(schema.get('prefixItems') ?? schema.get('items'))[key] ?? schema.get('items')
}

function typesAt(root: Json, address: Address): string[] {
  const schemas = address.reduce(
    (outer, key) => outer.flatMap((schema) => [...alternatives(childOf(schema, key), root)]),
    [...alternatives(root, root)],
  )
  return schemas.flatMap((schema) => {
    const [type, only] = [schema.get('type'), schema.get('const')]
    if (type !== undefined) return [type].flat().flatMap((name) => asString(name) ?? [])
    return (only === undefined ? asArray(schema.get('enum')) : [only]).map(kindOfJson)
  })
}

/** For each variable that is a whole argument, the types that the schema allows there. */
export function typesOfVariables(args: Json, schema: Json): Map<string, string[]> {
  const found = new Map<string, string[]>()
  const walk = (value: Json, address: Address): void => {
    const name = wholeVariable(value)
    if (name !== undefined && !found.get(name)?.length) found.set(name, typesAt(schema, address))
    if (Array.isArray(value) || isJsonObject(value))
      value.forEach((item: Json, key: string | number) => walk(item, [...address, key]))
  }
  walk(args, [])
  return found
}
