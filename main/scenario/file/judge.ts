/** Holds what came of a step against its expectations and its tool's outputSchema, and takes what it saves. */
import { UserError } from '@shared/errors'
import { formatDuration } from '@shared/format'
import { member } from '@shared/json/text'
import { asArray, asObject, isJsonObject, type Json, type JsonObject } from '@shared/json/value'
import { escapeRegExp } from '@shared/regexp'
import type { ReportedDifference } from '@shared/replay'
import { AtPath, type Show } from './at-path'
import { typed } from './cells'
import { absentIdsIn, ruleOf, unlinkedOf } from './except'
import { holdsPart, schemaFaults } from './matchers'
import type { Expectation, Miss, PathExpectation, WrittenStep } from './model'
import { checkOperand, requireTelling } from './read-expectations'
import { referenceOf, valueOf } from './references'
import { nothingSaved, type Saved, valueToSave } from './saving'
import type { Values } from './values'
import { asText, filled, filledSchema, type Lookup, pathWith, splice, wholeVariable } from './variables'
import type { Observed } from './views'

const MOST_PER_EXPECTATION = 10
const ANSWERED = ['ok', 'tool-error', 'error']

interface Judging {
  lookUp: Lookup
  show: Show
}

const missed = (line: number, miss: Miss): ReportedDifference => ({ kind: 'unexpected', line, ...miss })

function operandOf({ kind, operand }: Expectation, lookUp: Lookup): Json {
  if (kind === 'matches' && typeof operand === 'string') return splice(operand, lookUp, escapeRegExp)
  return kind === 'schema' ? filledSchema(operand, lookUp) : filled(operand, lookUp)
}

function missesOf(expectation: Expectation, observed: Observed, judging: Judging): ReportedDifference[] {
  const { kind, operand: written, line } = expectation
  try {
    const operand = operandOf(expectation, judging.lookUp)
    if (wholeVariable(written) !== undefined || kind === 'count' || kind === 'length') checkOperand(kind, operand)
    requireTelling(kind, operand)
    const misses =
      'path' in expectation
        ? atPath(expectation, operand, observed, judging)
        : ofCall(expectation, operand, observed, judging)
    return misses.map((miss) => missed(line, miss))
  } catch (error) {
    if (!(error instanceof UserError)) throw error
    const path = 'path' in expectation ? expectation.path : kind
    return [missed(line, { path, before: `"${kind}" to be tested`, after: `no result. ${error.message}` })]
  }
}

function atPath(expectation: PathExpectation, operand: Json, { views, period }: Observed, judging: Judging): Miss[] {
  const { lookUp, show } = judging
  const rules = expectation.except?.map((rule) => ruleOf(rule, lookUp))
  const absentIds = expectation.except?.flatMap((rule) => absentIdsIn(rule, lookUp)) ?? []
  const path = pathWith(expectation.path, lookUp)
  return new AtPath(
    { ...expectation, operand, path },
    views,
    show,
    rules && { rules, period, absentIds, show, unlinked: unlinkedOf(expectation.operand, lookUp) },
  ).misses()
}

function ofCall(expectation: Expectation, operand: Json, observed: Observed, { lookUp, show }: Judging): Miss[] {
  const { views, outcome, message, ms } = observed
  const { kind, isNegated } = expectation
  const names = (Array.isArray(operand) ? operand : [operand]).map(asText)
  const unless = (isHeld: boolean, words: string, after: () => string): Miss[] =>
    isHeld === isNegated ? [{ path: kind, before: `${isNegated ? 'not ' : ''}${words}`, after: after() }] : []
  if (kind === 'outcome')
    return unless(names.includes(outcome), names.join(' or '), () => outcome + (message ? `: ${show(message)}` : ''))
  if (kind === 'within')
    return unless(ms <= Number(names[0]), `at most ${formatDuration(Number(names[0]))}`, () => formatDuration(ms))

  const calls = asArray(views.view('calls')).map(asObject)
  const describeCall = (call: JsonObject): string =>
    `${asText(call.get('tool') ?? '')} ${show(call.get('args') ?? null)}`
  const made = (): string => calls.map(describeCall).join(', then ') || 'no calls'
  // A call whose arguments are not an object was never sent. It is still an attempt at what must not be called.
  const counted = isNegated ? calls : calls.filter((call) => isJsonObject(call.get('args')))
  if (expectation.kind !== 'called') {
    const reached = counted.reduce((next, call) => next + Number(call.get('tool') === names[next]), 0)
    return unless(reached >= names.length, names.join(', then '), made)
  }
  const args = expectation.args === undefined ? undefined : filled(expectation.args, lookUp)
  const fitting = counted.filter((call) => args === undefined || holdsPart(call.get('args'), args))
  const called = fitting.map((call) => call.get('tool'))
  const withArgs = args === undefined ? '' : ` with ${show(args)}`
  return names.flatMap((name) => unless(called.includes(name), `a call of ${name}${withArgs}`, made))
}

function againstOutputSchema({ line }: WrittenStep, { outputSchema, views }: Observed): ReportedDifference[] {
  if (outputSchema === undefined) return []
  const content = member(views.text('result'), 'structuredContent')
  const { faults, unchecked } = content === undefined ? { faults: ['nothing'] } : schemaFaults(outputSchema, content)
  return (unchecked ? [unchecked] : faults).map((after) =>
    missed(line, { path: '$.result.structuredContent', before: 'to fit the tool’s outputSchema', after }),
  )
}

/** A step's expectations may use the variables that it is the first to save. */
function withOwnValues({ expectsOwn }: WrittenStep, save: Saved, lookUp: Lookup): Lookup {
  return (name) => {
    const reference = referenceOf(name, (variable) => expectsOwn.has(variable))
    if (!reference) return lookUp(name)
    const value = save.get(reference.variable)
    if (value === undefined) throw new UserError(`\${${reference.variable}} was not saved.`)
    return typed(valueOf(name, reference, value))
  }
}

type Judged = { differences: ReportedDifference[]; moreDifferences?: number; save: Saved }

export function judgeStep(step: WrittenStep, observed: Observed, lookUp: Lookup, values: Values): Judged {
  const { show, mask } = values
  const judging = { lookUp, show }
  const outcomes = step.expectations.filter(({ kind }) => kind === 'outcome')
  if (outcomes.length === 0) outcomes.push({ kind: 'outcome', operand: 'ok', isNegated: false, line: step.line })
  // A call that got no answer is "not ok" too, but a step expects that only by name.
  if (outcomes.every(({ isNegated }) => isNegated))
    outcomes.push({ kind: 'outcome', operand: ANSWERED, isNegated: false, line: outcomes[0]?.line ?? step.line })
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
  const unsaved: ReportedDifference[] = []
  if (count === 0) {
    for (const saved of step.save) {
      const { name, line, path } = saved
      try {
        save.set(name, valueToSave(saved, observed, lookUp, show))
      } catch (error) {
        if (!(error instanceof UserError)) throw error
        unsaved.push(missed(line, { path, before: `a value to save as ${name}`, after: error.message }))
      }
    }
    const withOwn = { ...judging, lookUp: withOwnValues(step, save, lookUp) }
    for (const expectation of step.expectations)
      if (expectation.kind !== 'outcome') note(missesOf(expectation, observed, withOwn))
  }
  note(againstOutputSchema(step, observed))
  for (const { name, ifPassed } of step.save) if (ifPassed && count > 0) save.set(name, undefined)
  for (const miss of unsaved) note([miss])
  return { differences, moreDifferences: count - differences.length || undefined, save }
}
