import Ajv from 'ajv/dist/2020'
import fc from 'fast-check'
import { expect, test } from 'vitest'
import { validate } from '@main/schema/validate'
import { SEEDED } from '../arbitraries'

const said = (schema, value) => {
  const { problems, unchecked } = validate(schema, value)
  return unchecked ?? problems[0]?.message
}

test.each([
  ['{"maximum":9007199254740992}', '9007199254740992', '9007199254740993', 'at most 9007199254740992.'],
  ['{"exclusiveMinimum":0.1}', '0.10000000000000000001', '0.1000000000000000000', 'more than 0.1.'],
  ['{"minimum":1e-400}', '2e-400', '0', 'at least 1e-400.'],
  ['{"type":"integer"}', '1e999999999', '1.0000000000000001', 'a whole number'],
  ['{"const":9007199254740993}', '9007199254740993.0', '9007199254740992', 'be 9007199254740993.'],
  ['{"enum":[{"minLength":3},9007199254740993]}', '{"minLength":3}', '9007199254740992', ':3},9007199254740993.'],
  ['{"multipleOf":3}', '9007199254740993', '9007199254740995', 'a multiple of 3.'],
  ['{"multipleOf":0.01}', '90071992547409.93', '0.010000000000000000001', 'a multiple of 0.01.'],
  ['{"uniqueItems":true}', '[9007199254740992,9007199254740993]', '[9007199254740993,9.007199254740993e15]', 'same'],
  [
    '{"properties":{"const":{"maxItems":1}}}',
    '{"const":[9007199254740993]}',
    '{"const":[1,9007199254740993]}',
    '1 item',
  ],
  ['{"$ref":"#/x/a","x":{"a":{"maximum":1}}}', '0.99999999999999999999', '1.00000000000000000001', 'at most 1.'],
])('%s takes %s, and not %s', (schema, good, bad, words) => {
  expect(said(schema, good)).toBeUndefined()
  expect(said(schema, bad)).toContain(words)
})

test('large integers are judged as arithmetic on bigints says', () => {
  const large = fc.bigInt(-20n, 20n).map((offset) => 2n ** 63n + offset)
  fc.assert(
    fc.property(large, large, large, fc.bigInt(1n, 6n), (value, least, below, step) => {
      const schema = `{"minimum":${least},"exclusiveMaximum":${below},"multipleOf":${step}}`
      expect(said(schema, `${value}`) === undefined).toBe(value >= least && value < below && value % step === 0n)
    }),
    { ...SEEDED, numRuns: 500 },
  )
})

test('a long number elsewhere in a value changes nothing of how the others are judged', () => {
  const quarter = fc.integer({ min: -12, max: 12 }).map((count) => count / 4)
  const step = fc.constantFrom(0.5, 0.75, 1, 2)
  const rule = fc.record(
    { type: fc.constant('integer'), minimum: quarter, maximum: quarter, multipleOf: step, const: quarter },
    { requiredKeys: [] },
  )
  const ajv = new Ajv({ strict: false })
  fc.assert(
    fc.property(rule, rule, quarter, (first, second, n) => {
      const schema = { properties: { n: { oneOf: [first, second] } } }
      const verdict = said(JSON.stringify(schema), `{"n":${n},"id":9007199254740993}`)
      expect(verdict === undefined).toBe(ajv.validate(schema, { n }))
    }),
    { ...SEEDED, numRuns: 300 },
  )
})
