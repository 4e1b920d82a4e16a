/** Puts an unclear value to the user, with the change to the rules file for each answer. */
import { printPath } from '@shared/diff/path'
import { VALUE } from '@shared/diff/template'
import type { Place, Question, Rule } from '@shared/replay'
import { answerAdvice } from '@shared/replay-advice'
import { requestOf } from '../document'
import { answerOf, EVIDENCE, type Occurrence, occurrencesIn, placeOf, weigh } from '../evidence'
import { locate } from '../locate'
import { changesBetween, isUuid } from '../words'
import type { Handover } from './relate'
import type { Source } from './sources'

const MOST_QUESTIONS = 20
const MOST_REPEATS = 10

export function unrelatedRule(use: Occurrence): Rule {
  const { step, path, match } = placeOf(use)
  return { rule: 'unrelated', step, path, ...(match && { match }) }
}

function patternOf(values: string[]): string {
  if (values.every((value) => /^\d+$/.test(value))) return '{integer}'
  if (values.every(isUuid)) return '{uuid}'
  return values.every((value) => /^[\w+/=.~-]+$/.test(value)) ? '{token}' : '{text}'
}

/** The step was never answered in this run, so only the names can tell where its answer repeats the value. */
function repeatsOf({ source, use }: Handover): Place[] {
  const { step } = use
  const others = occurrencesIn(step, requestOf(step.params), ({ value }) => value === use.value)
    .map(({ address }) => address.at(-1))
    .filter((key) => typeof key === 'string' && key !== use.address.at(-1))
  const isRepeat = (found: Occurrence): boolean =>
    found.value === use.value &&
    !others.includes(found.address.at(-1)) &&
    (use.value.length > 2 || found.address.at(-1) === use.address.at(-1) || weigh(source, found) >= EVIDENCE.likely)
  const repeats = occurrencesIn(step, answerOf(step), isRepeat)
  return repeats.slice(0, MOST_REPEATS).map((found) => placeOf(found))
}

function linkRule(source: Source, now: string, to: Place[]): Rule {
  const { step, address, text, start, end, trace } = source
  const value = patternOf([source.value, now])
  const location = locate(
    text,
    { start, end, pattern: value, isValue: true },
    changesBetween(text, trace?.text ?? text),
  )
  const within = location.template === VALUE ? {} : location
  return { rule: 'link', step: step.number, path: printPath(address), value, ...within, to }
}

/** Why a step is not sent. */
export interface Unsent {
  reason: string
  questions: Question[]
}

/** `causeOf` says why a step gave nothing, if it did not. */
export function explainUnsent(unclear: Handover[], causeOf: (step: number) => string | undefined): Unsent {
  // Where the source gave nothing at all, the cause is in that step, and there is nothing to settle here.
  const waiting = unclear.find(({ source, isRelated }) => isRelated && causeOf(source.step.number) !== undefined)
  if (waiting) {
    const { value, step } = waiting.source
    const reason = `Not sent: it has ${value} from step ${step.number}, which ${causeOf(step.number)}. The call might change another record.`
    return { reason, questions: [] }
  }
  const suspect = unclear.find(({ source }) => source.suspicion && !source.isAllowed)
  if (suspect) {
    const { value, now = value, step, suspicion } = suspect.source
    const reason = `Not sent: it would have ${now} from step ${step.number}, which ${suspicion}. That may be the id of another record.`
    return { reason, questions: [] }
  }
  const questions = unclear.slice(0, MOST_QUESTIONS).map(questionOf)
  const { value, from, now, place } = questions[0]!
  const fate = now === undefined ? (causeOf(from.step) ?? 'no longer gives it for the same record') : `now gives ${now}`
  const lines = [
    `Not sent: it has ${value} at ${place.path}. Step ${from.step} gave that value, and ${fate}. The call might change another record.`,
    ...answerAdvice(questions[0]!),
  ]
  return { reason: lines.join('\n'), questions }
}

export function questionOf(handover: Handover): Question {
  const { source, use } = handover
  const place = placeOf(use)
  const now = source.now === source.value ? undefined : source.now
  const link =
    now === undefined || source.isKey
      ? undefined
      : { addRules: [linkRule(source, now, [place, ...repeatsOf(handover)])] }
  return { value: use.value, from: placeOf(source), now, place, link, unrelated: { addRules: [unrelatedRule(use)] } }
}
