/** Rows of several sessions are shown in the order in which they happened. */
import { appendFileSync } from 'node:fs'
import fc from 'fast-check'
import { expect, vi } from 'vitest'
import { SessionWriter } from '@main/session/writer'
import { Source } from '@main/workspace/viewer/source'
import { View } from '@main/workspace/viewer/view'
import { SEEDED } from '../arbitraries'
import { test } from '../box'

const SERVER = { name: 's', transport: 'stdio', command: 'x' }
const note = (n) => JSON.stringify({ jsonrpc: '2.0', method: `${n % 2 ? 'odd' : 'even'}/${n}` })
const numbersIn = (view) => view.page(0, 1000).rows.map(({ method }) => Number(method.split('/')[1]))

function sourceOf(path) {
  const source = new Source(path, vi.fn(), () => [])
  while (source.readOn());
  return source
}

test('sessions that began at different moments agree on the order of frames a tenth of a millisecond apart', ({
  box,
}) => {
  const writers = Array.from({ length: 40 }, (_, n) => new SessionWriter(box.path(`${n}.jsonl`), SERVER))
  const now = performance.now()
  for (const [n, writer] of writers.toReversed().entries()) {
    writer.frame({ t: now + n / 10, from: 'server', bytes: Buffer.from(note(n)) })
    writer.close()
  }
  const sources = writers.map(({ path }) => sourceOf(path))
  const view = new View(sources, '')
  view.advance(Infinity)
  const shown = numbersIn(view)
  for (const source of sources) source.close()
  expect(shown).toEqual([...writers.keys()])
})

test('a session that begins after the computer has slept has the right date', ({ box }) => {
  new SessionWriter(box.path('before.jsonl'), SERVER).close()
  const woken = Date.now() + 3_600_000
  vi.setSystemTime(woken)
  new SessionWriter(box.path('after.jsonl'), SERVER).close()
  vi.useRealTimers()
  expect(Math.abs(Date.parse(JSON.parse(box.read('after.jsonl')).startedAt) - woken)).toBeLessThanOrEqual(1)
})

test.for(['', 'odd'])(
  'with the filter "%s", the order does not depend on which file is read first',
  (query, { box }) => {
    const file = fc.nat(2)
    const steps = fc.array(fc.record({ written: file, read: file }), { maxLength: 20 })
    let run = 0
    const property = fc.property(steps, (given) => {
      const header = '{"wirescope":1,"startedAt":"2026-01-01T00:00:00Z","server":{"name":"s"}}\n'
      const sources = [0, 1, 2].map(() => sourceOf(box.write(`${run++}.jsonl`, header)))
      const view = new View(sources, query)
      const read = (source) => {
        while (source.readOn());
        view.advance(Infinity)
      }
      for (const [n, step] of given.entries()) {
        appendFileSync(sources[step.written].path, `{"t":${n},"from":"server","msg":${note(n)}}\n`)
        read(sources[step.read])
      }
      for (const source of sources) read(source)
      const shown = numbersIn(view)
      const found = view.page(0, 1000).rows.map((row) => view.find(row))
      for (const source of sources) source.close()
      expect(shown).toEqual([...given.keys()].filter((n) => !query || n % 2))
      expect(found).toEqual([...shown.keys()])
    })
    fc.assert(property, { ...SEEDED, numRuns: 100 })
  },
)
