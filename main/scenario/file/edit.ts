/** Changes to a scenario's steps that keep the comments, the layout and the line ends of its text. */
import { isDeepStrictEqual } from 'node:util'
import { isMap, isSeq, type YAMLSeq } from 'yaml'
import { UserError } from '@shared/errors'
import type { StepEdit, StepPlace } from '@shared/ipc/scenarios'
import { asArray, asObject, isJsonObject, type JsonObject, parseJson, printJson } from '@shared/json/value'
import { nodeAt, positionOf } from './layout'
import { Source } from './source'
import { changed, inserted, memberPiece, moved, type Piece, pieceOf, removed, stepPiece } from './splice'

type Part = 'steps' | 'finally'

const IS_SHARED =
  'This change would reach a part of the file that an anchor or an alias shares, or a text of several lines. Make it in the File tab.'
const IS_ONLY_STEP = 'A scenario needs a step outside "finally". Add another first, or edit this one.'

/**
 * `change` changes the plain value of the file as is meant, and gives the new text. That text is read again, and is
 * refused if it means anything else.
 */
function edit(given: string, change: (text: string, root: JsonObject) => string): string {
  if (given.includes('\r') && !given.includes('\n'))
    return edit(given.replaceAll('\r', '\n'), change).replaceAll('\n', '\r')
  if (!given.endsWith('\n')) return edit(given + (given.includes('\r\n') ? '\r\n' : '\n'), change).replace(/\r?\n$/, '')
  // In this copy, an alias no longer shares its value with its anchor.
  const root = parseJson(printJson(new Source('The scenario', given).root))
  if (!isJsonObject(root)) throw new UserError('This file is not a scenario yet. It needs "steps:".')
  const text = change(given, root)
  if (!means(text, root)) throw new UserError(IS_SHARED)
  return text
}

function means(text: string, meant: JsonObject): boolean {
  try {
    return isDeepStrictEqual(new Source('The scenario', text).root, meant)
  } catch (error) {
    if (error instanceof UserError) return false
    throw error
  }
}

function listAt(text: string, part: Part): YAMLSeq {
  const list = nodeAt(text, [part])
  if (!isSeq(list)) throw new UserError(IS_SHARED)
  return list
}

function find(root: JsonObject, number: number): { part: Part; position: number; step: JsonObject } {
  const { length } = asArray(root.get('steps'))
  const part = number > length ? 'finally' : 'steps'
  const position = number - 1 - (part === 'finally' ? length : 0)
  const step = asArray(root.get(part))[position]
  if (!isJsonObject(step)) throw new UserError(`The scenario has no step ${number}.`)
  return { part, position, step }
}

function put(text: string, root: JsonObject, place: StepPlace, steps: JsonObject[], pieces: Piece[]): string {
  const part = place.isFinally ? 'finally' : 'steps'
  const list = asArray(root.get(part))
  const earlier = place.isFinally ? asArray(root.get('steps')).length : 0
  const position = Math.max(0, Math.min(place.number - 1 - earlier, list.length))
  const before = root.get(part)
  root.set(part, list.toSpliced(position, 0, ...steps))
  if (Array.isArray(before)) return inserted(text, listAt(text, part), position, pieces)
  const top = nodeAt(text, [])
  if (!isMap(top)) throw new UserError(IS_SHARED)
  const lines = [`${part}:`, ...pieces.flatMap((piece) => piece.lines.map((line) => line && `  ${line}`))]
  const at = before === undefined ? top.items.length : positionOf(top, part) + 1
  const longer = inserted(text, top, at, [{ ...memberPiece(part, steps), lines }])
  return before === undefined ? longer : withoutKey(longer, part)
}

function withoutKey(text: string, key: string): string {
  const top = nodeAt(text, [])
  if (!isMap(top) || positionOf(top, key) < 0) throw new UserError(IS_SHARED)
  return removed(text, top, positionOf(top, key))
}

function take(text: string, root: JsonObject, number: number, withComments: boolean): string {
  const { part, position } = find(root, number)
  const rest = asArray(root.get(part)).toSpliced(position, 1)
  if (rest.length === 0 && part === 'steps') throw new UserError(IS_ONLY_STEP)
  const shorter = removed(text, listAt(text, part), position, withComments)
  root.set(part, rest)
  if (rest.length > 0) return shorter
  root.delete(part)
  return withoutKey(shorter, part)
}

const AT_THE_END: StepPlace = { number: Infinity, isFinally: false }

/** The first of the new steps gets this place. */
export const withSteps = (given: string, steps: JsonObject[], place = AT_THE_END): string =>
  edit(given, (text, root) => put(text, root, place, steps, steps.map(stepPiece)))

export const withoutStep = (given: string, number: number): string =>
  edit(given, (text, root) => take(text, root, number, false))

export const withStepMoved = (given: string, number: number, to: StepPlace): string =>
  edit(given, (text, root) => {
    const { part, position, step } = find(root, number)
    const list = listAt(text, part)
    if (to.isFinally !== (part === 'finally'))
      return put(take(text, root, number, true), root, to, [step], [pieceOf(text, list, position, step)])
    const others = asArray(root.get(part)).toSpliced(position, 1)
    const target = Math.max(0, Math.min(position + to.number - number, others.length))
    root.set(part, others.toSpliced(target, 0, step))
    return moved(text, list, position, target)
  })

export const withStepChanged = (given: string, number: number, change: (step: JsonObject) => JsonObject): string =>
  edit(given, (text, root) => {
    const { part, position, step } = find(root, number)
    const next = change(step)
    listAt(text, part)
    root.set(part, asArray(root.get(part)).with(position, next))
    return changed(text, [part, position], step, next)
  })

export const withExpectation = (text: string, number: number, entry: JsonObject): string =>
  withStepChanged(text, number, (step) => new Map(step).set('expect', [...[step.get('expect') ?? []].flat(), entry]))

export const withSaved = (text: string, number: number, name: string, path: string): string =>
  withStepChanged(text, number, (step) =>
    new Map(step).set('save', new Map(asObject(step.get('save'))).set(name, path)),
  )

export function edited(text: string, change: StepEdit): string {
  switch (change.kind) {
    case 'add':
      return withSteps(text, [asObject(parseJson(change.json))], change.to)
    case 'change': {
      const next = withStepChanged(text, change.step, () => asObject(parseJson(change.json)))
      return change.to ? withStepMoved(next, change.step, change.to) : next
    }
    case 'move':
      return withStepMoved(text, change.step, change.to)
    case 'delete':
      return withoutStep(text, change.step)
    case 'expect':
      return withExpectation(text, change.step, asObject(parseJson(change.json)))
    case 'save':
      return withSaved(text, change.step, change.name, change.path)
  }
}
