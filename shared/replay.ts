/** What a replay, or a comparison of two sessions, says. `wirescope replay --json` prints these shapes. */
import { describePattern } from './diff/shapes'
import type { ToolChange } from './diff/tool-changes'
import { countOf } from './format'
import type { JsonText } from './json/text'

export interface RuleScope {
  step?: number
  tool?: string
  method?: string
}

export type Rule = RuleScope & { note?: string } & (
    | { rule: 'ignore' | 'type' | 'unordered' | 'link'; path: string }
    | { rule: 'regex'; path: string; pattern: string }
    | { rule: 'tolerance'; path: string; within: number }
    | { rule: 'budget'; ms: number }
  )

export interface StepSetting {
  skip?: boolean
  note?: string
  /** Replaces the recorded arguments. Its strings may hold `${env:X}`. */
  arguments?: JsonText
}

/** The file beside a session. */
export interface SessionNotes {
  name?: string
  notes?: string
  rules: Rule[]
  steps: Record<number, StepSetting | undefined>
}

export type NotesChange =
  | { name: string }
  | { notes: string }
  | { addRules: Rule[] }
  | { removeRule: number }
  | { step: number; setting: StepSetting }

/** `uncompared` was sent or translated, but there was no answer to hold it against. */
export type Verdict = 'same' | 'changed' | 'failed' | 'skipped' | 'uncompared'

export interface ReportedDifference {
  kind: 'changed' | 'added' | 'removed' | 'reordered' | 'slow'
  path: string
  /** JSON text, cut down to the part that differs when it is long. */
  before?: string
  after?: string
}

export interface StepResult {
  step: number
  method: string
  /** The tool, prompt or resource. */
  name?: string
  verdict: Verdict
  /** Why it failed, was skipped or was not compared. */
  reason?: string
  /** From the rules file. */
  note?: string
  tookMs?: number
  differences?: ReportedDifference[]
  /** How many more there were than are listed. */
  moreDifferences?: number
  toolChanges?: ToolChange[]
}

export interface Mapping {
  step: number
  path: string
  from: string
  to: string
}

export interface Report {
  session: string
  /** The server, or the session that it was compared with. */
  target: string
  passed: boolean
  /** What went wrong outside any step. Each of these keeps the run from passing. */
  problems: string[]
  counts: Record<Verdict, number>
  revisions: { recorded?: string; replayed?: string }
  /** The session that recorded this run. */
  run?: string
  tookMs: number
  mappings: Mapping[]
  steps: StepResult[]
}

export const VERDICT_MARKS: Record<Verdict, string> = {
  same: '✓',
  changed: '≠',
  failed: '✗',
  skipped: '–',
  uncompared: '?',
}

export const stepTitle = ({ method, name }: { method: string; name?: string }): string =>
  name === undefined ? method : `${method} ${name}`

export function describeCounts({ counts }: Pick<Report, 'counts'>): string {
  const parts = Object.entries(counts).filter(([, count]) => count > 0)
  const total = parts.reduce((sum, [, count]) => sum + count, 0)
  const words = parts.map(([verdict, count]) => `${count} ${verdict === 'uncompared' ? 'not compared' : verdict}`)
  return [countOf(total, 'step'), words.join(', ')].filter(Boolean).join(': ')
}

export function describeDifference({ kind, before, after }: ReportedDifference): string {
  if (kind === 'slow') return `took ${after}, over the budget of ${before}`
  if (kind === 'reordered') return 'the same items, in another order'
  return kind === 'changed' ? `${before} → ${after}` : `${kind} ${before ?? after}`
}

export function describeRule(rule: Rule): string {
  const scope = [rule.step && `step ${rule.step}`, rule.tool && `tool ${rule.tool}`, rule.method]
    .filter(Boolean)
    .join(', ')
  const path = rule.rule === 'budget' ? '' : rule.path
  const what = {
    ignore: `Ignore ${path}`,
    type: `Compare only the type of ${path}`,
    unordered: `Allow any order in ${path}`,
    link: `Carry ${path} into later calls`,
    regex: `Ignore ${'pattern' in rule && describePattern(rule.pattern)} in ${path}`,
    tolerance: `Allow ${path} to differ by ${'within' in rule && rule.within}`,
    budget: `Answer within ${'ms' in rule && rule.ms} ms`,
  }[rule.rule]
  return scope ? `${what} (${scope})` : what
}
