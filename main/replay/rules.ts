/** What each rule does to the two sides of a step. */
import type { DiffOptions } from '@shared/diff/diff'
import { finder, hasRegex } from '@shared/diff/jsonpath'
import { type Slot, valueAt } from '@shared/diff/path'
import { fitsHole, type Hole } from '@shared/diff/holes'
import { type Span, type Template, type TemplateMatch, templateOf, wholeMatch } from '@shared/diff/template'
import { type Period, readTime } from '@shared/diff/times'
import { asObject, isJsonNumber, isJsonObject, type JsonObject, kindOfJson } from '@shared/json/value'
import type { Rule, RuleUse } from '@shared/replay'
import { describeMisfit } from '@shared/rule-words'
import { REDACTED } from '@shared/secrets'
import type { Step } from '../session/step'
import type { Links } from './links'
import { bothWays, type Mark, placeholder, type Side, type Sides, type SpanMark } from './side'
import { counterparts, cut, textOf } from './words'

const APPLIED_EARLIER = new Set<Rule['rule']>(['list', 'padding', 'link', 'template', 'keys'])

/** A rule, its number in the file, and what it has done in a run. */
export interface RuleEntry<Kind extends Rule['rule'] = Rule['rule']> {
  rule: Rule & { rule: Kind }
  number: number
  use: Pick<RuleUse, 'matched' | 'excused' | 'unchanged'>
  wasInForce?: boolean
}

export const isOfKind =
  <Kind extends Rule['rule']>(kind: Kind) =>
  (entry: RuleEntry): entry is RuleEntry<Kind> =>
    entry.rule.rule === kind

export { appliesTo } from '../session/step'

export const canBeSlow = ({ rule }: RuleEntry): boolean =>
  rule.rule === 'regex' ||
  ('path' in rule && hasRegex(rule.path)) ||
  ('template' in rule && rule.template !== undefined && templateOf(rule).isOpenEnded)

/**
 * The new text's match for each recorded one. Where the words beside it have changed, it is found by its place, so
 * that those words are all that differs and a link still gets its value.
 */
function partnersOf(
  template: Template,
  olds: TemplateMatch[],
  news: TemplateMatch[],
  text: string,
  now: string,
): Array<(TemplateMatch & { hasMoved?: boolean }) | undefined> {
  if (olds.length === news.length) return news
  const find = counterparts(text, now)
  return olds.map((old) => {
    const span = find(old)
    const match = span && wholeMatch(template.core, cut(now, span))
    if (!span || !match) return undefined
    const holes = match.holes.map((hole) => ({ ...hole, start: hole.start + span.start, end: hole.end + span.start }))
    return news.find(({ start }) => start === span.start) ?? { ...span, holes, hasMoved: true }
  })
}

/** What a hole's text is compared as. A time keeps its format, and only a real one fills the hole. */
function placeholderFor({ type }: Hole, text: string): string {
  if (type === 'integer' || type === 'amount') return placeholder('number')
  return placeholder(type === 'now' || type === 'time' ? `time ${readTime(text)?.format}` : type)
}

/** In an export, a mark may stand where the rule's value did. That does not make the rule a mistake. */
const matchesOf = (found: TemplateMatch[], text: string): number => found.length || Number(REDACTED.test(text))

export function applyTemplate(
  entry: RuleEntry<'template'>,
  { before, after }: Sides,
  period: Period | undefined,
): void {
  const { rule, number } = entry
  const template = templateOf(rule)
  const matchesAt = ({ value }: Slot): TemplateMatch[] => template.matchesIn(textOf(value) ?? '', rule.match)
  const spellings = new Set<string>()
  const markOf = (hole: Span & Hole, text: string): SpanMark => {
    const { start, end } = hole
    return { start, end, hole, why: 'rule', rule: number, as: placeholderFor(hole, text) }
  }
  const markNew = (address: Slot['address'], now: string, hole: Span & Hole, more = {}): void => {
    const text = cut(now, hole)
    // A value that is still the recorded one has not changed, whatever the clock or the range says.
    if (spellings.has(text) || fitsHole(hole, text, period)) after.markSpan(address, { ...markOf(hole, text), ...more })
    else after.explain(address, describeMisfit(hole))
  }

  const recorded = before
    .find(rule.path)
    .map((slot) => ({ ...slot, text: textOf(slot.value) ?? '', olds: matchesAt(slot) }))
  for (const { address, text, olds } of recorded) {
    entry.use.matched += matchesOf(olds, text)
    for (const hole of olds.flatMap(({ holes }) => holes)) {
      spellings.add(cut(text, hole))
      before.markSpan(address, markOf(hole, cut(text, hole)))
    }
  }
  // A hole that the recorded text does not have would excuse nothing that was seen.
  if (spellings.size === 0) return
  const byAddress = new Map(recorded.map((slot) => [slot.address.join('\0'), slot]))
  for (const slot of after.find(rule.path)) {
    const now = textOf(slot.value) ?? ''
    const news = matchesAt(slot)
    const { text = '', olds = [] } = byAddress.get(slot.address.join('\0')) ?? {}
    partnersOf(template, olds, news, text, now).forEach((match, nth) =>
      match?.holes.forEach((hole, at) => {
        const old = olds[nth]?.holes[at]
        markNew(slot.address, now, hole, { recorded: old && cut(text, old), hasMoved: match.hasMoved })
      }),
    )
    for (const hole of news.flatMap(({ holes }) => holes)) markNew(slot.address, now, hole)
  }
}

