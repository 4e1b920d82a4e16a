/** Where sign-ins are kept, for the window, commands, taps and the gateway alike. */
import { statSync } from 'node:fs'
import type { SecretStore } from '../client/options'
import { canWriteIn, dataPath } from '../util/paths'

/** Longer than a refresh with all its requests timing out. */
const LOCK_WAIT_MS = 180_000

/** The vault takes long to load, and a stdio server rarely needs it. */
export const savedSecrets: SecretStore = {
  read: async (owner) => (await import('./vault')).readSecrets(owner),
  write: async (owner, secrets) =>
    (await import('./vault'))[canWriteIn(dataPath()) ? 'writeSecrets' : 'holdSecrets'](owner, secrets),
  forget: async (owner) => (await import('./vault')).forgetSecrets(owner),
  version: () => {
    const file = statSync(dataPath('secrets.json'), { bigint: true, throwIfNoEntry: false })
    return `${file?.ino} ${file?.mtimeNs} ${file?.size}`
  },
  // A lock that lapsed while the computer slept is no reason to drop the token that was just given.
  exclusively: async (owner, work) =>
    canWriteIn(dataPath())
      ? (await import('../util/lock')).withLock(dataPath(owner.replace(/\W/g, '-')), LOCK_WAIT_MS, work)
      : work(),
}
