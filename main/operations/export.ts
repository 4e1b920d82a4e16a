import { existsSync, statSync } from 'node:fs'
import { dirname } from 'node:path'
import { z } from 'zod'
import { UserError } from '@shared/errors'
import { EXPORT_FORMATS, type ExportFormat, type ExportResult } from '@shared/export'
import type { Server } from '@shared/server'
import type { Redaction } from '@shared/sessions'
import { serverNamed } from '../config/find-server'
import { knownSecrets } from '../config/known-secrets'
import { listServers } from '../config/servers'
import { checkTarget } from '../export/target'
import { checkPaths, Staying, unmatchedRemarks } from '../redact/staying'
import { kindOfFile } from '../session/foreign'
import type { Context } from './context'
import { flag, sessionPath } from './fields'
import { operation } from './operation'

export interface ExportHooks {
  /** In place of those that this thread can read. */
  secrets?: string[]
  /** The folder that the user works in. Paths inside it are written as relative ones. */
  project?: string
  /** How many of the redacted values are listed. By default all are. */
  mostListed?: number
}

const exportInput = z.strictObject({
  session: sessionPath,
  file: z.string().optional().describe('The file to write. For spans, also a collector’s address.'),
  format: z.enum(EXPORT_FORMATS).optional().describe('By default, the file’s ending decides.'),
  filter: z.string().optional().describe('Only the rows that match.'),
  rows: z.array(z.int().nonnegative()).optional().describe('Only these rows, counted from 0.'),
  redact: z
    .array(z.string())
    .default([])
    .describe('JSONPaths to redact in every message too, or places that a dry run listed.'),
  keepTokens: flag('Leaves values that only look like tokens.'),
  dryRun: flag('Writes nothing.'),
  asTest: flag('Makes it ready for CI, and gives the command that replays it.'),
  testName: z.string().optional().describe('What to call that test.'),
  payloads: flag('Gives spans the tools’ arguments and results, redacted.'),
  server: z.string().optional().describe('The saved server that a scenario is to name.'),
})

type Input = z.output<typeof exportInput>

function formatOf({ format, file = '' }: Input): ExportFormat {
  if (format) return format
  if (/\.ya?ml$/i.test(file)) return 'scenario'
  return /\.har$/i.test(file) ? 'har' : 'session'
}

/** An option that a format cannot honour is refused, since it may be what keeps a secret out. */
function requireFittingOptions(input: Input, format: ExportFormat): void {
  const isPart = input.filter !== undefined || input.rows !== undefined
  if (input.file === undefined && !input.dryRun) throw new UserError('Give a file to write.')
  if (input.server !== undefined && format !== 'scenario')
    throw new UserError('Only a scenario names a server. Its file ends in .wirescope.yaml.')
  if (format === 'har' && input.asTest)
    throw new UserError('A HAR file cannot be replayed. Give the test a .jsonl name.')
  if (format === 'otlp' && (isPart || input.asTest))
    throw new UserError('An export of spans takes the whole session, and makes no test of it.')
  if (format === 'scenario' && (isPart || input.asTest || input.keepTokens || input.redact.length > 0))
    throw new UserError('A scenario is made of a whole session. To filter or redact it, export it as .jsonl first.')
}

export const exportSession = operation({
  name: 'export',
  summary: 'Write a session for others, with secrets redacted: as a session, HAR, spans or a scenario.',
  input: exportInput,
  async run(input, context: Context & ExportHooks): Promise<ExportResult> {
    const format = formatOf(input)
    requireFittingOptions(input, format)
    const nothingRedacted = { format, values: [], count: 0 }
    if (format === 'scenario') return { ...nothingRedacted, ...(await writeScenario(input, context)) }
    const secrets = context.secrets ?? (await knownSecrets())
    const redaction = { secrets, tokens: !input.keepTokens, paths: input.redact }
    if (format === 'otlp') return { ...nothingRedacted, ...(await writeSpans(input, redaction, context)) }

    if (input.dryRun && input.file !== undefined) await checkTarget(input.session, input.file, format)
    const { filter, rows: indexes } = input
    const chosen = indexes && { indexes }
    const plan = {
      path: input.session,
      target: input.dryRun ? undefined : input.file,
      format,
      rows: filter ? { filter } : chosen,
      redaction,
      test: input.asTest ? { name: input.testName, servers: await listServers(), current: context.project } : undefined,
      mostListed: context.mostListed,
    }
    const { exportSession: write } = await import('../export/export')
    return { format, ...(await write(plan, { signal: context.signal, onProgress: context.onProgress })) }
  },
})

async function writeSpans(
  { session, file = '', dryRun, payloads = false }: Input,
  redaction: Redaction,
  { signal, mostListed }: Context & ExportHooks,
): Promise<Pick<ExportResult, 'spans' | 'remarks' | 'staying' | 'stayingCount'>> {
  if (/^[\w.-]+:\d+(?:\/|$)/.test(file))
    throw new UserError(`Give the collector’s address with its scheme: http://${file}`)
  if (existsSync(file) && statSync(file).isFile() && kindOfFile(file) === 'session')
    throw new UserError(`${file} is a session, and is never edited. Give the spans another name.`)
  checkPaths(redaction.paths)
  const { exportSpans } = await import('../export/otlp/export')
  const remarks: string[] = []
  const onDamage = (damage: string): void => {
    if (remarks.length === 0) remarks.push(`${damage} Spans may be missing.`)
  }
  const target = dryRun ? undefined : file
  const staying = dryRun && payloads ? new Staying() : undefined
  let unmatched: string[] = []
  const onUnmatched = (paths: Set<string>): void => {
    unmatched = unmatchedRemarks(paths)
  }
  const plan = { path: session, target, redaction, hasPayloads: payloads, signal, onDamage, staying, onUnmatched }
  const spans = { count: await exportSpans(plan), isWhole: remarks.length === 0 }
  return { spans, remarks: [...remarks, ...unmatched], ...staying?.listed(mostListed) }
}

async function writeScenario(
  { session, file = '', dryRun, server: name }: Input,
  { project }: ExportHooks,
): Promise<Pick<ExportResult, 'steps' | 'remarks'>> {
  const [{ stepsOfSession }, { createScenario }] = await Promise.all([
    import('../replay/to-scenario'),
    import('../scenario/save'),
  ])
  const server: Server | undefined = name === undefined ? undefined : serverNamed(await listServers(), name, undefined)
  const { head, steps, comments } = await stepsOfSession(session, file)
  if (!dryRun) await createScenario(file, steps, { project: project ?? dirname(file), server, head, comments })
  return { steps: steps.length, remarks: comments }
}
