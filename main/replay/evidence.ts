/** How good the reasons are to think that a request has its value from an earlier answer. */
import { type Address, childrenOf, eachLeaf, printPath } from '@shared/diff/path'
import { readTime } from '@shared/diff/times'
import { UserError } from '@shared/errors'
import { isJsonObject, type Json, type JsonObject } from '@shared/json/value'
import type { Place } from '@shared/replay'
import { replyText } from '../protocol/reply'
import type { Step } from '../session/step'
import { creates, isNamedForReading, takesNoOwnId } from './carry/effects'
import { type Names, namesOf, type Occurrence, overlap, PLAIN_THINGS } from './carry/names'
import { documentOf, requestOf } from './document'
import { isUnique, isUuid, textOf, unitsIn } from './words'

export type { Occurrence }

/**
 * Below `possible`, the two are unrelated, and from `sure` on they are related. Between those it is unclear. `named`
 * is sure because both sides name the same thing.
 */
export const EVIDENCE = { none: 0, unlikely: 0.5, possible: 1, likely: 2, sure: 3, named: 4 } as const

const LONGEST_ANSWER = 10_000
const LONGEST_PART = 40
const NUMBER = /^-?[\d.]+$/
const PATH = /^\.{0,2}\/[^/].|\w:\/\/.|^[A-Za-z]:\\./

/** Whether a value is too particular to be sent by chance, although it may turn up in an answer by chance. */
export const isRare = (value: string): boolean =>
  isUnique(value) ||
  (/^[\d.-]+$/.test(value) ? /^\d{4,}$/.test(value) && !/00$|^(?:19|20)\d\d$/.test(value) : value.length >= 3)

/** Anybody would type such a number. */
export const isTrivial = (value: string): boolean => /^[0-2]$/.test(value)

/** Such a value is no word, number or time, as `T-7`, `a3f9` and `/tmp/draft` are not. */
export const isCode = (value: string): boolean =>
  !/\s/.test(value) &&
  (isUnique(value) ||
    PATH.test(value) ||
    (value.length >= 3 && /\d/.test(value) && !NUMBER.test(value) && !readTime(value)))

/** The answer to the use repeats something that only the source's call sent, as reading a record back does. */
function readsBack(source: Step, { answer, params = '' }: Step): boolean {
  const sent: string[] = []
  eachLeaf(requestOf(source.params), (leaf, address) => {
    if (typeof leaf === 'string' && leaf.length >= 4 && address.length > 2) sent.push(leaf)
  })
  const reply = answer ? replyText(answer) : ''
  return sent.slice(0, 20).some((text) => reply.includes(text) && !params.includes(text))
}

const nounsByUse = new WeakMap<Occurrence, string[]>()

/** What the answer to a request calls the value that it was sent, unless it also gives that as its own thing's id. */
function nounsInAnswer(use: Occurrence): string[] {
  const known = nounsByUse.get(use)
  if (known) return known
  const { step, value } = use
  const isShort = step.answer !== undefined && replyText(step.answer).length <= LONGEST_ANSWER
  const repeats = isShort ? occurrencesIn(step, answerOf(step), (found) => found.value === value) : []
  const names = repeats.map(namesOf).filter(({ isAmount }) => !isAmount)
  const isOwn = names.some(({ nouns, tool }) => nouns.length === 0 || overlap(nouns, tool))
  nounsByUse.set(use, isOwn ? [] : names.flatMap(({ nouns }) => nouns))
  return nounsByUse.get(use)!
}

/** A step's recorded answer. One that is too deep to be read gives no value. */
export function answerOf({ method, answer }: Step): JsonObject {
  try {
    return documentOf(method, { answer, asks: [] })
  } catch (error) {
    if (!(error instanceof UserError)) throw error
    return new Map()
  }
}

/** The nouns that may say what a value is the id of. */
export function thingsOf({ nouns, holder, tool, isWhole }: Names): string[] {
  return nouns.length > 0 && isWhole ? nouns : [...nouns, ...holder, ...tool]
}

/** `get_ticket(id)` is given a ticket, but `list_comments(id)` and `add_comment(id)` are given something else. */
function subjectsOf({ step }: Occurrence, { holder, tool }: Names): string[] {
  return takesNoOwnId(step) ? holder : [...holder, ...tool]
}

