import type { ReactNode } from 'react'
import type { ConnectionState } from '@shared/ipc/connections'
import type { SavedServer } from '@shared/server'
import { call } from '../../bridge'
import { Select } from '../../ui/inputs'
import { loadServers } from '../client/store'

/** Shows the one that is connected, which an edit of the server may since have renamed. */
export function EnvironmentSelect({
  server,
  state,
}: {
  server: SavedServer
  state: ConnectionState | undefined
}): ReactNode {
  const isUp = state?.phase === 'connected' || state?.phase === 'connecting'
  const inUse = isUp ? state.environment : server.environment
  const names = [...new Set([...Object.keys(server.environments ?? {}), ...(inUse ? [inUse] : [])])]
  if (names.length === 0) return null
  return (
    <Select<string>
      className="fit environment"
      aria-label="Environment in use"
      title={inUse}
      value={inUse ?? ''}
      options={[['', 'No environment'], ...names]}
      onChange={(name) => void call('connections.environment', server.id, name || undefined).finally(loadServers)}
    />
  )
}
