import { diff, type Difference, noLeeway } from '@shared/diff/diff'
import { finder, printPath } from '@shared/diff/path'
import { toolChanges } from '@shared/diff/tool-changes'
import { UserError } from '@shared/errors'
import { formatDuration } from '@shared/format'
import { quote } from '@shared/json/text'
import { asArray, asObject, type Json, type JsonObject, printJson } from '@shared/json/value'
import type { ReportedDifference, Rule, StepResult } from '@shared/replay'
import { MODERN_REVISION } from '@shared/revisions'
import { REDACTED } from '@shared/secrets'
import { replyText } from '../protocol/reply'
import type { Observation, SessionSteps, Step } from '../session/step'
import { withTimeLimit } from '../util/time-limit'
import { applyRules, documentOf } from './document'
import { Handles } from './handles'

const MOST_DIFFERENCES = 100
const SHOWN_LENGTH = 160
const REGEX_MS = 2000

/** The two sides of a step that differed, after handles and rules. */
export interface Sides {
  before: JsonObject
  after: JsonObject
  differences: Difference[]
}

/** Holds the answers of one run against those of a session. */
export class Comparer {
  readonly handles: Handles
  readonly sides = new Map<number, Sides>()
  private readonly acrossEras: boolean

  constructor(
    recording: SessionSteps,
    private readonly rules: Rule[],
    otherRevision: string | undefined,
  ) {
    this.handles = new Handles(recording.steps)
    this.acrossEras = (recording.revision === MODERN_REVISION) !== (otherRevision === MODERN_REVISION)
  }

  judge(step: Step, seen: Observation): Partial<StepResult> & Pick<StepResult, 'verdict'> {
    const rules = this.rules.filter((rule) => appliesTo(rule, step))
    const slow = rules.flatMap((rule): ReportedDifference[] =>
      rule.rule === 'budget' && (seen.tookMs ?? 0) > rule.ms
        ? [{ kind: 'slow', path: 'time', before: formatDuration(rule.ms), after: formatDuration(seen.tookMs ?? 0) }]
        : [],
    )
    try {
      const sides = this.isIdentical(step, seen) ? undefined : this.compare(step, seen, rules)
      const { differences = [] } = sides ?? {}
      if (differences.length + slow.length === 0) return { verdict: 'same' }
      if (sides) this.sides.set(step.number, sides)
      const tools = (document?: JsonObject): Json[] => asArray(asObject(document?.get('result')).get('tools'))
      const isToolList = step.method === 'tools/list' && sides?.before.has('result') && sides.after.has('result')
      return {
        verdict: 'changed',
        differences: [...slow, ...differences.slice(0, MOST_DIFFERENCES).map(report)],
        moreDifferences: Math.max(0, differences.length - MOST_DIFFERENCES) || undefined,
        toolChanges: isToolList ? toolChanges(tools(sides?.before), tools(sides?.after)) : undefined,
      }
    } catch (error) {
      if (!(error instanceof UserError)) throw error
      return { verdict: 'failed', reason: `It could not be compared: ${error.message}` }
    }
  }

  private isIdentical({ answer, asks }: Step, seen: Observation): boolean {
    if (!answer || !seen.answer || !this.handles.isEmpty || asks.length + seen.asks.length > 0) return false
    return 'result' in answer === 'result' in seen.answer && replyText(answer) === replyText(seen.answer)
  }

  private compare(step: Step, seen: Observation, rules: Rule[]): Sides {
    const recorded = documentOf(step.method, step, this.acrossEras)
    const after = documentOf(step.method, seen, this.acrossEras)
    this.handles.learn(step.number, recorded, after)
    for (const rule of rules) {
      if (rule.rule !== 'link') continue
      const now = finder(after)(rule.path)
      finder(recorded)(rule.path).forEach(({ value }, at) =>
        this.handles.link(step.number, rule.path, value, now[at]?.value ?? null),
      )
    }

    const before = asObject(this.handles.translate(recorded))
    const leeway = { ...noLeeway(), wildcard: step.isRedacted || seen.isRedacted ? REDACTED : undefined }
    const apply = (): void => [before, after].forEach((side) => applyRules(step.method, side, rules, leeway))
    if (!rules.some(({ rule }) => rule === 'regex')) apply()
    else withTimeLimit(REGEX_MS, 'a regex rule takes too long on this answer. Make its pattern simpler.', apply)
    return { before, after, differences: diff(before, after, leeway) }
  }
}

function appliesTo({ step, tool, method }: Rule, { number, method: called, name }: Step): boolean {
  return (
    (step ?? number) === number &&
    (method ?? called) === called &&
    (tool === undefined || (called === 'tools/call' && tool === name))
  )
}

function report({ kind, path, before, after }: Difference): ReportedDifference {
  let from = 0
  if (typeof before === 'string' && typeof after === 'string' && Math.max(before.length, after.length) > SHOWN_LENGTH) {
    while (from < before.length && before[from] === after[from]) from++
    from = Math.max(0, from - SHOWN_LENGTH / 4)
  }
  const shown = (value: Json | undefined): string | undefined => {
    if (value === undefined) return undefined
    const text = typeof value === 'string' ? value : printJson(value)
    const part = `${from > 0 ? '…' : ''}${text.slice(from, from + SHOWN_LENGTH)}${text.length > from + SHOWN_LENGTH ? '…' : ''}`
    return typeof value === 'string' ? quote(part) : part
  }
  return { kind, path: printPath(path), before: shown(before), after: shown(after) }
}
