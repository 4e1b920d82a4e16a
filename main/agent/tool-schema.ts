/** A tool as the models' APIs take it: with a plain object at the root of its schema. */
import { isPlainSchema, type PlainSchema, resolveRef } from '@shared/json/schema'
import { type JsonText, member, stringAt } from '@shared/json/text'

const UNIONS = ['anyOf', 'oneOf']
const REFUSED_AT_ROOT = [...UNIONS, 'allOf', 'not', 'enum', '$ref']
const MAX_DEPTH = 8

interface FlatSchema {
  fields: Array<[string, unknown]>
  required: string[]
}

/** Collects the arguments of all alternatives. An argument is required only if all of them require it. */
function flatten(root: PlainSchema, schema: unknown, seen: Set<unknown>): FlatSchema {
  if (!isPlainSchema(schema) || seen.has(schema) || seen.size > MAX_DEPTH) return { fields: [], required: [] }
  const partsOf = (given: unknown): FlatSchema[] =>
    (Array.isArray(given) ? given : []).map((part: unknown) => flatten(root, part, new Set([...seen, schema])))
  const target = typeof schema.$ref === 'string' && resolveRef(schema.$ref, root)
  const always = [...partsOf(schema.allOf), ...partsOf([target])]
  const unions = UNIONS.map((keyword) => partsOf(schema[keyword]))
  const common = unions.flatMap(
    ([first, ...others]) =>
      first?.required.filter((name) => others.every(({ required }) => required.includes(name))) ?? [],
  )
  const own = Array.isArray(schema.required) ? schema.required : []
  const inherited = [...always, ...unions.flat()].flatMap((part) => part.fields)
  const fields = [...Object.entries(schema.properties ?? {}), ...inherited]
  return {
    fields: [...new Map(fields.map((field) => [JSON.stringify(field), field])).values()],
    required: [...new Set([...own, ...always.flatMap(({ required }) => required), ...common])],
  }
}

/** What the flat schema cannot say goes into the description, so that the model still knows it. */
export function forModel(tool: JsonText): { schema: object; description: string | undefined } {
  const given: unknown = JSON.parse(member(tool, 'inputSchema') ?? '{}')
  const root = isPlainSchema(given) ? given : {}
  const description = stringAt(tool, 'description')
  const refused = Object.entries(root).filter(([key]) => REFUSED_AT_ROOT.includes(key))
  if (refused.length === 0)
    return { schema: { ...root, type: 'object', properties: root.properties ?? {} }, description }
  const kept = Object.entries(root).filter(([key]) => !REFUSED_AT_ROOT.includes(key))
  const { fields, required } = flatten(root, root, new Set())
  const properties = fields.map(([name]) => {
    const forms = fields.filter(([other]) => other === name).map(([, form]) => form)
    return [name, forms.length === 1 ? forms[0] : { anyOf: forms }] as const
  })
  const rule = `The arguments must also fit this schema: ${JSON.stringify(Object.fromEntries(refused))}`
  return {
    schema: { ...Object.fromEntries(kept), type: 'object', properties: Object.fromEntries(properties), required },
    description: description ? `${description}\n\n${rule}` : rule,
  }
}
