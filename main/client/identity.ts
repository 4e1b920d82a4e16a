import { compactJson } from '@shared/json/format'
import { member, withMembers } from '@shared/json/text'
import type { Server } from '@shared/server'
import { CLIENT_INFO, type Identity } from '../protocol/era'

/**
 * What a connection says of itself. The server's settings come before what its maker gives. A connection answers for
 * its server's roots itself, so it declares them whatever else its maker can answer.
 */
export function identityOf({ client, roots }: Server, { capabilities = '{}', info }: Partial<Identity>): Identity {
  const declared = roots && !member(capabilities, 'roots') ? withMembers(capabilities, { roots: '{}' }) : capabilities
  return {
    capabilities: compactJson(client?.capabilities ?? declared),
    info: compactJson(client?.info ?? info ?? CLIENT_INFO),
  }
}
