import { createReadStream, readFileSync, statSync } from 'node:fs'
import type { Readable } from 'node:stream'
import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js'
import { codeOf, messageOf, UserError } from '@shared/errors'
import { MAX_CONFIG_BYTES } from '@shared/limits'
import { readUpTo } from './bytes'

const tooLarge = (name: string): UserError =>
  new UserError(`${name} is over the limit of ${MAX_CONFIG_BYTES / 2 ** 20} MiB for such a file.`)

/** Reads a file that a person wrote: a config, a rules file, an env file. */
export async function readTextFile(path: string): Promise<string> {
  try {
    if (statSync(path).size > MAX_CONFIG_BYTES) throw tooLarge(path)
    return await readText(createReadStream(path), path)
  } catch (error) {
    if (error instanceof UserError) throw error
    const cause = codeOf(error) === 'ENOENT' ? 'does not exist.' : `cannot be read: ${messageOf(error)}`
    throw Object.assign(new UserError(`${path} ${cause}`), { code: codeOf(error) })
  }
}

export async function readText(stream: Readable, name: string): Promise<string> {
  return decode(await readUpTo(stream, MAX_CONFIG_BYTES), name)
}

/** For a regular file that is known to be there. */
export function readTextFileSync(path: string): string {
  if (statSync(path).size > MAX_CONFIG_BYTES) throw tooLarge(path)
  return decode(readFileSync(path), path)
}

function decode(bytes: Buffer, name: string): string {
  if (bytes.length > MAX_CONFIG_BYTES) throw tooLarge(name)
  const text = legacyHookDecode(bytes)
  if (text.includes('\0')) throw new UserError(`${name} is a binary file, not text.`)
  return text
}
