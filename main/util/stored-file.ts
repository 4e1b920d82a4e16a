import { readFile } from 'node:fs/promises'
import { z } from 'zod'
import { codeOf, messageOf, UserError } from '@shared/errors'
import { withLock } from './lock'
import { mistakesIn } from './mistakes'
import { PRIVATE, writeWholeFile } from './write-file'

const FORMAT = 1
const LOCK_WAIT_MS = 15_000

/** A small JSON file of ours that the app and the command line both change. */
export interface StoredFile<Content> {
  read(): Promise<Content>
  /** Reads, changes and writes under a lock, so that no other process's write is lost. */
  update<Result>(change: (content: Content) => Result | Promise<Result>): Promise<Result>
}

/** The schema gives the content of a missing file through its defaults, and should keep keys it does not know. */
export function storedFile<Content extends object>(path: string, schema: z.ZodType<Content>): StoredFile<Content> {
  async function read(): Promise<Content> {
    let parsed: unknown = {}
    try {
      parsed = JSON.parse(new TextDecoder().decode(await readFile(path)))
    } catch (error) {
      if (codeOf(error) !== 'ENOENT' && codeOf(error) !== 'ENOTDIR') throw unreadable(messageOf(error))
    }
    if (z.object({ wirescope: z.number().gt(FORMAT) }).safeParse(parsed).success) {
      throw new UserError(`${path} was made by a newer Wirescope. Upgrade to use it.`)
    }
    const checked = schema.safeParse(parsed)
    if (!checked.success) throw unreadable(mistakesIn(checked.error))
    return checked.data
  }

  function unreadable(cause: string): UserError {
    return new UserError(`${path} cannot be read, and was left as it is. Mend it or move it away.\n${cause}`)
  }

  function update<Result>(change: (content: Content) => Result | Promise<Result>): Promise<Result> {
    return withLock(path, LOCK_WAIT_MS, async (isHeld) => {
      const content = await read()
      const result = await change(content)
      if (!isHeld()) throw new UserError(`Another Wirescope process changed ${path} meanwhile. Try again.`)
      await writeWholeFile(path, `${JSON.stringify({ wirescope: FORMAT, ...content }, null, 2)}\n`, PRIVATE)
      return result
    })
  }

  return { read, update }
}
