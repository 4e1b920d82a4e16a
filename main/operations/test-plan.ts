/** Finds the tests that `test` is to run, and all that would keep one from running. It calls nothing. */
import { basename, resolve } from 'node:path'
import { z } from 'zod'
import { UserError } from '@shared/errors'
import { asObject, parseJson } from '@shared/json/value'
import { unknownWord } from '@shared/nearest'
import type { Report } from '@shared/replay'
import type { Server } from '@shared/server'
import { reportOfFailure } from '../run/failure'
import { newSeed } from '../run/fresh'
import type { Model } from '../scenario/evals'
import { Cell } from '../scenario/file/cells'
import type { ScenarioFile } from '../scenario/file/model'
import { readScenario } from '../scenario/file/read'
import { ScenarioFault } from '../scenario/file/source'
import type { Given } from '../scenario/file/values'
import { testsIn } from '../scenario/find-files'
import { type FileRunOptions, prepareRun } from '../scenario/run-file'
import { stepsMatching, withNeededSteps } from '../scenario/select'
import { describeServerToApprove, serverOfFile } from '../scenario/server-of-file'
import { notesPath, readNotes } from '../session/notes'
import type { Context } from './context'
import { jsonObject, target } from './fields'
import { surroundings, surroundingsFor } from './surroundings'
import { type AnyTarget, prepareTarget } from './target'

const model = z
  .strictObject({
    name: z.string(),
    url: z.string(),
    provider: z.enum(['openai-compatible', 'anthropic']),
    key: z.string(),
  })
  .partial()

export const planInput = z.strictObject({
  paths: z.array(z.string()).min(1).describe('Scenario files, or folders.'),
  target: target.optional(),
  vars: jsonObject.optional().describe('Variables, in place of the files’ own.'),
  textVars: z.record(z.string(), z.string()).default({}).describe('The same as text, typed by where each is used.'),
  grep: z
    .string()
    .optional()
    .describe('Only the scenarios or steps with this in their name, and those that they need.'),
  steps: z.array(z.int().positive()).optional().describe('Only these steps, and those that they need.'),
  seed: z.int32().nonnegative().optional().describe('Makes the random values of an earlier run again.'),
  ...surroundings,
  models: z.array(model).optional().describe('For steps with "ask". By default, the one chosen in the window.'),
})

type Input = z.output<typeof planInput>

/** The server that a scenario names, and whether the user has agreed to run it. */
export type OwnServer = Awaited<ReturnType<typeof serverOfFile>>

export interface TestHooks extends Pick<FileRunOptions, 'beforeStep' | 'onResult' | 'onAnswer' | 'logLevel'> {
  /** Gives the target of a file, when the input has none. It throws if the file's own may not be run. */
  targetOf?(path: string, own: OwnServer): Promise<AnyTarget>
  /** These files are some of many, so they need not use every variable that is given. */
  isPartial?: boolean
  /** Files that the front is going to write. */
  outputs?: Array<string | undefined>
  /** Told the files that hold a scenario's rows, also when the scenario cannot be used. */
  onRowFiles?(paths: string[]): void
  onScenario?(file: ScenarioFile, server: Server): void
  onReport?(report: Report): Promise<void>
  /** For the requests to a model. */
  fetch?: typeof fetch
}

export interface PlannedTest {
  path: string
  /** Its name, unless it is a session. */
  scenario?: string
  server: Server
  record?: string
  /** The files that it reads. */
  files: string[]
  /** It resets the server's state, so no other file may run beside it. */
  hasSetup: boolean
  run(): Promise<Report>
}

export interface TestPlan {
  tests: PlannedTest[]
  /** One report for each file that cannot be used. */
  refused: Report[]
  /** About the files that are not run. */
  remarks: string[]
}

export async function planTests(asked: Input, context: Context & TestHooks): Promise<TestPlan> {
  // One seed repeats all the files of a run.
  const input = { ...asked, seed: asked.seed ?? newSeed() }
  const given: Given = new Map(asObject(parseJson(input.vars ?? '{}')))
  for (const [name, text] of Object.entries(input.textVars)) given.set(name, new Cell(text))
  const { scenarios, sessions, remarks } = testsIn(input.paths)
  const plan: TestPlan = { tests: [], refused: [], remarks }
  const used = new Set<string>()
  for (const path of [...scenarios, ...sessions]) {
    const isScenario = !sessions.includes(path)
    try {
      const planned = isScenario
        ? await planScenario(path, input, given, used, context)
        : await planSession(path, input, context)
      if (planned) plan.tests.push(planned)
    } catch (error) {
      if (!(error instanceof UserError)) throw error
      context.tell?.(error.message)
      plan.refused.push({ ...(await reportOfFailure(path, undefined, error)), scenario: isScenario ? path : undefined })
    }
  }
  if (plan.refused.length > 0) return plan

  const stray = [...given.keys()].find((name) => !used.has(name))
  if (stray !== undefined && !context.isPartial) throw new UserError(unknownWord('variable', stray, [...used]))
  if (plan.tests.length === 0) throw new UserError(`No scenario and no step has "${input.grep}" in its name.`)
  requireOwnOutputs(plan.tests, context.outputs ?? [])
  return plan
}

