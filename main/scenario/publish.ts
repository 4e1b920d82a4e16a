import type { Report, StepResult } from '@shared/replay'
import { KEPT_KEYS } from '../run/conclude'

const SHOWN_LENGTH = 400

/** The same for a written scenario, whose report quotes only where something failed. */
export async function publishScenario(report: Report, secrets: string[]): Promise<Report> {
  if (report.passed || report.run === undefined) return report
  const { redactorForReplay } = await import('../redact/for-replay')
  const redactor = await redactorForReplay({ baseline: report.run, secrets })
  const shown = (text: string | undefined): string | undefined =>
    text && text.length > SHOWN_LENGTH ? `${text.slice(0, SHOWN_LENGTH)}…` : text
  const redacted = (result: StepResult): StepResult => {
    const { differences, ...rest } = redactor.data(result, KEPT_KEYS)
    return {
      ...rest,
      differences: differences?.map((one) => ({ ...one, before: shown(one.before), after: shown(one.after) })),
    }
  }
  const steps = report.steps.map((result) => (result.verdict === 'same' ? result : redacted(result)))
  return { ...redactor.data({ ...report, steps: [] }, KEPT_KEYS), steps }
}
