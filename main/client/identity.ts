import { compactJson } from '@shared/json/format'
import type { Server } from '@shared/server'
import { CLIENT_INFO, type Identity } from '../protocol/era'

/** What a connection says of itself. The server's settings come before what its maker gives. */
export function identityOf({ client, roots }: Server, given: Partial<Identity>): Identity {
  return {
    capabilities: compactJson(client?.capabilities ?? given.capabilities ?? (roots ? '{"roots":{}}' : '{}')),
    info: compactJson(client?.info ?? given.info ?? CLIENT_INFO),
  }
}
