import { expect, test } from 'vitest'
import { groupSessions } from '@shared/session-groups'

test('replays go under their session and restarts under the last, below the named ones', () => {
  const session = (path, minute, more) => {
    const startedAt = minute * 60_000
    return { path, startedAt, changedAt: startedAt + 60_000, isOwn: true, server: { name: 'shop' }, ...more }
  }
  const replay = (path, minute, replayOf) => session(path, minute, { kind: 'replay', replayOf })
  const groups = groupSessions([
    session('third start', 300),
    session('other server', 299, { server: { name: 'bank' } }),
    replay('second replay', 298, 'named'),
    session('second start', 280),
    replay('first replay', 270, 'named'),
    session('first start', 260),
    session('with rules', 259, { hasNotes: true }),
    replay('of a deleted one', 201, 'gone'),
    replay('of it too', 200, 'gone'),
    session('hours before', 100),
    session('a file', 2, { isOwn: false }),
    session('named', 1, { isNamed: true, hasNotes: true }),
  ])
  expect(groups.map((group) => [group.session, ...group.others].map(({ path }) => path).join(' > '))).toEqual([
    'a file',
    'named > second replay > first replay',
    'third start > second start > first start',
    'other server',
    'with rules',
    'of a deleted one > of it too',
    'hours before',
  ])
})
