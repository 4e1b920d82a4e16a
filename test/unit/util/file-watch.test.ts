import { mkdirSync, renameSync, rmSync, symlinkSync } from 'node:fs'
import { relative } from 'node:path'
import { expect } from 'vitest'
import { FileWatch } from '@main/util/file-watch'
import { until } from '../../support'
import { test } from '../box'

function watching(box, patterns, base = box.dir) {
  const changed = []
  const onChange = (path) => changed.push(relative(box.dir, path).replaceAll('\\', '/'))
  const watch = new FileWatch(patterns, base, { onChange, onProblem: (problem) => changed.push(problem) })
  box.cleanups.push(() => watch.close())
  /** A burst of changes is told by its last, so what must be passed over is written after what must not. */
  return async (wanted, ...passedOver) => {
    await watch.ready
    for (const name of [wanted, ...passedOver].filter((one) => typeof one === 'string')) box.write(name, 'x')
    if (typeof wanted === 'function') wanted()
    await until(() => changed.length > 0)
    return changed.splice(0).at(-1)
  }
}

test('a glob takes its files, in new folders too, and leaves the rest', async ({ box }) => {
  for (const name of ['src/a.ts', 'src/a.md', 'src/gen/b.ts', 'src/node_modules/c.ts', 'lib/d.py', 'lib/in/e.py'])
    box.write(name, '')
  const save = watching(box, ['src/**/*.{ts,js}', 'lib\\*.py', '!src/gen'])
  expect(await save('src/a.ts', 'src/a.md', 'src/gen/b.ts', 'src/node_modules/c.ts', 'other.ts')).toBe('src/a.ts')
  expect(await save('src/新/deep/f.js')).toBe('src/新/deep/f.js')
  expect(await save('lib/d.py', 'lib/in/e.py')).toBe('lib/d.py')
})

test('a folder is watched again after a build has removed it, and what editors and servers drop is noise', async ({
  box,
}) => {
  const dist = 'app (old)/[id]/dist'
  mkdirSync(box.path(dist), { recursive: true })
  const save = watching(box, [box.path(dist)])
  expect(await save(`${dist}/a.js`, `${dist}/out.log`, `${dist}/.a.js.swp`, `${dist}/4913`)).toBe(`${dist}/a.js`)
  await save(() => rmSync(box.path(dist), { recursive: true }))
  expect(await save(`${dist}/b.js`)).toBe(`${dist}/b.js`)
})

test('a file is followed when it is saved by renaming, or through a link', async ({ box }) => {
  box.write('app/server.py', '')
  symlinkSync(box.write('elsewhere/.env', ''), box.path('app/.env'))
  const save = watching(box, ['server.py', '.env'], box.path('app'))
  for (const round of ['1', '2'])
    expect(await save(() => renameSync(box.write('app/new', round), box.path('app/server.py')))).toBe('app/server.py')
  expect(await save('elsewhere/.env')).toBe('elsewhere/.env')
  for (const round of ['1', '2'])
    expect(await save(() => renameSync(box.write('elsewhere/new', round), box.path('elsewhere/.env')))).toBe(
      'elsewhere/.env',
    )
})

test('a save that comes before the first scan has ended is not missed', async ({ box }) => {
  box.write('src/a.ts', '')
  const changed = []
  const watch = new FileWatch(['src'], box.dir, { onChange: (path) => changed.push(path), onProblem: expect.fail })
  box.cleanups.push(() => watch.close())
  for (const end = Date.now() + 20; Date.now() < end;) box.write('src/b.ts', 'x')
  await until(() => changed.length > 0)
  expect(changed).toEqual([box.path('src/b.ts')])
})

test('a linked folder is followed only where a pattern names it, and a root may come later', async ({ box }) => {
  box.write('real/a.ts', '')
  box.write('other/b.ts', '')
  symlinkSync(box.path('real'), box.path('src'))
  symlinkSync(box.path('other'), box.path('real/other'))
  symlinkSync(box.path('real'), box.path('real/loop'))
  const save = watching(box, ['src', 'out/lib/*.js'])
  expect(await save('real/a.ts', 'other/b.ts')).toBe('src/a.ts')
  expect(await save('out/lib/c.js')).toBe('out/lib/c.js')
  await save(() => rmSync(box.path('out'), { recursive: true }))
  expect(await save('out/lib/d.js')).toBe('out/lib/d.js')
})

test('past the limit on folders, there is one warning @survey', async ({ box }) => {
  for (let at = 0; at < 10_010; at++) mkdirSync(box.path(`src/${at}`), { recursive: true })
  const problems = []
  const watch = new FileWatch(['src'], box.dir, { onChange: expect.fail, onProblem: (text) => problems.push(text) })
  await watch.ready
  watch.close()
  expect(problems).toEqual(['Only the first 10,000 folders are watched. Narrow the patterns.'])
})
