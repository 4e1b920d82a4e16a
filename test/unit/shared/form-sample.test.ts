import Ajv from 'ajv'
import { expect, test } from 'vitest'
import { z } from 'zod'
import { validate } from '@main/schema/validate'
import { sampleOf, validSampleOf } from '@shared/form/sample'
import { parseJson, printJson } from '@shared/json/value'

const text = (pattern, more) => ({ type: 'string', pattern, ...more })
const zod = (type) => ({ ...z.toJSONSchema(type), $schema: undefined })

const FIELDS = [
  text('^[A-Z]{1,3}-\\d+$'),
  text('^[a-z0-9-]+$', { minLength: 20, maxLength: 24 }),
  text('^#[0-9a-fA-F]{6}$', { default: 'red' }),
  text('^(?<owner>[\\w.-]+)/(?:main|v\\d\\.\\d)$'),
  text('^(?=.*\\d)(?=.*[A-Z]).{8,}$'),
  text('^[\\u4e00-\\u9fa5]{2,4}$'),
  text('^\\p{Lu}\\p{Ll}+$'),
  text('\\.json$'),
  text('^https://github\\.com/.+$', { format: 'uri' }),
  zod(z.email()),
  zod(z.uuid()),
  zod(z.iso.datetime()),
  { type: 'array', items: text('^t\\d$'), minItems: 3, uniqueItems: true },
  { type: 'array', items: { enum: ['a', 'b'] }, minItems: 2, uniqueItems: true },
  { type: 'array', items: [{ type: 'integer' }, text('^[xy]$')], additionalItems: false },
  { type: 'object', patternProperties: { '^x-[a-z]+$': { type: 'integer' } }, additionalProperties: false },
]

test.for(FIELDS.map((field) => [JSON.stringify(field).slice(0, 70), field]))(
  'another validator accepts the sample for %s',
  async ([, field]) => {
    const schema = JSON.stringify({ type: 'object', properties: { field }, required: ['field'] })
    const faultsIn = async (value) => validate(schema, value).problems.map(({ pointer }) => pointer)
    const sample = await validSampleOf(parseJson(schema), faultsIn)
    const ajv = new Ajv({ strict: false, validateFormats: false })
    expect(ajv.validate(JSON.parse(schema), JSON.parse(sample)), sample).toBe(true)
  },
)

test.for(['((a{9999}){9999}){9999}', '(', `(a)${Array.from({ length: 9 }, (_, at) => `(\\${at + 1}{9})`).join('')}`])(
  'a pattern that is broken or explosive gets a plain sample: %s',
  (pattern) => expect(printJson(sampleOf(parseJson(JSON.stringify(text(pattern)))))).toBe('"sample"'),
)

test('a format that is named like a member of every object gives a text', () => {
  expect(sampleOf(parseJson('{"type":"string","format":"constructor"}'))).toEqual(expect.any(String))
})
