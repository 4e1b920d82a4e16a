import type { Report } from '@shared/replay'
import { combine, presentVerdict } from '@shared/verdict'
import { htmlReport } from './replay-html'
import { junitReport } from './replay-junit'

/** What `JSON.stringify` gives with an indent of 2, a piece for each value that is this deep. */
function* jsonPieces(value: unknown, depth: number, line = '\n'): Generator<string> {
  const isList = Array.isArray(value)
  const isOpened = depth > 0 && typeof value === 'object' && value !== null
  const entries = isOpened ? Object.entries(value).filter(([, inner]) => inner !== undefined) : []
  if (entries.length === 0) yield JSON.stringify(value, null, 2).replaceAll('\n', line)
  const [opening, closing] = isList ? '[]' : '{}'
  for (const [at, [key, inner]] of entries.entries()) {
    yield `${at === 0 ? opening : ','}${line}  ${isList ? '' : `${JSON.stringify(key)}: `}`
    yield* jsonPieces(inner, depth - 1, `${line}  `)
  }
  if (entries.length > 0) yield line + closing
}

/** `verdict` is that of the whole run, which may have left some files out. */
function* jsonReport(sessions: Report[], verdict = combine(sessions.map((one) => one.verdict))): Iterable<string> {
  yield* jsonPieces({ passed: presentVerdict(verdict).passed, verdict, sessions }, 4)
  yield '\n'
}

/** The reports that can be saved. */
export const REPORT_FORMATS = { html: htmlReport, junit: junitReport, json: jsonReport }
