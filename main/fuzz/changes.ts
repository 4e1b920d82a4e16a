/** The edge cases of a schema, each as one change to arguments that are valid. */
import { amountOf, fits } from '@shared/form/flatten'
import { itemSchema, type Shape, shapeOf } from '@shared/form/shape'
import { asArray, isJsonObject, type Json, type JsonObject } from '@shared/json/value'
import { integerRange, jsonNumber, nearestToZero } from './numbers'
import { EDGE_TEXTS, FORMAT_TEXTS, LONGEST_TEXT, QUOTE_TEXT } from './texts'

export type Path = Array<string | number>

/** What a change sets out to break. `lenient` is for what many servers convert or pass over, and may. */
export type Breach = 'missing' | 'type' | 'range' | 'pattern' | 'repeat' | 'unknown' | 'lenient'

export interface Edge {
  /** Undefined leaves the member out. */
  value: Json | undefined
  breach?: Breach
}

export interface Change extends Edge {
  path: Path
}

const MOST_DEPTH = 6
const MOST_PLACES = 300
const LONGEST_LIST = 200
const UNKNOWN = 'wirescope-probe'
const INTEGERS = [0n, -1n, 1n, 2n ** 31n, 2n ** 53n + 1n, 2n ** 63n - 1n, -(2n ** 63n), 2n ** 64n]
const FRACTIONS = ['0.5', '-0.5', '1e-7', '1e308']

const fitting = (...values: Json[]): Edge[] => values.map((value) => ({ value }))
const breaking = (breach: Breach, ...values: Json[]): Edge[] => values.map((value) => ({ value, breach }))
const known = <Item>(...items: Array<Item | undefined>): Item[] => items.filter((item) => item !== undefined)

/** Values of the least and the greatest length, and one past each. */
function lengthEdges(least = 0, most: number | undefined, longest: number, make: (length: number) => Json): Edge[] {
  const made = (...lengths: number[]): Json[] =>
    lengths.filter((length) => Number.isInteger(length) && length >= 0 && length <= longest).map(make)
  return [
    ...breaking('range', ...made(least - 1, (most ?? Infinity) + 1)),
    ...fitting(...made(least, Math.min(most ?? longest, longest))),
  ]
}

function numberEdges(keywords: JsonObject, isInteger: boolean): Edge[] {
  const { least, most } = integerRange(keywords)
  const stated = (...names: string[]): Json[] => known(...names.map((name) => keywords.get(name)))
  const step = amountOf(keywords, 'multipleOf')
  const inside = nearestToZero({ least, most: most === undefined ? most : most - 1n })
  // Far from zero a double has no fractions, and a server that reads doubles would see none.
  const near = (gap: number): Json[] => (Math.abs(Number(inside)) < 2 ** 40 ? [jsonNumber(Number(inside) + gap)] : [])
  return [
    // Below the least comes first: more than the most may be real work.
    ...breaking('range', ...known(least).map((bound) => jsonNumber(bound - 1n))),
    ...breaking('range', ...known(most).map((bound) => jsonNumber(bound + 1n))),
    ...breaking('range', ...stated('exclusiveMinimum', 'exclusiveMaximum')),
    ...breaking('range', ...(step ? near(isInteger ? 1 : step / 2) : [])),
    ...fitting(...known(least, most).map(jsonNumber), ...stated('minimum', 'maximum')),
    ...fitting(...INTEGERS.map(jsonNumber), ...(isInteger ? [] : FRACTIONS.map((number) => ({ number })))),
    ...(isInteger ? breaking('type', ...near(0.5)) : []),
    ...breaking('lenient', String(inside)),
  ]
}

function textEdges({ keywords, format, isBase64 }: Shape & { kind: 'string' }): Edge[] {
  const formatted = FORMAT_TEXTS.get(isBase64 ? 'base64' : (format ?? ''))
  const least = amountOf(keywords, 'minLength')
  return [
    ...fitting(...(formatted ?? [QUOTE_TEXT])),
    ...lengthEdges(least, amountOf(keywords, 'maxLength'), LONGEST_TEXT, (length) => 'x'.repeat(length)),
    ...(keywords.has('pattern')
      ? breaking('pattern', ...['!', 'x', '0'].map((mark) => mark.repeat(Math.min(least || 1, LONGEST_TEXT))))
      : []),
    ...(formatted ? breaking('lenient', UNKNOWN, '') : fitting(...EDGE_TEXTS)),
    ...breaking('lenient', jsonNumber(1)),
  ]
}

