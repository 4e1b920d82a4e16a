import { canonical } from '@shared/diff/diff'
import type { JsonText } from '@shared/json/text'
import { tryParseJson } from '@shared/json/value'

/** One text for all calls that mean the same. No arguments are the same as empty ones. */
export function callKey(method: string, params: JsonText = '{}'): string {
  const value = tryParseJson(params)
  if (value instanceof Map && canonical(value.get('arguments') ?? null) === '{}') value.delete('arguments')
  return `${method} ${value === undefined ? params : canonical(value)}`
}
