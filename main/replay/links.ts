/** Follows values that a server hands out and that are new on every run: into later requests, and later answers. */
import { type Address, eachLeaf, printPath, valueAt } from '@shared/diff/path'
import { picked } from '@shared/diff/template'
import type { JsonText } from '@shared/json/text'
import { asObject, printJson } from '@shared/json/value'
import type { Mapping, Place, SessionNotes } from '@shared/replay'
import type { Step } from '../session/step'
import { append } from '../util/append'
import { ownCopy, SharedTexts } from '../util/shared-texts'
import { requestOf } from './document'
import { SentValues } from './carry/sent'
import { namesOf } from './carry/names'
import { areNamedAlike } from './carry/echoes'
import { keyOf } from './carry/sources'
import { type Spelling, spellingsOf } from './carry/spellings'
import { bestInEachStep, comesBefore, EVIDENCE, isCalledAnId, type Occurrence, placeOf, weigh } from './evidence'
import { type Mark, Side, type Sides } from './side'
import { counterparts, cut, isUnique, overlapping, replaceSpans, textOf, type Unit, unitsIn } from './words'

/** A value of the session, and what it is in this run. */
export interface Link extends Mark {
  source: Occurrence
  to: string
}

export interface LinkedUse {
  use: Occurrence
  link: Followed
}

/** A new value that is sent on evidence alone. */
export interface Trusted {
  use: Occurrence
  source: Occurrence & { now: string | undefined; spell?: Spelling }
}

type Followed = Link & { mapping: Mapping }
type LinksByValue = Map<string, Followed>

export class Links {
  readonly mappings: Mapping[] = []
  /** The places that were named for a link, or chosen for it. */
  private readonly placesByStep = new Map<number, Array<{ place: Place; link: Followed }>>()
  private readonly all: LinksByValue = new Map()
  /** The links that apply wherever their recorded value is. */
  private readonly everywhere: LinksByValue = new Map()
  /** The links whose value an answer may repeat in places that nobody named. */
  private readonly repeatable: LinksByValue = new Map()
  /** For each family of ids, such as those at one path of a tool's answers, the recorded value of each new one. */
  private readonly recordedByFamily = new Map<string, Map<string, string>>()
  private readonly paths = new SharedTexts()
  private readonly trustedMappings = new WeakMap<Occurrence, Mapping>()
  /** What the latest answer should have where it repeats a value, by the key of each such place. */
  private expected = new Map<string, string>()
  readonly sent: SentValues

  constructor(steps: Step[], settings?: SessionNotes['steps']) {
    this.sent = SentValues.of(steps, settings)
  }

  has(value: string): boolean {
    return this.all.has(value)
  }

  get isEmpty(): boolean {
    return this.all.size === 0
  }

  /** A link from one of these places takes `now`, whatever the answer has there. */
  expectRepeats(repeats: Array<Occurrence & { now: string }>): void {
    this.expected = new Map(repeats.map((repeat) => [keyOf(repeat), repeat.now]))
  }

  /**
   * If no places are given, they are chosen by evidence. It refuses a second id that has become the same as a first,
   * and an echo of another value than was sent.
   */
  add(given: Link, places?: Place[]): boolean {
    const expected = this.expected.size > 0 ? this.expected.get(keyOf(given.source)) : undefined
    if (expected !== undefined && expected !== given.to) {
      this.add({ ...given, to: expected }, places)
      return false
    }
    // A link is kept to the end of the run, and its two answers must not be kept with it.
    const { why, rule } = given
    const { step, address, text, value, start, end, isKey } = given.source
    const from = ownCopy(value)
    const to = ownCopy(given.to)
    const family = why === 'trust' ? '' : `${step.name} ${printPath(address).replace(/\[\d+\]/g, '[]')}`
    const recordedByNewValue = this.recordedByFamily.get(family) ?? new Map<string, string>()
    this.recordedByFamily.set(family, recordedByNewValue)
    if ((recordedByNewValue.get(to) ?? from) !== from) return false
    recordedByNewValue.set(to, from)
    if (from === to) return true

    const source = { step, address: [...address], text: text === value ? from : text, value: from, start, end, isKey }
    const link = { why, rule, source, to, mapping: this.mappingOf(source, to, why === 'trust') }
    this.all.set(from, link)
    if (!places && (why !== 'rule' || isUnique(from))) {
      this.everywhere.set(from, link)
      return true
    }
    if (!places || isUnique(from)) this.repeatable.set(from, link)
    for (const place of places ?? this.usesOf(source)) append(this.placesByStep, place.step, { place, link })
    return true
  }

