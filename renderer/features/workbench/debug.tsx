import { Bug, Copy } from 'lucide-react'
import type { ReactNode } from 'react'
import { debuggerFor, type DebuggerState, type DebugMode } from '@shared/debug'
import type { ConnectionState } from '@shared/ipc/connections'
import type { SavedServer } from '@shared/server'
import { call, on } from '../../bridge'
import { Button, IconButton } from '../../ui/button'
import { Menu } from '../../ui/menu'
import { Notice } from '../../ui/notice'
import { copy } from '../../ui/toast'
import { isOpen } from '../client/store'

export function DebugMenu({ server, state }: { server: SavedServer; state: ConnectionState | undefined }): ReactNode {
  if (server.transport !== 'stdio' || !debuggerFor(server)) return null
  const start = (mode?: DebugMode) => () => call('connections.debug', server.id, mode)
  return (
    <Menu
      look="dots"
      icon={Bug}
      label="Debug"
      items={[
        { label: 'Debug', hint: 'attach at any time', run: start('attach') },
        { label: 'Debug from the first line', hint: 'waits for you', run: start('wait') },
        state?.debugMode && state.phase !== 'closed' && { label: 'Restart without the debugger', run: start() },
      ]}
    />
  )
}

/** Writes an entry for VS Code's launch.json. */
function attachConfig(name: string, { type, address = '' }: DebuggerState): string {
  const [, host, port] = /^(.*):(\d+)$/.exec(address) ?? []
  const target =
    type === 'node'
      ? { address: host, port: Number(port), restart: true, continueOnAttach: true }
      : { connect: { host, port: Number(port) } }
  return JSON.stringify({ name: `Attach to ${name}`, type, request: 'attach', ...target }, null, 2)
}

export function DebugBanner({ server, state }: { server: SavedServer; state: ConnectionState | undefined }): ReactNode {
  if (!state?.debugger?.address || !isOpen(state)) return null
  const { type, address, endpoint, isAttached } = state.debugger
  const config = attachConfig(server.name, state.debugger)
  const isWaiting = state.phase === 'connecting' && state.debugMode !== 'attach'
  const invitation = isWaiting ? 'Waiting for a debugger at' : 'Attach a debugger at'
  return (
    <Notice
      tone="info"
      action={
        <>
          {endpoint && (
            <Button onClick={() => call('devtools.open', server.id, server.name, endpoint)}>Open DevTools</Button>
          )}
          <IconButton
            icon={Copy}
            label="Copy an attach configuration for VS Code"
            onClick={() => copy(config, 'Copied, for launch.json.')}
          />
        </>
      }
    >
      {isAttached ? 'A debugger is attached at' : invitation} <code>{address}</code>
      {type === 'debugpy' && ' (debugpy)'}. Timeouts and health checks wait
      {state.debugMode || isAttached ? '' : ' for it'}.
    </Notice>
  )
}

const endpoints = new Map<string, string>()

// A restarted server has a new debugger address, and any DevTools that are open must follow it.
on('connections.changed', ({ serverId, debugger: { endpoint } = {} }) => {
  if (!endpoint || endpoints.get(serverId) === endpoint) return
  endpoints.set(serverId, endpoint)
  void call('devtools.follow', serverId, endpoint)
})
