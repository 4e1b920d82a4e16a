import { resolve } from 'node:path'
import { splitAt } from '@shared/command-line'
import { UserError } from '@shared/errors'
import { countOf, oneLine } from '@shared/format'
import { describeSessions, type Report } from '@shared/replay'
import { describeCoverage, mergeCoverage, percentOf, unusedIn } from '@shared/scenario'
import type { Server } from '@shared/server'
import { ConnectFailure } from '../client/connect-failure'
import { REPORT_FORMATS } from '../report/replay-formats'
import { textReport } from '../report/replay-text'
import { conclude } from '../run/conclude'
import type { Model } from '../scenario/evals'
import { Cell } from '../scenario/file/cells'
import type { ScenarioFile } from '../scenario/file/model'
import { readScenario } from '../scenario/file/read'
import { unknownWord } from '../scenario/file/source'
import { misnamedIn, scenariosIn } from '../scenario/find-files'
import { prepareRun } from '../scenario/run-file'
import { stepsMatching, withNeededSteps } from '../scenario/select'
import { browserOf } from './connect'
import type { GenerateFlags } from './generate'
import type { ModelOptions } from './models'
import { EXIT, type ExitCode, interruption, print, say, writeReport } from './output'
import { agreedServer } from './scenario-server'
import { askerOf, hasTarget, sessionFor, targetOf, type TargetOptions } from './target'
import type { Uses } from './test-watch'

export interface TestOptions extends TargetOptions, ModelOptions, GenerateFlags {
  var?: string[]
  grep?: string
  watch?: boolean
  jobs: number
  junit?: string
  html?: string
  json?: boolean
  minCoverage?: number
  yes?: boolean
}

const MOST_UNUSED = 30
const PROGRESS_MS = 2000

interface Prepared {
  file: ScenarioFile
  server: Server
  run: Awaited<ReturnType<typeof prepareRun>>
}

export async function test(paths: string[], options: TestOptions): Promise<ExitCode> {
  if (options.generate && paths.length > 0)
    throw new UserError(`--generate runs no scenario files, and was given ${paths[0]}. Run them apart.`)
  if (options.generate) return (await import('./generate')).generate(options)
  const stray = (['seed', 'runs', 'args', 'out'] as const).find((flag) => options[flag] !== undefined)
  if (stray) throw new UserError(`--${stray} goes with --generate.`)
  if (paths.length === 0) throw new UserError('Give a scenario file, or a folder of them.')
  const signal = interruption()
  if (options.watch) return (await import('./test-watch')).watchTests(paths, options, signal, runTests)
  return runTests(paths, options, signal)
}

function givenOf({ var: pairs = [] }: TestOptions): Map<string, Cell> {
  return new Map(
    pairs.map((pair) => {
      const [name, value] = splitAt(pair, '=')
      if (!pair.includes('=') || name.trim() === '') throw new UserError('--var takes NAME=VALUE.')
      return [name.trim(), new Cell(value)]
    }),
  )
}

const unusable = (path: string, error: UserError): Report => ({
  ...conclude(path, 'no server', [], { problems: [error.message] }),
  scenario: path,
})

/** `uses` is told each file's rows and its server, also when a file cannot be used. */
async function runTests(paths: string[], options: TestOptions, signal: AbortSignal, uses?: Uses): Promise<ExitCode> {
  const given = givenOf(options)
  const target = hasTarget(options) ? await targetOf(options) : undefined
  const [prepared, refused, used]: [Prepared[], Report[], Set<string>] = [[], [], new Set()]
  let models: Model[] | undefined
  let done = 0
  for (const path of misnamedIn(paths)) say(`${path} was not run, because its name does not end in .wirescope.yaml.`)
  for (const path of scenariosIn(paths)) {
    const dataFiles = new Map<string, undefined>()
    try {
      const file = await readScenario(path, [...given.keys()], undefined, dataFiles).finally(() =>
        uses?.rows([...dataFiles.keys()]),
      )
      for (const name of file.variables.keys()) used.add(name)
      const chosen = options.grep === undefined ? undefined : stepsMatching(file, options.grep)
      if (chosen?.length === 0) continue
      const only = chosen && withNeededSteps(file, chosen)
      const server = target ?? (await agreedServer(file, options))
      uses?.server(server)
      if (file.steps.some(({ action, number, skip }) => action === 'ask' && !skip && only?.has(number) !== false))
        models ??= await evalModels(options)
      const browse = options.signIn ? browserOf(options) : undefined
      const settings = {
        given,
        only,
        models,
        signal,
        browse,
        ask: askerOf(options),
        onWarning: say,
        logLevel: options.logLevel,
        onResult: () => void done++,
      }
      prepared.push({ file, server, run: await prepareRun(file, server, settings) })
    } catch (error) {
      if (!(error instanceof UserError)) throw error
      say(error.message)
      refused.push(unusable(path, error))
    }
  }
  // Nothing is called while any file cannot be used.
  if (refused.length > 0) return (await writeReports(refused, options, false), EXIT.couldNotBegin)
  const stray = [...given.keys()].find((name) => !used.has(name))
  if (stray !== undefined) throw new UserError(`--var: ${unknownWord('variable', stray, [...used])}`)
  if (prepared.length === 0) throw new UserError(`No scenario and no step has "${options.grep}" in its name.`)
  const own = prepared.flatMap(({ file }) => [file.path, ...file.dataFiles]).map((path) => resolve(path))
  const clash = [options.record, options.junit, options.html].find(
    (path) => path !== undefined && own.includes(resolve(path)),
  )
  if (clash !== undefined)
    throw new UserError(
      `${clash} is a file of the scenarios, and would be written over. Give the output a name of its own.`,
    )
  if (options.record && prepared.length > 1) throw new UserError('--record takes the run of one scenario.')

  const ticker = setInterval(() => process.stderr.isTTY && say(`${countOf(done, 'step')} done…`), PROGRESS_MS)
  const { reports, code } = await runAll(prepared, options, signal).finally(() => clearInterval(ticker))
  const isCovered = await reportCoverage(reports, options)
  if (!options.json && prepared.length > 1) await print(`\n${describeSessions(reports, prepared.length)}\n`)
  await writeReports(reports, options, isCovered && reports.length === prepared.length)
  return signal.aborted ? EXIT.interrupted : code || (isCovered ? EXIT.fine : EXIT.failed)
}

