/** Writes a session, or a part of it, for other people. */
import { stat } from 'node:fs/promises'
import { messageOf, UserError } from '@shared/errors'
import type { Watch } from '@shared/ipc/jobs'
import type { Exported, Redaction } from '@shared/sessions'
import { redactedBytes } from '../redact/redacted-copy'
import { Redactor } from '../redact/redactor'
import { checkPaths, Staying, unmatchedRemarks } from '../redact/staying'
import { SessionReader } from '../session/reader'
import type { RowChoice } from '../session/selection'
import { partOf } from '../util/watch'
import { writeWholeFile } from '../util/write-file'
import { harText } from './har'
import { readRules, rulesForExport, writeRules } from './rules-copy'
import { checkTarget } from './target'
import { asTest, type TestPlan } from './test'

export interface ExportPlan {
  path: string
  /** Without one, nothing is written. */
  target?: string
  format: 'session' | 'har'
  /** By default, all rows. */
  rows?: RowChoice
  /** Without it the copy is for Wirescope's own use, and keeps every byte. */
  redaction?: Redaction
  /** Makes it ready to be replayed in a project. */
  test?: TestPlan
  /** How many of the redacted values are listed. By default all are. */
  mostListed?: number
}

/** If its signal stops it, it rejects and leaves the target as it was. `signal.aborted` tells that from a failure. */
export async function exportSession(plan: ExportPlan, watch: Watch = {}): Promise<Exported> {
  const { path, target, format, rows, redaction } = plan
  checkPaths(redaction?.paths ?? [])
  if (target !== undefined) await checkTarget(path, target, format)
  const remarks: string[] = []
  const options = rows ? { ...partOf(watch, 1, 2), offsets: await offsetsOf(path, rows, partOf(watch, 0, 2)) } : watch
  const redactor = redaction && (await Redactor.create(redaction))
  if (redactor && target === undefined) redactor.staying = new Staying()
  let rules: string | undefined
  try {
    if (format === 'session' && redactor) rules = await readRules(path, redactor)
  } catch (error) {
    if (plan.test || !(error instanceof UserError)) throw error
    remarks.push(`The rules do not go along. ${messageOf(error)}`)
  }

  using reader = new SessionReader(path)
  const content =
    format === 'har' && redactor ? harText(reader, redactor, options) : redactedBytes(reader, redactor, options)
  if (target === undefined) for await (const _block of content);
  else await writeWholeFile(target, content, { newMode: 0o600, folderMode: 0o777 })
  remarks.push(...reader.problems.map((problem) => `${problem} The export is not whole either.`))

  remarks.push(...unmatchedRemarks(redactor?.unmatched ?? []))

  const result: Partial<Exported> = { ...redactor?.staying?.listed(plan.mostListed) }
  // A pipe has nothing beside it.
  const isFile = target !== undefined && !target.startsWith('/dev/') && (await stat(target)).isFile()
  if (isFile && redactor && rules !== undefined) {
    let text = await rulesForExport(
      rules,
      { session: path, target, isPart: rows !== undefined, isTest: plan.test !== undefined },
      redactor,
    )
    if (plan.test) {
      const made = await asTest(target, text, plan.test, redactor)
      text = made.rules
      result.test = made.test
      remarks.push(...made.remarks)
    }
    const written = await writeRules(target, text)
    result.rulesFile = written.rulesFile
    remarks.push(...written.remarks)
  }
  return {
    ...result,
    values: redactor?.found.values(plan.mostListed) ?? [],
    count: redactor?.found.replaced.length ?? 0,
    remarks,
  }
}

async function offsetsOf(path: string, rows: RowChoice, watch: Watch): Promise<Set<number>> {
  const { indexForFilter } = await import('../check/index-for-filter')
  const { linesToKeep } = await import('../session/selection')
  using index = await indexForFilter(path, 'filter' in rows ? rows.filter : '', watch)
  return linesToKeep(index, rows)
}
