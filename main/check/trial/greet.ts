/** Opens a connection as a host does: with its own probe if it has one, and then with its one older revision. */
import { UserError } from '@shared/errors'
import { elements, member, quote } from '@shared/json/text'
import { MODERN_REVISION } from '@shared/revisions'
import type { Connection } from '../../client/connection'
import { type Agreement, initialize } from '../../client/negotiate'
import type { Probe } from '../../config/hosts/profile'
import { CLIENT_INFO, type Identity } from '../../protocol/era'
import { requestText } from '../../protocol/messages'
import { modernEra, modernGreeting } from '../../protocol/modern-era'
import type { Opening } from './setup'

export const identityOf = ({ server: { client } }: Connection): Identity => ({
  capabilities: client?.capabilities ?? '{}',
  info: client?.info ?? CLIENT_INFO,
})

/** `limitMs` is the host's own limit for the start. */
export async function greet(connection: Connection, opening: Opening, limitMs: number): Promise<Agreement> {
  const { revision, probe, omitsRevisionHeader } = opening
  if (probe) return greetWithProbe(connection, revision, probe, limitMs)
  const agreement = await initialize(connection, revision)
  if (!omitsRevisionHeader) return agreement
  return {
    ...agreement,
    era: { ...agreement.era, prepare: (method, params) => ({ method, params }), headers: () => ({}) },
  }
}

async function greetWithProbe(
  connection: Connection,
  revision: string,
  probe: Probe,
  limitMs: number,
): Promise<Agreement> {
  const era = modernEra(identityOf(connection))
  const outgoing = era.prepare('server/discover', undefined)
  if (probe.id !== undefined) {
    const id = quote(probe.id)
    outgoing.verbatim = { id, text: requestText(id, outgoing.method, outgoing.params) }
  }
  const isHalved = probe.halvesShortLimit === true && limitMs / 2 <= probe.waitSeconds * 1000
  const timeoutMs = Math.min(isHalved ? limitMs / 2 : probe.waitSeconds * 1000, connection.startupMs)
  const outcome = await connection.peer.request(outgoing, { timeoutMs })
  if (
    outcome.status === 'result' &&
    elements(member(outcome.json, 'supportedVersions')).includes(quote(MODERN_REVISION))
  )
    return { era, greeting: modernGreeting(outcome.json) }
  if (connection.ended.aborted) throw new UserError('Disconnected.')
  if (!connection.loss && !(isHalved && outcome.status === 'timeout')) {
    const startedAt = performance.now()
    try {
      return await initialize(connection, revision)
    } catch (error) {
      // A second start would only double the wait.
      const hasWaited = performance.now() - startedAt >= connection.startupMs
      const mayRestart =
        probe.restartsAfter === 'refusal' && (outcome.status !== 'error' || member(outcome.json, 'code') === '-32601')
      if (!mayRestart || hasWaited || connection.ended.aborted) throw error
    }
  }
  connection.note('The start with server/discover failed, so the host starts the server once more without it.')
  await connection.transport.close(true)
  await connection.reopen(connection.transport.kind)
  return initialize(connection, revision)
}
