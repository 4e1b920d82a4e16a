import { createReadStream } from 'node:fs'
import { stat } from 'node:fs/promises'
import type { Readable } from 'node:stream'
import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js'
import { codeOf, messageOf, UserError } from '@shared/errors'
import { MAX_CONFIG_BYTES } from '@shared/limits'

const tooLarge = (name: string): UserError =>
  new UserError(`${name} is over the limit of ${MAX_CONFIG_BYTES / 2 ** 20} MiB for such a file.`)

/** Reads a file that a person wrote: a config, a rules file, an env file. */
export async function readTextFile(path: string): Promise<string> {
  try {
    if ((await stat(path)).size > MAX_CONFIG_BYTES) throw tooLarge(path)
    return await readText(createReadStream(path), path)
  } catch (error) {
    if (error instanceof UserError) throw error
    const cause = codeOf(error) === 'ENOENT' ? 'does not exist.' : `cannot be read: ${messageOf(error)}`
    throw Object.assign(new UserError(`${path} ${cause}`), { code: codeOf(error) })
  }
}

export async function readText(stream: Readable, name: string): Promise<string> {
  const chunks: Buffer[] = []
  let size = 0
  for await (const chunk of stream as AsyncIterable<Buffer>) {
    chunks.push(chunk)
    if ((size += chunk.length) > MAX_CONFIG_BYTES) throw tooLarge(name)
  }
  const text = legacyHookDecode(Buffer.concat(chunks))
  if (text.includes('\0')) throw new UserError(`${name} is a binary file, not text.`)
  return text
}
