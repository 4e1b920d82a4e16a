/** Runs one scenario file against a server. */
import { describeTarget } from '@shared/command-line'
import { messageOf, UserError } from '@shared/errors'
import type { Report } from '@shared/replay'
import type { Server } from '@shared/server'
import { startSession } from '../session/start'
import type { SessionWriter } from '../session/writer'
import { conclude } from '../run/conclude'
import type { ScenarioFile } from './file/model'
import { ScenarioFault } from './file/source'
import { type Given, outsideValues, Values } from './file/values'
import { publishScenario } from './publish'
import { Runner, type RunnerOptions } from '../run/runner'
import { type WrittenOptions, WrittenScenario } from './written'

export interface FileRunOptions extends RunnerOptions, WrittenOptions {
  given?: Given
}

/** Throws for all that would keep the file from running, and calls nothing. The result runs it. */
export async function prepareRun(
  file: ScenarioFile,
  server: Server,
  options: FileRunOptions,
): Promise<(session: SessionWriter) => Promise<Report>> {
  const { only, models = [] } = options
  const asking = file.steps.find(({ action, number, skip }) => action === 'ask' && !skip && only?.has(number) !== false)
  if (asking && models.length === 0)
    throw new ScenarioFault(
      file.path,
      asking.line,
      'A step with "ask" needs a model. Choose one in the window under All servers, Agent, or give --model and --model-url.',
    )
  const outside = await outsideValues(file, server, options.ask)
  const values = new Values(file, options.given ?? new Map(), outside)
  const scenario = new WrittenScenario(file, values, options)

  return async (session) => {
    session.masker.learn([...outside.values()])
    const runner = new Runner(scenario, server, session, options)
    await runner.run()
    const { results, failures, unexamined } = runner
    const remarks: string[] = []
    // A step of "finally" may end its connection too. One on which no step was run is the last.
    for (let before = Infinity; scenario.remaining.length > 0 && scenario.remaining.length < before;) {
      before = scenario.remaining.length
      const again = startSession(server, { kind: 'test' })
      again.masker.learn([...outside.values()])
      const cleanUp = new Runner(scenario, server, again, { ...options, signal: undefined, beforeStep: undefined })
      remarks.push(`The connection had ended, so "finally" got a new one. Its frames are in ${again.path}.`)
      await cleanUp.run().catch((error: unknown) => {
        if (!(error instanceof UserError)) throw error
        failures.push(messageOf(error))
      })
      results.push(...cleanUp.results.map((result) => ({ ...result, requestId: undefined })))
      failures.push(...cleanUp.failures)
    }
    if (scenario.remaining.length > 0)
      failures.push(`"finally" was not run from line ${scenario.remaining[0]?.line} on.`)
    if (failures.length + unexamined.length === 0 && results.every(({ verdict }) => verdict === 'skipped'))
      unexamined.push('No step was run.')
    const report = conclude(file.path, session.masker.text(describeTarget(server)), results, {
      failures: failures.map(values.mask),
      unexamined: [...unexamined, ...scenario.tally.failures].map(values.mask),
      remarks: [...scenario.remarks, ...remarks],
      revisions: { replayed: runner.connection.greeting?.revision },
      run: session.path,
      tookMs: runner.tookMs,
    })
    return {
      ...(await publishScenario(report, session.path, session.masker.secrets)),
      scenario: file.name,
      coverage: scenario.tally.coverage,
    }
  }
}
