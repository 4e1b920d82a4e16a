/** Goes through a step's recorded answer beside those of the runs, and notes the least that has to be excused. */
import { type Address, printPath, type Segment } from '@shared/diff/path'
import { type Span, Template, VALUE } from '@shared/diff/template'
import { TIME } from '@shared/diff/times'
import { asArray, asObject, asString, isJsonObject, type Json, kindOfJson } from '@shared/json/value'
import type { Place } from '@shared/replay'
import { REDACTED } from '@shared/secrets'
import type { Step } from '../../session/step'
import { CONNECTION } from '../connection'
import { comesBefore, EVIDENCE, type Occurrence, placeOf, weigh } from '../evidence'
import { locate, type Location } from '../locate'
import { counterparts, cut, isUnique, spliced, textOf, unitsIn } from '../words'
import type { Periods } from './clocks'
import { ALIKE, pairItems, type Renames } from './items'
import { patternFor } from './patterns'
import { type Region, regionsOf, varies } from './regions'

/** With more holes of one kind than this in a text, as in a log, one template is tried for them all. */
const FEW_HOLES = 8
const ANY = -1
const TIMES = new RegExp(TIME, 'g')

/** A value that varies, and that is sent back or may be repeated. */
export interface Source {
  source: Occurrence
  /** What it is in each run. */
  values: string[]
  places: Place[]
  /** Set once its own place has been surveyed. Most values are never repeated, so it is worked out on demand. */
  rule?(): LinkRule | undefined
}

type LinkRule = { path: string; value: string } & Partial<Location>

export interface Spot {
  address: Address
  path: Segment[]
  /** By depth, the length of the recorded list there. */
  lengths: number[]
}

export interface Proposal extends Spot {
  rule:
    | { rule: 'ignore' | 'type' | 'optional' | 'grows' }
    | { rule: 'unordered'; by?: 'line' }
    | ({ rule: 'template' } & Location)
  span?: Span
  /** It becomes a link if this turns out to be repeated. */
  source?: Source
}

export class Survey {
  readonly proposals: Proposal[] = []

  constructor(
    private readonly step: Step,
    private readonly periods: Periods,
    /** By recorded value. More are added as they are found. */
    private readonly sources: Map<string, Source[]>,
    private readonly renames: Renames[],
  ) {}

  visit(recorded: Json | undefined, runs: Array<Json | undefined>, spot: Spot): void {
    const present = runs.filter((run) => run !== undefined)
    const key = spot.address.at(-1)
    if (present.length < runs.length) {
      // A key that is itself random would never be seen again.
      if (present.length > 0 && typeof key === 'string' && !isUnique(key)) this.propose({ rule: 'optional' }, spot)
      return
    }
    if (recorded === undefined) return
    const [kind, kinds] = [kindOfJson(recorded), present.map(kindOfJson)]
    if (!kinds.includes(kind)) return
    if (varies(kinds)) this.propose({ rule: 'ignore' }, spot)
    else if (isJsonObject(recorded)) this.visitMembers(recorded, present.map(asObject), spot)
    else if (Array.isArray(recorded)) this.visitItems(recorded, present.map(asArray), spot)
    else if (kind === 'boolean' && varies(present)) this.propose({ rule: 'type' }, spot)
    else if (kind === 'string' || kind === 'number')
      this.visitText(
        textOf(recorded) ?? '',
        present.map((run) => textOf(run) ?? ''),
        spot,
      )
  }

  private propose(rule: Proposal['rule'], spot: Spot, more?: Pick<Proposal, 'span' | 'source'>): void {
    this.proposals.push({ ...spot, rule, ...more })
  }

