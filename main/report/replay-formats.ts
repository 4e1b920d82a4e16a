import type { Report } from '@shared/replay'
import { combine, presentVerdict, type Verdict } from '@shared/verdict'
import { htmlReport } from './replay-html'
import { junitReport } from './replay-junit'

/** What `JSON.stringify` gives with an indent of 2, a piece for each value that is this deep. */
function* jsonPieces(value: unknown, depth: number, line = '\n'): Generator<string> {
  const isList = Array.isArray(value)
  const entries =
    depth > 0 && typeof value === 'object' && value ? (isList ? value.entries() : Object.entries(value)) : []
  let joint = isList ? '[' : '{'
  for (const [key, inner] of entries) {
    if (inner === undefined && !isList) continue
    yield `${joint}${line}  ${isList ? '' : `${JSON.stringify(key)}: `}`
    yield* jsonPieces(inner ?? null, depth - 1, `${line}  `)
    joint = ','
  }
  yield joint === ',' ? line + (isList ? ']' : '}') : JSON.stringify(value, null, 2).replaceAll('\n', line)
}

/** `verdict` is that of the whole run, which may have left some files out. */
function* jsonReport(
  sessions: Report[],
  verdict: Verdict = combine(sessions.map((report) => report.verdict)),
): Iterable<string> {
  yield* jsonPieces({ passed: presentVerdict(verdict).passed, verdict, sessions }, 4)
  yield '\n'
}

/** The reports that can be saved. */
export const REPORT_FORMATS = { html: htmlReport, junit: junitReport, json: jsonReport }
