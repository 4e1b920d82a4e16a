/** The `${name}` of a scenario. */
import { escapeRegExp } from '@shared/regexp'
import { UserError } from '@shared/errors'
import { unicodeEscape } from '@shared/format'
import { isJsonObject, type Json, type JsonObject, printJson } from '@shared/json/value'
import { SCHEMAS } from '../../schema/schema-problem'
import type { Container, Key } from './source'

const VARIABLE = /\$\$\{|\$\{([^{}]*)\}/g
const WHOLE_VARIABLE = /^\$\{[^{}]*\}$/

export type Lookup = (name: string) => Json

/** The variable that is the whole of a text. */
export const wholeVariable = (value: Json | undefined): string | undefined =>
  typeof value === 'string' && WHOLE_VARIABLE.test(value) ? value.slice(2, -1) : undefined

export const isOutsideVariable = (name: string): boolean => /^(?:env|secret):./.test(name)

export const namesIn = (text: string): string[] => Array.from(text.matchAll(VARIABLE)).flatMap(([, name]) => name ?? [])

/** Visits each variable in a member or item, and in all that it holds, keys included. One that is never closed has no name. */
export function eachVariable(
  parent: Container,
  key: Key,
  visit: (name: string | undefined, parent: Container, key: Key) => void,
): void {
  const value = Array.isArray(parent) ? parent[Number(key)] : parent.get(String(key))
  for (const text of [key, value])
    if (typeof text === 'string')
      for (const name of hasUnclosedVariable(text) ? [undefined] : namesIn(text)) visit(name, parent, key)
  if (Array.isArray(value) || isJsonObject(value)) for (const inner of value.keys()) eachVariable(value, inner, visit)
}

export const asText = (value: Json): string => (typeof value === 'string' ? value : printJson(value))

/** What is put in is not looked at again. */
export const splice = (text: string, lookUp: Lookup, escape = (given: string): string => given): string =>
  text.includes('${')
    ? text.replace(VARIABLE, (_whole, name?: string) => (name === undefined ? '${' : escape(asText(lookUp(name)))))
    : text

/** Sets a member whose name, `written` with variables, has become `name`. */
export function setFilled(object: JsonObject, written: string, name: string, value: Json): void {
  if (object.has(name)) throw new UserError(`Two names became the same one: ${written}.`)
  object.set(name, value)
}

function filledObject(
  written: JsonObject,
  nameOf: (key: string) => string,
  valueOf: (item: Json, key: string) => Json,
): JsonObject {
  const object: JsonObject = new Map()
  for (const [key, item] of written) setFilled(object, key, nameOf(key), valueOf(item, key))
  return object
}

/** A variable that is a whole value keeps its type. */
export function filled(value: Json, lookUp: Lookup): Json {
  if (Array.isArray(value)) return value.map((item) => filled(item, lookUp))
  if (isJsonObject(value))
    return filledObject(
      value,
      (key) => splice(key, lookUp),
      (item) => filled(item, lookUp),
    )
  if (typeof value !== 'string') return value
  const name = wholeVariable(value)
  return name === undefined ? splice(value, lookUp) : lookUp(name)
}

/** In a schema's patterns too, a variable matches only itself. */
export function filledSchema(schema: Json, lookUp: Lookup, keyword?: string): Json {
  if (Array.isArray(schema)) return schema.map((item) => filledSchema(item, lookUp))
  if (keyword === 'pattern' && typeof schema === 'string') return splice(schema, lookUp, escapeRegExp)
  if (!isJsonObject(schema)) return filled(schema, lookUp)
  const holdsNames = SCHEMAS.get(keyword ?? '') === 'map'
  return filledObject(
    schema,
    (key) => splice(key, lookUp, keyword === 'patternProperties' ? escapeRegExp : undefined),
    (item, key) =>
      !holdsNames && (key === 'const' || key === 'enum')
        ? filled(item, lookUp)
        : filledSchema(item, lookUp, holdsNames ? undefined : key),
  )
}

/** Inside either kind of quotes of a JSONPath. */
export const inPath = (text: string): string => text.replace(/['"\\\p{Cc}]/gu, unicodeEscape)

/** After a dot, a variable is a name, whatever characters it has. */
export const pathWith = (path: string, lookUp: Lookup): string =>
  path.includes('${')
    ? splice(
        path.replace(
          /'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|(?<!\.)\.(\$\{[^{}]*\})(?=[.[]|$)/g,
          (whole, name?: string) => (name ? `['${name}']` : whole),
        ),
        lookUp,
        inPath,
      )
    : path

/** A `${` that nothing closes. */
export const hasUnclosedVariable = (text: string): boolean => text.replace(VARIABLE, '').includes('${')
