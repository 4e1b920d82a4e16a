import { checkPath } from '@shared/diff/path'
import { countOf } from '@shared/format'
import { linesToKeep } from '../log/selection'
import { type ExportOptions, exportSession, previewRedaction } from '../share/export'
import { asSession } from '../share/foreign'
import { knownSecrets } from '../share/known-secrets'
import { EXIT, type ExitCode, say } from './output'

interface Options {
  filter?: string
  redact?: string[]
  keepTokens?: boolean
  dryRun?: boolean
}

/** A target that ends in .har is written as HAR. */
export async function exportFile(
  file: string,
  target: string,
  { filter, redact: paths = [], keepTokens, dryRun }: Options,
): Promise<ExitCode> {
  paths.forEach(checkPath)
  const session = await asSession(file)
  const options: ExportOptions = { format: /\.har$/i.test(target) ? 'har' : 'session' }
  if (filter) options.offsets = await linesToKeep(session, { filter })
  const redaction = { secrets: await knownSecrets(), tokens: !keepTokens, paths }
  const values = await (dryRun
    ? previewRedaction(session, redaction, options)
    : exportSession(session, target, redaction, options))
  for (const { mark, hint, reason, count } of values) say(`${mark}  ${hint}  ${reason}, ${countOf(count, 'time')}`)
  say(`${dryRun ? 'Would write' : 'Wrote'} ${target}, with ${countOf(values.length, 'value')} redacted.`)
  return EXIT.fine
}
