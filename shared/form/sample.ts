import { type JsonText, member, members, objectText } from '../json/text'
import { asArray, isJsonNumber, type Json } from '../json/value'
import { type Shape, shapeOf } from './shape'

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

/** A plausible value for a schema: its own example or default where it has one. A `pattern` is not honoured. */
export function sampleOf(root: Json): Json {
  let left = MOST_VALUES
  function sample(schema: Json | undefined, name: string, depth: number): Json {
    const shape = shapeOf(schema, root)
    const given = asArray(shape.keywords.get('examples'))[0] ?? shape.keywords.get('default')
    if (given !== undefined && given !== null) return given
    if (left-- < 0 || depth > 20) return null
    switch (shape.kind) {
      case 'string': {
        const text = BY_FORMAT[shape.format ?? ''] ?? (shape.isBase64 ? 'c2FtcGxl' : `sample ${name}`.trim())
        return text.padEnd(Math.min(limit(shape, 'minLength') ?? 0, 10_000), 'x').slice(0, limit(shape, 'maxLength'))
      }
      case 'number':
        return { number: String(sampleNumber(shape, shape.isInteger)) }
      case 'choice':
        return shape.options[0]?.value ?? null
      case 'union':
        return sample(shape.variants[0]?.schema, name, depth + 1)
      case 'list': {
        const length = Math.max(
          shape.prefix.length,
          Math.min(limit(shape, 'minItems') ?? Number(depth <= OPTIONAL_DEPTH), 20),
        )
        return Array.from({ length }, (_, at) => sample(shape.prefix[at] ?? shape.rest, name, depth + 1))
      }
      case 'object': {
        const wanted = [...shape.properties].filter(([key]) => shape.required.has(key) || depth < OPTIONAL_DEPTH)
        if (shape.properties.size === 0 && shape.rest) wanted.push(['key', shape.rest])
        return new Map(wanted.map(([key, inner]) => [key, sample(inner, key, depth + 1)]))
      }
      case 'json':
        return new Map()
    }
  }
  return sample(root, '', 0)
}

function limit({ keywords }: Shape, keyword: string): number | undefined {
  const value = keywords.get(keyword)
  return isJsonNumber(value) && Number.isFinite(Number(value.number)) ? Number(value.number) : undefined
}

function sampleNumber(shape: Shape, isInteger: boolean): number {
  const [above, below] = [limit(shape, 'exclusiveMinimum'), limit(shape, 'exclusiveMaximum')]
  if (!isInteger && above !== undefined && (below ?? limit(shape, 'maximum')) !== undefined) {
    return (above + (below ?? limit(shape, 'maximum') ?? 0)) / 2
  }
  const step = limit(shape, 'multipleOf') || 1
  const least = above === undefined ? (limit(shape, 'minimum') ?? -Infinity) : above + 1
  const most = below === undefined ? (limit(shape, 'maximum') ?? Infinity) : below - 1
  return Math.min(Math.ceil(Math.max(1, least) / step) * step, most)
}

/** The specification asks a client to fill the defaults in. */
export const defaultsOf = (schema: JsonText): JsonText =>
  objectText(
    Object.fromEntries(members(member(schema, 'properties')).map(([name, field]) => [name, member(field, 'default')])),
  )