/** The keys that fit are paired in their order, but for those that both sides have. */
export function applyKeys(entry: RuleEntry<'keys'>, sides: Sides): void {
  const { rule, number } = entry
  const isFit = (key: string): boolean => templateOf(rule).matchesIn(key).length > 0
  for (const [side, other] of bothWays(sides)) {
    for (const { value, address } of side.find(rule.path)) {
      const fitting = [...asObject(value).keys()].filter(isFit)
      const shared = asObject(valueAt(other.document, address))
      if (side === sides.before) entry.use.matched += fitting.length
      for (const [at, key] of fitting.filter((name) => !shared.has(name)).entries())
        side.markKey([...address, key], { why: 'rule', rule: number, as: placeholder(`${number} ${at}`) })
    }
  }
}

/** With neither a template nor a value, a link takes all of the text, whatever it is. */
export function linkedSpans(rule: Rule & { rule: 'link' }, text: string): TemplateMatch[] {
  if (rule.value !== undefined || rule.template !== undefined) return templateOf(rule).matchesIn(text, rule.match)
  return text === '' ? [] : [{ start: 0, end: text.length, holes: [] }]
}

export function applyLink(entry: RuleEntry<'link'>, step: Step, sides: Sides, links: Links, period?: Period): void {
  const { rule, number } = entry
  const { before, after } = sides
  const template = templateOf(rule)
  const slots = after.find(rule.path)

  before.find(rule.path).forEach(({ value, address }, at) => {
    const slot = slots[at]
    const text = textOf(value) ?? ''
    const now = textOf(slot?.value) ?? ''
    const olds = linkedSpans(rule, text)
    entry.use.matched += matchesOf(olds, text)
    if (!slot || now === '') return
    partnersOf(template, olds, linkedSpans(rule, now), text, now).forEach((match, nth) => {
      const old = olds[nth]
      if (!old || !match) return
      const from = cut(text, old)
      const to = cut(now, match)
      const misfit = match.holes.find((hole, at) => {
        const recorded = old.holes[at]
        return cut(now, hole) !== (recorded && cut(text, recorded)) && !fitsHole(hole, cut(now, hole), period)
      })
      if (misfit) return after.explain(slot.address, describeMisfit(misfit))
      const mark: Mark = { why: 'rule', rule: number }
      const { start, end } = old
      if (!links.add({ ...mark, source: { start, end, step, address, text, value: from }, to }, rule.to)) return
      before.markSpan(address, { ...mark, start, end, as: to })
      after.markSpan(slot.address, { ...match, ...mark, recorded: from })
    })
  })
}

/**
 * Applies, in their order, the rules that work on whole values or by a regex. They change `copy`, which is the side's
 * masked copy, and note in `options` the nodes that are compared differently.
 */
export function applyToCopy(
  rules: RuleEntry[],
  side: Side,
  copy: JsonObject,
  sides: Sides,
  options: DiffOptions,
): void {
  const find = finder(copy)
  const other = side === sides.before ? sides.after : sides.before
  for (const entry of rules) {
    const { rule } = entry
    if (rule.rule === 'budget' || APPLIED_EARLIER.has(rule.rule)) continue
    for (const slot of find(rule.path)) {
      const isMatch = applyAt(entry, slot, side, other, options)
      if (isMatch && (side === sides.before || entry.use.matched === 0)) entry.use.matched++
    }
  }
}

/** Returns whether the rule is one for such a value. */
function applyAt({ rule, number }: RuleEntry, slot: Slot, side: Side, other: Side, options: DiffOptions): boolean {
  const { value, set } = slot
  const address = side.original(slot.address)
  const mark: Mark = { why: 'rule', rule: number }
  switch (rule.rule) {
    case 'grows':
      options.growing.set(value, (item) => other.markWhole(other.original(item), mark))
      return Array.isArray(value) || isJsonObject(value)
    case 'unordered':
      if (rule.by && typeof value === 'string') set(value.split('\n').sort().join('\n'))
      else options.unordered.add(value)
      return rule.by ? typeof value === 'string' : Array.isArray(value)
    case 'regex': {
      const text = textOf(value)
      const pattern = new RegExp(rule.pattern, 'g')
      const masked = text?.replace(pattern, '‹matched›')
      if (masked === text) return false
      set(masked)
      for (const { index, 0: found } of textOf(valueAt(side.document, address))?.matchAll(pattern) ?? [])
        if (found !== '') side.markSpan(address, { ...mark, start: index, end: index + found.length })
      return true
    }
    case 'tolerance':
      if (!isJsonNumber(value)) return false
      options.tolerances.set(value, rule.within)
      break
    case 'optional':
      if (valueAt(other.document, slot.address) !== undefined) return true
      set(undefined)
      break
    default:
      set(rule.rule === 'type' ? `‹any ${kindOfJson(value)}›` : undefined)
  }
  side.markWhole(address, mark)
  return true
}
