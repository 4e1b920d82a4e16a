/** Reads a scenario and its rows. All that can be wrong with them is found here, before anything is called. */
import { basename, dirname, resolve } from 'node:path'
import { named } from '@shared/command-line'
import { asArray, isJsonObject, type JsonObject } from '@shared/json/value'
import { LOG_LEVELS } from '@shared/meta'
import { unknownWord } from '@shared/nearest'
import { isRevision, REVISIONS } from '@shared/revisions'
import { SCENARIO_FILE } from '@shared/scenario'
import schema from '../../../assets/scenario.schema.json'
import { readTextFile } from '../../util/text-file'
import type { ScenarioFile, WrittenStep } from './model'
import { besideFile, checkVariableName, readAnswers, readStep, type RowFiles } from './read-step'
import { readSurroundings } from './read-surroundings'
import { Scope } from './scope'
import { ScenarioFault, Source } from './source'
import { asText } from './variables'

const FORMAT = 1

function readServer(source: Source, root: JsonObject): ScenarioFile['server'] {
  if (typeof root.get('server') === 'string') return { name: source.text(root, 'server'), config: undefined }
  const server = source.object(root, 'server')
  if (!server) return undefined
  source.requireKnown(server, 'a server', schema.definitions.server)
  const [name, config, command, cwd = '.', url] = ['name', 'config', 'command', 'cwd', 'url'].map((key) =>
    source.text(server, key),
  )
  const ownKeys = (command && ['command', 'args', 'env', 'cwd']) || (url && ['url', 'headers']) || ['config']
  const stray = [...server.keys()].find((key) => !['name', 'protocol', ...ownKeys].includes(key))
  const advice = 'A server has a command, a url, or a name with any config.'
  if (stray !== undefined) source.fail(server, stray, `"${stray}" does not go with the rest. ${advice}`)
  const protocol = source.text(server, 'protocol')
  if (protocol !== undefined && !isRevision(protocol))
    source.fail(server, 'protocol', `"protocol" should be one of ${REVISIONS.join(', ')}.`)
  const texts = (key: string): Record<string, string> =>
    Object.fromEntries(Array.from(source.object(server, key) ?? [], ([item, value]) => [item, asText(value ?? '')]))
  if (url) return named({ name: name ?? '', transport: 'auto', url, headers: texts('headers'), protocol })
  if (!command)
    return name || config ? { name, config: config && besideFile(source.file, config), protocol } : undefined
  if (!Array.isArray(server.get('args') ?? []))
    source.fail(server, 'args', '"args" should be a list, such as [server.js].')
  return named({
    name: name ?? '',
    transport: 'stdio',
    command,
    args: asArray(server.get('args')).map(asText),
    env: texts('env'),
    cwd: resolve(besideFile(source.file, cwd)),
    workspaceFolder: resolve(dirname(source.file)),
    protocol,
  })
}

function rootOf(source: Source): JsonObject {
  const { root, file } = source
  const noSteps = 'There are no steps. A scenario has "steps:", and under it a list such as "- call: add".'
  if (!isJsonObject(root)) throw new ScenarioFault(file, 1, noSteps)
  const format = asText(root.get('wirescope') ?? String(FORMAT))
  if (Number(format) !== FORMAT)
    source.fail(root, 'wirescope', `This Wirescope reads scenarios of format ${FORMAT}, not ${format.slice(0, 20)}.`)
  source.requireKnown(root, 'a scenario', schema, /^x-/)
  if (asArray(root.get('steps')).length === 0) source.fail(root, 'steps', noSteps)
  if (!Array.isArray(root.get('finally') ?? [])) source.fail(root, 'finally', '"finally" should be a list of steps.')
  return root
}

/**
 * `given` names the variables that come from outside the file. `text` stands in for what the file holds. `dataFiles`
 * gets each file of rows as it is met, so that a caller knows them also when the scenario is refused. With
 * `onUnknown`, a variable that a step uses before it has a value is reported there, so that the file can be edited.
 */
export async function readScenario(
  path: string,
  given: string[] = [],
  text?: string,
  dataFiles: RowFiles = new Map(),
  onUnknown?: (name: string, step: number) => void,
): Promise<ScenarioFile> {
  const source: Source = new Source(path, text ?? (await readTextFile(path)))
  const root = rootOf(source)
  const scope = new Scope(source, given, onUnknown)
  const vars: JsonObject = source.object(root, 'vars') ?? new Map()
  for (const name of vars.keys()) {
    checkVariableName(source, vars, name)
    if (!given.includes(name)) scope.resolveIn(vars, name)
    scope.declare(name, source.lineOf(vars, name))
  }
  scope.resolveIn(root, 'answers')

  const steps: WrittenStep[] = []
  for (const part of ['steps', 'finally']) {
    const list = asArray(root.get(part))
    for (const [at, entry] of list.entries()) {
      if (!isJsonObject(entry))
        source.fail(list, at, 'A step looks like "- call: add", with its other keys under "call".')
      const step = await readStep(source, entry, dataFiles)
      const number = steps.length + 1
      steps.push({ ...step, ...scope.addStep(entry, step, number), number, isFinally: part === 'finally' })
    }
  }

  const logLevel = source.text(root, 'logLevel')
  if (logLevel && !LOG_LEVELS.some((level) => level === logLevel))
    source.fail(root, 'logLevel', unknownWord('log level', logLevel, [...LOG_LEVELS]))
  return {
    path,
    name: source.text(root, 'name') ?? basename(path).replace(SCENARIO_FILE, ''),
    server: readServer(source, root),
    ...readSurroundings(source, root),
    vars,
    variables: scope.variables,
    answers: readAnswers(source, root),
    logLevel,
    steps,
    dataFiles: [...dataFiles.keys()],
  }
}
