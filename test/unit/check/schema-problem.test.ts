import Ajv from 'ajv'
import Ajv2020 from 'ajv/dist/2020.js'
import fc from 'fast-check'
import { expect, test } from 'vitest'
import { schemaProblem } from '@main/schema/schema-problem'
import { validate } from '@main/schema/validate'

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

test.for([
  [{ type: ['integer', 'null'] }, 'a', 'It must be a whole number or null, not text.'],
  [{ exclusiveMinimum: -1.5 }, -1.5, 'It must be more than -1.5.'],
  [{ maximum: 5 }, 9, 'It must be at most 5.'],
  [{ minLength: 3 }, 'a', 'It must have at least 3 characters.'],
  [{ maxProperties: 1 }, { a: 1, b: 2 }, 'It must have at most 1 member.'],
  [{ enum: ['a', 1] }, 2, 'It must be one of "a",1.'],
  [{ oneOf: [{}, {}] }, 2, 'It fits more than one of the allowed forms.'],
])('a value that breaks %j is told what it must be', ([keywords, value, message]) =>
  expect(validate(JSON.stringify(keywords), JSON.stringify(value)).problems).toMatchObject([{ message }]),
)
