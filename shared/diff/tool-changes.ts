/** Sorts the changes to a tool list by whether a caller written for the old one still works. */
import { flatten } from '../form/flatten'
import { asArray, asObject, asString, isJsonNumber, type Json, type JsonObject, printJson } from '../json/value'
import { canonical } from './diff'

export interface ToolChange {
  tool: string
  isBreaking: boolean
  message: string
}

const FLOORS = ['minimum', 'exclusiveMinimum', 'minLength', 'minItems', 'minProperties']
const CEILINGS = ['maximum', 'exclusiveMaximum', 'maxLength', 'maxItems', 'maxProperties']
const EXACT = ['pattern', 'format', 'multipleOf', 'uniqueItems']
const MOST_COMPARISONS = 5000

export function toolChanges(before: Json[], after: Json[]): ToolChange[] {
  const byName = (tools: Json[]): Map<string, JsonObject> =>
    new Map(tools.map(asObject).map((tool) => [asString(tool.get('name')) ?? '', tool]))
  const old = byName(before)
  const now = byName(after)
  return [...new Set([...old.keys(), ...now.keys()])].flatMap((tool): ToolChange[] => {
    const a = old.get(tool)
    const b = now.get(tool)
    if (!a || !b) return [{ tool, isBreaking: !b, message: b ? 'was added' : 'was removed' }]
    const keys = [...new Set([...a.keys(), ...b.keys()])].filter(
      (key) => canonical(a.get(key) ?? null) !== canonical(b.get(key) ?? null),
    )
    const breaks = keys.includes('inputSchema')
      ? narrowings(a.get('inputSchema') ?? true, b.get('inputSchema') ?? true, 'argument')
      : []
    // What a caller reads must not grow wider, so for the output the two swap places.
    if (keys.includes('outputSchema') && a.has('outputSchema')) {
      breaks.push(...narrowings(b.get('outputSchema') ?? true, a.get('outputSchema') ?? true, 'output'))
    }
    if (breaks.length > 0) return breaks.map((message) => ({ tool, isBreaking: true, message }))
    return keys.length > 0 ? [{ tool, isBreaking: false, message: `changed its ${keys.join(', ')}` }] : []
  })
}

function allowedValues(schema: JsonObject): string[] | undefined {
  if (schema.has('const')) return [printJson(schema.get('const') ?? null)]
  return schema.has('enum') ? asArray(schema.get('enum')).map(printJson) : undefined
}

/** The ways in which `narrow` refuses something that `wide` accepts. */
function narrowings(wide: Json, narrow: Json, side: 'argument' | 'output'): string[] {
  let left = MOST_COMPARISONS
  let isWhole = true
  const open = new Set<Json | undefined>()

  function variants(schema: Json | undefined, root: Json): JsonObject[] {
    const flattened = (part: Json | undefined): JsonObject => {
      const { keywords, problem } = flatten(part, root)
      if (problem) isWhole = false
      return keywords
    }
    const keywords = flattened(schema)
    const branches = asArray(keywords.get('anyOf') ?? keywords.get('oneOf'))
    const base = new Map([...keywords].filter(([key]) => key !== 'anyOf' && key !== 'oneOf'))
    const flat =
      branches.length === 0 ? [base] : branches.map((branch) => flattened(new Map([['allOf', [base, branch]]])))
    return flat.flatMap((one) => [one.get('type') ?? 'any'].flat().map((type) => new Map([...one, ['type', type]])))
  }

  function compare(a: Json | undefined, b: Json | undefined, name: string): string[] {
    if (left-- < 0 || open.has(a)) return []
    open.add(a)
    const olds = variants(a, wide)
    const news = variants(b, narrow)
    const types = (list: JsonObject[]): string => [...new Set(list.map((one) => one.get('type')))].join(' or ')
    const found = olds.flatMap((one) => {
      const type = one.get('type')
      const able = news.filter((other) => [type, 'any', type === 'integer' && 'number'].includes(other.get('type')))
      const [was, is] = side === 'argument' ? [olds, news] : [news, olds]
      if (able.length === 0) return [`${subject(name)} changed its type from ${types(was)} to ${types(is)}`]
      return able
        .map((other) => compareAlike(one, other, name))
        .reduce((best, next) => (next.length < best.length ? next : best))
    })
    open.delete(a)
    return [...new Set(found)]
  }

  const subject = (name: string): string => (name ? `${side} ${name}` : `its ${side === 'output' ? side : 'input'}`)

  function compareAlike(a: JsonObject, b: JsonObject, name: string): string[] {
    const found: string[] = []
    const say = (about: string, ofInput: string, ofOutput = ''): void => {
      found.push(`${subject(about)} ${side === 'argument' ? ofInput : ofOutput}`)
    }
    const child = (key: string): string => (name ? `${name}.${key}` : key)
    const was = allowedValues(a)
    const is = allowedValues(b)
    const lost = is && (was?.filter((value) => !is.includes(value)).join(', ') ?? 'any value')
    if (lost) say(name, `no longer takes ${lost}`, `may now be ${lost}`)

    const bound = (schema: JsonObject, key: string, none: number): number => {
      const value = schema.get(key)
      return isJsonNumber(value) ? Number(value.number) : none
    }
    const tightened = [
      ...FLOORS.filter((key) => bound(b, key, -Infinity) > bound(a, key, -Infinity)),
      ...CEILINGS.filter((key) => bound(b, key, Infinity) < bound(a, key, Infinity)),
      ...EXACT.filter((key) => b.get(key) && printJson(b.get(key) ?? null) !== printJson(a.get(key) ?? null)),
    ]
    for (const key of tightened) say(name, `now has ${key} ${printJson(b.get(key) ?? null)}`, `has a looser ${key}`)

    for (const key of asArray(b.get('required'))) {
      if (!asArray(a.get('required')).includes(key)) say(child(String(key)), 'is now required', 'may now be missing')
    }
    for (const [key, schema] of asObject(a.get('properties'))) {
      const other = asObject(b.get('properties')).get(key)
      if (other !== undefined) found.push(...compare(schema, other, child(key)))
      else if (side === 'argument') say(child(key), 'was removed')
    }
    if (side === 'argument' && b.get('additionalProperties') === false && a.get('additionalProperties') !== false)
      say(name, 'no longer takes other keys')
    if (b.has('items')) found.push(...compare(a.get('items') ?? true, b.get('items'), `${name}[]`))
    return found
  }

  const found = compare(wide, narrow, '')
  if (left < 0 || !isWhole) found.push(`${subject('')} could not be compared whole, so its change may break a caller`)
  return found
}
