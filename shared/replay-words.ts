/** The words in which the reports and the window describe a replay. */
import { describePattern } from './diff/shapes'
import { countOf, formatNumber } from './format'
import {
  type Caveat,
  CONNECTION_STEP,
  type Learned,
  type Mapping,
  type Place,
  type Question,
  type Report,
  type ReportedDifference,
  type Rule,
  type RuleUse,
  type StepResult,
  type StepVerdict,
  type Unchecked,
  type ValueCounts,
} from './replay'
import { presentVerdict } from './verdict'

const MOST_NAMED = 8

export const CONNECTION_TITLE = 'handshake and protocol'

export const VERDICT_MARKS: Record<StepVerdict, string> = {
  same: '✓',
  changed: '≠',
  failed: '✗',
  skipped: '–',
  uncompared: '?',
}

export const stepTitle = ({ method, name }: { method: string; name?: string }): string =>
  name === undefined ? method : `${method} ${name}`

export const resultTitle = (result: StepResult): string =>
  result.step === CONNECTION_STEP
    ? (result.title ?? CONNECTION_TITLE)
    : `${result.step}. ${result.title ?? stepTitle(result)}${result.row ? `, row ${result.row}` : ''}`

const SCENARIO_WORDS: Partial<Record<StepVerdict, string>> = {
  same: 'passed',
  skipped: 'not run',
  uncompared: 'stopped',
}

export const verdictWord = (verdict: StepVerdict, isScenario = false): string =>
  (isScenario ? SCENARIO_WORDS[verdict] : undefined) ?? (verdict === 'uncompared' ? 'not compared' : verdict)

export const describeValues = ({ compared, excused, trusted }: ValueCounts): string =>
  `${countOf(compared, 'value')} compared, ${formatNumber(excused)} excused, ${formatNumber(trusted)} taken on trust`

export function describeUnchecked({ path, count, why, rule }: Unchecked): string {
  const how = { rule: `excused by rule ${rule}`, redaction: 'redacted in the session', trust: 'taken on trust' }[why]
  return `${path}: ${countOf(count, 'value')} ${how}`
}

export function describeUse({ matched, excused, unchanged }: RuleUse): string {
  if (matched === 0) return 'matched nothing'
  if (excused === 0) return `applied to ${countOf(matched, 'place')}`
  return `hides ${countOf(excused, 'value')}${unchanged > 0 ? `, of which ${formatNumber(unchanged)} did not differ` : ''}`
}

export const describePlace = ({ step, path, match }: Place): string =>
  `step ${step}, ${path}${match ? ` (occurrence ${match.join(', ')})` : ''}`

export function describeUnlinked({ unlinked }: Learned): string[] {
  const lines = unlinked.map(
    ({ from, place }) => `${describePlace(place)} equals an id of step ${from}, and was not linked to it.`,
  )
  return lines.length > MOST_NAMED ? [...lines.slice(0, MOST_NAMED), `And ${lines.length - MOST_NAMED} more.`] : lines
}

export function describeQuestion({ value, from, now, place }: Question): string {
  const fate = now === undefined ? 'no longer gives it' : `now gives ${now}`
  return `Step ${place.step} sends ${value} at ${place.path}. Step ${from.step} gave that at ${from.path}, and ${fate}.`
}

export const describeCaveat = ({ step, message }: Caveat): string =>
  `${step === CONNECTION_STEP ? 'The handshake' : `Step ${step}`}: ${message}`

export const outcomeWord = ({ verdict, updated }: Report): string =>
  updated ? 'UPDATED' : presentVerdict(verdict).word

export function describeSessions(reports: Report[], total = reports.length): string {
  const count = (word: string): number => reports.filter((report) => outcomeWord(report) === word).length
  const updated = count('UPDATED') > 0 ? `, and ${count('UPDATED')} updated` : ''
  const scenarios = reports.filter(({ scenario }) => scenario !== undefined).length
  const noun = scenarios === reports.length ? 'scenario' : 'test'
  return `${count('PASS')} of ${countOf(total, scenarios === 0 ? 'session' : noun)} passed${updated}.`
}

export function describeMapping({ step, path, from, to, isTrusted, usedAt }: Mapping): string {
  const sent = usedAt.length > 0 ? `, sent in ${stepsOf(usedAt)}` : ''
  return `${isTrusted ? 'taken on trust' : 'linked'} from step ${step}, ${path}: ${from} → ${to}${sent}`
}

