import { X } from 'lucide-react'
import type { ReactNode } from 'react'
import { formatDuration, formatNumber, oneLine } from '@shared/format'
import type { StepSummary } from '@shared/ipc/scenarios'
import { type JsonText, member, members } from '@shared/json/text'
import { describeDifference } from '@shared/replay-words'
import { describeEval } from '@shared/scenario'
import { call } from '../../bridge'
import { Button, IconButton } from '../../ui/button'
import { Facts } from '../../ui/facts'
import { Truncated } from '../../ui/layout'
import { Notice } from '../../ui/notice'
import { useLoaded } from '../../ui/use-loaded'
import { STEP_TONES } from '../session/step-setting'
import { selectRow } from '../traffic/store'
import { editStep, type SeenStep } from './editing'
import { startScenario } from './start'
import { showStep } from './step-dialog'
import { withoutExpectation, withoutSaved } from './step-json'
import type { ScenarioRun } from './store'
import { Values } from './values'

const MOST_ARGUMENTS = 20

/** What the last run made of a step. */
export interface StepRun {
  /** It has the number that the step had then. */
  result: StepSummary
  isEdited: boolean
}

interface StepDetailProps {
  seen: SeenStep
  run: ScenarioRun | undefined
  ran: StepRun | undefined
}

export function StepDetail({ seen, run, ran }: StepDetailProps): ReactNode {
  const { path, step } = seen
  const { number, title, json, each, expectations, saves } = step
  const result = ran?.result
  const { value: views = {}, isCurrent } = useLoaded(
    `${result?.step} ${run?.session} ${result?.requestId}`,
    () => result && call('scenarios.views', path, result.step),
  )
  const args = member(json, 'args')
  const hasOwnOutcome = expectations.some((line) => /(?:^|and )(?:not )?outcome /.test(line)) || member(json, 'ask')
  const removable = (text: string, without: JsonText, key: number): ReactNode => (
    <div key={key} className="row removable">
      <pre>{text}</pre>
      <IconButton
        icon={X}
        label={`Remove ${oneLine(text, 80)}`}
        disabled={run?.isRunning}
        onClick={({ detail }) =>
          detail < 2 && editStep(seen, (now) => ({ kind: 'change', step: now.number, json: without }))
        }
      />
    </div>
  )
  const showFrames = async (): Promise<void> => {
    if (!run?.session || !result?.requestId) return
    const index = await call('scenarios.rowOf', run.session, result.requestId)
    if (index !== undefined) selectRow({ session: run.session, index })
  }
  return (
    <section className="pane" aria-label="Step">
      <div className="bar">
        <Truncated as="h2" className="spacer" text={`${number}. ${title}`} />
        {result?.tookMs !== undefined && <span className="muted took">{formatDuration(result.tookMs)}</span>}
        {result?.requestId && <Button onClick={showFrames}>Frames</Button>}
        <Button disabled={run?.isRunning} onClick={() => showStep(seen)}>
          Edit…
        </Button>
        <Button
          disabled={run?.isRunning}
          title="With the steps that save what it needs"
          onClick={() => startScenario(path, [number])}
        >
          Run this step
        </Button>
      </div>
      <div className="scroll padded stack" tabIndex={0}>
        {result && <Reasons result={result} />}
        {ran?.isEdited && <small className="muted">The answer is from before this step was edited.</small>}
        <Facts
          rows={[
            ['Runs', each && <pre>{`once for each \${${each.item}} of \${${each.list}}`}</pre>],
            ['Sends', args && <pre>{describeArguments(args)}</pre>],
            [
              'Expects',
              <>
                {!hasOwnOutcome && <pre>outcome ok</pre>}
                {expectations.map((text, at) => removable(text, withoutExpectation(json, at), at))}
              </>,
            ],
            [
              'Saves',
              saves.length > 0 &&
                saves.map(({ name, path: from }, at) =>
                  removable(`\${${name}} from ${from}`, withoutSaved(json, name), at),
                ),
            ],
          ]}
        />
        {!result && <p className="muted">Run it to see its answer here.</p>}
        {result && isCurrent && (
          <Values
            key={number}
            views={views}
            onExpect={async (clicked) => {
              const expect = await call('scenarios.withValues', path, clicked, { step: number, ranAs: result.step })
              await editStep(seen, (now) => ({ kind: 'expect', step: now.number, json: expect, session: run?.session }))
            }}
            onSave={async (name, from) => {
              await editStep(seen, (now) => ({ kind: 'save', step: now.number, name, path: from }))
              await call('scenarios.noteSaved', path, result.step, name, from, result.name ?? '')
            }}
          />
        )}
      </div>
    </section>
  )
}

function describeArguments(args: JsonText): string {
  const lines = members(args).map(([name, value]) => oneLine(`${name}: ${value}`, 400))
  if (lines.length > MOST_ARGUMENTS)
    lines.splice(MOST_ARGUMENTS, Infinity, `and ${formatNumber(lines.length - MOST_ARGUMENTS)} more`)
  return lines.join('\n') || args
}

function Reasons({ result }: { result: StepSummary }): ReactNode {
  const { verdict, reason, differences = [], evals = [], row, rows } = result
  const lines: string[] = []
  if (row !== undefined && verdict === 'failed') {
    const share = `${formatNumber(rows.failed)} of ${formatNumber(rows.failed + rows.passed)}`
    lines.push(`${share} rows failed. The first is row ${formatNumber(row)}.`)
  }
  if (reason) lines.push(reason)
  for (const difference of differences)
    lines.push(`Line ${difference.line}, ${difference.path}: ${oneLine(describeDifference(difference), 1200)}`)
  lines.push(...evals.map(describeEval))
  return (
    lines.length > 0 && <Notice tone={verdict === 'skipped' ? 'info' : STEP_TONES[verdict]}>{lines.join('\n')}</Notice>
  )
}
