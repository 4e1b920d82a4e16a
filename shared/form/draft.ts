/** What has been entered in a form. It holds text, so a half-typed number survives, and absent differs from empty. */
import { compactJson, prettyJson } from '../json/format'
import { type JsonText, quote } from '../json/text'
import {
  isJsonNumber,
  isJsonObject,
  type Json,
  JsonSyntaxError,
  parseJson,
  printJson,
  tryParseJson,
} from '../json/value'
import { fits } from './flatten'
import { type Shape, shapeOf } from './shape'

/** Undefined is a field that has not been touched, or was unset. */
export type Draft =
  | undefined
  | { kind: 'null' }
  | { kind: 'string' | 'number' | 'json'; text: string }
  | { kind: 'choice'; json: JsonText }
  | { kind: 'list'; items: Draft[] }
  | ObjectDraft
  /** Each variant keeps its own draft, so that looking at another loses nothing. */
  | { kind: 'union'; chosen: number; drafts: Draft[] }

export interface ObjectDraft {
  kind: 'object'
  fields: ReadonlyMap<string, Draft>
  /** Keys that the schema does not name. */
  others: Array<{ key: string; draft: Draft }>
}

export const EMPTY_OBJECT: ObjectDraft = { kind: 'object', fields: new Map(), others: [] }

export const pointerTo = (parent: string, key: string | number): string =>
  `${parent}/${String(key).replaceAll('~', '~0').replaceAll('/', '~1')}`

export interface Built {
  /** Undefined when something that was typed is not JSON, and nothing can be sent. */
  text: JsonText | undefined
  /** By JSON Pointer. */
  errors: Map<string, string>
}

const JSON_NUMBER = /^-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?$/

/** What an untouched field sends when it is required. */
export function presetOf(shape: Shape): Json | undefined {
  if (shape.keywords.has('default')) return shape.keywords.get('default')
  return shape.kind === 'choice' && shape.options.length === 1 ? shape.options[0]?.value : undefined
}

/** What a field holds once the user has chosen to include it, and has typed nothing yet. */
export function blankOf(shape: Shape): Draft {
  if (shape.kind === 'object') return EMPTY_OBJECT
  if (shape.kind === 'list') return { kind: 'list', items: shape.prefix.map(() => undefined) }
  return shape.kind === 'string' ? { kind: 'string', text: '' } : undefined
}

/** A schema's shape for this draft, since conditions depend on what has been entered. */
export function shapeFor(schema: Json | undefined, root: Json, draft: Draft): Shape {
  const first = shapeOf(schema, root)
  if (first.kind !== 'object' || draft?.kind !== 'object') return first
  const scalars = [...draft.fields].flatMap(([name, field]) => {
    const isNested = field?.kind === 'object' || field?.kind === 'list' || field?.kind === 'union'
    const text = isNested ? '{}' : buildValue(true, root, field, false, '', new Map())
    return text === undefined ? [] : [[name, tryParseJson(text) ?? null] as const]
  })
  const presets = [...first.required].flatMap((name) => {
    const preset = presetOf(shapeOf(first.properties.get(name), root))
    return preset === undefined ? [] : [[name, preset] as const]
  })
  return shapeOf(schema, root, new Map([...presets, ...scalars]))
}

export function build(root: Json, draft: Draft): Built {
  const errors = new Map<string, string>()
  const text = buildValue(root, root, draft ?? blankOf(shapeOf(root, root)), false, '', errors) ?? '{}'
  return { text: errors.size > 0 ? undefined : text, errors }
}

