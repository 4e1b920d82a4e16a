/** The `${name}` of a scenario. */
import { unicodeEscape } from '@shared/format'
import { isJsonObject, type Json, printJson } from '@shared/json/value'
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

/** A variable that is a whole value keeps its type. */
export function filled(value: Json, lookUp: Lookup): Json {
  if (Array.isArray(value)) return value.map((item) => filled(item, lookUp))
  if (isJsonObject(value)) {
    const object = new Map<string, Json>()
    for (const [key, item] of value) object.set(splice(key, lookUp), filled(item, lookUp))
    return object
  }
  if (typeof value !== 'string') return value
  const name = wholeVariable(value)
  return name === undefined ? splice(value, lookUp) : lookUp(name)
}

export const inPattern = (text: string): string =>
  text.replace(/[$()*+./?[\\\]^{|}]|-/g, (mark) => (mark === '-' ? '\\x2d' : `\\${mark}`))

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
