/** The Steps view: the list of a scenario's steps, which can be edited, beside the selected one. */
import { ArrowDown, ArrowUp, Plus, Trash2, TriangleAlert, Undo2 } from 'lucide-react'
import type { KeyboardEvent, ReactNode } from 'react'
import { countOf, formatNumber } from '@shared/format'
import type { Outline, StepOutline } from '@shared/ipc/scenarios'
import { member } from '@shared/json/text'
import { verdictWord } from '@shared/replay-words'
import { Button, IconButton } from '../../ui/button'
import { toggled } from '../../ui/fields'
import { MODIFIER } from '../../ui/inputs'
import { Truncated } from '../../ui/layout'
import { ListBox } from '../../ui/list-box'
import { type MenuItem, showMenuAt } from '../../ui/menu'
import { Notice } from '../../ui/notice'
import { Split } from '../../ui/split'
import { isTyping, useWindowEvent } from '../../ui/use-key'
import { StepOutcome } from '../session/step-setting'
import { addStep, deleteStep, describeUnknown, editStep, moveStep, placeAcross, type SeenStep, undo } from './editing'
import { matchSteps } from './match'
import { startScenario } from './start'
import { StepDetail, type StepRun } from './step-detail'
import { showNewStep, showStep } from './step-dialog'
import { chooseStep, put, type ScenarioRun, type Undoable, urgentStep, useScenarios } from './store'

const MOST_WARNINGS = 4

const useLastEdit = (path: string, outline: Outline): Undoable | undefined =>
  useScenarios(({ undoable }) => (undoable[path]?.at(-1)?.after === outline.text ? undoable[path].at(-1) : undefined))

/**
 * What an edit has done that the user should know of: a deletion, or a variable that is used too early. It stands below
 * the steps, so that their buttons do not move when it comes.
 */
export function EditNotice({ path, outline }: { path: string; outline: Outline }): ReactNode {
  const last = useLastEdit(path, outline)
  const warnings = describeUnknown(outline)
  const lines = warnings.slice(0, MOST_WARNINGS)
  if (warnings.length > MOST_WARNINGS)
    lines.push(`There are ${formatNumber(warnings.length - MOST_WARNINGS)} more such variables.`)
  if (warnings.length > 0) lines.push('The scenario cannot run like this.')
  if (last?.deleted !== undefined) lines.unshift(`Step ${last.step}, ${last.deleted}, was deleted.`)
  if (lines.length === 0) return null
  return (
    <div className="stack banners footer">
      <Notice
        tone={warnings.length > 0 ? 'warn' : 'info'}
        action={last && <Button onClick={() => undo(path)}>Undo</Button>}
      >
        {lines.join(' ')}
      </Notice>
    </div>
  )
}