/** A side of a difference, in parts that were excused and parts that were not. */
export function partsOf(
  difference: ReportedDifference,
  side: 'before' | 'after',
): Array<{ text: string; isExcused: boolean }> {
  const text = difference[side] ?? ''
  const cuts = [0, ...(difference.excused?.[side].flat() ?? []), text.length]
  return cuts.slice(1).map((end, at) => ({ text: text.slice(cuts[at], end), isExcused: at % 2 === 1 }))
}

export function describeCounts({
  counts,
  connection,
  scenario,
}: Pick<Report, 'counts' | 'connection' | 'scenario'>): string {
  const parts = Object.entries(counts).filter(([, count]) => count > 0)
  const total = parts.reduce((sum, [, count]) => sum + count, 0)
  const words = parts.map(
    ([verdict, count]) => `${count} ${verdictWord(verdict as StepVerdict, scenario !== undefined)}`,
  )
  const steps = [countOf(total, 'step'), words.join(', ')].filter(Boolean).join(': ')
  return (connection?.verdict ?? 'same') === 'same' ? steps : `${steps}; ${CONNECTION_TITLE} changed`
}

/** What was excused in a value stands between ‹ and ›. */
export const describeDifference = (difference: ReportedDifference): string =>
  difference.note ? `${changeIn(difference)} (${difference.note})` : changeIn(difference)

function changeIn(difference: ReportedDifference): string {
  const { kind, expected } = difference
  const [before, after] = (['before', 'after'] as const).map(
    (side) =>
      difference[side] &&
      partsOf(difference, side)
        .map(({ text, isExcused }) => (isExcused ? `‹${text}›` : text))
        .join(''),
  )
  if (expected !== undefined) return `still ${after}, where a link expects ${expected}`
  if (kind === 'unexpected') return `expected ${before}, got ${after}`
  if (kind === 'slow') return `took ${after}, over the budget of ${before}`
  if (kind === 'reordered') return 'the same items, in another order'
  return kind === 'changed' ? `${before} → ${after}` : `${kind} ${before ?? after}`
}

export function describeRule(rule: Rule): string {
  const scope = [rule.step && `step ${rule.step}`, rule.tool && `tool ${rule.tool}`, rule.method]
    .filter(Boolean)
    .join(', ')
  return [effectOf(rule), scope && `(${scope})`, rule.rule === 'link' && `into ${usersOf(rule.to)}`]
    .filter(Boolean)
    .join(' ')
}

function effectOf(rule: Rule): string {
  switch (rule.rule) {
    case 'ignore':
      return `Ignore ${rule.path}`
    case 'type':
      return `Compare only the type of ${rule.path}`
    case 'optional':
      return `Allow ${rule.path} to be absent`
    case 'grows':
      return `Allow more items in ${rule.path}`
    case 'list':
      return `Allow new ${rule.by ?? 'item'}s in ${rule.path}`
    case 'padding':
      return `Allow columns of any width in ${rule.path}`
    case 'unordered':
      return `Allow any order ${rule.by ? 'of the lines ' : ''}in ${rule.path}`
    case 'template':
      return `Expect ${JSON.stringify(rule.template)} in ${rule.path}`
    case 'keys':
      return `Expect keys like ${JSON.stringify(rule.template)} in ${rule.path}`
    case 'regex':
      return `Ignore ${describePattern(rule.pattern)} in ${rule.path}`
    case 'tolerance':
      return `Allow ${rule.path} to differ by ${rule.within}`
    case 'unrelated':
      return `Send ${rule.path} as it was recorded`
    case 'budget':
      return `Answer within ${rule.ms} ms`
    case 'link':
      return `Carry ${rule.value ? `${JSON.stringify(rule.value)} from ` : ''}${rule.path}`
  }
}

function usersOf(places: Place[] | undefined): string {
  if (!places) return 'later calls'
  return places.length > 0 ? stepsOf(places) : 'no step'
}

function stepsOf(places: Place[]): string {
  const steps = [...new Set(places.map(({ step }) => step))]
  return `step${steps.length > 1 ? 's' : ''} ${steps.slice(0, MOST_NAMED).join(', ')}${steps.length > MOST_NAMED ? '…' : ''}`
}
