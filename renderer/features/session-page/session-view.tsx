import { type ReactNode, useEffect, useState } from 'react'
import { formatMoment } from '@shared/format'
import type { SessionSummary } from '@shared/sessions'
import { call } from '../../bridge'
import { Button } from '../../ui/button'
import { showDialog } from '../../ui/dialog'
import { JobProgress } from '../../ui/job-progress'
import { Menu } from '../../ui/menu'
import { Empty, Notice } from '../../ui/notice'
import { Tabs } from '../../ui/tabs'
import { useLoaded } from '../../ui/use-loaded'
import { Checks, countFindings, useChecks } from '../check/checks'
import { exportSession } from '../export/export-dialog'
import { MockBanner, MockDialog } from '../mock/mock-dialog'
import { Playback } from '../replay/playback'
import { Results } from '../replay/results'
import { Rules } from '../replay/rules'
import { startReplay } from '../replay/start-dialog'
import { compareSessions, compareWithFile, SESSION_TABS, showTab, useReplay } from '../replay/store'
import { loadNotes, useSessions, whenOf } from '../session/store'
import { useTaps } from '../tap/store'
import { useRewrites, useViews } from '../traffic/store'
import { sessionMenu } from './session-menu'

const MOST_TO_COMPARE = 30
/** The steps of a live tap or a host's log are read anew as it grows, while that is cheap. Its traffic is always live. */
const MOST_FOLLOWED_ROWS = 5000

export function SessionView({ session }: { session: SessionSummary }): ReactNode {
  const { path, name, startedAt, size } = session
  const { count: rewrites } = useRewrites()
  const isTap = useTaps(({ live }) => live.includes(path))
  const mayGrow = isTap || (session.kind === 'imported' && !session.isOwn)
  const grown = useViews(({ traffic }) => mayGrow && Math.min(traffic?.total ?? 0, MOST_FOLLOWED_ROWS))
  const [readings, setReadings] = useState(0)
  const {
    value: recording,
    error,
    isCurrent,
  } = useLoaded(`${readings} ${size} ${rewrites} ${grown}`, () => call('steps.list', path))
  const tab = useReplay(({ tabs }) => tabs[path]) ?? 'Playback'
  const findings = countFindings(useChecks(path))
  const { list = [], notes } = useSessions()
  useEffect(() => () => void call('jobs.stop', `steps ${path}`), [path])
  useEffect(() => {
    const load = (): void => void loadNotes(path)
    load()
    window.addEventListener('focus', load)
    return () => window.removeEventListener('focus', load)
  }, [path])

  const others = list.filter((other) => other.path !== path && !other.problem).slice(0, MOST_TO_COMPARE)
  return (
    <main className="pane">
      <div className="bar">
        <div className="row heading">
          <h1 className="ellipsis" title={name}>
            {name}
          </h1>
          <span className="muted" title={formatMoment(startedAt)}>
            {whenOf(startedAt)}
          </span>
          {recording?.revision && (
            <span className="badge" title="Protocol revision">
              {recording.revision.slice(0, 20)}
            </span>
          )}
        </div>
        <Tabs
          label="Session"
          tabs={SESSION_TABS}
          value={tab}
          counts={{ Rules: notes[path]?.rules.length || undefined, Checks: findings }}
          onChange={(next) => showTab(path, next)}
        />
        <span className="spacer" />
        <Button look="primary" onClick={() => startReplay(path)}>
          Replay
        </Button>
        <Menu
          label="Compare"
          items={[
            ...others.map((other) => ({
              label: other.name,
              hint: whenOf(other.startedAt),
              run: () => compareSessions(path, other.path),
            })),
            { label: 'With a file…', run: () => compareWithFile(path) },
          ]}
        />
        <Button onClick={() => showDialog(<MockDialog path={path} />)}>Mock</Button>
        <Button onClick={() => exportSession(path)}>Export</Button>
        <Menu look="dots" label="Session actions" items={sessionMenu(session)} />
      </div>
      <div className="stack banners">
        <MockBanner path={path} />
        {tab === 'Playback' &&
          recording?.problems.slice(0, 3).map((problem) => (
            <Notice key={problem} tone="warn">
              {problem}
            </Notice>
          ))}
      </div>
      {!recording ? (
        error && isCurrent ? (
          <Empty title="The steps of this session were not read">
            <p>{error}</p>
            <Button onClick={() => setReadings(readings + 1)}>Read them again</Button>
          </Empty>
        ) : (
          <Empty>
            <p>Reading the session…</p>
            <JobProgress name={`steps ${path}`} hasStop outlastsView />
          </Empty>
        )
      ) : tab === 'Playback' ? (
        <Playback key={rewrites} path={path} recording={recording} />
      ) : tab === 'Results' ? (
        <Results path={path} recording={recording} />
      ) : tab === 'Checks' ? (
        <Checks session={path} />
      ) : (
        <Rules path={path} />
      )}
    </main>
  )
}
