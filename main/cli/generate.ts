import { randomInt } from 'node:crypto'
import { existsSync, statSync } from 'node:fs'
import { relative, sep } from 'node:path'
import { messageOf, UserError } from '@shared/errors'
import { asObject, type JsonObject, parseJson } from '@shared/json/value'
import { DEFAULT_TIMEOUT_SECONDS } from '@shared/server'
import { testTools } from '../fuzz'
import type { ToolReport } from '../fuzz/test-tool'
import type { Connection } from '../client/connection'
import type { Ask } from '../config/variables'
import { objectOf } from '../run/scenario-text'
import { writeFault } from '../fuzz/to-scenario'
import { withConnection } from './connect'
import { type Reporting, reportJson, summaryText, toolText } from './generate-report'
import { EXIT, type ExitCode, print, say } from './output'
import { argumentsOf } from './arguments'
import { askerOf, type TargetOptions } from './target'

export interface GenerateFlags extends TargetOptions {
  generate?: string[]
  seed?: number
  runs?: number
  args?: string
  out?: string
  json?: boolean
}

const DEFAULTS = { runs: 100, out: 'wirescope-faults' }

/** A restart does not ask for the server's variables again. */
function askingOnce(ask: Ask): Ask {
  const answers = new Map<string, ReturnType<Ask>>()
  return (questions) => {
    const key = JSON.stringify(questions)
    if (!answers.has(key)) answers.set(key, ask(questions))
    return answers.get(key)!
  }
}

/** A command or a URL may hold a secret, so a scenario names its server only where a name will do. */
function serverFor({ server, config }: GenerateFlags, out: string): JsonObject | undefined {
  if ((server ?? config) === undefined) return undefined
  return objectOf({ name: server, config: config && relative(out, config).replaceAll(sep, '/') })
}

export async function generate(options: GenerateFlags): Promise<ExitCode> {
  const { generate: tools = [], seed = randomInt(1_000_000), runs = DEFAULTS.runs, out = DEFAULTS.out } = options
  if (existsSync(out) && !statSync(out).isDirectory())
    throw new UserError(`--out takes a folder, and ${out} is a file.`)
  const given = asObject(parseJson(await argumentsOf(options)))

  async function work(connection: Connection, signal: AbortSignal, reconnect: () => Connection): Promise<ExitCode> {
    const { session } = connection
    const reporting: Reporting = { files: new Map(), mask: (text) => session.masker.text(text) }
    let isUnwritten = false
    const onReport = async (report: ToolReport): Promise<void> => {
      for (const fault of report.faults)
        await writeFault(out, report, fault, serverFor(options, out)).then(
          (file) => reporting.files.set(fault, file),
          (error: unknown) => (say(messageOf(error)), (isUnwritten = true)),
        )
      if (!options.json) await print(`${toolText(report, reporting)}\n`)
    }
    const reports = await testTools(connection, { tools, given, seed, runs, signal, reconnect, onReport })
    await print(
      options.json
        ? reportJson(reports, { seed, runs, session: session.path }, reporting)
        : summaryText(reports, seed, session.path),
    )
    // With a control that does not fit the schema, nothing was called, and the server is not to blame.
    if (isUnwritten || reports.some(({ tool }) => tool.problem)) return EXIT.couldNotBegin
    return reports.every(({ outcome }) => outcome === 'passed') ? EXIT.fine : EXIT.failed
  }

  // A short --timeout is meant for hangs, and should not fail each start of the server.
  const isShort = (options.timeout ?? Infinity) < DEFAULT_TIMEOUT_SECONDS
  return withConnection(options, work, {
    ask: askingOnce(askerOf(options)),
    onOutput: () => {},
    changes: isShort ? { startupSeconds: DEFAULT_TIMEOUT_SECONDS } : undefined,
  })
}
