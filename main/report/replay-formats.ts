import type { Report } from '@shared/replay'
import { combine, presentVerdict } from '@shared/verdict'
import { htmlReport } from './replay-html'
import { junitReport } from './replay-junit'

/** Each item of a list or member of an object, with what is written before it. */
function* labelled(value: object): Generator<[string, unknown]> {
  if (Array.isArray(value)) for (const item of value) yield ['', item]
  else
    for (const [key, inner] of Object.entries(value)) if (inner !== undefined) yield [`${JSON.stringify(key)}: `, inner]
}

/** What `JSON.stringify` gives with an indent of 2, a piece for each value that is this deep. */
function* jsonPieces(value: unknown, depth: number, line = '\n'): Generator<string> {
  if (depth === 0 || typeof value !== 'object' || value === null) {
    yield JSON.stringify(value, null, 2).replaceAll('\n', line)
    return
  }
  const [opening, closing] = Array.isArray(value) ? '[]' : '{}'
  let isEmpty = true
  for (const [label, inner] of labelled(value)) {
    yield `${isEmpty ? opening : ','}${line}  ${label}`
    yield* jsonPieces(inner, depth - 1, `${line}  `)
    isEmpty = false
  }
  yield `${isEmpty ? opening : line}${closing}`
}

/** `verdict` is that of the whole run, which may have left some files out. */
function* jsonReport(sessions: Report[], verdict = combine(sessions.map((one) => one.verdict))): Iterable<string> {
  yield* jsonPieces({ passed: presentVerdict(verdict).passed, verdict, sessions }, 4)
  yield '\n'
}

/** The reports that can be saved. */
export const REPORT_FORMATS = { html: htmlReport, junit: junitReport, json: jsonReport }
