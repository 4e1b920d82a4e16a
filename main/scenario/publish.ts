import type { Report, StepResult } from '@shared/replay'
import { KEPT_KEYS, quotesOthers, withVerdict } from '../run/conclude'

const SHOWN_LENGTH = 400

function cut(text: string | undefined): string | undefined {
  return text && text.length > SHOWN_LENGTH ? `${text.slice(0, SHOWN_LENGTH)}…` : text
}

/** A scenario's report without secrets. They are taken out of each value before it is cut down. */
export async function publishScenario(report: Report, run: string, secrets: string[]): Promise<Report> {
  if (!quotesOthers(report)) return report
  const { redactorForReplay } = await import('../redact/for-replay')
  const redactor = await redactorForReplay({ baseline: run, secrets })
  const { steps, ...rest } = redactor.data(report, KEPT_KEYS)
  const shortened = (result: StepResult): StepResult => ({
    ...result,
    differences: result.differences?.map((one) => ({ ...one, before: cut(one.before), after: cut(one.after) })),
  })
  return withVerdict({ ...rest, steps: steps.map(shortened) })
}
