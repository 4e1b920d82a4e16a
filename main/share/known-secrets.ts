import { allOAuthSecrets } from '../client/oauth/grants'
import { secretsOfServer } from '../config/secrets'
import { listServers } from '../config/servers'
import { secretsOf, worthMasking } from '../log/mask'

/** The credentials that Wirescope knows of: those of the saved servers and of sign-ins, and those in its own environment. */
export async function knownSecrets(): Promise<string[]> {
  const secrets = secretsOf({ name: '', transport: 'stdio', command: '' }, process.env)
  for (const server of await listServers()) {
    const stored = Object.entries(await secretsOfServer(server))
    const isSecret = (variable: string): boolean =>
      !variable.startsWith('input:') || server.inputs?.[variable.slice(6)]?.secret !== false
    secrets.push(...stored.flatMap(([variable, value]) => (variable.includes(':') && isSecret(variable) ? value : [])))
  }
  return worthMasking([...secrets, ...(await allOAuthSecrets())])
}
