import { type ReactNode, useState } from 'react'
import type { StepList } from '@shared/ipc/viewer'
import { CONNECTION_STEP, type StepResult } from '@shared/replay'
import { verdictWord } from '@shared/replay-words'
import { ListPane } from '../../ui/list-box'
import { type MenuItem, showMenuAt } from '../../ui/menu'
import { Empty, Notice } from '../../ui/notice'
import { Split } from '../../ui/split'
import { editStep, STEP_TONES, StepLabel, StepOutcome } from '../session/step-setting'
import { budgetItem } from './rule-menu'
import { StepView } from './step-view'
import { useReplay } from './store'
import { Progress, RunVerdict, Summary } from './summary'

const stepMenu = (path: string, result: StepResult): MenuItem[] => [
  { label: 'Skip, annotate or change its arguments…', run: () => editStep(path, result.step) },
  budgetItem(path, result),
]

const isOnTrust = ({ verdict, values }: StepResult): boolean => verdict === 'same' && Boolean(values?.trusted)

const firstToSee = (results: StepResult[]): StepResult | undefined =>
  results.find(({ questions }) => questions?.length) ??
  results.find(({ verdict }) => STEP_TONES[verdict] === 'bad') ??
  results.find(isOnTrust)

function Outcome({ result }: { result: StepResult }): ReactNode {
  const { verdict, isUnsent } = result
  if (isOnTrust(result)) return <StepOutcome verdict="uncompared" word="on trust" />
  return <StepOutcome verdict={verdict} word={isUnsent ? 'not sent' : verdictWord(verdict)} />
}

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
    (isRunning ? results.at(-1) : (firstToSee(results) ?? run.results[0]))
  return (
    <>
      {isRunning && <Progress path={path} run={run} steps={recording.steps} />}
      <div className="stack banners">
        {run.error && <Notice tone="bad">{run.error}</Notice>}
        {report && <RunVerdict path={path} run={run} report={report} />}
        {report && results.length > 0 && <Summary path={path} run={run} report={report} />}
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
            {(result) => {
              const { step, method, name, title = 'handshake' } = result
              return (
                <>
                  <StepLabel step={{ number: step, method: step === CONNECTION_STEP ? title : method, name }} />
                  <Outcome result={result} />
                </>
              )
            }}
          </ListPane>
          <section className="pane" aria-label="Step result">
            {shown && <StepView path={path} run={run} result={shown} steps={recording.steps} />}
          </section>
        </Split>
      )}
    </>
  )
}
