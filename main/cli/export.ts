import { countOf } from '@shared/format'
import { knownSecrets } from '../config/known-secrets'
import { exportSession } from '../export/export'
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
  const values = await exportSession({
    path: file,
    target: dryRun ? undefined : target,
    format: /\.har$/i.test(target) ? 'har' : 'session',
    rows: filter ? { filter } : undefined,
    redaction: { secrets: await knownSecrets(), tokens: !keepTokens, paths },
  })
  for (const { mark, hint, reason, count } of values) say(`${mark}  ${hint}  ${reason}, ${countOf(count, 'time')}`)
  say(`${dryRun ? 'Would write' : 'Wrote'} ${target}, with ${countOf(values.length, 'value')} redacted.`)
  return EXIT.fine
}
