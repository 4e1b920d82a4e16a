import { UserError } from '@shared/errors'
import { asObject, isJsonNumber, isJsonObject, type Json, kindOfJson } from '@shared/json/value'

/** Hosts and people spell one word in many ways: `mcpServers`, `mcp_servers`, `MCPServers`. */
export const plainWord = (word: string): string => word.toLowerCase().replace(/[\s_-]/g, '')

/** The first of these keys that an object has, however it is spelled. A null counts as absent. */
export function field(object: Json | undefined, ...names: string[]): Json | undefined {
  for (const name of names) {
    const wanted = plainWord(name)
    for (const [key, value] of asObject(object)) if (value !== null && plainWord(key) === wanted) return value
  }
  return undefined
}

/** A scalar as the text that a process or a header would get. */
export function scalar(value: Json, what: string): string {
  if (isJsonNumber(value)) return value.number
  if (typeof value === 'object') throw new UserError(`${what} should be text, not ${article(value)}.`)
  return String(value)
}

export function textField(object: Json | undefined, ...names: string[]): string | undefined {
  const value = field(object, ...names)
  return value === undefined ? undefined : scalar(value, `"${names[0]}"`)
}

export function flagField(object: Json | undefined, ...names: string[]): boolean | undefined {
  const word = String(field(object, ...names)).toLowerCase()
  return /^(?:true|yes|on)$/.test(word) || (/^(?:false|no|off)$/.test(word) ? false : undefined)
}

/** Names and values. A null value unsets a name, so it is left out. */
export function textRecord(value: Json | undefined, what: string): Record<string, string> {
  if (value === undefined || (Array.isArray(value) && value.length === 0)) return {}
  if (!isJsonObject(value)) throw new UserError(`"${what}" should hold names and values, not ${article(value)}.`)
  const set = [...value].filter(([, item]) => item !== null)
  return Object.fromEntries(set.map(([name, item]) => [name, scalar(item, `"${name}" in "${what}"`)]))
}

export function article(value: Json): string {
  const words = { null: 'null', boolean: 'true or false', string: 'text', number: 'a number' }
  return { ...words, array: 'a list', object: 'an object' }[kindOfJson(value)]
}
