/** A CSV cell, or a value from the command line, is text until an argument's schema says what it is. */
import { type Address, eachLeaf } from '@shared/diff/path'
import { asArray, isJsonNumber, isJsonObject, type Json, kindOfJson, parseJson, tryParseJson } from '@shared/json/value'
import { schemasAt } from '../../schema/places'
import { filled, filledObject, labelOf, type Lookup, wholeVariable } from './variables'

export const isJsonNumberText = (text: string): boolean => /^-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?$/.test(text)

/** The number, boolean or null that a word spells in JSON, or else `text`. */
function scalarOr(word: string, text: string): Json {
  if (isJsonNumberText(word)) return { number: word }
  return /^(?:true|false|null)$/.test(word) ? parseJson(word) : text
}

export class Cell {
  constructor(
    readonly text: string,
    /** `semicolons` is a spreadsheet's file in which 1,5 is a number. What is from `outside` is text unless a schema says otherwise. */
    readonly origin?: 'semicolons' | 'outside',
  ) {}

  /** `types` are those that the schema allows. With none, the cell is what it would be in JSON, or else text. */
  as(types: string[] = []): Json {
    const { text, origin } = this
    if (types.length === 0) return origin === 'outside' ? text : scalarOr(text, text)
    if (types.includes('string') || types.includes(`"${text}"`)) return text
    const word = text.trim()
    if (word === '' && types.includes('null')) return null
    const number = origin === 'semicolons' ? word.replace(',', '.') : word
    if (isJsonNumberText(number)) return { number }
    const parsed = types.includes('array') || types.includes('object') ? tryParseJson(text) : undefined
    if (parsed !== undefined && types.includes(kindOfJson(parsed))) return parsed
    // A spreadsheet writes TRUE.
    return scalarOr(word.toLowerCase(), text)
  }

  /** Why `value`, which it became, may not be what its writer meant. */
  doubtOf(value: Json, types: string[]): string | undefined {
    if (isJsonNumber(value) && this.origin === 'semicolons' && /^\s*-?[1-9]\d{0,2}\.\d{3}\s*$/.test(this.text))
      return 'has a point, which is sent as a decimal point and not as a mark of thousands'
    const takesText = types.length === 0 || types.some((type) => type === 'string' || type[0] === '"')
    if (typeof value !== 'string' || takesText) return undefined
    return `is no ${[...new Set(types)].join(' or ')}, and is sent as text`
  }
}

/** The types that a schema allows at a place. Each text of an `enum` or a `const` is listed itself, in quotes. */
export function typesAt(root: Json, address: Address): string[] {
  return schemasAt(root, address).flatMap((schema) => {
    const only = schema.get('const')
    const choices = only === undefined ? asArray(schema.get('enum')) : [only]
    if (choices.length > 0)
      return choices.map((choice) => (typeof choice === 'string' ? `"${choice}"` : kindOfJson(choice)))
    return [schema.get('type')].flat().filter((name) => typeof name === 'string')
  })
}

export type RawLookup = (name: string) => Json | Cell

export const typed = (value: Json | Cell, types?: string[]): Json => (value instanceof Cell ? value.as(types) : value)

/** A step's arguments, with the types that the schema allows wherever a variable is a whole value. */
export class TypedArguments {
  private readonly typesByVariable = new Map<string, string[]>()
  private readonly typesByAddress = new Map<string, string[]>()

  /** The schema of a prompt is `text`, since its arguments all are. */
  constructor(
    private readonly args: Json,
    schema: Json,
  ) {
    eachLeaf(args, (leaf, address) => {
      const name = wholeVariable(leaf)
      if (name === undefined) return
      const types = schema === 'text' && address.length > 0 ? ['string'] : typesAt(schema, address)
      this.typesByAddress.set(address.join('\0'), types)
      if (!this.typesByVariable.get(name)?.length) this.typesByVariable.set(name, types)
    })
  }

  /** Outside the arguments, a cell has the type of the first argument that it is. */
  lookUp(given: RawLookup): Lookup {
    return (name) => typed(given(name), this.typesByVariable.get(name))
  }

  filled(given: RawLookup, onDoubt?: (doubt: string) => void): Json {
    const textOf: Lookup = (name) => typed(given(name), ['string'])
    const fill = (value: Json, address: Address): Json | undefined => {
      if (Array.isArray(value)) return value.map((item, at) => fill(item, [...address, at]) ?? null)
      if (isJsonObject(value)) return filledObject(value, textOf, (item, key) => fill(item, [...address, key]))
      const name = wholeVariable(value)
      if (name === undefined) return filled(value, textOf)
      const cell = given(name)
      if (!(cell instanceof Cell)) return cell
      const types = this.typesByAddress.get(address.join('\0')) ?? []
      const result = cell.as(types)
      // An empty cell leaves out an argument that can be neither text nor null.
      const isLeftOut = result === '' && types.length > 0 && !types.includes('string')
      if (isLeftOut && typeof address.at(-1) !== 'number') return undefined
      const doubt = isLeftOut
        ? 'is empty, and is sent as null, since it holds a place in a list'
        : cell.doubtOf(result, types)
      if (doubt) onDoubt?.(`${labelOf(name)} ${doubt}`)
      return isLeftOut ? null : result
    }
    return fill(this.args, []) ?? null
  }
}