  /** Marks the values of a request that a rule links, and gives them. */
  markUses(step: Step, request: Side): LinkedUse[] {
    const uses: LinkedUse[] = []
    const mark = (link: Followed, use: Occurrence, spell: Spelling = String): void => {
      if (link.why === 'trust' || isMarked(request, use)) return
      markUse(request, use, spell(link.to))
      uses.push({ link, use })
    }
    this.eachUse(step, request, (link, address, unit, text) =>
      mark(link, { ...unit, step, address: [...address], text }),
    )
    for (const { place, link } of this.placesByStep.get(step.number) ?? []) {
      const forms = new Map([[link.source.value, String], ...spellingsOf(link.source.value)])
      for (const { address, value } of request.find(place.path)) {
        const key = String(address.at(-1))
        if (typeof address.at(-1) === 'string' && forms.has(key))
          mark(link, { step, address, text: key, value: key, start: 0, end: key.length, isKey: true }, forms.get(key))
        const text = textOf(value) ?? ''
        const spelt = unitsIn(text, (unit) => forms.has(unit))
        // Of several spellings in one text, only the fullest is meant.
        const longest = spelt.reduce((most, unit) => Math.max(most, unit.value.length), 0)
        const units = spelt.filter((unit) => unit.value.length === longest)
        for (const unit of picked(units, place.match))
          mark(link, { ...unit, step, address, text }, forms.get(unit.value))
      }
    }
    return uses
  }

  /** A step's params with the linked values in them, and with `trusted`, which come before any link. */
  carry(step: Step, params: JsonText | undefined, trusted: Trusted[] = []): JsonText | undefined {
    const hasLinks = this.everywhere.size > 0 || this.placesByStep.has(step.number)
    if (params === undefined || (!hasLinks && trusted.length === 0)) return params
    const request = new Side(requestOf(params))
    for (const { use, source } of trusted) {
      const { now = source.value, spell = String } = source
      markUse(request, use, spell(now))
      if (now !== source.value) this.noteUse(this.mappingOf(source, now, true), use)
    }
    for (const { link, use } of this.markUses(step, request)) this.noteUse(link.mapping, use)
    const carried = printJson(request.masked((key) => this.renamed(key, this.everywhere)).get('params') ?? null)
    return carried === printJson(request.document.get('params') ?? null) ? params : carried
  }

  /** Where a run sent a value is a fact, and no later rule changes it. One that is still not linked stays on trust. */
  adoptUses({ mappings }: Links): void {
    const own = new Map(this.mappings.map((mapping) => [`${mapping.step} ${mapping.from}`, mapping]))
    for (const mapping of mappings) {
      const known = own.get(`${mapping.step} ${mapping.from}`)
      if (known) known.usedAt = mapping.usedAt
      else if (mapping.usedAt.length > 0) this.mappings.push({ ...mapping, isTrusted: true })
    }
  }

  /** Marks where the recorded answer repeats a linked value, which it is then compared under its new spelling. */
  markRepeats(step: Step, { before, after }: Sides): void {
    if (this.isEmpty) return
    const mark = (link: Followed, address: Address, unit: Unit, text: string, onlyIfSeen = false): void => {
      const now = textOf(valueAt(after.document, address)) ?? ''
      const span = aligned(text, now)(unit)
      const isSeen = span !== undefined && cut(now, span) === link.to
      if (isSeen) after.markSpan(address, { ...span, why: 'link', rule: link.rule, recorded: unit.value })
      if (isSeen || !onlyIfSeen) before.markSpan(address, { ...unit, why: 'link', rule: link.rule, as: link.to })
    }
    // One text may have many units, and lining it up with its new text is costly.
    let last = { text: '', now: '', find: counterparts('', '') }
    const aligned = (text: string, now: string): typeof last.find => {
      if (last.text !== text || last.now !== now) last = { text, now, find: counterparts(text, now) }
      return last.find
    }

    this.eachUse(step, before, mark)
    const wasSent = (link: Followed): boolean =>
      this.placesByStep.get(step.number)?.some((use) => use.link === link) ?? false
    eachUnit(before, this.repeatable, (link, address, unit, text) => {
      // A call that was given the new id must not answer with the old one.
      const isDue = text === unit.value && wasSent(link) && isCalledAnId({ ...unit, step, address, text })
      mark(link, address, unit, text, !isDue || isUnique(unit.value))
    })
    const sent = (this.placesByStep.get(step.number) ?? []).filter(({ place }) => place.path.startsWith('$.params'))
    eachUnit(before, new Map(sent.map(({ link }) => [link.source.value, link])), (link, address, unit, text) => {
      const here = { ...unit, step, address, text }
      // A short value may be in an answer by chance, so it is due only under the name of its thing.
      const isDue = text === unit.value && isCalledAnId(here) && this.isNamedAsSent(here, link.source)
      if (isDue || weigh(link.source, here) >= EVIDENCE.possible) mark(link, address, unit, text, !isDue)
    })
  }

