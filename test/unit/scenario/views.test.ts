import fc from 'fast-check'
import { query } from 'jsonpath-rfc9535'
import { expect, test } from 'vitest'
import { Views } from '@main/scenario/file/views'
import { valueAt } from '@shared/diff/path'
import { parseJson, printJson } from '@shared/json/value'
import { SEEDED } from '../arbitraries'

test('a plain path finds what the JSONPath library finds, in its order, and says where', () => {
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 4 },
      fc.oneof(fc.nat(99), fc.constantFrom('[1]', null)),
      fc.array(tie('value'), { maxLength: 3 }),
      fc.array(tie('value'), { minLength: 2, maxLength: 3 }),
      fc.record({ a: tie('value'), b: tie('value') }),
    ),
  }))
  const segments = fc.array(fc.constantFrom('.a', '.b', '[0]', '[2]', '[*]', '[*]'), { maxLength: 3 })
  let several = 0
  fc.assert(
    fc.property(value, segments, fc.constantFrom(0, 2), (json, parts, indent) => {
      const [path, text] = [`$.json${parts.join('')}`, JSON.stringify(json, null, indent)]
      const found = new Views({ json: () => text }).find(path)
      expect(found.map((one) => JSON.parse(printJson(one.value)))).toEqual(query({ json }, path))
      for (const one of found) expect(valueAt(parseJson(`{"json":${text}}`), one.address)).toEqual(one.value)
      if (found.length > 1) several++
    }),
    { ...SEEDED, numRuns: 2000 },
  )
  expect(several).toBeGreaterThan(100)
})
