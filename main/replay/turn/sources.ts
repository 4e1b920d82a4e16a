/** The values of a step's answer that a scenario must save: those that a rule links, and those that a later step sends. */
import { finder } from '@shared/diff/jsonpath'
import { literal, picked } from '@shared/diff/template'
import type { JsonObject } from '@shared/json/value'
import type { Place, Rule, SessionNotes } from '@shared/replay'
import { appliesTo, type SessionSteps, type Step } from '../../session/step'
import { append } from '../../util/append'
import type { Tools } from '../carry/effects'
import { requestOf } from '../document'
import { EVIDENCE, isCalledAnId, type Occurrence, placeOf } from '../evidence'
import { wholeOf } from '../parts'
import { linkedSpans } from '../rules'
import { isUnique, isUuid, textOf, unitsIn } from '../words'
import { type Given, givenIn, type Repeat, repeatsIn } from './handovers'

type Use = Given['uses'][number]
type Link = Rule & { rule: 'link' }

export interface Source extends Repeat {
  source: Occurrence
  link?: Link
  /** Its form as a template, unless its link has one. */
  value?: string
  mayVary: boolean
  /** Where it is used, unless that is wherever it is seen. */
  places?: Place[]
  /** The places are those of requests alone, so answers are still searched for it. */
  isGuessed?: boolean
  /** It is unclear whether the places mean this value, or no variable can stand there, so it is saved only while it is as it was recorded. */
  isInDoubt?: boolean
  /** A call that may change something is sent it. */
  isForChange?: boolean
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

const isForChange = (uses: Use[]): boolean => uses.some(({ isReadOnly }) => !isReadOnly)

/** Holds back those of these uses that may change something, once the value is not the recorded one. */
function guardsFor(source: Occurrence, uses: Use[]): Source[] {
  const places = placesOf(uses.filter(({ isReadOnly }) => !isReadOnly))
  if (places.length === 0) return []
  return [{ source, value: literal(source.value), mayVary: false, places, isInDoubt: true, isForChange: true }]
}

/** A text may repeat any member of its answer, but two members may be equal by chance. */
function isSameValue(one: Occurrence, other: Occurrence): boolean {
  if (one.value !== other.value) return false
  const isInText = [one, other].some(({ text, value }) => text !== value)
  return isInText || isUnique(one.value) || one.address.at(-1) === other.address.at(-1)
}

function takenBy(link: Link, step: Step, document: JsonObject): Occurrence[] {
  return finder(document)(link.path).flatMap(({ address, value: whole }) => {
    const text = textOf(whole) ?? ''
    return linkedSpans(link, text).map(({ start, end }) => ({
      step,
      address,
      text,
      start,
      end,
      value: text.slice(start, end),
    }))
  })
}

function isAt({ path, match }: Omit<Place, 'step'>, use: Occurrence): boolean {
  const { step, address, text, value, start } = use
  const isThere = finder(requestOf(step.params))(path).some((slot) => slot.address.join() === address.join())
  if (!isThere || !match) return isThere
  return picked(
    unitsIn(text, (unit) => unit === value),
    match,
  ).some((unit) => unit.start === start)
}

export class SourceFinder {
  private readonly givenByStep: Map<number, Given[]>
  private readonly repeatOf: (found: Occurrence) => Repeat
  private readonly changingSteps: Set<number>
  /** By the number of each step, the places in it that links name, each with a value that its link takes. */
  private readonly namedByStep = new Map<number, Array<{ place: Place; value: string }>>()
  private readonly takenByStep = new Map<number, Array<{ link: Link; source: Occurrence }>>()

  constructor(
    recording: SessionSteps,
    steps: Step[],
    private readonly notes: SessionNotes,
    private readonly tools: Tools,
  ) {
    this.givenByStep = givenIn(recording, steps, notes, tools)
    this.repeatOf = repeatsIn(recording, notes)
    this.changingSteps = new Set(steps.filter((step) => !tools.isReadOnly(step)).map(({ number }) => number))
    const links = notes.rules.filter((rule) => rule.rule === 'link')
    for (const step of steps) {
      const own = links.filter((link) => appliesTo(link, step))
      if (own.length > 0) this.noteLinks(step, own)
    }
  }

  /** `isExcused` says whether another rule lets a value of the answer vary. */
  of(step: Step, isExcused: (source: Occurrence) => boolean): Source[] {
    const all = (this.givenByStep.get(step.number) ?? []).map(({ source, uses }) => ({
      source,
      uses: uses.filter(({ use }) => !this.isUnrelated(use)),
    }))
    const given = all.map(({ source, uses }) => ({
      source,
      uses: uses.filter((one) => canBeWritten(one) && !this.isNamedByLink(one.use)),
    }))
    const unwritten = all.flatMap(({ source, uses }) =>
      guardsFor(
        source,
        uses.filter((one) => !canBeWritten(one)),
      ),
    )
    const taken = this.takenByStep.get(step.number) ?? []
    const isLinked = ({ source }: Given): boolean => taken.some((one) => isSameValue(one.source, source))
    const usesOf = (source: Occurrence): Use[] =>
      given.filter((one) => isSameValue(one.source, source)).flatMap((one) => one.uses)
    const linked = taken.flatMap(({ link, source }) => this.linked(link, source, usesOf(source)))
    return [
      ...linked,
      ...given.filter((one) => !isLinked(one)).flatMap((one) => this.guessed(one, isExcused)),
      ...unwritten,
    ]
  }

  private noteLinks(step: Step, links: Link[]): void {
    const document = wholeOf(step.method, step.answer, step.asks)
    for (const link of links) {
      for (const source of takenBy(link, step, document)) {
        append(this.takenByStep, step.number, { link, source })
        for (const place of link.to ?? [])
          if (place.step > step.number) append(this.namedByStep, place.step, { place, value: source.value })
      }
    }
  }

  /** `uses` are those that no link names. */
  private linked(link: Link, source: Occurrence, uses: Use[]): Source[] {
    const isSentToChange = ({ step, path }: Place): boolean =>
      this.changingSteps.has(step) && path.startsWith('$.params')
    const found = {
      source,
      link,
      mayVary: true,
      ...this.repeatOf(source),
      isForChange: isForChange(uses) || link.to?.some(isSentToChange),
    }
    if (!link.to && isUnique(source.value)) return [found]
    const sure = uses.filter(isFollowed)
    const followed = link.to || sure.length > 0 ? sure : uses
    const doubtful = uses.filter((use) => !followed.includes(use))
    const places = [...(link.to ?? []), ...placesOf(followed)]
    return [{ ...found, places, isGuessed: !link.to }, ...guardsFor(source, doubtful)]
  }

  private isNamedByLink(use: Occurrence): boolean {
    const named = this.namedByStep.get(use.step.number) ?? []
    return named.some(({ place, value }) => value === use.value && isAt(place, use))
  }

  private isUnrelated(use: Occurrence): boolean {
    return this.notes.rules.some((rule) => rule.rule === 'unrelated' && appliesTo(rule, use.step) && isAt(rule, use))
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
    const followed = uses.filter(isFollowed)
    const guards = guardsFor(
      source,
      uses.filter((use) => !isFollowed(use)),
    )
    if (followed.length === 0) return guards
    const places = placesOf(followed)
    return [{ source, value: form, mayVary, places, isGuessed: true, isForChange: isForChange(followed) }, ...guards]
  }
}
