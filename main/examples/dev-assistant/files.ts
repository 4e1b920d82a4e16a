import { constants, open, realpath } from 'node:fs/promises'
import { join, resolve, sep } from 'node:path'

const MAX_BYTES = 5_000_000

export async function readInside(root: string, path: string): Promise<string> {
  // A missing file and one outside the root get the same message, so that the answer does not tell which files exist outside.
  const refusal = new Error(`There is no file ${path} inside the root.`)
  const real = await realpath(resolve(root, path)).catch(() => Promise.reject(refusal))
  // The separator matters, because as text /srv/app-old begins with /srv/app.
  if (!real.startsWith(join(await realpath(root), sep))) throw refusal

  const file = await open(real, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK)
  try {
    const found = await file.stat()
    if (!found.isFile()) throw refusal
    if (found.size > MAX_BYTES) throw new Error(`${path} is over the limit of 5 MB.`)
    return await file.readFile('utf8')
  } finally {
    await file.close()
  }
}
