/** The values that a run's variables had, so that what is added to its file can name them. */
import { UserError } from '@shared/errors'
import { asObject, asString, isJsonNumber, type Json, type JsonObject, kindOfJson, printJson } from '@shared/json/value'
import { type KnownValue, withKnownValues } from '../replay/turn/written-values'
import { typed } from './file/cells'
import type { ScenarioFile, WrittenStep } from './file/model'
import type { Saved } from './file/saving'
import { eachVariable, isOutsideVariable, type Lookup } from './file/variables'

/** A variable as a step saw it. */
export interface RunValue extends KnownValue {
  /** The step itself saved it, from this path. */
  savedFrom?: string
}

/** The names in a path, without its view and its filters. */
const keysIn = (path: string): string[] =>
  Array.from(
    path.replace(/\[\?[^\]]*\]/g, '').matchAll(/\.([^.[\]]+)|\['([^']*)'\]/g),
    ([, key, quoted]) => key ?? quoted ?? '',
  ).slice(1)

/** Gives nothing for a value that is neither a text nor a number. */
export function runValue(name: string, value: Json | undefined, path = '', subject = ''): RunValue | undefined {
  const text = isJsonNumber(value) ? value.number : asString(value)
  if (text === undefined) return undefined
  const keys = keysIn(path)
  const names = [name, keys.at(-1) ?? '']
  return { name, value: text, type: kindOfJson(value ?? null), names, around: [subject, keys.at(-2) ?? ''] }
}

/** What a step could name when it was answered: the file's variables, those that it sent, and what it has saved. */
export function valuesAt(file: ScenarioFile, step: WrittenStep, lookUp: Lookup, saved: Saved): RunValue[] {
  const found = new Map<string, RunValue | undefined>()
  const add = (name: string, path?: string, subject?: string): void => {
    try {
      found.set(name, runValue(name, lookUp(name), path, subject))
    } catch (error) {
      // A step that failed has saved nothing.
      if (!(error instanceof UserError)) throw error
    }
  }
  for (const name of file.vars.keys()) add(name)
  for (const { save, subject } of file.steps.slice(0, step.number - 1))
    for (const { name, path } of save) add(name, path, subject)
  const request: Json[] = [step.subject, step.args ?? null]
  for (const at of request.keys()) {
    eachVariable(request, at, (written, _parent, key) => {
      const name = written?.replace(/:(?:text|number)$/, '')
      if (name === undefined || isOutsideVariable(name)) return
      if (!found.has(name)) add(name, '', step.subject)
      const known = found.get(name)
      if (known) found.set(name, { ...known, wasSent: true, names: [...known.names, String(key)] })
    })
  }
  const own = step.save.flatMap(({ name, path }) => {
    const known = runValue(name, typed(saved.get(name) ?? null), path, step.subject)
    return known ? { ...known, savedFrom: path } : []
  })
  return [...[...found.values()].filter((known) => known !== undefined), ...own]
}

/** The variables that have a value before the step with this number. */
function namesBefore({ vars, steps }: ScenarioFile, number: number): Set<string> {
  const earlier = steps.filter((step) => step.number < number)
  return new Set([...vars.keys(), ...earlier.flatMap(({ save }) => save.map(({ name }) => name))])
}

/** `${uuid}` and `${random}`, whose values never come again. With a name after `#`, every step can use one. */
const UNIQUE_VALUE = /^(?:uuid|random)(?:#|$)/

/** A unique value that a step sent in the last run. */
export type DrawnValue = RunValue & { step: number }

export const drawnIn = (step: number, values: RunValue[]): DrawnValue[] =>
  values.filter(({ name, wasSent }) => wasSent && UNIQUE_VALUE.test(name)).map((one) => ({ ...one, step }))

/** Refuses an expectation that would fail in every later run. */
function requireNoneDrawn(written: Json, drawn: DrawnValue[]): void {
  const text = printJson(written)
  const found = drawn.find(({ value }) => text.includes(value))
  if (!found) return
  const { name, step } = found
  throw new UserError(
    `This holds the \${${name}} of step ${step}, which is new in each run. Save that value from the answer of step ${step}, or write \${${name}#name} there and run again. Then it can be expected.`,
  )
}

/** An expectation of a value in a step's answer, with a variable for each part of it that the scenario knows. */
export function expectationWithValues(
  entry: JsonObject,
  file: ScenarioFile,
  number: number,
  all: RunValue[],
  drawn: DrawnValue[],
): JsonObject {
  const step = file.steps[number - 1]
  const path = asString(entry.get('path'))
  if (!step || path === undefined) return entry
  const before = namesBefore(file, number)
  // Where a step saves a name again, its expectations see the earlier value.
  const known = all.filter(({ name, savedFrom, wasSent }) =>
    savedFrom === undefined
      ? wasSent || before.has(name)
      : !before.has(name) && step.save.some((one) => one.name === name),
  )
  known.push(...drawn.filter(({ name }) => name.includes('#') && !all.some((one) => one.name === name)))
  const keys = path === '$.text' ? ['text'] : keysIn(path)
  const result = new Map(entry)
  const earlier = known.filter(({ savedFrom }) => savedFrom === undefined)
  const inKey = (_whole: string, key: string): string =>
    `['${String(withKnownValues(key, ['id'], step.subject, earlier))}']`
  result.set('path', path.replace(/\['([^'\\]*)'\]/g, inKey))
  for (const matcher of ['equals', 'includes'].filter((name) => entry.has(name))) {
    const written = withKnownValues(entry.get(matcher) ?? null, keys, step.subject, known)
    const own = known.find(({ name, savedFrom }) => savedFrom === path && written === `\${${name}}`)
    // The saved value would always equal itself, and the recorded one may never come again.
    if (own)
      return new Map([
        ['path', path],
        ['type', own.type],
      ])
    requireNoneDrawn(written, drawn)
    result.set(matcher, written)
  }
  return result
}

/** A step that is to follow the file's last, with a variable for each value in it that the scenario has saved. */
export function stepWithValues(step: JsonObject, file: ScenarioFile, all: RunValue[]): JsonObject {
  const names = namesBefore(file, file.steps.filter(({ isFinally }) => !isFinally).length + 1)
  const latest = new Map(all.filter(({ name }) => names.has(name)).map((one) => [one.name, { ...one, wasSent: false }]))
  const known = [...latest.values()]
  const subject = asString(step.get('call') ?? step.get('prompt')) ?? ''
  const result = new Map(step)
  if (step.has('read')) result.set('read', withKnownValues(step.get('read') ?? null, ['uri'], subject, known))
  if (step.has('args')) result.set('args', withKnownValues(asObject(step.get('args')), [], subject, known))
  return result
}
