/** Rewrites a schema so that our validator judges a value as the official clients' Ajv does. */
import { format as validatorFormats } from '@cfworker/json-schema'
import { fullFormats } from 'ajv-formats/dist/formats.js'
import { walkSchema } from '@shared/json/schema'
import type { JsonText } from '@shared/json/text'
import { asArray, asString, isJsonObject, parseJson, printJson, tryParseJson } from '@shared/json/value'

/** Marks a format that is judged by Ajv's rule for it. */
export const AJV_FORMAT = 'ajv:'
const MOST_REWRITTEN = 200

/** Our validator applies formats only to strings. */
const NUMBER_FORMATS = new Map([
  ['int32', '{"if":{"type":"number"},"then":{"type":"integer","minimum":-2147483648,"maximum":2147483647}}'],
  ['int64', '{"if":{"type":"number"},"then":{"type":"integer"}}'],
])

/** Teaches our validator Ajv's formats, under names of their own. */
export function addAjvFormats(): void {
  for (const [name, format] of Object.entries(fullFormats)) {
    const isDefinition = typeof format === 'object' && !(format instanceof RegExp)
    if (isDefinition && format.type === 'number') continue
    const rule: unknown = isDefinition ? format.validate : format
    if (rule instanceof RegExp) validatorFormats[AJV_FORMAT + name] = (text) => rule.test(text)
    else if (typeof rule === 'function') validatorFormats[AJV_FORMAT + name] = (text) => rule(text) === true
  }
}

function rewrite(text: JsonText): JsonText {
  const root = tryParseJson(text)
  if (!isJsonObject(root)) return text
  // Draft-07 passes over the keywords beside a $ref, and Ajv applies them in every dialect.
  if (text.includes('"$ref"') && /draft-0[67]/.test(asString(root.get('$schema')) ?? '')) root.delete('$schema')
  for (const { schema } of walkSchema(root)) {
    const format = asString(schema.get('format'))
    if (format === undefined) continue
    schema.set('format', AJV_FORMAT + format)
    const bounds = NUMBER_FORMATS.get(format)
    if (bounds) schema.set('allOf', [...asArray(schema.get('allOf')), parseJson(bounds)])
  }
  return printJson(root)
}

const rewritten = new Map<JsonText, JsonText>()

/** Gives the same text where Ajv and our validator agree. */
export function asAjvReads(schema: JsonText): JsonText {
  let reading = rewritten.get(schema)
  if (reading === undefined) {
    reading = /"format"|draft-0[67]/.test(schema) ? rewrite(schema) : schema
    if (rewritten.size >= MOST_REWRITTEN) rewritten.clear()
    rewritten.set(schema, reading)
  }
  return reading
}
