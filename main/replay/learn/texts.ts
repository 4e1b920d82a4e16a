/** Finds what varies in one string or number: the links that it is a source or a use of, and then the holes. */
import { printPath } from '@shared/diff/path'
import { type Span, templateOf, VALUE } from '@shared/diff/template'
import { REDACTED } from '@shared/secrets'
import { append } from '../../util/append'
import { CONNECTION } from '../connection'
import { comesBefore, EVIDENCE, isCalledAnId, type Occurrence, placeOf, weigh } from '../evidence'
import { paddedLike } from '../lists/padding'
import { locate, type Location, spansMatched } from '../locate'
import { counterparts, cut, isUnique, overlapping, replaceSpans, unitsIn } from '../words'
import { type Hole, holesIn, patternForValue, studyText } from './holes'
import { positionsByLook } from './items'
import { listProposal } from './lists'
import { labelWords } from './patterns'
import { ANY, type Context, type LinkRule, type Proposal, type Source, type Spot } from './proposal'
import { type Region, varies } from './regions'
import { isTable } from './tables'
import { findListInText } from './text-lists'

/** With more holes of one kind than this in a text, as in a log, one template is tried for them all. */
const FEW_HOLES = 8
/** What a text has beyond these gets no rule, and so stays a change. */
const MOST_TEMPLATES = 100

interface Text extends Context, Spot {
  text: string
  /** The spans that no template may lean on. */
  regions: Span[]
}

export function surveyText(context: Context, spot: Spot, text: string, given: string[]): Proposal[] {
  const hasLines = varies(given) && given.some((run) => run.includes('\n'))
  const sorted = hasLines ? inRecordedOrder(text, given) : undefined
  const mayBeList = hasLines || (varies(given) && given.some((run) => run.includes(',')))
  const list = mayBeList ? findListInText(context, text, given) : undefined
  const isPadded = hasLines && !list && !sorted && isTable(text)
  const runs = list?.aligned.map(String) ?? sorted ?? (isPadded ? given.map((run) => paddedLike(run, text)) : given)
  const isSorted = sorted !== undefined && !list

  const key = labelWords(String(spot.address.findLast((segment) => typeof segment === 'string') ?? ''))
  const around = { ...context, key: key === 'text' ? '' : key }
  const { regions, dates } = studyText(text, runs, around)
  const here: Text = { ...context, ...spot, text, regions: [...regions, ...dates] }
  const linked = context.sources.size > 0 ? linkedIn(here, runs) : []
  const isOpen = (region: Region): boolean => {
    const links = overlapping(linked, region)
    const hasOwnDate = overlapping(dates, region).some((date) => overlapping(links, date).length === 0)
    return (hasOwnDate || !isExplained(links, text, region)) && !REDACTED.test(cut(text, region))
  }
  const holes = holesIn(text, regions.filter(isOpen), dates, around)

  const proposals = Array.from(locateAll(here, holes), ([hole, location]): Proposal => {
    // Any line may come first or last.
    const template = isSorted ? `…${location.template.replace(/^…|…$/g, '')}…` : location.template
    const { texts: seen, runs: wanted, expiry } = hole
    const rule = { rule: 'template', ...location, template } as const
    return { ...spot, rule, span: hole, source: sourceAt(here, hole), seen, runs: wanted, expiry }
  })
  if (list) return [listProposal(spot, list), ...proposals]
  if (isSorted) return [{ ...spot, rule: { rule: 'unordered', by: 'line' }, seen: [] }, ...proposals]
  return isPadded ? [{ ...spot, rule: { rule: 'padding' }, seen: [], isForLater: true }, ...proposals] : proposals
}

/** The runs with their lines in the recorded order, if each has the same lines in an order of its own. */
function inRecordedOrder(text: string, runs: string[]): string[] | undefined {
  if (!text.includes('\n')) return undefined
  for (const look of [(line: string) => line, (line: string) => line.replace(/\S*\d\S*/g, '0')]) {
    const sorted = runs.map((run) => {
      const lines = run.split('\n')
      const ordered = positionsByLook(text.split('\n'), lines, look)?.map((at) => lines[at])
      return ordered?.length === lines.length ? ordered.join('\n') : undefined
    })
    const orders = runs.map((run) => run.split('\n').map(look).join('\n'))
    if (varies(orders) && sorted.every((run) => run !== undefined)) return sorted
  }
  return undefined
}

