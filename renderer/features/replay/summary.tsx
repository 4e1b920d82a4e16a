import type { ReactNode } from 'react'
import { countOf, formatDuration, formatNumber } from '@shared/format'
import type { RunRequest } from '@shared/ipc/replay'
import type { StepList } from '@shared/ipc/viewer'
import { describeCounts, describeMapping, type Report, resultsOf, stepTitle } from '@shared/replay'
import { call } from '../../bridge'
import { Button } from '../../ui/button'
import { confirm } from '../../ui/dialog'
import { JobProgress } from '../../ui/job-progress'
import { Menu } from '../../ui/menu'
import { save } from '../../ui/toast'
import { sessionName } from '../session/store'
import { learnRules } from './learn-dialog'
import { accept, type RunState, showTab } from './store'

const MAX_IDS = 200
const ACCEPT_WARNING =
  'The answers that changed replace those in the session, and later replays are held against them. The other steps and the rules stay.'
const REPORTS = [
  ['html', 'HTML page', 'html'],
  ['junit', 'JUnit XML', 'xml'],
  ['json', 'JSON', 'json'],
] as const

function describeProgress({ report, request, isRunning, results }: RunState, { steps }: StepList): string {
  if (report) return report.steps.length > 0 ? describeCounts(report) : 'No step was run'
  if (!isRunning) return 'It could not begin'
  return request ? `${results.length} of ${countOf(steps.length, 'step')}` : 'Comparing…'
}

export function Summary({ path, run, recording }: { path: string; run: RunState; recording: StepList }): ReactNode {
  const { against, request, isRunning, waitingAt, report } = run
  const resume = (how: 'step' | 'finish' | 'stop'): Promise<void> => call('replay.resume', path, how)
  const next = waitingAt === undefined ? undefined : recording.steps[waitingAt - 1]
  const { recorded, replayed } = report?.revisions ?? {}
  return (
    <div className="bar playback" role="status">
      <span className="ellipsis">
        {next ? `Next is step ${next.number}: ${stepTitle(next)}` : describeProgress(run, recording)}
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
      {report && (
        <Menu
          look="quiet"
          label="Save report"
          items={REPORTS.map(([format, label, extension]) => ({
            label,
            run: async () =>
              save(`${sessionName(path)}.report.${extension}`, await call('replay.report', path, format)),
          }))}
        />
      )}
      {report && request && resultsOf(report).some(({ verdict }) => verdict === 'changed') && (
        <Button onClick={() => confirm('Accept this run?', ACCEPT_WARNING, 'Accept', () => accept(path))}>
          Accept…
        </Button>
      )}
    </div>
  )
}

/** What the verdict did not look at. */
export function Unchecked({
  path,
  report,
  request,
}: {
  path: string
  report: Report
  request?: RunRequest
}): ReactNode {
  const { values, mappings, rules } = report
  const unusedRules = rules.filter(({ matched }) => matched === 0).length
  return (
    <div className="row unchecked" role="group" aria-label="What was checked">
      <span>
        {countOf(values.compared, 'value')} compared ·{' '}
        <span className={values.excused > 0 ? 'piece-rule' : undefined}>{formatNumber(values.excused)} excused</span> ·{' '}
        <span className={values.trusted > 0 ? 'piece-trust' : undefined}>
          {formatNumber(values.trusted)} taken on trust
        </span>
      </span>
      {mappings.length > 0 && (
        <Menu
          look="quiet"
          label={countOf(mappings.length, 'mapped id')}
          items={mappings.slice(0, MAX_IDS).map(describeMapping)}
        />
      )}
      {request && !request.only && mappings.some(({ isTrusted }) => isTrusted) && (
        <Button look="quiet" title="Finds out whether those ids really vary" onClick={() => learnRules(request)}>
          Learn…
        </Button>
      )}
      {unusedRules > 0 && (
        <Button look="quiet" onClick={() => showTab(path, 'Rules')}>
          <span className="warn">{countOf(unusedRules, 'rule')} matched nothing</span>
        </Button>
      )}
    </div>
  )
}
