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

interface Start {
  firstId?: number
  /** The host's own limit for the start. */
  limitMs?: number
}

export async function greet(connection: Connection, opening: Opening, start: Start): Promise<Agreement> {
  const { revision, probe, omitsRevisionHeader } = opening
  if (probe) return greetWithProbe(connection, revision, probe, start)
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
  { firstId = 1, limitMs = Infinity }: Start,
): Promise<Agreement> {
  const era = modernEra(identityOf(connection))
  const outgoing = era.prepare('server/discover', undefined)
  // A second start begins with the first id again, so the probe uses it up only if the same process goes on.
  const id = probe.id === undefined ? String(firstId) : quote(probe.id)
  outgoing.verbatim = { id, text: requestText(id, outgoing.method, outgoing.params) }
  const isHalved = probe.halvesShortLimit === true && limitMs / 2 <= probe.waitSeconds * 1000
  const timeoutMs = Math.min(isHalved ? limitMs / 2 : probe.waitSeconds * 1000, connection.startupMs)
  const outcome = await connection.peer.request(outgoing, { timeoutMs })
  const goesOn = !connection.loss && !(isHalved && outcome.status === 'failed')
  if (goesOn && probe.id === undefined) connection.peer.freshId()
  if (
    outcome.status === 'result' &&
    elements(member(outcome.json, 'supportedVersions')).includes(quote(MODERN_REVISION))
  )
    return { era, greeting: modernGreeting(outcome.json) }
  if (connection.ended.aborted) throw new UserError('Disconnected.')
  if (goesOn) {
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
