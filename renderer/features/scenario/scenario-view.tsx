import { type ReactNode, useState } from 'react'
import { formatDuration, formatNumber } from '@shared/format'
import type { Outline } from '@shared/ipc/scenarios'
import type { Report } from '@shared/replay'
import { describeCounts } from '@shared/replay-words'
import { describeCoverage, unusedIn } from '@shared/scenario'
import { Button } from '../../ui/button'
import { fileName } from '../../ui/file-name'
import { MODIFIER, Select } from '../../ui/inputs'
import { stopJob } from '../../ui/job-progress'
import { Truncated } from '../../ui/layout'
import { Empty, Notice, Notices } from '../../ui/notice'
import { Tabs } from '../../ui/tabs'
import { useCommandKey } from '../../ui/use-key'
import { useLoaded } from '../../ui/use-loaded'
import { VerdictNotice } from '../../ui/verdict'
import { useServers } from '../client/store'
import { FileEditor, saveDraft } from './file-editor'
import { startScenario } from './start'
import { EditNotice, Steps } from './steps'
import { isEditedSince, loadOutline, put, resume, useProject, useScenarios } from './store'

const TABS = ['Steps', 'File', 'Coverage'] as const
const MAX_UNUSED = 500

export default function ScenarioView({ path }: { path: string }): ReactNode {
  const { version } = useProject()
  const { error } = useLoaded(String(version), () => loadOutline(path))
  const outline = useScenarios(({ outlines }) => outlines[path])
  const run = useScenarios(({ runs }) => runs[path])
  const [wanted, setTab] = useState<(typeof TABS)[number]>('Steps')
  const start = async (): Promise<void> => {
    await saveDraft(path)
    await startScenario(path)
  }
  useCommandKey('Enter', () => {
    if (run?.waitingAt) void resume(path, 'continue')
    else if (!run?.isRunning) void start()
  })
  if (!outline || error) return error && <Empty title="This scenario was not read">{error}</Empty>
  const report = run?.report
  const isEdited = isEditedSince(run, outline)
  const tab = outline.problem ? 'File' : wanted
  return (
    <main className="pane">
      <div className="bar">
        <div className="row heading">
          <Truncated as="h1" text={outline.name ?? fileName(path)} title={path} />
        </div>
        <Tabs label="Scenario" tabs={outline.problem ? ['File'] : TABS} value={tab} onChange={setTab} />
        <span className="spacer" />
        {run?.waitingAt && (
          <Button look="primary" onClick={() => resume(path, 'continue')}>
            Continue
          </Button>
        )}
        {run?.waitingAt && <Button onClick={() => resume(path, 'step')}>Step</Button>}
        {run?.isRunning ? (
          <Button onClick={() => stopJob(`scenario ${path}`)}>Stop</Button>
        ) : (
          <>
            <Target path={path} outline={outline} />
            <Button look="primary" onClick={start}>
              Run <kbd aria-hidden>{MODIFIER} ↵</kbd>
            </Button>
          </>
        )}
      </div>
      <div className="stack banners">
        <Notices tone="bad" texts={[outline.problem ?? run?.problem ?? outline.serverProblem]} />
        {report?.passed && isEdited && !outline.problem && (
          <Notice tone="info">The steps have been edited since the last run, which passed.</Notice>
        )}
        {report && !(report.passed && isEdited) && !outline.problem && (
          <VerdictNotice
            verdict={report.verdict}
            problems={report.problems}
            summary={`${describeCounts(report)}, in ${formatDuration(report.tookMs)}.${isEdited ? ' The steps have been edited since.' : ''}`}
          />
        )}
      </div>
      {tab === 'File' && <FileEditor path={path} text={outline.text} />}
      {tab === 'Steps' && <Steps path={path} outline={outline} run={run} />}
      {tab !== 'Coverage' && <EditNotice path={path} outline={outline} />}
      {tab === 'Coverage' && <Coverage report={report} />}
    </main>
  )
}

function Target({ path, outline: { server } }: { path: string; outline: Outline }): ReactNode {
  const { saved = [] } = useServers()
  const target = useScenarios(({ targets }) => targets[path]) ?? ''
  return (
    <Select
      className="fit"
      aria-label="Against"
      value={target}
      options={[
        ['', server ? `${server.name} (from the file)` : 'Choose a server…'],
        ...saved.map(({ id, name }) => [id, name] as const),
      ]}
      onChange={(id) => put('targets', path, id || undefined)}
    />
  )
}

function Coverage({ report }: { report: Report | undefined }): ReactNode {
  if (!report?.coverage) return <Empty>Run the scenario to see what it leaves unused.</Empty>
  const unused = unusedIn(report.coverage)
  const lines = unused.slice(0, MAX_UNUSED)
  if (unused.length > MAX_UNUSED) lines.push(`and ${formatNumber(unused.length - MAX_UNUSED)} more`)
  return (
    <div className="scroll padded stack" tabIndex={0}>
      <h2>The last run used {describeCoverage(report.coverage)}</h2>
      {unused.length > 0 && <p className="muted">Never used:</p>}
      <pre>{lines.join('\n') || 'Nothing was left out.'}</pre>
    </div>
  )
}
