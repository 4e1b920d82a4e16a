/** The one way by which a verdict leaves for a report, a terminal or a program. */
import type { Report, StepResult } from '@shared/replay'
import { KEPT_KEYS, quotesOthers, withVerdict } from '../run/conclude'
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

/** The report without secrets. They are taken out of each value before it is cut down, or half of one would stay. */
export async function publish({ report, comparer, other = report.run, secrets }: Judged): Promise<Report> {
  if (!quotesOthers(report)) return report
  const { redactorForReplay } = await import('../redact/for-replay')
  const redactor = await redactorForReplay({ baseline: report.session, run: other, secrets })
  const redacted = (result: StepResult): StepResult => {
    const comparison = comparer.comparisons.get(result.step)
    const slow = result.differences?.filter(({ kind }) => kind === 'slow') ?? []
    if (!comparison || !result.differences) return result
    const listed = comparison.differences.slice(0, result.differences.length - slow.length)
    const described = listed.map((found) => describe(found, comparison, (text) => redactor.text(text)))
    return { ...result, differences: [...slow, ...described] }
  }
  const { connection, steps } = report
  const described = { ...report, connection: connection && redacted(connection), steps: steps.map(redacted) }
  return withVerdict(redactor.data(described, KEPT_KEYS))
}
