import { diff, type Difference, exactOptions } from '@shared/diff/diff'
import type { Period } from '@shared/diff/times'
import { toolChanges } from '@shared/diff/tool-changes'
import { UserError } from '@shared/errors'
import { formatDuration } from '@shared/format'
import { asArray, asObject, type Json, type JsonObject } from '@shared/json/value'
import { listNameOf, LISTS } from '@shared/lists'
import {
  type Judgement,
  noValues,
  type ReportedDifference,
  type Rule,
  type RuleUse,
  type SessionNotes,
} from '@shared/replay'
import { describeRule } from '@shared/replay-words'
import { MODERN_REVISION } from '@shared/revisions'
import { describeOutcome } from '../client/peer'
import { replyText } from '../protocol/reply'
import type { SessionSteps, Step } from '../session/step'
import { withTimeLimit } from '../util/time-limit'
import { append } from '../util/append'
import { arrangedSides } from './arrange'
import { Carrier } from './carry/carrier'
import { describe, type WholeDifference, withValues } from './describe'
import { DetailLimit } from './detail-limit'
import { documentOf, type Seen, type View } from './document'
import { Links } from './links'
import { Marks, trustUntypedMarks } from './redacted'
import {
  appliesTo,
  applyKeys,
  applyLink,
  applyTemplate,
  applyToCopy,
  canBeSlow,
  isOfKind,
  type RuleEntry,
} from './rules'
import type { Side, Sides } from './side'
import { tally } from './tally'
import { markOnTrust } from './trust'
import { withoutRepeats } from './twins'

const MOST_LISTED = 100
const MOST_SHARED_COUNTS = 2000
const PATTERN_MS = 2000
const NONE_LISTED: ReportedDifference[] = []

type Counts = Pick<Judgement, 'values' | 'unchecked'>

export interface Comparison extends Sides {
  differences: Difference[]
  /** Why a secret is among them. */
  reason?: string
}

/** Holds the answers of one run against those of a session, in the order in which they come. */
export class Comparer {
  readonly links: Links
  readonly carrier: Carrier
  readonly marks: Marks
  readonly view: View
  /** The comparison of each step that differed, and with `keepsAll`, of each that had something excused. */
  readonly comparisons = new Map<number, Comparison>()
  /** The differences that each step's result lists, before their values were cut down. */
  readonly listed = new Map<number, WholeDifference[]>()
  /** Set when only a report is wanted. No comparison is kept then, and only so many steps list their differences. */
  readonly limit: DetailLimit | undefined
  /** Set for a scenario, whose expected document has this run's values already. It is that document without them. */
  unlinked: JsonObject | undefined
  private readonly sharedCounts = new Map<string, Counts>()
  private readonly rules: RuleEntry[]
  /** The rules for any step are under `undefined`. */
  private readonly rulesByStep = new Map<number | undefined, RuleEntry[]>()
  private readonly isLearned: boolean

  constructor(
    readonly recording: SessionSteps,
    notes: Pick<SessionNotes, 'rules' | 'learned' | 'notifications' | 'marks'> & Partial<Pick<SessionNotes, 'steps'>>,
    otherRevision: string | undefined,
    private readonly keepsAll = false,
    isForReport = false,
  ) {
    this.limit = isForReport && !keepsAll ? new DetailLimit() : undefined
    this.links = new Links(recording.steps, notes.steps)
    this.carrier = new Carrier(recording, notes, this.links)
    this.marks = new Marks(notes.marks)
    this.isLearned = notes.learned === true
    this.view = {
      acrossEras: (recording.revision === MODERN_REVISION) !== (otherRevision === MODERN_REVISION),
      withNotifications: notes.notifications,
    }
    this.rules = notes.rules.map((rule, at) => ({
      rule,
      number: at + 1,
      use: { matched: 0, excused: 0, unchanged: 0 },
    }))
    for (const entry of this.rules) append(this.rulesByStep, entry.rule.step, entry)
  }

