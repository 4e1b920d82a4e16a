import { type ReactNode, useState } from 'react'
import { formatDuration, formatNumber } from '@shared/format'
import type { CallStats, Latency } from '@shared/hub'
import type { ConnectionState } from '@shared/ipc/connections'
import type { SavedServer } from '@shared/server'
import { call } from '../../bridge'
import { Chart, type ChartProps } from '../../ui/chart'
import { DataTable } from '../../ui/data-table'
import { Empty } from '../../ui/notice'
import { useLoaded } from '../../ui/use-loaded'
import { useNow } from '../../ui/use-now'
import { type Status, statusOf, upstreamStatus } from '../client/status'
import { setHealthChecks, useServers } from '../client/store'
import { useGateway } from '../gateway/store'

const FIGURES = ['Calls', 'Errors', 'p50', 'p95', 'p99']
const MAX_TOOLS = 100

type Line = ChartProps['lines'][number]

interface Entry {
  key: string
  name: string
  status: Status
  /** When the server connected. Absent while it is not connected. */
  since?: number
  /** Absent for the gateway's own connections, which are always checked. */
  saved?: SavedServer
}

function entryOfServer(server: SavedServer, state: ConnectionState): Entry {
  const status = { ...statusOf(server, state) }
  const isUp = state.phase === 'connected'
  if (isUp) status.word = state.health && state.health !== 'unknown' ? state.health : 'connected'
  if (state.phase === 'closed') status.word = 'closed'
  return { key: server.id, name: server.name, status, since: isUp ? state.connectedAt : undefined, saved: server }
}

function useEntries(): Entry[] {
  const { saved = [], states } = useServers()
  const upstreams = useGateway(({ gateway }) => gateway.upstreams)
  // A client has one row for a server, however many connections it has to that server.
  const byClientAndServer = new Map(upstreams.map((one) => [`${one.client} ${one.server}`, one]))
  return [
    ...saved.filter(({ id }) => states[id]).map((server) => entryOfServer(server, states[server.id]!)),
    ...Array.from(byClientAndServer, ([key, upstream]) => ({
      key,
      name: `${upstream.server}, for ${upstream.client}`,
      status: upstreamStatus(upstream),
      since: upstream.connectedAt,
    })),
  ]
}

function uptime(ms: number): string {
  const seconds = Math.max(0, Math.floor(ms / 1000))
  const minutes = Math.floor(ms / 60_000)
  if (seconds < 120) return `${seconds} s`
  return minutes < 120 ? `${minutes} min` : `${Math.floor(minutes / 60)} h ${minutes % 60} min`
}

export function Overview(): ReactNode {
  const entries = useEntries()
  const now = useNow(500)
  const [chosenKey, choose] = useState<string>()
  const { value: stats } = useLoaded(String(now), () => call('overview.figures'))
  const chosen = entries.find(({ key }) => key === chosenKey) ?? entries[0]
  if (!chosen)
    return (
      <Empty title="No server is connected">Connect some, or start the gateway, and their figures appear here.</Empty>
    )
  return (
    <div className="scroll padded stack hub-page">
      <DataTable
        label="Servers’ figures"
        heads={['Server', 'State', 'Health checks', 'Up for', ...FIGURES]}
        numbersFrom={3}
      >
        {entries.map(({ key, name, status, since, saved }) => (
          <tr key={key} className={key === chosen.key ? 'chosen' : ''} onClick={() => choose(key)}>
            <td className="wide">
              <button type="button" className="ellipsis" title={name} aria-pressed={key === chosen.key}>
                {name}
              </button>
            </td>
            <td>
              {status.icon} {status.word}
            </td>
            <td>
              <input
                type="checkbox"
                aria-label={`Check the health of ${name}`}
                disabled={!saved}
                checked={!saved || saved.checksHealth === true}
                onChange={(event) => saved && setHealthChecks(saved, event.target.checked)}
              />
            </td>
            <td>{since ? uptime(now - since) : '–'}</td>
            <Figures latency={stats?.[key]} />
          </tr>
        ))}
      </DataTable>
      <Details key={chosen.key} name={chosen.name} stats={stats?.[chosen.key]} />
    </div>
  )
}

function Figures({ latency }: { latency: Latency | undefined }): ReactNode {
  const { calls = 0, errors = 0, p50, p95, p99 } = latency ?? {}
  return (
    <>
      <td>{formatNumber(calls)}</td>
      <td className={errors > 0 ? 'bad' : ''}>{formatNumber(errors)}</td>
      {[p50, p95, p99].map((ms, at) => (
        <td key={at}>{ms === undefined ? '–' : formatDuration(ms)}</td>
      ))}
    </>
  )
}

function Details({ name, stats }: { name: string; stats: CallStats | undefined }): ReactNode {
  if (!stats?.calls) return <p className="muted">No tool of {name} has been called yet.</p>
  const { series, tools } = stats
  const xs = series.map(({ time }) => time)
  const line = (label: keyof Latency, color: Line['color']): Line => ({
    label,
    color,
    ys: series.map((at) => at[label]),
  })
  const latency = [line('p50', 'accent'), line('p95', 'violet')]
  return (
    <>
      <div className="columns">
        <Chart label={`Latency of ${name}`} xs={xs} format={formatDuration} lines={latency} />
        <Chart label="Calls" xs={xs} format={formatNumber} lines={[line('calls', 'accent'), line('errors', 'bad')]} />
      </div>
      <DataTable label="Tools’ figures" heads={['Tool', ...FIGURES]} numbersFrom={1}>
        {tools.slice(0, MAX_TOOLS).map((tool) => (
          <tr key={tool.name}>
            <td className="wide mono ellipsis">{tool.name}</td>
            <Figures latency={tool} />
          </tr>
        ))}
      </DataTable>
    </>
  )
}
