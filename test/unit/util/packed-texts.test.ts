import fc from 'fast-check'
import { expect, test } from 'vitest'
import { PackedTexts } from '@main/util/packed-texts'

/** Lengths on both sides of a block's size, and of the longest text that is packed. */
const repeats = fc.constantFrom(0, 1, 900, 4096, 5461, 8192, 16_383, 16_384, 65_536, 65_537)
const unit = fc.constantFrom('a', 'é', '€', '😀', '\ud800', '\ufeff', '\0')
const text = fc.option(
  fc.tuple(unit, repeats).map(([one, count]) => one.repeat(count)),
  { nil: undefined },
)

test('packed texts read as a Map of the same texts does, whatever is replaced or taken out', () => {
  const property = fc.property(fc.array(fc.tuple(fc.nat(40), text), { maxLength: 60, size: 'max' }), (changes) => {
    const packed = new PackedTexts()
    const plain = new Map()
    for (const [index, value] of changes) {
      packed.set(index, value)
      plain.set(index, value)
      expect(packed.get(index) === value).toBe(true)
    }
    for (let index = 0; index <= 41; index++) expect(packed.get(index) === plain.get(index)).toBe(true)
  })
  fc.assert(property, { seed: 1, numRuns: 25 })
})
