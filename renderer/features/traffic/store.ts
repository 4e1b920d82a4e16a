import { create } from 'zustand'
import type { RowKey, ViewStatus } from '@shared/ipc/viewer'
import { on } from '../../bridge'

interface Traffic {
  filter: string
  /** Shows the traffic of all connected servers, rather than of the one in the workbench. */
  isMerged: boolean
  isFollowing: boolean
  selected?: RowKey
  /** Rows of the selected row's session that were added to the selection, for export. */
  marked: number[]
  /** Counts the requests to scroll to the selected row. */
  reveals: number
  /** In playback: the moment that is shown, in milliseconds since the epoch. Later rows are dimmed. */
  moment?: number
}

export const useTraffic = create<Traffic>(() => ({
  filter: '',
  isMerged: false,
  isFollowing: true,
  marked: [],
  reveals: 0,
}))

/** `version` counts the reports, since any of them may mean that rows have changed. */
export const useViews = create<Partial<Record<string, ViewStatus & { version: number }>>>(() => ({}))

/** A key for `useLoaded` that changes with the session, and whenever its traffic grows. */
export const useTrafficKey = (session: string | undefined): string =>
  useViews(({ traffic }) => `${session} ${traffic?.version}`)

on('traffic.changed', (status) =>
  useViews.setState((views) => ({ [status.view]: { ...status, version: (views[status.view]?.version ?? 0) + 1 } })),
)

export function selectRow({ session, index }: RowKey): void {
  useTraffic.setState(({ reveals }) => ({
    selected: { session, index },
    marked: [],
    isFollowing: false,
    reveals: reveals + 1,
  }))
}

/** Selects a row, and clears the filter that might hide it. */
export function revealRow(row: RowKey): void {
  useTraffic.setState({ filter: '' })
  selectRow(row)
}

export const clearSelection = (): void => useTraffic.setState({ selected: undefined, marked: [] })

export const addToFilter = (term: string): void =>
  useTraffic.setState(({ filter }) => ({ filter: `${filter.trim()} ${term}`.trim() }))

/** Counts the times that every view had to load again, as when a session file was replaced. */
export const useReloads = create<{ count: number }>(() => ({ count: 0 }))

export const reloadViews = (): void => useReloads.setState(({ count }) => ({ count: count + 1 }))

on('engine.restarted', reloadViews)
