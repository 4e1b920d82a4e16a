/** The values of a step's answer that a scenario must save: those that a rule links, and those that a later step sends. */
import { finder } from '@shared/diff/jsonpath'
import { literal } from '@shared/diff/template'
import type { JsonObject } from '@shared/json/value'
import type { Place, Rule, SessionNotes } from '@shared/replay'
import type { Step } from '../../session/step'
import { append } from '../../util/append'
import { requestOf } from '../document'
import { EVIDENCE, isCalledAnId, isRare, mayDestroy, type Occurrence, placeOf } from '../evidence'
import { type Candidate, candidatesIn, type Use } from '../learn/candidates'
import { appliesTo, linkedSpans } from '../rules'
import { isUnique, isUuid, textOf } from '../words'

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
  /** It is unclear whether the places mean this value, so it is saved only while it is as it was recorded. */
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

export class Sources {
  private readonly candidatesByStep = new Map<number, Candidate[]>()

  constructor(
    steps: Step[],
    private readonly notes: SessionNotes,
  ) {
    for (const candidate of candidatesIn(steps, [])) append(this.candidatesByStep, candidate.source.step.number, candidate)
  }

  /** `isExcused` says whether another rule lets a value of the answer vary. */
  of(step: Step, document: JsonObject, isExcused: (source: Occurrence) => boolean): Source[] {
    const candidates = this.candidatesByStep.get(step.number) ?? []
    const linked = this.linked(step, document, candidates)
    const isLinked = ({ source }: Candidate): boolean => linked.some((one) => one.source.value === source.value)
    return [...linked, ...candidates.filter((one) => !isLinked(one)).flatMap((one) => this.guessed(one, isExcused))]
  }

  private linked(step: Step, document: JsonObject, candidates: Candidate[]): Source[] {
    const find = finder(document)
    return this.notes.rules.flatMap((link) => {
      if (link.rule !== 'link' || !appliesTo(link, step)) return []
      return find(link.path).flatMap(({ address, value: whole }) => {
        const text = textOf(whole) ?? ''
        return linkedSpans(link, text).map(({ start, end }): Source => {
          const source = { step, address, text, start, end, value: text.slice(start, end) }
          const found = { source, link, mayVary: true }
          if (link.to || isUnique(source.value)) return { ...found, places: link.to }
          const uses = candidates.filter((one) => one.source.value === source.value).flatMap((one) => this.usesOf(one))
          const likely = uses.filter(({ weight }) => weight >= EVIDENCE.likely)
          return { ...found, isGuessed: true, places: (likely.length > 0 ? likely : uses).map(({ use }) => placeOf(use)) }
        })
      })
    })
  }

  private usesOf({ uses }: Candidate): Use[] {
    return uses.filter(({ use }) => !this.isUnrelated(use))
  }

  private isUnrelated({ step, address }: Occurrence): boolean {
    const isThere = (path: string): boolean =>
      finder(requestOf(step.params))(path).some((slot) => slot.address.join() === address.join())
    return this.notes.rules.some((rule) => rule.rule === 'unrelated' && appliesTo(rule, step) && isThere(rule.path))
  }

  /** No rule links this value, so the names around it decide. */
  private guessed(candidate: Candidate, isExcused: (source: Occurrence) => boolean): Source[] {
    const { source, looksRandom } = candidate
    const { value } = source
    const uses = this.usesOf(candidate)
    const isId = isUuid(value) || isCalledAnId(source) || uses.some(({ use }) => isCalledAnId(use))
    // A word such as "open" is the client's own choice, even if an answer had it first.
    const isWord = !isId && !looksRandom && !/\d/.test(value)
    const isSure = ({ weight }: Use): boolean => weight >= EVIDENCE.likely && !isWord
    const couldHarm = ({ use }: Use): boolean =>
      mayDestroy(use.step) || (use.text === value ? isId || isRare(value) : isCalledAnId(use))
    // Learn has seen such a value vary, and has found that the requests do not follow it.
    const isCleared = this.notes.learned === true && isExcused(source)
    const placesOf = (some: Use[]): Place[] => some.map(({ use }) => placeOf(use))
    const sure = placesOf(uses.filter((use) => isSure(use) && (!isCleared || use.weight >= EVIDENCE.sure)))
    const doubtful = isCleared ? [] : placesOf(uses.filter((use) => !isSure(use) && couldHarm(use)))
    const mayVary = this.notes.learned ? isExcused(source) : isId
    const all: Source[] = [
      { source, value: formOf(value), mayVary, places: sure, isGuessed: true },
      { source, value: literal(value), mayVary: false, places: doubtful, isInDoubt: true },
    ]
    return all.filter(({ places }) => places?.length)
  }
}
