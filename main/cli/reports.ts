/** The reports of `replay`, `test` and `diff`. */
import type { Report } from '@shared/replay'
import { type Verdict, wholeReasonOf } from '@shared/verdict'
import { REPORT_FORMATS } from '../report/replay-formats'
import { textLines } from '../report/replay-text'
import { print, say, writeReport } from './output'

export interface ReportOptions {
  json?: boolean
  verbose?: boolean
  junit?: string
  html?: string
}

/** A run that could not begin has no steps to show, so its cause goes to stderr like that of any other command. */
export async function printReport(report: Report, { json, verbose }: ReportOptions, isFirst = true): Promise<void> {
  if (report.verdict.status === 'not-begun') return say(wholeReasonOf(report.verdict))
  if (json) return
  if (!isFirst) await print('\n')
  await print(textLines(report, verbose))
}

export async function writeReports(reports: Report[], verdict: Verdict, options: ReportOptions): Promise<void> {
  if (options.json) await print(REPORT_FORMATS.json(reports, verdict))
  if (options.junit) await writeReport(options.junit, REPORT_FORMATS.junit(reports, verdict))
  if (options.html) await writeReport(options.html, REPORT_FORMATS.html(reports, verdict))
}
