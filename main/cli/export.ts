import { existsSync, statSync } from 'node:fs'
import { realpath } from 'node:fs/promises'
import { checkPath } from '@shared/diff/jsonpath'
import { UserError } from '@shared/errors'
import { countOf } from '@shared/format'
import { knownSecrets } from '../config/known-secrets'
import { listServers } from '../config/servers'
import { exportSession } from '../export/export'
import { kindOfFile } from '../session/foreign'
import type { OtlpOptions } from './otlp'
import { EXIT, type ExitCode, interruption, print, say } from './output'

interface Options extends OtlpOptions {
  filter?: string
  redact?: string[]
  keepTokens?: boolean
  dryRun?: boolean
  asTest?: boolean
}

/** A dry run lists every value. */
const MOST_LISTED = 1000

async function exportAsSpans(path: string, target: string, options: Options): Promise<ExitCode> {
  const { filter, redact: paths = [], keepTokens, dryRun, asTest, otlpPayloads = false } = options
  if (filter !== undefined || asTest) throw new UserError('--otlp takes the whole session, and makes no test of it.')
  if (/^[\w.-]+:\d+(?:\/|$)/.test(target))
    throw new UserError(`Give the collector’s address with its scheme: http://${target}`)
  if (existsSync(target) && statSync(target).isFile() && kindOfFile(target) === 'session')
    throw new UserError(`${target} is a session, and is never edited. Give the spans another name.`)
  paths.forEach(checkPath)
  if ((await realpath(target).catch(() => target)) === (await realpath(path).catch(() => {})))
    throw new UserError('A session is never edited. Export it under another name.')
  let isWhole = true
  const count = await (
    await import('../export/otlp/export')
  ).exportSpans({
    path,
    target: dryRun ? undefined : target,
    redaction: { secrets: await knownSecrets(), tokens: !keepTokens, paths },
    hasPayloads: otlpPayloads,
    signal: interruption(),
    onDamage: (damage) => (isWhole && say(`Warning: ${damage} Spans may be missing.`), (isWhole = false)),
  })
  say(`${dryRun ? 'Would export' : 'Exported'} ${countOf(count, 'span')} to ${target}.`)
  return isWhole ? EXIT.fine : EXIT.failed
}

/** A target that ends in .har is written as HAR. */
export async function exportFile(file: string, target: string | undefined, options: Options): Promise<ExitCode> {
  const { filter, redact: paths = [], keepTokens, dryRun, asTest, otlp } = options
  if (otlp !== undefined && target === undefined) return exportAsSpans(file, otlp, options)
  if (otlp !== undefined || (target === undefined && !dryRun))
    throw new UserError('Give a file to write, or else --otlp.')
  const format = /\.har$/i.test(target ?? '') ? 'har' : 'session'
  if (asTest && format === 'har') throw new UserError('A HAR file cannot be replayed. Give the test a .jsonl name.')
  const { values, count, remarks, rulesFile, test } = await exportSession(
    {
      path: file,
      target: dryRun ? undefined : target,
      format,
      rows: filter ? { filter } : undefined,
      redaction: { secrets: await knownSecrets(), tokens: !keepTokens, paths },
      test: asTest ? { servers: await listServers(), current: process.cwd() } : undefined,
      mostListed: dryRun ? undefined : MOST_LISTED,
    },
    { signal: interruption() },
  )
  for (const { mark, hint, reason, count: times } of values)
    say(`${mark}  ${hint}  ${reason}, ${countOf(times, 'time')}`)
  if (count > values.length) say(`…and ${countOf(count - values.length, 'more value')}. --dry-run lists them all.`)
  for (const remark of remarks) say(`Warning: ${remark}`)
  if (rulesFile) say(`Its name and rules are in ${rulesFile}.`)
  say(`${dryRun ? 'Would write' : 'Wrote'} ${target ?? 'a copy'}, with ${countOf(count, 'value')} redacted.`)
  if (test) {
    for (const { name, meaning } of test.variables) say(`Set ${name}: ${meaning}.`)
    say(`Run it in ${test.folder}:`)
    await print(`${test.command}\n`)
  }
  return EXIT.fine
}
