import { type ReactNode, useMemo, useState } from 'react'
import { countOf, formatDuration } from '@shared/format'
import type { StepList } from '@shared/ipc/viewer'
import {
  describeCounts,
  describeDifference,
  type StepResult,
  stepTitle,
  type Verdict,
  VERDICT_MARKS,
} from '@shared/replay'
import { call } from '../../bridge'
import { Button } from '../../ui/button'
import { confirm } from '../../ui/dialog'
import { DocView } from '../../ui/doc-view'
import { DiffEditor } from '../../ui/editor'
import { JobProgress } from '../../ui/job-progress'
import { ListBox } from '../../ui/list-box'
import { Menu, type MenuItem, showMenuAt } from '../../ui/menu'
import { Empty, Notice } from '../../ui/notice'
import { Split } from '../../ui/split'
import { save } from '../../ui/toast'
import { useLoaded } from '../../ui/use-loaded'
import { nameOf } from '../sessions/store'
import { budgetItem, ruleMenu } from './rule-menu'
import { editStep, StepLabel } from './step-setting'
import { accept, type RunState, useReplay } from './store'

const TONES: Record<Verdict, string> = {
  same: 'ok',
  changed: 'bad',
  failed: 'bad',
  skipped: 'muted',
  uncompared: 'warn',
}
const REPORTS = [
  ['html', 'HTML page', 'html'],
  ['junit', 'JUnit XML', 'xml'],
  ['json', 'JSON', 'json'],
] as const

const stepMenu = (path: string, result: StepResult): MenuItem[] => [
  { label: 'Skip, annotate or change its arguments…', run: () => editStep(path, result.step) },
  budgetItem(path, result),
]

export function Results({ path, recording }: { path: string; recording: StepList }): ReactNode {
  const run = useReplay(({ runs }) => runs[path])
  const [chosen, setChosen] = useState<number>()
  if (!run)
    return (
      <Empty title="Nothing to compare yet">
        Replay sends this session’s calls to a server, and marks each answer as same or changed.
      </Empty>
    )
  const { results, report, isRunning } = run
  const shown =
    results.find(({ step }) => step === chosen) ??
    (isRunning ? results.at(-1) : (results.find(({ verdict }) => TONES[verdict] === 'bad') ?? results[0]))
  return (
    <>
      <Summary path={path} run={run} recording={recording} />
      <div className="stack banners">
        {[run.error, ...(report?.problems ?? [])].map(
          (problem, at) =>
            problem && (
              <Notice key={at} tone="bad">
                {problem}
              </Notice>
            ),
        )}
      </div>
      <Split id="results" sizes={['28%', '72%']}>
        <div className="pane steps">
          <ListBox
            label="Results"
            items={results}
            selected={shown}
            onSelect={({ step }) => setChosen(step)}
            onMenu={(event, result) => showMenuAt(event, stepMenu(path, result))}
          >
            {(result) => (
              <>
                <span aria-hidden className={`verdict-mark ${TONES[result.verdict]}`}>
                  {VERDICT_MARKS[result.verdict]}
                </span>
                <StepLabel step={{ ...result, number: result.step }} />
                <small className={result.verdict === 'same' ? 'muted' : TONES[result.verdict]}>
                  {result.verdict === 'uncompared' ? 'not compared' : result.verdict}
                </small>
              </>
            )}
          </ListBox>
        </div>
        <section className="pane" aria-label="Step result">
          {shown && <StepView path={path} run={run} result={shown} />}
        </section>
      </Split>
    </>
  )
}

