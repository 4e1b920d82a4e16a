import type { ReactNode } from 'react'
import { countOf, formatNumber } from '@shared/format'
import { Truncated } from '../../ui/layout'
import { isOpen, useServers } from '../client/store'
import { useGateway } from '../gateway/store'
import { openHub } from '../hub/store'
import { ForgetTypedSecrets } from '../secrets/typed-secrets'
import { showSettings } from '../settings/dialog'
import { useTaps } from '../tap/store'
import { useTraffic, useViews } from '../traffic/store'
import { showKeys } from './help'

export function StatusBar(): ReactNode {
  const status = useViews(({ traffic }) => traffic)
  const states = Object.values(useServers((servers) => servers.states))
  const trouble = states.find((state) => state?.trouble)?.trouble
  const gateway = useGateway((hub) => hub.gateway)
  const live = gateway.upstreams.length + states.filter(isOpen).length + useTaps((taps) => taps.live.length)
  const count = (amount: number, words: string, tone: string, filter: string): ReactNode =>
    amount > 0 && (
      <button className={tone} title={`Filter by ${filter}`} onClick={() => useTraffic.setState({ filter })}>
        {words}
      </button>
    )
  return (
    <footer className="row status-bar">
      <Recording trouble={trouble} servers={live} />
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
        <button className="ok" onClick={() => openHub('Gateway')}>
          ● Gateway on
        </button>
      )}
      <ForgetTypedSecrets />
      <button onClick={showSettings}>Settings</button>
      <button onClick={showKeys}>? Keys</button>
    </footer>
  )
}

function Recording({ trouble, servers }: { trouble: string | undefined; servers: number }): ReactNode {
  if (trouble) return <Truncated className="bad" text="▲ Not recording" title={trouble} />
  if (servers === 0) return <span>Not connected</span>
  return (
    <span>
      <span className="bad">●</span> Recording{servers > 1 && ` ${servers} servers`}
    </span>
  )
}
