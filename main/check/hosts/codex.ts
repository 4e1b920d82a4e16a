import { formatNumber } from '@shared/format'
import { isPlainSchema, type PlainSchema, type Visit, walkSchema } from '@shared/json/schema'
import { CODEX_RUN } from '../../config/hosts/terminal-agents'
import { type Host, type HostTool, knownFrom, listOf, replacedCharacters } from './host'
import { mayBeArray, pathOf, placeOf, placesWhere, propertiesOf } from './schemas'

const LONGEST_NAME = 128
const LARGEST_SCHEMA = 5000

/** Codex reads a schema into a type of its own, which has these members and no others. */
const KEPT = new Set(
  'type description enum const items minItems properties required additionalProperties anyOf oneOf allOf $ref $defs definitions'.split(
    ' ',
  ),
)
/** What a model would have to know to make a valid call. */
const CONSTRAINTS =
  /^(?:m(?:in|ax)(?:imum|Length|Items|Properties|Contains)|exclusiveM(?:in|ax)imum|multipleOf|pattern|format|uniqueItems|contains|prefixItems|patternProperties|propertyNames|dependen\w+|not|if)$/

const kept = ({ input = {} }: HostTool): Array<Visit<PlainSchema>> => walkSchema(input, (keyword) => KEPT.has(keyword))
const plain = (name: string): string => name.replace(/\W/gu, '_')

/** Zod writes these for any integer and any record, and they rule nothing out. */
const saysNothing = (keyword: string, value: unknown): boolean =>
  Math.abs(Number(value)) === Number.MAX_SAFE_INTEGER ||
  (keyword === 'propertyNames' && JSON.stringify(value) === '{"type":"string"}')

function dropped(tool: HostTool, wanted: RegExp): string | false {
  const found: string[] = []
  for (const visit of kept(tool)) {
    const { schema } = visit
    const keywords = Object.keys(schema).filter(
      (key) => !KEPT.has(key) && wanted.test(key) && !saysNothing(key, schema[key]),
    )
    if (keywords.length > 0) found.push(`${listOf(keywords, 9)} of ${placeOf(visit)}`)
  }
  const more = found.splice(4).length
  return (
    found.length > 0 && `The model does not see ${found.join('; ')}${more > 0 ? `; and more in ${more} places` : ''}.`
  )
}

/** The size that Codex measures: of what it keeps. */
function keptSize(tool: HostTool): number {
  const schemas = new Set<unknown>(kept(tool).map(({ schema }) => schema))
  const text = JSON.stringify(tool.input ?? {}, function (this: unknown, key, value: unknown) {
    return schemas.has(this) && !KEPT.has(key) ? undefined : value
  })
  return Buffer.byteLength(text)
}

const isTakenForString = (schema: PlainSchema): boolean =>
  schema.type === undefined &&
  [schema.const, schema.enum].flat().some((value) => value !== undefined && typeof value !== 'string')

/** The arguments whose schema is `true`. */
function untypedArguments(visit: Visit<PlainSchema>): string[] {
  const untyped = Object.entries(propertiesOf(visit.schema)).filter(([, schema]) => schema === true)
  return untyped.map(([key]) => `"${[pathOf(visit), key].filter(Boolean).join('.')}"`)
}

const limits = knownFrom(CODEX_RUN, [
  {
    name: 'no-schema',
    kind: 'list-refused',
    fix: 'Give every tool an inputSchema.',
    test: (tool) => !tool.input && 'It has no inputSchema, so the server fails to start.',
  },
  {
    name: 'unreadable-schema',
    kind: 'tool-lost',
    fix: 'Give "items" one schema, and "required" a list of names. Write a tuple as an object.',
    test(tool) {
      const tuples = placesWhere(kept(tool), ({ items }) => Array.isArray(items))
      const others = placesWhere(kept(tool), ({ required = [] }) => !Array.isArray(required) && required !== null)
      if (tuples.length > 0) return `${listOf(tuples)} is a tuple whose "items" is a list.`
      return others.length > 0 && `The "required" of ${listOf(others)} is not a list.`
    },
  },
  {
    name: 'hashed-name',
    kind: 'renamed',
    fix: 'Give the tool a shorter name, which differs from the others in a letter or a digit.',
    test(tool) {
      const { server, sentName, namesakes } = tool
      const rival = namesakes.find((other) => other !== tool)
      if (rival) return `It and ${rival.name} both become ${sentName}, so each gets a hash at its end.`
      const prefix = `mcp__${plain(server)}__`
      if (prefix.length + sentName.length <= LONGEST_NAME) return undefined
      return `With ${prefix} before it, its name is over ${LONGEST_NAME} characters, so its end becomes a hash.`
    },
  },
  replacedCharacters(/\W/, 'letters, digits and underscores, above all if a description mentions the name'),
  {
    name: 'large-schema',
    kind: 'schema-changed',
    fix: `Keep the inputSchema under ${formatNumber(LARGEST_SCHEMA)} bytes, or explain the arguments in the tool's own description.`,
    test(tool) {
      const size = keptSize(tool)
      return (
        size > LARGEST_SCHEMA &&
        `It has about ${formatNumber(size)} bytes, and the limit is ${formatNumber(LARGEST_SCHEMA)}. Every argument loses its description, and if that is not enough, $defs, deep objects and unions go too.`
      )
    },
  },
  {
    name: 'guessed-type',
    kind: 'schema-changed',
    fix: 'Give every array its "items", and every argument its "type".',
    test(tool) {
      const schemas = kept(tool)
      const arrays = placesWhere(schemas, (schema) => mayBeArray(schema) && !isPlainSchema(schema.items))
      const others = [...placesWhere(schemas, isTakenForString), ...schemas.flatMap(untypedArguments)]
      const said = [
        arrays.length > 0 && `${listOf(arrays)} becomes an array of strings.`,
        others.length > 0 && `${listOf(others)} becomes a string.`,
      ]
      return said.filter(Boolean).join(' ')
    },
  },
  {
    name: 'dropped-constraints',
    kind: 'schema-changed',
    fix: "State each limit in the argument's description as well, and check it in the server.",
    test: (tool) => dropped(tool, CONSTRAINTS),
  },
  {
    name: 'dropped-defaults',
    kind: 'schema-changed',
    severity: 'note',
    fix: "State a default or an example in the argument's description as well.",
    test: (tool) => dropped(tool, /^(?:default|examples)$/),
  },
])

export const CODEX: Host = { nameFor: (_server, tool) => plain(tool), hidesAppTools: true, limits }
