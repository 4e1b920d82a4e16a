/** Reads a step's `expect`, and refuses any entry that could pass without testing something. */
import { checkPath } from '@shared/diff/jsonpath'
import { UserError } from '@shared/errors'
import { isJsonNumber, isJsonObject, type Json, type JsonObject } from '@shared/json/value'
import { unknownWord } from '@shared/nearest'
import { OUTCOMES } from '@shared/outcome'
import { definitions } from '../../../assets/scenario.schema.json'
import { ruleOf } from './except'
import { type Matcher, MATCHERS } from './matchers'
import type { Expectation } from './model'
import type { Source } from './source'
import { asText, pathWith, splice, wholeVariable } from './variables'
import { requireExact } from './views'

const VIEWS = {
  call: ['json', 'text', 'result', 'error', 'asked', 'notifications', 'rest', 'whole'],
  ask: ['calls', 'tools', 'text'],
}
const ENDINGS: string[] = OUTCOMES.filter((outcome) => outcome !== 'pending')
const ONLY_FOR_ASK = ['called', 'args', 'order', 'never']
const matchers: Partial<Record<string, Matcher>> = MATCHERS

function isPath(path: string): boolean {
  try {
    checkPath(path)
    return true
  } catch {
    return false
  }
}

export function checkStepPath(path: string, isAsk: boolean): void {
  requireExact(path)
  // A variable may stand for an index or for a name.
  if (!isPath(pathWith(path, () => '0')) && !isPath(pathWith(path, () => 'name')))
    throw new UserError(`${path} is not a JSONPath, such as $.json.items[0].id.`)
  const views = VIEWS[isAsk ? 'ask' : 'call']
  const view = /^\$(?:\.|\[\s*['"])([^.[\]'"*$]+)/.exec(path)?.[1]
  if (view === undefined || views.includes(view)) return
  throw new UserError(
    `${unknownWord('start of a path', view, views)} A path starts with one of $.${views.join(', $.')}.`,
  )
}

/** Throws a UserError for an operand that means nothing. */
export function checkOperand(kind: Expectation['kind'], operand: Json): void {
  const names = Array.isArray(operand) ? operand : [operand]
  if (kind === 'exists' && typeof operand !== 'boolean') throw new UserError('"exists" should be true or false.')
  if (kind === 'within' && !(isJsonNumber(operand) && Number(operand.number) >= 0))
    throw new UserError('"within" should be a number of milliseconds.')
  if (kind === 'outcome')
    for (const name of names.length > 0 ? names.map(asText) : [''])
      if (!ENDINGS.includes(name)) throw new UserError(unknownWord('outcome', name, ENDINGS))
  if ((kind === 'called' || kind === 'order') && (names.length === 0 || names.some((name) => typeof name !== 'string')))
    throw new UserError('This should be the name of a tool, or a list of names.')
  matchers[kind]?.check?.(operand, kind)
}

/** Throws a UserError for an operand that gives the same result whatever the server answers. */
export function requireTelling(kind: Expectation['kind'], operand: Json): void {
  const flaw = matchers[kind]?.flaw?.(operand)
  if (flaw) throw new UserError(flaw)
}

/** Checks an operand before its variables are known. In a pattern, a digit stands in for each. */
export function checkWrittenOperand(kind: Expectation['kind'], operand: Json): void {
  if (wholeVariable(operand) !== undefined) return
  checkOperand(kind, kind === 'matches' && typeof operand === 'string' ? splice(operand, () => '0') : operand)
}

function readExcept(source: Source, entry: JsonObject, isAsk: boolean): Json[] | undefined {
  const given = entry.get('except')
  if (given === undefined) return undefined
  const rules = Array.isArray(given) ? given : [given]
  rules.forEach((written, at) =>
    source.at(rules === given ? rules : entry, rules === given ? at : 'except', () => {
      const rule = ruleOf(written, () => '0')
      if ('path' in rule) checkStepPath(rule.path, isAsk)
    }),
  )
  return rules
}

export function readExpectations(source: Source, step: JsonObject, isAsk: boolean): Expectation[] {
  function read(entry: JsonObject, outerPath: string | undefined, isNegated: boolean): Expectation[] {
    source.requireKnown(entry, 'an expectation', definitions.expectation)
    const path = source.text(entry, 'path') ?? outerPath
    if (entry.has('path')) source.at(entry, 'path', () => checkStepPath(path ?? '', isAsk))
    const found = [...entry].flatMap(([key, operand]): Expectation[] => {
      const refuse = (reason: string): never => source.fail(entry, key, reason)
      if (isAsk ? key === 'outcome' : ONLY_FOR_ASK.includes(key))
        refuse(`"${key}" is ${isAsk ? 'not' : 'only'} for a step with "ask".`)
      if (key === 'path') return []
      if (key === 'except')
        return entry.has('equals') && !isNegated ? [] : refuse('"except" goes with "equals", and not under "not".')
      if (key === 'args') return entry.has('called') ? [] : refuse('"args" goes with "called".')
      if (key === 'not' && isJsonObject(operand)) return read(operand, path, !isNegated)
      if (key === 'not') refuse('"not" should hold an expectation, such as { equals: 1 }.')
      const kind = (key === 'never' ? 'called' : key) as Expectation['kind']
      source.at(entry, key, () => checkWrittenOperand(kind, operand))
      const common = { line: source.lineOf(entry, key), operand, isNegated: isNegated !== (key === 'never') }
      if (kind === 'called')
        return [{ ...common, kind, args: key === 'called' ? source.object(entry, 'args') : undefined }]
      if (kind === 'outcome' || kind === 'within' || kind === 'order') return [{ ...common, kind }]
      const except = kind === 'equals' ? readExcept(source, entry, isAsk) : undefined
      return [{ ...common, kind, except, path: path ?? refuse(`"${key}" needs a "path", such as $.json.id.`) }]
    })
    if (entry.has('path') ? !found.some((expectation) => 'path' in expectation) : found.length === 0)
      source.fail(entry, undefined, `This expects nothing. Add one of ${Object.keys(MATCHERS).join(', ')}, exists.`)
    return found
  }

  if (step.get('expect') === null) source.fail(step, 'expect', '"expect" is empty. Are the lines under it indented?')
  const given = step.get('expect') ?? []
  const advice = 'An expectation looks like { path: $.json.id, equals: 7 }.'
  if (isJsonObject(given)) return read(given, undefined, false)
  if (!Array.isArray(given)) return source.fail(step, 'expect', advice)
  return given.flatMap((entry, at) =>
    isJsonObject(entry) ? read(entry, undefined, false) : source.fail(given, at, advice),
  )
}
