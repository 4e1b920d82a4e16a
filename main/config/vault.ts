/**
 * Keeps secrets in `secrets.json`, encrypted under one key that the OS keychain holds. One key, rather than an entry
 * for each secret, means one permission prompt, and no trouble with the size limits that keychains have.
 */
import { createCipheriv, createDecipheriv, randomBytes } from 'node:crypto'
import { z } from 'zod'
import type { Keeping } from '@shared/import'
import type { KeptSecret } from '@shared/ipc/servers'
import { dataPath } from '../util/paths'
import { storedFile, type StoredFile } from '../util/stored-file'

const entry = z.object({ plain: z.string().optional(), sealed: z.string().optional() })
const schema = z.looseObject({
  /** What the user chose for when there is no keychain. */
  fallback: z.enum(['file', 'none']).optional(),
  owners: z.record(z.string(), z.record(z.string(), entry)).default(() => ({})),
  /** By owner: the secrets that the user has changed or forgotten, whose value in the source config no longer holds. */
  outdated: z.record(z.string(), z.array(z.string())).optional(),
})
const file = (): StoredFile<z.infer<typeof schema>> => storedFile(dataPath('secrets.json'), schema)

export type Secrets = Record<string, string>

/** What could not be stored lasts as long as this process. */
const unstored = new Map<string, Secrets>()

/** Gives undefined when there is no keychain, and null when the keychain has no key yet and `create` is false. */
async function masterKey(create: boolean): Promise<Buffer | null | undefined> {
  try {
    const { AsyncEntry } = await import('@napi-rs/keyring')
    // Left to itself it falls back to the kernel's keyring, which forgets everything at a restart.
    const slot = new AsyncEntry('Wirescope', dataPath(), { linux: { store: 'secret-service' } })
    let key = await slot.getPassword()
    if (!key && create) {
      key = randomBytes(32).toString('base64')
      await slot.setPassword(key)
    }
    return key ? Buffer.from(key, 'base64') : null
  } catch {
    return undefined
  }
}

/** Where a secret would go now. Undefined when there is no keychain and the user has yet to choose. */
export async function keeping(): Promise<Keeping | undefined> {
  return (await masterKey(false)) === undefined ? (await file().read()).fallback : 'keychain'
}

export function chooseFallback(fallback: 'file' | 'none'): Promise<void> {
  return file().update((content) => {
    content.fallback = fallback
  })
}

/** An owner is a saved server's id, or another name for a set of secrets. Those that cannot be opened are left out. */
export async function readSecrets(owner: string): Promise<Secrets> {
  const entries = Object.entries((await file().read()).owners[owner] ?? {})
  const key = entries.some(([, { sealed }]) => sealed) ? await masterKey(false) : undefined
  const opened: Secrets = {}
  for (const [name, { plain, sealed }] of entries) {
    const value = sealed && key ? unseal(sealed, key) : plain
    if (value !== undefined) opened[name] = value
  }
  return { ...opened, ...unstored.get(owner) }
}

export async function whereKept(owner: string): Promise<Map<string, KeptSecret['where']>> {
  const opened = await readSecrets(owner)
  const kept = new Map<string, KeptSecret['where']>()
  for (const [name, { sealed }] of Object.entries((await file().read()).owners[owner] ?? {})) {
    if (sealed === undefined) kept.set(name, 'file')
    else kept.set(name, name in opened ? 'keychain' : 'locked')
  }
  for (const name of Object.keys(unstored.get(owner) ?? {})) kept.set(name, 'memory')
  return kept
}

export const outdatedIn = async (owner: string): Promise<string[]> => (await file().read()).outdated?.[owner] ?? []

export async function setOutdated(owner: string, names: string[], isOutdated: boolean): Promise<void> {
  const before = await outdatedIn(owner)
  if (names.every((name) => before.includes(name) === isOutdated)) return
  await file().update((content) => {
    const { [owner]: old = [], ...others } = content.outdated ?? {}
    const next = [...old.filter((name) => !names.includes(name)), ...(isOutdated ? names : [])]
    content.outdated = next.length > 0 ? { ...others, [owner]: next } : others
  })
}

export const ownersLike = async (prefix: string): Promise<string[]> =>
  [...Object.keys((await file().read()).owners), ...unstored.keys()].filter((owner) => owner.startsWith(prefix))

/** Keeps secrets in memory, for as long as this process lasts. */
export function holdSecrets(owner: string, secrets: Secrets): void {
  unstored.set(owner, { ...unstored.get(owner), ...secrets })
}

/** Stores these secrets, and keeps the owner's others. */
export async function writeSecrets(owner: string, secrets: Secrets): Promise<void> {
  if (Object.keys(secrets).length === 0) return
  await file().update(async ({ owners, fallback }) => {
    // Under the file's lock, so that two processes cannot each make a key.
    const key = await masterKey(true)
    const kept = (owners[owner] ??= {})
    for (const [name, value] of Object.entries(secrets)) {
      delete kept[name]
      delete unstored.get(owner)?.[name]
      if (key) kept[name] = { sealed: seal(value, key) }
      else if (fallback === 'file') kept[name] = { plain: value }
      else holdSecrets(owner, { [name]: value })
    }
  })
}

/** Forgets the secrets whose names pass the test; by default, all. */
export async function forgetSecrets(owner: string, test: (name: string) => boolean = () => true): Promise<void> {
  for (const name of Object.keys(unstored.get(owner) ?? {}).filter(test)) delete unstored.get(owner)?.[name]
  await setOutdated(owner, (await outdatedIn(owner)).filter(test), false)
  if (!(await file().read()).owners[owner]) return
  await file().update(({ owners }) => {
    for (const name of Object.keys(owners[owner] ?? {}).filter(test)) delete owners[owner]?.[name]
    if (Object.keys(owners[owner] ?? {}).length === 0) delete owners[owner]
  })
}

function seal(value: string, key: Buffer): string {
  const nonce = randomBytes(12)
  const cipher = createCipheriv('aes-256-gcm', key, nonce)
  const body = Buffer.concat([cipher.update(value), cipher.final()])
  return Buffer.concat([nonce, cipher.getAuthTag(), body]).toString('base64')
}

function unseal(sealed: string, key: Buffer): string | undefined {
  try {
    const bytes = Buffer.from(sealed, 'base64')
    const decipher = createDecipheriv('aes-256-gcm', key, bytes.subarray(0, 12)).setAuthTag(bytes.subarray(12, 28))
    return Buffer.concat([decipher.update(bytes.subarray(28)), decipher.final()]).toString()
  } catch {
    return undefined // sealed under a key that is gone, so the user is asked again
  }
}
