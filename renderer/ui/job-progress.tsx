import { type ReactNode, useEffect } from 'react'
import { create } from 'zustand'
import { call, on } from '../bridge'
import { Button } from './button'

const useShares = create<Partial<Record<string, number>>>(() => ({}))

on('jobs.progress', ({ name, share }) => useShares.setState({ [name]: share }))
on('engine.stopped', () => useShares.setState({}, true))

export function stopJob(name: string): void {
  void call('jobs.stop', name)
}

interface JobProgressProps {
  name: string
  hasStop?: boolean
  outlastsView?: boolean
}

/** Shows how far a job is, while it runs. A job ends with the view that shows it, unless `outlastsView`. */
export function JobProgress({ name, hasStop, outlastsView }: JobProgressProps): ReactNode {
  const share = useShares((shares) => shares[name])
  useEffect(() => {
    if (!outlastsView) return () => stopJob(name)
  }, [name, outlastsView])
  return (
    share !== undefined && (
      <span className="row muted unbroken">
        <progress aria-label="Progress" value={share} /> {Math.floor(share * 100)}%
        {hasStop && <Button onClick={() => stopJob(name)}>Stop</Button>}
      </span>
    )
  )
}
