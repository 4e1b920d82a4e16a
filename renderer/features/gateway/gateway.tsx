import { Settings2, Trash2 } from 'lucide-react'
import { type ReactNode, useEffect } from 'react'
import { countOf, formatNumber } from '@shared/format'
import type { UpstreamState } from '@shared/hub'
import type { GatewayServer, GatewaySettings } from '@shared/settings'
import { call } from '../../bridge'
import { Button, IconButton } from '../../ui/button'
import { DataTable } from '../../ui/data-table'
import { confirm, showDialog } from '../../ui/dialog'
import { Checkbox } from '../../ui/inputs'
import { Truncated } from '../../ui/layout'
import { Notice, Notices } from '../../ui/notice'
import { copy } from '../../ui/toast'
import { useLoaded } from '../../ui/use-loaded'
import { upstreamStatus } from '../client/status'
import { useServers } from '../client/store'
import { loadSettings, useSettings } from '../settings/store'
import { addClient, changeGateway, Limits, ServerPolicy } from './settings'
import { useGateway } from './store'

async function switchGateway(isOn: boolean): Promise<void> {
  useGateway.setState({ isStale: false })
  await call('gateway.switch', isOn)
  await loadSettings()
}

const without = <Value,>(record: Record<string, Value>, name: string): Record<string, Value> =>
  Object.fromEntries(Object.entries(record).filter(([other]) => other !== name))

export function GatewayPage(): ReactNode {
  const settings = useSettings((held) => held.settings?.gateway)
  const saved = useServers((servers) => servers.saved)
  // Renaming or removing a server changes the gateway's settings too.
  useEffect(() => {
    void loadSettings()
  }, [saved])
  const { gateway, isStale } = useGateway()
  const { url, upstreams, recordingProblems = [] } = gateway
  if (!settings) return null
  return (
    <div className="scroll padded stack hub-page">
      <div className="row">
        <Button look={url ? undefined : 'primary'} onClick={() => switchGateway(!url)}>
          {url ? 'Stop the gateway' : 'Start the gateway'}
        </Button>
        {url ? (
          <>
            <code aria-label="Gateway address">{url}</code>
            <Button look="quiet" onClick={() => copy(url)}>
              Copy address
            </Button>
          </>
        ) : (
          <span className="muted ellipsis">
            One MCP server for all of these, on loopback HTTP. For stdio: <code>wirescope gateway</code>
          </span>
        )}
        <span className="spacer" />
        <Button onClick={() => showDialog(<Limits settings={settings} />)}>Port and limits…</Button>
      </div>
      {url && isStale && (
        <Notice tone="warn" action={<Button onClick={() => switchGateway(true)}>Restart the gateway</Button>}>
          It is still running on the earlier settings and tokens.
        </Notice>
      )}
      <Notices tone="warn" texts={recordingProblems.map((problem) => `The audit lacks calls. ${problem}`)} />
      <div className="columns">
        <Offered settings={settings} />
        <Clients settings={settings} />
      </div>
      {upstreams.length > 0 && <Upstreams upstreams={upstreams} />}
    </div>
  )
}

function policyWords({ tools, timeoutSeconds, trustAnnotations, keepNames }: GatewayServer = {}): string {
  const words = [
    tools && `only ${tools.join(', ')}`,
    timeoutSeconds && `${timeoutSeconds} s`,
    trustAnnotations && 'retries',
    keepNames && 'own names',
  ]
  return words.filter(Boolean).join(' · ')
}

function Offered({ settings }: { settings: GatewaySettings }): ReactNode {
  const { saved = [], listings } = useServers()
  const upstreams = useGateway(({ gateway }) => gateway.upstreams)
  const named = Object.keys(settings.servers)
  const servers: Record<string, GatewayServer> =
    named.length > 0
      ? settings.servers
      : Object.fromEntries(saved.filter(({ disabled }) => !disabled).map(({ name }) => [name, {}]))
  const names = [...new Set([...saved.map(({ name }) => name), ...named])]
  const { value: costs } = useLoaded(JSON.stringify([servers, listings, upstreams]), () => call('gateway.costs'))
  return (
    <section className="card stack" aria-label="Offered servers">
      <h2>Servers</h2>
      {names.length === 0 && <p className="muted">Add or import some first.</p>}
      {names.map((name) => {
        const isOffered = Object.hasOwn(servers, name)
        return (
          <div key={name} className="row policy">
            <Checkbox
              checked={isOffered}
              disabled={isOffered && Object.keys(servers).length === 1}
              onChange={(isOn) =>
                changeGateway({ servers: isOn ? { ...servers, [name]: {} } : without(servers, name) })
              }
            >
              <span className="ellipsis">{name}</span>
            </Checkbox>
            <small className="muted ellipsis spacer">
              {saved.some((server) => server.name === name) ? policyWords(servers[name]) : 'no longer saved'}
            </small>
            <IconButton
              icon={Settings2}
              label={`Allowed tools and timeout of ${name}`}
              disabled={!isOffered}
              onClick={() => showDialog(<ServerPolicy name={name} servers={servers} />)}
            />
          </div>
        )
      })}
      <div className="stack search-mode">
        <Checkbox checked={settings.search} onChange={(search) => changeGateway({ search })}>
          List only search_tools and call_tool
        </Checkbox>
        <small className="muted" role="status">
          {!costs?.all
            ? 'Connect the servers to see how many tokens that saves.'
            : `The connected servers’ tools take about ${countOf(costs.all, 'token')}, and those two ${formatNumber(costs.search)}: ${formatNumber(Math.max(0, costs.all - costs.search))} saved on each turn, less what a search returns.`}
        </small>
      </div>
    </section>
  )
}

function Clients({ settings }: { settings: GatewaySettings }): ReactNode {
  const names = Object.keys(settings.clients)
  const remove = async (name: string): Promise<void> => {
    const clients = without(settings.clients, name)
    await changeGateway({ clients })
    if (useGateway.getState().gateway.url) await switchGateway(Object.keys(clients).length > 0)
  }
  const warning = 'Its token stops working. A running gateway is stopped and started again.'
  const askToRemove = (name: string): void => confirm(`Remove ${name}?`, warning, 'Remove', () => remove(name))
  return (
    <section className="card stack" aria-label="Clients">
      <h2>Clients</h2>
      {names.length === 0 && <p className="muted">Each has its own token, connections, limits and audit trail.</p>}
      {names.map((name) => (
        <div key={name} className="row">
          <span className="ellipsis spacer">{name}</span>
          <IconButton icon={Trash2} label={`Remove ${name}`} onClick={() => askToRemove(name)} />
        </div>
      ))}
      <div className="row">
        <Button onClick={() => addClient(settings)}>Add a client…</Button>
      </div>
    </section>
  )
}

function Upstreams({ upstreams }: { upstreams: UpstreamState[] }): ReactNode {
  return (
    <DataTable label="Upstream connections" heads={['Client', 'Server', 'Revision', 'State', 'Problem', 'Restarts']}>
      {upstreams.map((upstream) => {
        const { client, server, problem, restarts, revision, session } = upstream
        const { icon, word } = upstreamStatus(upstream)
        return (
          <tr key={session}>
            <td className="ellipsis">{client}</td>
            <td className="ellipsis">{server}</td>
            <td className="unbroken">{revision}</td>
            <td>
              {icon} {word}
            </td>
            <Truncated as="td" className="wide" text={problem} />
            <td>{restarts}</td>
          </tr>
        )
      })}
    </DataTable>
  )
}