  get givenRules(): Rule[] {
    return this.rules.map(({ rule }) => rule)
  }

  /** A rule for steps that this run left out is not listed: it had no chance to match. */
  get uses(): RuleUse[] {
    return this.rules
      .filter(({ rule, wasInForce }) => wasInForce || !this.recording.steps.some((step) => appliesTo(rule, step)))
      .map(({ rule, number, use }) => ({ rule: number, description: describeRule(rule), ...use }))
  }

  judge(step: Step, seen: Seen): Judgement {
    const rules = this.rulesFor(step)
    const slow: ReportedDifference[] = []
    for (const budget of rules.filter(isOfKind('budget'))) {
      const { tookMs = 0 } = seen
      budget.use.matched++
      if (tookMs > budget.rule.ms)
        slow.push({ kind: 'slow', path: 'time', before: formatDuration(budget.rule.ms), after: formatDuration(tookMs) })
    }
    for (const { address, from, to } of seen.fresh ?? [])
      this.links.add({
        why: 'link',
        to,
        source: { step, address, text: from, value: from, start: 0, end: from.length },
      })
    const isIdentical = this.isIdentical(step, seen)
    const judgement = orFailed(() => {
      if (step.isRedacted) this.marks.takeSent(step.params, seen)
      const recorded = documentOf(step.method, step, this.view)
      const now = isIdentical ? recorded : documentOf(step.method, seen, this.view)
      const comparison = this.compare(step, recorded, now, seen.period, step.isRedacted || seen.isRedacted)
      return this.conclude(step, comparison, slow)
    })
    // An answer that is too deep to be read still counts, as one value, when its text is the same.
    if (judgement.verdict === 'failed' && rules.length === 0 && isIdentical)
      return { verdict: 'same', values: { ...noValues(), compared: 1 } }
    if (judgement.differences?.length) judgement.reason = newErrorOf(step, seen) ?? judgement.reason
    return judgement
  }

  /** Holds any two documents against each other, under the rules for this step. */
  compare(step: Step, recorded: JsonObject, now: JsonObject, period?: Period, isRedacted = false): Comparison {
    const own = this.rulesFor(step)
    const revealed = isRedacted ? this.marks.reveal(recorded, now, own) : undefined
    const rules = revealed?.rules ?? own
    const sources = this.carrier.take(step, revealed?.before ?? recorded, revealed?.after ?? now)
    const sides = arrangedSides(step, revealed?.before ?? recorded, revealed?.after ?? now, rules, {
      steps: this.recording.steps,
      links: this.links,
      unlinked: this.unlinked,
    })
    const options = { ...exactOptions(), isAlike: revealed && this.marks.areAlike }
    const mask = (): [JsonObject, JsonObject] => {
      if (isRedacted && !this.recording.header.redaction) trustUntypedMarks(sides)
      for (const link of rules.filter(isOfKind('link'))) applyLink(link, step, sides, this.links, period)
      if (!this.isLearned) markOnTrust(sources, sides, this.links)
      this.links.markRepeats(step, sides)
      for (const template of rules.filter(isOfKind('template'))) applyTemplate(template, sides, period)
      for (const keys of rules.filter(isOfKind('keys'))) applyKeys(keys, sides)
      revealed?.mark(sides)
      const before = sides.before.masked(this.links.keyIn(sides.after))
      const after = sides.after.masked()
      const list = listNameOf(step.method)
      const items = list && asObject(before.get('result')).get(LISTS[list].key)
      if (list && items) options.keys.set(items, LISTS[list].id)
      applyToCopy(rules, sides.before, before, sides, options)
      applyToCopy(rules, sides.after, after, sides, options)
      return [before, after]
    }
    const complaint = 'a regex or a template takes too long on this answer. Make it simpler.'
    const [before, after] = rules.some(canBeSlow) ? withTimeLimit(PATTERN_MS, complaint, mask) : mask()
    const differences = withoutRepeats(diff(before, after, options), sides.after.twins)
    for (const source of sources) source.isAllowed = differences.length === 0
    return { ...sides, differences, reason: revealed?.explain(differences) }
  }

