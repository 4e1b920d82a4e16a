/** Calling tools with valid and invalid inputs that are made from their schemas. */
import { randomInt } from 'node:crypto'
import { statSync } from 'node:fs'
import { relative, sep } from 'node:path'
import { z } from 'zod'
import { messageOf, UserError } from '@shared/errors'
import { FAULT_TITLES, type FoundFault, type GenerateResult, type TestedTool } from '@shared/generate'
import { asObject, type JsonObject, parseJson, printJson } from '@shared/json/value'
import { DEFAULT_TIMEOUT_SECONDS, type Server } from '@shared/server'
import { combine, isServersFault, notBegun, presentVerdict, type Verdict, verdictOf } from '@shared/verdict'
import type { Connection } from '../client/connection'
import { connectionTo } from '../config/connect'
import type { Ask } from '../config/variables'
import { testTools } from '../fuzz'
import { type GivenSecrets, givenSecrets } from '../fuzz/given-secrets'
import type { Fault } from '../fuzz/reproduce'
import type { ToolReport } from '../fuzz/test-tool'
import { type FaultFile, writeFault } from '../fuzz/to-scenario'
import { objectOf } from '../run/scenario-text'
import { type LogHooks, open, requireSignedIn } from './connecting'
import type { Context } from './context'
import { jsonObject, target } from './fields'
import { operation } from './operation'
import { prepareTarget } from './target'

const LONGEST_MESSAGE = 2000

type Mask = (text: string) => string

export interface GenerateHooks extends LogHooks {
  /** How a scenario can name the server, when the target is a whole definition. */
  savedAs?: { server?: string; config?: string }
  /** Told of each tool as it ends. Its arguments are exact but for the secrets that were given, and `mask` takes the server's secrets out of them. */
  onTool?(tool: TestedTool, mask: Mask): Promise<void>
}

/** A restart does not ask for the server's variables again. */
function askingOnce(ask: Ask): Ask {
  const answers = new Map<string, ReturnType<Ask>>()
  return (questions) => {
    const key = JSON.stringify(questions)
    if (!answers.has(key)) answers.set(key, ask(questions))
    return answers.get(key)!
  }
}

/** A short timeout is meant for hangs, and should not fail each start of the server. */
function withTimeToStart(server: Server): Server {
  const isShort = (server.timeoutSeconds ?? Infinity) < DEFAULT_TIMEOUT_SECONDS
  return isShort ? { ...server, startupSeconds: server.startupSeconds ?? DEFAULT_TIMEOUT_SECONDS } : server
}

/** A command or a URL may hold a secret, so a scenario names its server only where a name will do. */
function serverInScenario({ server, config }: GenerateHooks['savedAs'] = {}, out: string): JsonObject | undefined {
  if ((server ?? config) === undefined) return undefined
  return objectOf({ name: server, config: config && relative(out, config).replaceAll(sep, '/') })
}

function plainFault(fault: Fault, file: FaultFile | undefined, shorten: Mask, { hide }: GivenSecrets): FoundFault {
  const { kind, message, stderr } = fault.symptom
  return {
    kind,
    message: shorten(message),
    stderr: stderr && shorten(stderr),
    calls: fault.inputs.map(({ args, validity }) => ({ args: printJson(hide(args)), validity })),
    original: printJson(hide(fault.original.args)),
    reproduced: fault.isReproduced,
    shrunk: fault.isShrunk,
    scenario: file?.path,
    isNewScenario: file?.isNew,
  }
}

function verdictOfTool({ tool, problem, faults, notes }: TestedTool, hasInvalidControl: boolean): Verdict {
  const unexamined = problem === undefined ? [] : [`${tool} could not be tested. ${problem}`]
  // With a control that does not fit the schema, nothing was called, and the server is not to blame.
  if (hasInvalidControl) return notBegun(unexamined.join())
  const failures = faults.map(({ kind, message }) => `${tool}: ${FAULT_TITLES[kind]}. ${message}`)
  return verdictOf({ examined: [tool], failures, unexamined, remarks: notes.map((note) => `${tool}: ${note}`) })
}

