import type { ReactNode } from 'react'
import { countOf, formatDuration } from '@shared/format'
import type { StepSummary } from '@shared/ipc/viewer'
import { CONNECTION_STEP, type ReportedDifference, type StepResult } from '@shared/replay'
import { describeDifference, describeValues, partsOf, stepTitle } from '@shared/replay-words'
import { call } from '../../bridge'
import { Button } from '../../ui/button'
import { Menu, showMenuAt } from '../../ui/menu'
import { Notice } from '../../ui/notice'
import { useLoaded } from '../../ui/use-loaded'
import { STEP_TONES } from '../session/step-setting'
import { DiffRows } from './diff-rows'
import { QuestionCard, WHY_UNSENT } from './questions'
import { ruleMenu } from './rule-menu'
import { replay, type RunState } from './store'

const SAME_CONNECTION = 'No capability was lost, the instructions are the same, and the checks find no new error.'

function Change({ difference }: { difference: ReportedDifference }): ReactNode {
  if (difference.kind !== 'changed' || difference.expected !== undefined) return describeDifference(difference)
  const side = (name: 'before' | 'after'): ReactNode =>
    partsOf(difference, name).map(({ text, isExcused }, at) => (
      <span key={at} className={isExcused ? 'piece-rule' : undefined}>
        {text}
      </span>
    ))
  return (
    <>
      {side('before')} → {side('after')} {difference.note && <span className="muted">({difference.note})</span>}
    </>
  )
}

interface StepViewProps {
  path: string
  run: RunState
  result: StepResult
  steps: StepSummary[]
}

export function StepView({ path, run, result, steps }: StepViewProps): ReactNode {
  const { step, verdict, reason, note, tookMs, differences = [], moreDifferences, toolChanges = [], values } = result
  const { value: rows, isCurrent } = useLoaded(`${step} ${run.version}`, () => call('replay.rows', path, step))
  const changeNotice = (isBreaking: boolean): ReactNode => {
    const changes = toolChanges.filter((change) => change.isBreaking === isBreaking)
    if (changes.length === 0) return null
    return (
      <Notice tone={isBreaking ? 'bad' : 'info'}>
        <strong>{isBreaking ? 'Breaking' : 'Harmless'}</strong>
        {changes.slice(0, 50).map(({ tool, message }) => `\n${tool}: ${message}`)}
      </Notice>
    )
  }
  const { request } = run
  const again = request && <Button onClick={() => replay(request)}>Replay again</Button>
  const isAsking = Boolean(result.questions?.length)
  const isOnTrust = Boolean(values?.trusted)
  const took = tookMs === undefined ? '' : `, in ${formatDuration(tookMs)}`
  const sameAnswer = `${stepTitle(result)} gave the same answer${took}.`
  return (
    <>
      <div className="stack differences">
        {note && <Notice tone="info">{note}</Notice>}
        {verdict === 'same' && isOnTrust && (
          <Notice tone="warn">
            Nothing else differs, but the shaded value is new, and no rule says that it may be.
          </Notice>
        )}
        {verdict === 'same' && !isOnTrust && (
          <Notice tone="ok">{step === CONNECTION_STEP ? SAME_CONNECTION : sameAnswer}</Notice>
        )}
        {isAsking && <p className="bad">{WHY_UNSENT}</p>}
        {reason && !isAsking && <Notice tone={STEP_TONES[verdict] === 'bad' ? 'bad' : 'info'}>{reason}</Notice>}
        {result.questions?.map((question, at) => (
          <QuestionCard key={at} path={path} question={question} steps={steps} next={again} />
        ))}
        {changeNotice(true)}
        {changeNotice(false)}
        {differences.map((difference, at) => (
          <div
            key={at}
            className="row difference"
            role="group"
            aria-label={difference.path}
            onContextMenu={(event) => showMenuAt(event, ruleMenu(path, result, difference))}
          >
            <pre className="spacer">
              <span className="path">{difference.path}</span> <Change difference={difference} />
            </pre>
            <Menu look="quiet" label="Rule" items={ruleMenu(path, result, difference)} />
          </div>
        ))}
        {moreDifferences && <p className="muted">…and {countOf(moreDifferences, 'more difference')}.</p>}
        {values && <small className="muted">{describeValues(values)}.</small>}
      </div>
      {rows && isCurrent && <DiffRows rows={rows} run={run} />}
    </>
  )
}