function listEdges(keywords: JsonObject, items: Json[]): Edge[] {
  const longest = items.length > 0 ? LONGEST_LIST : 0
  const filled = (length: number): Json => Array.from({ length }, (_, at) => items[at % items.length]!)
  return [
    ...lengthEdges(amountOf(keywords, 'minItems'), amountOf(keywords, 'maxItems'), longest, filled),
    ...(items.length > 0 ? breaking('repeat', [...items, items[0]!]) : []),
  ]
}

/** The values to try in the place of `value`, leaving out those of another type. */
export function edgesOf(shape: Shape, value: Json | undefined, root: Json, depth = 0): Edge[] {
  const { keywords } = shape
  switch (shape.kind) {
    case 'string':
      return textEdges(shape)
    case 'number':
      return numberEdges(keywords, shape.isInteger)
    case 'choice': {
      const options = shape.options.map((option) => option.value)
      const others = { string: [UNKNOWN], object: [jsonNumber(-987_654_321)] }[typeof options[0] as string] ?? []
      return [...breaking('range', ...others), ...fitting(...options.slice(0, 20))]
    }
    case 'list':
      return listEdges(keywords, asArray(value))
    case 'object':
      return fitting(new Map())
    case 'union':
      return depth > 1
        ? []
        : shape.variants.slice(0, 10).flatMap(({ schema }) => edgesOf(shapeOf(schema, root), value, root, depth + 1))
    case 'json':
      return fitting(new Map(), [], '', jsonNumber(0), false)
  }
}

/** Values that no lenient server could convert. */
function mistyped({ kind, keywords }: Shape): Edge[] {
  const object = new Map([['wirescope', 'probe']])
  const list = [true]
  if (kind === 'union') return breaking('type', object, list)
  return breaking('type', kind === 'object' || keywords.get('type') === 'object' ? list : object)
}

/** The changes for each place in `args`, the outer places first. An optional member that is absent has its own. */
export function changesTo(args: JsonObject, root: JsonObject): Change[][] {
  const places: Array<{ schema?: Json; value?: Json; path: Path; isRequired?: boolean }> = [
    { schema: root, value: args, path: [] },
  ]
  const changes: Change[][] = []
  for (const { schema, value, path, isRequired } of places) {
    if (changes.length >= MOST_PLACES) break
    const shape = shapeOf(schema, root, value)
    const isMember = typeof path.at(-1) === 'string'
    const edges: Edge[] = [
      ...(isMember && value !== undefined ? [{ value: undefined, breach: 'missing' as const }] : []),
      ...mistyped(shape),
      ...edgesOf(shape, value, root),
      ...breaking(isMember && !isRequired ? 'lenient' : 'type', null),
    ]
    if (path.length > 0) changes.push(edges.map((edge) => ({ ...edge, path })))
    if (value === undefined || path.length >= MOST_DEPTH) continue

    const variant = shape.kind === 'union' && shape.variants.find((one) => fits(value, one.schema, root))
    const inner = variant ? shapeOf(variant.schema, root, value) : shape
    for (const [at, item] of asArray(value).entries())
      if (at === 0 || (inner.kind === 'list' && at <= inner.prefix.length))
        places.push({ schema: itemSchema(inner, at), value: item, path: [...path, at] })
    if (inner.kind !== 'object' || !isJsonObject(value)) continue
    for (const key of new Set([...inner.properties.keys(), ...value.keys()]))
      places.push({
        schema: inner.properties.get(key) ?? inner.rest,
        value: value.get(key),
        path: [...path, key],
        isRequired: inner.required.has(key),
      })
    changes.push([{ path: [...path, UNKNOWN], value: true, breach: 'unknown' }])
  }
  return changes
}

/** A copy with `value` at `path`. */
export function withValue<Holder extends Json>(holder: Holder, [key, ...rest]: Path, value: Json | undefined): Holder {
  const inner = (old: Json | undefined): Json | undefined =>
    rest.length > 0 ? withValue(old ?? null, rest, value) : value
  if (Array.isArray(holder)) return holder.map((item, at) => (at === key ? inner(item) : item)) as Holder
  const copy: JsonObject = new Map(isJsonObject(holder) ? holder : [])
  const member = inner(copy.get(String(key)))
  if (member === undefined) copy.delete(String(key))
  else copy.set(String(key), member)
  return copy as Holder
}

/** Such as `no "title"`, or `"items[].count" out of range`. The same for every item of a list. */
export function describeChange({ path, breach }: Change): string {
  const steps = path.map((key) => (typeof key === 'number' ? '[]' : `.${key}`))
  const place = `"${steps.join('').replace(/^\./, '')}"`
  return {
    missing: `no ${place}`,
    type: `${place} of the wrong type`,
    range: `${place} out of range`,
    pattern: `${place} not matching its pattern`,
    repeat: `an item too many in ${place}`,
    unknown: `the unknown key ${place}`,
    lenient: `${place} changed`,
  }[breach ?? 'lenient']
}