function requireOwnOutputs(tests: PlannedTest[], outputs: Array<string | undefined>): void {
  const record = tests[0]?.record
  const read = new Set(tests.flatMap(({ files }) => files.map((file) => resolve(file))))
  const clash = [record, ...outputs].find((path) => path !== undefined && read.has(resolve(path)))
  if (clash !== undefined)
    throw new UserError(
      `${clash} is a file of the scenarios, and would be written over. Give the output a name of its own.`,
    )
  if (record !== undefined && tests.length > 1) throw new UserError('--record takes the run of one scenario.')
}

/** Gives nothing for a file in which no step is wanted. It adds the file's variables to `used`. */
async function planScenario(
  path: string,
  input: Input,
  given: Given,
  used: Set<string>,
  context: Context & TestHooks,
): Promise<PlannedTest | undefined> {
  const rowFiles = new Map<string, undefined>()
  const file = await readScenario(path, [...given.keys()], undefined, rowFiles).finally(() =>
    context.onRowFiles?.([...rowFiles.keys()]),
  )
  for (const name of file.variables.keys()) used.add(name)
  const chosen = input.grep === undefined ? input.steps : stepsMatching(file, input.grep)
  if (chosen?.length === 0) return undefined
  const only = chosen && withNeededSteps(file, chosen)

  const { server, record, connecting, begin } = await prepareTarget(await targetOfFile(file, input, context), context)
  context.onScenario?.(file, server)
  const asks = file.steps.some(({ action, number, skip }) => action === 'ask' && !skip && only?.has(number) !== false)
  const models = asks ? await modelsOf(input.models, context.fetch) : []
  const { signal, beforeStep, onResult, onAnswer, logLevel } = context
  const around = await surroundingsFor(path, file, input, context)
  const options = { ...connecting, ...around, signal, beforeStep, onResult, onAnswer, logLevel, given, only, models }
  const start = await prepareRun(file, server, { ...options, seed: input.seed })
  const files = [path, ...file.dataFiles]
  const hasSetup = around.setup !== undefined
  return { path, scenario: file.name, server, record, files, hasSetup, run: () => start(begin({ kind: 'test' })) }
}

async function planSession(path: string, input: Input, context: Context): Promise<PlannedTest | undefined> {
  if (input.grep !== undefined && !basename(path).toLowerCase().includes(input.grep.toLowerCase())) return undefined
  if (!input.target)
    throw new UserError(
      `${path} is a session that was saved as a test, and its own command is never run. Give a target, or name only the scenarios.`,
    )
  const { setup, folders, allowCommands } = input
  const replayed = { session: path, target: input.target, setup, folders, allowCommands, seed: input.seed }
  const around = await surroundingsFor(notesPath(path), await readNotes(path), input, context)
  const hasSetup = around.setup !== undefined
  const { server, record } = await prepareTarget(input.target, context)
  const { replay } = await import('./replay')
  return { path, server, record, files: [path], hasSetup, run: () => replay.run(replayed, context) }
}

async function targetOfFile(file: ScenarioFile, input: Input, hooks: TestHooks): Promise<AnyTarget> {
  if (input.target) return input.target
  const own = await serverOfFile(file)
  if (own && input.allowCommands) own.isAgreed = true
  if (hooks.targetOf) return hooks.targetOf(file.path, own)
  if (!own) throw new ScenarioFault(file.path, undefined, 'It names no server. Give a target.')
  if (own.isAgreed) return { definition: own.server }
  const refusal = 'It brings a server with it, which is not run unasked. If you trust it, pass allowCommands: true.'
  throw new ScenarioFault(file.path, undefined, [refusal, ...describeServerToApprove(own.server)].join('\n'))
}

async function modelsOf(wanted: Input['models'], fetcher: typeof fetch | undefined): Promise<Model[]> {
  const [{ chosenModel }, { attemptsBy }] = await Promise.all([
    import('../agent/saved-model'),
    import('../agent/attempt'),
  ])
  const models = await Promise.all((wanted ?? [{}]).map((given) => chosenModel(given, fetcher)))
  // With one of them missing, the run is refused where it finds that it has no model.
  return models.every((found) => found !== undefined) ? models.map(attemptsBy) : []
}
