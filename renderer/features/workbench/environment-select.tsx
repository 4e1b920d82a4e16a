import type { ReactNode } from 'react'
import type { ConnectionState } from '@shared/ipc/connections'
import type { SavedServer } from '@shared/server'
import { call } from '../../bridge'
import { Select } from '../../ui/inputs'
import { isOpen, loadServers } from '../client/store'

interface EnvironmentSelectProps {
  server: SavedServer
  state: ConnectionState | undefined
}

/** Shows the environment of the open connection, even if an edit of the server has since renamed it. */
export function EnvironmentSelect({ server, state }: EnvironmentSelectProps): ReactNode {
  const inUse = isOpen(state) ? state?.environment : server.environment
  const names = [...new Set([...Object.keys(server.environments ?? {}), ...(inUse ? [inUse] : [])])]
  if (names.length === 0) return null
  return (
    <Select<string>
      className="fit environment"
      aria-label="Environment in use"
      title={inUse}
      value={inUse ?? ''}
      options={[['', 'No environment'], ...names]}
      onChange={(name) => call('connections.environment', server.id, name || undefined).finally(loadServers)}
    />
  )
}
