/** The one way by which a verdict leaves for a report, a terminal or a program. */
import type { Report, StepResult } from '@shared/replay'
import type { Redactor } from '../redact/redactor'
import { KEPT_KEYS, quotesOthers, withVerdict } from '../run/conclude'
import type { Comparer } from './compare'
import { describe } from './describe'

export interface Judged {
  report: Report
  comparer: Comparer
  /** The session that the baseline was held against, where that is not the report's `run`. */
  other?: string
  /** The secrets that the run knew of. */
  secrets?: string[]
}

/** Plain data with each text replaced, but for those under `KEPT_KEYS`. What has no change in it is not copied. */
function withTexts<Data>(data: Data, replace: (text: string) => string): Data {
  if (typeof data === 'string') return replace(data) as Data
  if (typeof data !== 'object' || data === null) return data
  let result = data
  for (const key of Array.isArray(data) ? data.keys() : Object.keys(data)) {
    const inner = data[key as keyof Data]
    if (typeof inner === 'string' && KEPT_KEYS.includes(String(key))) continue
    const replaced = withTexts(inner, replace)
    if (Object.is(replaced, inner)) continue
    if (result === data) result = (Array.isArray(data) ? [...data] : { ...data }) as typeof data
    Object.assign(result, { [key]: replaced })
  }
  return result
}

/** The steps of a long report have few texts between them, so the redactor is shown each of them once. */
function withoutSecrets(report: Report, redactor: Redactor): Report {
  const distinct = new Set<string>()
  withTexts(report, (text) => {
    distinct.add(text)
    return text
  })
  const texts = [...distinct]
  const redactedByText = new Map<string, string>()
  for (const [at, redacted] of redactor.data(texts).entries())
    if (redacted !== texts[at]) redactedByText.set(texts[at]!, redacted)
  return redactedByText.size === 0 ? report : withTexts(report, (text) => redactedByText.get(text) ?? text)
}

/** The report without secrets. They are taken out of each value before it is cut down, or half of one would stay. */
export async function publish({ report, comparer, other = report.run, secrets }: Judged): Promise<Report> {
  if (!quotesOthers(report)) return report
  const { redactorForReplay } = await import('../redact/for-replay')
  const redactor = await redactorForReplay({ baseline: report.session, run: other, secrets, marks: comparer.marks })
  const redacted = (result: StepResult): StepResult => {
    const listed = comparer.listed.get(result.step)
    if (!listed || !result.differences) return result
    const slow = result.differences.filter(({ kind }) => kind === 'slow')
    const described = listed.map((found) => describe(found, (text) => redactor.text(text)))
    return { ...result, differences: [...slow, ...described] }
  }
  const { connection, steps } = report
  const described = { ...report, connection: connection && redacted(connection), steps: steps.map(redacted) }
  return withVerdict(withoutSecrets(described, redactor))
}