  private isNamedAsSent(here: Occurrence, source: Occurrence): boolean {
    const { own, qualifier } = namesOf(here)
    if (here.address.slice(3).some((key) => typeof key === 'number')) return false
    const isAsSent = (use: Occurrence): boolean => namesOf(use).own.join() === own.join()
    return (
      areNamedAlike(source, here) || (qualifier !== undefined && this.sent.usesIn(here.step, here.value).some(isAsSent))
    )
  }

  /** What a key of the recorded answer is called now. */
  keyIn({ document }: Side): ((key: string, parent: Address) => string) | undefined {
    if (this.isEmpty) return undefined
    return (key, parent) => {
      const sure = this.renamed(key, this.everywhere)
      const possible = this.renamed(key, this.all)
      const siblings = possible === sure ? undefined : asObject(valueAt(document, parent))
      return siblings?.has(possible) && !siblings.has(key) ? possible : sure
    }
  }

  private mappingOf(source: Occurrence, to: string, isTrusted: boolean): Mapping {
    const { step, address, value: from } = source
    const known = isTrusted ? (this.trustedMappings.get(source) ?? this.all.get(from)?.mapping) : undefined
    if (known?.isTrusted && known.to === to) return known
    const mapping = { step: step.number, path: this.paths.of(printPath(address)), from, to, isTrusted, usedAt: [] }
    this.mappings.push(mapping)
    if (isTrusted) this.trustedMappings.set(source, mapping)
    return mapping
  }

  private noteUse(mapping: Mapping, use: Occurrence): void {
    const place = placeOf(use, this.paths.of(printPath(use.address)))
    // Most ids are sent once, and a list that is pushed to makes room for many more.
    if (mapping.usedAt.length === 0) mapping.usedAt = [place]
    else mapping.usedAt.push(place)
  }

  private renamed(key: string, links: LinksByValue): string {
    if (links.size === 0) return key
    const linked = unitsIn(key, (value) => links.has(value))
    return replaceSpans(key, linked, ({ value }) => links.get(value)?.to ?? value)
  }

  private eachUse(step: Step, side: Side, visit: Visit): void {
    for (const { place, link } of this.placesByStep.get(step.number) ?? []) {
      for (const { value, address } of side.find(place.path)) {
        const text = textOf(value) ?? ''
        const units = unitsIn(text, (unit) => unit === link.source.value)
        for (const unit of picked(units, place.match)) visit(link, address, unit, text)
      }
    }
    eachUnit(side, this.everywhere, visit)
  }

  /** Chooses the uses of a short value, which a request may have by chance. If no name speaks for any, all count. */
  private usesOf(source: Occurrence): Place[] {
    const uses = [...this.sent.uses(source.value)]
      .filter((use) => comesBefore(source.step, use.step))
      .map((use) => ({ use, weight: weigh(source, use) }))
    const likely = uses.filter(({ weight }) => weight >= EVIDENCE.likely)
    const sameKey = uses.filter(
      ({ use, weight }) => weight >= EVIDENCE.possible && use.address.at(-1) === source.address.at(-1),
    )
    const chosen = [likely, sameKey].find(({ length }) => length > 0) ?? uses
    return bestInEachStep(chosen).map(({ use }) => placeOf(use))
  }
}

export function isMarked(request: Side, use: Occurrence): boolean {
  const { key, spans = [] } = request.at(use.address) ?? {}
  return use.isKey ? key !== undefined : overlapping(spans, use).length > 0
}

function markUse(request: Side, { address, start, end, isKey }: Occurrence, as: string): void {
  if (isKey) request.markKey(address, { why: 'link', as })
  else request.markSpan(address, { start, end, why: 'link', as })
}

type Visit = (link: Followed, address: Address, unit: Unit, text: string) => void

function eachUnit({ document }: Side, links: LinksByValue, visit: Visit): void {
  if (links.size === 0) return
  eachLeaf(document, (leaf, address) => {
    const text = textOf(leaf) ?? ''
    for (const unit of unitsIn(text, (value) => links.has(value))) visit(links.get(unit.value)!, address, unit, text)
  })
}
