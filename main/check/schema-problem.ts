import { Ajv } from 'ajv'
import { Ajv2020 } from 'ajv/dist/2020.js'
import { MAX_JSON_DEPTH } from '@shared/limits'
import type { JsonText } from '@shared/json/text'

const OPTIONS = { strict: false, validateFormats: false, logger: false } as const

let dialects: { old: Ajv; current: Ajv2020 } | undefined

/** A `$ref` to a place inside the schema that is not there. */
function danglingRef(node: unknown, root: object, depth = 0): string | undefined {
  if (typeof node !== 'object' || node === null || depth > MAX_JSON_DEPTH) return undefined
  for (const [key, value] of Object.entries(node)) {
    if (key === '$id' && node !== root && typeof value === 'string') return undefined
    const isLocal = key === '$ref' && typeof value === 'string' && value.startsWith('#/')
    if (isLocal) {
      const steps = value
        .split('/')
        .slice(1)
        .map((step) => decodeURIComponent(step).replaceAll('~1', '/').replaceAll('~0', '~'))
      if (steps.reduce<unknown>((at, step) => (at as Record<string, unknown> | undefined)?.[step], root) === undefined)
        return value
    }
    const found = /^(?:default|examples|const|enum)$/.test(key) ? undefined : danglingRef(value, root, depth + 1)
    if (found) return found
  }
  return undefined
}

/** Why a JSON object is no valid JSON Schema. With no dialect named, either of the two in use will do. */
export function schemaProblem(text: JsonText): string | undefined {
  try {
    const { $schema = '', ...schema } = JSON.parse(text) as Record<string, unknown>
    const { old, current } = (dialects ??= { old: new Ajv(OPTIONS), current: new Ajv2020(OPTIONS) })
    const fitting =
      $schema === ''
        ? [current, old]
        : /2020-12/.test(String($schema))
          ? [current]
          : /draft-07/.test(String($schema))
            ? [old]
            : []
    if (fitting.length > 0 && !fitting.some((dialect) => dialect.validateSchema(schema))) {
      const [error] = fitting[0]?.errors ?? []
      return `${error?.instancePath || '/'} ${error?.message}`
    }
    const ref = text.includes('"$ref"') && danglingRef(schema, schema)
    return ref ? `"${ref}" refers to nothing` : undefined
  } catch {
    return undefined // too deep to judge
  }
}
