import { type ReactNode, useEffect } from 'react'
import { create } from 'zustand'
import type { WorkName } from '@shared/ipc/long-work'
import { call, on } from '../../bridge'

const useShares = create<Partial<Record<WorkName, number>>>(() => ({}))

on('work.progress', ({ name, share }) => useShares.setState({ [name]: share }))

/** For a dialog's footer. Closing the dialog stops the work. */
export function WorkProgress({ name }: { name: WorkName }): ReactNode {
  const share = useShares((shares) => shares[name])
  useEffect(() => () => void call('work.stop', name), [name])
  return (
    share !== undefined && (
      <span className="row muted">
        <progress aria-label="Progress" value={share} /> {Math.floor(share * 100)}%
      </span>
    )
  )
}
