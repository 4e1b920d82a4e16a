/** The edits of the Steps view. Each is written to the file at once, and can be undone. */
import { UserError } from '@shared/errors'
import type { Outline, StepEdit, StepOutline, StepPlace } from '@shared/ipc/scenarios'
import { call } from '../../bridge'
import { toast } from '../../ui/toast'
import { matchSteps } from './match'
import { chooseStep, inTurn, put, takeOutline, useScenarios } from './store'

const MOST_UNDOABLE = 50
const MOST_NAMED = 6

/** A step as the user saw it. The file may have changed since. */
export interface SeenStep {
  path: string
  outline: Outline
  step: StepOutline
}

function editableOutline(path: string): Outline {
  const { outlines, drafts, runs } = useScenarios.getState()
  const outline = outlines[path]
  if (drafts[path]) throw new UserError('The File tab has changes that are not saved. Save or discard them first.')
  if (runs[path]?.isRunning) throw new UserError('The scenario is running. Edit it when the run has ended.')
  if (!outline || outline.problem) throw new UserError(`The file cannot be edited here. ${outline?.problem ?? ''}`)
  return outline
}

async function write(path: string, outline: Outline, edit: StepEdit): Promise<void> {
  const { remark, ...after } = await call('scenarios.edit', path, outline.text, edit)
  takeOutline(path, after)
  if (remark) toast('info', remark)
  const step = edit.kind === 'add' ? edit.to.number - 1 : edit.step
  // A click in an answer moves no step, and the user may have gone on to another while it was written.
  if (edit.kind !== 'expect' && edit.kind !== 'save')
    chooseStep(path, Math.min(('to' in edit && edit.to?.number) || step, after.steps.length))
  if (after.text === outline.text) return
  const deleted = edit.kind === 'delete' ? outline.steps[step - 1]?.title : undefined
  const earlier = useScenarios.getState().undoable[path] ?? []
  put('undoable', path, [...earlier, { before: outline.text, after: after.text, step, deleted }].slice(-MOST_UNDOABLE))
}

/** Finds the step in the file as it is now. An edit is refused if someone else has changed that very step. */
export const editStep = (
  seen: SeenStep,
  editOf: (step: StepOutline, outline: Outline) => StepEdit | undefined,
): Promise<void> =>
  inTurn(async () => {
    const outline = editableOutline(seen.path)
    const step = outline.steps[matchSteps(seen.outline.steps, outline.steps).indexOf(seen.step)]
    if (step?.json !== seen.step.json)
      throw new UserError(
        'This step has changed in the file since it was shown, so nothing was written. Look at it again.',
      )
    const edit = editOf(step, outline)
    if (edit) await write(seen.path, outline, edit)
  })

const countBeforeFinally = ({ steps }: Outline): number => steps.filter(({ isFinally }) => !isFinally).length

/** The step goes below `after` if that is in the same part of the file, and otherwise to the end of its part. */
export const addStep = (path: string, json: string, isFinally: boolean, after: number | undefined): Promise<number> =>
  inTurn(async () => {
    const outline = editableOutline(path)
    const last = isFinally ? outline.steps.length : countBeforeFinally(outline)
    const number = 1 + (after !== undefined && outline.steps[after - 1]?.isFinally === isFinally ? after : last)
    await write(path, outline, { kind: 'add', json, to: { number, isFinally } })
    return number
  })

/** The nearest place in the other part of the file. */
export function placeAcross({ isFinally }: StepOutline, outline: Outline): StepPlace {
  const count = countBeforeFinally(outline)
  return { number: isFinally ? count + 1 : count, isFinally: !isFinally }
}

/** One place up or down. A step passes into `finally`, or out of it, only where that part has steps. */
export const moveStep = (seen: SeenStep, by: 1 | -1): Promise<void> =>
  editStep(seen, (step, outline) => {
    const neighbour = outline.steps[step.number - 1 + by]
    if (!neighbour) return undefined
    const isAcross = neighbour.isFinally !== step.isFinally
    const to = isAcross ? placeAcross(step, outline) : { number: neighbour.number, isFinally: step.isFinally }
    return { kind: 'move', step: step.number, to }
  })

export const deleteStep = (seen: SeenStep): Promise<void> =>
  editStep(seen, ({ number }) => ({ kind: 'delete', step: number }))

export const undo = (path: string): Promise<void> =>
  inTurn(async () => {
    const all = useScenarios.getState().undoable[path] ?? []
    const last = all.at(-1)
    if (last?.after !== editableOutline(path).text) return
    await call('scenarios.write', path, last.after, last.before)
    put('undoable', path, all.slice(0, -1))
    takeOutline(path, await call('scenarios.outline', path))
    chooseStep(path, last.step)
  })

/** One sentence for each variable that is used too early. */
export function describeUnknown({ steps }: Outline): string[] {
  const uses = steps.flatMap(({ number, unknown }) => unknown.map((name) => ({ name, number })))
  return Array.from(
    Map.groupBy(uses, ({ name }) => name),
    ([name, users]) => {
      const numbers = users.slice(0, MOST_NAMED).map(({ number }) => String(number))
      if (users.length > MOST_NAMED) numbers.push(`${users.length - MOST_NAMED} more`)
      const subject =
        users.length > 1 ? `Steps ${new Intl.ListFormat('en-GB').format(numbers)} use` : `Step ${numbers[0]} uses`
      const saver = steps.find(({ saves }) =>
        saves.some((saved) => [name, name.split(/[.[:]/)[0]].includes(saved.name)),
      )
      return `${subject} \${${name}}${saver ? ` before step ${saver.number} saves it` : ', which no step saves'}.`
    },
  )
}
