/** A whole step's verdict: its outcome, its expectations, what it saves, and its tool's outputSchema. */
import { escapeRegExp } from '@shared/regexp'
import { UserError } from '@shared/errors'
import { member } from '@shared/json/text'
import type { Json } from '@shared/json/value'
import type { ReportedDifference } from '@shared/replay'
import { Cell } from './cells'
import { missed, missesOf, type Observed } from './judge'
import { partOf, schemaFaults } from './matchers'
import type { Expectation, WrittenStep } from './model'
import type { Values } from './values'
import { type Lookup, pathWith, splice } from './variables'
import { takesEvery } from './views'

const MOST_PER_EXPECTATION = 10

/** A value that is undefined was to be saved, and is gone. */
export type Saved = Map<string, Json | Cell | undefined>

export const nothingSaved = ({ save }: WrittenStep): Saved => new Map(save.map(({ name }) => [name, undefined]))

/** Throws a UserError that says what was there instead. */
function valueToSave(
  { path, matches }: WrittenStep['save'][number],
  { views }: Observed,
  lookUp: Lookup,
  { show }: Values,
): Json | Cell {
  const whole = views.find(pathWith(path, lookUp)).map(({ value }) => value)
  const pattern = matches && splice(matches, lookUp, escapeRegExp)
  const found = pattern ? whole.flatMap((value) => partOf(value, pattern) ?? []).map((part) => new Cell(part)) : whole
  const isList = found.length > 1 || (found.length === 1 && !pattern && takesEvery(path))
  if (isList) return found.map((value) => (value instanceof Cell ? value.as() : value))
  if (found[0] !== undefined) return found[0]
  throw new UserError(
    whole.length > 0
      ? `${show(whole[0] ?? null)}, which does not match ${show(pattern ?? '')}`
      : 'nothing: the path matches no value',
  )
}

function againstOutputSchema({ line }: WrittenStep, { outputSchema, views }: Observed): ReportedDifference[] {
  if (outputSchema === undefined) return []
  const content = member(views.text('result'), 'structuredContent')
  const { faults, unchecked } = content === undefined ? { faults: ['nothing'] } : schemaFaults(outputSchema, content)
  return (unchecked ? [unchecked] : faults).map((after) =>
    missed(line, { path: '$.result.structuredContent', before: 'to fit the tool’s outputSchema', after }),
  )
}

export function judgeStep(
  step: WrittenStep,
  observed: Observed,
  lookUp: Lookup,
  values: Values,
): { differences: ReportedDifference[]; moreDifferences?: number; save: Saved } {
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
        save.set(name, valueToSave(saved, observed, lookUp, values))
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
