/** Holds rules against the secrets of the answers that they are for. */
import { printJson, tryParseJson } from '@shared/json/value'
import type { Question, Rule } from '@shared/replay'
import { type AnswerPair, type Beside, markRules } from '../redact/mark-rules'
import type { Redactor } from '../redact/redactor'
import { appliesTo, type SessionSteps, type Step } from '../session/step'
import { CONNECTION, handshakeOf } from './connection'
import { documentOf } from './document'

const VIEW = { withNotifications: true }

export function answerPair(step: Step, recording: SessionSteps, redactor: Redactor): AnswerPair {
  const original = step === CONNECTION ? handshakeOf(recording.greeting, false) : documentOf(step.method, step, VIEW)
  const redacted = tryParseJson(redactor.text(printJson(original))) ?? null
  return { original, redacted, isFor: (rule) => appliesTo(rule, step) }
}

/** The same rules in the same order, written anew where they quote a part of a secret. */
export function rulesWithoutSecrets(
  rules: Rule[],
  recording: SessionSteps,
  redactor: Redactor,
  beside: Beside,
): Rule[] {
  const quoting = rules.filter((rule) => ['template', 'link', 'regex'].includes(rule.rule))
  if (quoting.length === 0 || redactor.isIdle) return rules
  const numbers = new Set(quoting.map(({ step }) => step))
  const unnumbered = quoting.filter(({ step }) => step === undefined)
  function* pairs(): Iterable<AnswerPair> {
    for (const step of [CONNECTION, ...recording.steps])
      if (numbers.has(step.number) || unnumbered.some((rule) => appliesTo(rule, step)))
        yield answerPair(step, recording, redactor)
  }
  return markRules(rules, pairs(), beside).rules
}

/** A question is the same object unless the link that it offers has been written anew. */
export function questionsWithoutSecrets(
  questions: Question[],
  recording: SessionSteps,
  redactor: Redactor,
): Question[] {
  const offered = questions.flatMap(({ link }) => link?.addRules ?? [])
  const safe = new Map(rulesWithoutSecrets(offered, recording, redactor, 'cut').map((rule, at) => [offered[at], rule]))
  return questions.map((question) => {
    const given = question.link?.addRules ?? []
    const addRules = given.map((rule) => safe.get(rule) ?? rule)
    return addRules.every((rule, at) => rule === given[at]) ? question : { ...question, link: { addRules } }
  })
}
