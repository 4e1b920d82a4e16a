/** Notes the values that each run hands over, and settles an unclear one by trying it on a call that only reads. */
import { diff } from '@shared/diff/diff'
import { readTime } from '@shared/diff/times'
import type { JsonObject } from '@shared/json/value'
import type { Learned, Rule } from '@shared/replay'
import type { Step } from '../../session/step'
import { append } from '../../util/append'
import type { Learner } from '../carry/carrier'
import { questionOf, unrelatedRule } from '../carry/questions'
import type { Handover } from '../carry/relate'
import { isUnchanged, keyOf } from '../carry/sources'
import { EVIDENCE, isTrivial, type Occurrence, placeOf } from '../evidence'
import type { Run } from '../run'
import { changesBetween, cut, isUnique, textOf } from '../words'
import type { Candidate, Use } from './candidates'
import type { Renames } from './items'
import type { Offer } from './proposal'
import { varies } from './regions'

export { hasFailed } from '../carry/trace'

/** How far an answer is from the recorded one: in words, and in words and numbers. */
interface Distance {
  words: number
  all: number
}

/** How far the answer was when an unclear use had its new value, and when it had the recorded one. */
interface Trial {
  withNew?: Distance
  withOld?: Distance
}

function offerAt({ step, address, start, end }: Occurrence, rule: Rule): Offer {
  return { rule, steps: [step], address, span: { start, end }, seen: [] }
}

export class Guesses implements Learner {
  readonly candidates: Candidate[] = []
  /** The unclear uses that each run sent a new value. */
  private readonly carried: Array<Set<Use>> = []
  private readonly candidateBySource = new Map<string, Candidate>()
  private readonly useByPlaces = new Map<string, Use>()
  private readonly trials = new Map<Use, Trial>()
  /** The unclear uses that this run has sent, of each step. */
  private tried = new Map<Step, Use[]>()
  private renames: Renames = new Map()

  /** The last two runs sent the same form of each unclear value. */
  get isAsBefore(): boolean {
    const [now, before] = this.carried.toReversed()
    return now?.size === before?.size && [...(now ?? [])].every((use) => before?.has(use))
  }

  /** The uses of a changed value that are not linked. */
  get unlinked(): Learned['unlinked'] {
    const unused = this.uses.filter(({ isOn, handover }) => !isOn && !isUnchanged(handover.source))
    return unused.map(({ candidate, use }) => ({ from: candidate.source.step.number, place: placeOf(use) }))
  }

  /** The rules that no variation shows the need for. */
  get offers(): Offer[] {
    const unrelated = [...this.trials.keys()].filter(({ isOn, isSettled }) => isSettled && !isOn)
    // A value that differs alike in every run is a real change, unless a rule allows it already.
    const allowed = this.uses.filter(({ isOn, candidate, handover: { source } }) => {
      const values = candidate.values.filter((value) => value !== undefined)
      return isOn && source.isAllowed && source.now !== source.value && !varies(values)
    })
    const links = allowed.flatMap(({ handover }) => {
      const rules = questionOf(handover).link?.addRules ?? []
      return rules.map((rule) => offerAt(handover.source, rule))
    })
    return [...links, ...unrelated.map(({ use }) => offerAt(use, unrelatedRule(use)))]
  }

  private get uses(): Use[] {
    return [...this.useByPlaces.values()]
  }

  beginRun(): void {
    this.carried.push(new Set())
    this.tried = new Map()
    this.renames = new Map()
    for (const { values } of this.candidates) values.push(undefined)
  }

  note(handover: Handover): void {
    const { source, isRelated } = handover
    const entry = this.useOf(handover)
    entry.handover = handover
    entry.candidate.values[this.carried.length - 1] = source.now
    if (isRelated && !this.trials.has(entry)) Object.assign(entry, { isOn: true, isSettled: true })
    if (source.now !== undefined) this.renames.set(source.value, source.now)
  }

  choose(handover: Handover): { sendsNew: boolean; isSettled: boolean } {
    const entry = this.useOf(handover)
    if (!this.trials.has(entry)) {
      this.trials.set(entry, {})
      Object.assign(entry, { isOn: true, isSettled: false })
    }
    append(this.tried, entry.use.step, entry)
    if (entry.isOn) this.carried.at(-1)?.add(entry)
    return { sendsNew: entry.isOn, isSettled: entry.isSettled }
  }

  take(step: Step, recorded: JsonObject, now: JsonObject): void {
    const tried = this.tried.get(step)
    if (!tried) return
    const distance = distanceBetween(recorded, now, this.renames)
    for (const entry of tried.filter(({ isSettled }) => !isSettled))
      this.trials.set(entry, { ...this.trials.get(entry), [entry.isOn ? 'withNew' : 'withOld']: distance })
  }

  /** Decides on unclear uses by what the last run shows. Returns whether the next run would send anything else. */
  review(): boolean {
    let hasChanged = false
    for (const [entry, { withNew, withOld }] of this.trials) {
      if (entry.isSettled || !withNew) continue
      const wasOn = entry.isOn
      const isLikely = entry.handover.weight >= EVIDENCE.likely
      const isAsRecorded = !isTrivial(entry.use.value) && (isLikely ? withNew.words : withNew.all) === 0
      entry.isSettled = isAsRecorded || withOld !== undefined
      if (!withOld) entry.isOn = isAsRecorded
      else entry.isOn = withNew.words < withOld.words || (isLikely && withNew.all <= withOld.all)
      hasChanged ||= entry.isOn !== wasOn
    }
    return hasChanged
  }

  private useOf(handover: Handover): Use {
    const { source, use } = handover
    const from = keyOf(source)
    const known = this.useByPlaces.get(from + keyOf(use))
    if (known) return known
    const candidate = this.candidateBySource.get(from) ?? {
      source,
      uses: [],
      values: this.carried.map(() => undefined),
    }
    if (candidate.uses.length === 0) this.candidates.push(candidate)
    this.candidateBySource.set(from, candidate)
    const entry = { use, candidate, handover, isOn: false, isSettled: false }
    candidate.uses.push(entry)
    this.useByPlaces.set(from + keyOf(use), entry)
    return entry
  }
}

/** The steps that a run left unsent, and what the user can settle about them. */
export function unsentIn({ unsent }: Run): Pick<Learned, 'questions' | 'unsent'> {
  return { questions: unsent.flatMap(({ questions = [] }) => questions), unsent: unsent.map(({ step }) => step) }
}

function distanceBetween(recorded: JsonObject, now: JsonObject, renames: Renames): Distance {
  const distance = { words: 0, all: 0 }
  for (const { before, after } of diff(recorded, now)) {
    const text = textOf(before)
    const other = textOf(after)
    const pairs =
      text === undefined || other === undefined
        ? [['', '']]
        : changesBetween(text, other).map((change) => [cut(text, change), cut(other, change.other)])
    for (const [from = '', to = ''] of pairs) {
      if (renames.get(from) === to || [from, to].every((side) => isUnique(side) || readTime(side))) continue
      distance.all++
      if (![from, to].every((side) => /^\S*\d\S*$/.test(side))) distance.words++
    }
  }
  return distance
}
