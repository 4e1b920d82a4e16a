import { textReport } from '../report/replay-text'
import { diffSessions } from '../scenario/diff-sessions'
import { readNotes } from '../session/notes'
import { readSteps } from '../session/steps'
import { EXIT, type ExitCode, print } from './output'

/** The rules beside the first session apply. */
export async function diff(before: string, after: string, { json }: { json?: boolean }): Promise<ExitCode> {
  const { report } = await diffSessions(
    await readSteps(before),
    await readSteps(after),
    (await readNotes(before)).rules,
  )
  await print(json ? `${JSON.stringify({ passed: report.passed, sessions: [report] }, null, 2)}\n` : textReport(report))
  return report.passed ? EXIT.fine : EXIT.failed
}
