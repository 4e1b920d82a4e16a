import { mkdir, open, readlink, realpath, rename, rm, stat, writeFile } from 'node:fs/promises'
import { dirname, resolve, sep } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { codeOf, messageOf, UserError } from '@shared/errors'
import { backOffMs } from './back-off'
import { dataPath } from './paths'

type Piece = string | Uint8Array

export type FileContent = Piece | Iterable<Piece> | AsyncIterable<Piece>

export interface FileOptions {
  /** The file's permissions. Without it, a file that is replaced keeps its own. */
  mode?: number
  /** The permissions of a file that was not there. */
  newMode?: number
  /** Makes the missing folders above it, with these permissions. */
  folderMode?: number
}

/** For the files in the data folder. */
export const PRIVATE: FileOptions = { mode: 0o600, folderMode: 0o700 }

const MOST_RENAMES = 15
const RENAME_PAUSE_MS = { least: 20, most: 500 }
const OPEN_DESCRIPTOR = /^\/dev\/(?:stdout|stderr|fd\/\d+)$/

export const isDiskFull = (error: unknown): boolean => ['ENOSPC', 'EDQUOT'].includes(codeOf(error) ?? '')

export function whyUnwritable(error: unknown): string {
  if (isDiskFull(error)) return 'the disk is full'
  if (codeOf(error) === 'EROFS') return 'the file system is read-only'
  if (codeOf(error) === 'ENOENT') return 'its folder does not exist'
  return codeOf(error) === 'EACCES' ? 'permission is denied' : messageOf(error)
}

/** A failure of the disk, which must not be blamed on a server. */
export class WriteFailure extends UserError {}

export function cannotWrite(path: string, error: unknown): WriteFailure {
  const isOurs = path.startsWith(dataPath() + sep) && ['EROFS', 'EACCES'].includes(codeOf(error) ?? '')
  const advice = isOurs ? ' WIRESCOPE_HOME names another data folder.' : ''
  return new WriteFailure(`Cannot write ${path}: ${whyUnwritable(error)}. It was left as it was.${advice}`)
}

/** On Windows, a file cannot be replaced while a scanner or another reader has it open, which is seldom for long. */
async function replace(temporary: string, path: string): Promise<void> {
  for (let tries = 0; ; tries++) {
    try {
      return await rename(temporary, path)
    } catch (error) {
      const isBusy = process.platform === 'win32' && ['EPERM', 'EACCES', 'EBUSY'].includes(codeOf(error) ?? '')
      if (!isBusy || tries >= MOST_RENAMES) throw error
      await sleep(backOffMs(tries, RENAME_PAUSE_MS))
    }
  }
}

/** The one way to write a file: all of it, flushed and renamed into place, or an error with the old file intact. */
export async function writeWholeFile(path: string, content: FileContent, options: FileOptions = {}): Promise<void> {
  try {
    const old = await stat(path).catch(() => undefined)
    // A pipe or a device cannot be replaced, only written to.
    if (OPEN_DESCRIPTOR.test(path) || old?.isFile() === false) return await writeFile(path, content)
    if (options.folderMode) await mkdir(dirname(path), { recursive: true, mode: options.folderMode })
    const real = old ? await realpath(path) : resolve(dirname(path), await readlink(path).catch(() => resolve(path)))
    const temporary = `${real}.${Math.random().toString(36).slice(2, 10)}.tmp`
    const mode = options.mode ?? old?.mode
    const file = await open(temporary, 'wx', mode ?? options.newMode)
    try {
      try {
        await writeFile(file, content)
        // Only root may give a file away, and some file systems have no permissions.
        if (old) await file.chown(old.uid, old.gid).catch(() => {})
        if (mode !== undefined) await file.chmod(mode).catch(() => {})
        await file.sync()
      } finally {
        await file.close()
      }
      await replace(temporary, real)
    } catch (error) {
      await rm(temporary, { force: true })
      throw error
    }
  } catch (error) {
    throw error instanceof UserError ? error : cannotWrite(path, error)
  }
}
