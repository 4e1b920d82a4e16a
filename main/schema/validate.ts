import { type OutputUnit, type Schema, Validator } from '@cfworker/json-schema'
import { messageOf, UserError } from '@shared/errors'
import { pointerTo } from '@shared/json/pointer'
import type { JsonText } from '@shared/json/text'
import type { SchemaProblem, Validation } from '@shared/presented'
import { withTimeLimit } from '../util/time-limit'
import { faultWords } from './schema-words'
import { isSurelyQuick, type Work, workOf } from './schema-work'

const VALIDATION_MS = 1000
const MOST_PROBLEMS = 100
/** These only say that something inside is wrong, and that something is reported too. */
const WRAPPERS =
  /^(?:properties|patternProperties|additionalProperties|unevaluated\w+|items|prefixItems|additionalItems|\$ref|\$recursiveRef|allOf|if|dependentSchemas)$/

/** Below this length of a value, it is the schema that is slow. */
const SHORT_VALUE = 256 * 1024
const MOST_KNOWN = 200
const TOO_SLOW = 'the schema takes too long to apply'

/** By schema. One that has run out of time is not tried again. */
const known = new Map<JsonText, { validator: Validator; work: Work | undefined } | 'slow'>()

function validatorOf(schemaText: JsonText): Validator {
  const schema = JSON.parse(schemaText) as Schema
  const draft = /draft-0[34]/.test(String(schema.$schema))
    ? '4'
    : /draft-0[67]/.test(String(schema.$schema))
      ? '7'
      : '2020-12'
  return new Validator(schema, draft, false)
}

function errorsOf(schema: JsonText, value: JsonText): OutputUnit[] {
  if (known.size >= MOST_KNOWN) for (const [text, kept] of known) if (kept !== 'slow') known.delete(text)
  const ready = known.get(schema) ?? { validator: validatorOf(schema), work: workOf(schema) }
  if (ready === 'slow') throw new UserError(`${TOO_SLOW}, as an earlier value showed`)
  known.set(schema, ready)
  const apply = (): OutputUnit[] => nearest(ready.validator.validate(JSON.parse(value)).errors)
  if (isSurelyQuick(ready.work, value.length)) return apply()
  try {
    return withTimeLimit(VALIDATION_MS, TOO_SLOW, apply)
  } catch (error) {
    if (error instanceof UserError && value.length < SHORT_VALUE) known.set(schema, 'slow')
    throw error
  }
}

/** Both texts are parsed for this judgement alone: nothing from the copies is shown or sent. */
export function validate(schemaText: JsonText, valueText: JsonText): Validation {
  try {
    const errors = errorsOf(schemaText, valueText)
    const problems = new Map<string, SchemaProblem>()
    for (const problem of errors.map(problemOf))
      if (!problems.has(problem.pointer)) problems.set(problem.pointer, problem)
    return { problems: [...problems.values()].slice(0, MOST_PROBLEMS) }
  } catch (error) {
    const cause =
      error instanceof RangeError ? 'the schema goes round in a circle' : messageOf(error).split('\n')[0]?.slice(0, 200)
    return { problems: [], unchecked: `Not validated: ${cause?.replace(/\.$/, '')}.` }
  }
}

/** Of a union that nothing matches, keeps the faults of the variant that the value comes nearest to. */
function nearest(errors: OutputUnit[]): OutputUnit[] {
  const kept: OutputUnit[] = []
  for (let at = 0; at < errors.length;) {
    const error = errors[at++]!
    if (error.keyword !== 'anyOf' && error.keyword !== 'oneOf') {
      if (!WRAPPERS.test(error.keyword)) kept.push(error)
      continue
    }
    const prefix = `${error.keywordLocation}/`
    const variants = new Map<number, OutputUnit[]>()
    // A `false` schema's fault does not say where in the schema it stands, and belongs with the one before it.
    for (let variant = 0; errors[at]?.keywordLocation.startsWith(prefix) || errors[at]?.keyword === 'false'; at++) {
      const inner = errors[at]!
      if (inner.keyword !== 'false') variant = parseInt(inner.keywordLocation.slice(prefix.length))
      variants
        .set(variant, variants.get(variant) ?? [])
        .get(variant)
        ?.push(inner)
    }
    const distance = (faults: OutputUnit[]): number =>
      faults.reduce(
        (sum, { keyword, instanceLocation }) =>
          sum + (keyword === 'const' || (keyword === 'type' && instanceLocation === error.instanceLocation) ? 100 : 1),
        0,
      )
    const [best] = [...variants.values()].map(nearest).sort((a, b) => distance(a) - distance(b))
    kept.push(...(best?.length && !/\([1-9]\d* matches/.test(error.error) ? best : [error]))
  }
  return kept
}

function problemOf({ keyword, instanceLocation, error }: OutputUnit): SchemaProblem {
  const pointer = decodeURI(instanceLocation.slice(1))
  const missing = keyword === 'required' ? /"(.*)"/s.exec(error)?.[1] : undefined
  if (missing !== undefined)
    return { pointer: pointerTo(pointer, missing), message: 'This is required.', isMissing: true }
  if (keyword === 'false') return { pointer, message: 'The schema does not allow this.' }
  return {
    pointer,
    isFormat: keyword === 'format' || undefined,
    message: faultWords(keyword, error).slice(0, 300),
  }
}
