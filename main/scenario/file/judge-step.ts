/** A whole step's verdict: its outcome, its expectations, what it saves, and its tool's outputSchema. */
import { UserError } from '@shared/errors'
import { member } from '@shared/json/text'
import type { Json } from '@shared/json/value'
import { escapeRegExp } from '@shared/regexp'
import type { ReportedDifference } from '@shared/replay'
import { Cell } from './cells'
import { type Judging, missed, missesOf, type Observed } from './judge'
import { partOf, schemaFaults } from './matchers'
import type { WrittenStep } from './model'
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
  const judging = { lookUp, show }
  const outcomes = step.expectations.filter(({ kind }) => kind === 'outcome')
  if (outcomes.length === 0) outcomes.push({ kind: 'outcome', operand: 'ok', isNegated: false, line: step.line })
  const differences: ReportedDifference[] = []
  let count = 0
  const note = (misses: ReportedDifference[]): void => {
    count += misses.length
    for (const miss of misses.slice(0, MOST_PER_EXPECTATION))
      differences.push({ ...miss, path: mask(miss.path), after: miss.after && mask(miss.after) })
  }
  for (const expectation of outcomes) note(missesOf(expectation, observed, judging))
  const save = nothingSaved(step)
  // A call that ends in the wrong way has nothing to hold the paths against, and saves nothing.
  if (count === 0) {
    for (const expectation of step.expectations)
      if (expectation.kind !== 'outcome') note(missesOf(expectation, observed, judging))
    for (const saved of step.save) {
      const { name, line, path } = saved
      try {
        save.set(name, valueToSave(saved, observed.views, judging))
      } catch (error) {
        if (!(error instanceof UserError)) throw error
        note([missed(line, { path, before: `a value to save as ${name}`, after: error.message })])
      }
    }
  }
  note(againstOutputSchema(step, observed))
  return { differences, moreDifferences: count - differences.length || undefined, save }
}
