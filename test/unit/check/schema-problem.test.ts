import Ajv from 'ajv'
import Ajv2020 from 'ajv/dist/2020.js'
import fc from 'fast-check'
import { expect, test } from 'vitest'
import { schemaProblem } from '@main/check/schema-problem'

const KEYWORDS =
  `type required multipleOf dependentRequired enum examples const default $comment title description format
  contentMediaType contentEncoding uniqueItems readOnly writeOnly deprecated minimum maximum exclusiveMinimum minLength
  maxItems minProperties minContains items additionalItems contains additionalProperties propertyNames not if else
  unevaluatedItems unevaluatedProperties contentSchema allOf anyOf oneOf prefixItems properties patternProperties
  definitions $defs dependentSchemas dependencies unknown`.split(/\s+/)

const plain = fc.constantFrom(
  true,
  null,
  0,
  -1,
  2,
  1.5,
  'string',
  'text',
  [],
  {},
  ['a'],
  ['a', 'a'],
  ['null', 'string'],
)
const { schema } = fc.letrec((tie) => ({
  schema: fc.dictionary(fc.constantFrom(...KEYWORDS), tie('value'), { minKeys: 1, maxKeys: 2 }),
  value: fc.oneof(
    { maxDepth: 3 },
    { arbitrary: plain, weight: 4 },
    tie('schema'),
    fc.tuple(tie('value')),
    fc.record({ a: tie('value') }),
  ),
}))

// Ajv's copy of draft-07 wants an enum to have one value or more, each once, where the specification only advises it.
const isAdviceOnly = (errors) =>
  errors.some(({ instancePath, keyword }) => instancePath.endsWith('/enum') && keyword !== 'type')

test.for([
  ['http://json-schema.org/draft-07/schema#', Ajv],
  ['https://json-schema.org/draft/2020-12/schema', Ajv2020],
])('a schema of %s is faulted exactly when its meta-schema refuses it', ([$schema, Validator]) => {
  const ajv = new Validator({ validateFormats: false, allErrors: true })
  const verdicts = fc.sample(schema, { seed: 1, numRuns: 2000 }).flatMap((keywords) => {
    const made = { $schema, ...keywords }
    const isValid = ajv.validateSchema(made)
    if (!isValid && isAdviceOnly(ajv.errors)) return []
    expect(schemaProblem(JSON.stringify(made)) === undefined, JSON.stringify(made)).toBe(isValid)
    return isValid
  })
  for (const verdict of [true, false]) expect(verdicts.filter((other) => other === verdict).length).toBeGreaterThan(200)
})