async function evalModels(options: TestOptions): Promise<Model[]> {
  const [{ modelsOf }, { attemptsBy }] = await Promise.all([import('./models'), import('../agent/attempt')])
  return (await modelsOf(options)).map(attemptsBy)
}

async function runAll(
  prepared: Prepared[],
  options: TestOptions,
  signal: AbortSignal,
): Promise<{ reports: Report[]; code: ExitCode }> {
  const reports = new Map<Prepared, Report>()
  const waiting = prepared.values()
  let code: ExitCode = EXIT.fine
  const work = async (): Promise<void> => {
    for (const one of waiting) {
      if (signal.aborted) return
      const { file, server, run } = one
      const report = await run(sessionFor(server, options, { kind: 'test' })).catch((error: unknown) => {
        if (!(error instanceof UserError)) throw error
        if (!(error instanceof ConnectFailure && error.wasReached)) code = EXIT.couldNotBegin
        return { ...unusable(file.path, error), target: server.name, scenario: file.name }
      })
      if (!report.passed) code ||= EXIT.failed
      reports.set(one, report)
      if (!options.json) await print(`${reports.size > 1 ? '\n' : ''}${textReport(report)}`)
    }
  }
  await Promise.all(Array.from({ length: Math.min(options.jobs, prepared.length) }, work))
  return { reports: prepared.flatMap((one) => reports.get(one) ?? []), code }
}

/** Each server has its own figure, over all the files that ran against it. Returns whether all are high enough. */
async function reportCoverage(reports: Report[], { json, minCoverage = 0 }: TestOptions): Promise<boolean> {
  const targets = [...new Set(reports.flatMap(({ target, coverage }) => (coverage ? target : [])))]
  let isCovered = true
  for (const target of targets) {
    const coverage = mergeCoverage(reports.flatMap((report) => (report.target === target && report.coverage) || []))
    const unused = unusedIn(coverage)
    const lines = [
      `\nCoverage${targets.length > 1 ? ` of ${oneLine(target)}` : ''}: ${describeCoverage(coverage)}`,
      ...unused.slice(0, MOST_UNUSED).map((item) => `  never used: ${oneLine(item)}`),
      ...(unused.length > MOST_UNUSED ? [`  and ${unused.length - MOST_UNUSED} more; --json lists them all`] : []),
    ]
    if (!json) await print(`${lines.join('\n')}\n`)
    if (percentOf(coverage) >= minCoverage && (minCoverage === 0 || coverage.unlisted.length === 0)) continue
    isCovered = false
    const problem =
      coverage.unlisted.length > 0
        ? 'The coverage is not known, because a list could not be read.'
        : `The coverage is ${percentOf(coverage)}%, and --min-coverage asks for ${minCoverage}%.`
    say(problem)
    // So that JUnit and HTML are red too.
    const last = reports.findLast((report) => report.target === target)
    if (last) Object.assign(last, { passed: false, problems: [...last.problems, problem] })
  }
  return isCovered
}

async function writeReports(reports: Report[], { json, junit, html }: TestOptions, isWhole: boolean): Promise<void> {
  if (json) await print(REPORT_FORMATS.json(reports, isWhole ? reports.length : Infinity))
  if (junit) await writeReport(junit, REPORT_FORMATS.junit(reports))
  if (html) await writeReport(html, REPORT_FORMATS.html(reports))
}
