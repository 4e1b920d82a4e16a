/** Decides which control a schema gets. Only one level is read at a time, so recursion costs nothing until opened. */
import { keysOfReference } from '../json/pointer'
import { asArray, asObject, asString, isJsonObject, type Json, type JsonObject, printJson } from '../json/value'
import type { Draft } from './draft'
import { amountOf, fits, flatten } from './flatten'

interface Option {
  value: Json
  label: string
}

interface Variant {
  schema: Json
  label: string
}

type Control =
  | { kind: 'string'; format: string | undefined; isBase64: boolean }
  | { kind: 'number'; isInteger: boolean }
  /** A boolean is a choice of two, and a constant a choice of one. */
  | { kind: 'choice'; options: Option[] }
  /** `rest` is the schema of items past `prefix`; undefined when there may be none. `most` is the greatest length. */
  | { kind: 'list'; prefix: Json[]; rest: Json | undefined; most: number }
  /** `rest` is the schema of other keys; undefined unless the schema invites them. */
  | { kind: 'object'; properties: JsonObject; required: Set<string>; rest: Json | undefined }
  | { kind: 'union'; variants: Variant[] }
  /** `problem` is set when the schema has a structure that could not be drawn. */
  | { kind: 'json'; problem?: string }

/** `branches` are the conditional parts of its schema: with any, the shape depends on the value. */
export type Shape = Control & { isNullable: boolean; keywords: JsonObject; branches: Json[] }

const MOST_UNWRAPPINGS = 16

/** A form asks again at every key, and for every item of a list. */
const known = new WeakMap<JsonObject, { root: Json; shape: Shape }>()

export function shapeOf(schema: Json | undefined, root: Json, value?: Json): Shape {
  if (!isJsonObject(schema)) return readShape(schema, root)
  let entry = known.get(schema)
  if (entry?.root !== root) {
    entry = { root, shape: readShape(schema, root) }
    known.set(schema, entry)
  }
  return value === undefined || entry.shape.branches.length === 0 ? entry.shape : readShape(schema, root, value)
}

function readShape(schema: Json | undefined, root: Json, value?: Json): Shape {
  const branches: Json[] = []
  let isNullable = false
  let current = schema
  for (let turn = 0; turn < MOST_UNWRAPPINGS; turn++) {
    const { keywords, problem, branches: conditional } = flatten(current, root, value)
    for (const branch of conditional) branches.push(branch)
    const shape = (control: Control): Shape => ({ ...control, isNullable, keywords, branches })
    if (problem) return shape({ kind: 'json', problem })
    const types = [keywords.get('type') ?? []].flat()
    isNullable ||=
      types.includes('null') || keywords.get('nullable') === true || asArray(keywords.get('enum')).includes(null)

    const unionKey = ['oneOf', 'anyOf'].find((key) => asArray(keywords.get(key)).length > 0)
    const plain = types.filter((type) => type !== 'null' && !(type === 'integer' && types.includes('number')))
    const isListed = keywords.has('enum') || keywords.has('const')
    if (!unionKey && (plain.length <= 1 || isListed)) return shape(controlOf(keywords, asString(plain[0] ?? types[0])))

    const base = new Map([...keywords].filter(([key]) => key !== (unionKey ?? 'type')))
    const given = unionKey ? asArray(keywords.get(unionKey)) : plain.map((type) => new Map([['type', type]]))
    const parts = given.map((branch) => ({ branch, flat: flatten(branch, root).keywords }))
    const real = parts.filter(({ flat }) => flat.get('type') !== 'null' && flat.get('const') !== null && !isNever(flat))
    isNullable ||= parts.some(({ flat }) => flat.get('type') === 'null' || flat.get('const') === null)
    const within = (branch: Json, shared = base): Json => new Map([['allOf', [shared, branch]]])

    if (real.length === 1) current = within(real[0]?.branch ?? true)
    else if (real.every(({ flat }) => flat.has('const') || flat.has('enum'))) {
      return shape({ kind: 'choice', options: real.flatMap(({ flat }) => optionsOf(flat)) })
    } else if (real.every(({ flat }) => [...flat.keys()].every((key) => key === 'required'))) {
      // "One of these must be given" is a rule about the same fields, not a choice between forms.
      current = base
    } else {
      // The union's default is the default only of a variant that can hold it.
      const fallback = base.get('default')
      const bare = new Map([...base].filter(([key]) => key !== 'default'))
      const variants = real.map(({ branch, flat }, at) => ({
        schema: within(branch, fallback !== undefined && fits(fallback, branch, root) ? base : bare),
        label: labelOf(branch, flat, root, at),
      }))
      return shape({ kind: 'union', variants })
    }
  }
  return { kind: 'json', problem: 'Its schema goes round in a circle.', isNullable, keywords: new Map(), branches }
}

/** What an untouched field sends when it is required. */
export function presetOf(shape: Shape): Json | undefined {
  if (shape.keywords.has('default')) return shape.keywords.get('default')
  return shape.kind === 'choice' && shape.options.length === 1 ? shape.options[0]?.value : undefined
}

export const itemSchema = (shape: Shape, at: number): Json | undefined =>
  shape.kind === 'list' ? (shape.prefix[at] ?? shape.rest) : undefined

const KIND_BY_START: Partial<Record<string, Shape['kind']>> = {
  '"': 'string',
  '[': 'list',
  '{': 'object',
  t: 'choice',
  f: 'choice',
}

