/** A whole step's verdict: its outcome, its expectations, what it saves, and its tool's outputSchema. */
import { escapeRegExp } from '@shared/regexp'
import { messageOf, UserError } from '@shared/errors'
import { type JsonText, member } from '@shared/json/text'
import type { Json } from '@shared/json/value'
import type { ReportedDifference } from '@shared/replay'
import { Cell } from './cells'
import { missed, missesOf, type Observed } from './judge'
import { partOf, schemaFaults } from './matchers'
import type { Expectation, WrittenStep } from './model'
import type { Values } from './values'
import { type Lookup, pathWith, splice } from './variables'
import { takesEvery } from './views'

const MOST_FAULTS = 10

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

const isEnding = ({ kind }: Expectation): boolean => kind === 'outcome'

/** A call that ends in the wrong way has nothing to hold the paths against, and saves nothing. */
export function judgeStep(
  step: WrittenStep,
  observed: Observed,
  lookUp: Lookup,
  values: Values,
): { misses: ReportedDifference[]; save: Saved } {
  const { show, mask } = values
  const judging = { lookUp, show }
  const misses: ReportedDifference[] = []
  const hold = (areEndings: boolean): void => {
    for (const expectation of step.expectations)
      if (isEnding(expectation) === areEndings) misses.push(...missesOf(expectation, observed, judging))
  }
  if (step.expectations.some(isEnding)) hold(true)
  else if (observed.outcome !== 'ok')
    misses.push(...missesOf({ kind: 'outcome', operand: 'ok', isNegated: false, line: step.line }, observed, judging))
  const save = nothingSaved(step)
  if (misses.length > 0) return { misses, save }
  hold(false)
  for (const saved of step.save) {
    try {
      save.set(saved.name, valueToSave(saved, observed, lookUp, values))
    } catch (error) {
      if (!(error instanceof UserError)) throw error
      misses.push(
        missed(saved.line, { path: saved.path, before: `a value to save as ${saved.name}`, after: messageOf(error) }),
      )
    }
  }
  return {
    misses: misses.map((miss) => ({ ...miss, path: mask(miss.path), after: miss.after && mask(miss.after) })),
    save,
  }
}

export function againstOutputSchema(
  { line }: WrittenStep,
  schema: JsonText,
  result: JsonText,
  { mask }: Values,
): ReportedDifference[] {
  const content = member(result, 'structuredContent')
  const { faults, unchecked } =
    content === undefined ? { faults: ['nothing'], unchecked: undefined } : schemaFaults(schema, content)
  return (unchecked ? [unchecked] : faults.slice(0, MOST_FAULTS)).map((fault) =>
    missed(line, { path: '$.result.structuredContent', before: 'to fit the tool’s outputSchema', after: mask(fault) }),
  )
}
