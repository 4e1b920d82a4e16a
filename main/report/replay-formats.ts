import type { Report } from '@shared/replay'
import { htmlReport } from './replay-html'
import { junitReport } from './replay-junit'

/** `total` counts the sessions that were to be run. */
function jsonReport(sessions: Report[], total = sessions.length): string {
  return `${JSON.stringify({ passed: sessions.filter(({ passed }) => passed).length === total, sessions }, null, 2)}\n`
}

/** The reports that can be saved. */
export const REPORT_FORMATS = { html: htmlReport, junit: junitReport, json: jsonReport }