  /** `more` are failures that were found in some other way. */
  conclude(step: Step, comparison: Comparison, more: ReportedDifference[] = []): Judgement {
    const { before, after, differences } = comparison
    const { values, unchecked } = tally(comparison)
    for (const { rule = 0, count, unchanged } of unchecked) {
      const use = this.rules[rule - 1]?.use
      if (use) Object.assign(use, { excused: use.excused + count, unchanged: use.unchanged + unchanged })
    }
    const listed = unchecked.slice(0, MOST_LISTED).map(({ path, count, why, rule }) => ({ path, count, why, rule }))
    const counted = this.shared(listed.length > 0 ? { values, unchecked: listed } : { values })
    const count = differences.length + more.length
    if (count > 0 && this.limit?.admits(step) === false)
      return { verdict: 'changed', differences: NONE_LISTED, moreDifferences: count, ...counted }
    if (!this.limit && (differences.length > 0 || (this.keepsAll && (before.isMarked || after.isMarked))))
      this.comparisons.set(step.number, comparison)
    if (count === 0) return { verdict: 'same', ...counted }
    const whole = differences.slice(0, MOST_LISTED).map((found) => withValues(found, comparison))
    // If parts of the first answers lived on, V8 would expect the same of all later ones, and collect them late.
    this.listed.set(step.number, this.limit ? structuredClone(whole) : whole)
    const tools = ({ document }: Side): Json[] => asArray(asObject(document.get('result')).get('tools'))
    const hasTools = step.method === 'tools/list' && before.document.has('result') && after.document.has('result')
    return {
      verdict: 'changed',
      reason: comparison.reason,
      differences: [...more, ...whole.map((found) => describe(found))],
      moreDifferences: Math.max(0, differences.length - MOST_LISTED) || undefined,
      toolChanges: hasTools && differences.length > 0 ? toolChanges(tools(before), tools(after)) : undefined,
      ...counted,
    }
  }

  /** The calls of one tool mostly have the same counts, so their results hold one copy between them. */
  private shared(counts: Counts): Counts {
    const key = JSON.stringify(counts)
    const known = this.sharedCounts.get(key)
    if (known) return known
    if (this.sharedCounts.size >= MOST_SHARED_COUNTS) this.sharedCounts.clear()
    this.sharedCounts.set(key, counts)
    return counts
  }

  private rulesFor(step: Step): RuleEntry[] {
    const rules = [undefined, step.number]
      .flatMap((number) => this.rulesByStep.get(number) ?? [])
      .filter(({ rule }) => rule.rule !== 'unrelated' && appliesTo(rule, step))
    for (const entry of rules) entry.wasInForce = true
    return rules.sort((a, b) => a.number - b.number)
  }

  private isIdentical({ answer, asks, isRedacted }: Step, seen: Seen): boolean {
    if (isRedacted || !this.links.isEmpty) return false
    if (!answer || !seen.answer || asks.length + seen.asks.length > 0 || this.view.withNotifications) return false
    return 'result' in answer === 'result' in seen.answer && replyText(answer) === replyText(seen.answer)
  }
}

/** The server's own words, if it now gives a JSON-RPC error where the session has a result. */
function newErrorOf({ answer: recorded }: Step, { answer, tookMs = 0 }: Seen): string | undefined {
  if (!recorded || 'error' in recorded || !answer || 'result' in answer) return undefined
  return describeOutcome({ status: 'error', id: 'null', json: answer.error, isError: false, tookMs })
}

/** An answer that is too deep, or a rule that is too slow, fails its step and not the run. */
export function orFailed(judge: () => Judgement): Judgement {
  try {
    return judge()
  } catch (error) {
    if (!(error instanceof UserError)) throw error
    return { verdict: 'failed', reason: `It could not be compared: ${error.message}` }
  }
}
