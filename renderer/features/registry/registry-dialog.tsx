import { type ReactNode, useState } from 'react'
import { messageOf } from '@shared/errors'
import { OFFICIAL_REGISTRY, type RegistryPage, type RegistryServer } from '@shared/registry'
import { call } from '../../bridge'
import { Button } from '../../ui/button'
import { Dialog, showDialog } from '../../ui/dialog'
import { TextInput } from '../../ui/inputs'
import { Notice } from '../../ui/notice'
import { ImportPreview } from '../import/preview'
import { changeSettings, useSettings } from '../settings/store'

async function preview({ name, json }: RegistryServer): Promise<void> {
  const sources = await call('import.text', json)
  showDialog(<ImportPreview sources={sources.map((source) => ({ ...source, name }))} />)
}

function RegistryDialog(): ReactNode {
  const saved = useSettings(({ settings }) => settings?.registry ?? '')
  const [address, setAddress] = useState(saved)
  const [query, setQuery] = useState('')
  const [found, setFound] = useState<RegistryPage & { asked: [address: string, query: string] }>()
  const [{ isBusy, error }, setStatus] = useState<{ isBusy?: boolean; error?: string }>({})

  async function search(earlier?: typeof found): Promise<void> {
    const asked = earlier?.asked ?? [address.trim() || OFFICIAL_REGISTRY, query.trim()]
    setStatus({ isBusy: true })
    try {
      const { servers, nextCursor } = await call('registry.search', ...asked, earlier?.nextCursor)
      setFound({ asked, nextCursor, servers: [...(earlier?.servers ?? []), ...servers] })
      setStatus({})
      if (!earlier && address.trim() !== saved) await changeSettings({ registry: address.trim() || undefined })
    } catch (failure) {
      if (!earlier) setFound(undefined)
      setStatus({ error: messageOf(failure) })
    }
  }

  return (
    <Dialog title="Search a registry" width={760}>
      <div
        className="stack"
        onKeyDown={({ key, target }) => key === 'Enter' && target instanceof HTMLInputElement && !isBusy && search()}
      >
        <div className="row">
          <TextInput
            aria-label="Part of a server’s name"
            placeholder="Part of a server’s name"
            value={query}
            onChange={setQuery}
          />
          <Button look="primary" disabled={isBusy} onClick={() => search()}>
            Search
          </Button>
        </div>
        <TextInput
          label="Registry"
          hint="Nothing is sent to it until you search. A registry does not vouch for what it lists."
          className="mono"
          placeholder={OFFICIAL_REGISTRY}
          value={address}
          onChange={setAddress}
        />
      </div>
      {error && <Notice tone="bad">{error}</Notice>}
      {found?.servers.length === 0 && <p className="muted">No server matches.</p>}
      {found?.servers.map((server, at) => (
        <div key={at} className="row" role="group" aria-label={server.name}>
          <div className="spacer ellipsis" title={server.description}>
            <code>{server.name}</code> <small className="muted">{server.version}</small>{' '}
            {server.status && <span className="badge warn">{server.status}</span>}
            <p className="muted ellipsis">{[server.title, server.description].filter(Boolean).join(': ')}</p>
          </div>
          <Button onClick={() => preview(server)}>Preview…</Button>
        </div>
      ))}
      {found?.nextCursor && (
        <Button disabled={isBusy} onClick={() => search(found)}>
          More
        </Button>
      )}
    </Dialog>
  )
}

export const searchRegistry = (): void => showDialog(<RegistryDialog />)
