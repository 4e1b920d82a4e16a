/** What the user has typed for a tool, with its secrets kept in the secret store and not among the remembered texts. */
import { randomBytes } from 'node:crypto'
import type { Memory, MemoryChange } from '@shared/ipc/servers'
import { changeMemory, LONGEST_KEPT, readMemory, secretsOwner } from '../config/memory'
import { forgetSecrets, readSecrets, type Secrets, writeSecrets } from '../config/vault'
import { replaceSpans } from '../secrets/secret-set'
import { redactorForTyped } from './file-secrets'

/** Stands for a secret, by its name in the store. A number has its own form, since it cannot be left blank. */
const KEPT = /\$\{kept(-number)?:([\da-f]{12})\}/g

async function sealed(text: string, owner: string): Promise<string> {
  if (text.length > LONGEST_KEPT) return text
  const { marksIn, spansUnder } = await import('../redact/marks')
  const redacted = (await redactorForTyped()).text(text)
  const spans = redacted === text ? undefined : spansUnder(redacted, text)
  if (!spans) return redacted
  const marks = marksIn(redacted)
  const names = new Map(Object.entries(await readSecrets(owner)).map(([name, value]) => [value, name]))
  const added: Secrets = {}
  const standIns = spans.map(({ start, end, mark }, at) => {
    const secret = text.slice(start, end)
    const name = names.get(secret) ?? randomBytes(6).toString('hex')
    if (!names.has(secret)) added[name] = secret
    names.set(secret, name)
    const isNumber = marks[at]!.end - marks[at]!.start > mark.length
    return { start, end, found: `\${kept${isNumber ? '-number' : ''}:${name}}` }
  })
  await writeSecrets(owner, added)
  return replaceSpans(text, standIns, (standIn) => standIn)
}

/** A secret that could not be stored comes back blank, to be typed again. */
async function opened(memory: Memory, owner: string): Promise<Memory> {
  if (JSON.stringify(memory).search(KEPT) === -1) return memory
  const secrets = await readSecrets(owner)
  const open = (text: string): string =>
    text.replace(KEPT, (_whole, isNumber: string | undefined, name: string) => secrets[name] ?? (isNumber ? '0' : ''))
  return {
    draft: memory.draft && open(memory.draft),
    earlier: memory.earlier.map((call) => ({ ...call, text: open(call.text) })),
    saved: memory.saved.map((call) => ({ ...call, text: open(call.text) })),
  }
}

/** One change must not forget a secret that another has stored and not yet written of. */
let queue: Promise<unknown> = Promise.resolve()

export async function readRemembered(serverId: string, subject: string): Promise<Memory> {
  await queue
  return opened(await readMemory(serverId, subject), secretsOwner(serverId, subject))
}

export function changeRemembered(serverId: string, subject: string, given: MemoryChange): Promise<Memory> {
  const owner = secretsOwner(serverId, subject)
  const changed = queue.then(async () => {
    const change = { ...given }
    if ('draft' in change) change.draft = await sealed(change.draft, owner)
    else if ('sent' in change) change.sent = await sealed(change.sent, owner)
    else if ('text' in change) change.text = await sealed(change.text, owner)
    const memory = await changeMemory(serverId, subject, change)
    const texts = JSON.stringify(memory)
    const unused = Object.keys(await readSecrets(owner)).filter((name) => !texts.includes(name))
    if (unused.length > 0) await forgetSecrets(owner, (name) => unused.includes(name))
    return opened(memory, owner)
  })
  queue = changed.catch(() => {})
  return changed
}
