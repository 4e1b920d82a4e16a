import { afterEach, expect, test, vi } from 'vitest'
import * as traffic from '@shared/traffic'

const ROW = {
  place: { offset: 2 ** 40, length: 5, item: 1 },
  ending: undefined,
  lineNumber: 3,
  t: 0.25,
  tookMs: undefined,
  size: 0,
  from: 'server',
  kind: 'stray',
  state: 'none',
  isError: false,
  isEdited: false,
  isAside: false,
  flawBits: 0,
  method: '',
  tool: undefined,
  rule: undefined,
}

/** The table as it would be if there were this many kinds of flaw. */
function tableWithFlaws(count) {
  const FLAWS = Object.fromEntries(Array.from({ length: count }, (_, at) => [`flaw${at}`, { malformed: false }]))
  vi.resetModules()
  vi.doMock('@shared/traffic', () => ({ ...traffic, FLAWS }))
  return import('@main/session/row-table')
}

afterEach(() => vi.doUnmock('@shared/traffic'))

test('each flaw and each check is stored without touching anything else in its row', async () => {
  const { flawBit, flawsIn, RowTable } = await tableWithFlaws(32)
  const table = new RowTable()
  for (let at = 0; at < 5000; at++) {
    const row = { ...ROW, flawBits: flawBit(`flaw${at % 32}`), rule: `check${at % 300}` }
    const stored = table.get(table.add(row))
    expect(stored).toEqual(row)
    expect(flawsIn(stored.flawBits)).toEqual([`flaw${at % 32}`])
  }
})

test('more kinds of flaw than a row has room for are refused as the program loads', async () => {
  await expect(tableWithFlaws(33)).rejects.toThrow('32')
})