  private visitMembers(recorded: Map<string, Json>, runs: Array<Map<string, Json>>, spot: Spot): void {
    const nameIn = (run: number, key: string): string => {
      const renamed = this.renames[run]?.get(key)
      return renamed !== undefined && runs[run]?.has(renamed) && !runs[run].has(key) ? renamed : key
    }
    const renamed = new Set([...recorded.keys()].flatMap((key) => runs.map((_, run) => nameIn(run, key))))
    const others = runs.flatMap((run) => [...run.keys()].filter((key) => !renamed.has(key)))
    for (const key of new Set([...recorded.keys(), ...others])) {
      const segment = runs.some((_, run) => nameIn(run, key) !== key) ? ANY : key
      const members = runs.map((members, run) => members.get(nameIn(run, key)))
      this.visit(recorded.get(key), members, under(spot, key, segment))
    }
  }

  private visitItems(recorded: Json[], runs: Json[][], spot: Spot): void {
    const partners = runs.map((run, at) => pairItems(recorded, run, this.renames[at] ?? new Map()))
    if (varies(runs.map(({ length }) => length))) {
      const keepsAll = partners.flat().every((partner) => partner && partner.likeness >= ALIKE)
      this.propose({ rule: keepsAll ? 'grows' : 'type' }, spot)
      if (!keepsAll) return
    }
    const orders = partners.map((own) =>
      [...own.keys()].sort((a, b) => (own[a]?.at ?? Infinity) - (own[b]?.at ?? Infinity) || a - b).join(),
    )
    if (varies(orders)) this.propose({ rule: 'unordered' }, spot)
    recorded.forEach((item, at) => {
      const items = runs.map((run, nth) => run[partners[nth]?.[at]?.at ?? -1])
      const hasMoved = varies(orders) || partners.some((own) => own[at]?.at !== at)
      const segment = hasMoved ? (nameOf(item, items, [recorded, ...runs]) ?? ANY) : at
      this.visit(item, items, under(spot, at, segment, recorded.length))
    })
  }

  private visitText(text: string, runs: string[], spot: Spot): void {
    const sorted = (lines: string): string => lines.split('\n').sort().join('\n')
    if (varies(runs) && !varies(runs.map(sorted))) return this.propose({ rule: 'unordered', by: 'line' }, spot)
    const regions = regionsOf(text, runs)
    // A clock that counts minutes or days may be the same in the session and in every run.
    for (const { 0: time, index } of text.matchAll(TIMES)) {
      const span = { start: index, end: index + time.length }
      if (!regions.some((region) => overlaps(region, span))) regions.push({ ...span, texts: runs.map(() => time) })
    }
    if (regions.length === 0) return
    const linked = varies(runs) ? this.linkedIn(text, runs, regions, spot) : []
    const holes = regions.flatMap((region) => {
      const recorded = cut(text, region)
      const isExplained =
        linked.some((span) => span.start <= region.start && span.end >= region.end) || isMadeOf(linked, text, region)
      const pattern =
        isExplained || REDACTED.test(recorded) ? undefined : patternFor(recorded, region.texts, this.periods)
      return pattern === undefined ? [] : { ...region, pattern }
    })
    const shared = new Map<string, Location | undefined>()
    for (const hole of holes) {
      const alike = holes.filter(({ pattern }) => pattern === hole.pattern)
      if (!shared.has(hole.pattern)) shared.set(hole.pattern, forAll(text, hole.pattern, alike))
      const location = shared.get(hole.pattern) ?? locate(text, hole, regions, alike)
      const source = this.sourceAt(text, hole, regions, spot)
      this.propose({ rule: 'template', ...location }, spot, { span: hole, source })
    }
  }

