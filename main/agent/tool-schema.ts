/** A tool as the models' APIs take it: with a plain object at the root of its schema. */
import { keysOfReference } from '@shared/json/pointer'
import { type JsonText, member, stringAt } from '@shared/json/text'

type Schema = Record<string, unknown> & { properties?: Record<string, unknown>; required?: string[] }

const UNIONS = ['anyOf', 'oneOf']
const REFUSED_AT_ROOT = [...UNIONS, 'allOf', 'not', 'enum', '$ref']
const DEEPEST = 8

const isSchema = (value: unknown): value is Schema =>
  typeof value === 'object' && value !== null && !Array.isArray(value)

function targetOf(root: Schema, ref: unknown): unknown {
  const steps = typeof ref === 'string' && ref.startsWith('#/') ? keysOfReference(ref) : undefined
  return steps?.reduce<unknown>((at, step) => (isSchema(at) ? at[step] : at), root)
}

/** Every argument that any alternative has, and as required those that all of them require. */
function flatten(
  root: Schema,
  schema: unknown,
  seen: Set<unknown>,
): { fields: Array<[string, unknown]>; required: string[] } {
  if (!isSchema(schema) || seen.has(schema) || seen.size > DEEPEST) return { fields: [], required: [] }
  const partsOf = (given: unknown): Array<ReturnType<typeof flatten>> =>
    (Array.isArray(given) ? given : []).map((part: unknown) => flatten(root, part, new Set([...seen, schema])))
  const always = [...partsOf(schema.allOf), ...partsOf([targetOf(root, schema.$ref)])]
  const unions = UNIONS.map((keyword) => partsOf(schema[keyword]))
  const common = unions.flatMap(
    ([first, ...others]) =>
      first?.required.filter((name) => others.every(({ required }) => required.includes(name))) ?? [],
  )
  const own = Array.isArray(schema.required) ? schema.required : []
  const fields = [...always, ...unions.flat()].flatMap((part) => part.fields)
  return {
    fields: [
      ...new Map(
        [...Object.entries(schema.properties ?? {}), ...fields].map((field) => [JSON.stringify(field), field]),
      ).values(),
    ],
    required: [...new Set([...own, ...always.flatMap(({ required }) => required), ...common])],
  }
}

/** What the flat schema cannot say goes into the description, so that the model still knows it. */
export function forModel(tool: JsonText): { schema: object; description: string | undefined } {
  const given: unknown = JSON.parse(member(tool, 'inputSchema') ?? '{}')
  const root = isSchema(given) ? given : {}
  const description = stringAt(tool, 'description')
  const [refused, kept] = [true, false].map((is) =>
    Object.entries(root).filter(([key]) => REFUSED_AT_ROOT.includes(key) === is),
  )
  if (refused?.length === 0)
    return { schema: { ...root, type: 'object', properties: root.properties ?? {} }, description }
  const { fields, required } = flatten(root, root, new Set())
  const properties = Object.fromEntries(
    fields.map(([name]) => {
      const forms = fields.flatMap(([other, form]) => (other === name ? [form] : []))
      return [name, forms.length === 1 ? forms[0] : { anyOf: forms }]
    }),
  )
  const rule = `The arguments must also fit this schema: ${JSON.stringify(Object.fromEntries(refused ?? []))}`
  return {
    schema: { ...Object.fromEntries(kept ?? []), type: 'object', properties, required },
    description: description ? `${description}\n\n${rule}` : rule,
  }
}