const isIdLike = ({ isId, own, tool, holder }: Names): boolean =>
  isId || tool.includes(own.at(-1) ?? '') || (own.length === 0 && holder.length === 0)

/** Weighs a plain number or word, which may be in both places by chance. */
function weighByNames(source: Occurrence, use: Occurrence, from: Names, to: Names): number {
  const { value } = use
  const things = thingsOf(from)
  const isNumber = NUMBER.test(value)
  const namesRecord = isIdLike(from) || (!isNumber && from.isTitle)
  const wantsRecord = to.isId || (!isNumber && to.isTitle && !creates(use.step))
  const subjects = subjectsOf(use, to)
  if (overlap(things, to.nouns) && (isNumber || namesRecord || wantsRecord)) return EVIDENCE.named
  if (to.nouns.length === 0 && wantsRecord && overlap(things, subjects) && (namesRecord || from.isInProse))
    return EVIDENCE.named
  const isSameThing = from.thing === to.thing && PLAIN_THINGS.has(to.thing ?? '')
  if (isSameThing && to.isId && (to.qualifier || !takesNoOwnId(use.step)) && (namesRecord || from.qualifier))
    return EVIDENCE.named
  // Words recur in any two texts.
  if (!isNumber && !to.isId && (to.isInProse || !(namesRecord || wantsRecord))) return EVIDENCE.unlikely
  if (!isNumber && from.isTitle && to.isTitle && !wantsRecord) return EVIDENCE.unlikely
  const areNamedApart = !namesRecord && !to.isId && from.nouns.length > 0 && to.nouns.length > 0
  if (areNamedApart && !from.isInProse && !isRare(value)) return EVIDENCE.unlikely
  if (to.isInProse && !to.isId) return EVIDENCE.possible

  if (to.nouns.length === 0 && to.isId && namesRecord) {
    // The tool names no thing, as `archive(id)` does not, or is given another than it names.
    const isOpen = takesNoOwnId(use.step) || to.tool.length === 0 || !/[^a-z]/.test(use.step.name ?? '')
    if (isOpen) return overlap(things, to.tool) ? EVIDENCE.likely : EVIDENCE.sure
    if (isNamedForReading(use.step) && !isTrivial(value)) return EVIDENCE.likely
  }
  if (to.isId && namesRecord && overlap(things, nounsInAnswer(use))) return EVIDENCE.sure
  const namesAnotherThing = to.isId && to.nouns.length > 0
  if (isNumber && isRare(value) && !namesAnotherThing && (namesRecord || !to.isId)) return EVIDENCE.sure
  if (to.nouns.length === 0 && overlap(things, subjects)) return EVIDENCE.likely
  return source.step.name !== use.step.name && readsBack(source.step, use.step) ? EVIDENCE.likely : EVIDENCE.possible
}

const isParticular = (amount: string): boolean =>
  amount
    .replace(/\D/g, '')
    .replace(/^0+/, '')
    .replace(/(?<!0)0+$/, '').length >= 4

/** A count or a status, which is unrelated to whatever a request has. */
export function isIncidental(source: Occurrence): boolean {
  const { isAmount, isAttribute, isPosition } = namesOf(source)
  return (isAmount || isAttribute) && !isPosition && !isUnique(source.value) && !isParticular(source.value)
}

/** `T-07-001` and `T-06-001` are two ids of one kind, whatever parts they share. */
function arePartsOfOtherIds(source: Occurrence, use: Occurrence): boolean {
  const [one = '', other = ''] = [source, use].map(({ text, start, end }) => {
    const from = Math.max(0, start - LONGEST_PART)
    const near = text.slice(from, end + LONGEST_PART).replace(/(?<=\d)\/(?=\d)/g, '-')
    const before = /[\w-]*$/.exec(near.slice(0, start - from))?.[0]
    return `${before}\0${/^[\w-]*/.exec(near.slice(end - from))?.[0]}`.toLowerCase()
  })
  const shapeOf = (around: string): string => around.replace(/\d+(?:[a-z]{3}\d+)?/g, '0')
  return one !== other && shapeOf(one) === shapeOf(other)
}

