import type { ReactNode } from 'react'
import { create } from 'zustand'
import { on } from '../../bridge'
import { Button } from '../../ui/button'
import { Notice } from '../../ui/notice'

const useEngine = create<{ stopped?: string; isBack?: boolean }>(() => ({}))

on('engine.stopped', (stopped) => useEngine.setState({ stopped, isBack: false }))
on('engine.restarted', () => useEngine.setState({ isBack: true }))

export function EngineNotice(): ReactNode {
  const { stopped, isBack } = useEngine()
  return (
    stopped && (
      <div className="stack banners">
        <Notice tone="bad" action={<Button onClick={() => useEngine.setState({ stopped: undefined })}>Dismiss</Button>}>
          {stopped} {isBack ? 'It has been started again.' : 'Starting it again…'} Your sessions are kept. Connections,
          mocks and the gateway have ended.
        </Notice>
      </div>
    )
  )
}