export function Steps({
  path,
  outline,
  run,
}: {
  path: string
  outline: Outline
  run: ScenarioRun | undefined
}): ReactNode {
  const { steps } = outline
  const breakpoints = useScenarios((state) => state.breakpoints[path]) ?? []
  const chosen = useScenarios((state) => state.chosen[path])
  const canUndo = useLastEdit(path, outline) !== undefined
  const results = new Map(run?.steps?.map((result) => [result.step, result]))
  const ranAs = matchSteps(run?.written ?? [], steps)
  const runOf = ({ number, json }: StepOutline): StepRun | undefined => {
    const was = ranAs[number - 1]
    const result = was && results.get(was.number)
    return result && { result, isEdited: was.json !== json }
  }
  const urgent = urgentStep(run)
  const isUrgent = urgent.number !== undefined && chosen?.since !== urgent.key
  const step =
    steps[isUrgent ? ranAs.findIndex((was) => was?.number === urgent.number) : (chosen?.number ?? 1) - 1] ?? steps[0]
  useWindowEvent('keydown', (event) => {
    const isUndo = event.key.toLowerCase() === 'z' && (event.ctrlKey || event.metaKey) && !event.shiftKey
    if (isUndo && canUndo && !isTyping(event) && !document.querySelector('[role=dialog]')) void undo(path)
  })
  if (!step) return null

  const isLocked = run?.isRunning === true
  const seen = (one: StepOutline): SeenStep => ({ path, outline, step: one })
  const addBelow = ({ number, isFinally }: StepOutline): void => showNewStep({ path, after: number, isFinally })
  const addAtEnd = (): void => addBelow(steps.findLast(({ isFinally }) => !isFinally) ?? step)
  const toggle = ({ number }: StepOutline): void => put('breakpoints', path, toggled(breakpoints, number))
  const menuOf = (one: StepOutline): MenuItem[] => {
    const item = (label: string, run: () => unknown, hint?: string): MenuItem => ({
      label,
      hint,
      run,
      isDisabled: isLocked,
    })
    const moveAcross = (): Promise<void> =>
      editStep(seen(one), (now, current) => ({ kind: 'move', step: now.number, to: placeAcross(now, current) }))
    return [
      item('Run this step', () => startScenario(path, [one.number])),
      {
        label: breakpoints.includes(one.number) ? 'Remove the breakpoint' : 'Pause before this step',
        run: () => toggle(one),
      },
      item('Edit…', () => showStep(seen(one)), 'Enter'),
      item('Add a step below…', () => addBelow(one), 'A'),
      item('Duplicate', () => addStep(path, one.json, one.isFinally, one.number)),
      item(one.isFinally ? 'Move out of “finally”' : 'Move to “finally”', moveAcross),
      item('Delete', () => deleteStep(seen(one)), 'Delete'),
    ]
  }
  const onKeyDown = (event: KeyboardEvent): void => {
    if (isLocked || event.ctrlKey || event.metaKey) return
    const by = ({ ArrowUp: -1, ArrowDown: 1 } as const)[event.key]
    if (by && event.altKey) void moveStep(seen(step), by)
    else if (event.key === 'Enter') showStep(seen(step))
    else if (event.key === 'a' || event.key === 'Insert') addBelow(step)
    else if ((event.key === 'Delete' || event.key === 'Backspace') && !event.repeat) void deleteStep(seen(step))
    else return
    event.preventDefault()
  }
  return (
    <Split id="scenario" sizes={['38%', '62%']}>
      <div className="pane">
        <div className="bar step-tools" role="toolbar" aria-label="Edit the steps">
          <Button disabled={isLocked} onClick={addAtEnd}>
            <Plus /> Add a step
          </Button>
          <span className="spacer" />
          <IconButton
            icon={ArrowUp}
            label="Move up"
            title="Move up (Alt ↑)"
            disabled={isLocked || step.number === 1}
            onClick={() => moveStep(seen(step), -1)}
          />
          <IconButton
            icon={ArrowDown}
            label="Move down"
            title="Move down (Alt ↓)"
            disabled={isLocked || step.number === steps.length}
            onClick={() => moveStep(seen(step), 1)}
          />
          <IconButton
            icon={Trash2}
            label="Delete the step"
            disabled={isLocked || steps.length === 1}
            onClick={({ detail }) => detail < 2 && deleteStep(seen(step))}
          />
          <IconButton
            icon={Undo2}
            label="Undo the last edit"
            title={`Undo the last edit (${MODIFIER} Z)`}
            disabled={isLocked || !canUndo}
            onClick={() => undo(path)}
          />
        </div>
        {outline.setup && (
          <small className="row setup-line muted">
            <span className="unbroken">Before the steps</span> <Truncated as="code" text={outline.setup} />
          </small>
        )}
        <div className="pane steps">
          <ListBox
            label="Steps"
            items={steps}
            selected={step}
            onSelect={({ number }) => chooseStep(path, number)}
            onActivate={(one) => isLocked || showStep(seen(one))}
            onKeyDown={onKeyDown}
            onMove={(one, { number, isFinally }) =>
              editStep(seen(one), (now) => ({ kind: 'move', step: now.number, to: { number, isFinally } }))
            }
            onMenu={(event, one) => {
              chooseStep(path, one.number)
              showMenuAt(event, menuOf(one))
            }}
          >
            {(one) => (
              <>
                <span
                  className={`step-breakpoint ${breakpoints.includes(one.number) ? 'on' : ''}`}
                  title="Pause before this step"
                  onClick={() => toggle(one)}
                  onDoubleClick={(event) => event.stopPropagation()}
                />
                <span className="muted">{one.number}</span>
                <span className="ellipsis">{one.title}</span>
                {one.isFinally && <span className="badge">finally</span>}
                {run?.waitingAt === one.number ? (
                  <small className="warn">paused</small>
                ) : (
                  <StatusLabel step={one} ran={runOf(one)} />
                )}
              </>
            )}
          </ListBox>
        </div>
      </div>
      <StepDetail seen={seen(step)} run={run} ran={runOf(step)} />
    </Split>
  )
}

function StatusLabel({
  step: { rows, each, unknown, json },
  ran,
}: {
  step: StepOutline
  ran: StepRun | undefined
}): ReactNode {
  if (unknown.length > 0)
    return (
      <small className="row gap-4 warn">
        <TriangleAlert /> no {`\${${unknown[0]}}`} yet
      </small>
    )
  if (ran?.isEdited) return <small className="muted">edited</small>
  if (!ran && (member(json, 'skip') ?? 'false') !== 'false') return <small className="muted">skipped</small>
  if (!ran && each) return <small className="muted">each of {`\${${each.list}}`}</small>
  if (!ran) return <small className="muted">{rows !== undefined && countOf(rows, 'row')}</small>
  const { verdict, rows: ended } = ran.result
  const count = rows ?? (each && ended.passed + ended.failed)
  const share =
    count && verdict !== 'skipped' && ran.result.row && `${formatNumber(ended.passed)} of ${formatNumber(count)} passed`
  return <StepOutcome verdict={verdict} word={share || verdictWord(verdict, true)} />
}
