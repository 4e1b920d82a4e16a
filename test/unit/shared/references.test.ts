/** Every reader of a schema follows a `$ref` to the place that Ajv does. */
import Ajv2020 from 'ajv/dist/2020.js'
import { describe, expect, test } from 'vitest'
import { forModel } from '@main/agent/tool-schema'
import { schemaProblem } from '@main/schema/schema-problem'
import { typesAt } from '@main/scenario/file/cells'
import { shapeOf } from '@shared/form/shape'
import { parseJson } from '@shared/json/value'

const order = { type: 'object', properties: { zip: { type: 'string' } }, required: ['zip'] }

describe.for([
  ['Page<Order>', '#/$defs/Page%3COrder%3E'],
  ['a/b~c', '#/$defs/a~1b~0c'],
  ['注文 一', '#/$defs/%E6%B3%A8%E6%96%87%20%E4%B8%80'],
])('%s as %s', ([name, $ref]) => {
  const schema = { $defs: { [name]: order }, anyOf: [{ $ref }, { type: 'integer' }] }
  const text = JSON.stringify(schema)

  test('is no fault of the schema', () => {
    expect([{ zip: '1' }, { zip: 1 }].map((value) => new Ajv2020().validate(schema, value))).toEqual([true, false])
    expect(schemaProblem(text)).toBeUndefined()
  })

  test('gives a cell its type', () => expect(typesAt(parseJson(text), ['zip'])).toEqual(['string']))

  test('gives a model its arguments', () =>
    expect(forModel(`{"inputSchema":${text}}`).schema.properties).toEqual(order.properties))

  test('names a choice in a form', () => {
    const root = parseJson(text)
    expect(shapeOf(root, root).variants[0].label).toBe(name)
  })
})

test('an anchor gives a cell its type', () => {
  const schema = { $defs: { order: { $anchor: 'order', ...order } }, $ref: '#order' }
  expect(new Ajv2020({ strict: false }).validate(schema, { zip: 1 })).toBe(false)
  expect(typesAt(parseJson(JSON.stringify(schema)), ['zip'])).toEqual(['string'])
})

test('a stray percent sign does not keep a schema from being judged', () =>
  expect(schemaProblem('{"$ref":"#/$defs/100%"}')).toBe('"#/$defs/100%" refers to nothing'))