export const generate = operation({
  name: 'generate',
  summary: 'Call tools for real, with valid and invalid arguments that are made from their schemas.',
  input: z.strictObject({
    target,
    tools: z.array(z.string()).min(1).describe('The tools to call. No other is called.'),
    arguments: jsonObject.optional().describe('Arguments that work, for the control calls.'),
    runs: z.int().min(1).max(100_000).default(100).describe('The most inputs for each tool.'),
    seed: z.int32().nonnegative().optional().describe('Makes the inputs of an earlier run again.'),
    out: z.string().optional().describe('A folder in which to write a scenario for each fault.'),
  }),
  async run(input, context: Context & GenerateHooks): Promise<GenerateResult> {
    const { runs, out, seed = randomInt(1_000_000) } = input
    const { signal, onProgress, onLog } = context
    if (out !== undefined && statSync(out, { throwIfNoEntry: false })?.isDirectory() === false)
      throw new UserError(`--out takes a folder, and ${out} is a file.`)
    // Unless the server has a timeout of its own, the control call decides how long a hang is.
    const { server, connecting, begin } = await prepareTarget(input.target, { ...context, timeoutSeconds: undefined })
    const savedAs = 'server' in input.target ? input.target : context.savedAs
    const session = begin()
    const settings = { ...connecting, ask: connecting.ask && askingOnce(connecting.ask), onLog }
    const reconnect = (): Connection => connectionTo(withTimeToStart(server), session, settings)
    const mask: Mask = (text) => session.masker.text(text)
    const given = asObject(parseJson(input.arguments ?? '{}'))
    const tools: TestedTool[] = []
    const verdicts: Verdict[] = []

    async function save(report: ToolReport, fault: Fault, secrets: GivenSecrets): Promise<FaultFile | undefined> {
      try {
        if (out === undefined) return undefined
        return await writeFault(out, report, fault, secrets, serverInScenario(savedAs, out))
      } catch (error) {
        verdicts.push(notBegun(messageOf(error)))
        return undefined
      }
    }

    async function onReport(report: ToolReport, secrets: GivenSecrets): Promise<void> {
      const shorten: Mask = (text) => secrets.redact(mask(text)).slice(0, LONGEST_MESSAGE)
      const { tool, outcome, hasBadControl, notes, sent, accepted } = report
      const faults: FoundFault[] = []
      for (const fault of report.faults)
        faults.push(plainFault(fault, await save(report, fault, secrets), shorten, secrets))
      const sends = faults
        .flatMap(({ scenario, calls }) => (scenario ? calls : []))
        .map(({ args }) => args)
        .join()
      const variables = [...secrets.variables.keys()].filter((name) => sends.includes(`\${env:${name}}`))
      if (variables.length > 0)
        notes.push(`To run its scenarios, set ${variables.join(', ')}. They hold no secret that you gave.`)
      const problem = report.problem && shorten(report.problem)
      const control = printJson(secrets.hide(tool.control))
      const tested = { tool: tool.name, outcome, problem, hasBadControl, notes, sent, accepted, control, faults }
      tools.push(tested)
      verdicts.push(verdictOfTool(tested, tool.problem !== undefined))
      await context.onTool?.(tested, mask)
    }

    const connection = reconnect()
    try {
      await open(connection, context)
      const secrets = await givenSecrets(given, session.masker.secrets)
      const options = { tools: input.tools, given, seed, runs, signal, onProgress, reconnect }
      await testTools(connection, { ...options, onReport: (report) => onReport(report, secrets) })
    } catch (error) {
      if (!isServersFault(error)) throw error
      requireSignedIn(connection, error.message)
      verdicts.push(verdictOf({ failures: [mask(error.message)] }))
    }
    const verdict = combine(verdicts)
    return { passed: presentVerdict(verdict).passed, verdict, seed, runs, session: session.path, tools }
  },
})
