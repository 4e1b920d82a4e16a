import { type ReactNode, useState } from 'react'
import { elements, member, stringAt } from '@shared/json/text'
import { serverInfoIn } from '@shared/meta'
import type { SavedServer } from '@shared/server'
import { Button } from '../../ui/button'
import { type Fact, Facts } from '../../ui/facts'
import { JsonTree } from '../../ui/json-tree'
import { Page } from '../../ui/layout'
import { Link, RemoteImage } from '../../ui/remote'
import { toast } from '../../ui/toast'
import { ServerFacts } from '../client/server-facts'
import { updateServer, useConnection } from '../client/store'
import { type Pair, PairRows } from '../config/rows-editor'
import { useUsualTimeout } from '../settings/store'

export function Info({ server }: { server: SavedServer }): ReactNode {
  const { greeting, transport, session } = useConnection(server.id) ?? {}
  const info = serverInfoIn(greeting?.json)
  const usualTimeout = useUsualTimeout()
  const website = stringAt(info, 'websiteUrl')
  const facts: Fact[] = [
    ['Name', [stringAt(info, 'title'), greeting?.name].filter(Boolean).join(' · ')],
    ['Version', greeting?.version],
    ['Description', stringAt(info, 'description')],
    ['Website', website && <Link key={website} url={website} />],
    ['Protocol', greeting && `${greeting.revision} over ${transport}`],
    [
      'Timeouts',
      `${server.timeoutSeconds ?? usualTimeout} s without progress; ${server.maxSeconds ? `${server.maxSeconds} s` : 'no limit'} in all`,
    ],
    ['Recording', session],
  ]
  return (
    <Page>
      <div className="row server-icons">
        {elements(member(info, 'icons'))
          .slice(0, 8)
          .map((icon, at) => (
            <RemoteImage key={at} url={stringAt(icon, 'src') ?? ''} label="icon" />
          ))}
      </div>
      <Facts rows={facts} />
      <div className="quoted">
        <ServerFacts server={server} />
      </div>
      {server.transport === 'stdio' && (
        <small className="muted">
          Its environment is Wirescope’s own, then your login shell’s PATH, then the env file, then the variables above.
        </small>
      )}
      <Roots server={server} />
      <h3>Capabilities</h3>
      <JsonTree text={greeting?.capabilities ?? '{}'} />
      {greeting?.instructions && (
        <>
          <h3>Instructions</h3>
          <pre>{greeting.instructions.slice(0, 100_000)}</pre>
        </>
      )}
    </Page>
  )
}

/** Turns a path into the `file:` address that the protocol wants. */
function uriOf(text: string): string {
  if (/^[a-z][\w+.-]+:/i.test(text)) return text
  return `file://${text
    .replaceAll('\\', '/')
    .replace(/^\/?/, '/')
    .split('/')
    .map((part) => encodeURIComponent(part).replace('%3A', ':'))
    .join('/')}`
}

function Roots({ server }: { server: SavedServer }): ReactNode {
  const [edited, setEdited] = useState<Pair[]>()
  const apply = async (): Promise<void> => {
    const roots = edited
      ?.filter(([uri]) => uri.trim())
      .map(([uri, name]) => ({ uri: uriOf(uri.trim()), ...(name && { name }) }))
    await updateServer({ ...server, roots })
    setEdited(undefined)
    toast('ok', 'The roots are saved, and in effect.')
  }
  return (
    <>
      <PairRows
        title="Roots offered to the server"
        noun="root"
        columns={['folder or URI', 'name']}
        value={edited ?? (server.roots ?? []).map(({ uri, name = '' }) => [uri, name])}
        onChange={setEdited}
      />
      {edited && (
        <div className="row">
          <Button look="primary" onClick={apply}>
            Apply roots
          </Button>
          <Button onClick={() => setEdited(undefined)}>Discard</Button>
        </div>
      )}
    </>
  )
}