function Summary({
  path,
  run: { against, request, isRunning, waitingAt, results, report },
  recording,
}: {
  path: string
  run: RunState
  recording: StepList
}): ReactNode {
  const resume = (how: 'step' | 'finish' | 'stop'): void => void call('replay.resume', path, how)
  const next = waitingAt === undefined ? undefined : recording.steps[waitingAt - 1]
  const { recorded, replayed } = report?.revisions ?? {}
  return (
    <div className="bar playback" role="status">
      {report && (
        <strong className={report.passed ? 'ok' : 'bad'}>{report.passed ? '✓ Passed' : '✗ Did not pass'}&nbsp;</strong>
      )}
      <span className="ellipsis">
        {report
          ? describeCounts(report)
          : next
            ? `Next is step ${next.number}: ${stepTitle(next)}`
            : isRunning
              ? request
                ? `${results.length} of ${countOf(recording.steps.length, 'step')}`
                : 'Comparing…'
              : 'It could not begin'}
        <span className="muted">
          {' '}
          · against {against}
          {replayed && recorded !== replayed && ` on ${replayed}`}
          {report && request && ` · ${formatDuration(report.tookMs)}`}
        </span>
      </span>
      <span className="spacer" />
      {next && (
        <Button look="primary" onClick={() => resume('step')}>
          Send it
        </Button>
      )}
      {next && <Button onClick={() => resume('finish')}>Run the rest</Button>}
      {isRunning && !request && <JobProgress name={`replay ${path}`} outlastsView />}
      {isRunning && <Button onClick={() => resume('stop')}>Stop</Button>}
      {report && report.mappings.length > 0 && (
        <Menu
          look="quiet"
          label={countOf(report.mappings.length, 'mapped id')}
          items={report.mappings
            .slice(0, 200)
            .map(({ step, path: at, from, to }) => `Step ${step}, ${at}: ${from} → ${to}`)}
        />
      )}
      {report && (
        <Menu
          look="quiet"
          label="Save report"
          items={REPORTS.map(([format, label, extension]) => ({
            label,
            run: async () => save(`${nameOf(path)}.report.${extension}`, await call('replay.report', path, format)),
          }))}
        />
      )}
      {report && request && report.counts.changed > 0 && (
        <Button
          onClick={() =>
            confirm(
              'Accept this run?',
              'It replaces the session, and becomes what later replays are held against. The rules stay.',
              'Accept',
              () => accept(path),
            )
          }
        >
          Accept…
        </Button>
      )}
    </div>
  )
}

function StepView({ path, run, result }: { path: string; run: RunState; result: StepResult }): ReactNode {
  const { step, verdict, reason, note, tookMs, differences = [], moreDifferences, toolChanges = [] } = result
  const { value: sides, isCurrent } = useLoaded(`${step} ${run.version}`, () => call('replay.sides', path, step))
  const changes = useMemo(
    () => [true, false].map((isBreaking) => toolChanges.filter((change) => change.isBreaking === isBreaking)),
    [toolChanges],
  )
  const took = tookMs === undefined ? '' : `, in ${formatDuration(tookMs)}`
  return (
    <>
      <div className="differences">
        {note && <Notice tone="info">{note}</Notice>}
        {verdict === 'same' && (
          <Notice tone="ok">
            {stepTitle(result)} gave the same answer{took}.
          </Notice>
        )}
        {reason && <Notice tone={TONES[verdict] === 'bad' ? 'bad' : 'info'}>{reason}</Notice>}
        {changes.map(
          (group, at) =>
            group.length > 0 && (
              <Notice key={at} tone={at === 0 ? 'bad' : 'info'}>
                <strong>{at === 0 ? 'Breaking' : 'Harmless'}</strong>
                {group.slice(0, 50).map(({ tool, message }) => `\n${tool}: ${message}`)}
              </Notice>
            ),
        )}
        {differences.map((difference, at) => (
          <div
            key={at}
            className="row difference"
            role="group"
            aria-label={difference.path}
            onContextMenu={(event) => showMenuAt(event, ruleMenu(path, result, difference))}
          >
            <pre className="spacer">
              <span className="path">{difference.path}</span> {describeDifference(difference)}
            </pre>
            <Menu look="quiet" label="Rule" items={ruleMenu(path, result, difference)} />
          </div>
        ))}
        {moreDifferences && <p className="muted">…and {countOf(moreDifferences, 'more difference')}.</p>}
      </div>
      {sides && (isCurrent || verdict === 'changed') && (
        <>
          <div className="columns diff-heads muted">
            <small>Recorded</small>
            <small>{run.request ? 'Now' : run.against}</small>
          </div>
          {'text' in sides.before && 'text' in sides.after ? (
            <DiffEditor before={sides.before.text} after={sides.after.text} />
          ) : (
            <div className="row pane" style={{ flexDirection: 'row', alignItems: 'stretch' }}>
              <DocView label="recorded answer" doc={sides.before} />
              <DocView label="new answer" doc={sides.after} />
            </div>
          )}
        </>
      )}
    </>
  )
}
