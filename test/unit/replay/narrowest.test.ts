import { expect, test } from 'vitest'
import { narrowestTemplate } from '@shared/diff/narrowest'

const NOW = Date.parse('2026-03-01T10:00:00Z')

test.each([
  ['0.912', '0.91', '{number 0.91..0.912}'],
  ['Took 12 ms for {3} rows', 'Took 9 ms for {3} rows', 'Took {number 9..12} ms for {{3} rows'],
  ['at 2026-01-01T09:00:00Z', 'at 2026-03-01T10:00:00Z', 'at {now}'],
  ['due 2026-01-01', 'due 2027-05-05', 'due {time}'],
  ['order 3f0c6f0e-8a54-4c3b-9d57-0b6f4f1a2c11', 'order 9b1deb4d-3b7d-4bad-9bdd-2b0d7b3dcb6d', 'order {uuid}'],
  ['3 open', '4 closed', undefined],
  ['a1b2', 'a3b4', undefined],
])('the narrowest template for %s and %s is %s', (before, after, template) => {
  expect(narrowestTemplate(before, after, [NOW, NOW])).toBe(template)
})
