/** Takes credentials out of a server's settings, leaving `${secret:NAME}` in their place. */
import { mapTexts, type Server } from '@shared/server'
import { variablesIn } from '@shared/variables'
import { secretsOf } from '../session/mask'
import { readSecrets, type Secrets } from './vault'

export interface Sealed<Kind extends Server = Server> {
  server: Kind
  /** By variable, such as `secret:API_KEY`. */
  secrets: Secrets
}

export function sealServer<Kind extends Server>(server: Kind): Sealed<Kind> {
  const literal = secretsOf(server).filter((secret) => !/^<.*>$/.test(secret))
  const secrets: Secrets = {}
  const taken = new Set(variablesIn(server))
  const sealed = mapTexts(server, (text, place) =>
    literal.reduce((rest, secret) => {
      // A password such as "postgres" is also a word in other places, where it is no secret.
      if (!rest.includes(secret) || place === 'command' || place === 'cwd') return rest
      let variable = `secret:${place.replace(/[{}]/g, '')}`
      while (taken.has(variable)) variable += '+'
      taken.add(variable)
      secrets[variable] = secret
      return rest.replaceAll(secret, () => `\${${variable}}`)
    }, text),
  )
  return { server: sealed, secrets }
}

/** A server's secrets and remembered answers. Those that were never stored are read from the config it came from. */
export async function secretsOfServer(server: Server & { id?: string }): Promise<Secrets> {
  const stored = server.id === undefined ? {} : await readSecrets(server.id)
  const isMissing = variablesIn(server).some((variable) => variable.startsWith('secret:') && !(variable in stored))
  if (!isMissing || !server.source) return stored
  const result = await (await import('./import')).importFile(server.source.path)
  const original = 'servers' in result ? result.servers.map(({ readings }) => readings[0].server) : []
  const namesake = original.find(({ name }) => name === server.source?.name)
  return { ...(namesake && sealServer(namesake).secrets), ...stored }
}
