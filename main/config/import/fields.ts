import { UserError } from '@shared/errors'
import { asObject, isJsonNumber, isJsonObject, type Json, type JsonObject, kindOfJson } from '@shared/json/value'

export type Warn = (message: string) => void

/** Hosts and people spell one word in many ways: `mcpServers`, `mcp_servers`, `MCPServers`. */
export const plainWord = (word: string): string => word.toLowerCase().replace(/[\s_-]/g, '')

/** The keys of each object that have been read, so that the others can be named. */
const readKeys = new WeakMap<JsonObject, Set<string>>()

/** The first of these keys that an object has, however it is spelled. Null and empty text count as absent. */
function keyAmong(object: JsonObject, names: string[]): string | undefined {
  for (const name of names) {
    const wanted = plainWord(name)
    for (const [key, value] of object) if (value !== null && value !== '' && plainWord(key) === wanted) return key
  }
  return undefined
}

export function field(given: Json | undefined, ...names: string[]): Json | undefined {
  const object = asObject(given)
  const key = keyAmong(object, names)
  if (key === undefined) return undefined
  readKeys.set(object, (readKeys.get(object) ?? new Set<string>()).add(key))
  return object.get(key)
}

/** Looks at a value without counting it as used. */
export function peekField(object: JsonObject, name: string): Json | undefined {
  const key = keyAmong(object, [name])
  return key === undefined ? undefined : object.get(key)
}

/** A block of settings. Anything else under its name is left unused. */
export const objectField = (object: JsonObject, name: string): Json | undefined =>
  isJsonObject(peekField(object, name)) ? field(object, name) : undefined

export const isEmpty = (value: Json | undefined): boolean =>
  value === null ||
  value === '' ||
  (Array.isArray(value) ? value.length === 0 : isJsonObject(value) && value.size === 0)

/** The keys that hold something and that nothing has read, also inside the named blocks. */
export function unusedKeys(object: JsonObject, blocks: string[]): string[] {
  return [...object].flatMap(([key, value]) => {
    if (isEmpty(value)) return []
    if (!readKeys.get(object)?.has(key)) return key
    const isBlock = isJsonObject(value) && blocks.some((name) => plainWord(name) === plainWord(key))
    return isBlock ? unusedKeys(value, blocks).map((inner) => `${key}.${inner}`) : []
  })
}

/** A scalar as the text that a process or a header would get. */
export function scalar(value: Json, what: string): string {
  if (isJsonNumber(value)) return value.number
  if (typeof value === 'object') throw new UserError(`${what} should be text, not ${kindInWords(value)}.`)
  return String(value)
}

export function textField(object: Json | undefined, ...names: string[]): string | undefined {
  const value = field(object, ...names)
  return value === undefined || isEmpty(value) ? undefined : scalar(value, `"${names[0]}"`)
}

/** A value that is neither yes nor no is left unused, so that the user is told of it. */
export function flagField(object: Json | undefined, name: string): boolean | undefined {
  const word = String(peekField(asObject(object), name)).toLowerCase()
  if (!/^(?:true|yes|on|false|no|off)$/.test(word)) return undefined
  field(object, name)
  return /^(?:true|yes|on)$/.test(word)
}

/** Names and values. A null value unsets a name, so it is left out. */
export function textRecord(value: Json | undefined, what: string): Record<string, string> {
  if (value === undefined || isEmpty(value)) return {}
  if (!isJsonObject(value)) throw new UserError(`"${what}" should hold names and values, not ${kindInWords(value)}.`)
  const set = [...value].filter(([, item]) => item !== null)
  return Object.fromEntries(set.map(([name, item]) => [name, scalar(item, `"${name}" in "${what}"`)]))
}

export function kindInWords(value: Json): string {
  const words = { null: 'null', boolean: 'true or false', string: 'text', number: 'a number' }
  return { ...words, array: 'a list', object: 'an object' }[kindOfJson(value)]
}
