/** Whether arguments fit a tool's input schema. Nothing that is generated is taken to be valid or invalid unasked. */
import type { Validity } from '@shared/generate'
import { walkSchema } from '@shared/json/schema'
import { asObject, type JsonObject, parseJson, printJson } from '@shared/json/value'
import type { Validation } from '@shared/presented'
import { validate } from '../schema/validate'

export type Judgement = Validation & { validity: Validity }

export function judgeOf(schema: JsonObject): (args: JsonObject) => Judgement {
  const strict = printJson(schema)
  const copy = asObject(parseJson(strict))
  for (const visit of walkSchema(copy)) visit.schema.delete('format')
  const withoutFormats = printJson(copy)
  return (args) => {
    const value = printJson(args)
    const validation = validate(strict, value)
    if (validation.unchecked) return { ...validation, validity: 'doubtful' }
    if (validation.problems.length === 0) return { ...validation, validity: 'valid' }
    const breaksOnlyFormats = withoutFormats !== strict && validate(withoutFormats, value).problems.length === 0
    return { ...validation, validity: breaksOnlyFormats ? 'doubtful' : 'invalid' }
  }
}
