import { GRANTS_PREFIX, grantsOf, secretsIn } from '../client/oauth/grants'
import { secretsOf, worthMasking } from '../secrets/mask'
import { FILE_PREFIX } from './file-variables'
import { secretsOfServer } from './secrets'
import { listServers } from './servers'
import { savedSecrets } from './sign-in-store'
import { ownersLike, readSecrets } from './vault'

/** The credentials that Wirescope knows of: those of the saved servers and of sign-ins, and those in its own environment. */
export async function knownSecrets(): Promise<string[]> {
  const secrets = secretsOf({ name: '', transport: 'stdio', command: '' }, process.env)
  for (const server of await listServers()) {
    for (const [variable, value] of Object.entries(await secretsOfServer(server))) {
      const isPlainInput = variable.startsWith('input:') && server.inputs?.[variable.slice(6)]?.secret === false
      if (variable.includes(':') && !isPlainInput) secrets.push(value)
    }
  }
  for (const owner of await ownersLike(GRANTS_PREFIX)) secrets.push(...secretsIn(await grantsOf(savedSecrets, owner)))
  for (const owner of await ownersLike(FILE_PREFIX)) secrets.push(...Object.values(await readSecrets(owner)))
  return worthMasking(secrets)
}
