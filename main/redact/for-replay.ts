/** The redactor for what a replay gives out: its reports, and its run as the new baseline. */
import { checkPath } from '@shared/diff/jsonpath'
import type { Watch } from '@shared/ipc/jobs'
import type { JsonText } from '@shared/json/text'
import { asString, isJsonObject, type Json, tryParseJson } from '@shared/json/value'
import { markedType, REDACTED } from '@shared/secrets'
import { replyText } from '../protocol/reply'
import { SessionReader } from '../session/reader'
import type { Step } from '../session/step'
import { readSteps } from '../session/steps'
import { isJsonText } from './json-walk'
import { scalarsOf } from './paths'
import { Redactor } from './redactor'
import { studySession } from './study'

/** How much of the text on each side of a mark is used to find its place in a text that has changed. */
const CONTEXT = 12

/** Tells the redactor what stands now where the baseline has a mark. */
function followMarks(redactor: Redactor, recorded: Json | undefined, now: Json | undefined): void {
  if (now === undefined) return
  if (isJsonObject(recorded) && isJsonObject(now)) {
    for (const [key, item] of recorded) followMarks(redactor, item, now.get(key))
  } else if (Array.isArray(recorded) && Array.isArray(now)) {
    recorded.forEach((item, at) => followMarks(redactor, item, now[at]))
  } else if (typeof recorded !== 'string' || !REDACTED.test(recorded)) return
  else if (markedType(recorded)) {
    const scalars = scalarsOf(now)
    for (const scalar of scalars) redactor.found.addBehindMark(scalar, scalars.length === 1 ? recorded : undefined)
  } else if (isJsonText(recorded) && isJsonText(asString(now) ?? '')) {
    followMarks(redactor, tryParseJson(recorded), tryParseJson(asString(now) ?? ''))
  } else followInText(redactor, recorded, asString(now) ?? '')
}

function followInText(redactor: Redactor, recorded: string, now: string): void {
  const pieces = recorded.split(new RegExp(`(${REDACTED.source})`))
  const ends = new Map(redactor.spansIn(now).map(({ start, end }) => [start, end]))
  let from = 0
  for (let at = 1; at < pieces.length; at += 2) {
    const [before = '', mark, after = ''] = pieces.slice(at - 1, at + 2)
    const lead = now.startsWith(before, from) ? before : before.slice(-CONTEXT)
    const found = now.indexOf(lead, from)
    if (found === -1) continue
    const start = found + lead.length
    const next = after === '' ? now.length : now.indexOf(after.slice(0, CONTEXT), start + 1)
    // When what followed it has changed, a secret that is not known anyway is taken to end with its word.
    from = ends.get(start) ?? (next === -1 ? start + now.slice(start).search(/\s|$/) : next)
    redactor.found.addBehindMark(now.slice(start, from), mark)
  }
}

const textsOf = ({ params, answer, asks }: Step): Array<JsonText | undefined> => [
  params,
  answer && replyText(answer),
  ...asks.flatMap((ask) => [ask.params, ask.reply && replyText(ask.reply)]),
]

export interface ReplayFiles extends Watch {
  /** The session that was replayed. */
  baseline: string
  /** The session that recorded the run, or that the baseline is compared with. */
  run?: string
  /** The secrets that the run knew of. */
  secrets?: string[]
  /** What the comparison found: the value of each mark, and the values that could not be their mark's. */
  marks?: { values: Map<string, Json>; refused?: Set<string> }
}

/**
 * A redactor that has studied both sessions. It takes out what an export would, by the paths that the baseline was
 * exported with, and whatever stands in the run where the baseline has a mark, which keeps that mark.
 */
export async function redactorForReplay({
  baseline,
  run,
  secrets = [],
  marks,
  ...watch
}: ReplayFiles): Promise<Redactor> {
  using baselineReader = new SessionReader(baseline)
  const { redaction = { tokens: true, paths: [] } } = baselineReader.header
  redaction.paths.forEach(checkPath)
  const redactor = await Redactor.create({ ...redaction, secrets })
  await studySession(baselineReader, redactor, watch)
  if (run === undefined) return redactor
  using runReader = new SessionReader(run)
  await studySession(runReader, redactor, watch)
  if (!redactor.found.hasSeenMarks) return redactor
  for (const [mark, value] of marks?.values ?? []) {
    const scalars = scalarsOf(value)
    for (const scalar of scalars) redactor.found.addBehindMark(scalar, scalars.length === 1 ? mark : undefined)
  }
  // With the baseline's mark, such a value would look like no change.
  for (const value of marks?.refused ?? []) {
    const secret = redactor.found.add(value, 'redacted in the baseline')
    if (secret.number === 0) redactor.found.mark(secret)
  }
  const recorded = await readSteps(baseline, watch)
  const now = await readSteps(run, watch)
  for (const step of recorded.steps) {
    const repeated = now.steps[step.number - 1]
    if (!step.isRedacted || repeated?.method !== step.method || repeated.name !== step.name) continue
    const texts = textsOf(repeated)
    textsOf(step).forEach((text, at) => followMarks(redactor, tryParseJson(text ?? ''), tryParseJson(texts[at] ?? '')))
  }
  return redactor
}
