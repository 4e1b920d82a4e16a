import { pointerTo } from '../json/pointer'
import { type JsonText, member, members, objectText } from '../json/text'
import { asArray, asObject, asString, type Json, printJson } from '../json/value'
import { amountOf } from './flatten'
import { textMatching } from './pattern'
import { itemSchema, type Shape, shapeOf } from './shape'

const BY_FORMAT: Record<string, string | undefined> = {
  date: '2026-01-31',
  'date-time': '2026-01-31T09:30:00Z',
  time: '09:30:00Z',
  duration: 'PT1H',
  email: 'someone@example.com',
  hostname: 'example.com',
  ipv4: '192.0.2.1',
  ipv6: '2001:db8::1',
  uri: 'https://example.com/',
  url: 'https://example.com/',
  uuid: '3f2b8c1e-5d4a-4c6b-9e7f-1a2b3c4d5e6f',
}
/** Below this depth only required fields are filled, and the budget ends what is explosive even so. */
const OPTIONAL_DEPTH = 2
const MOST_VALUES = 500
/** How often a field that the validator faults is tried with another value. */
const MOST_ATTEMPTS = 24

/**
 * A plausible value for a schema: its own example or default where it has one. `attempts` counts, by JSON Pointer, the
 * values that were already refused there.
 */
export function sampleOf(root: Json, attempts: ReadonlyMap<string, number> = new Map()): Json {
  let left = MOST_VALUES
  /** `turn` makes the items of a list differ, and a second attempt differ from the first. */
  function sample(schema: Json | undefined, name: string, pointer: string, depth: number, start: number): Json {
    const shape = shapeOf(schema, root)
    const turn = start + (attempts.get(pointer) ?? 0)
    const given = asArray(shape.keywords.get('examples'))[0] ?? shape.keywords.get('default')
    if (given !== undefined && given !== null && turn === 0) return given
    if (left-- < 0 || depth > 20) return null
    switch (shape.kind) {
      case 'string':
        return sampleString(shape, name, turn)
      case 'number':
        return { number: String(sampleNumber(shape, shape.isInteger, attempts.has(pointer) ? 0 : turn)) }
      case 'choice':
        return shape.options[turn % shape.options.length]?.value ?? null
      case 'union':
        return sample(shape.variants[0]?.schema, name, pointer, depth + 1, start)
      case 'list': {
        const wanted = Math.min(amountOf(shape.keywords, 'minItems') ?? Number(depth <= OPTIONAL_DEPTH), 20)
        const step = Number(shape.keywords.get('uniqueItems') === true)
        return Array.from({ length: Math.min(Math.max(shape.prefix.length, wanted), shape.most) }, (_, at) =>
          sample(itemSchema(shape, at), name, pointerTo(pointer, at), depth + 1, start + at * step),
        )
      }
      case 'object': {
        const wanted = [...shape.properties].filter(([key]) => shape.required.has(key) || depth < OPTIONAL_DEPTH)
        if (shape.properties.size === 0 && shape.rest) wanted.push([sampleKey(shape), shape.rest])
        return new Map(
          wanted.map(([key, inner]) => [key, sample(inner, key, pointerTo(pointer, key), depth + 1, start)]),
        )
      }
      case 'json':
        return new Map()
    }
  }
  return sample(root, '', '', 0, 0)
}

/**
 * A sample that the validator accepts, if one is found. A server's pattern may take for ever, so it is never run here:
 * `faultsIn` gives the pointers of the values that break the schema.
 */
export async function validSampleOf(root: Json, faultsIn: (text: JsonText) => Promise<string[]>): Promise<JsonText> {
  const attempts = new Map<string, number>()
  let best = { text: '{}', faults: Infinity }
  for (let attempt = 1; attempt <= MOST_ATTEMPTS && best.faults > 0; attempt++) {
    const text = printJson(sampleOf(root, attempts))
    const faults = await faultsIn(text)
    if (faults.length < best.faults) best = { text, faults: faults.length }
    for (const pointer of faults) attempts.set(pointer, attempt)
  }
  return best.text
}

function sampleString(shape: Shape & { kind: 'string' }, name: string, turn: number): string {
  const least = amountOf(shape.keywords, 'minLength') ?? 0
  const most = amountOf(shape.keywords, 'maxLength') ?? Infinity
  const { format = '' } = shape
  const usual = Object.hasOwn(BY_FORMAT, format) ? BY_FORMAT[format] : undefined
  const formatted = usual ?? (shape.isBase64 ? 'c2FtcGxl' : undefined)
  const pattern = asString(shape.keywords.get('pattern'))
  const matching =
    pattern === undefined || (formatted && turn === 0) ? undefined : textMatching(pattern, least, most, turn)
  const words = `${turn > 0 ? `${turn} ` : ''}sample ${name}`.trim()
  return matching ?? (formatted ?? words).padEnd(Math.min(least, 10_000), 'x').slice(0, most)
}

function sampleKey({ keywords }: Shape): string {
  const names = asObject(keywords.get('propertyNames'))
  const pattern = asString(names.get('pattern')) ?? [...asObject(keywords.get('patternProperties')).keys()][0]
  return asString(asArray(names.get('enum'))[0]) ?? (pattern && textMatching(pattern, 1, Infinity, 0)) ?? 'key'
}

function sampleNumber({ keywords }: Shape, isInteger: boolean, turn: number): number {
  const above = amountOf(keywords, 'exclusiveMinimum')
  const below = amountOf(keywords, 'exclusiveMaximum')
  const top = below ?? amountOf(keywords, 'maximum')
  if (!isInteger && above !== undefined && top !== undefined) return (above + top) / 2
  const step = amountOf(keywords, 'multipleOf') || 1
  const least = above === undefined ? (amountOf(keywords, 'minimum') ?? -Infinity) : above + 1
  const most = below === undefined ? (top ?? Infinity) : below - 1
  return Math.min((Math.ceil(Math.max(1, least) / step) + turn) * step, most)
}

/** The specification asks a client to fill the defaults in. */
export const defaultsOf = (schema: JsonText): JsonText =>
  objectText(
    Object.fromEntries(members(member(schema, 'properties')).map(([name, field]) => [name, member(field, 'default')])),
  )
