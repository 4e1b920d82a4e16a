/** Reads a step's `expect`, and refuses any entry that could pass without testing something. */
import { checkPath } from '@shared/diff/jsonpath'
import { UserError } from '@shared/errors'
import { isJsonNumber, isJsonObject, type Json, type JsonObject } from '@shared/json/value'
import { OUTCOMES } from '@shared/outcome'
import { definitions } from '../../../assets/scenario.schema.json'
import { type Matcher, MATCHERS, type MatcherName } from './matchers'
import type { Expectation } from './model'
import { requireExact } from './numbers'
import { type Source, unknownWord } from './source'
import { asText, pathWith, splice, wholeVariable } from './variables'
import { withoutQuoted } from './views'

const VIEWS = { call: ['json', 'text', 'result', 'error', 'asked', 'notifications'], ask: ['calls', 'tools', 'text'] }
const ENDINGS: string[] = OUTCOMES.filter((outcome) => outcome !== 'pending')
const ONLY_FOR_ASK = ['called', 'args', 'order', 'never']

export function checkStepPath(path: string, isAsk: boolean): void {
  requireExact(withoutQuoted(path), 'a path')
  // A variable may stand for an index or for a name.
  try {
    checkPath(pathWith(path, () => '0'))
  } catch {
    try {
      checkPath(pathWith(path, () => 'name'))
    } catch {
      throw new UserError(`${path} is not a JSONPath, such as $.json.items[0].id.`)
    }
  }
  const views = VIEWS[isAsk ? 'ask' : 'call']
  const view = /^\$(?:\.|\[\s*['"])([^.[\]'"*$]+)/.exec(path)?.[1]
  if (view !== undefined && !views.includes(view))
    throw new UserError(
      `${unknownWord('start of a path', view, views)} A path starts with one of ${views.map((name) => `$.${name}`).join(', ')}.`,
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
  ;(MATCHERS as Record<string, Matcher | undefined>)[kind]?.check?.(operand)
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
      if (key === 'args') return entry.has('called') ? [] : refuse('"args" goes with "called".')
      if (key === 'not')
        return read(
          isJsonObject(operand) ? operand : refuse('"not" should hold an expectation, such as { equals: 1 }.'),
          path,
          !isNegated,
        )
      const kind = (key === 'never' ? 'called' : key) as Expectation['kind']
      if (wholeVariable(operand) === undefined)
        source.at(entry, key, () =>
          checkOperand(kind, kind === 'matches' && typeof operand === 'string' ? splice(operand, () => '0') : operand),
        )
      const common = { line: source.lineOf(entry, key), operand, isNegated: isNegated !== (key === 'never') }
      if (kind === 'called')
        return [{ ...common, kind, args: key === 'called' ? source.object(entry, 'args') : undefined }]
      if (kind === 'outcome' || kind === 'within' || kind === 'order') return [{ ...common, kind }]
      return [
        { ...common, kind: kind as MatcherName, path: path ?? refuse(`"${key}" needs a "path", such as $.json.id.`) },
      ]
    })
    if (entry.has('path') ? !found.some((expectation) => 'path' in expectation) : found.length === 0)
      source.fail(
        entry,
        undefined,
        `This expects nothing. Add one of ${[...Object.keys(MATCHERS), 'exists'].join(', ')}.`,
      )
    return found
  }

  if (step.get('expect') === null) source.fail(step, 'expect', '"expect" is empty. Are the lines under it indented?')
  const given = step.get('expect') ?? []
  const entries = Array.isArray(given) ? given : [given]
  return entries.flatMap((entry, at) =>
    isJsonObject(entry)
      ? read(entry, undefined, false)
      : source.fail(
          Array.isArray(given) ? given : step,
          Array.isArray(given) ? at : 'expect',
          'An expectation looks like { path: $.json.id, equals: 7 }.',
        ),
  )
}
