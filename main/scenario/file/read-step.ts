import { dirname, isAbsolute, join } from 'node:path'
import { templateOf } from '@shared/diff/template'
import { countOf } from '@shared/format'
import { asString, isJsonObject, type JsonObject } from '@shared/json/value'
import { LIST_NAMES } from '@shared/lists'
import { unknownWord } from '@shared/nearest'
import { MAX_TIMEOUT_SECONDS } from '@shared/server'
import { definitions } from '../../../assets/scenario.schema.json'
import { ScriptedAnswers } from '../../client/answers'
import { ACTIONS, type ValueToSave, type WrittenStep } from './model'
import { checkStepPath, checkWrittenOperand, readExpectations } from './read-expectations'
import { listedRows, readRows, type Rows } from './rows'
import type { Source } from './source'
import { asText, splice, wholeVariable } from './variables'

const USUAL_PAUSE_SECONDS = 0.25
const MOST_RUNS = 1000
export const SECONDS = `a number of seconds, up to ${MAX_TIMEOUT_SECONDS}`
const PAUSE = 'a number of seconds, or a number with its unit, such as 100ms or 2s'
const RUNS = `a whole number from 1 to ${MOST_RUNS}`
const SHARE = 'a share above 0 and up to 1, such as 0.8'

/** The files of rows, each with its rows once they have been read. */
export type RowFiles = Map<string, Rows | undefined>

const isRunCount = (value: number): boolean => Number.isInteger(value) && value >= 1 && value <= MOST_RUNS
export const isSeconds = (value: number): boolean => value > 0 && value <= MAX_TIMEOUT_SECONDS

export const besideFile = (file: string, path: string): string =>
  isAbsolute(path) ? path : join(dirname(file), path.replaceAll('\\', '/'))

export function readAnswers(source: Source, parent: JsonObject): JsonObject | undefined {
  const answers = source.object(parent, 'answers')
  if (!answers) return undefined
  source.requireKnown(answers, 'answers', definitions.answers)
  const fixed = new Map([...answers].filter(([, answer]) => wholeVariable(answer) === undefined))
  if (fixed.size > 0) source.at(parent, 'answers', () => new ScriptedAnswers(fixed, '.'))
  return answers
}

export function checkVariableName(source: Source, parent: JsonObject, name: string): void {
  if (/^$|[{}:]/.test(name)) source.fail(parent, name, `"${name}" cannot name a variable. Leave out braces and colons.`)
}

async function rowsOf(source: Source, step: JsonObject, rowFiles: RowFiles): Promise<Rows | undefined> {
  const each = step.get('each')
  if (each === undefined || wholeVariable(each) !== undefined) return undefined
  if (typeof each !== 'string')
    return listedRows(each ?? [], (reason, at) =>
      at === undefined || !Array.isArray(each) ? source.fail(step, 'each', reason) : source.fail(each, at, reason),
    )
  const path = besideFile(source.file, each)
  if (!rowFiles.get(path)) {
    // The file is on the list also if it cannot be read.
    rowFiles.set(path, undefined)
    rowFiles.set(path, await readRows(path).catch((error: unknown) => source.rethrow(step, 'each', error)))
  }
  return rowFiles.get(path)
}

function eachOf(source: Source, step: JsonObject): WrittenStep['each'] {
  const list = wholeVariable(step.get('each'))
  const item = source.text(step, 'as')
  if (list === undefined && item !== undefined)
    source.fail(step, 'as', '"as" names the item of a list in a variable, as with each: ${tickets}.')
  if (item !== undefined && /[{}:]/.test(item))
    source.fail(step, 'as', `"${item}" cannot name a variable. Leave out braces and colons.`)
  return list === undefined ? undefined : { list, item: item ?? 'item' }
}

function retryOf(source: Source, step: JsonObject): Pick<WrittenStep, 'retry' | 'refusal'> {
  const retry = source.object(step, 'retry')
  if (!retry) return { retry: undefined, refusal: undefined }
  source.requireKnown(retry, 'retry', definitions.retry)
  const seconds =
    source.number(retry, 'seconds', SECONDS, isSeconds) ?? source.fail(step, 'retry', '"retry" needs "seconds".')
  const [, amount, unit] = /^(\d+(?:\.\d+)?) ?(m?s)$/.exec(asString(retry.get('every')) ?? '') ?? []
  if (unit) return { retry: { seconds, pauseSeconds: Number(amount) / (unit === 'ms' ? 1000 : 1) }, refusal: undefined }
  const every = source.number(retry, 'every', PAUSE, (value) => value >= 0) ?? USUAL_PAUSE_SECONDS
  // An earlier release took such a number for milliseconds, so a stored file may mean either unit.
  const isUnitInDoubt = every >= 10 && every > seconds
  const reason = `"every: ${every}" is longer than the whole wait of ${countOf(seconds, 'second')}, so its unit is in doubt. Write "every: ${every}ms" for milliseconds, or "every: ${every}s" for seconds.`
  const refusal = isUnitInDoubt ? { line: source.lineOf(retry, 'every'), reason } : undefined
  return { retry: { seconds, pauseSeconds: every }, refusal }
}

