/** Where sign-ins are kept, for the window, commands, taps and the gateway alike. */
import { statSync } from 'node:fs'
import { mkdir } from 'node:fs/promises'
import { codeOf, UserError } from '@shared/errors'
import type { SecretStore } from '../client/options'
import { dataPath } from '../util/paths'

/** Longer than a refresh with all its requests timing out. The lock of a process that died lapses in 10 s. */
const LOCK_WAIT = { retries: 900, minTimeout: 20, maxTimeout: 200, randomize: true }

/** The vault takes long to load, and a stdio server rarely needs it. */
export const savedSecrets: SecretStore = {
  read: async (owner) => (await import('./vault')).readSecrets(owner),
  write: async (owner, secrets) => (await import('./vault')).writeSecrets(owner, secrets),
  forget: async (owner) => (await import('./vault')).forgetSecrets(owner),
  version: () => {
    const file = statSync(dataPath('secrets.json'), { bigint: true, throwIfNoEntry: false })
    return `${file?.ino} ${file?.mtimeNs} ${file?.size}`
  },
  exclusively: async (owner, work) => {
    const { lock } = await import('proper-lockfile')
    await mkdir(dataPath(), { recursive: true, mode: 0o700 })
    // A lock that lapsed while the computer slept is no reason to drop the token that was just given.
    const options = { realpath: false, retries: LOCK_WAIT, onCompromised: () => {} }
    const release = await lock(dataPath(owner.replace(/\W/g, '-')), options).catch((error: unknown) => {
      throw codeOf(error) === 'ELOCKED'
        ? new UserError('Another Wirescope process is still renewing this sign-in.')
        : error
    })
    try {
      return await work()
    } finally {
      await release().catch(() => {})
    }
  },
}
