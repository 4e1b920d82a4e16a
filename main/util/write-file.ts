import { mkdir, open, readlink, realpath, rename, rm, stat, writeFile } from 'node:fs/promises'
import { dirname, resolve } from 'node:path'
import { codeOf, messageOf, UserError } from '@shared/errors'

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

const OPEN_DESCRIPTOR = /^\/dev\/(?:stdout|stderr|fd\/\d+)$/

export const isDiskFull = (error: unknown): boolean => ['ENOSPC', 'EDQUOT'].includes(codeOf(error) ?? '')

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
      await rename(temporary, real)
    } catch (error) {
      await rm(temporary, { force: true })
      throw error
    }
  } catch (error) {
    if (error instanceof UserError) throw error
    const cause = isDiskFull(error) ? 'the disk is full' : messageOf(error)
    throw new UserError(`Cannot write ${path}: ${cause}. It was left as it was.`)
  }
}
