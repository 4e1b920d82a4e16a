import { Copy, Download, X } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import { countOf, formatBytes, formatClock, formatDuration } from '@shared/format'
import type { DetailPart, HttpDetail, RowDetail, RowKey, ViewRow } from '@shared/ipc/viewer'
import { arrowOf, FLAWS } from '@shared/traffic'
import { call } from '../../bridge'
import { Button, IconButton } from '../../ui/button'
import { DocView, LINE_HEIGHT, LongDocView, saveDoc } from '../../ui/doc-view'
import { Facts } from '../../ui/facts'
import { Empty, Notice } from '../../ui/notice'
import { Tabs } from '../../ui/tabs'
import { copy } from '../../ui/toast'
import { useLoaded } from '../../ui/use-loaded'
import { LinkedText } from '../result/linked-text'
import { clearSelection, selectRow, useTraffic, useViews } from './store'

type View = 'Messages' | 'Bytes' | 'HTTP'

/** A request above its answer takes the room that it needs, up to a share of the pane. */
const upperPart = (lines: number): React.CSSProperties => ({
  flex: `0 1 ${lines * LINE_HEIGHT + 44}px`,
  maxHeight: '45%',
})

export function Detail({ actionsFor }: { actionsFor: (row: ViewRow) => ReactNode }): ReactNode {
  const selected = useTraffic((traffic) => traffic.selected)
  const [wanted, setView] = useState<View>('Messages')
  const [settled, setSettled] = useState<string>()
  const key = JSON.stringify(selected)
  // Until its answer has come, a row is read again whenever the traffic changes.
  const version = useViews(({ traffic }) => (settled === key ? 0 : traffic?.version))
  const { value: detail, error } = useLoaded(`${key} ${version}`, async () => {
    const read = selected && (await call('traffic.detail', selected))
    const isOpen = read?.row.state === 'pending' || read?.http.some(({ isOver }) => !isOver)
    if (!isOpen) setSettled(key)
    return read
  })
  if (!selected || !detail)
    return (
      <div className="pane">
        <Empty>{error}</Empty>
      </div>
    )

  const { row, parts, http } = detail
  const views: View[] = ['Messages']
  if (row.size !== undefined || row.kind === 'damaged') views.push('Bytes')
  if (http.length > 0) views.push('HTTP')
  const view = views.includes(wanted) ? wanted : 'Messages'
  return (
    <section className="pane detail" aria-label="Detail">
      <div className="bar gap-2">
        <Tabs label="Detail view" tabs={views} value={view} onChange={setView} />
        <span className="spacer" />
        {actionsFor(row)}
        <IconButton icon={X} label="Close the detail" onClick={clearSelection} />
      </div>
      <Remarks detail={detail} />
      {view === 'Messages' &&
        parts.map((part, at) => (
          <Part
            key={at}
            session={row.session}
            part={part}
            isUpper={at < parts.length - 1}
            took={at > 0 ? row.tookMs : undefined}
          />
        ))}
      {view === 'Bytes' && <Bytes row={row} parts={parts.length} />}
      {view === 'HTTP' && (
        <div className="scroll padded stack" tabIndex={0}>
          {http.map((exchange, at) => (
            <Exchange key={at} exchange={exchange} />
          ))}
        </div>
      )}
    </section>
  )
}

function Remarks({ detail: { row, rounds } }: { detail: RowDetail }): ReactNode {
  return (
    <div className="stack banners">
      {row.flaws.map((flaw) => (
        <Notice key={flaw} tone="warn">
          <strong>{FLAWS[flaw].title}.</strong> {FLAWS[flaw].detail}
        </Notice>
      ))}
      {row.rule && row.flaws.length === 0 && (
        <Notice tone="warn">
          This failed the check <code>{row.rule}</code>. The Checks tab says why.
        </Notice>
      )}
      {rounds.length > 0 && (
        <div className="row">
          <span className="muted">One call, in {countOf(rounds.length, 'round')}:</span>
          {rounds.map((index, at) => (
            <Button
              key={index}
              look="quiet"
              aria-label={`Round ${at + 1}`}
              aria-pressed={index === row.index}
              onClick={() => selectRow({ session: row.session, index })}
            >
              {at + 1}
            </Button>
          ))}
        </div>
      )}
    </div>
  )
}

interface PartProps {
  session: string
  part: DetailPart
  isUpper: boolean
  took: number | undefined
}

function Part({ part: { title, from, size, doc, remarks }, session, isUpper, took }: PartProps): ReactNode {
  const lines = 'text' in doc ? doc.text.split('\n').length : doc.lines
  const facts = [
    `${arrowOf(from)} ${title}`,
    ...remarks,
    took !== undefined && formatDuration(took),
    size !== undefined && formatBytes(size),
  ]
  return (
    <div className="pane part" style={isUpper ? upperPart(lines) : undefined}>
      <div className="row mono muted">
        <span className="ellipsis spacer">{facts.filter(Boolean).join(' · ')}</span>
        {'text' in doc && <IconButton icon={Copy} label={`Copy the ${title}`} onClick={() => copy(doc.text)} />}
      </div>
      {from === 'stderr' && 'text' in doc ? (
        <pre className="scroll padded" role="group" aria-label={title} tabIndex={0}>
          <LinkedText text={doc.text} session={session} />
        </pre>
      ) : (
        <DocView label={title} doc={doc} />
      )}
    </div>
  )
}

function Bytes({ row: { session, index }, parts }: { row: RowKey; parts: number }): ReactNode {
  const { value: dumps = [] } = useLoaded(`${session} ${index} ${parts}`, () =>
    call('traffic.bytes', { session, index }),
  )
  return dumps.map(({ title, doc }, at) => (
    <div key={doc.id} className="pane part" style={at < dumps.length - 1 ? upperPart(doc.lines) : undefined}>
      <div className="row mono muted">
        <span className="spacer">
          {title} · {countOf(doc.length, 'byte')}
        </span>
        <IconButton
          icon={Download}
          label={`Save the bytes of the ${title}`}
          onClick={() => saveDoc(`${title}.bin`, doc)}
        />
      </div>
      <LongDocView label={`${title} bytes`} doc={doc} isPlain={doc.lines < 200} />
    </div>
  ))
}

function Exchange({ exchange: { hops, events, moreEvents, page } }: { exchange: HttpDetail }): ReactNode {
  const start = hops[0]?.time ?? 0
  const after = (time: number): string => (time === start ? formatClock(time) : `+${formatDuration(time - start)}`)
  return (
    <>
      {hops.map(({ time, line, isRequest, headers }, at) => (
        <div key={at} className="mono">
          <pre>
            <strong>
              {isRequest ? '→' : '←'} {line}
            </strong>{' '}
            <span className="muted">{after(time)}</span>
          </pre>
          {/* A header with no value is given a space, so that it keeps its row. */}
          <Facts className="headers" rows={headers.map(([name, value]) => [name, value || ' '])} />
        </div>
      ))}
      <div>
        {events.map(({ time, text }, at) => (
          <pre key={at}>
            <span className="muted">{after(time)}</span> {text}
          </pre>
        ))}
        {moreEvents > 0 && <p className="muted">{countOf(moreEvents, 'more event')} are in the session file.</p>}
      </div>
      {page &&
        ('text' in page ? (
          <pre className="quoted">{page.text}</pre>
        ) : (
          <div className="stack block long">
            <LongDocView label="body" doc={page} />
          </div>
        ))}
    </>
  )
}
