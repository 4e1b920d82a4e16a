/** The `${name}` of a scenario. */
import { UserError } from '@shared/errors'
import { unicodeEscape } from '@shared/format'
import { SCHEMA_KEYWORDS } from '@shared/json/schema'
import { isJsonObject, type Json, type JsonObject, printJson } from '@shared/json/value'
import { escapeRegExp } from '@shared/regexp'
import type { Container, Key } from '../../util/yaml'

const VARIABLE = /\$\$\{|\$\{([^{}]*)\}/g
export const QUOTED = /'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"/g
const QUOTED_OR_AFTER_DOT = new RegExp(String.raw`${QUOTED.source}|(?<!\.)\.(\$\{[^{}]*\})(?=[.[]|$)`, 'g')
const WHOLE_VARIABLE = /^\$\{(?!\$\})[^{}]*\}$/

export type Lookup = (name: string) => Json

/** The variable that is the whole of a text. */
export const wholeVariable = (value: Json | undefined): string | undefined =>
  typeof value === 'string' && WHOLE_VARIABLE.test(value) ? value.slice(2, -1) : undefined

export const isOutsideVariable = (name: string): boolean => /^(?:env|secret):./.test(name)

/** How a variable is shown in the place of its value: without its default. */
export const labelOf = (name: string): string => `\${${name.replace(/:-.*/s, '')}}`

/** The variables in a text. One that is never closed has no name. */
function namesIn(text: string): Array<string | undefined> {
  if (text.replace(VARIABLE, '').includes('${')) return [undefined]
  return Array.from(text.matchAll(VARIABLE), ([, name]) => name).filter((name) => name !== undefined && name !== '$')
}

/** Visits each variable in a member or item, and in all that it holds, keys included. */
export function eachVariable(
  parent: Container,
  key: Key,
  visit: (name: string | undefined, parent: Container, key: Key) => void,
): void {
  const value = Array.isArray(parent) ? parent[Number(key)] : parent.get(String(key))
  for (const text of [key, value])
    if (typeof text === 'string') for (const name of namesIn(text)) visit(name, parent, key)
  if (Array.isArray(value) || isJsonObject(value)) for (const inner of value.keys()) eachVariable(value, inner, visit)
}

export const asText = (value: Json): string => (typeof value === 'string' ? value : printJson(value))

/** Puts variables into a text. What is put in is not looked at again. */
export const splice = (text: string, lookUp: Lookup, escape = (given: string): string => given): string =>
  text.replace(VARIABLE, (_whole, name?: string) => {
    if (name === undefined) return '${'
    // A dollar sign before a variable is written `${$}`, since `$${` means a plain `${`.
    return escape(name === '$' ? name : asText(lookUp(name)))
  })

/** Fills in the names and the values of an object. A member whose value becomes undefined is left out. */
export function filledObject(
  written: JsonObject,
  lookUp: Lookup,
  valueOf: (item: Json, key: string) => Json | undefined,
  escapeName?: (text: string) => string,
): JsonObject {
  const object: JsonObject = new Map()
  for (const [key, item] of written) {
    const name = splice(key, lookUp, escapeName)
    const value = valueOf(item, key)
    if (value === undefined) continue
    if (object.has(name)) throw new UserError(`Two names became the same one: ${key}.`)
    object.set(name, value)
  }
  return object
}

/** A variable that is a whole value keeps its type. */
export function filled(value: Json, lookUp: Lookup): Json {
  if (Array.isArray(value)) return value.map((item) => filled(item, lookUp))
  if (isJsonObject(value)) return filledObject(value, lookUp, (item) => filled(item, lookUp))
  if (typeof value !== 'string') return value
  const name = wholeVariable(value)
  return name === undefined ? splice(value, lookUp) : lookUp(name)
}

/** In a schema's patterns too, a variable matches only itself. */
export function filledSchema(schema: Json, lookUp: Lookup, keyword = ''): Json {
  if (keyword === 'pattern' && typeof schema === 'string') return splice(schema, lookUp, escapeRegExp)
  if (keyword === 'const' || keyword === 'enum') return filled(schema, lookUp)
  if (Array.isArray(schema)) return schema.map((item) => filledSchema(item, lookUp))
  if (!isJsonObject(schema)) return filled(schema, lookUp)
  const holdsNames = SCHEMA_KEYWORDS.get(keyword) === 'map'
  const valueOf = (item: Json, key: string): Json => filledSchema(item, lookUp, holdsNames ? '' : key)
  return filledObject(schema, lookUp, valueOf, keyword === 'patternProperties' ? escapeRegExp : undefined)
}

/** Escapes a text for either kind of quotes in a JSONPath. */
export const inPath = (text: string): string => text.replace(/['"\\\p{Cc}]/gu, unicodeEscape)

/** Puts variables into a JSONPath. After a dot, a variable is a name, whatever characters it has. */
export function pathWith(path: string, lookUp: Lookup): string {
  if (!path.includes('${')) return path
  const bracketed = path.replace(QUOTED_OR_AFTER_DOT, (whole, name?: string) => (name ? `['${name}']` : whole))
  return splice(bracketed, lookUp, inPath)
}
