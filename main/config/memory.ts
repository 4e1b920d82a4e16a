/** What the user has typed for each tool, prompt and console, kept across reconnects and restarts. */
import { createHash } from 'node:crypto'
import { rm } from 'node:fs/promises'
import { z } from 'zod'
import { UserError } from '@shared/errors'
import type { Memory, MemoryChange } from '@shared/ipc/servers'
import { dataPath } from '../util/paths'
import { storedFile, type StoredFile } from '../util/stored-file'
import { forgetSecrets, ownersLike } from './vault'

const MOST_EARLIER = 20
/** Longer texts, such as an attached file, can still be reopened from the traffic. */
export const LONGEST_KEPT = 256 * 1024

const schema = z.looseObject({
  draft: z.string().optional(),
  earlier: z.array(z.object({ at: z.number(), text: z.string() })).default(() => []),
  saved: z.array(z.object({ name: z.string(), text: z.string() })).default(() => []),
})

/** A server chooses its tools' names, so they are not safe as the names of files. */
const digest = (text: string): string => createHash('sha256').update(text).digest('hex').slice(0, 24)
const folderOf = (serverId: string): string => dataPath('calls', digest(serverId))
const file = (serverId: string, subject: string): StoredFile<Memory> =>
  storedFile(`${folderOf(serverId)}/${digest(subject)}.json`, schema)

/** The name under which the secret store has the secrets of a subject's texts. */
export const secretsOwner = (serverId: string, subject: string): string =>
  `calls:${digest(serverId)}:${digest(subject)}`

export const readMemory = (serverId: string, subject: string): Promise<Memory> => file(serverId, subject).read()

export function changeMemory(serverId: string, subject: string, change: MemoryChange): Promise<Memory> {
  const kept = (text: string): string | undefined => (text.length > LONGEST_KEPT ? undefined : text)
  return file(serverId, subject).update((memory) => {
    if ('draft' in change) memory.draft = kept(change.draft)
    else if ('sent' in change) {
      const others = memory.earlier.filter(({ text }) => text !== change.sent)
      if (kept(change.sent)) memory.earlier = [{ at: Date.now(), text: change.sent }, ...others].slice(0, MOST_EARLIER)
    } else if ('forget' in change) memory.saved = memory.saved.filter(({ name }) => name !== change.forget)
    else {
      if (!kept(change.text)) throw new UserError(`A saved call may have ${LONGEST_KEPT / 1024} KiB at most.`)
      const others = memory.saved.filter(({ name }) => name !== change.save)
      memory.saved = [...others, { name: change.save, text: change.text }]
    }
    return memory
  })
}

export async function forgetMemory(serverId: string): Promise<void> {
  await rm(folderOf(serverId), { recursive: true, force: true })
  for (const owner of await ownersLike(`calls:${digest(serverId)}:`)) await forgetSecrets(owner)
}
