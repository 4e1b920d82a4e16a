import { expect, test } from 'vitest'
import { typedValue } from '@main/cli/typed-value'

const LIMIT = { anyOf: [{ type: 'integer' }, { type: 'string', const: 'all' }, { type: 'null' }] }

test.for([
  ['5', LIMIT, '5'],
  ['all', LIMIT, '"all"'],
  ['null', { type: ['string', 'null'] }, 'null'],
  ['007', { type: 'string' }, '"007"'],
  ['1', { enum: ['1', '2'] }, '"1"'],
  ['1, 2', { type: 'array', items: { type: 'string' } }, '["1","2"]'],
  ['{"a":1.10}', { $ref: '#/$defs/map' }, '{"a":1.10}'],
])('%s typed for %j is sent as %s', ([typed, field, sent]) => {
  const schema = JSON.stringify({ properties: { field }, $defs: { map: { type: 'object' } } })
  expect(typedValue(typed, schema, ['field'])).toBe(sent)
})
