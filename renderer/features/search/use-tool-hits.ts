import type { ToolHit, ToolSearch } from '@shared/hub'
import { call } from '../../bridge'
import { type Loaded, useLoaded } from '../../ui/use-loaded'
import { connect, useServers } from '../client/store'
import { useGateway } from '../gateway/store'
import { openSubject } from '../workbench/store'

/** The tools that best match a query. An empty query gives the tools whose names clash. */
export function useToolHits(query: string): Loaded<ToolSearch> {
  const { listings, states } = useServers()
  const phases = Object.values(states).map((state) => state?.phase)
  const upstreams = useGateway(({ gateway }) => gateway.upstreams.map((one) => `${one.phase} ${one.listings}`).join())
  return useLoaded(`${listings} ${phases} ${upstreams} ${query}`, () => call('hub.search', query))
}

export function openHit({ server, name }: ToolHit): void {
  const serverId = useServers.getState().saved?.find((saved) => saved.name === server)?.id
  if (serverId === undefined) return
  // The gateway's connections belong to its clients, so the window must make its own to send a form.
  if (useServers.getState().states[serverId]?.phase !== 'connected') void connect(serverId)
  openSubject({ serverId, tab: 'Tools', id: name })
}
