/** Findings quote the frames that they are about, and their reports go to CI. */
import type { CheckReport } from '@shared/checks'
import { redactorForReplay } from './for-replay'

/** These keys hold Wirescope's own words and the names of files. */
const KEPT_KEYS = ['session', 'revision', 'rule', 'severity', 'consequence', 'link', 'host', 'probe', 'outcome']

/** The report without the secrets of its session, nor any of `secrets`. */
export async function redactedFindings<Report extends CheckReport>(report: Report, secrets: string[]): Promise<Report> {
  const redactor = await redactorForReplay({ baseline: report.session, secrets })
  return redactor.data(report, KEPT_KEYS)
}
