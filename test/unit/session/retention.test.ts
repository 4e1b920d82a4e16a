import { readdirSync, utimesSync } from 'node:fs'
import { expect, vi } from 'vitest'
import { notesPath } from '../../../main/session/notes'
import { applyRetention } from '../../../main/session/retention'
import { test } from '../box'

test.for([
  [{}, ['fresh', 'live', 'month', 'named', 'week']],
  [{ keepDays: 10 }, ['fresh', 'live', 'named', 'week']],
  [{ keepMegabytes: 0.0045 }, ['fresh', 'live', 'named', 'week']],
  [{ keepMegabytes: 0.0001 }, ['fresh', 'live', 'named']],
])('retention %o takes the oldest, and never what is named, in use or new', async ([settings, kept], { box }) => {
  vi.stubEnv('WIRESCOPE_HOME', box.home)
  for (const [name, days] of Object.entries({ fresh: 0, week: 7, month: 30, named: 40, live: 50 })) {
    const time = Date.now() / 1000 - days * 86_400
    utimesSync(box.write(`data/sessions/${name}.jsonl`, 'x'.repeat(1000)), time, time)
  }
  box.write(notesPath('data/sessions/named.jsonl'), '{}')
  await applyRetention(settings, (path) => path.includes('live.'))
  expect(readdirSync(box.path('data/sessions')).flatMap((file) => /^(\w+)\.jsonl$/.exec(file)?.[1] ?? [])).toEqual(kept)
})
