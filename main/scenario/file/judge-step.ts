/** A whole step's verdict: its outcome, its expectations, what it saves, and its tool's outputSchema. */
import { UserError } from '@shared/errors'
import { member } from '@shared/json/text'
import type { Json } from '@shared/json/value'
import { escapeRegExp } from '@shared/regexp'
import type { ReportedDifference } from '@shared/replay'
import { Cell } from './cells'
import { type Judging, missed, missesOf, type Observed } from './judge'
import { partOf, schemaFaults } from './matchers'
import type { Expectation, WrittenStep } from './model'
import type { Values } from './values'
import { type Lookup, pathWith, splice } from './variables'
import { takesEvery, type Views } from './views'

const MOST_PER_EXPECTATION = 10

/** A value that is undefined was to be saved, and is gone. */
export type Saved = Map<string, Json | Cell | undefined>

export const nothingSaved = ({ save }: WrittenStep): Saved => new Map(save.map(({ name }) => [name, undefined]))

/** Throws a UserError that says what was there instead. */
function valueToSave(saved: WrittenStep['save'][number], views: Views, { lookUp, show }: Judging): Json | Cell {
  const { path, matches } = saved
  const whole = views.find(pathWith(path, lookUp)).map(({ value }) => value)
  const pattern = matches && splice(matches, lookUp, escapeRegExp)
  const found = pattern ? whole.flatMap((value) => partOf(value, pattern) ?? []).map((part) => new Cell(part)) : whole
  const isList = found.length > 1 || (found.length === 1 && !pattern && takesEvery(path))
  if (isList) return found.map((value) => (value instanceof Cell ? value.as() : value))
  if (found[0] !== undefined) return found[0]
  if (whole.length === 0) throw new UserError('nothing: the path matches no value')
  throw new UserError(`${show(whole[0] ?? null)}, which does not match ${show(pattern ?? '')}`)
}

function againstOutputSchema({ line }: WrittenStep, { outputSchema, views }: Observed): ReportedDifference[] {
  if (outputSchema === undefined) return []
  const content = member(views.text('result'), 'structuredContent')
  const { faults, unchecked } = content === undefined ? { faults: ['nothing'] } : schemaFaults(outputSchema, content)
  return (unchecked ? [unchecked] : faults).map((after) =>
    missed(line, { path: '$.result.structuredContent', before: 'to fit the tool’s outputSchema', after }),
  )
}

type Judged = { differences: ReportedDifference[]; moreDifferences?: number; save: Saved }

export function judgeStep(step: WrittenStep, observed: Observed, lookUp: Lookup, values: Values): Judged {
  const { show, mask } = values
  const judge = (expectation: Expectation): ReportedDifference[] => missesOf(expectation, observed, { lookUp, show })
  const outcomes = step.expectations.filter(({ kind }) => kind === 'outcome')
  if (outcomes.length === 0) outcomes.push({ kind: 'outcome', operand: 'ok', isNegated: false, line: step.line })
  const missesByExpectation = outcomes.map(judge)
  const save = nothingSaved(step)
  // A call that ends in the wrong way has nothing to hold the paths against, and saves nothing.
  if (missesByExpectation.flat().length === 0) {
    missesByExpectation.push(...step.expectations.filter(({ kind }) => kind !== 'outcome').map(judge))
    for (const saved of step.save) {
      const { name, line, path } = saved
      try {
        save.set(name, valueToSave(saved, observed.views, { lookUp, show }))
      } catch (error) {
        if (!(error instanceof UserError)) throw error
        missesByExpectation.push([missed(line, { path, before: `a value to save as ${name}`, after: error.message })])
      }
    }
  }
  missesByExpectation.push(againstOutputSchema(step, observed))
  const differences = missesByExpectation
    .flatMap((misses) => misses.slice(0, MOST_PER_EXPECTATION))
    .map((miss) => ({ ...miss, path: mask(miss.path), after: miss.after && mask(miss.after) }))
  return { differences, moreDifferences: missesByExpectation.flat().length - differences.length || undefined, save }
}
