import { type ReactNode, useState } from 'react'
import type { StepList } from '@shared/ipc/viewer'
import { CONNECTION_STEP, resultTitle, type StepResult, VERDICT_MARKS, verdictWord } from '@shared/replay'
import { Truncated } from '../../ui/layout'
import { ListPane } from '../../ui/list-box'
import { type MenuItem, showMenuAt } from '../../ui/menu'
import { Empty, Notice } from '../../ui/notice'
import { Split } from '../../ui/split'
import { VerdictNotice } from '../../ui/verdict'
import { editStep, StepLabel } from '../session/step-setting'
import { budgetItem } from './rule-menu'
import { StepView, TONES } from './step-view'
import { useReplay } from './store'
import { Summary, Unchecked } from './summary'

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
  const { report, isRunning } = run
  const results = report?.connection ? [report.connection, ...run.results] : run.results
  const shown =
    results.find(({ step }) => step === chosen) ??
    (isRunning ? results.at(-1) : (results.find(({ verdict }) => TONES[verdict] === 'bad') ?? run.results[0]))
  return (
    <>
      <Summary path={path} run={run} recording={recording} />
      <div className="stack banners">
        {run.error && <Notice tone="bad">{run.error}</Notice>}
        {report && <VerdictNotice verdict={report.verdict} problems={report.problems} />}
        {report && results.length > 0 && <Unchecked path={path} report={report} request={run.request} />}
      </div>
      {results.length > 0 && (
        <Split id="results" sizes={['28%', '72%']}>
          <ListPane
            label="Results"
            items={results}
            selected={shown}
            onSelect={({ step }) => setChosen(step)}
            onMenu={(event, result) => result.step !== CONNECTION_STEP && showMenuAt(event, stepMenu(path, result))}
          >
            {(result) => (
              <>
                <span aria-hidden className={`verdict-mark ${TONES[result.verdict]}`}>
                  {VERDICT_MARKS[result.verdict]}
                </span>
                {result.step === CONNECTION_STEP ? (
                  <>
                    <span className="step-number" />
                    <Truncated className="step-label" text={result.title ?? 'handshake'} title={resultTitle(result)} />
                  </>
                ) : (
                  <StepLabel step={{ ...result, number: result.step }} />
                )}
                <small className={result.verdict === 'same' ? 'muted' : TONES[result.verdict]}>
                  {verdictWord(result.verdict)}
                </small>
              </>
            )}
          </ListPane>
          <section className="pane" aria-label="Step result">
            {shown && <StepView path={path} run={run} result={shown} />}
          </section>
        </Split>
      )}
    </>
  )
}
