import { expect, test } from 'vitest'
import { numberHole } from '@main/replay/learn/numbers'

const holeOf = ([recorded, ...seen], unit = '') => numberHole(recorded, seen, { words: 'now', unit })
const topOf = ({ pattern }) => Number(/\.\.([\d.]+)\}/.exec(pattern)[1])

test('a range that few values leave far wider than they are gets more runs, and narrows', () => {
  expect(holeOf(['1.4', '4.3', '2.0', '3.1']).runs).toBe(5)
  expect(topOf(holeOf(['1.4', '4.3', '2.0', '3.1', '1.9', '3.8']))).toBeLessThan(20)
})

test('a share that never was over 100% may not be', () => {
  expect(topOf(holeOf(['61', '83', '70', '66'], '% humid'))).toBe(100)
  expect(topOf(holeOf(['61', '130', '70', '66'], '% of a core'))).toBeGreaterThan(130)
})
