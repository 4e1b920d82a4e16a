import { type ReactNode, useState } from 'react'
import { countOf, formatDuration, formatNumber } from '@shared/format'
import type { Outline, StepOutline, StepSummary } from '@shared/ipc/scenarios'
import type { Report } from '@shared/replay'
import { describeCounts, verdictWord } from '@shared/replay-words'
import { describeCoverage, unusedIn } from '@shared/scenario'
import { call } from '../../bridge'
import { Button } from '../../ui/button'
import { toggled } from '../../ui/fields'
import { fileName } from '../../ui/file-name'
import { MODIFIER, Select } from '../../ui/inputs'
import { stopJob } from '../../ui/job-progress'
import { Truncated } from '../../ui/layout'
import { ListPane } from '../../ui/list-box'
import { showMenuAt } from '../../ui/menu'
import { Empty, Notices } from '../../ui/notice'
import { Split } from '../../ui/split'
import { Tabs } from '../../ui/tabs'
import { useCommandKey } from '../../ui/use-key'
import { useLoaded } from '../../ui/use-loaded'
import { VerdictNotice } from '../../ui/verdict'
import { useServers } from '../client/store'
import { StepOutcome } from '../session/step-setting'
import { FileEditor, saveDraft } from './file-editor'
import { startScenario } from './start'
import { StepDetail } from './step-detail'
import { put, resume, type ScenarioRun, useProject, useScenarios } from './store'

const TABS = ['Steps', 'File', 'Coverage'] as const
const MAX_UNUSED = 500

export default function ScenarioView({ path }: { path: string }): ReactNode {
  const { version } = useProject()
  const { value: outline, error } = useLoaded(String(version), () => call('scenarios.outline', path))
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
  if (!outline) return error && <Empty title="This scenario was not read">{error}</Empty>
  const report = run?.report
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
        {report && !outline.problem && (
          <VerdictNotice
            verdict={report.verdict}
            problems={report.problems}
            summary={`${describeCounts(report)}, in ${formatDuration(report.tookMs)}.`}
          />
        )}
      </div>
      {tab === 'File' && <FileEditor path={path} text={outline.text} />}
      {tab === 'Steps' && <Steps path={path} outline={outline} run={run} />}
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

function Steps({ path, outline, run }: { path: string; outline: Outline; run: ScenarioRun | undefined }): ReactNode {
  const breakpoints = useScenarios((state) => state.breakpoints[path]) ?? []
  const [chosen, choose] = useState<{ number: number; since: string }>()
  const results = new Map(run?.steps?.map((result) => [result.step, result]))
  // A pause or a failure is shown by itself, until the user chooses another step.
  const urgent = run?.waitingAt ?? run?.steps?.find(({ verdict }) => verdict === 'failed')?.step
  const since = `${run?.session} ${urgent}`
  const number = urgent !== undefined && chosen?.since !== since ? urgent : chosen?.number
  const step = outline.steps.find((one) => one.number === number) ?? outline.steps[0]
  const toggle = ({ number: at }: StepOutline): void => put('breakpoints', path, toggled(breakpoints, at))
  return (
    <Split id="scenario" sizes={['38%', '62%']}>
      <ListPane
        label="Steps"
        items={outline.steps}
        selected={step}
        onSelect={(one) => choose({ number: one.number, since })}
        onMenu={(event, one) =>
          showMenuAt(event, [
            { label: 'Run this step', isDisabled: run?.isRunning, run: () => startScenario(path, [one.number]) },
            {
              label: breakpoints.includes(one.number) ? 'Remove the breakpoint' : 'Pause before this step',
              run: () => toggle(one),
            },
          ])
        }
      >
        {(one) => (
          <>
            <span
              className={`step-breakpoint ${breakpoints.includes(one.number) ? 'on' : ''}`}
              title="Pause before this step"
              onClick={() => toggle(one)}
            />
            <span className="muted">{one.number}</span>
            <span className="ellipsis">{one.title}</span>
            {one.isFinally && <span className="badge">finally</span>}
            {run?.waitingAt === one.number ? (
              <small className="warn">paused</small>
            ) : (
              <StatusLabel step={one} result={results.get(one.number)} />
            )}
          </>
        )}
      </ListPane>
      {step && <StepDetail path={path} outline={outline} step={step} run={run} result={results.get(step.number)} />}
    </Split>
  )
}

function StatusLabel({ step: { rows }, result }: { step: StepOutline; result?: StepSummary }): ReactNode {
  if (!result) return <small className="muted">{rows !== undefined && countOf(rows, 'row')}</small>
  const { verdict } = result
  const share =
    rows !== undefined && verdict !== 'skipped' && `${formatNumber(result.rows.passed)} of ${formatNumber(rows)} passed`
  return <StepOutcome verdict={verdict} word={share || verdictWord(verdict, true)} />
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
