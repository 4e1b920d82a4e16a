/**
 * Every request of a run passes through here. A value that an earlier answer gave, and that has changed, is sent in its
 * old form only if the evidence says that the two are unrelated, or to a call that changes nothing.
 */
import { picked } from '@shared/diff/template'
import type { JsonText } from '@shared/json/text'
import type { JsonObject } from '@shared/json/value'
import { CONNECTION_STEP, type Place, type Rule, type SessionNotes } from '@shared/replay'
import { REDACTED } from '@shared/secrets'
import { appliesTo, asideSteps, listedIn, type SessionSteps, type Step } from '../../session/step'
import { append } from '../../util/append'
import { EVIDENCE, eachValue, type Occurrence } from '../evidence'
import { isMarked, type LinkedUse, type Links } from '../links'
import { Side } from '../side'
import { unitsIn } from '../words'
import { Echoes } from './echoes'
import { creates, entitiesOf, tellsOfDeed, Tools } from './effects'
import { explainUnsent, type Unsent } from './questions'
import { type Handover, type Knowledge, relate, takes, withoutCoincidences } from './relate'
import { tryRequestOf } from './sent'
import { type Fate, isFitToLink, isRenamedRow, isUnchanged, keyOf, type Source, Sources, STANDING } from './sources'
import { signOfStranger } from './strangers'
import { hasFailed, tracer } from './trace'

/** So many new values are remembered, to know a record by the id of another that it names. */
const MOST_RENAMES = 1000

/** Learn watches every value that is handed over, and settles the unclear ones by trying them on reading calls. */
export interface Learner {
  note(handover: Handover): void
  /** Which form of an unclear value a reading call is to be sent. */
  choose(handover: Handover): { sendsNew: boolean; isSettled: boolean }
  take(step: Step, recorded: JsonObject, now: JsonObject): void
}

export interface Carried {
  params: JsonText | undefined
  unsent?: Unsent
}

const STALE = 'was itself sent a value that this run did not give'
const FAILED = 'did not end as it did in the session'

export class Carrier {
  learner: Learner | undefined
  /** Some reading call was sent a new value, although it is unclear that it should be. */
  hasGuessed = false
  private readonly renames = new Map<string, string>()
  private readonly sources: Sources
  private readonly isLearned: boolean
  private readonly echoes: Echoes
  private readonly knowledge: Knowledge
  private readonly hasLink: (step: Step) => boolean
  /** What each step that still waits for its answer was sent. */
  private readonly paramsByStep = new Map<number, JsonText | undefined>()
  /** By the number of each step whose answer gives no value that can be relied on, the cause. */
  private readonly causeByLostStep = new Map<number, string>()
  /** The steps that were sent a new value on a guess. */
  private readonly guessed = new Set<number>()
  /** The places of requests that rules name. Those of an `unrelated` rule for any step are under `undefined`. */
  private readonly placesByStep = new Map<number | undefined, Array<{ rule: Rule; place: Omit<Place, 'step'> }>>()
  private listed: Tools | undefined
  private listedInRun: JsonText[] = []

  constructor(
    private readonly recording: SessionSteps,
    { rules, learned }: Pick<SessionNotes, 'rules' | 'learned'>,
    private readonly links: Links,
  ) {
    const { sent } = links
    this.isLearned = learned === true
    const linkRules = rules.filter((rule) => rule.rule === 'link')
    const linkedSteps = new Set(linkRules.map(({ step }) => step))
    const unnumbered = linkRules.filter(({ step }) => step === undefined)
    this.hasLink = (step) => linkedSteps.has(step.number) || unnumbered.some((rule) => appliesTo(rule, step))
    this.sources = new Sources(recording.steps, sent, this.hasLink)
    this.echoes = new Echoes(this.sources, (use) => this.giverOf(use))
    for (const rule of linkRules)
      for (const place of rule.to ?? []) append(this.placesByStep, place.step, { rule, place })
    for (const rule of rules) if (rule.rule === 'unrelated') append(this.placesByStep, rule.step, { rule, place: rule })
    let entities: Set<string> | undefined
    this.knowledge = {
      sent,
      echoes: this.echoes,
      entities: () => (entities ??= entitiesOf(this.tools, recording.steps)),
    }
  }

  /** What this run's server says of its tools comes before what the session's did. */
  addTools(tools: JsonText[]): void {
    if (this.listed) this.listed.add(tools)
    else this.listedInRun = tools
  }

  private get tools(): Tools {
    if (this.listed) return this.listed
    this.listed = new Tools()
    this.listed.add([
      ...listedIn([...asideSteps(this.recording), ...this.recording.steps], 'tools'),
      ...this.listedInRun,
    ])
    return this.listed
  }

