import { RefreshCw } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import { countOf, formatClock, formatDuration, formatNumber, oneLine } from '@shared/format'
import type { AuditEntry } from '@shared/hub'
import { call } from '../../bridge'
import { Button, IconButton } from '../../ui/button'
import { TextInput } from '../../ui/inputs'
import { JobProgress } from '../../ui/job-progress'
import { ListBox } from '../../ui/list-box'
import { Menu } from '../../ui/menu'
import { Empty, Notice } from '../../ui/notice'
import { goTo } from '../../ui/place'
import { toast } from '../../ui/toast'
import { useLoaded } from '../../ui/use-loaded'
import { selectRow } from '../traffic/store'

const TONES: Partial<Record<AuditEntry['outcome'], string>> = { ok: 'ok', cancelled: 'muted' }
const HEADS = ['Time', 'Caller', 'Server', 'Tool', 'Arguments', 'Outcome', 'Took']

function openEntry({ session, row }: Pick<AuditEntry, 'session' | 'row'>): void {
  goTo({ kind: 'session', path: session })
  selectRow({ session, index: row })
}

export function Audit(): ReactNode {
  const [filter, setFilter] = useState('')
  const [readings, setReadings] = useState(0)
  const [selected, select] = useState<AuditEntry>()
  const { value, error, isCurrent } = useLoaded(`${readings} ${filter}`, () => call('audit.read', filter))
  const { entries = [], total = 0, problems = [] } = value ?? {}
  const shownOfAll = entries.length < total ? `Last ${formatNumber(entries.length)} of ` : ''
  const exportAs = async (format: 'csv' | 'jsonl'): Promise<void> => {
    const path = await call('audit.export', filter, format)
    if (path) toast('ok', `Saved ${path}`)
  }
  return (
    <>
      <div className="bar">
        <TextInput
          type="search"
          className="mono"
          aria-label="Filter calls"
          aria-invalid={error !== undefined}
          placeholder="Filter: text, caller:cursor, server:files, tool:echo, is:error, took>200"
          value={filter}
          onChange={setFilter}
        />
        <span className="muted unbroken" role="status">
          {isCurrent ? shownOfAll + countOf(total, 'call') : 'Reading…'}
        </span>
        <JobProgress name="audit" hasStop />
        <IconButton icon={RefreshCw} label="Read the sessions again" onClick={() => setReadings(readings + 1)} />
        <Menu
          label="Export calls"
          disabled={total === 0}
          items={[
            { label: 'As CSV…', run: () => exportAs('csv') },
            { label: 'As JSON Lines…', run: () => exportAs('jsonl') },
          ]}
        />
      </div>
      <div className="stack banners">
        {error && <Notice tone="bad">{error}</Notice>}
        {problems.length > 0 && (
          <Notice tone="warn">
            {problems[0]} {problems.length > 1 && `The same goes for ${countOf(problems.length - 1, 'more file')}.`}
          </Notice>
        )}
      </div>
      {entries.length === 0 ? (
        <Empty>
          {value &&
            (filter ? 'No call passes the filter.' : 'Every tool call of every recorded session is listed here.')}
        </Empty>
      ) : (
        <div className="pane audit">
          <div className="head muted" aria-hidden>
            {HEADS.map((head) => (
              <span key={head}>{head}</span>
            ))}
          </div>
          <ListBox label="Calls" items={entries} selected={selected} onSelect={select} onActivate={openEntry}>
            {(entry) => <Cells entry={entry} />}
          </ListBox>
          {selected?.hops && (
            <div className="bar">
              <span className="muted">Open a hop:</span>
              {selected.hops.map((hop, at) => (
                <Button key={at} onClick={() => openEntry(hop)}>
                  {oneLine(`${at === 0 ? selected.caller : 'gateway'} → ${hop.server}`, 60)} · {hop.outcome}
                  {hop.ms !== undefined && ` · ${formatDuration(hop.ms)}`}
                </Button>
              ))}
            </div>
          )}
        </div>
      )}
    </>
  )
}

function Cells({ entry }: { entry: AuditEntry }): ReactNode {
  const { time, caller, server, tool, arguments: given, outcome, ms, hops, withheld } = entry
  const direct = withheld ? `${server} (withheld)` : server
  return (
    <>
      <span className="muted" title="Enter or a double click opens its frame">
        {new Date(time).toLocaleDateString('en', { month: 'short', day: 'numeric' })}{' '}
        {formatClock(Date.parse(time)).slice(0, 8)}
      </span>
      {[caller, hops ? `gateway → ${server}` : direct, tool, given].map((text, at) => (
        <span key={at} className={at > 1 ? 'mono' : ''} title={text}>
          {oneLine(text)}
        </span>
      ))}
      <span className={TONES[outcome] ?? 'bad'}>{outcome}</span>
      <span>{ms !== undefined && formatDuration(ms)}</span>
    </>
  )
}
