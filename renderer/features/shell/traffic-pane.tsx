import { ArrowDownToLine, type LucideIcon, Repeat, Share } from 'lucide-react'
import { type ReactNode, useEffect } from 'react'
import { useShallow } from 'zustand/shallow'
import { Button } from '../../ui/button'
import { Select } from '../../ui/inputs'
import { usePlace } from '../../ui/place'
import { Split } from '../../ui/split'
import { useServers } from '../client/store'
import { exportSession } from '../export/export-dialog'
import { useGateway } from '../gateway/store'
import { startReplay } from '../replay/start-dialog'
import { useReplay } from '../replay/store'
import { useScenarios } from '../scenario/store'
import { BreakpointsButton } from '../tap/breakpoints-dialog'
import { useTaps } from '../tap/store'
import { Detail } from '../traffic/detail'
import { FilterBox } from '../traffic/filter-box'
import { clearSelection, useTraffic } from '../traffic/store'
import { TrafficTable } from '../traffic/table'
import { RowActions, rowMenu } from './row-actions'

export function TrafficPane(): ReactNode {
  const place = usePlace()
  const isMerged = useTraffic((traffic) => traffic.isMerged) && place.kind === 'server'
  const hasSelection = useTraffic(({ selected }) => selected !== undefined)
  const isFollowing = useTraffic((traffic) => traffic.isFollowing)
  const scenarioRun = useScenarios(({ runs }) => (place.kind === 'scenario' ? runs[place.path]?.session : undefined))
  const replayRun = useReplay(({ runs, tabs }) =>
    place.kind === 'session' && tabs[place.path] === 'Results' ? runs[place.path]?.session : undefined,
  )
  const run = scenarioRun ?? replayRun
  const connected = useServers(({ states }) => (place.kind === 'server' ? states[place.id]?.session : undefined))
  const own = place.kind === 'session' ? place.path : connected
  const all = useServers(useShallow(({ states, saved = [] }) => saved.flatMap(({ id }) => states[id]?.session ?? [])))
  const shown = run ?? own
  const hops = useGateway(
    useShallow(({ gateway }) => [...gateway.sessions, ...gateway.upstreams.map(({ session }) => session)]),
  )
  let sessions = shown ? [shown] : []
  if (isMerged) sessions = all
  if (place.kind === 'hub') sessions = [...all, ...hops]
  const isTap = useTaps(({ live }) => live.includes(own ?? ''))
  const isLive = place.kind !== 'session' || isTap || run !== undefined
  const isSelectionGone = useTraffic(({ selected }) => selected !== undefined && !sessions.includes(selected.session))
  useEffect(() => {
    if (isSelectionGone) clearSelection()
  }, [isSelectionGone])
  useEffect(() => useTraffic.setState({ isFollowing: isLive }), [shown, isLive])

  const sessionButton = (Icon: LucideIcon, label: string, act: (session: string) => void): ReactNode => (
    <Button aria-label={label} title={`${label} this session`} disabled={!own} onClick={() => own && act(own)}>
      <Icon /> <span className="roomy">{label}</span>
    </Button>
  )
  return (
    <Split id="traffic" sizes={['61%', '39%']}>
      <section className="pane traffic" aria-label="Traffic">
        <div className="bar">
          <h2 className={run ? undefined : 'roomy'} style={{ flex: 'none' }}>
            {run ? 'Run’s traffic' : 'Traffic'}
          </h2>
          <FilterBox />
          {place.kind === 'server' && all.length > 1 && (
            <Select
              className="fit"
              aria-label="Whose traffic"
              value={isMerged ? 'all' : 'one'}
              options={{ one: 'This server', all: 'All servers' }}
              onChange={(whose) => useTraffic.setState({ isMerged: whose === 'all' })}
            />
          )}
          <Button
            look="quiet"
            aria-pressed={isFollowing}
            aria-label="Follow"
            title="Keep the newest row in view"
            onClick={() => useTraffic.setState({ isFollowing: !isFollowing })}
          >
            <ArrowDownToLine /> <span className="roomier">Follow</span>
          </Button>
          {(place.kind === 'server' || place.kind === 'hub' || isTap) && <BreakpointsButton />}
          {place.kind === 'server' && sessionButton(Repeat, 'Replay', startReplay)}
          {place.kind === 'server' && sessionButton(Share, 'Export', exportSession)}
        </div>
        <TrafficTable key={sessions.join()} sessions={sessions} isLive={isLive} menuFor={rowMenu} />
      </section>
      {hasSelection && !isSelectionGone && <Detail actionsFor={(row) => <RowActions row={row} />} />}
    </Split>
  )
}
