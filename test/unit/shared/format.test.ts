import { expect, test } from 'vitest'
import { formatNumber } from '@shared/format'

test.for([0, 999, 1000, -1000, 100_000, 1_234_567.5, Number.MAX_SAFE_INTEGER])(
  '%d is grouped as in English',
  (value) => {
    expect(formatNumber(value)).toBe(value.toLocaleString('en'))
  },
)