  /** A step gives nothing in this run. `cause` follows its number in a sentence. */
  lose(step: Step, cause: string): void {
    this.paramsByStep.delete(step.number)
    if (!step.answer) return
    this.causeByLostStep.set(step.number, cause)
    this.sources.study(step, () => ({ now: undefined }))
  }

  /** Notes what has become of the values of a step's recorded answer, and gives those that later requests have. */
  take(step: Step, recorded: JsonObject, now: JsonObject): Source[] {
    if (step.number === CONNECTION_STEP) return []
    this.sources.releaseBefore(step)
    this.learner?.take(step, recorded, now)
    const params = this.paramsByStep.get(step.number)
    this.paramsByStep.delete(step.number)
    const cause = hasFailed(recorded) === hasFailed(now) ? this.causeByLostStep.get(step.number) : FAILED
    if (cause !== undefined) this.lose(step, cause)
    if (cause !== undefined || recorded === now) return []
    const isGuessed = this.guessed.delete(step.number)
    const find = tracer(recorded, now, this.renames)
    let judged: { suspicion: string | undefined } | undefined
    const signOf = (): string | undefined =>
      signOfStranger(
        { request: tryRequestOf(step.params), answer: recorded },
        { request: tryRequestOf(params), answer: now },
      )
    const fateOf = (found: Occurrence, standing: number): Fate => {
      const trace = find(found)
      const isHandedOut = params !== undefined && standing === STANDING.origin
      const suspicion = isHandedOut && (judged ??= { suspicion: signOf() }).suspicion
      if (suspicion) return { now: typeof trace === 'object' ? trace.value : undefined, isDoubtful: true, suspicion }
      if (trace === undefined || trace === 'gone') return { now: undefined, isGone: trace === 'gone' }
      if (trace.value === found.value) return { now: found.value, isDoubtful: trace.isDoubtful }
      return { now: trace.value, isDoubtful: trace.isDoubtful || isGuessed, trace }
    }
    const sources = this.sources.study(step, fateOf, step.number + 1, recorded)
    for (const { value, now: to, standing } of sources) {
      if (to === undefined || to === value || standing !== STANDING.origin || value.length < 3) continue
      const [oldest] = this.renames.keys()
      if (oldest !== undefined && this.renames.size >= MOST_RENAMES) this.renames.delete(oldest)
      this.renames.set(value, to)
    }
    if (this.hasLink(step))
      this.links.expectRepeats(
        sources.flatMap((source) => {
          const now = source.spell ? undefined : this.echoes.firstOf(source)?.now
          return now === undefined ? [] : { ...source, now }
        }),
      )
    return sources
  }

  /** A step's params as they should be in this run, or why it is not to be sent. */
  carry(step: Step, params: JsonText | undefined): Carried {
    const carried = this.carried(step, params)
    if (step.answer && !carried.unsent) this.paramsByStep.set(step.number, carried.params)
    return carried
  }

  private carried(step: Step, params: JsonText | undefined): Carried {
    this.sources.releaseBefore(step)
    const isIdle = !this.sources.hasChanges && !this.learner && this.causeByLostStep.size === 0 && this.links.isEmpty
    if (params === undefined || isIdle) return { params: this.links.carry(step, params) }
    const request = new Side(tryRequestOf(params))
    const linked = this.links.markUses(step, request)
    const overruled = linked.flatMap((use) => this.overrule(use, request) ?? [])
    const handovers = this.handoversIn(step, request, new Set(linked.map(({ use }) => use.value)))
    for (const handover of handovers) this.learner?.note(handover)
    const changed = [...overruled, ...handovers.filter(({ source }) => !isUnchanged(source))]
    const unclear = changed.filter(({ source, isRelated }) => !isRelated || source.now === undefined)
    if (unclear.length > 0 && !this.tools.isReadOnly(step))
      return { params, unsent: explainUnsent(unclear, (number) => this.causeByLostStep.get(number)) }
    const followed = changed.filter((handover) => this.sendsNew(step, handover))
    return { params: this.links.carry(step, params, followed) }
  }

  /** A link takes what stands at its path, which may be an error's text, an echo, or the row of another record. */
  private overrule({ use, link }: LinkedUse, request: Side): Handover | undefined {
    const { step } = link.source
    const linked = { use, weight: EVIDENCE.named, isRelated: true }
    const key = keyOf(link.source)
    const given = this.sources.of(use).filter((other) => other.step === step)
    const own = given.find((other) => keyOf(other) === key) ?? given.find(({ suspicion }) => suspicion)
    const first = own && this.echoes.firstOf(own)
    if (!first && this.causeByLostStep.has(step.number))
      return { ...linked, source: { ...link.source, standing: STANDING.origin, now: undefined } }
    const source = first ?? own
    if (source?.suspicion && !source.isAllowed) return { ...linked, source, isRelated: false }
    if (first && first.now !== link.to) return { ...linked, source: first, isRelated: isFitToLink(first) }
    const rival = source && this.echoes.rivalOf(source, use)
    if (rival)
      return {
        ...linked,
        source: rival,
        isRelated: this.rulesIn(use.step, request)(use).some((rule) => takes(rule, rival)),
      }
    if (!source || (source.now === undefined && !source.isGone)) return undefined
    // In the sentence that tells of a new record, the link's template finds the id best.
    if ((creates(step) || tellsOfDeed(step, source.text)) && source.text !== source.value && !source.isGone)
      return undefined
    // In a list that has changed, a row with the recorded words may be one that an earlier run left.
    const isDisputedRow = isRenamedRow(source) && !source.isAllowed && source.now !== link.to
    const isRelated = isFitToLink(source) && !isDisputedRow
    return isRelated && (source.now === link.to || source.isDoubtful) ? undefined : { ...linked, source, isRelated }
  }