  /** The spans that are a link's source, or repeat one in every run. The links are told of them. */
  private linkedIn(text: string, runs: string[], regions: Region[], spot: Spot): Region[] {
    const { step } = this
    const { address } = spot
    const finders = runs.map((run) => counterparts(text, run))
    const found: Region[] = []
    unitsIn(text, (value, start) => {
      const sources = this.sources.get(value)
      if (!sources) return false
      const here = { step, address, text, value, start, end: start + value.length }
      const texts = runs.map((run, at) => cut(run, finders[at]?.(here) ?? { start: 0, end: 0 }))
      const own = sources.find(({ source }) => isAt(source, here))
      const repeated = sources
        .filter(
          ({ source, values }) =>
            values.join('\0') === texts.join('\0') && (source.step === step || comesBefore(source.step, step)),
        )
        .map((entry) => ({ entry, weight: weigh(entry.source, here) }))
        .filter(({ weight }) => weight > EVIDENCE.none)
        .sort((a, b) => b.weight - a.weight)[0]?.entry
      const rule = own && this.linkAt(text, { ...here, texts: own.values }, regions, spot)
      if (own) own.rule = () => rule
      else repeated?.places.push(placeOf(here, printPath(spot.path)))
      return (own ? rule : repeated) !== undefined && found.push({ ...here, texts }) > 0
    })
    return found
  }

  private linkAt(text: string, region: Region, regions: Region[], { address, path }: Spot): LinkRule | undefined {
    const value = patternFor(cut(text, region), region.texts, this.periods)
    if (value === undefined) return undefined
    const location = locate(text, { ...region, pattern: value, isValue: true }, regions)
    return {
      path: printPath(path.includes(ANY) ? address : path),
      value,
      ...(location.template === VALUE ? {} : location),
    }
  }

  /** A random id that nothing sends back is still held to be the same wherever it is repeated. */
  private sourceAt(
    text: string,
    hole: Region & { pattern: string },
    regions: Region[],
    spot: Spot,
  ): Source | undefined {
    const value = cut(text, hole)
    const isId = /\{(?:uuid|hex|id|token|integer)/.test(hole.pattern) && !/\{now/.test(hole.pattern)
    if (!isId || this.step === CONNECTION || !isUnique(value) || this.sources.has(value) || spot.path.includes(ANY))
      return undefined
    const source: Source = {
      source: { step: this.step, address: spot.address, text, value, start: hole.start, end: hole.end },
      values: hole.texts,
      places: [],
      rule: () => this.linkAt(text, hole, regions, spot),
    }
    this.sources.set(value, [source])
    hole.texts.forEach((now, run) => this.renames[run]?.set(value, now))
    return source
  }
}

const under = ({ address, path, lengths }: Spot, key: string | number, segment: Segment, length = 0): Spot => ({
  address: [...address, key],
  path: [...path, segment],
  lengths: [...lengths, length],
})

export const overlaps = (a: Span, b: Span): boolean => a.start < b.end && b.start < a.end

const isAt = (a: Occurrence, b: Occurrence): boolean =>
  a.step === b.step && a.start === b.start && a.address.join('\0') === b.address.join('\0')

/** Whether the linked spans in a region are all that differs in it. */
function isMadeOf(linked: Region[], text: string, region: Region): boolean {
  const inside = linked
    .filter(({ start, end }) => start >= region.start && end <= region.end)
    .map(({ start, end, texts }) => ({ start: start - region.start, end: end - region.start, texts }))
  const filled = (run: number): string => spliced(cut(text, region), inside, ({ texts }) => texts[run] ?? '')
  return inside.length > 0 && region.texts.every((own, run) => own === filled(run))
}

/** One template with no context, if there are many such holes and it finds nothing else. */
function forAll(text: string, pattern: string, alike: Span[]): Location | undefined {
  const template = `…${pattern}…`
  const isExact = alike.length > FEW_HOLES && new Template(template).matchesIn(text).length === alike.length
  return isExact ? { template } : undefined
}

/** A member that tells an item from the others of its list, in the session and in every run. */
function nameOf(item: Json, partners: Array<Json | undefined>, lists: Json[][]): Segment | undefined {
  for (const [key, member] of asObject(item)) {
    const value = asString(member)
    const has = (other: Json | undefined): boolean => asObject(other).get(key) === value
    if (value === undefined || value.length > 80 || !/^[A-Za-z_]\w*$/.test(key)) continue
    if (partners.every(has) && lists.every((list) => list.filter(has).length === 1)) return { key, value }
  }
  return undefined
}
