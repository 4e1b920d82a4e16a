import { REPORT_FORMATS } from '../report/replay-formats'
import { textReport } from '../report/replay-text'
import { readBaseline } from '../replay/baseline'
import { diffSessions } from '../replay/diff-sessions'
import { publish } from '../replay/publish'
import { readSteps } from '../session/steps'
import { EXIT, type ExitCode, print } from './output'

interface Options {
  json?: boolean
  strict?: boolean
  notifications?: boolean
}

/** The rules beside the first session apply. */
export async function diff(before: string, after: string, { json, strict, notifications }: Options): Promise<ExitCode> {
  const baseline = await readBaseline(before, { notifications })
  const other = await readSteps(after, { withNotifications: baseline.notes.notifications })
  const report = await publish(await diffSessions(baseline, other, { isStrict: strict }))
  await print(json ? REPORT_FORMATS.json([report]) : textReport(report))
  return report.passed ? EXIT.fine : EXIT.failed
}
