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
  const save = watching(
    box,
    [box.path('app (old)/[id]/dist')].map((path) => (mkdirSync(path, { recursive: true }), path)),
  )
  const dist = 'app (old)/[id]/dist'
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
})
