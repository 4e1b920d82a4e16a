import type { ReactNode } from 'react'
import { formatDuration, formatNumber, oneLine } from '@shared/format'
import type { Addition, Outline, StepOutline, StepSummary } from '@shared/ipc/scenarios'
import { describeDifference } from '@shared/replay-words'
import { describeEval } from '@shared/scenario'
import { call } from '../../bridge'
import { Button } from '../../ui/button'
import { Facts } from '../../ui/facts'
import { Truncated } from '../../ui/layout'
import { Notice } from '../../ui/notice'
import { useLoaded } from '../../ui/use-loaded'
import { STEP_TONES } from '../session/step-setting'
import { selectRow } from '../traffic/store'
import { startScenario } from './start'
import { noteSaved, type ScenarioRun } from './store'
import { Values } from './values'

interface StepDetailProps {
  path: string
  outline: Outline
  step: StepOutline
  run: ScenarioRun | undefined
  result: StepSummary | undefined
}

export function StepDetail({ path, outline, step, run, result }: StepDetailProps): ReactNode {
  const { number, title, args, expectations, saves } = step
  const { value: views = {}, isCurrent } = useLoaded(
    `${number} ${run?.session} ${result?.requestId}`,
    () => result && call('scenarios.views', path, number),
  )
  const hasOwnOutcome = expectations.some((line) => /^(?:not )?outcome /.test(line)) || title.startsWith('ask ')
  const add = (addition: Addition): Promise<void> => call('scenarios.add', path, outline.text, addition)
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
        <Facts
          rows={[
            ['Sends', args && linesOf([args])],
            ['Expects', linesOf(hasOwnOutcome ? expectations : ['outcome ok', ...expectations])],
            ['Saves', linesOf(saves.map((saved) => `\${${saved.name}} from ${saved.path}`))],
          ]}
        />
        {!result && <p className="muted">Run it to see its answer here.</p>}
        {result && isCurrent && (
          <Values
            key={number}
            views={views}
            onExpect={(expect) => add({ step: number, expect })}
            onSave={async (name, from, value) => {
              await add({ step: number, save: name, path: from })
              noteSaved(path, name, value)
            }}
          />
        )}
      </div>
    </section>
  )
}

const linesOf = (lines: string[]): ReactNode => lines.length > 0 && <pre>{lines.join('\n')}</pre>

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
