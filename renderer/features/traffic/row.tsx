import type { ComponentProps, ReactNode } from 'react'
import { APP_ROWS } from '@shared/apps'
import { formatBytes, formatClock, formatDate, formatMoment } from '@shared/format'
import type { ViewRow } from '@shared/ipc/viewer'
import { arrowOf, FLAWS, marksOf, tookWords } from '@shared/traffic'

export const ROW_HEIGHT = 24

interface RowProps extends ComponentProps<'div'> {
  row: ViewRow
  /** The time that the rows in view cover. */
  span: { start: number; length: number }
  isMerged: boolean
  hasDate: boolean
  isAhead: boolean
}

function toneOf({ isError, isTrace, flaws, rule, kind, from }: ViewRow): string {
  if (isError || isTrace || flaws.some((flaw) => FLAWS[flaw].malformed && kind === 'stray')) return 'bad'
  if (flaws.length > 0 || rule) return 'warn'
  if (kind === 'request') return from === 'server' ? 'violet' : ''
  return kind === 'notification' && from === 'server' ? 'violet' : 'muted'
}

function directionOf({ from, method }: ViewRow): string | undefined {
  if (from && method.startsWith(APP_ROWS)) return from === 'client' ? 'from the app' : 'to the app'
  return from && `from ${from === 'stderr' ? 'stderr' : `the ${from}`}`
}

const Cell = (props: ComponentProps<'span'>): ReactNode => <span role="gridcell" {...props} />

export function Row({ row, span, isMerged, hasDate, isAhead, ...rest }: RowProps): ReactNode {
  const { time, from, method, summary, state, tookMs, size, isError, isEdited } = row
  const left = Math.max(0, Math.min(100, ((time - span.start) / span.length) * 100))
  const width = state === 'pending' ? 100 - left : ((tookMs ?? 0) / span.length) * 100
  const marks = marksOf(row)
  const errorMark = isError ? '✗ ' : ''
  const mark = marks.length > 0 ? `▲ ${marks.join(', ')}${summary && ': '}` : errorMark
  return (
    <div role="row" className={`traffic-row ${toneOf(row)} ${isAhead ? 'ahead' : ''}`} {...rest}>
      <Cell className="muted" title={formatMoment(time)}>
        {hasDate && `${formatDate(time)} `}
        {formatClock(time)}
      </Cell>
      <Cell title={directionOf(row)}>{arrowOf(from)}</Cell>
      {isMerged && <Cell>{row.server}</Cell>}
      <Cell title={method}>{method.replace(/^(app\/)?(?:ui\/)?notifications\//, '$1…/')}</Cell>
      <Cell title={summary}>
        {row.isAside && <span className="muted">(aside) </span>}
        {isEdited && <span className="warn">✎ edited </span>}
        {mark}
        {summary}
      </Cell>
      <Cell className="took">{tookWords(row)}</Cell>
      <Cell className="size muted">{size !== undefined && formatBytes(size)}</Cell>
      <Cell className="timeline">
        <i
          className={state === 'pending' ? 'open' : ''}
          style={{ left: `${left}%`, width: `${Math.min(width, 100 - left)}%` }}
        />
      </Cell>
    </div>
  )
}
