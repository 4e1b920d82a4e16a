import { readdirSync } from 'node:fs'
import { expect } from 'vitest'
import { exportSession } from '@main/export/export'
import { exportSpans } from '@main/export/otlp/export'
import { test } from '../box'

const SESSION = [
  '{"wirescope":1,"startedAt":"2026-01-01T00:00:00Z","server":{"name":"s","transport":"http"}}',
  '{"t":0,"event":"http-request","http":1,"method":"POST","url":"http://127.0.0.1/mcp","headers":[]}',
  `{"t":1,"from":"client","http":1,"msg":{"id":1,"method":"ping","params":{"pad":"${'a '.repeat(400_000)}"}}}`,
  '{"t":2,"from":"server","http":1,"msg":{"id":1,"result":{}}}',
  '',
].join('\n')
const redaction = { secrets: [], tokens: false, paths: [] }

function exportAs(format, path, target, watch = {}) {
  if (format !== 'spans') return exportSession({ path, target, format, redaction }, watch)
  return exportSpans({ path, target, redaction, hasPayloads: false, onDamage() {}, ...watch })
}

test.for([
  ['session', 'a.html a.CSV a.xml a.txt a.pdf a.har a.json a.yaml a.jsonl.gz', 'a.jsonl a.ndjson a a.2026-01'],
  ['har', 'a.html a.jsonl a.csv', 'a.har a.json a'],
  ['spans', 'a.html a.har a.txt', 'a.json a.jsonl a'],
])('a %s is not written under the name of another format', async ([format, refused, taken], { box }) => {
  const path = box.write('s.jsonl', SESSION)
  const before = readdirSync(box.dir)
  for (const name of refused.split(' '))
    await expect(exportAs(format, path, box.path(name)), name).rejects.toThrow(/\.jsonl.*\.har.*--otlp/)
  expect(readdirSync(box.dir)).toEqual(before)
  for (const name of taken.split(' ')) await exportAs(format, path, box.path(name))
})

test.for(['session', 'har', 'spans'])(
  'a %s that is stopped at any point leaves the old file',
  async (format, { box }) => {
    const path = box.write('s.jsonl', SESSION)
    box.write('s.wirescope.json', '{"name":"named"}')
    const target = box.write('target', 'old')
    const before = readdirSync(box.dir)
    for (let stopAt = 1; ; stopAt++) {
      const stop = new AbortController()
      let reports = 0
      const onProgress = () => {
        if (++reports === stopAt) stop.abort()
      }
      const [{ status }] = await Promise.allSettled([
        exportAs(format, path, target, { signal: stop.signal, onProgress }),
      ])
      expect(status).toBe(stop.signal.aborted ? 'rejected' : 'fulfilled')
      if (!stop.signal.aborted) return expect(stopAt).toBeGreaterThan(2)
      expect([readdirSync(box.dir), box.read(target)]).toEqual([before, 'old'])
    }
  },
)
