import fc from 'fast-check'
import { expect, test } from 'vitest'
import { validate } from '@main/schema/validate'
import { isQuickPattern, withTimeLimit } from '@main/util/time-limit'
import { SEEDED } from '../arbitraries'

const TRAP = '^(a+)+$'
const BAIT = `${'a'.repeat(31)}!`
/** Each level tries the next one twice. */
const doubling = (keyword) =>
  Object.fromEntries(
    Array.from({ length: 23 }, (_, n) => [
      `d${n}`,
      n === 22 ? { type: 'string' } : { allOf: [0, 1].map(() => ({ [keyword]: `#/$defs/d${n + 1}` })) },
    ]),
  )

test.each([
  ['a pattern', JSON.stringify({ pattern: TRAP }), BAIT],
  ['a pattern under an escaped key', `{"\\u0070attern":"${TRAP}"}`, BAIT],
  ['a pattern of names', JSON.stringify({ patternProperties: { [TRAP]: {} } }), { [BAIT]: 1 }],
  ['references that double', JSON.stringify({ $defs: doubling('$ref'), $ref: '#/$defs/d0' }), 'a'],
  [
    'references under an escaped key',
    JSON.stringify({ $defs: doubling('$ref'), $ref: '#/$defs/d0' }).replaceAll('"$ref"', '"\\u0024ref"'),
    'a',
  ],
])('%s is stopped, and the value is not called valid', (_name, schema, value) => {
  expect(validate(schema, JSON.stringify(value)).unchecked).toBe('Not validated: the schema takes too long to apply.')
})

test('a pattern that is called quick ends on the texts that suit it worst', () => {
  const quantifier = fc.constantFrom('', '', '*', '+', '?', '*?', '{3}', '{2,}', '{0,40}')
  const { pattern } = fc.letrec((tie) => ({
    pattern: fc
      .array(fc.tuple(tie('atom'), quantifier), { minLength: 1, maxLength: 6 })
      .map((parts) => parts.flat().join('')),
    atom: fc.oneof(
      { maxDepth: 2 },
      fc.constantFrom('a', '.', '\\w', '[a)]', '\\1'),
      tie('pattern').map((inner) => `(${inner})`),
      tie('pattern').map((inner) => `(?=${inner})a`),
      fc.tuple(tie('pattern'), tie('pattern')).map(([one, other]) => `(?:${one}|${other})`),
    ),
  }))
  let tried = 0
  fc.assert(
    fc.property(pattern, (start) => {
      const source = `${start}[!?]`
      const length = [3000, 300, 60, 30].find((size) => isQuickPattern(source, size))
      if (length === undefined) return
      tried++
      expect(withTimeLimit(20_000, source, () => new RegExp(source).test('a'.repeat(length)))).toBe(false)
    }),
    { ...SEEDED, numRuns: 3000 },
  )
  expect(tried).toBeGreaterThan(100)
})
