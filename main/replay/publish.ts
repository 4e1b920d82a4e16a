/** The one way by which a verdict leaves for a report, a terminal or a program. */
import type { Report, StepResult } from '@shared/replay'
import { describeRule } from '@shared/replay-words'
import { REDACTED } from '@shared/secrets'
import type { Redactor } from '../redact/redactor'
import { KEPT_KEYS, quotesOthers, withVerdict } from '../run/conclude'
import { appliesTo } from '../session/step'
import type { Comparer } from './compare'
import { describe } from './describe'

export interface Judged {
  report: Report
  comparer: Comparer
  /** The session that the baseline was held against, where that is not the report's `run`. */
  other?: string
  /** The secrets that the run knew of. */
  secrets?: string[]
}

/** The report with its rules, and those that its questions offer, written so that they quote no part of a secret. */
async function withSafeRules(report: Report, comparer: Comparer, redactor: Redactor): Promise<Report> {
  const { questionsWithoutSecrets, rulesWithoutSecrets } = await import('./rule-secrets')
  const { recording, givenRules } = comparer
  const safe = rulesWithoutSecrets(givenRules, recording, redactor, 'mark')
  const rules = report.rules.map((use) => {
    const rule = safe[use.rule - 1]
    return rule && rule !== givenRules[use.rule - 1] ? { ...use, description: describeRule(rule) } : use
  })
  const asked = report.steps.flatMap(({ questions = [] }) => questions)
  const shown = new Map(questionsWithoutSecrets(asked, recording, redactor).map((own, at) => [asked[at], own]))
  const quoting = givenRules.filter((rule, at) => rule !== safe[at])
  // A difference's note gives the bounds of the hole that a value did not fit.
  const withoutNotes = (result: StepResult): StepResult => {
    const step = recording.steps[result.step - 1]
    if (!result.differences || !step || !quoting.some((rule) => appliesTo(rule, step))) return result
    const differences = result.differences.map((own) =>
      REDACTED.test(own.before ?? '') ? { ...own, note: undefined } : own,
    )
    return { ...result, differences }
  }
  const steps = report.steps.map(withoutNotes).map((result) => {
    if (!result.questions?.length) return result
    const questions = result.questions.map((question) => shown.get(question) ?? question)
    const [given = '', offered = ''] = [result.questions, questions].map(([first]) =>
      JSON.stringify(first?.link?.addRules[0]),
    )
    return { ...result, questions, reason: result.reason?.replace(given, () => offered) }
  })
  return { ...report, rules, steps }
}

/** The report without secrets. They are taken out of each value before it is cut down, or half of one would stay. */
export async function publish({ report, comparer, other = report.run, secrets }: Judged): Promise<Report> {
  if (!quotesOthers(report)) return report
  const { redactorForReplay } = await import('../redact/for-replay')
  const redactor = await redactorForReplay({ baseline: report.session, run: other, secrets, marks: comparer.marks })
  const redacted = (result: StepResult): StepResult => {
    const listed = comparer.listed.get(result.step)
    if (!listed || !result.differences) return result
    const slow = result.differences.filter(({ kind }) => kind === 'slow')
    const described = listed.map((found) => describe(found, (text) => redactor.text(text)))
    return { ...result, differences: [...slow, ...described] }
  }
  const { connection, steps } = report
  const described = { ...report, connection: connection && redacted(connection), steps: steps.map(redacted) }
  return withVerdict(redactor.data(await withSafeRules(described, comparer, redactor), KEPT_KEYS))
}
