/** Whether the official clients can use a tool's schemas, which may be valid JSON Schema all the same. */
import { type PlainSchema, walkSchema } from '@shared/json/schema'
import { type JsonText, member, members } from '@shared/json/text'
import { ajvProblem, allowsAnything, declaredDialect } from '../../schema/ajv-problem'
import { parseSchema, pathOf, schemaProblem } from '../../schema/schema-problem'
import type { Check } from '../check'
import { clientsSpeaking, hostsOn, type OfficialClient } from '../official-clients'

export const LOSES_LIST = 'refuse the whole list, and show no tools'
const LOSES_CALLS = 'fail every call of it'

/** Why each client cannot compile an outputSchema. The 1.x client reads every schema as draft-07. */
function compileProblem(schema: PlainSchema, client: OfficialClient): string | undefined {
  const dialect = client === 'sdk' ? 'draft-07' : declaredDialect(schema)
  if (dialect) return ajvProblem(schema, dialect)
  return `/$schema names a dialect other than 2020-12, 2019-09, draft-07 and draft-06`
}

/** Which of these clients cannot compile an outputSchema, and what their hosts do then. */
export function compileFailure(
  text: JsonText,
  clients: OfficialClient[],
): { problem: string; refusedBy: OfficialClient[]; effects: string } | undefined {
  const schema = parseSchema(text)
  const problems = clients.map((client) => compileProblem(schema, client))
  const problem = problems.find(Boolean)
  const refusedBy = clients.filter((_client, at) => problems[at])
  const effects = refusedBy.map((client) => hostsOn([client], client === 'sdk' ? LOSES_LIST : LOSES_CALLS)).join('')
  return problem === undefined ? undefined : { problem, refusedBy, effects }
}

/** A divisor such as 0.25 is exact as a double, and 0.01 is not. */
const isInexact = (divisor: unknown): boolean => typeof divisor === 'number' && !Number.isInteger(divisor * 2 ** 20)

function misreading(root: PlainSchema, revision: string | undefined): string | undefined {
  for (const visit of walkSchema(root)) {
    const { multipleOf, prefixItems, items } = visit.schema
    if (isInexact(multipleOf)) {
      const effect = 'divide with rounding errors, so they refuse some true multiples, as they do 19.99 for 0.01'
      return `${pathOf(visit)}/multipleOf is ${multipleOf}.${hostsOn(clientsSpeaking(revision), effect)}`
    }
    if (Array.isArray(prefixItems) && !allowsAnything(items)) {
      const effect = 'do not know prefixItems, so they hold every element against items, and fail the call'
      return `${pathOf(visit)}/items stands beside prefixItems.${hostsOn(['sdk'], effect)}`
    }
  }
  return undefined
}

export const CLIENT_SCHEMA_CHECKS: Check[] = [
  {
    name: 'boolean-schema',
    severity: 'error',
    section: 'tool',
    consequence: 'One such property costs the user every tool of the server.',
    fix: 'Write {} for true, and leave out a property that is false. Generators write true for a field of any type, such as serde_json::Value in Rust or any in Go.',
    tool: ({ name, fields }, { isModern }) => {
      for (const key of ['inputSchema', 'outputSchema']) {
        const properties = members(member(fields.get(key), 'properties'))
        const [property, schema] = properties.find(([, value]) => value === 'true' || value === 'false') ?? []
        if (property === undefined) continue
        const seen = `In the ${key} of ${name}, the schema of "${property.slice(0, 80)}" is ${schema}.`
        if (!isModern) return seen + hostsOn(['sdk'], LOSES_LIST)
        // This revision allows it, but most servers give the same list to hosts on an earlier one.
        return {
          severity: 'warning',
          message: seen + hostsOn(['sdk'], `use an earlier revision. There they ${LOSES_LIST}`),
        }
      }
      return undefined
    },
  },
  {
    name: 'output-schema-refused',
    severity: 'error',
    section: 'outputSchema',
    consequence:
      'The official clients compile each outputSchema with Ajv, and cannot use a tool whose schema does not compile.',
    fix: 'Change or take out that keyword. In a pattern, escape only characters that have a meaning, and write a named group as (?<name>…).',
    tool: ({ name, fields }, { revision }) => {
      const schema = fields.get('outputSchema')
      const failure = schema?.[0] === '{' && compileFailure(schema, clientsSpeaking(revision))
      // A schema that is not valid at all has a check of its own.
      if (!failure || schemaProblem(schema)) return undefined
      return `In the outputSchema of ${name}, ${failure.problem}.${failure.effects}`
    },
  },
  {
    name: 'output-schema-misread',
    severity: 'warning',
    section: 'outputSchema',
    consequence: 'A result that fits the outputSchema may be turned into an error.',
    fix: 'Take out a multipleOf that is a decimal fraction. Bound a tuple with maxItems, not with items.',
    tool: ({ name, fields }, { revision }) => {
      const schema = fields.get('outputSchema') ?? ''
      const problem = /"(?:multipleOf|prefixItems)"/.test(schema) && misreading(parseSchema(schema), revision)
      return problem && `In the outputSchema of ${name}, ${problem}`
    },
  },
]
