/** What the data folder holds: the recorded sessions and the saved servers. */
import { z } from 'zod'
import type { SavedServer } from '@shared/server'
import type { SessionSummary } from '@shared/sessions'
import { serverNamed } from '../config/find-server'
import { forgetMemory } from '../config/memory'
import { listServers, removeServer as removeById } from '../config/servers'
import { changeSettings, readSettings } from '../config/settings'
import { listSessions } from '../session/library'
import { operation } from './operation'

export const sessions = operation({
  name: 'sessions',
  summary: 'List the recorded sessions, newest first.',
  input: z.strictObject({}),
  run: (): Promise<SessionSummary[]> => listSessions(),
})

export const servers = operation({
  name: 'servers',
  summary: 'List the saved servers. A variable stands where each secret is.',
  input: z.strictObject({}),
  run: (): Promise<SavedServer[]> => listServers(),
})

export const removeServer = operation({
  name: 'removeServer',
  summary: 'Remove a saved server, with its secrets and its sign-in.',
  input: z.strictObject({ name: z.string().describe('The name that it is saved under.') }),
  async run({ name }): Promise<SavedServer> {
    const server = serverNamed(await listServers(), name, undefined) as SavedServer
    await removeById(server.id)
    await forgetMemory(server.id)
    await renameInGateway(server.name, undefined)
    return server
  },
})

/** With no new name, the server has been removed. The last one stays named, since none would mean all. */
export async function renameInGateway(before: string, after: string | undefined): Promise<void> {
  const named = Object.keys((await readSettings()).gateway.servers)
  if (!named.includes(before) || (after === undefined && named.length === 1)) return
  await changeSettings(({ gateway }) => {
    const kept = Object.entries(gateway.servers).filter(([name]) => after !== undefined || name !== before)
    const renamed = Object.fromEntries(kept.map(([name, policy]) => [name === before ? after : name, policy]))
    return { gateway: { ...gateway, servers: renamed } }
  })
}
