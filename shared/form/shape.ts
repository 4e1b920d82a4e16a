/** Decides which control a schema gets. Only one level is read at a time, so recursion costs nothing until opened. */
import { asArray, asObject, asString, isJsonObject, type Json, type JsonObject, printJson } from '../json/value'
import { flatten } from './flatten'

export interface Option {
  value: Json
  label: string
}

export interface Variant {
  schema: Json
  label: string
}

type Control =
  | { kind: 'string'; format: string | undefined; isBase64: boolean }
  | { kind: 'number'; isInteger: boolean }
  /** A boolean is a choice of two, and a constant a choice of one. */
  | { kind: 'choice'; options: Option[] }
  /** `rest` is the schema of items past `prefix`; undefined when there may be none. */
  | { kind: 'list'; prefix: Json[]; rest: Json | undefined }
  /** `rest` is the schema of other keys; undefined unless the schema invites them. */
  | { kind: 'object'; properties: JsonObject; required: Set<string>; rest: Json | undefined }
  | { kind: 'union'; variants: Variant[] }
  /** `problem` is set when the schema has a structure that could not be drawn. */
  | { kind: 'json'; problem?: string }

export type Shape = Control & { isNullable: boolean; keywords: JsonObject }

const MOST_UNWRAPPINGS = 16

export function shapeOf(schema: Json | undefined, root: Json, value?: Json): Shape {
  let isNullable = false
  let current = schema
  for (let turn = 0; turn < MOST_UNWRAPPINGS; turn++) {
    const { keywords, problem } = flatten(current, root, value)
    const shape = (control: Control): Shape => ({ ...control, isNullable, keywords })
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
    const branches = given.map((branch) => ({ branch, flat: flatten(branch, root).keywords }))
    const real = branches.filter(
      ({ flat }) => flat.get('type') !== 'null' && flat.get('const') !== null && !isNever(flat),
    )
    isNullable ||= branches.some(({ flat }) => flat.get('type') === 'null' || flat.get('const') === null)
    const within = (branch: Json): Json => new Map([['allOf', [base, branch]]])

    if (real.length === 1) current = within(real[0]?.branch ?? true)
    else if (real.every(({ flat }) => flat.has('const') || flat.has('enum'))) {
      return shape({ kind: 'choice', options: real.flatMap(({ flat }) => optionsOf(flat)) })
    } else if (real.every(({ flat }) => [...flat.keys()].every((key) => key === 'required'))) {
      // "One of these must be given" is a rule about the same fields, not a choice between forms.
      current = base
    } else {
      const variants = real.map(({ branch, flat }, at) => ({
        schema: within(branch),
        label: labelOf(branch, flat, root, at),
      }))
      return shape({ kind: 'union', variants })
    }
  }
  return { kind: 'json', problem: 'Its schema goes round in a circle.', isNullable, keywords: new Map() }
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

function controlOf(keywords: JsonObject, stated: string | undefined): Control {
  if (keywords.has('const'))
    return { kind: 'choice', options: optionsOf(new Map([['const', keywords.get('const') ?? null]])) }
  if (keywords.has('enum')) return { kind: 'choice', options: optionsOf(keywords) }
  const has = (...names: string[]): boolean => names.some((name) => keywords.has(name))
  const implied = has('properties', 'additionalProperties', 'patternProperties')
    ? 'object'
    : has('items', 'prefixItems')
      ? 'array'
      : has('format', 'pattern', 'minLength', 'maxLength')
        ? 'string'
        : undefined
  switch (stated ?? implied) {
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
  const rest = Array.isArray(items) ? keywords.get('additionalItems') : items
  return { kind: 'list', prefix, rest: rest === false ? undefined : (rest ?? (prefix.length > 0 ? undefined : true)) }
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

function labelOf(branch: Json, keywords: JsonObject, root: Json, at: number): string {
  const title = asString(keywords.get('title')) ?? asString(asObject(branch).get('$ref'))?.split('/').at(-1)
  if (title) return title
  const properties = [...asObject(keywords.get('properties'))]
  for (const [name, schema] of properties.slice(0, 20)) {
    const [only, ...others] = optionsOf(flatten(schema, root).keywords)
    if (only && others.length === 0) return `${name}: ${plainText(only.value)}`
  }
  if (properties.length > 0)
    return `{ ${properties
      .slice(0, 4)
      .map(([name]) => name)
      .join(', ')} }`
  const type = asString(keywords.get('format') ?? keywords.get('type'))
  const options = optionsOf(keywords).slice(0, 4)
  if (options.length > 0) return options.map(({ label }) => label).join(' | ')
  return type === 'array' ? 'list' : (type ?? `Option ${at + 1}`)
}
