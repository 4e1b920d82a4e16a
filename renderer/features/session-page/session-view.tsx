import { type ReactNode, useEffect, useState } from 'react'
import { formatMoment } from '@shared/format'
import { LACKS_MESSAGES } from '@shared/host-logs'
import type { SessionSummary } from '@shared/sessions'
import { call } from '../../bridge'
import { Button } from '../../ui/button'
import { DiagnosisView } from '../../ui/diagnosis'
import { showDialog } from '../../ui/dialog'
import { JobProgress, stopJob } from '../../ui/job-progress'
import { Truncated } from '../../ui/layout'
import { Menu } from '../../ui/menu'
import { Empty, Notice, Notices } from '../../ui/notice'
import { Tabs } from '../../ui/tabs'
import { useWindowEvent } from '../../ui/use-key'
import { type Loaded, useLoaded } from '../../ui/use-loaded'
import { presentVerdict } from '@shared/verdict'
import { Checks, countProblems, useChecks } from '../check/checks'
import { exportSession } from '../export/export-dialog'
import { MockBanner, MockDialog } from '../mock/mock-dialog'
import { Playback } from '../replay/playback'
import { Results } from '../replay/results'
import { Rules } from '../replay/rules'
import { startReplay } from '../replay/start-dialog'
import { compareSessions, compareWithFile, SESSION_TABS, showTab, useReplay } from '../replay/store'
import { formatShortTime, loadNotes, useSessions } from '../session/store'
import { useTaps } from '../tap/store'
import { useReloads, useViews } from '../traffic/store'
import { sessionMenu } from './session-menu'
import { TapOffer } from './tap-offer'

const MAX_TO_COMPARE = 30
/** The steps of a live tap or a host's log are read anew as it grows, while that is cheap. Its traffic is always live. */
const MAX_FOLLOWED_ROWS = 5000

export function SessionView({ session }: { session: SessionSummary }): ReactNode {
  const { path, name, startedAt, size } = session
  const { count: reloads } = useReloads()
  const isTap = useTaps(({ live }) => live.includes(path))
  const mayGrow = isTap || (session.kind === 'imported' && !session.isOwn)
  const grown = useViews(({ traffic }) => mayGrow && Math.min(traffic?.total ?? 0, MAX_FOLLOWED_ROWS))
  const [readings, setReadings] = useState(0)
  const steps = useLoaded(`${readings} ${size} ${reloads} ${grown}`, () => call('steps.list', path))
  const recording = steps.value
  const tab = useReplay(({ tabs }) => tabs[path]) ?? 'Playback'
  const checked = useChecks(path)
  const { list = [], notes } = useSessions()
  useEffect(() => {
    void loadNotes(path)
    return () => stopJob(`steps ${path}`)
  }, [path])
  useWindowEvent('focus', () => loadNotes(path))

  const lack = Object.values(LACKS_MESSAGES).find((sentence) => recording?.problems.includes(sentence))
  const problems = recording?.problems.filter((problem) => problem !== lack)
  const others = list.filter((other) => other.path !== path && !other.problem).slice(0, MAX_TO_COMPARE)
  const comparisons = others.map((other) => ({
    label: other.name,
    hint: formatShortTime(other.startedAt),
    run: () => compareSessions(path, other.path),
  }))
  return (
    <main className="pane">
      <div className="bar">
        <div className="row heading">
          <Truncated as="h1" text={name} />
          <span className="muted" title={formatMoment(startedAt)}>
            {formatShortTime(startedAt)}
          </span>
          {recording?.revision && (
            <span className="badge" title="Protocol revision">
              {recording.revision.slice(0, 20)}
            </span>
          )}
        </div>
        <Tabs
          label="Session"
          tones={{ Checks: checked && presentVerdict(checked.verdict).tone }}
          tabs={SESSION_TABS}
          value={tab}
          counts={{ Rules: notes[path]?.rules.length || undefined, Checks: countProblems(checked) }}
          onChange={(next) => showTab(path, next)}
        />
        <span className="spacer" />
        <Button look="primary" onClick={() => startReplay(path)}>
          Replay
        </Button>
        <Menu label="Compare" items={[...comparisons, { label: 'With a file…', run: () => compareWithFile(path) }]} />
        <Button onClick={() => showDialog(<MockDialog path={path} />)}>Mock</Button>
        <Button onClick={() => exportSession(path)}>Export</Button>
        <Menu look="dots" label="Session actions" items={sessionMenu(session)} />
      </div>
      <div className="stack banners">
        <MockBanner path={path} />
        {checked?.diagnosis && tab !== 'Checks' && (
          <Notice tone="bad">
            <DiagnosisView diagnosis={checked.diagnosis} />
          </Notice>
        )}
        {lack && <TapOffer sentence={lack} serverName={session.server?.name ?? ''} />}
        {tab === 'Playback' && <Notices tone="warn" texts={problems?.slice(0, 3)} />}
      </div>
      {!recording && <Unread path={path} steps={steps} onRetry={() => setReadings(readings + 1)} />}
      {recording && tab === 'Playback' && <Playback key={reloads} path={path} recording={recording} />}
      {recording && tab === 'Results' && <Results path={path} recording={recording} />}
      {recording && tab === 'Checks' && <Checks session={path} />}
      {recording && tab === 'Rules' && <Rules path={path} />}
    </main>
  )
}

function Unread({ path, steps, onRetry }: { path: string; steps: Loaded<unknown>; onRetry: () => void }): ReactNode {
  if (steps.error && steps.isCurrent)
    return (
      <Empty title="The steps of this session were not read">
        <p>{steps.error}</p>
        <Button onClick={onRetry}>Read them again</Button>
      </Empty>
    )
  return (
    <Empty>
      <p>Reading the session…</p>
      <JobProgress name={`steps ${path}`} hasStop outlastsView />
    </Empty>
  )
}