function levelOf(source: Occurrence, use: Occurrence, from: Names, to: Names): number {
  const { value } = source
  if (!from.isWhole && !to.isWhole && !isUuid(value) && arePartsOfOtherIds(source, use)) return EVIDENCE.unlikely
  const haveOneName = from.own.length > 0 && from.own.at(-1) === to.own.at(-1)
  if (from.isPosition && haveOneName) return from.isAmount && !isAbout(from, to) ? EVIDENCE.likely : EVIDENCE.sure
  if (isUnique(value) && !/\s/.test(value) && !(from.isAmount && to.isAmount)) return EVIDENCE.sure
  const time = NUMBER.test(value) ? undefined : readTime(value)
  if (time && !from.isId) return time.hasDate && time.unitMs < 60_000 ? EVIDENCE.sure : EVIDENCE.unlikely
  if (from.isAmount || to.isAmount) {
    if (isParticular(value) && !from.isId && !to.isId) return EVIDENCE.sure
    return haveOneName ? EVIDENCE.unlikely : EVIDENCE.none
  }
  if (from.isAttribute || to.isAttribute) return EVIDENCE.unlikely
  const level = weighByNames(source, use, from, to)
  return isCode(value) && (from.isId || !to.isInProse) ? Math.max(level, EVIDENCE.sure) : level
}

const isAbout = (from: Names, to: Names): boolean => overlap(from.tool, to.tool)

/** Gives one of `EVIDENCE`, and a fraction more for what tells the better of two sources. */
export function weigh(source: Occurrence, use: Occurrence): number {
  const from = namesOf(source)
  const to = namesOf(use)
  const level = levelOf(source, use, from, to)
  if (level < EVIDENCE.possible) return level
  const nearest = [from.nouns, from.holder].find(({ length }) => length > 0) ?? from.tool
  const isNearest = overlap(nearest, [...to.nouns, ...to.tool])
  return level + (from.isId ? 0.5 : 0) + (isNearest ? 0.2 : 0) + (source.text === source.value ? 0.1 : 0)
}

export const isCalledAnId = (occurrence: Occurrence): boolean => namesOf(occurrence).isId

export const comesBefore = (source: Step, use: Step): boolean => (source.ended?.order ?? Infinity) < use.sent.order

/** The parts of a document that are wanted. */
export function occurrencesIn(step: Step, document: Json, isWanted: (found: Occurrence) => boolean): Occurrence[] {
  const found: Occurrence[] = []
  eachLeaf(document, (leaf, at) => {
    const text = textOf(leaf)
    // The name of a tool or a prompt is not a value.
    if (text === undefined || (at.length === 2 && at[0] === 'params' && at[1] === 'name')) return
    const address = [...at]
    unitsIn(text, (value, start) => {
      const occurrence = { step, address, text, value, start, end: start + value.length }
      if (!isWanted(occurrence)) return false
      found.push(occurrence)
      return true
    })
  })
  return found
}

/** As `occurrencesIn`, and also each key that may be an id. */
export function eachValue(step: Step, document: Json, visit: (found: Occurrence) => boolean): void {
  occurrencesIn(step, document, visit)
  const walk = (value: Json, above: Address): void => {
    for (const [key, child] of childrenOf(value)) {
      const isId = typeof key === 'string' && /\d/.test(key) && !/^[A-Za-z_]+\d{1,3}$/.test(key)
      if (isId) visit({ step, address: [...above, key], text: key, value: key, start: 0, end: key.length, isKey: true })
      if (Array.isArray(child) || isJsonObject(child)) walk(child, [...above, key])
    }
  }
  walk(document, [])
}

/** Of several uses in one request, only those with the best evidence count: `{ id: 1, stars: 1 }` has one. */
export function bestInEachStep<Use extends { use: Occurrence; weight: number }>(uses: Use[]): Use[] {
  const levelOfUse = ({ weight }: Use): number => Math.min(Math.floor(weight), EVIDENCE.sure)
  const best = new Map<Step, number>()
  for (const entry of uses) best.set(entry.use.step, Math.max(best.get(entry.use.step) ?? 0, levelOfUse(entry)))
  return uses.filter((entry) => levelOfUse(entry) === best.get(entry.use.step))
}

/** `path` replaces the occurrence's own. */
export function placeOf({ step, address, text, value, start }: Occurrence, path = printPath(address)): Place {
  const all = unitsIn(text, (unit) => unit === value)
  const match = all.length > 1 ? [all.findIndex((unit) => unit.start === start) + 1] : undefined
  return { step: step.number, path, match }
}
