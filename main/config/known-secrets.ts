import { GRANTS_PREFIX, grantsOf, secretsIn } from '../client/oauth/grants'
import { secretsOf, worthMasking } from '../secrets/mask'
import { savedSecrets } from './connect'
import { secretsOfServer } from './secrets'
import { listServers } from './servers'
import { ownersLike } from './vault'

/** The credentials that Wirescope knows of: those of the saved servers and of sign-ins, and those in its own environment. */
export async function knownSecrets(): Promise<string[]> {
  const secrets = secretsOf({ name: '', transport: 'stdio', command: '' }, process.env)
  for (const server of await listServers()) {
    const stored = Object.entries(await secretsOfServer(server))
    const isSecret = (variable: string): boolean =>
      !variable.startsWith('input:') || server.inputs?.[variable.slice(6)]?.secret !== false
    secrets.push(...stored.flatMap(([variable, value]) => (variable.includes(':') && isSecret(variable) ? value : [])))
  }
  for (const owner of await ownersLike(GRANTS_PREFIX)) secrets.push(...secretsIn(await grantsOf(savedSecrets, owner)))
  return worthMasking(secrets)
}
