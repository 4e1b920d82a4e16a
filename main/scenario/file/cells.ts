/** A CSV cell, or a value from the command line, is text until an argument's schema says what it is. */
import { type Address, eachLeaf } from '@shared/diff/path'
import { follow } from '@shared/json/pointer'
import {
  asArray,
  asObject,
  asString,
  isJsonNumber,
  isJsonObject,
  type Json,
  type JsonObject,
  kindOfJson,
  tryParseJson,
} from '@shared/json/value'
import { isJsonNumberText } from './numbers'
import { type Lookup, splice, wholeVariable } from './variables'

export class Cell {
  constructor(
    readonly text: string,
    /** `semicolons` is a spreadsheet's file in which 1,5 is a number. What is from `outside` is text unless a schema says otherwise. */
    readonly origin?: 'semicolons' | 'outside',
  ) {}

  /** `types` are those that the schema allows. With none, it is what it would be in JSON, or else text. */
  as(types: string[] = []): Json {
    const { text } = this
    if (types.includes('string') || types.includes(`"${text}"`) || (types.length === 0 && this.origin === 'outside'))
      return text
    const word = text.trim()
    if (types.length > 0 && word === '' && types.includes('null')) return null
    const spelt = types.length === 0 ? text : this.origin === 'semicolons' ? word.replace(',', '.') : word
    if (isJsonNumberText(spelt)) return { number: spelt }
    // A spreadsheet writes TRUE.
    const keyword = types.length === 0 ? text : word.toLowerCase()
    if (keyword === 'true' || keyword === 'false' || keyword === 'null') return JSON.parse(keyword) as Json
    const parsed = types.includes('array') || types.includes('object') ? tryParseJson(text) : undefined
    return parsed !== undefined && types.includes(kindOfJson(parsed)) ? parsed : text
  }

  /** Why `value`, which it became, may not be what its writer meant. */
  doubtOf(value: Json, types: string[]): string | undefined {
    if (isJsonNumber(value) && this.origin === 'semicolons' && /^\s*-?[1-9]\d{0,2}\.\d{3}\s*$/.test(this.text))
      return 'has a point, which is sent as a decimal point and not as a mark of thousands'
    const takesText = types.length === 0 || types.some((type) => type === 'string' || type[0] === '"')
    return typeof value === 'string' && !takesText
      ? `is no ${[...new Set(types)].join(' or ')}, and is sent as text`
      : undefined
  }
}

/** A schema, with all that it refers to or chooses among. */
function alternatives(schema: Json | undefined, root: Json, found = new Set<JsonObject>()): Set<JsonObject> {
  if (!isJsonObject(schema) || found.has(schema)) return found
  found.add(schema)
  const reference = asString(schema.get('$ref'))
  if (reference !== undefined) alternatives(follow(reference, root), root, found)
  for (const keyword of ['anyOf', 'oneOf', 'allOf'])
    for (const other of asArray(schema.get(keyword))) alternatives(other, root, found)
  return found
}

function childOf(schema: JsonObject, key: string | number): Json | undefined {
  if (typeof key === 'string') return asObject(schema.get('properties')).get(key) ?? schema.get('additionalProperties')
  return asArray(schema.get('prefixItems') ?? schema.get('items'))[key] ?? schema.get('items')
}

/** A text that is one of a few choices is given as itself, in quotes, since no other text is allowed by that. */
export function typesAt(root: Json, address: Address): string[] {
  const schemas = address.reduce(
    (outer, key) => outer.flatMap((schema) => [...alternatives(childOf(schema, key), root)]),
    [...alternatives(root, root)],
  )
  return schemas.flatMap((schema) => {
    const [type, only] = [schema.get('type'), schema.get('const')]
    const choices = only === undefined ? asArray(schema.get('enum')) : [only]
    if (choices.length > 0)
      return choices.map((choice) => (typeof choice === 'string' ? `"${choice}"` : kindOfJson(choice)))
    return [type].flat().flatMap((name) => asString(name) ?? [])
  })
}

export type RawLookup = (name: string) => Json | Cell

export const typed = (value: Json | Cell, types?: string[]): Json => (value instanceof Cell ? value.as(types) : value)

/** A step's arguments, with the types that the schema allows wherever a variable is a whole value. */
export class TypedArguments {
  private readonly byPlace = new Map<string, string[]>()
  private readonly byVariable = new Map<string, string[]>()

  /** A prompt's arguments are all `text`. */
  constructor(
    private readonly args: Json,
    schema: Json,
  ) {
    eachLeaf(args, (leaf, address) => {
      const name = wholeVariable(leaf)
      if (name === undefined) return
      const types = schema === 'text' && address.length > 0 ? ['string'] : typesAt(schema, address)
      this.byPlace.set(address.map((key) => `/${key}`).join(''), types)
      if (!this.byVariable.get(name)?.length) this.byVariable.set(name, types)
    })
  }

  /** Outside the arguments, a cell has the type of the first argument that it is. */
  lookUp(given: RawLookup): Lookup {
    return (name) => typed(given(name), this.byVariable.get(name))
  }

  /** An empty cell leaves out an argument that can be neither text nor null. */
  filled(given: RawLookup, onDoubt?: (doubt: string) => void): Json {
    const asTexts: Lookup = (name) => typed(given(name), ['string'])
    const fill = (value: Json, place: string): Json | undefined => {
      if (Array.isArray(value)) return value.map((item, at) => fill(item, `${place}/${at}`) ?? null)
      if (isJsonObject(value)) {
        const object: JsonObject = new Map()
        for (const [key, item] of value) {
          const inner = fill(item, `${place}/${key}`)
          if (inner !== undefined) object.set(splice(key, asTexts), inner)
        }
        return object
      }
      const name = wholeVariable(value)
      if (name === undefined) return typeof value === 'string' ? splice(value, asTexts) : value
      const [own, types = []] = [given(name), this.byPlace.get(place)]
      const result = typed(own, types)
      if (!(own instanceof Cell)) return result
      if (result === '' && types.length > 0 && !types.includes('string')) return undefined
      const doubt = own.doubtOf(result, types)
      if (doubt) onDoubt?.(`\${${name.replace(/:-.*/s, '')}} ${doubt}`)
      return result
    }
    return fill(this.args, '') ?? null
  }
}
