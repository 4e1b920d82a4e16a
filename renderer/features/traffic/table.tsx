import { type KeyboardEvent, type MouseEvent, type ReactNode, useEffect, useEffectEvent, useRef } from 'react'
import { isToday } from '@shared/format'
import type { RowKey, ViewRow } from '@shared/ipc/viewer'
import { call } from '../../bridge'
import { toggled } from '../../ui/fields'
import { type MenuItem, showMenuAt } from '../../ui/menu'
import { Empty, Notice } from '../../ui/notice'
import { type ListHandle, positionAfter, VirtualList } from '../../ui/virtual-list'
import { useSessions } from '../session/store'
import { Row, ROW_HEIGHT } from './row'
import { clearSelection, useTraffic } from './store'
import { useTrafficView } from './use-view'

const VIEW = 'traffic'
const MAX_MARKED = 10_000

const keyOf = ({ session, index }: RowKey): RowKey => ({ session, index })
const positionOf = async (key: RowKey | undefined): Promise<number | undefined> =>
  key && call('traffic.find', VIEW, key)

/** Ctrl or Cmd adds a row to the selection, and Shift the rows up to it. */
async function pick(row: ViewRow, position: number, { shiftKey, ctrlKey, metaKey }: MouseEvent): Promise<void> {
  const { selected, marked } = useTraffic.getState()
  if (selected?.session !== row.session || !(shiftKey || ctrlKey || metaKey))
    return useTraffic.setState({ selected: keyOf(row), marked: [], isFollowing: false })
  if (!shiftKey) return useTraffic.setState({ marked: toggled(marked, row.index) })
  const from = (await positionOf(selected)) ?? position
  const length = Math.min(Math.abs(position - from) + 1, MAX_MARKED)
  const { rows } = await call('traffic.rows', VIEW, Math.min(from, position), length)
  useTraffic.setState({ marked: rows.filter(({ session }) => session === row.session).map(({ index }) => index) })
}

interface TrafficTableProps {
  sessions: string[]
  isLive: boolean
  menuFor: (row: ViewRow) => MenuItem[]
}

export function TrafficTable({ sessions, isLive, menuFor }: TrafficTableProps): ReactNode {
  const { filter, isFollowing, selected, marked, reveals, moment } = useTraffic()
  const { status, count, rowAt, visible, onRange } = useTrafficView(VIEW, sessions, filter, isFollowing)
  const beganEarlier = useSessions((known) =>
    known.list?.some(({ path, startedAt }) => sessions.includes(path) && !isToday(startedAt)),
  )
  const list = useRef<ListHandle>(null)
  const moves = useRef<Promise<void>>(undefined)

  const reveal = useEffectEvent(async (wanted: RowKey | { time: number } | undefined) => {
    const position = wanted && (await call('traffic.find', VIEW, wanted))
    if (position !== undefined) list.current?.reveal(position)
  })
  const isSettled = status?.progress === 1
  useEffect(() => {
    void reveal(useTraffic.getState().selected)
  }, [reveals, filter, isSettled])
  useEffect(() => {
    void reveal(moment === undefined ? undefined : { time: moment })
  }, [moment])

  const onKeyDown = (event: KeyboardEvent): void => {
    if (event.key === 'Escape') return clearSelection()
    if (positionAfter(event, 0, count, 1) === undefined) return
    event.preventDefault()
    const move = async (): Promise<void> => {
      const from = await positionOf(useTraffic.getState().selected)
      const position = positionAfter(event, from, count, list.current?.pageSize() ?? 1) ?? 0
      const row = rowAt(position) ?? (await call('traffic.rows', VIEW, position, 1)).rows[0]
      useTraffic.setState({ selected: row && keyOf(row), marked: [], isFollowing: event.key === 'End' && isLive })
      list.current?.reveal(position)
    }
    moves.current = (moves.current ?? Promise.resolve()).then(move, move)
  }

  const start = Math.min(...visible.map(({ time }) => time))
  const span = { start, length: Math.max(1, ...visible.map(({ time, tookMs = 0 }) => time + tookMs - start)) }
  const isMerged = sessions.length > 1
  const hasDates = beganEarlier === true || visible.some(({ time }) => !isToday(time))
  const whyNoRows = status?.total ? 'No row passes the filter.' : 'Nothing has crossed the wire yet.'
  const heads = ['Time', ' ', ...(isMerged ? ['Server'] : []), 'Method', 'Summary', 'Took', 'Size', 'Timeline']
  const problem = status?.problem ?? status?.filterProblem
  return (
    <div
      className={`pane mono traffic-table ${isMerged ? 'merged' : ''} ${hasDates ? 'dated' : ''}`}
      role="grid"
      aria-label="Frames"
      aria-rowcount={count}
    >
      {problem && sessions.length > 0 && <Notice tone="bad">{problem}</Notice>}
      {!isLive && status?.tornLine && (
        <Notice tone="warn">Line {status.tornLine} of the file is cut short. All before it is shown.</Notice>
      )}
      <div className="traffic-row head" role="row">
        {heads.map((name) => (
          <span key={name} role="columnheader" className={name.toLowerCase()}>
            {name}
          </span>
        ))}
      </div>
      {count === 0 && isSettled && (
        <Empty>{sessions.length === 0 ? 'Connect, and every frame appears here.' : whyNoRows}</Empty>
      )}
      <VirtualList
        handle={list}
        role="rowgroup"
        aria-label="Rows"
        hidden={count === 0}
        count={count}
        rowHeight={ROW_HEIGHT}
        isFollowing={isFollowing}
        onFollow={(isAtEnd) => useTraffic.setState({ isFollowing: isAtEnd && isLive })}
        onRange={onRange}
        onKeyDown={onKeyDown}
        row={(position) => {
          const row = rowAt(position)
          if (!row) return <div key={position % 256} style={{ height: ROW_HEIGHT }} />
          const isSelected =
            selected?.session === row.session && (selected.index === row.index || marked.includes(row.index))
          return (
            <Row
              key={position % 256}
              row={row}
              span={span}
              isMerged={isMerged}
              hasDate={hasDates}
              isAhead={moment !== undefined && row.time > moment}
              aria-rowindex={position + 1}
              aria-selected={isSelected}
              onClick={(event) => pick(row, position, event)}
              onContextMenu={(event) => {
                if (!isSelected) void pick(row, position, event)
                showMenuAt(event, menuFor(row))
              }}
            />
          )
        }}
      />
    </div>
  )
}
