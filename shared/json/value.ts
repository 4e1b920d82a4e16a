import { printParseErrorCode, visit } from 'jsonc-parser'
import { UserError } from '../errors'
import { MAX_JSON_DEPTH } from '../limits'
import { type JsonText, quote } from './text'

/** A number as it was written: a JavaScript number would round `9007199254740993` and forget the zero of `1.10`. */
export interface JsonNumber {
  readonly number: string
}

/** A Map, because a plain object moves keys such as "10" to the front. */
export type JsonObject = Map<string, Json>

export type Json = null | boolean | string | JsonNumber | Json[] | JsonObject

export const isJsonObject = (value: Json | undefined): value is JsonObject => value instanceof Map

export const isJsonNumber = (value: Json | undefined): value is JsonNumber =>
  typeof value === 'object' && value !== null && 'number' in value

export class JsonSyntaxError extends UserError {
  constructor(
    readonly reason: string,
    readonly line: number,
    readonly column: number,
    /** The parser's name for the fault. Absent when the text is only nested too deeply. */
    readonly kind?: string,
  ) {
    super(`line ${line}, column ${column}: ${reason}`)
  }
}

export interface ParseOptions {
  /** Allows comments and trailing commas, as in files that people write. */
  lenient?: boolean
  /** Told of a key that its object already has. The later value is kept. */
  onRepeatedKey?(key: string, line: number): void
}

/** Reads JSON into exact values, or throws a JsonSyntaxError. */
export function parseJson(text: string, { lenient = false, onRepeatedKey }: ParseOptions = {}): Json {
  const top: Json[] = []
  const open: Array<Json[] | JsonObject> = [top]
  let key = ''
  const add = (value: Json): void => {
    const parent = open.at(-1)
    if (Array.isArray(parent)) parent.push(value)
    else parent?.set(key, value)
  }
  const begin = (container: Json[] | JsonObject, line: number, column: number): void => {
    if (open.length > MAX_JSON_DEPTH) {
      throw new JsonSyntaxError(`nested deeper than the limit of ${MAX_JSON_DEPTH} levels`, line + 1, column + 1)
    }
    add(container)
    open.push(container)
  }
  visit(
    text,
    {
      onObjectBegin: (_offset, _length, line, column) => begin(new Map(), line, column),
      onArrayBegin: (_offset, _length, line, column) => begin([], line, column),
      onObjectProperty: (name, _offset, _length, line) => {
        key = name
        const parent = open.at(-1)
        if (onRepeatedKey && isJsonObject(parent) && parent.has(name)) onRepeatedKey(name, line + 1)
      },
      onObjectEnd: () => open.pop(),
      onArrayEnd: () => open.pop(),
      onLiteralValue: (value: null | boolean | string | number, offset, length) =>
        add(typeof value === 'number' ? { number: text.slice(offset, offset + length) } : value),
      onError: (code, _offset, _length, line, column) => {
        const words = printParseErrorCode(code).replace(/(?<=[a-z])(?=[A-Z])/g, ' ')
        throw new JsonSyntaxError(words.toLowerCase(), line + 1, column + 1, printParseErrorCode(code))
      },
    },
    { disallowComments: !lenient, allowTrailingComma: lenient },
  )
  return top[0] ?? null
}

/** Writes exact values on one line. */
export function printJson(value: Json): JsonText {
  if (Array.isArray(value)) return `[${value.map(printJson).join(',')}]`
  if (!isJsonObject(value)) return isJsonNumber(value) ? value.number : JSON.stringify(value)
  return `{${Array.from(value, ([key, item]) => `${quote(key)}:${printJson(item)}`).join(',')}}`
}

export function tryParseJson(text: string): Json | undefined {
  try {
    return parseJson(text)
  } catch {
    return undefined
  }
}

export const asObject = (value: Json | undefined): JsonObject => (isJsonObject(value) ? value : new Map())
export const asArray = (value: Json | undefined): Json[] => (Array.isArray(value) ? value : [])
export const asString = (value: Json | undefined): string | undefined => (typeof value === 'string' ? value : undefined)

export function kindOfJson(value: Json): 'null' | 'boolean' | 'string' | 'number' | 'array' | 'object' {
  if (value === null) return 'null'
  if (typeof value !== 'object') return typeof value === 'string' ? 'string' : 'boolean'
  if (Array.isArray(value)) return 'array'
  return isJsonObject(value) ? 'object' : 'number'
}
