/** The one way by which a verdict leaves for a report, a terminal or a program. */
import { type Report, resultsOf, type StepResult } from '@shared/replay'
import { KEPT_KEYS } from '../run/conclude'
import type { Comparer } from './compare'
import { describe } from './describe'

export interface Judged {
  report: Report
  comparer: Comparer | undefined
  /** The session that the baseline was held against, where that is not the report's `run`. */
  other?: string
  /** Those known to the run. */
  secrets?: string[]
}

/** Whether it has any text that a server or a session supplied, other than the name of a tool or of the server. */
function quotes(report: Report): boolean {
  const isQuoting = ({ verdict, name = '', unchecked }: StepResult): boolean =>
    verdict !== 'same' || unchecked !== undefined || !/^[\w.-]*$/.test(name)
  const { problems, mappings, rules } = report
  return problems.length + mappings.length + rules.length > 0 || resultsOf(report).some(isQuoting)
}

/** The report without secrets. They are taken out of each value before it is cut down, or half of one would stay. */
export async function publish({ report, comparer, other = report.run, secrets }: Judged): Promise<Report> {
  if (!quotes(report)) return report
  const [{ redactorForReplay }, { Redactor }] = await Promise.all([
    import('../redact/for-replay'),
    import('../redact/redactor'),
  ])
  const redactor = comparer
    ? await redactorForReplay({ baseline: report.session, run: other, secrets })
    : await Redactor.create({ secrets: secrets ?? [], tokens: true, paths: [] })
  const redacted = (result: StepResult): StepResult => {
    const comparison = comparer?.comparisons.get(result.step)
    const slow = result.differences?.filter(({ kind }) => kind === 'slow') ?? []
    if (!comparison || !result.differences) return result
    const listed = comparison.differences.slice(0, result.differences.length - slow.length)
    return {
      ...result,
      differences: [...slow, ...listed.map((found) => describe(found, comparison, (text) => redactor.text(text)))],
    }
  }
  const { connection, steps } = report
  return redactor.data(
    { ...report, connection: connection && redacted(connection), steps: steps.map(redacted) },
    KEPT_KEYS,
  )
}
