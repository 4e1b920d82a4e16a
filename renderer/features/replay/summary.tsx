import type { ReactNode } from 'react'
import { countOf, formatDuration, formatNumber } from '@shared/format'
import type { StepSummary } from '@shared/ipc/viewer'
import { type Report, resultsOf } from '@shared/replay'
import { withoutAdvice } from '@shared/replay-advice'
import { describeCounts, describeMapping, stepTitle } from '@shared/replay-words'
import { call } from '../../bridge'
import { Button } from '../../ui/button'
import { confirm } from '../../ui/dialog'
import { JobProgress } from '../../ui/job-progress'
import { Menu, type MenuItem } from '../../ui/menu'
import { save } from '../../ui/toast'
import { VerdictNotice } from '../../ui/verdict'
import { sessionName, useSessions } from '../session/store'
import { learnRules } from './learn-dialog'
import { answerTo } from './questions'
import { accept, replay, type RunState, showTab } from './store'

const MAX_IDS = 200
const ACCEPT_WARNING =
  'The answers that changed replace those in the session, and later replays are held against them. The other steps and the rules stay.'

function reportMenu(path: string): MenuItem[] {
  const item = (label: string, format: 'html' | 'junit' | 'json', extension: string = format): MenuItem => ({
    label,
    run: async () => save(`${sessionName(path)}.report.${extension}`, await call('replay.report', path, format)),
  })
  return [item('HTML page', 'html'), item('JUnit XML', 'junit', 'xml'), item('JSON', 'json')]
}

/** The bar of a run that is under way. */
export function Progress({ path, run, steps }: { path: string; run: RunState; steps: StepSummary[] }): ReactNode {
  const { against, request, waitingAt, results } = run
  const resume = (how: 'step' | 'finish' | 'stop'): Promise<void> => call('replay.resume', path, how)
  const next = waitingAt === undefined ? undefined : steps[waitingAt - 1]
  const done = request ? `${results.length} of ${countOf(steps.length, 'step')}` : 'Comparing…'
  return (
    <div className="bar playback" role="status">
      <span className="ellipsis spacer">
        {next ? `Next is step ${next.number}: ${stepTitle(next)}` : done}
        <span className="muted"> · against {against}</span>
      </span>
      {next && (
        <Button look="primary" onClick={() => resume('step')}>
          Send it
        </Button>
      )}
      {next && <Button onClick={() => resume('finish')}>Run the rest</Button>}
      {!request && <JobProgress name={`replay ${path}`} outlastsView />}
      <Button onClick={() => resume('stop')}>Stop</Button>
    </div>
  )
}

function describeRun(report: Report, { against, request }: RunState): string {
  if (report.steps.length === 0) return `No step was run against ${against}.`
  const { recorded, replayed } = report.revisions
  const revision = replayed && recorded !== replayed ? ` on ${replayed}` : ''
  const took = request ? ` · ${formatDuration(report.tookMs)}` : ''
  return `${describeCounts(report)} · against ${against}${revision}${took}`
}

const FIRST_RUN = 'A first run is often red only because ids and times are new. Learn tells those from real changes.'

/** The verdict, which offers Learn where that may explain it: for values taken on trust, or a first run's changes. */
export function RunVerdict({ path, run, report }: { path: string; run: RunState; report: Report }): ReactNode {
  const { request } = run
  const { verdict, problems, mappings, passed } = report
  const notes = useSessions((sessions) => sessions.notes[path])
  const isTrusted = mappings.some((mapping) => mapping.isTrusted)
  const differs = resultsOf(report).some((result) => result.verdict === 'changed' || result.isUnsent)
  const isFirstRun = request && !passed && differs && !notes?.learned
  const isAnswered = report.steps.some(({ questions }) => questions?.some((question) => answerTo(question, notes)))
  const lines = [describeRun(report, run)]
  let action: ReactNode
  if (request && (isTrusted || isFirstRun)) {
    action = (
      <Button look="primary" onClick={() => learnRules(request)}>
        Learn what varies…
      </Button>
    )
    if (!isTrusted) lines.push(FIRST_RUN)
  } else if (request && isAnswered) {
    action = (
      <Button look="primary" onClick={() => replay(request)}>
        Replay again
      </Button>
    )
    lines.push('That run was before your answer. The next one sends the step.')
  }
  return (
    <VerdictNotice
      verdict={{
        ...verdict,
        reason: verdict.reason && withoutAdvice(verdict.reason),
        failures: verdict.failures.map(withoutAdvice),
      }}
      problems={problems.map(withoutAdvice)}
      summary={lines.join('\n')}
      action={action}
    />
  )
}

/** What the verdict did not look at, and what can be done with the report. */
export function Summary({ path, run, report }: { path: string; run: RunState; report: Report }): ReactNode {
  const { request } = run
  const { values, mappings, rules } = report
  const unusedRules = rules.filter(({ matched }) => matched === 0).length
  const hasChanged = resultsOf(report).some(({ verdict }) => verdict === 'changed')
  const isLearned = useSessions(({ notes }) => notes[path]?.learned)
  // A run with an unsent step is never accepted, and one with a value on trust only after Learn.
  const isSettled =
    !report.steps.some(({ isUnsent }) => isUnsent) && (isLearned || !mappings.some(({ isTrusted }) => isTrusted))
  const askToAccept = (): void => confirm('Accept this run?', ACCEPT_WARNING, 'Accept', () => accept(path))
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
      {unusedRules > 0 && (
        <Button look="quiet" onClick={() => showTab(path, 'Rules')}>
          <span className="warn">{countOf(unusedRules, 'rule')} matched nothing</span>
        </Button>
      )}
      <span className="spacer" />
      <Menu look="quiet" label="Save report" items={reportMenu(path)} />
      {request && hasChanged && isSettled && <Button onClick={askToAccept}>Accept…</Button>}
    </div>
  )
}
