import { splitAt } from '@shared/command-line'
import { UserError } from '@shared/errors'
import { countOf, oneLine } from '@shared/format'
import type { TestResult } from '@shared/replay'
import { describeSessions } from '@shared/replay-words'
import { describeCoverage, unusedIn } from '@shared/scenario'
import { type ContextOf, perform } from '../operations'
import { listed } from '../report/replay-text'
import { contextOf, targetInput } from './context'
import type { GenerateFlags } from './generate'
import { type ModelOptions, modelSettingsOf } from './models'
import { collectSooner } from './heap'
import { exitCodeOf, type ExitCode, print, say } from './output'
import { printReport, type ReportOptions, writeReports } from './reports'
import { agreedServer } from './scenario-server'
import { surroundingsInput, type SurroundingsOptions } from './surroundings'
import { hasTarget, type TargetOptions, withOptions } from './target'
import type { Uses } from './test-watch'

export interface TestOptions extends TargetOptions, ModelOptions, GenerateFlags, ReportOptions, SurroundingsOptions {
  var?: string[]
  grep?: string
  watch?: boolean
  jobs: number
  minCoverage?: number
}

const PROGRESS_MS = 2000

export async function test(paths: string[], options: TestOptions): Promise<ExitCode> {
  collectSooner()
  if (options.generate && paths.length > 0)
    throw new UserError(`--generate runs no scenario files, and was given ${paths[0]}. Run them apart.`)
  if (options.generate) return (await import('./generate')).generate(options)
  const stray = (['runs', 'args', 'out'] as const).find((flag) => options[flag] !== undefined)
  if (stray) throw new UserError(`--${stray} goes with --generate.`)
  if (paths.length === 0) throw new UserError('Give a scenario file, or a folder of them.')
  if (!options.watch) return runTests(paths, options)
  return (await import('./test-watch')).watchTests(paths, options, (uses) => runTests(paths, options, uses))
}

function variablesIn(pairs: string[] = []): Record<string, string> {
  const entries = pairs.map((pair): [string, string] => {
    const [name, value] = splitAt(pair, '=')
    if (!pair.includes('=') || name.trim() === '') throw new UserError('--var takes NAME=VALUE.')
    return [name.trim(), value]
  })
  return Object.fromEntries(entries)
}

/** `uses` is told each file's rows and its server, also when a file cannot be used. */
async function runTests(paths: string[], options: TestOptions, uses?: Uses): Promise<ExitCode> {
  const { grep, jobs, minCoverage, record, junit, html } = options
  const input = {
    paths,
    target: hasTarget(options) ? await targetInput(options) : undefined,
    textVars: variablesIn(options.var),
    ...surroundingsInput(options),
    models: modelSettingsOf(options),
    grep,
    seed: options.seed,
    jobs,
    minCoverage,
  }
  let stepsDone = 0
  let printed = 0
  const context: ContextOf<'test'> = {
    ...contextOf(options),
    logLevel: options.logLevel,
    outputs: [junit, html],
    targetOf: async (path, own) => ({ definition: withOptions(await agreedServer(path, own), options), record }),
    onRowFiles: uses?.rows,
    onScenario: (_file, server) => uses?.server(server),
    onResult: () => stepsDone++,
    onReport: (report) => printReport(report, options, printed++ === 0),
  }
  const ticker = setInterval(() => process.stderr.isTTY && say(`${countOf(stepsDone, 'step')} done…`), PROGRESS_MS)
  const result = await perform('test', input, context).finally(() => clearInterval(ticker))
  if (!options.json) await print(summaryOf(result, options.verbose))
  await writeReports(result.sessions, result.verdict, options)
  return exitCodeOf(result.verdict)
}

function summaryOf({ coverage, sessions }: TestResult, isVerbose = false): string {
  const lines = coverage.flatMap(({ target, used }) => {
    const unused = unusedIn(used).map((item) => `never used: ${oneLine(item)}`)
    return [
      `\nCoverage${coverage.length > 1 ? ` of ${oneLine(target)}` : ''}: ${describeCoverage(used)}`,
      ...(isVerbose ? unused : listed(unused)).map((line) => `  ${line}`),
    ]
  })
  if (sessions.length > 1 && sessions.some(({ run }) => run)) lines.push(`\n${describeSessions(sessions)}`)
  return lines.map((line) => `${line}\n`).join('')
}
