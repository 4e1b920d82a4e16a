/** The values of a step's answer that a scenario must save: those that a rule links, and those that a later step sends. */
import { finder } from '@shared/diff/jsonpath'
import { printPath } from '@shared/diff/path'
import { literal } from '@shared/diff/template'
import type { JsonObject } from '@shared/json/value'
import type { Place, Rule, SessionNotes } from '@shared/replay'
import { appliesTo, type SessionSteps, type Step } from '../../session/step'
import type { Tools } from '../carry/effects'
import { requestOf } from '../document'
import { EVIDENCE, isCalledAnId, type Occurrence, placeOf } from '../evidence'
import { linkedSpans } from '../rules'
import { isUnique, isUuid, textOf } from '../words'
import { type Given, givenIn } from './handovers'

type Use = Given['uses'][number]

export interface Source {
  source: Occurrence
  link?: Rule & { rule: 'link' }
  /** Its form as a template, unless its link has one. */
  value?: string
  mayVary: boolean
  /** Where it is used, unless that is wherever it is seen. */
  places?: Place[]
  /** The places are those of requests alone, so answers are still searched for it. */
  isGuessed?: boolean
  /** It is unclear whether the places mean this value, or no variable can stand there, so it is saved only while it is as it was recorded. */
  isInDoubt?: boolean
}

/** A template that other values of the same kind are likely to fit. */
export function formOf(value: string): string {
  const [, prefix] = /^([A-Za-z]+[-_]?)?\d+$/.exec(value) ?? [undefined, null]
  if (prefix !== null && !/^[a-f]+$/i.test(prefix ?? '-')) return `${prefix ?? ''}{integer}`
  if (isUuid(value)) return '{uuid}'
  if (/^[\w+/=.~-]*[\w+/=~-]$/.test(value)) return '{token}'
  return /\s/.test(value) ? '{text}' : '{nonspace}'
}

const placesOf = (uses: Use[]): Place[] => uses.map(({ use }) => placeOf(use))

/** A call that changes nothing may be sent the new value on a guess. */
const isFollowed = ({ isRelated, isReadOnly, weight }: Use): boolean =>
  isRelated || (isReadOnly && weight >= EVIDENCE.likely)

/** A scenario cannot save a key, or spell a value in another way. */
const canBeWritten = ({ source }: Use): boolean => !source.isKey && !source.spell

export class SourceFinder {
  private readonly givenByStep: Map<number, Given[]>

  constructor(
    recording: SessionSteps,
    steps: Step[],
    private readonly notes: SessionNotes,
    private readonly tools: Tools,
  ) {
    this.givenByStep = givenIn(recording, steps, notes, tools)
  }

  /** `isExcused` says whether another rule lets a value of the answer vary. */
  of(step: Step, document: JsonObject, isExcused: (source: Occurrence) => boolean): Source[] {
    const all = (this.givenByStep.get(step.number) ?? []).map(({ source, uses }) => ({
      source,
      uses: uses.filter(({ use }) => !this.isUnrelated(use)),
    }))
    const given = all.map(({ source, uses }) => ({
      source,
      uses: uses.filter((one) => canBeWritten(one) && !this.isNamedByLink(one.use)),
    }))
    const unwritten = all.flatMap(({ source, uses }) => {
      const places = placesOf(uses.filter((one) => !canBeWritten(one) && !one.isReadOnly))
      return places.length > 0 ? { source, value: literal(source.value), mayVary: false, places, isInDoubt: true } : []
    })
    const linked = this.linked(step, document, given)
    const isLinked = ({ source }: Given): boolean => linked.some((one) => one.source.value === source.value)
    return [
      ...linked,
      ...given.filter((one) => !isLinked(one)).flatMap((one) => this.guessed(one, isExcused)),
      ...unwritten,
    ]
  }

  private linked(step: Step, document: JsonObject, given: Given[]): Source[] {
    const find = finder(document)
    return this.notes.rules.flatMap((link) => {
      if (link.rule !== 'link' || !appliesTo(link, step)) return []
      return find(link.path).flatMap(({ address, value: whole }) => {
        const text = textOf(whole) ?? ''
        return linkedSpans(link, text).map(({ start, end }): Source => {
          const source = { step, address, text, start, end, value: text.slice(start, end) }
          const found = { source, link, mayVary: true }
          if (!link.to && isUnique(source.value)) return found
          const uses = given.filter((one) => one.source.value === source.value).flatMap((one) => one.uses)
          const sure = uses.filter(isFollowed)
          if (link.to) return { ...found, places: [...link.to, ...placesOf(sure)] }
          return { ...found, isGuessed: true, places: placesOf(sure.length > 0 ? sure : uses) }
        })
      })
    })
  }

  private isNamedByLink({ step, address }: Occurrence): boolean {
    const path = printPath(address)
    return this.notes.rules.some(
      (rule) => rule.rule === 'link' && rule.to?.some((place) => place.step === step.number && place.path === path),
    )
  }

  private isUnrelated({ step, address }: Occurrence): boolean {
    const isThere = (path: string): boolean =>
      finder(requestOf(step.params))(path).some((slot) => slot.address.join() === address.join())
    return this.notes.rules.some((rule) => rule.rule === 'unrelated' && appliesTo(rule, step) && isThere(rule.path))
  }

  /** No rule links this value, so the names around it decide. */
  private guessed({ source, uses }: Given, isExcused: (source: Occurrence) => boolean): Source[] {
    const { value } = source
    const isId = isUuid(value) || isCalledAnId(source) || uses.some(({ use }) => isCalledAnId(use))
    // Only a rule lets any other value vary, such as a hash that is sent back.
    const mayVary = this.notes.learned ? isExcused(source) : isId
    // Learn has read the same record each time, and later ones may look like it.
    const isSettled = this.notes.learned && !mayVary && this.tools.isReadOnly(source.step)
    const form = isSettled ? literal(value) : formOf(value)
    const doubtful = uses.filter((use) => !isFollowed(use) && !use.isReadOnly)
    const all: Source[] = [
      { source, value: form, mayVary, places: placesOf(uses.filter(isFollowed)), isGuessed: true },
      { source, value: literal(value), mayVary: false, places: placesOf(doubtful), isInDoubt: true },
    ]
    return all.filter(({ places }) => places?.length)
  }
}
