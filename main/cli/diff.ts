import { diffSessions } from '../replay/diff-sessions'
import { readNotes } from '../replay/notes'
import { readRecording } from '../replay/recording'
import { textReport } from '../replay/report/text'
import type { Recording } from '../replay/step'
import { asSession } from '../share/foreign'
import { EXIT, type ExitCode, print } from './output'

/** The rules beside the first session apply. */
export async function diff(before: string, after: string, { json }: { json?: boolean }): Promise<ExitCode> {
  const read = async (path: string): Promise<Recording> => ({ ...(await readRecording(await asSession(path))), path })
  const { report } = diffSessions(await read(before), await read(after), (await readNotes(before)).rules)
  await print(json ? `${JSON.stringify({ passed: report.passed, sessions: [report] }, null, 2)}\n` : textReport(report))
  return report.passed ? EXIT.fine : EXIT.failed
}
