/** Finds links by trying them. A value is carried only once it has been seen to vary, or looks like a random id. */
import { diff } from '@shared/diff/diff'
import { slotAt } from '@shared/diff/path'
import { readTime } from '@shared/diff/times'
import type { JsonText } from '@shared/json/text'
import { type JsonObject, printJson } from '@shared/json/value'
import type { Learned, Rule } from '@shared/replay'
import type { SessionSteps, Step } from '../../session/step'
import { append } from '../../util/append'
import { documentOf, requestOf, type Seen } from '../document'
import { EVIDENCE, mayDestroy, placeOf } from '../evidence'
import type { Carrier } from '../run'
import { Side } from '../side'
import { changesBetween, counterparts, cut, isUnique, textOf } from '../words'
import { type Candidate, candidatesIn, type Use } from './candidates'
import { follower, type Renames } from './items'
import { varies } from './regions'

/** How far an answer is from the recorded one: in words, and in words and numbers. */
interface Distance {
  words: number
  all: number
}

export class Guesses implements Carrier {
  readonly candidates: Candidate[]
  /** The uses that each run carried a value to. */
  readonly carried: Array<Set<Use>> = []
  private readonly bySource = new Map<Step, Candidate[]>()
  private readonly byUser = new Map<Step, Use[]>()
  private readonly distances: Array<Map<Step, Distance>> = []
  private renames: Renames = new Map()

  constructor({ steps }: SessionSteps, rules: Rule[]) {
    this.candidates = candidatesIn(steps, rules)
    for (const candidate of this.candidates) {
      append(this.bySource, candidate.source.step, candidate)
      for (const use of candidate.uses) append(this.byUser, use.use.step, use)
    }
  }

  get unlinked(): Learned['unlinked'] {
    const unused = this.candidates.filter(hasVaried).flatMap(({ uses }) => uses.filter(({ isOn }) => !isOn))
    return unused.map(({ candidate, use }) => ({ from: candidate.source.step.number, place: placeOf(use) }))
  }

  beginRun(): void {
    this.carried.push(new Set())
    this.distances.push(new Map())
    this.renames = new Map()
    for (const { values } of this.candidates) values.push(undefined)
  }

  take(step: Step, seen: Seen): void {
    if (!this.bySource.has(step) && !this.byUser.has(step)) return
    const recorded = documentOf(step.method, step)
    const now = documentOf(step.method, seen)
    const follow = follower(recorded, now, this.renames)
    for (const candidate of hasFailed(recorded) === hasFailed(now) ? (this.bySource.get(step) ?? []) : []) {
      const { source, values } = candidate
      const text = textOf(follow(source.address))
      const span = text ? counterparts(source.text, text)(source) : undefined
      const value = text && span && cut(text, span)
      if (!value || (/\s/.test(value) && !/\s/.test(source.value))) continue
      values[values.length - 1] = value
      if (isCarried(candidate)) this.renames.set(source.value, value)
    }
    if (this.byUser.has(step)) this.distances.at(-1)?.set(step, distanceBetween(recorded, now, this.renames))
  }

  carry(step: Step, params: JsonText | undefined): JsonText | undefined {
    const uses = this.byUser.get(step)?.filter(({ isOn, candidate }) => isOn && isCarried(candidate)) ?? []
    if (uses.length === 0) return params
    const request = new Side(requestOf(params))
    for (const entry of uses) {
      const { address, text, start, end } = entry.use
      const as = entry.candidate.values.at(-1)
      // The rules file may give the step other arguments.
      if (as === undefined || textOf(slotAt(request.document, address)?.value) !== text) continue
      request.markSpan(address, { start, end, why: 'link', as })
      this.carried.at(-1)?.add(entry)
    }
    return request.isMarked ? printJson(request.masked().get('params') ?? null) : params
  }

  /** Decides on doubtful uses by what the last run shows. Returns whether the next run would carry anything else. */
  review(): boolean {
    let hasChanged = false
    for (const [step, uses] of this.byUser) {
      const last = this.distances.at(-1)?.get(step)
      for (const entry of uses.filter(({ isSettled, candidate }) => !isSettled && isCarried(candidate))) {
        const without = this.distances.findLast((_, run) => !this.carried[run]?.has(entry))?.get(step)
        if (!last || !without) continue
        const isLikely = entry.weight >= EVIDENCE.likely
        const wasOn = entry.isOn
        entry.isSettled = this.carried.at(-1)?.has(entry) === true
        if (entry.isSettled) entry.isOn = isLikely ? last.all <= without.all : last.words < without.words
        else if (!isLikely && last.words > 0 && !mayDestroy(step)) entry.isOn = true
        hasChanged ||= entry.isOn !== wasOn
      }
    }
    return hasChanged
  }
}

const hasVaried = ({ values }: Candidate): boolean => varies(values.filter((value) => value !== undefined))

const isCarried = (candidate: Candidate): boolean => candidate.looksRandom || hasVaried(candidate)

export const hasFailed = (document: JsonObject): boolean =>
  document.has('error') || slotAt(document, ['result', 'isError'])?.value === true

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
