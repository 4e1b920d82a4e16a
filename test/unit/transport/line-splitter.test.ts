import fc from 'fast-check'
import { expect, test } from 'vitest'
import { LineSplitter } from '@main/transport/line-splitter'
import { chunksOf, cuts, SEEDED, streamBytes } from '../arbitraries'

function split(chunks, limit = Infinity) {
  const lines = []
  const splitter = new LineSplitter(limit, {
    line: (bytes, eol) => lines.push([bytes.toString('latin1'), eol]),
    oversize: (size) => lines.push(size),
  })
  for (const chunk of chunks) splitter.push(chunk)
  splitter.flush()
  return lines
}

test('lines and their endings add up to the stream, however it is chunked', () => {
  fc.assert(
    fc.property(streamBytes, cuts, (bytes, places) => {
      const lines = split(chunksOf(bytes, places))
      expect(lines.flat().join('')).toBe(bytes.toString('latin1'))
      expect(lines.filter(([line]) => line.includes('\n'))).toEqual([])
      expect(lines).toEqual(split([bytes]))
    }),
    SEEDED,
  )
})

test('a line past the limit is counted, and costs its neighbours nothing', () => {
  const bytes = Buffer.from('12345\r\n123456\nok\n1234567890')
  fc.assert(
    fc.property(cuts, (places) => {
      expect(split(chunksOf(bytes, places), 5)).toEqual([['12345', '\r\n'], 6, ['ok', '\n'], 10])
    }),
    SEEDED,
  )
})