  /** What a reading call answers to a value that may be wrong is no better than that value. */
  private sendsNew(step: Step, handover: Handover): boolean {
    const { now, value } = handover.source
    if (now === undefined || (now === value && !handover.isRelated)) {
      this.causeByLostStep.set(step.number, STALE)
      return false
    }
    if (handover.isRelated) return true
    const { sendsNew, isSettled } = this.learner?.choose(handover) ?? { sendsNew: true, isSettled: false }
    this.hasGuessed ||= sendsNew
    if (!isSettled && sendsNew) this.guessed.add(step.number)
    if (!isSettled && !sendsNew) this.causeByLostStep.set(step.number, STALE)
    return sendsNew
  }

  /** The answer that gave a value of a request which has been made. */
  private giverOf(use: Occurrence): Handover | undefined {
    const sources = this.sources.of(use)
    if (sources.length === 0) return undefined
    const rules = this.rulesIn(use.step, new Side(tryRequestOf(use.step.params)))(use)
    return rules.some(({ rule }) => rule === 'unrelated') ? undefined : relate(use, sources, rules, this.knowledge)
  }

  /** The values of a request that an answer may have given, but for those that a link has marked. */
  private handoversIn(step: Step, request: Side, linkedValues: Set<string>): Handover[] {
    const units: Occurrence[] = []
    eachValue(step, request.document, (use) => {
      units.push(use)
      return false
    })
    const handovers: Handover[] = []
    if (this.learner || units.some(({ value }) => this.sources.hasChanged(value))) {
      const rulesAt = this.rulesIn(step, request)
      eachValue(step, request.document, (use) => {
        if (isMarked(request, use) || REDACTED.test(use.value)) return false
        const sources = this.sources.of(use)
        if (sources.length === 0) return false
        const rules = rulesAt(use)
        if (rules.some(({ rule }) => rule === 'unrelated')) return false
        const handover = relate(use, sources, rules, this.knowledge)
        if (!handover) return false
        // A sentence that is as it was, or an echo, may still hold an id that is not.
        const isSettled = handover.weight >= EVIDENCE.sure && handover.source.standing !== STANDING.echo
        const isWhole = !/\s/.test(use.value) && (isSettled || !isUnchanged(handover.source))
        if (!isWhole && unitsIn(use.value, (part) => part !== use.value && this.sources.hasChanged(part)).length > 0)
          return false
        // Learn links the ids that vary, so a row with another id that no link took may only look like the recorded one.
        const isVouchedFor = rules.length > 0 && handover.source.isAllowed
        const isLookAlike = this.isLearned && !this.learner && !isVouchedFor && isRenamedRow(handover.source)
        handovers.push(isLookAlike ? { ...handover, isRelated: false } : handover)
        return true
      })
    }
    return withoutCoincidences(handovers, linkedValues)
  }

  /** Gives the rules that name a value of this request. */
  private rulesIn(step: Step, request: Side): (use: Occurrence) => Rule[] {
    const byAddress = new Map<string, Array<{ rule: Rule; match?: number[] }>>()
    for (const { rule, place } of [undefined, step.number].flatMap((number) => this.placesByStep.get(number) ?? [])) {
      if (rule.rule === 'unrelated' && !appliesTo(rule, step)) continue
      for (const { address } of request.find(place.path))
        append(byAddress, JSON.stringify(address), { rule, match: place.match })
    }
    return ({ address, text, value, start }) => {
      if (byAddress.size === 0) return []
      // An `unrelated` rule for a list or an object is for all that it holds.
      const named = address.flatMap((_, at) => {
        const own = byAddress.get(JSON.stringify(address.slice(0, at + 1))) ?? []
        return own.filter(({ rule }) => rule.rule === 'unrelated' || at === address.length - 1)
      })
      const isPicked = (match?: number[]): boolean =>
        !match ||
        picked(
          unitsIn(text, (unit) => unit === value),
          match,
        ).some((unit) => unit.start === start)
      return named.filter(({ match }) => isPicked(match)).map(({ rule }) => rule)
    }
  }
}
