import { type ReactNode, useState } from 'react'
import { CONFIG_HOSTS, type ConfigHost } from '@shared/import'
import type { SavedServer } from '@shared/server'
import { call } from '../../bridge'
import { Dialog, showDialog } from '../../ui/dialog'
import { Checkbox } from '../../ui/inputs'
import type { MenuItem } from '../../ui/menu'
import { Notice, Notices } from '../../ui/notice'
import { goTo } from '../../ui/place'
import { Tabs } from '../../ui/tabs'
import { copy } from '../../ui/toast'
import { useLoaded } from '../../ui/use-loaded'
import { connect, isOpen, loadServers, setHealthChecks, useServers } from '../client/store'
import { editServer } from '../config/editor'
import { showTapDialog } from '../tap/tap-dialog'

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
      <Notices tone="info" texts={value?.notes} />
    </Dialog>
  )
}

function Remove({ server }: { server: SavedServer }): ReactNode {
  const { value: tapped } = useLoaded(server.id, () => call('taps.tapped'))
  const isTapped = tapped?.includes(server.id) === true
  const { path, name } = server.source ?? {}
  const hasCopy = useServers(({ saved = [] }) =>
    saved.some(({ id, source }) => id !== server.id && source?.path === path && source?.name === name),
  )
  const [restores, setRestores] = useState(!hasCopy)
  const run = async (): Promise<void> => {
    if (isTapped && restores) await call('taps.apply', server.id, (await call('taps.plan', server.id)).before)
    await call('servers.remove', server.id)
    await loadServers()
  }
  return (
    <Dialog
      title={`Remove ${server.name}?`}
      width={480}
      submit={{ label: 'Remove', run, isDangerous: true, isDisabled: !tapped }}
    >
      <p>Its settings, secrets and saved calls are deleted. Its sessions are kept.</p>
      {isTapped && (
        <Checkbox checked={restores} onChange={setRestores}>
          <span>
            Take its tap out of <code>{path}</code>
          </span>
        </Checkbox>
      )}
    </Dialog>
  )
}

export function serverMenu(server: SavedServer): MenuItem[] {
  const isUp = isOpen(useServers.getState().states[server.id])
  const duplicate = async (): Promise<void> => {
    const { id } = await call('servers.duplicate', server.id)
    await loadServers()
    goTo({ kind: 'server', id })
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
    { label: 'Remove…', isDangerous: true, run: () => showDialog(<Remove server={server} />) },
  ]
}
