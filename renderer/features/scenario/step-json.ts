/** A step as the step dialog holds it, and the way from and to what the file says. */
import type { JsonText } from '@shared/json/text'
import { asObject, asString, type Json, type JsonObject, parseJson, printJson } from '@shared/json/value'

export const ACTIONS = ['call', 'read', 'prompt', 'list', 'request', 'ask'] as const

export type Action = (typeof ACTIONS)[number]

export interface Subject {
  action: Action
  /** The tool, URI, prompt, list, method or task. */
  name: string
}

export interface StepFields {
  title: string
  /** The outcome that the step expects. It is undefined where the file says more than the dialog can. */
  outcome: string | undefined
  isSkipped: boolean
  /** `${list}`, or empty for a step that runs once. It is undefined for rows that are written out, or in a file. */
  each: string | undefined
}

export const takesArguments = ({ action }: Subject): boolean => ['call', 'prompt', 'request'].includes(action)

const textOf = (value: Json | undefined): string => (value === undefined ? '' : (asString(value) ?? printJson(value)))

const entriesOf = (step: JsonObject): Json[] => [step.get('expect') ?? []].flat()

const isOutcome = (entry: Json): boolean =>
  asObject(entry).has('outcome') || asObject(asObject(entry).get('not')).has('outcome')

export function subjectIn(step: JsonObject): Subject | undefined {
  const action = ACTIONS.find((key) => step.has(key))
  return action && { action, name: textOf(step.get(action)) }
}

export function fieldsIn(step: JsonObject): StepFields {
  const [entry, second] = entriesOf(step).filter(isOutcome).map(asObject)
  const own = entry?.size === 1 && !second ? asString(entry.get('outcome')) : undefined
  const each = step.get('each') ?? ''
  return {
    each: typeof each === 'string' && /^(?:\$\{[^{}]+\})?$/.test(each) ? each : undefined,
    title: textOf(step.get('name')),
    outcome: entry ? own : 'ok',
    isSkipped: (step.get('skip') ?? false) !== false,
  }
}

function withEntries(step: JsonObject, entries: Json[]): JsonObject {
  if (entries.length > 0) return step.set('expect', entries)
  step.delete('expect')
  return step
}

/** The step with what was changed in the dialog. All else stays as it is written, and in its order. */
export function stepWith(old: JsonObject, subject: Subject, fields: StepFields, args: JsonText | undefined): JsonText {
  const was = { ...fieldsIn(old), ...subjectIn(old) }
  const title = fields.title.trim()
  const head: JsonObject = new Map()
  if (title !== '') head.set('name', title === was.title ? (old.get('name') ?? title) : title)
  const isSameSubject = subject.action === was.action && subject.name === was.name
  head.set(subject.action, isSameSubject ? (old.get(subject.action) ?? '') : subject.name)
  if (args !== undefined && (args !== '{}' || old.has('args'))) head.set('args', parseJson(args))
  const isInHead = (key: string): boolean => ['name', 'args', ...ACTIONS].includes(key)
  const step = new Map([...head, ...[...old].filter(([key]) => !isInHead(key))])
  if (fields.each) step.set('each', fields.each)
  if (fields.each === '') for (const key of ['each', 'as']) step.delete(key)
  if (fields.isSkipped && !was.isSkipped) step.set('skip', true)
  if (!fields.isSkipped && was.isSkipped) step.delete('skip')
  if (fields.outcome !== undefined && fields.outcome !== was.outcome) {
    const own = fields.outcome === 'ok' ? [] : [new Map([['outcome', fields.outcome]])]
    withEntries(step, [...own, ...entriesOf(old).filter((entry) => !isOutcome(entry))])
  }
  return printJson(step)
}

export function withoutExpectation(json: JsonText, position: number): JsonText {
  const step = asObject(parseJson(json))
  return printJson(withEntries(step, entriesOf(step).toSpliced(position, 1)))
}

export function withoutSaved(json: JsonText, name: string): JsonText {
  const step = asObject(parseJson(json))
  const saved = asObject(step.get('save'))
  saved.delete(name)
  if (saved.size === 0) step.delete('save')
  return printJson(step)
}
