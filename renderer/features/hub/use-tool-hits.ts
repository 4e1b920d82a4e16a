import type { ToolHit } from '@shared/hub'
import { call } from '../../bridge'
import { type Loaded, useLoaded } from '../../ui/use-loaded'
import { useServers } from '../servers/store'
import { openSubject } from '../workbench/store'

/** The index's best tools for a query. With none, those whose names clash. */
export function useToolHits(query: string): Loaded<ToolHit[]> {
  const { listings, states } = useServers()
  const phases = Object.values(states).map((state) => state?.phase)
  return useLoaded(`${listings} ${phases} ${query}`, () => call('hub.search', query))
}

export function openHit({ server, name }: ToolHit): void {
  const serverId = useServers.getState().saved?.find((saved) => saved.name === server)?.id
  if (serverId !== undefined) openSubject({ serverId, tab: 'Tools', id: name })
}
