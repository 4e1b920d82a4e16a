/** Keeps every part of a secret out of what Learn offers and says. */
import { valueAt } from '@shared/diff/path'
import type { Learned, Question } from '@shared/replay'
import { redactorForReplay } from '../../redact/for-replay'
import { secretsAt } from '../../redact/mark-rules'
import { withoutParts } from '../../redact/parts'
import type { Redactor } from '../../redact/redactor'
import { overlap } from '../../redact/secret-holes'
import type { SessionSteps } from '../../session/step'
import { answerPair, questionsWithoutSecrets, rulesWithoutSecrets } from '../rule-secrets'
import type { Run } from '../run'
import { cut, textOf } from '../words'
import type { Offer } from './proposal'

const PATH_SEGMENTS = /\['(?:[^'\\]|\\.)*'\]|\.\w+/g

export const redactorAfter = ({ recording, session }: Run): Promise<Redactor> =>
  redactorForReplay({ baseline: recording.path, run: session.path, secrets: session.masker.secrets })

/** A secret that is the same in every run gets no rule, whatever a part of it looks like. */
export function offersWithoutSecrets(offers: Offer[], recording: SessionSteps, redactor: Redactor): Offer[] {
  if (redactor.isIdle) return offers
  const isInFixedSecret = ({ rule, steps: [step], address, span, seen }: Offer): boolean => {
    if (rule.rule !== 'template' || !span || new Set(seen).size !== 1) return false
    const pair = answerPair(step, recording, redactor)
    const isFixed = seen[0] === cut(textOf(valueAt(pair.original, address)) ?? '', span)
    return isFixed && secretsAt(pair, address).some((secret) => overlap(secret, span))
  }
  const kept = offers.filter((offer) => !isInFixedSecret(offer))
  const given = kept.map(({ rule }) => rule)
  const anyKey = (segment: string): string =>
    redactor.found.set.find(segment, { withShort: false }).length > 0 ? '[*]' : segment
  const byRule = new Map<string, Offer>()
  for (const [at, safe] of rulesWithoutSecrets(given, recording, redactor, 'cut').entries()) {
    const hasOwnPath = 'path' in safe && safe.rule !== 'link' && safe.rule !== 'unrelated'
    const rule = hasOwnPath ? { ...safe, path: safe.path.replace(PATH_SEGMENTS, anyKey) } : safe
    // Two holes in one secret have become one rule.
    if (!byRule.has(JSON.stringify(rule))) byRule.set(JSON.stringify(rule), { ...kept[at]!, rule })
  }
  return [...byRule.values()]
}

export function learnedWithoutSecrets(learned: Learned, recording: SessionSteps, redactor: Redactor): Learned {
  if (redactor.isIdle) return learned
  const questions = questionsWithoutSecrets(learned.questions, recording, redactor).map((question): Question => ({
    ...question,
    ...redactor.data({ value: question.value, now: question.now }),
  }))
  const explanations = withoutParts(learned.explanations, redactor.found).map((own, at) => {
    // The redactor has not studied every run, so it may not know what the others had in a secret's place.
    const isSecret = own.excerpt.value !== learned.explanations[at]?.excerpt.value
    return isSecret ? { ...own, seen: [] } : own
  })
  return { ...learned, questions, explanations, caveats: withoutParts(learned.caveats, redactor.found) }
}
