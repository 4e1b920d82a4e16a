/** A CSV cell, or a value from the command line, is text until an argument's schema says what it is. */
import type { Address } from '@shared/diff/path'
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
import { isQuickPattern } from '../../util/time-limit'
import { isJsonNumberText } from './numbers'
import { type Lookup, setFilled, splice, wholeVariable } from './variables'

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

/** A server's pattern that is broken, or may be slow, gives no type. */
function isNamedBy(pattern: string, name: string): boolean {
  try {
    return isQuickPattern(pattern, name.length) && new RegExp(pattern, 'u').test(name)
  } catch {
    return false
  }
}

function childOf(schema: JsonObject, key: string | number): Json | undefined {
  if (typeof key === 'number')
    return asArray(schema.get('prefixItems') ?? schema.get('items'))[key] ?? schema.get('items')
  return (
    asObject(schema.get('properties')).get(key) ??
    [...asObject(schema.get('patternProperties'))].find(([pattern]) => isNamedBy(pattern, key))?.[1] ??
    schema.get('additionalProperties')
  )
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

type OnDoubt = (doubt: string) => void

/** Makes one value of the arguments for a row. Undefined leaves it out. */
type Filler = (given: RawLookup, onDoubt: OnDoubt | undefined) => Json | undefined

const TEXT = ['string']

const spliced = (text: string, given: RawLookup): string => splice(text, (name) => typed(given(name), TEXT))

/** An empty cell leaves out an argument that can be neither text nor null. */
function variableFiller(name: string, types: string[], isInList: boolean): Filler {
  const written = `\${${name.replace(/:-.*/s, '')}}`
  return (given, onDoubt) => {
    const own = given(name)
    if (!(own instanceof Cell)) return own
    const result = own.as(types)
    if (result === '' && types.length > 0 && !types.includes('string')) {
      if (isInList) onDoubt?.(`${written} is empty, and is sent as null, since it holds a place in a list`)
      return undefined
    }
    const doubt = own.doubtOf(result, types)
    if (doubt) onDoubt?.(`${written} ${doubt}`)
    return result
  }
}

/** A step's arguments, with the types that the schema allows wherever a variable is a whole value. */
export class TypedArguments {
  private readonly byVariable = new Map<string, string[]>()
  private readonly filler: Filler

  /** A prompt's arguments are all `text`. */
  constructor(
    args: Json,
    private readonly schema: Json,
  ) {
    this.filler = this.fillerOf(args, [])
  }

  /** Outside the arguments, a cell has the type of the first argument that it is. */
  lookUp(given: RawLookup): Lookup {
    return (name) => typed(given(name), this.byVariable.get(name))
  }

  filled(given: RawLookup, onDoubt?: OnDoubt): Json {
    return this.filler(given, onDoubt) ?? null
  }

  private fillerOf(value: Json, address: Address): Filler {
    if (Array.isArray(value)) {
      const items = value.map((item, at) => this.fillerOf(item, [...address, at]))
      return (given, onDoubt) => items.map((fill) => fill(given, onDoubt) ?? null)
    }
    if (isJsonObject(value)) {
      const fields = Array.from(value, ([key, item]) => ({ key, fill: this.fillerOf(item, [...address, key]) }))
      return (given, onDoubt) => {
        const object: JsonObject = new Map()
        for (const { key, fill } of fields) {
          const inner = fill(given, onDoubt)
          if (inner !== undefined) setFilled(object, key, spliced(key, given), inner)
        }
        return object
      }
    }
    const name = wholeVariable(value)
    if (name === undefined) return (given) => (typeof value === 'string' ? spliced(value, given) : value)
    const types = this.schema === 'text' && address.length > 0 ? TEXT : typesAt(this.schema, address)
    if (!this.byVariable.get(name)?.length) this.byVariable.set(name, types)
    return variableFiller(name, types, typeof address.at(-1) === 'number')
  }
}
