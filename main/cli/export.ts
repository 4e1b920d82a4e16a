import { commandLine } from '@shared/command-line'
import { UserError } from '@shared/errors'
import { describeStaying, type ExportResult, MAY_MISS } from '@shared/export'
import { countOf, oneLine } from '@shared/format'
import type { StayingPlace } from '@shared/sessions'
import { perform } from '../operations'
import { contextOf } from './context'
import type { OtlpOptions } from './otlp'
import { EXIT, type ExitCode, print, say } from './output'

interface Options extends OtlpOptions {
  filter?: string
  redact?: string[]
  keepTokens?: boolean
  dryRun?: boolean
  asTest?: boolean
  server?: string
}

/** A dry run lists every value. */
const MOST_LISTED = 1000

export async function exportFile(session: string, target: string | undefined, options: Options): Promise<ExitCode> {
  const { filter, redact, keepTokens, dryRun, asTest, server, otlp, otlpPayloads: payloads } = options
  const file = target ?? otlp
  if ((target !== undefined && otlp !== undefined) || (file === undefined && !dryRun))
    throw new UserError('Give a file to write, or else --otlp.')
  const format = otlp === undefined ? undefined : 'otlp'
  const result = await perform(
    'export',
    { session, file, format, filter, redact, keepTokens, dryRun, asTest, server, payloads },
    { ...contextOf(), project: process.cwd(), mostListed: dryRun ? undefined : MOST_LISTED },
  )
  const { values, count, remarks, rulesFile, test } = result
  for (const { mark, hint, reason, count: times } of values)
    say(`${mark}  ${hint}  ${reason}, ${countOf(times, 'time')}`)
  if (count > values.length) say(`…and ${countOf(count - values.length, 'more value')}. --dry-run lists them all.`)
  if (result.staying) sayStaying(result.staying)
  for (const remark of remarks) say(`Warning: ${remark}`)
  if (rulesFile) say(`Its name and rules are in ${rulesFile}.`)
  say(summaryOf(result, file ?? 'a copy', dryRun))
  if (result.staying) say(MAY_MISS)
  else if (result.format === 'session' || result.format === 'har')
    say('Secrets without a label may remain. --dry-run lists the random-looking values that stay.')
  if (test) {
    for (const { name, meaning } of test.variables) say(`Set ${name}: ${meaning}.`)
    say(`Run it in ${test.folder}:`)
    await print(`${test.command}\n`)
  }
  return result.spans?.isWhole === false ? EXIT.failed : EXIT.fine
}

function sayStaying(places: StayingPlace[]): void {
  if (places.length > 0) say('These values stay, and may be secrets. The flag above each redacts it:')
  for (const place of places) {
    say(`  ${commandLine(['--redact', place.redact])}`)
    say(`      ${oneLine(describeStaying(place), 200)}`)
  }
}

function summaryOf({ spans, steps, count }: ExportResult, file: string, isDryRun = false): string {
  if (spans) return `${isDryRun ? 'Would export' : 'Exported'} ${countOf(spans.count, 'span')} to ${file}.`
  const content = steps === undefined ? `${countOf(count, 'value')} redacted` : countOf(steps, 'step')
  return `${isDryRun ? 'Would write' : 'Wrote'} ${file}, with ${content}.`
}
