/** Finds places in a tool's input schema, and names them as a caller would write them: `filter.tags[]`. */
import { isPlainSchema, type PlainSchema, SCHEMA_KEYWORDS, type Visit } from '@shared/json/schema'

const LONGEST_PATH = 200

export function pathOf(visit: Visit<PlainSchema>): string {
  let path = ''
  for (let { place } = visit; place && path.length < LONGEST_PATH; place = place.parent.place) {
    if (place.keyword === 'items' || place.keyword === 'prefixItems') path = `[]${path}`
    else if (SCHEMA_KEYWORDS.get(place.keyword) === 'map') path = `.${place.key}${path}`
  }
  return path.replace(/^\./, '')
}

export const placeOf = (visit: Visit<PlainSchema>): string => `"${pathOf(visit) || 'the root'}"`

export const placesWhere = (visits: Array<Visit<PlainSchema>>, test: (schema: PlainSchema) => unknown): string[] =>
  visits.filter(({ schema }) => test(schema)).map(placeOf)

export const mayBeArray = ({ type }: PlainSchema): boolean => [type].flat().includes('array')

export const propertiesOf = (schema: PlainSchema | undefined): PlainSchema =>
  isPlainSchema(schema?.properties) ? schema.properties : {}
