import { Check as Tick } from 'lucide-react'
import { type ReactNode, useMemo, useState } from 'react'
import {
  bySeverity,
  describeSource,
  HOST_EFFECTS,
  HOST_NAMES,
  type HostEffect,
  type HostName,
  HOSTS,
  type HostTable,
} from '@shared/checks'
import { countOf } from '@shared/format'
import { call } from '../../bridge'
import { Button } from '../../ui/button'
import { DataTable } from '../../ui/data-table'
import { Dialog } from '../../ui/dialog'
import { Facts } from '../../ui/facts'
import { Truncated } from '../../ui/layout'
import { Notice } from '../../ui/notice'
import { Link } from '../../ui/remote'
import { useLoaded } from '../../ui/use-loaded'
import { useTrafficKey } from '../traffic/store'

const ROWS_AT_A_TIME = 200
const TONES = { error: 'bad', warning: 'warn', note: '' } as const

const keyOf = (tool: string, host: HostName): string => `${host} ${tool}`

/** Groups the effects by cell, and orders the tools. The worst comes first in both. */
function arrange({ tools, effects }: HostTable): { cells: Map<string, HostEffect[]>; order: string[] } {
  const worstFirst = effects.toSorted(bySeverity)
  const cells = Map.groupBy(worstFirst, ({ tool, host }) => keyOf(tool, host))
  return { cells, order: [...new Set([...worstFirst.map(({ tool }) => tool), ...tools])] }
}

export function HostsDialog({ session }: { session: string }): ReactNode {
  const { value: table, error } = useLoaded(useTrafficKey(session), () => call('checks.hosts', session))
  return (
    <Dialog title="Will it work in my host?" width={1000}>
      {error && <Notice tone="bad">{error}</Notice>}
      {table?.tools.length === 0 && <Notice tone="info">This session holds no whole list of tools.</Notice>}
      {table && table.tools.length > 0 && <Table table={table} />}
    </Dialog>
  )
}

function Table({ table }: { table: HostTable }): ReactNode {
  const { cells, order } = useMemo(() => arrange(table), [table])
  const [wanted, setWanted] = useState<string>()
  const [shown, setShown] = useState(ROWS_AT_A_TIME)
  const chosen = wanted !== undefined && cells.has(wanted) ? wanted : cells.keys().next().value
  const refusing = new Set(table.effects.filter(({ kind }) => kind === 'list-refused').map(({ host }) => host))
  const cell = (tool: string, host: HostName): ReactNode => {
    const key = keyOf(tool, host)
    const [worst] = cells.get(key) ?? []
    if (!worst && refusing.has(host))
      return (
        <span className="muted" title="Another tool makes this host refuse them all">
          blocked
        </span>
      )
    if (!worst) return <Tick className="ok" role="img" aria-label="fine" />
    const { word } = HOST_EFFECTS[worst.kind]
    return (
      <button
        type="button"
        className={`badge ${TONES[worst.severity]}`}
        aria-label={`${tool} in ${HOSTS[host]}: ${word}`}
        aria-pressed={key === chosen}
        onClick={() => setWanted(key)}
      >
        {word}
      </button>
    )
  }
  return (
    <>
      <div className="hosts-table">
        <DataTable label="Tools against hosts" heads={['Tool', ...HOST_NAMES.map((host) => HOSTS[host])]}>
          {order.slice(0, shown).map((tool) => (
            <tr key={tool}>
              <Truncated as="td" className="wide mono" text={tool} />
              {HOST_NAMES.map((host) => (
                <td key={host} className={keyOf(tool, host) === chosen ? 'chosen' : undefined}>
                  {cell(tool, host)}
                </td>
              ))}
            </tr>
          ))}
        </DataTable>
        {order.length > shown && (
          <Button onClick={() => setShown(shown + ROWS_AT_A_TIME)}>
            Show more: {countOf(order.length - shown, 'tool')} left
          </Button>
        )}
      </div>
      {chosen !== undefined && (
        <section className="hosts-effects stack" aria-label="What the host does" tabIndex={0}>
          {cells.get(chosen)?.map((effect) => (
            <Effect key={effect.limit} effect={effect} />
          ))}
        </section>
      )}
      <small className="muted">
        A tick means that no limit we know of applies. Names are measured with the server called “{table.server}”.
      </small>
    </>
  )
}

function Effect({ effect: { host, tool, kind, detail, fix, source } }: { effect: HostEffect }): ReactNode {
  return (
    <div className="stack">
      <p className="description">
        <strong>
          {HOSTS[host]} {HOST_EFFECTS[kind].sentence} {tool}.
        </strong>{' '}
        {detail}
      </p>
      <Facts
        rows={[
          ['Fix', fix],
          ['Version', describeSource(source)],
          ['Source', <Link key={source.url} url={source.url} />],
        ]}
      />
    </div>
  )
}
