/** Runs one scenario file against a server. */
import { basename } from 'node:path'
import { describeTarget } from '@shared/command-line'
import { UserError } from '@shared/errors'
import type { Report, ReportedDifference, StepResult } from '@shared/replay'
import type { Server } from '@shared/server'
import { conclude, KEPT_KEYS, quotesOthers, withVerdict } from '../run/conclude'
import { Fresh, newSeed, withSeed } from '../run/fresh'
import { Runner, type RunnerOptions } from '../run/runner'
import { startSession } from '../session/start'
import type { SessionWriter } from '../session/writer'
import type { ScenarioFile, WrittenStep } from './file/model'
import { ScenarioFault } from './file/source'
import { type Given, outsideValues, Values } from './file/values'
import { type WrittenOptions, WrittenScenario } from './written'

const SHOWN_LENGTH = 400
const STRAY_OUTPUT = 'The server sent output that is not JSON-RPC, which breaks many hosts. "wirescope check" shows it.'
const NO_MODEL =
  'A step with "ask" needs a model. Choose one in the window under All servers, Agent, or give --model and --model-url.'

export interface FileRunOptions extends RunnerOptions, WrittenOptions {
  given?: Given
  /** Decides the `${random}` values. */
  seed?: number
}

/** Names the steps that were wanted and not run, unless a step failed, which is then their cause. */
function stepsNotRun(wanted: WrittenStep[], results: StepResult[]): string[] {
  if (results.every(({ verdict }) => verdict === 'skipped')) return ['No step was run.']
  if (results.some(({ verdict }) => verdict === 'failed')) return []
  const numbers = new Set(wanted.filter(({ isFinally }) => !isFinally).map(({ number }) => number))
  return results
    .filter(({ step, verdict }) => verdict === 'skipped' && numbers.has(step))
    .map(
      ({ step }) =>
        `Step ${step} was not run, because it needs a value from a step that is skipped. Skip both, or neither.`,
    )
}

/** Two long texts are shown from a little before the place where they part. */
function shortened(difference: ReportedDifference): ReportedDifference {
  const { before = '', after = '' } = difference
  let common = 0
  while (common < before.length && before[common] === after[common]) common++
  const from = common > SHOWN_LENGTH / 2 ? common - SHOWN_LENGTH / 4 : 0
  const cut = (text: string | undefined): string | undefined => {
    if (text === undefined || text.length <= SHOWN_LENGTH) return text
    const end = from + SHOWN_LENGTH
    return `${from > 0 ? '…' : ''}${text.slice(from, end)}${text.length > end ? '…' : ''}`
  }
  return { ...difference, before: cut(difference.before), after: cut(difference.after) }
}

/** A scenario's report without secrets. They are taken out of each value before it is cut down. */
async function publishScenario(report: Report, run: string, secrets: string[]): Promise<Report> {
  if (!quotesOthers(report)) return report
  const { redactorForReplay } = await import('../redact/for-replay')
  const redactor = await redactorForReplay({ baseline: run, secrets })
  const { steps, ...rest } = redactor.data(report, KEPT_KEYS)
  const short = steps.map((result) => ({ ...result, differences: result.differences?.map(shortened) }))
  return withVerdict({ ...rest, steps: short })
}

/** Throws for all that would keep the file from running, and calls nothing. The result runs it. */
export async function prepareRun(
  file: ScenarioFile,
  server: Server,
  options: FileRunOptions,
): Promise<(session: SessionWriter) => Promise<Report>> {
  const { only, models = [] } = options
  const wanted = file.steps.filter(({ number, skip }) => !skip && only?.has(number) !== false)
  for (const { action, line, refusal } of wanted) {
    if (refusal) throw new ScenarioFault(file.path, refusal.line, refusal.reason)
    if (action === 'ask' && models.length === 0) throw new ScenarioFault(file.path, line, NO_MODEL)
  }
  const outside = await outsideValues(file, server, options.ask)
  const fresh = new Fresh(options.seed ?? newSeed(), basename(file.path))
  const values = new Values(file, options.given ?? new Map(), outside, fresh)
  const scenario = new WrittenScenario(file, values, options)

  return async (session) => {
    session.masker.learn([...outside.values()])
    const runner = new Runner(scenario, server, session, options)
    await runner.run()
    const { results, failures, unexamined, remarks } = runner
    // A step of "finally" may end its connection too. One on which no step was run is the last.
    for (let before = Infinity; scenario.remaining.length > 0 && scenario.remaining.length < before;) {
      before = scenario.remaining.length
      const again = startSession(server, { kind: 'test' })
      again.masker.learn([...outside.values()])
      const cleanUp = new Runner(scenario, server, again, {
        ...options,
        signal: undefined,
        beforeStep: undefined,
        setup: undefined,
      })
      remarks.push(`The connection had ended, so "finally" got a new one. Its frames are in ${again.path}.`)
      await cleanUp.run().catch((error: unknown) => {
        if (!(error instanceof UserError)) throw error
        failures.push(error.message)
      })
      for (const result of cleanUp.results) results.push({ ...result, requestId: undefined })
      failures.push(...cleanUp.failures)
      unexamined.push(...cleanUp.unexamined)
    }
    if (scenario.remaining.length > 0)
      failures.push(`"finally" was not run from line ${scenario.remaining[0]?.line} on.`)
    if (scenario.hasStrayOutput) remarks.unshift(STRAY_OUTPUT)
    if (failures.length + unexamined.length === 0) unexamined.push(...stepsNotRun(wanted, results))
    const report = conclude(file.path, session.masker.text(describeTarget(server)), results, {
      failures: failures.map(values.mask),
      unexamined: [...unexamined, ...scenario.tally.failures].map(values.mask),
      remarks: [...scenario.remarks.lines.map(values.mask), ...remarks],
      revisions: { replayed: runner.connection.greeting?.revision },
      run: session.path,
      tookMs: runner.tookMs,
    })
    const published = await publishScenario(report, session.path, session.masker.secrets)
    return { ...withSeed(published, fresh), scenario: file.name, coverage: scenario.tally.coverage }
  }
}
