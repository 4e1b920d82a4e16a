import { create } from 'zustand'
import type { RowKey, ViewStatus } from '@shared/ipc/viewer'
import { on } from '../../bridge'

interface Traffic {
  filter: string
  /** All connected servers merged, rather than the one in the workbench. */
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

export const addToFilter = (term: string): void =>
  useTraffic.setState(({ filter }) => ({ filter: `${filter.trim()} ${term}`.trim() }))

/** Counts the times that a session file was swapped for another, which every view of it must then read anew. */
export const useRewrites = create<{ count: number }>(() => ({ count: 0 }))

on('engine.restarted', () => useRewrites.setState(({ count }) => ({ count: count + 1 })))
