/** The parts of a session that are the protocol's or the file's own, and no one's data. */
import { asString, isJsonObject, type Json } from '@shared/json/value'
import type { Scalar } from './json-walk'

/**
 * A short secret, such as "text", is left where the protocol or the file's format needs that word. `isMessage` is
 * undefined for a text that is not a line of a session.
 */
export function isStructural({ kind, key, depth, layer }: Scalar, isMessage: boolean | undefined): boolean {
  if (kind === 'key') return true
  if (layer > 0 || isMessage === undefined) return false
  if (!isMessage)
    return kind === 'number' || /^(?:event|from|reason|method|id|transport|kind|startedAt|rule|path|tool)$/.test(key)
  return (
    /^(?:jsonrpc|method|type|role|mimeType|protocolVersion|progressToken|requestId)$/.test(key) ||
    (depth === 1 && key === 'id') ||
    (depth === 2 && (key === 'name' || key === 'code'))
  )
}

const SCHEMA_WORDS = /^(?:type|title|description|format|pattern|(?:min|max)\w*)$/

/** A schema with a default, examples or a list of values may hold the secret itself. */
export const isSchema = (value: Json): boolean =>
  isJsonObject(value) &&
  /^(?:string|number|integer|boolean)$/.test(asString(value.get('type')) ?? '') &&
  [...value.keys()].every((key) => SCHEMA_WORDS.test(key))
