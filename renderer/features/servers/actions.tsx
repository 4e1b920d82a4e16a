import { type ReactNode, useState } from 'react'
import { CONFIG_HOSTS, type ConfigHost } from '@shared/import'
import type { SavedServer } from '@shared/server'
import { call } from '../../bridge'
import { confirm, Dialog, showDialog } from '../../ui/dialog'
import type { MenuItem } from '../../ui/menu'
import { Notice } from '../../ui/notice'
import { Tabs } from '../../ui/tabs'
import { copy } from '../../ui/toast'
import { useLoaded } from '../../ui/use-loaded'
import { goTo } from '../shell/place'
import { showTapDialog } from '../tap/tap-dialog'
import { editServer } from './editor'
import { connect, loadServers, useServers } from './store'

function CopyAsConfig({ server }: { server: SavedServer }): ReactNode {
  const [host, setHost] = useState<ConfigHost>(CONFIG_HOSTS[0])
  const { value, error, isCurrent } = useLoaded(host, () => call('servers.export', server.id, host))
  return (
    <Dialog
      title={`Copy ${server.name} as config`}
      width={640}
      submit={{
        label: 'Copy',
        isDisabled: !value || !isCurrent,
        run: () => copy(value?.text ?? '', `Copied the config for ${host}.`),
      }}
    >
      <div className="row" style={{ height: 32 }}>
        <Tabs label="Host" tabs={CONFIG_HOSTS} value={host} onChange={setHost} />
      </div>
      {error ? <Notice tone="bad">{error}</Notice> : <pre className="quoted">{value?.text}</pre>}
      {value?.notes.map((note) => (
        <Notice key={note} tone="info">
          {note}
        </Notice>
      ))}
    </Dialog>
  )
}

export async function setHealthChecks({ id, ...server }: SavedServer, isOn: boolean): Promise<void> {
  await call('servers.save', { ...server, checksHealth: isOn || undefined }, id)
  await loadServers()
}

export function serverMenu(server: SavedServer): MenuItem[] {
  const phase = useServers.getState().states[server.id]?.phase
  const isUp = phase === 'connected' || phase === 'connecting'
  const duplicate = async (): Promise<void> => {
    const { id } = await call('servers.duplicate', server.id)
    await loadServers()
    goTo({ kind: 'server', id })
  }
  const remove = async (): Promise<void> => {
    await call('servers.remove', server.id)
    await loadServers()
  }
  return [
    isUp
      ? { label: 'Disconnect', run: () => call('connections.close', server.id) }
      : { label: 'Connect', run: () => connect(server.id) },
    { label: 'Edit…', run: () => editServer(server) },
    { label: 'Duplicate', run: duplicate },
    {
      label: server.checksHealth ? 'Stop checking its health' : 'Check its health',
      run: () => setHealthChecks(server, !server.checksHealth),
    },
    { label: 'Copy as config…', run: () => showDialog(<CopyAsConfig server={server} />) },
    server.source && { label: 'Tap or restore in its host…', run: () => showTapDialog(server) },
    {
      label: 'Remove…',
      isDangerous: true,
      run: () =>
        confirm(
          `Remove ${server.name}?`,
          'Its settings, secrets and saved calls are deleted. Its sessions are kept.',
          'Remove',
          remove,
        ),
    },
  ]
}
