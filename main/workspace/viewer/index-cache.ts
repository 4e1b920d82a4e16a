/** The index of a long session that has ended, kept so that it opens again at once. Any of these files may be deleted. */
import { createHash } from 'node:crypto'
import { readFileSync, statSync } from 'node:fs'
import { readdir, rm, stat } from 'node:fs/promises'
import { deserialize, serialize } from 'node:v8'
import type { Checker } from '../../check/checker'
import type { SessionIndex } from '../../session/session-index'
import { dataPath, installedPath } from '../../util/paths'
import { PRIVATE, writeWholeFile } from '../../util/write-file'

export const LEAST_CACHED_ROWS = 100_000
const MOST_FILES = 8
/** Raise it whenever the saved form of an index changes. */
const VERSION = 3

interface Cached {
  stamp: string
  index: SessionIndex['saved']
  checker: Checker['saved']
}

const fileFor = (path: string): string =>
  dataPath('cache', createHash('sha256').update(path).digest('hex').slice(0, 24))

/** All that an index depends on: the file, the muted checks, and the build that made it. */
export function stampOf(path: string, muted: string[]): string {
  const files = [path, installedPath('out/main/viewer.cjs')].map((file) => statSync(file, { throwIfNoEntry: false }))
  return JSON.stringify([VERSION, files.map((file) => [file?.size, file?.mtimeMs, file?.ctimeMs]), muted])
}

/** Returns whether the cache had an index that is up to date. */
export function restoreIndex(stamp: string, index: SessionIndex, checker: Checker): boolean {
  let cached: Cached
  try {
    cached = deserialize(readFileSync(fileFor(index.reader.path))) as Cached
  } catch {
    return false
  }
  if (cached.stamp !== stamp) return false
  index.restore(cached.index)
  checker.restore(cached.checker)
  return true
}

export async function keepIndex(stamp: string, index: SessionIndex, checker: Checker): Promise<void> {
  const cached: Cached = { stamp, index: index.saved, checker: checker.saved }
  await writeWholeFile(fileFor(index.reader.path), serialize(cached), PRIVATE)
  const paths = (await readdir(dataPath('cache'))).map((name) => dataPath('cache', name))
  const files = await Promise.all(paths.map(async (path) => ({ path, time: (await stat(path)).mtimeMs })))
  for (const { path } of files.sort((a, b) => b.time - a.time).slice(MOST_FILES)) await rm(path, { force: true })
}

export const forgetIndex = (path: string): Promise<void> => rm(fileFor(path), { force: true }).catch(() => {})
