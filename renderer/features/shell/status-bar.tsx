import type { ReactNode } from 'react'
import { countOf, formatNumber } from '@shared/format'
import { useServers } from '../client/store'
import { useGateway } from '../gateway/store'
import { openHub } from '../hub/store'
import { showSettings } from '../settings/dialog'
import { useTaps } from '../tap/store'
import { useTraffic, useViews } from '../traffic/store'
import { showKeys } from './keys-dialog'

export function StatusBar(): ReactNode {
  const status = useViews(({ traffic }) => traffic)
  const states = Object.values(useServers((servers) => servers.states))
  const trouble = states.find((state) => state?.trouble)?.trouble
  const gateway = useGateway((hub) => hub.gateway)
  const live =
    gateway.upstreams.length +
    states.filter((state) => state?.phase === 'connected' || state?.phase === 'connecting').length +
    useTaps((taps) => taps.live.length)
  const count = (amount: number, words: string, tone: string, filter: string): ReactNode =>
    amount > 0 && (
      <button
        type="button"
        className={tone}
        title={`Filter by ${filter}`}
        onClick={() => useTraffic.setState({ filter })}
      >
        {words}
      </button>
    )
  return (
    <footer className="status-bar">
      {trouble ? (
        <span className="bad ellipsis" title={trouble}>
          ▲ Not recording
        </span>
      ) : live > 0 ? (
        <span>
          <span className="bad">●</span> Recording{live > 1 && ` ${live} servers`}
        </span>
      ) : (
        <span>Not connected</span>
      )}
      {status && status.total > 0 && (
        <>
          <span aria-label="Row count">
            {status.matched !== status.total && `${formatNumber(status.matched)} of `}
            {countOf(status.total, 'row')}
          </span>
          {count(status.errors, countOf(status.errors, 'error'), 'bad', 'is:error')}
          {count(status.flagged, `${formatNumber(status.flagged)} flagged`, 'warn', 'is:flagged')}
          {status.progress < 1 && <span>Reading… {Math.floor(status.progress * 100)}%</span>}
        </>
      )}
      <span className="spacer" />
      {gateway.url && (
        <button type="button" className="ok" onClick={() => openHub('Gateway')}>
          ● Gateway on
        </button>
      )}
      <button type="button" onClick={() => void showSettings()}>
        Settings
      </button>
      <button type="button" onClick={showKeys}>
        ? Keys
      </button>
    </footer>
  )
}
