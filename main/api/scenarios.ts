import { UserError } from '@shared/errors'
import { asObject, parseJson } from '@shared/json/value'
import type { Model } from '../scenario/evals'
import { argumentsText } from './call'
import { checkOptions } from './options'
import { prepareServer, prepareTarget } from './target'
import type { ReplayReport, ScenarioOptions, Target } from './types'

/** Runs a scenario file. It rejects, with the line and the cause, for a file that cannot be used. */
export const runScenario = (path: string, target?: Target, options: ScenarioOptions = {}): Promise<ReplayReport> =>
  runOne(path, target, options, false)

/** One of many files need not use every variable that is given. */
export async function runOne(
  path: string,
  target: Target | undefined,
  options: ScenarioOptions,
  isOneOfMany: boolean,
): Promise<ReplayReport> {
  checkOptions(options, ['vars', 'grep', 'allowCommands', 'models', 'signal'])
  const { vars = {}, grep, allowCommands, signal } = options
  const [
    { readScenario },
    { unknownWord },
    { prepareRun },
    { stepsMatching, withNeededSteps },
    { describeBrought, serverOfFile },
  ] = await Promise.all([
    import('../scenario/file/read'),
    import('../scenario/file/source'),
    import('../scenario/run-file'),
    import('../scenario/select'),
    import('../scenario/server-of-file'),
  ])
  const given = asObject(parseJson(argumentsText(vars)))
  const file = await readScenario(path, [...given.keys()])
  const stray = isOneOfMany ? undefined : [...given.keys()].find((name) => !file.variables.has(name))
  if (stray !== undefined) throw new UserError(`${path}: ${unknownWord('variable', stray, [...file.variables.keys()])}`)
  const chosen = grep === undefined ? undefined : stepsMatching(file, grep)
  if (chosen?.length === 0) throw new UserError(`No step of ${path} has "${grep}" in its name.`)

  const own = target ? undefined : await serverOfFile(file)
  if (own && !own.isAgreed && !allowCommands)
    throw new UserError(
      `${path} brings a server with it, which is not run unasked. If you trust it, pass allowCommands: true.\n${describeBrought(own.server).join('\n')}`,
    )
  if (!target && !own) throw new UserError(`${path} names no server. Give a target.`)
  const { server, ask, begin } = own ? prepareServer(own.server, {}) : await prepareTarget(target as Target)
  const models = file.steps.some(({ action }) => action === 'ask') ? await modelsOf(options) : []
  return (
    await prepareRun(file, server, { given, ask, signal, models, only: chosen && withNeededSteps(file, chosen) })
  )(begin('test'))
}

async function modelsOf({
  models = [{}],
}: {
  models?: Array<Partial<NonNullable<ScenarioOptions['models']>[number]>>
}): Promise<Model[]> {
  const [{ chosenModel }, { attemptsBy }] = await Promise.all([
    import('../agent/saved-model'),
    import('../agent/attempt'),
  ])
  const chosen = await Promise.all(models.map((model) => chosenModel(model)))
  return chosen.flatMap((model) => (model ? attemptsBy(model) : []))
}
