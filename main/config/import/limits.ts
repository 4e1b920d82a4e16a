/** What a host lets a server do: which of its tools may be used, and how long it may take. */
import { UserError } from '@shared/errors'
import { asObject, isJsonObject, type Json, type JsonObject } from '@shared/json/value'
import { DEFAULT_TIMEOUT_SECONDS, MAX_TIMEOUT_SECONDS, type Server } from '@shared/server'
import { field, isEmpty, peekField, scalar, type Warn } from './fields'
import type { Host } from './host'

type Filters = Pick<Server, 'includeTools' | 'excludeTools'>
type Timeouts = Pick<Server, 'timeoutSeconds' | 'startupSeconds'>

const INCLUDE_KEYS = ['includeTools', 'enabledTools', 'allowedTools']
const EXCLUDE_KEYS = ['excludeTools', 'disabledTools', 'blockedTools']

/** A filter that cannot be read skips its server, since passing it over would switch tools on. */
function namesIn(list: Json, key: string): string[] {
  if (isJsonObject(list)) throw new UserError(`"${key}" should be a list of tool names, not an object.`)
  const names = Array.isArray(list)
    ? list.map((name) => scalar(name ?? '', `Each item of "${key}"`))
    : scalar(list, `"${key}"`).split(',')
  return names.map((name) => name.trim()).filter(Boolean)
}

function listsIn(entry: JsonObject, keys: string[]): string[][] {
  return keys.flatMap((key) => {
    const list = field(entry, key)
    return list === undefined || (isJsonObject(list) && list.size === 0) ? [] : [namesIn(list, key)]
  })
}

/** `switchedOff` are the tools that the file switches off outside this entry. */
export function filtersOf(entry: JsonObject, switchedOff: string[]): Filters {
  const tools = peekField(entry, 'tools')
  // Copilot lists names under "tools". In other files that key describes the tools, or holds their approvals.
  const isList = tools === '*' || (Array.isArray(tools) && tools.every((name) => typeof name === 'string'))
  const allowed = [
    ...listsIn(entry, isList ? [...INCLUDE_KEYS, 'tools'] : INCLUDE_KEYS),
    // To Goose an empty list means all tools, and to the others none.
    ...listsIn(entry, ['availableTools']).filter((names) => names.length > 0),
  ]
    .filter((names) => !names.includes('*'))
    // Gemini CLI takes `name(arguments)` for the tool `name`.
    .map((names) => names.map((name) => name.replace(/\(.*/s, '')))
  const excluded = [...new Set([...listsIn(entry, EXCLUDE_KEYS).flat(), ...switchedOff])]
  return {
    includeTools: allowed[0]?.filter((name) => allowed.every((names) => names.includes(name))),
    excludeTools: excluded.length > 0 ? excluded : undefined,
  }
}

/** Gemini CLI and opencode also switch tools off for the whole file, with or without the server's name in front. */
export function toolsSwitchedOff(root: Json | undefined, server: string): string[] {
  const tools = field(root, 'tools')
  const listed = [field(root, 'excludeTools'), field(tools, 'exclude')].flat()
  const names: string[] = []
  for (const name of listed) {
    if (typeof name !== 'string' || name.includes('(')) continue
    const prefix = [`${server}__`, `mcp_${server}_`].find((start) => name.startsWith(start))
    if (prefix || !name.includes('__')) names.push(name.slice(prefix?.length))
  }
  for (const [name, isOn] of asObject(tools)) {
    if (isOn === false && name === `${server}*`) names.push('*')
    else if (isOn === false && name.startsWith(`${server}_`)) names.push(name.slice(server.length + 1))
  }
  return names
}

const UNITS = { ms: 0.001, s: 1, m: 60 }
/** Hosts that count in seconds allow no more, and hosts that count in milliseconds have no use for less. */
const PLAUSIBLE = { mostSeconds: 3600, leastMs: 1000 }

function unitOf(amount: number, key: string, host: Host, warn: Warn): keyof typeof UNITS {
  if (/Sec(?:onds)?$/.test(key)) return 's'
  if (key !== 'timeout' || host === 'gemini' || amount > PLAUSIBLE.mostSeconds) return 'ms'
  if (amount < PLAUSIBLE.leastMs || host === 'cline' || host === 'roo' || host === 'goose') return 's'
  if (host !== 'claude-code')
    warn(`"timeout" is ${amount}, and was taken for milliseconds. If its host counts seconds, edit the server.`)
  return 'ms'
}

function secondsIn(entry: JsonObject, keys: string[], host: Host, warn: Warn): number | undefined {
  const key = keys.find((name) => peekField(entry, name) !== undefined)
  const value = key && field(entry, key)
  if (!key || value === undefined || isEmpty(value)) return undefined
  const text = Array.isArray(value) || isJsonObject(value) ? '' : scalar(value, key)
  const [, digits = '0', unit] = /^\s*(\d+(?:\.\d+)?(?:e\d+)?)\s*(ms|s|m)?\s*$/.exec(text) ?? []
  const amount = Number(digits)
  if (amount === 0) {
    warn(`"${key}" is not a length of time above zero, and was passed over.`)
    return undefined
  }
  const seconds = amount * UNITS[(unit as keyof typeof UNITS | undefined) ?? unitOf(amount, key, host, warn)]
  return Math.min(Math.max(Math.round(seconds * 1000) / 1000, UNITS.ms), MAX_TIMEOUT_SECONDS)
}

export function timeoutsOf(entry: JsonObject, host: Host, warn: Warn): Timeouts {
  const timeoutSeconds = secondsIn(entry, ['toolTimeoutSec', 'timeoutSeconds', 'timeoutMs', 'timeout'], host, warn)
  const startup = secondsIn(entry, ['startupTimeoutSec', 'startupTimeoutMs', 'connectionTimeout'], host, warn)
  // A short limit for calls is not meant for a server that npx is still fetching.
  const isShort = timeoutSeconds !== undefined && timeoutSeconds < DEFAULT_TIMEOUT_SECONDS
  return { timeoutSeconds, startupSeconds: startup ?? (isShort ? DEFAULT_TIMEOUT_SECONDS : undefined) }
}