function buildValue(
  schema: Json | undefined,
  root: Json,
  draft: Draft,
  isRequired: boolean,
  pointer: string,
  errors: Map<string, string>,
): JsonText | undefined {
  const fail = (message: string, at = pointer): undefined => void errors.set(at, message)
  if (draft === undefined) {
    const preset = isRequired ? presetOf(shapeOf(schema, root)) : undefined
    return preset === undefined ? undefined : printJson(preset)
  }
  switch (draft.kind) {
    case 'null':
      return 'null'
    case 'string':
      return quote(draft.text)
    case 'choice':
      return draft.json
    case 'number':
      return JSON_NUMBER.test(draft.text.trim())
        ? draft.text.trim()
        : fail('This is not a JSON number, such as 12, -0.5 or 1e9.')
    case 'json':
      return syntaxProblem(draft.text) ? fail(syntaxProblem(draft.text) ?? '') : compactJson(draft.text)
  }

  const shape = shapeFor(schema, root, draft)
  if (draft.kind === 'union') {
    const variant = shape.kind === 'union' ? shape.variants[draft.chosen]?.schema : undefined
    return buildValue(
      variant,
      root,
      draft.drafts[draft.chosen] ?? blankOf(shapeOf(variant, root)),
      true,
      pointer,
      errors,
    )
  }
  const needed = (inner: Json | undefined, item: Draft, at: string): JsonText | undefined => {
    const text = buildValue(inner, root, item ?? presetOrBlank(shapeOf(inner, root)), true, at, errors)
    return text ?? (errors.has(at) ? undefined : fail('Enter a value, or remove this item.', at))
  }
  if (draft.kind === 'list') {
    return `[${draft.items.map((item, at) => needed(itemSchema(shape, at), item, pointerTo(pointer, at))).join(',')}]`
  }

  const { properties = new Map<string, Json>(), required = new Set(), rest } = shape.kind === 'object' ? shape : {}
  const written = new Map<string, JsonText | undefined>()
  for (const [name, inner] of properties) {
    const text = buildValue(inner, root, draft.fields.get(name), required.has(name), pointerTo(pointer, name), errors)
    if (text !== undefined) written.set(name, text)
  }
  for (const { key, draft: item } of draft.others) {
    if (key === '' && item === undefined) continue
    if (written.has(key)) fail('This key is given twice.', pointerTo(pointer, key))
    written.set(key, needed(rest, item, pointerTo(pointer, key)))
  }
  return `{${Array.from(written, ([key, text]) => `${quote(key)}:${text}`).join(',')}}`
}

const presetOrBlank = (shape: Shape): Draft => (presetOf(shape) === undefined ? blankOf(shape) : undefined)

export const itemSchema = (shape: Shape, at: number): Json | undefined =>
  shape.kind === 'list' ? (shape.prefix[at] ?? shape.rest) : undefined

export function syntaxProblem(text: string): string | undefined {
  try {
    parseJson(text)
    return undefined
  } catch (error) {
    if (error instanceof JsonSyntaxError) return `This is not JSON: ${error.message}.`
    throw error
  }
}

/** Puts a value into a form. What does not fit its field is kept as JSON, so that nothing is lost or changed. */
export function draftOf(value: Json, schema: Json | undefined, root: Json, depth = 0): Draft {
  const shape = shapeOf(schema, root, value)
  const json = printJson(value)
  if (value === null && shape.isNullable) return { kind: 'null' }
  if (shape.kind === 'string' && typeof value === 'string') return { kind: 'string', text: value }
  if (shape.kind === 'number' && isJsonNumber(value)) return { kind: 'number', text: value.number }
  if (shape.kind === 'choice' && shape.options.some((option) => printJson(option.value) === json))
    return { kind: 'choice', json }
  if (shape.kind === 'list' && Array.isArray(value)) {
    return { kind: 'list', items: value.map((item, at) => draftOf(item, itemSchema(shape, at), root)) }
  }
  if (shape.kind === 'object' && isJsonObject(value)) {
    const named = [...value].filter(([key]) => shape.properties.has(key))
    const others = [...value].filter(([key]) => !shape.properties.has(key))
    return {
      kind: 'object',
      fields: new Map(named.map(([key, item]) => [key, draftOf(item, shape.properties.get(key), root)])),
      others: others.map(([key, item]) => ({ key, draft: draftOf(item, shape.rest, root) })),
    }
  }
  const chosen = shape.kind === 'union' && depth < 8 ? bestVariant(value, shape, root) : -1
  if (shape.kind !== 'union' || chosen === -1) return { kind: 'json', text: prettyJson(json) }
  const drafts: Draft[] = []
  drafts[chosen] = draftOf(value, shape.variants[chosen]?.schema, root, depth + 1)
  return { kind: 'union', chosen, drafts }
}

/** Of the variants that fit, the one that names most of the value's keys. */
function bestVariant(value: Json, { variants }: Extract<Shape, { kind: 'union' }>, root: Json): number {
  const scores = variants.map(({ schema }) => {
    const shape = shapeOf(schema, root, value)
    const known =
      shape.kind === 'object' && isJsonObject(value) ? [...value.keys()].filter((key) => shape.properties.has(key)) : []
    return known.length + (fits(value, schema, root) ? 1000 : 0)
  })
  const best = scores.reduce((most, score) => Math.max(most, score), 0)
  return best === 0 ? -1 : scores.indexOf(best)
}
