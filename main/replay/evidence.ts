/** Where the requests of a session send a value, and how good the reasons are to think that an answer gave it to them. */
import { type Address, eachLeaf, printPath } from '@shared/diff/path'
import type { Json } from '@shared/json/value'
import type { Place } from '@shared/replay'
import { replyText } from '../protocol/reply'
import type { Step } from '../session/step'
import { append } from '../util/append'
import { requestOf } from './document'
import { isUnique, textOf, type Unit, unitsIn } from './words'

/** A value, or a part of a text, in a step's request or answer. */
export interface Occurrence extends Unit {
  step: Step
  address: Address
  /** All of the string or number. */
  text: string
}

/** How strongly the names alone speak for a link. A run can still speak for a `possible` use, and against a `likely` one. */
export const EVIDENCE = { none: 0, possible: 1, likely: 2, sure: 3 } as const

const words = (text: string): Set<string> => new Set(text.split(' '))
const ID_WORDS = words('id uuid guid key handle ref reference number no num nr token code cursor uri url slug pk')
const AMOUNTS = words(
  'page limit count offset quantity qty amount total size length priority level depth index line price max min ' +
    'timeout second ms duration step rating version top',
)
const PLAIN_WORDS = words(
  'get set add new create created creating open opened read list update updated delete remove close make find show ' +
    'fetch by with for of to the a an is was as your has been result content structured text argument param data ' +
    'value item message it thi and under at',
)
const LOOKING = words('get read show fetch find look lookup view describe')
const DESTROYING = /delete|remove|drop|destroy|purge|erase|cancel|kill|revoke/i

const wordsIn = (name = ''): string[] =>
  (name.match(/[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[^\p{ASCII}]+/gu) ?? []).map((word) =>
    word
      .toLowerCase()
      .replace(/ies$/, 'y')
      .replace(/(?<=\w[^s])s$/, ''),
  )
const nounsIn = (all: string[]): string[] =>
  all.filter((word) => word.length > 1 && !ID_WORDS.has(word) && !PLAIN_WORDS.has(word))
const overlap = (some: string[], others: string[]): boolean => some.some((word) => others.includes(word))

interface Names {
  /** The words of a value's key, or in a sentence the words before it. */
  own: string[]
  nouns: string[]
  /** The nouns of the object that holds the value, and of its tool's name. */
  around: string[]
  isId: boolean
}

function namesOf({ step, address, text, start, value }: Occurrence): Names {
  const keys = address.filter((key) => typeof key === 'string')
  const lead = text.slice(Math.max(0, start - 40), start)
  const own = text === value ? wordsIn(keys.at(-1)) : wordsIn(lead).slice(-2)
  const around = nounsIn([...wordsIn(keys.at(-2)), ...wordsIn(step.name?.slice(0, 200))])
  const isId = lead.endsWith('#') || own.some((word) => ID_WORDS.has(word))
  return { own, nouns: nounsIn(own), around, isId }
}

/** Whether a value is too particular to be sent by chance, although it may turn up in an answer by chance. */
export const isRare = (value: string): boolean =>
  isUnique(value) ||
  (/^[\d.-]+$/.test(value) ? /^\d{4,}$/.test(value) && !/00$|^(?:19|20)\d\d$/.test(value) : value.length >= 3)

/** The answer to the use repeats something that only the source's call sent, as reading a record back does. */
function readsBack(source: Step, { answer, params = '' }: Step): boolean {
  const sent: string[] = []
  eachLeaf(requestOf(source.params), (leaf, address) => {
    if (typeof leaf === 'string' && leaf.length >= 4 && address.length > 2) sent.push(leaf)
  })
  return answer !== undefined && sent.some((text) => replyText(answer).includes(text) && !params.includes(text))
}

/** Gives one of `EVIDENCE`, and a fraction more where the source is called an id. */
export function weigh(source: Occurrence, use: Occurrence): number {
  const from = namesOf(source)
  const to = namesOf(use)
  const bonus = (from.isId ? 0.5 : 0) + (source.text === source.value ? 0.1 : 0)
  const isAmount = ({ own, isId }: Names): boolean => !isId && AMOUNTS.has(own.at(-1) ?? '')
  if (isRare(source.value)) return EVIDENCE.sure + bonus
  if (isAmount(from) || isAmount(to)) return from.own.join() === to.own.join() ? EVIDENCE.likely : EVIDENCE.none
  const things = from.nouns.length > 0 && source.text === source.value ? from.nouns : [...from.nouns, ...from.around]
  if (overlap(things, to.nouns)) return EVIDENCE.sure + bonus
  const isRelated = source.step.name !== use.step.name && overlap(things, to.around)
  if (to.nouns.length === 0 && to.isId && isRelated) return EVIDENCE.sure + bonus
  if (use.text !== use.value && !to.isId) return EVIDENCE.possible + bonus
  const isUnnamed = to.nouns.length === 0 && (isRelated || (to.isId && to.around.length === 0))
  // `get_issue(id)` after `create_ticket`: a look-up is safe to try, unless the id is one that anybody would type.
  const isLookUp =
    to.isId &&
    from.isId &&
    wordsIn(use.step.name).some((word) => LOOKING.has(word)) &&
    !mayDestroy(use.step) &&
    !/^[0-2]$/.test(use.value)
  const isLikely = isUnnamed || isLookUp || (source.step.name !== use.step.name && readsBack(source.step, use.step))
  return (isLikely ? EVIDENCE.likely : EVIDENCE.possible) + bonus
}

/** A guessed link is not tried on a call that may destroy something. */
export const mayDestroy = ({ name = '' }: Step): boolean => DESTROYING.test(name)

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

/** Where the requests have each value, and each part of a text. */
export function sentValues(steps: Step[]): Map<string, Occurrence[]> {
  const sent = new Map<string, Occurrence[]>()
  for (const step of steps) {
    occurrencesIn(step, requestOf(step.params), (found) => {
      append(sent, found.value, found)
      return false
    })
  }
  return sent
}

/** Of several uses in one request, only those with the best evidence count: `{ id: 1, stars: 1 }` has one. */
export function bestInEachStep<Use extends { use: Occurrence; weight: number }>(uses: Use[]): Use[] {
  const best = new Map<Step, number>()
  for (const { use, weight } of uses) best.set(use.step, Math.max(best.get(use.step) ?? 0, Math.floor(weight)))
  return uses.filter(({ use, weight }) => Math.floor(weight) === best.get(use.step))
}

/** `path` replaces the occurrence's own. */
export function placeOf({ step, address, text, value, start }: Occurrence, path = printPath(address)): Place {
  const all = unitsIn(text, (unit) => unit === value)
  const match = all.length > 1 ? [all.findIndex((unit) => unit.start === start) + 1] : undefined
  return { step: step.number, path, match }
}
