import { UserError } from '@shared/errors'
import { countOf } from '@shared/format'
import { knownSecrets } from '../config/known-secrets'
import { listServers } from '../config/servers'
import { exportSession } from '../export/export'
import { EXIT, type ExitCode, print, say } from './output'

interface Options {
  filter?: string
  redact?: string[]
  keepTokens?: boolean
  dryRun?: boolean
  asTest?: boolean
}

/** A dry run lists every value. */
const MOST_LISTED = 1000

/** A target that ends in .har is written as HAR. */
export async function exportFile(
  file: string,
  target: string,
  { filter, redact: paths = [], keepTokens, dryRun, asTest }: Options,
): Promise<ExitCode> {
  const format = /\.har$/i.test(target) ? 'har' : 'session'
  if (asTest && format === 'har') throw new UserError('A HAR file cannot be replayed. Give the test a .jsonl name.')
  const { values, count, remarks, rulesFile, test } = await exportSession({
    path: file,
    target: dryRun ? undefined : target,
    format,
    rows: filter ? { filter } : undefined,
    redaction: { secrets: await knownSecrets(), tokens: !keepTokens, paths },
    test: asTest ? { servers: await listServers() } : undefined,
    mostListed: dryRun ? undefined : MOST_LISTED,
  })
  for (const { mark, hint, reason, count: times } of values)
    say(`${mark}  ${hint}  ${reason}, ${countOf(times, 'time')}`)
  if (count > values.length) say(`…and ${countOf(count - values.length, 'more value')}. --dry-run lists them all.`)
  for (const remark of remarks) say(`Warning: ${remark}`)
  if (rulesFile) say(`Its name and rules are in ${rulesFile}.`)
  say(`${dryRun ? 'Would write' : 'Wrote'} ${target}, with ${countOf(count, 'value')} redacted.`)
  if (test) {
    for (const { name, meaning } of test.variables) say(`Set ${name}: ${meaning}.`)
    say(`Run it in ${test.folder}:`)
    await print(`${test.command}\n`)
  }
  return EXIT.fine
}
