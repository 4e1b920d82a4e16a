import type { Server } from '@shared/server'
import { Connection } from '../client/connection'
import type { ConnectionOptions, SecretStore } from '../client/options'
import type { SessionWriter } from '../session/writer'
import { type Ask, refuseToAsk, resolveServer } from './variables'

export type ConnectOptions = ConnectionOptions & { ask?: Ask }

/** The vault takes long to load, and a stdio server rarely needs it. */
export const savedSecrets: SecretStore = {
  read: async (owner) => (await import('./vault')).readSecrets(owner),
  write: async (owner, secrets) => (await import('./vault')).writeSecrets(owner, secrets),
  forget: async (owner) => (await import('./vault')).forgetSecrets(owner),
}

/** A connection, yet to be opened, that fills in the user's variables and uses their sign-ins. */
export function connectionTo(server: Server, session: SessionWriter, options: ConnectOptions = {}): Connection {
  const resolve = (given: Server): ReturnType<typeof resolveServer> => resolveServer(given, options.ask ?? refuseToAsk)
  return new Connection(server, session, { resolve, secrets: savedSecrets }, options)
}
