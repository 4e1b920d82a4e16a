/** How much work a schema can ask for. Most can ask for so little that they need no time limit, which starts a thread. */
import { format as checkedFormats } from '@cfworker/json-schema'
import { follow } from '@shared/json/pointer'
import type { JsonText } from '@shared/json/text'
import { asArray, asObject, isJsonObject, type Json, tryParseJson } from '@shared/json/value'
import { isQuickPattern } from '../util/time-limit'

const MOST_PARTS = 10_000
/** The parts of a schema times the characters of a value. */
const MOST_WORK = 100_000
const QUICK_FORMATS = new Set(['date', 'time', 'date-time', 'duration', 'uuid', 'ipv4', 'email', 'hostname'])

export interface Work {
  /** With each reference counted as all that it leads to. */
  parts: number
  patterns: string[]
}

/** Undefined when no bound is known, as for a schema that refers to itself. */
export function workOf(schema: JsonText): Work | undefined {
  const root = tryParseJson(schema)
  if (root === undefined) return undefined
  const [parts, patterns]: [Json[], string[]] = [[root], []]
  let [hasReference, hasInnerId] = [false, false]
  for (const part of parts) {
    for (const inner of isJsonObject(part) ? part.values() : asArray(part)) parts.push(inner)
    if (parts.length > MOST_PARTS) return undefined
    for (const [key, value] of isJsonObject(part) ? part : []) {
      if (key === 'patternProperties') patterns.push(...asObject(value).keys())
      // An object is the schema of a property that has such a name. The validator reads a list as a text.
      if (isJsonObject(value)) continue
      const text = typeof value === 'string' ? value : undefined
      if (key === '$id' || key === 'id') hasInnerId ||= part !== root
      else if (!['pattern', 'format', '$ref', '$recursiveRef', '$dynamicRef'].includes(key)) continue
      else if (text === undefined) return undefined
      else if (key === 'pattern') patterns.push(text)
      else if (key === 'format') {
        if (text in checkedFormats && !QUICK_FORMATS.has(text)) return undefined
      } else {
        const target = key === '$ref' && text.startsWith('#/') ? follow(text, root) : undefined
        if (target === undefined) return undefined
        hasReference = true
        parts.push(target)
      }
    }
  }
  return hasReference && hasInnerId ? undefined : { parts: parts.length, patterns }
}

/** The patterns share one allowance, as they would a time limit. */
export const isSurelyQuick = (work: Work | undefined, valueLength: number): boolean =>
  work !== undefined &&
  work.parts * valueLength < MOST_WORK &&
  work.patterns.every((pattern) => isQuickPattern(pattern, valueLength, work.patterns.length))
