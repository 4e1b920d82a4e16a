import { FolderOpen, Repeat } from 'lucide-react'
import type { ReactNode } from 'react'
import { formatBytes, formatClock, formatMoment } from '@shared/format'
import type { SessionSummary } from '@shared/sessions'
import { IconButton } from '../../ui/button'
import { ListBox } from '../../ui/list-box'
import { showMenuAt } from '../../ui/menu'
import { pickFiles } from '../import/open'
import { useReplay } from '../replay/store'
import { useServers } from '../servers/store'
import { goTo, usePlace } from '../shell/place'
import { useTaps } from '../tap/store'
import { sessionMenu } from './actions'
import { useSessions } from './store'

export function whenOf(time: number): string {
  const date = new Date(time)
  return date.toDateString() === new Date().toDateString()
    ? formatClock(time).slice(0, 5)
    : date.toLocaleDateString('en', { month: 'short', day: 'numeric' })
}

export function SessionList(): ReactNode {
  const { list: all = [], mocks } = useSessions()
  const live = useTaps((taps) => taps.live)
  const list = all.filter(({ path }) => !live.includes(path))
  const place = usePlace()
  return (
    <section className="sessions">
      <header>
        <h2>Sessions</h2>
        <IconButton icon={FolderOpen} label="Open a file" onClick={() => void pickFiles()} />
      </header>
      {list.length === 0 ? (
        <p className="muted">Every connection is recorded here.</p>
      ) : (
        <ListBox
          label="Sessions"
          items={list}
          selected={list.find(({ path }) => place.kind === 'session' && place.path === path)}
          onSelect={({ path }) => goTo({ kind: 'session', path })}
          onMenu={(event, session) => showMenuAt(event, sessionMenu(session))}
        >
          {(session) => (
            <>
              {session.kind === 'replay' && <Repeat className="muted" role="img" aria-label="a replay of" />}
              <span
                className="ellipsis"
                title={`${session.name}\n${formatMoment(session.startedAt)} · ${formatBytes(session.size)}`}
              >
                {session.name}
              </span>
              <Standing session={session} isMocked={mocks.some(({ path }) => path === session.path)} />
            </>
          )}
        </ListBox>
      )}
    </section>
  )
}

function Standing({
  session: { path, problem, startedAt },
  isMocked,
}: {
  session: SessionSummary
  isMocked: boolean
}): ReactNode {
  const report = useReplay(({ runs }) => runs[path]?.report)
  const isLive = useServers(({ states }) =>
    Object.values(states).some((state) => state?.session === path && state.phase === 'connected'),
  )
  if (problem) return <small className="bad">unreadable</small>
  if (isMocked) return <small className="ok">mocking</small>
  if (report)
    return (
      <small className={report.passed ? 'ok' : 'bad'}>
        {report.passed ? 'same' : report.counts.changed > 0 ? `${report.counts.changed} changed` : 'failed'}
      </small>
    )
  return <small className="muted">{isLive ? 'live' : whenOf(startedAt)}</small>
}
