/** Writes a session, or a part of it, for other people. */
import { realpath } from 'node:fs/promises'
import { checkPath } from '@shared/diff/path'
import { UserError } from '@shared/errors'
import type { Watch } from '@shared/ipc/jobs'
import type { RedactedValue, Redaction } from '@shared/sessions'
import { indexForFilter } from '../check/index-for-filter'
import { type CopyOptions, redactedBlocks, redactedBytes } from '../redact/redacted-copy'
import { Redactor } from '../redact/redactor'
import type { SessionLine } from '../session/decode'
import { linesToKeep, type RowChoice } from '../session/selection'
import { partOf } from '../util/watch'
import { writeWholeFile } from '../util/write-file'
import { harOf } from './har'

export interface ExportPlan {
  path: string
  /** Without one, nothing is written. */
  target?: string
  format: 'session' | 'har'
  /** By default, all rows. */
  rows?: RowChoice
  redaction: Redaction
}

/** Resolves with what was taken out. */
export async function exportSession(
  { path, target, format, rows, redaction }: ExportPlan,
  watch: Watch = {},
): Promise<RedactedValue[]> {
  redaction.paths.forEach(checkPath)
  const options = rows ? { ...partOf(watch, 1, 2), offsets: await offsetsOf(path, rows, partOf(watch, 0, 2)) } : watch
  const redactor = new Redactor(redaction)
  if (target === undefined) for await (const _block of redactedBlocks(path, redactor, options));
  else if ((await realpath(target).catch(() => target)) === (await realpath(path).catch(() => undefined)))
    throw new UserError('A session is never edited. Export it under another name.')
  else
    await writeWholeFile(target, (format === 'har' ? harText : redactedBytes)(path, redactor, options), {
      newMode: 0o600,
    })
  return redactor.values
}

async function offsetsOf(path: string, rows: RowChoice, watch: Watch): Promise<Set<number>> {
  const index = await indexForFilter(path, 'filter' in rows ? rows.filter : '', watch)
  try {
    return linesToKeep(index, rows)
  } finally {
    index.reader.close()
  }
}

async function* harText(path: string, redactor: Redactor, options: CopyOptions): AsyncGenerator<string> {
  const lines: SessionLine[] = []
  for await (const block of redactedBlocks(path, redactor, options)) for (const { line } of block) lines.push(line)
  yield harOf(path, lines)
}