function formOf(source: Source, given: JsonObject): ValueToSave['part'] {
  const value = source.text(given, 'value')
  const template = source.text(given, 'template')
  const isPosition = (number: number): boolean => Number.isInteger(number) && number !== 0
  const match = source.number(given, 'match', 'a position from 1, or from -1 for the last', isPosition)
  if (value === undefined && template === undefined)
    return match === undefined ? undefined : source.fail(given, 'match', '"match" goes with "template".')
  if (given.has('matches')) source.fail(given, 'matches', 'Give either "matches", or "value" and "template".')
  const plain = (text: string | undefined): string | undefined => text && splice(text, () => '0')
  source.at(given, undefined, () => templateOf({ rule: 'link', value: plain(value), template: plain(template) }))
  return { value, template, match }
}

function savesOf(source: Source, step: JsonObject, isAsk: boolean): WrittenStep['save'] {
  const saved: JsonObject = source.object(step, 'save') ?? new Map()
  return Array.from(saved, ([name, given]) => {
    checkVariableName(source, saved, name)
    if (isJsonObject(given)) source.requireKnown(given, 'a saved value', definitions.part)
    const path = (isJsonObject(given) ? source.text(given, 'path') : source.text(saved, name)) ?? ''
    const matches = isJsonObject(given) ? source.text(given, 'matches') : undefined
    source.at(saved, name, () => checkStepPath(path, isAsk))
    if (matches !== undefined) source.at(saved, name, () => checkWrittenOperand('matches', matches))
    const part = isJsonObject(given) ? formOf(source, given) : undefined
    const ifPassed = (isJsonObject(given) ? given.get('ifPassed') : undefined) ?? false
    if (typeof ifPassed !== 'boolean') source.fail(saved, name, '"ifPassed" should be true or false.')
    return { name, path, matches, part, ifPassed, line: source.lineOf(saved, name) }
  })
}

function unlistedOf(source: Source, step: JsonObject): WrittenStep['unlisted'] {
  const given = step.get('unlisted') ?? false
  if (typeof given === 'boolean') return given || []
  const names = Array.isArray(given) ? given : [given]
  if (names.every((name) => typeof name === 'string')) return names
  return source.fail(step, 'unlisted', '"unlisted" should be a name, a list of names, or true.')
}

/** All of a step but what depends on the steps before it. */
export type OwnParts = Omit<WrittenStep, 'number' | 'isFinally' | 'columns' | 'needs' | 'expectsOwn'>

export async function readStep(source: Source, step: JsonObject, rowFiles: RowFiles): Promise<OwnParts> {
  source.requireKnown(step, 'a step', definitions.step)
  const [action, second] = ACTIONS.filter((name) => step.has(name))
  if (!action) source.fail(step, undefined, `A step needs one of ${ACTIONS.join(', ')}.`)
  if (second)
    source.fail(step, second, `A step has either "${action}" or "${second}". Is a "-" missing before one of them?`)
  const subject = source.text(step, action) ?? ''
  if (action === 'list' && !LIST_NAMES.some((name) => name === subject))
    source.fail(step, action, unknownWord('list', subject, LIST_NAMES))
  const misplaced = action === 'ask' ? ['args', 'retry', 'answers', 'unlisted'] : ['runs', 'passRate']
  if (action === 'read' || action === 'list') misplaced.unshift('args')
  const key = misplaced.find((name) => step.has(name))
  const advice = key === 'answers' ? ' Put them at the top of the file.' : ''
  if (key) source.fail(step, key, `A step with "${action}" takes no "${key}".${advice}`)

  const args = step.get('args') ?? undefined
  if (args !== undefined && !isJsonObject(args) && wholeVariable(args) === undefined) source.object(step, 'args')
  const save = savesOf(source, step, action === 'ask')
  const expectations = readExpectations(source, step, action === 'ask')
  if (action === 'ask' && expectations.length === 0)
    source.fail(step, 'ask', 'A step with "ask" needs "expect", such as [{ called: search }].')
  const skip = step.get('skip') ?? false
  if (typeof skip !== 'boolean' && /^(?:no?|false|off|0)$/i.test(asText(skip)))
    source.fail(step, 'skip', '"skip" should be true, false with no quotes, or a reason.')
  const reasonToSkip = typeof skip === 'boolean' ? 'The file skips it.' : source.text(step, 'skip')
  return {
    line: source.lineOf(step),
    title: source.text(step, 'name'),
    action,
    subject,
    args,
    save,
    expectations,
    unlisted: unlistedOf(source, step),
    answers: readAnswers(source, step),
    ...retryOf(source, step),
    timeoutSeconds: source.number(step, 'timeout', SECONDS, isSeconds),
    skip: skip === false ? undefined : reasonToSkip,
    runs: source.number(step, 'runs', RUNS, isRunCount) ?? 1,
    passRate: source.number(step, 'passRate', SHARE, (value) => value > 0 && value <= 1) ?? 1,
    rows: await rowsOf(source, step, rowFiles),
    each: eachOf(source, step),
    hasRowsInPlace: Array.isArray(step.get('each')),
  }
}
