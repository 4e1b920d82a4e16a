/** Resolves one level of a JSON Schema: local references, `allOf`, and the conditions that a value meets. */
import { isMultipleOf } from '../json/decimal'
import { resolveRef } from '../json/schema'
import {
  asArray,
  asObject,
  asString,
  isJsonNumber,
  isJsonObject,
  type Json,
  type JsonObject,
  kindOfJson,
  printJson,
} from '../json/value'

/** How many subschemas one level may draw on. A cyclic or explosive schema runs out of them. */
const MOST_PARTS = 300

export interface Flat {
  keywords: JsonObject
  /** The subschemas that apply only under a condition, met or not. */
  branches: Json[]
  problem?: string
}

const allOf = (...parts: Json[]): JsonObject => new Map([['allOf', parts]])

/** Each is one schema for all items, or a tuple's list of them, which draft-07 also writes under `items`. */
function mergeItems(first: Json, second: Json): Json {
  if (!Array.isArray(first) && !Array.isArray(second)) return allOf(first, second)
  const at = (items: Json, index: number): Json => (Array.isArray(items) ? (items[index] ?? true) : items)
  const length = Math.max(asArray(first).length, asArray(second).length)
  return Array.from({ length }, (_, index) => allOf(at(first, index), at(second, index)))
}

/** The first part to give a keyword wins, except where both can be honoured. */
function merge(into: JsonObject, keyword: string, value: Json): void {
  const had = into.get(keyword)
  if (had === undefined) into.set(keyword, value)
  else if (keyword === 'required') into.set(keyword, [...asArray(had), ...asArray(value)])
  else if (keyword === 'items' || keyword === 'prefixItems') into.set(keyword, mergeItems(had, value))
  else if (keyword === 'properties') {
    const properties = new Map(asObject(had))
    for (const [name, schema] of asObject(value)) {
      const known = properties.get(name)
      properties.set(name, known === undefined ? schema : allOf(known, schema))
    }
    into.set(keyword, properties)
  } else if (keyword === 'type' || keyword === 'enum') {
    const allowed = new Set([value].flat().map(printJson))
    const both = [had].flat().filter((item) => allowed.has(printJson(item)))
    if (both.length > 0) into.set(keyword, both)
    // An integer is a number, so the narrower type stands.
    else if (had === 'number') into.set(keyword, value)
  }
}

/** `value` is what has been entered so far: it decides `if` and the dependent keywords. */
export function flatten(schema: Json | undefined, root: Json, value?: Json): Flat {
  const keywords: JsonObject = new Map()
  const branches: Json[] = []
  const seen = new Set<Json | undefined>()
  const parts = [schema]
  for (const part of parts) {
    if (!isJsonObject(part) || seen.has(part)) continue
    seen.add(part)
    if (seen.size > MOST_PARTS) return { keywords, branches, problem: 'Its schema has too many parts to draw.' }
    for (const [keyword, inner] of part) {
      if (keyword === '$ref' || keyword === '$dynamicRef') {
        const target = resolveRef(asString(inner) ?? '', root)
        if (target === undefined)
          return { keywords, branches, problem: `Its schema refers to ${printJson(inner)}, which is not in it.` }
        parts.push(target)
      } else if (keyword === 'allOf') parts.push(...asArray(inner).slice(0, MOST_PARTS + 1))
      else if (keyword === 'if') {
        branches.push(part.get('then') ?? true, part.get('else') ?? true)
        parts.push(part.get(fits(value ?? new Map(), inner, root) ? 'then' : 'else'))
      } else if (/^dependen(?:cies|tSchemas|tRequired)$/.test(keyword)) {
        for (const [name, then] of asObject(inner)) {
          branches.push(then)
          if (asObject(value).has(name)) parts.push(Array.isArray(then) ? new Map([['required', then]]) : then)
        }
      } else merge(keywords, keyword, inner)
    }
  }
  return { keywords, branches }
}

function hasType(value: Json, type: Json): boolean {
  return type === kindOfJson(value) || (type === 'integer' && isJsonNumber(value) && isMultipleOf(value.number, '1'))
}

/**
 * A quick judgement, to choose a branch or a variant. It knows the keywords that such choices turn on, and runs no
 * `pattern`; the real validation is done elsewhere.
 */
export function fits(value: Json, schema: Json | undefined, root: Json, budget = { left: 2000 }): boolean {
  if (!isJsonObject(schema) || budget.left-- < 0) return schema !== false
  const holds = (inner: Json | undefined, item: Json = value): boolean => fits(item, inner, root, budget)
  // The first few items are enough to choose by.
  const itemsHold = (inner: Json, from: number): boolean =>
    asArray(value)
      .slice(from, from + 3)
      .every((item) => holds(inner, item))
  const amount = isJsonNumber(value) ? Number(value.number) : undefined
  return [...schema].every(([keyword, rule]) => {
    const bound = isJsonNumber(rule) ? Number(rule.number) : NaN
    switch (keyword) {
      case '$ref':
        return holds(resolveRef(asString(rule) ?? '', root))
      case 'type':
        return [rule].flat().some((type) => hasType(value, type))
      case 'const':
        return printJson(rule) === printJson(value)
      case 'enum':
        return asArray(rule).some((option) => printJson(option) === printJson(value))
      case 'required':
        return !isJsonObject(value) || asArray(rule).every((name) => value.has(String(name)))
      case 'properties':
        return [...asObject(value)].every(([name, item]) => holds(asObject(rule).get(name), item))
      case 'items':
      case 'prefixItems': {
        if (Array.isArray(rule)) return asArray(value).every((item, at) => at >= rule.length || holds(rule[at], item))
        return itemsHold(rule, asArray(schema.get('prefixItems')).length)
      }
      case 'additionalItems': {
        const tuple = schema.get('items')
        return !Array.isArray(tuple) || itemsHold(rule, tuple.length)
      }
      case 'minItems':
        return !Array.isArray(value) || !(value.length < bound)
      case 'maxItems':
        return !Array.isArray(value) || !(value.length > bound)
      case 'not':
        return !holds(rule)
      case 'allOf':
        return asArray(rule).every((inner) => holds(inner))
      case 'anyOf':
      case 'oneOf':
        return asArray(rule).some((inner) => holds(inner))
      case 'minimum':
        return amount === undefined || amount >= bound
      case 'maximum':
        return amount === undefined || amount <= bound
      case 'exclusiveMinimum':
        return amount === undefined || !(amount <= bound)
      case 'exclusiveMaximum':
        return amount === undefined || !(amount >= bound)
      default:
        return true
    }
  })
}

/** A keyword's value as a double, for lengths and fractions. */
export function amountOf(keywords: JsonObject, keyword: string): number | undefined {
  const value = keywords.get(keyword)
  return isJsonNumber(value) && Number.isFinite(Number(value.number)) ? Number(value.number) : undefined
}
