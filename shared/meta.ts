/** The `_meta` of MCP messages. */
import { isObjectText, type JsonText, mayHaveKey, member, members, withMembers } from './json/text'

export const META = 'io.modelcontextprotocol/'

export const LOG_LEVELS = ['debug', 'info', 'notice', 'warning', 'error', 'critical', 'alert', 'emergency'] as const

/** What a server calls itself, in its answer to `initialize` or to `server/discover`. */
export const serverInfoIn = (greeting: JsonText | undefined): JsonText | undefined =>
  member(greeting, 'serverInfo') ?? member(greeting, '_meta', `${META}serverInfo`)

export const metaAt = (object: JsonText | undefined, key: string): JsonText | undefined =>
  object && mayHaveKey(object, '_meta') ? member(object, '_meta', key) : undefined

/** Sets keys of `_meta`, keeping the others. */
export function withMeta(object: JsonText | undefined, meta: Record<string, JsonText | undefined>): JsonText {
  if (object !== undefined && !isObjectText(object)) return object
  return withMembers(object ?? '{}', { _meta: withMembers(member(object, '_meta') ?? '{}', meta) })
}

const withoutMembers = (object: JsonText, keys: string[]): JsonText =>
  withMembers(object, Object.fromEntries(keys.map((key) => [key, undefined])))

/** Takes these keys out of `_meta`, and `_meta` itself if they were all that it held. */
export function withoutMeta(object: JsonText, keys: string[]): JsonText {
  const given = object.includes('"_meta"') ? member(object, '_meta') : undefined
  if (!members(given).some(([key]) => keys.includes(key))) return object
  const rest = withoutMembers(given ?? '{}', keys)
  return withMembers(object, { _meta: rest === '{}' ? undefined : rest })
}

const isSpecificationKey = (key: string): boolean =>
  key.startsWith(META) || ['progressToken', 'traceparent', 'tracestate', 'baggage'].includes(key)

/** Takes out these members, and the keys of `_meta` that the specification defines. */
export function withoutBookkeeping(object: JsonText, keys: string[]): JsonText {
  if (!isObjectText(object) || !['_meta', ...keys].some((key) => object.includes(`"${key}"`))) return object
  const given = member(object, '_meta')
  const metaKeys = members(given).map(([key]) => key)
  const rest = isObjectText(given) ? withoutMembers(given, metaKeys.filter(isSpecificationKey)) : given
  return withMembers(withoutMembers(object, keys), { _meta: rest === '{}' ? undefined : rest })
}
