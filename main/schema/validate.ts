import { type OutputUnit, type Schema, type SchemaDraft, Validator } from '@cfworker/json-schema'
import { messageOf } from '@shared/errors'
import { pointerTo } from '@shared/json/pointer'
import type { JsonText } from '@shared/json/text'
import type { SchemaProblem, Validation } from '@shared/presented'
import { append } from '../util/append'
import { withTimeLimit } from '../util/time-limit'
import { addAjvFormats } from './ajv-reading'
import { faultWords } from './schema-words'
import { hasRoundedNumber, withStandIns } from './stand-ins'

const VALIDATION_MS = 1000
const MOST_PROBLEMS = 100
/** These only say that something inside is wrong, and that something is reported too. */
const WRAPPERS =
  /^(?:properties|patternProperties|additionalProperties|unevaluated\w+|items|prefixItems|additionalItems|\$ref|\$recursiveRef|allOf|if|dependentSchemas)$/

/** Below this length of a value, it is the schema that is slow. */
const SHORT_VALUE = 256 * 1024
const MOST_VALIDATORS = 200
const TOO_SLOW = 'the schema takes too long to apply'

addAjvFormats()

const validators = new Map<JsonText, Validator>()
/** A schema that has run out of time is not tried again. */
const slowSchemas = new Set<JsonText>()

function draftOf({ $schema }: Schema): SchemaDraft {
  if (/draft-0[34]/.test(String($schema))) return '4'
  return /draft-0[67]/.test(String($schema)) ? '7' : '2020-12'
}

function apply(schemaText: JsonText, value: JsonText): OutputUnit[] {
  let validator = validators.get(schemaText)
  if (!validator) {
    const schema = JSON.parse(schemaText) as Schema
    validator = new Validator(schema, draftOf(schema), false)
    if (validators.size >= MOST_VALIDATORS) validators.clear()
    validators.set(schemaText, validator)
  }
  return nearest(validator.validate(JSON.parse(value)).errors)
}

function applyExactly(schema: JsonText, value: JsonText): OutputUnit[] {
  if (!hasRoundedNumber(schema) && !hasRoundedNumber(value)) return apply(schema, value)
  const standIns = withStandIns(schema, value)
  const errors = apply(standIns.schema, standIns.value)
  return errors.map((unit) => ({ ...unit, error: standIns.restore(unit.keyword, unit.error) }))
}

/** Without these keywords, the work is at most the schema's size times the value's. A time limit costs a thread each time. */
function mayBeSlow(schema: JsonText, value: JsonText): boolean {
  return /"(?:pattern|format|uniqueItems|\$\w*[rR]ef)|\\u00/.test(schema) || schema.length * value.length > 1e7
}

/** Holds a value against a schema, within a time limit, and with every number exact. It never throws. */
export function validate(schema: JsonText, value: JsonText): Validation {
  if (slowSchemas.has(schema)) return notValidated(`${TOO_SLOW}, as an earlier value showed`)
  try {
    const work = (): OutputUnit[] => applyExactly(schema, value)
    const errors = mayBeSlow(schema, value) ? withTimeLimit(VALIDATION_MS, TOO_SLOW, work) : work()
    const problems = new Map<string, SchemaProblem>()
    for (const problem of errors.map(problemOf))
      if (!problems.has(problem.pointer)) problems.set(problem.pointer, problem)
    return { problems: [...problems.values()].slice(0, MOST_PROBLEMS) }
  } catch (error) {
    if (messageOf(error) === TOO_SLOW && value.length < SHORT_VALUE) slowSchemas.add(schema)
    return notValidated(error instanceof RangeError ? 'the schema goes round in a circle' : messageOf(error))
  }
}

export function notValidated(cause: string): Validation {
  const [firstLine = ''] = cause.split('\n')
  return { problems: [], unchecked: `Not validated: ${firstLine.slice(0, 200).replace(/\.$/, '')}.` }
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
      append(variants, variant, inner)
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
  return { pointer, isFormat: keyword === 'format' || undefined, message: faultWords(keyword, error).slice(0, 300) }
}
