/** Applies a replay's rules to values that come from no session, for a scenario's `except` and `save`. */
import type { Difference } from '@shared/diff/diff'
import { fitsHole } from '@shared/diff/holes'
import type { Period } from '@shared/diff/times'
import type { JsonObject } from '@shared/json/value'
import type { Rule } from '@shared/replay'
import type { SessionSteps, Step } from '../session/step'
import { withTimeLimit } from '../util/time-limit'
import { Comparer } from './compare'
import { type WholeDifference, withValues } from './describe'
import { linkedSpans } from './rules'
import { cut } from './words'

const PATTERN_MS = 1000
/** Its name is a noun, so that a list takes each of `absentIds` for an id of its own kind. */
const STEP: Step = { number: 1, method: '', params: undefined, name: 'entity', sent: { order: 0, t: 0 }, asks: [] }
const NO_SESSION = { header: {}, steps: [STEP] } as unknown as SessionSteps

export interface Allowed {
  rules: Rule[]
  period: Period | undefined
  /** Ids that no new item of a list may have. */
  absentIds: string[]
  /** The wanted document with other values in the place of this run's own, by which a list knows its own items. */
  unlinked: JsonObject
}

/** `counts` says which differences matter. */
export function differencesUnder(
  { rules, period, absentIds, unlinked }: Allowed,
  wanted: JsonObject,
  found: JsonObject,
  counts: (difference: Difference) => boolean,
): WholeDifference[] {
  const comparer = new Comparer(NO_SESSION, { rules, learned: true }, undefined)
  // A list's rule refuses a new item whose id the run was given in the place of one that the recorded list lacks.
  for (const to of absentIds)
    comparer.links.mappings.push({ step: STEP.number, path: '$', from: '\0', to, isTrusted: false, usedAt: [] })
  comparer.unlinked = unlinked
  const comparison = comparer.compare(STEP, wanted, found, period)
  return comparison.differences.filter(counts).map((difference) => withValues(difference, comparison))
}

/** What a link with this form would take from a text. One that is outside its range, or off the clock, is undefined. */
export function linkedTexts(
  form: { value?: string; template?: string },
  text: string,
  period: Period | undefined,
): Array<string | undefined> {
  const find = (): ReturnType<typeof linkedSpans> => linkedSpans({ rule: 'link', path: '$', ...form }, text)
  const isShort = text.length < 100
  const spans = isShort ? find() : withTimeLimit(PATTERN_MS, 'The template takes too long on this text.', find)
  return spans.map((span) =>
    span.holes.every((hole) => fitsHole(hole, cut(text, hole), period)) ? cut(text, span) : undefined,
  )
}
