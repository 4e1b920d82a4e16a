import { create } from 'zustand'
import { messageOf } from '@shared/errors'
import type { ConnectionState, Listed } from '@shared/ipc/connections'
import type { ListName } from '@shared/lists'
import { EXAMPLE_SERVER, type SavedServer } from '@shared/server'
import { call, loadFromEngine, on } from '../../bridge'
import { goTo } from '../../ui/place'

interface Servers {
  /** Undefined until the list has been read. */
  saved?: SavedServer[]
  problem?: string
  states: Partial<Record<string, ConnectionState>>
  /** The lists, by `listKey`. They outlast a connection, so that a restart keeps the form. */
  lists: Partial<Record<string, Listed>>
  /** Counts the lists that have arrived, so that views know when to load again. */
  listings: number
}

export const useServers = create<Servers>(() => ({ states: {}, lists: {}, listings: 0 }))

export const listKey = (serverId: string, name: ListName): string => `${serverId} ${name}`

export const isOpen = (state: ConnectionState | undefined): boolean =>
  state?.phase === 'connected' || state?.phase === 'connecting'

export const useConnection = (serverId: string): ConnectionState | undefined =>
  useServers(({ states }) => states[serverId])
export const useListed = (serverId: string, name: ListName): Listed | undefined =>
  useServers(({ lists }) => lists[listKey(serverId, name)])

export async function loadServers(): Promise<void> {
  try {
    useServers.setState({ saved: await call('servers.list'), problem: undefined })
  } catch (error) {
    useServers.setState({ saved: [], problem: messageOf(error) })
  }
}

const storeState = (state: ConnectionState): void =>
  useServers.setState(({ states }) => ({ states: { ...states, [state.serverId]: state } }))
const storeList = (listed: Listed): void =>
  useServers.setState(({ lists, listings }) => ({
    lists: { ...lists, [listKey(listed.serverId, listed.name)]: listed },
    listings: listings + 1,
  }))

on('servers.changed', loadServers)
on('connections.changed', storeState)
on('engine.stopped', () => {
  const loss = { message: 'Wirescope’s engine stopped, and this connection ended with it.', label: 'ended' }
  for (const state of Object.values(useServers.getState().states))
    if (state && isOpen(state)) storeState({ ...state, phase: 'failed', health: undefined, loss })
})
on('connections.listed', (text) => storeList(JSON.parse(text) as Listed))
window.addEventListener('focus', loadServers)
void loadServers()
loadFromEngine(async () => {
  const { states, lists } = await call('connections.list')
  states.forEach(storeState)
  lists.forEach(storeList)
})

export function connect(id: string): Promise<void> {
  goTo({ kind: 'server', id })
  return call('connections.open', id)
}

export async function connectExample(): Promise<void> {
  const [saved] = await call('servers.add', [{ server: EXAMPLE_SERVER }])
  await loadServers()
  if (saved) await connect(saved.id)
}

export async function updateServer(server: SavedServer): Promise<void> {
  await call('servers.save', server, server.id)
  await loadServers()
}

export const setHealthChecks = (server: SavedServer, isOn: boolean): Promise<void> =>
  updateServer({ ...server, checksHealth: isOn || undefined })