/** Whether this shape's control can show the draft. Any can show nothing or null, and a choice any finished value. */
export function suits({ kind }: Shape, draft: Draft): boolean {
  if (kind === 'json' || kind === 'union') return true
  if (kind === 'choice') return draft?.kind !== 'list' && draft?.kind !== 'object'
  if (draft?.kind === 'value')
    return draft.json === 'null' || kind === (KIND_BY_START[draft.json.charAt(0)] ?? 'number')
  return draft === undefined || draft.kind === kind || draft.kind === 'absent' || draft.kind === 'json'
}

/** Zod writes an optional value as a union with `{"not":{}}`. */
const isNever = (keywords: JsonObject): boolean => printJson(keywords.get('not') ?? null) === '{}'

export const plainText = (value: Json): string => (typeof value === 'string' ? value : printJson(value))

function optionsOf(keywords: JsonObject): Option[] {
  const only = keywords.get('const')
  if (only !== undefined) return [{ value: only, label: asString(keywords.get('title')) ?? plainText(only) }]
  const names = asArray(keywords.get('enumNames'))
  const options = asArray(keywords.get('enum')).map((value, at) => ({
    value,
    label: asString(names[at]) ?? plainText(value),
  }))
  return options.filter(({ value }) => value !== null)
}

function impliedType(keywords: JsonObject): string | undefined {
  const has = (...names: string[]): boolean => names.some((name) => keywords.has(name))
  if (has('properties', 'additionalProperties', 'patternProperties')) return 'object'
  if (has('items', 'prefixItems')) return 'array'
  return has('format', 'pattern', 'minLength', 'maxLength') ? 'string' : undefined
}

function controlOf(keywords: JsonObject, stated: string | undefined): Control {
  if (keywords.has('const'))
    return { kind: 'choice', options: optionsOf(new Map([['const', keywords.get('const') ?? null]])) }
  if (keywords.has('enum')) return { kind: 'choice', options: optionsOf(keywords) }
  switch (stated ?? impliedType(keywords)) {
    case 'string': {
      const format = asString(keywords.get('format'))
      const isBase64 = keywords.get('contentEncoding') === 'base64' || format === 'byte' || format === 'base64'
      return { kind: 'string', format, isBase64 }
    }
    case 'number':
    case 'integer':
      return { kind: 'number', isInteger: stated === 'integer' }
    case 'boolean':
      return { kind: 'choice', options: [true, false].map((value) => ({ value, label: String(value) })) }
    case 'null':
      return { kind: 'choice', options: [] }
    case 'array':
      return listOf(keywords)
    case 'object':
      return objectOf(keywords)
    default:
      return { kind: 'json' }
  }
}

function listOf(keywords: JsonObject): Control {
  const items = keywords.get('items')
  const prefix = asArray(Array.isArray(items) ? items : keywords.get('prefixItems'))
  const stated = Array.isArray(items) ? keywords.get('additionalItems') : items
  // A tuple that says nothing of further items is taken to have none, unless its length says otherwise.
  const isOpen =
    prefix.length === 0 || ['minItems', 'maxItems'].some((bound) => (amountOf(keywords, bound) ?? 0) > prefix.length)
  const rest = stated === false ? undefined : (stated ?? (isOpen || undefined))
  const most = Math.min(amountOf(keywords, 'maxItems') ?? Infinity, rest ? Infinity : prefix.length)
  return { kind: 'list', prefix, rest, most }
}

function objectOf(keywords: JsonObject): Control {
  const properties = new Map([...asObject(keywords.get('properties'))].filter(([, schema]) => schema !== false))
  const required = new Set(asArray(keywords.get('required')).map(String))
  for (const name of required) if (!properties.has(name)) properties.set(name, true)
  const additional = keywords.get('additionalProperties')
  const [patterned] = asObject(keywords.get('patternProperties')).values()
  const typed = isJsonObject(additional) && additional.size > 0 ? additional : patterned
  if (properties.size === 0 && typed === undefined && additional !== false) return { kind: 'json' }
  return { kind: 'object', properties, required, rest: typed ?? (additional || undefined) }
}

const nameOfReference = (reference: string): string => keysOfReference(reference).at(-1) ?? reference

function labelOf(branch: Json, keywords: JsonObject, root: Json, at: number): string {
  const title = asString(keywords.get('title')) ?? nameOfReference(asString(asObject(branch).get('$ref')) ?? '')
  if (title) return title
  const properties = [...asObject(keywords.get('properties'))]
  for (const [name, schema] of properties.slice(0, 20)) {
    const [only, ...others] = optionsOf(flatten(schema, root).keywords)
    if (only && others.length === 0) return `${name}: ${plainText(only.value)}`
  }
  const names = properties.slice(0, 4).map(([name]) => name)
  if (names.length > 0) return `{ ${names.join(', ')} }`
  const type = asString(keywords.get('format') ?? keywords.get('type'))
  const options = optionsOf(keywords).slice(0, 4)
  if (options.length > 0) return options.map(({ label }) => label).join(' | ')
  const isTuple = Array.isArray(keywords.get('items')) || keywords.has('prefixItems')
  if (type === 'array') return isTuple ? 'tuple' : 'list'
  return type ?? `Option ${at + 1}`
}
