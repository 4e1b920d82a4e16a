/** Looks through a parsed JSON Schema. */
import { SCHEMAS } from '../../schema/schema-problem'

export type Schema = Record<string, unknown>

export const isSchema = (value: unknown): value is Schema =>
  typeof value === 'object' && value !== null && !Array.isArray(value)

/** What a keyword holds, with the step to each. */
function inside(keyword: string, value: unknown): Array<[step: string, value: unknown]> {
  const holds = SCHEMAS.get(keyword)
  if (holds === undefined || value === null) return []
  if (Array.isArray(value))
    return value.map((item) => [keyword === 'items' || keyword === 'prefixItems' ? '[]' : '', item])
  if (holds === 'map') return Object.entries(value as Schema).map(([key, item]) => [`.${key}`, item])
  return [[keyword === 'items' ? '[]' : '', value]]
}

/** Each schema in a schema, itself first, with its place as a caller would write it: `filter.tags[]`. */
export function schemasIn(root: unknown, follows: (keyword: string) => boolean = () => true): Array<[string, Schema]> {
  const found: Array<[string, Schema]> = isSchema(root) ? [['', root]] : []
  // The list grows as it is gone through, so depth costs no stack.
  for (const [path, schema] of found)
    for (const [keyword, value] of Object.entries(schema))
      for (const [step, inner] of follows(keyword) ? inside(keyword, value) : [])
        if (isSchema(inner)) found.push([`${path.slice(-200)}${step}`.replace(/^\./, ''), inner])
  return found
}

export const placesWhere = (schemas: Array<[string, Schema]>, test: (schema: Schema) => unknown): string[] =>
  schemas.flatMap(([path, schema]) => (test(schema) ? `"${path || 'the root'}"` : []))

export const hasType = ({ type }: Schema, wanted: string): boolean => [type].flat().includes(wanted)

export const atRoot = (schema: Schema | undefined, ...keywords: string[]): string[] =>
  keywords.filter((keyword) => schema?.[keyword] !== undefined)

export const propertiesOf = (schema: Schema | undefined): Schema =>
  isSchema(schema?.properties) ? schema.properties : {}
