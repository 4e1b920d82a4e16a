import { useEffect, useState } from 'react'
import type { ViewRow, ViewStatus } from '@shared/ipc/viewer'
import { call } from '../../bridge'
import { useLoaded } from '../../ui/use-loaded'
import { useReloads, useViews } from './store'

/** Rows fetched above and below those in view, so that a short scroll finds them ready. */
const MARGIN = 20

export interface TrafficView {
  status: ViewStatus | undefined
  count: number
  rowAt(position: number): ViewRow | undefined
  /** The rows that are in view. */
  visible: ViewRow[]
  onRange(range: [first: number, length: number]): void
}

/** Loads the rows in view. The whole of the filtered traffic stays in the engine. */
export function useTrafficView(name: string, sessions: string[], filter: string, isFollowing: boolean): TrafficView {
  const status = useViews((views) => views[name])
  const { count: reloads } = useReloads()
  const [[first, length], setRange] = useState([0, 40])
  const paths = JSON.stringify(sessions)
  useEffect(() => {
    void call('traffic.show', name, JSON.parse(paths) as string[], filter)
  }, [name, paths, filter, reloads])
  useEffect(
    () => () => {
      void call('traffic.show', name, [], '')
    },
    [name],
  )

  // A negative start asks for the last rows. The count comes with them, so a flood of frames shows no blank rows.
  const from = isFollowing ? -(length + MARGIN) : Math.max(0, first - (first % MARGIN) - MARGIN)
  const size = length + (isFollowing ? 1 : 3) * MARGIN
  const { value: page } = useLoaded(`${from} ${size} ${status?.version}`, () => call('traffic.rows', name, from, size))
  const rowAt = (position: number): ViewRow | undefined => page?.rows[position - page.first]
  const count = page?.total ?? 0
  const top = isFollowing ? Math.max(0, count - length + 1) : first
  const visible = Array.from({ length }, (_, at) => rowAt(top + at)).filter((row) => row !== undefined)
  return { status, count, rowAt, visible, onRange: setRange }
}