function locateAll({ text, regions }: Text, holes: Hole[]): Map<Hole, Location> {
  const byPattern = new Map<string, Hole[]>()
  for (const hole of holes) append(byPattern, hole.pattern, hole)
  const located = new Map<Hole, Location>()
  const holesOf = ({ template, match }: Location, alike: Hole[]): Array<Hole | undefined> =>
    spansMatched(templateOf({ rule: 'template', template }).matchesIn(text, match), alike)
  let left = MOST_TEMPLATES
  for (const [pattern, alike] of byPattern) {
    const bare = { template: `…${pattern}…` }
    const isEnough = alike.length > FEW_HOLES && !holesOf(bare, alike).includes(undefined)
    for (const hole of alike) {
      if (located.has(hole) || left-- <= 0) continue
      const location = isEnough && hole === alike[0] ? bare : locate(text, hole, regions, alike)
      // Any text at all, with nothing around it to find it by, would excuse other places in the next run.
      if (location.template === '…{lines}…') continue
      for (const found of holesOf(location, alike)) if (found && !located.has(found)) located.set(found, location)
    }
  }
  return located
}

/** The spans that are a link's source, or repeat one in every run. The links are told of them. */
function linkedIn(at: Text, runs: string[]): Region[] {
  const { step, address, text } = at
  const finders = runs.map((run) => counterparts(text, run))
  const found: Region[] = []
  unitsIn(text, (value, start) => {
    const sources = at.sources.get(value)
    if (!sources) return false
    const here = { step, address, text, value, start, end: start + value.length }
    const texts = runs.map((run, nth) => cut(run, finders[nth]?.(here) ?? { start: 0, end: 0 }))
    const own = sources.find(({ source }) => isAt(source, here))
    const repeated = sources
      .filter(({ values }) => values.join('\0') === texts.join('\0'))
      .filter(({ source }) => source.step === step || comesBefore(source.step, step))
      .filter((entry) => mayRepeat(entry, here))
      .map((entry) => ({ entry, weight: weigh(entry.source, here) }))
      .filter(({ weight }) => weight > EVIDENCE.none)
      .sort((a, b) => b.weight - a.weight)[0]?.entry
    const rule = own && linkAt(at, { ...here, texts: own.values })
    if (own) own.rule = () => rule
    else repeated?.places.push(placeOf(here, printPath(at.path)))
    const isLinked = (own ? rule : repeated) !== undefined
    if (isLinked) found.push({ ...here, texts })
    return isLinked
  })
  return found
}

function linkAt({ text, regions, periods, address, path }: Text, region: Region): LinkRule | undefined {
  const value = patternForValue(cut(text, region), region.texts, periods)
  if (value === undefined) return undefined
  const location = locate(text, { ...region, pattern: value, isValue: true }, regions)
  const link = { path: printPath(path.includes(ANY) ? address : path), value }
  return location.template === VALUE ? link : { ...link, ...location }
}

/** A count may rise in step with a short id for a while, so the place must be one for an id. */
function mayRepeat({ source, isShort }: Source, here: Occurrence): boolean {
  if (!isShort || /[A-Za-z]/.test(here.value)) return true
  const lead = here.text.slice(Math.max(0, here.start - 20), here.start)
  const isFirstCell = /(?:^|\n)[|│] *$/.test(lead)
  return (isFirstCell || isCalledAnId(here)) && weigh(source, here) >= EVIDENCE.possible
}

/** An id that nothing sends back is still held to be the same wherever it is repeated. */
function sourceAt(at: Text, hole: Hole): Source | undefined {
  const { step, address, text, sources } = at
  const value = cut(text, hole)
  const isId = /\{(?:uuid|hex|id|token|integer)/.test(hole.pattern) && !/\{now/.test(hole.pattern)
  const occurrence = { step, address, text, value, start: hole.start, end: hole.end }
  const isShort = !isUnique(value)
  const isTelling = isShort
    ? varies(hole.texts) && (isCalledAnId(occurrence) || /[A-Za-z]/.test(value))
    : !sources.has(value)
  if (!isId || !isTelling || step === CONNECTION || at.path.includes(ANY)) return undefined
  const source: Source = { source: occurrence, values: hole.texts, places: [], isShort, rule: () => linkAt(at, hole) }
  append(sources, value, source)
  hole.texts.forEach((now, run) => at.renames[run]?.set(value, now))
  return source
}

export const isAt = (a: Occurrence, b: Occurrence): boolean =>
  a.step === b.step && a.start === b.start && a.address.join('\0') === b.address.join('\0')

/** Whether the linked spans in or around a region are all that differs in it. */
function isExplained(linked: Region[], text: string, region: Region): boolean {
  const holds = (outer: Span, inner: Span): boolean => outer.start <= inner.start && outer.end >= inner.end
  if (linked.some((span) => holds(span, region))) return true
  const inside = linked
    .filter((span) => holds(region, span))
    .map(({ start, end, texts }) => ({ start: start - region.start, end: end - region.start, texts }))
  const filled = (run: number): string => replaceSpans(cut(text, region), inside, ({ texts }) => texts[run] ?? '')
  return inside.length > 0 && region.texts.every((own, run) => own === filled(run))
}
